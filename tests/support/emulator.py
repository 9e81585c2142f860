"""What `sam build` makes, run under the Lambda runtime emulator that ships with sam, with no Docker."""

import json
import os
import platform
import shutil
import socket
import subprocess
import tempfile
import threading
import time
from contextlib import ExitStack, contextmanager
from functools import cache
from http.client import HTTPConnection
from pathlib import Path

import pytest

from tests.support.packages import CACHE, install_once
from tests.support.reference import ROOT

ARCHITECTURE = "x86_64" if platform.machine() == "x86_64" else "arm64"
_RUNTIME_CLIENT = "awslambdaric==4.2.3"


def sam(*arguments, cwd=ROOT, variables=None):
    """Runs sam with its telemetry and its check for updates off."""
    with tempfile.TemporaryDirectory() as home:
        metadata = {"lastVersionCheck": time.time(), "telemetryEnabled": False}
        Path(home, "metadata.json").write_text(json.dumps(metadata))
        quiet = {"SAM_CLI_TELEMETRY": "0", "__SAM_CLI_APP_DIR": home, "AWS_EC2_METADATA_DISABLED": "true"}
        environment = os.environ | quiet | (variables or {})
        return subprocess.run(
            ["sam", *arguments], cwd=cwd, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True
        )


@cache
def built(architecture=ARCHITECTURE):
    """The folder of artifacts, built as the docs say."""
    # Each of xdist's processes has its own, since a build first empties the folder.
    folder = CACHE / "build" / os.environ.get("PYTEST_XDIST_WORKER", "main") / architecture / "artifacts"
    options = ["--config-env", "x86"] if architecture == "x86_64" else []
    done = sam("build", "--build-dir", str(folder), *options)
    assert done.returncode == 0, done.stdout + done.stderr
    return folder


@cache
def python313():
    """The interpreter that the layer's Makefile finds."""
    folder = ROOT / "shared/platforms/arm64"
    command = ["make", "-s", "-f", "../../Makefile", "python"]
    return subprocess.check_output(command, cwd=folder, text=True).strip()


@cache
def _runtime_client():
    command = ["uv", "pip", "install", "-q", "--compile-bytecode", "--python", python313(), _RUNTIME_CLIENT]
    return install_once("awslambdaric", lambda folder: [[*command, "--target", folder]])


@cache
def _emulator():
    if platform.system() != "Linux":
        pytest.skip("the Lambda runtime emulator runs only on Linux")
    environment = Path(shutil.which("sam")).resolve().parents[1]
    # A copy, since the wheel does not always mark it executable.
    copy = Path(shutil.copy(next(environment.rglob(f"aws-lambda-rie-{ARCHITECTURE}")), CACHE / f"rie-{os.getpid()}"))
    copy.chmod(0o755)
    return copy.replace(CACHE / "aws-lambda-rie")


class Emulated:
    """One instance of a function. Like a real one, it takes one event at a time."""

    def __init__(self, port, log):
        self._port, self._log, self._busy = port, log, threading.Lock()

    def __call__(self, event, context=None):
        with self._busy:
            connection = HTTPConnection("127.0.0.1", self._port, timeout=60)
            try:
                connection.request("POST", "/2015-03-31/functions/function/invocations", json.dumps(event))
                return json.loads(connection.getresponse().read())
            finally:
                connection.close()

    def log(self):
        return self._log.read_text()


@contextmanager
def emulated(function, variables, wrapper=None):
    """It sees only these variables, the layer and the standard library.

    `wrapper` is the path of a module whose `handler` is run in place of the function's own.
    """
    handler = f"{wrapper.stem}.handler" if wrapper else "app.handler"
    artifacts, (port, api_port) = built(), free_ports(2)
    addresses = ["--runtime-interface-emulator-address", f"127.0.0.1:{port}"]
    addresses += ["--runtime-api-address", f"127.0.0.1:{api_port}"]
    command = [_emulator(), *addresses, python313(), "-S", "-B", "-m", "awslambdaric", handler]
    with tempfile.TemporaryDirectory() as scratch, Path(scratch, "log").open("w") as log:
        folders = [artifacts / "SharedLayer/python", _runtime_client()]
        if wrapper:
            shutil.copy(wrapper, scratch)
            folders.append(scratch)
        path = os.pathsep.join(map(str, folders))
        fixed = {"PYTHONPATH": path, "TMPDIR": scratch, "AWS_EC2_METADATA_DISABLED": "true", "LANG": "C.UTF-8"}
        options = {"cwd": artifacts / function, "stdout": log, "stderr": log, "stdin": subprocess.DEVNULL}
        with subprocess.Popen(command, env=fixed | variables, **options) as process:
            try:
                wait_for_port(port)
                yield Emulated(port, Path(log.name))
            finally:
                process.terminate()


def wait_for_port(port):
    for _ in range(5000):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.02)
    raise TimeoutError(f"nothing listens on port {port}")


def free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]
