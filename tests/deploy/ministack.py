"""AWS on loopback, played by MiniStack, which takes a real `sam deploy` and runs the functions that it uploads."""

import io
import json
import os
import re
import shutil
import signal
import subprocess
import tarfile
from contextlib import contextmanager, suppress
from functools import cached_property
from urllib.parse import urlsplit

import pytest

from tests.deploy import arm64
from tests.support.aws import client
from tests.support.emulator import free_ports, sam, wait_for_port
from tests.support.packages import from_pypi
from tests.support.reference import ROOT

RELEASED = "0751c8a"
_PACKAGES = "ministack==1.5.33 aws-sam-translator"
# MiniStack runs a function on its own `sys.executable`.
_LAUNCHER = "import sys; sys.executable = sys.argv.pop(); from ministack.app import main; main()"
# MiniStack checks this action against `*`, where AWS checks it against the path.
_READ_SSM = json.dumps(
    {"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "ssm:GetParametersByPath", "Resource": "*"}]}
)


class Account:
    """One AWS account, as its owner sees it."""

    def __init__(self, port, log):
        self.port = port
        self.url = f"http://localhost:{port}"
        self._log = log

    def call(self, service, operation, **params):
        with client(self.url, service) as aws:
            return getattr(aws, operation)(**params)

    def sam(self, clone, *arguments):
        return sam(*arguments, cwd=clone, variables={"AWS_ENDPOINT_URL": self.url})

    def deploy(self, clone, name, *options):
        """Deploys or updates a stack from a built clone."""
        done = self.sam(clone, "deploy", "--stack-name", name, "--s3-prefix", name, *options)
        assert done.returncode == 0, done.stdout + done.stderr + self._log.read_text()[-3000:]
        stack = Stack(self, name)
        stack.fill_emulator_gaps()
        return stack

    @cached_property
    def operator(self):
        """The credentials of a user who has only the policy that the deploying guide gives for the CLI."""
        guide = (ROOT / "docs/deploying.md").read_text()
        (documented,) = re.findall(r"```json\n(.*?)```", guide, re.DOTALL)
        user = {"UserName": "operator"}
        self.call("iam", "create_user", **user)
        for name, policy in (("documented", documented), ("ssm", _READ_SSM)):
            self.call("iam", "put_user_policy", PolicyName=name, PolicyDocument=policy, **user)
        key = self.call("iam", "create_access_key", **user)["AccessKey"]
        return {"AWS_ACCESS_KEY_ID": key["AccessKeyId"], "AWS_SECRET_ACCESS_KEY": key["SecretAccessKey"]}


class Stack:
    def __init__(self, account, name):
        self.account = account
        self.name = name
        (described,) = account.call("cloudformation", "describe_stacks", StackName=name)["Stacks"]
        self.outputs = {each["OutputKey"]: each["OutputValue"] for each in described["Outputs"]}
        resources = account.call("cloudformation", "describe_stack_resources", StackName=name)["StackResources"]
        self.ids = {each["LogicalResourceId"]: each["PhysicalResourceId"] for each in resources}

    @property
    def host(self):
        """The name under which MiniStack serves the API of the `McpUrl` output."""
        api = urlsplit(self.outputs["McpUrl"]).hostname.partition(".")[0]
        return f"{api}.execute-api.localhost"

    def function(self, name):
        return self.account.call("lambda", "get_function_configuration", FunctionName=self.ids[name])

    def logs(self):
        groups = (self.ids["EndpointLogs"], self.ids["JobLogs"])
        pages = [self.account.call("logs", "filter_log_events", logGroupName=group) for group in groups]
        return "\n".join(event["message"] for page in pages for event in page["events"])

    def fill_emulator_gaps(self):
        """Other tests check the template's own route and permission, which these stand in for."""
        self._add_default_route()
        self._allow_reading_ssm()

    def _add_default_route(self):
        """MiniStack ignores the OpenAPI body in which SAM puts the route."""
        api = {"ApiId": self.ids["Api"]}
        if self.account.call("apigatewayv2", "get_routes", **api)["Items"]:
            return
        integration = self.account.call(
            "apigatewayv2",
            "create_integration",
            IntegrationType="AWS_PROXY",
            IntegrationUri=self.function("EndpointFunction")["FunctionArn"],
            PayloadFormatVersion="2.0",
            **api,
        )
        target = f"integrations/{integration['IntegrationId']}"
        self.account.call("apigatewayv2", "create_route", RouteKey="$default", Target=target, **api)

    def _allow_reading_ssm(self):
        for role in ("EndpointRole", "JobRole"):
            self.account.call(
                "iam", "put_role_policy", RoleName=self.ids[role], PolicyName="ssm", PolicyDocument=_READ_SSM
            )


@contextmanager
def ministack(folder, variables):
    """Yields an empty account. Every function in it also gets these variables."""
    python = from_pypi("ministack", _PACKAGES) / "python"
    (port,) = free_ports(1)
    settings = {
        "GATEWAY_PORT": str(port),
        # Left alone, it would listen on every interface and on two more ports, and look for Docker.
        "BIND_HOST": "127.0.0.1",
        "SFTP_ENABLED": "0",
        "IOT_MTLS_ENABLED": "0",
        "DOCKER_HOST": f"unix://{folder}/no-docker.sock",
        # Holds each function to its role.
        "AUTH": "true",
        "AWS_EC2_METADATA_DISABLED": "true",
        "HOME": str(folder),
        "TMPDIR": str(folder),
        "S3_DATA_DIR": str(folder / "s3"),
        "LANG": "C.UTF-8",
    }
    command = [python, "-c", _LAUNCHER, arm64.interpreter(folder)]
    log = folder / "ministack.log"
    with log.open("w") as output:
        streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
        with subprocess.Popen(command, env=settings | variables, start_new_session=True, **streams) as process:
            try:
                wait_for_port(port)
                yield Account(port, log)
            finally:
                # Its process group holds the functions' instances too.
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)


def current_clone(folder):
    """What a deploy needs of the working tree."""
    for name in ("shared", "functions"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("template.yaml", "samconfig.toml"):
        shutil.copy(ROOT / name, folder)
    return folder


def released_clone(folder):
    archive = subprocess.run(["git", "archive", RELEASED], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip(f"needs commit {RELEASED}, which a shallow clone lacks; run `git fetch --unshallow`")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return folder


def build(clone):
    done = sam("build", cwd=clone)
    assert done.returncode == 0, done.stdout + done.stderr
    return clone
