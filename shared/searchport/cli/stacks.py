"""Finding a deployed stack, and pointing an admin command at it."""

import json
import shlex
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import click

from searchport.api.client import Searchport
from searchport.cli.env_file import env_file_option
from searchport.cli.environment import run, variables
from searchport.errors import BadInput, SearchportError
from searchport.util.aws import Aws
from searchport.util.text import clip, one_line

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS = {
    "stack": "Use this deployed stack, not the store on this machine.",
    "region": "AWS Region of the stack.",
    "profile": "AWS profile of the stack.",
}
# A little over the job function's own time limit.
_INVOKE_SECONDS = 310
# The most that a parameter of SSM's free tier holds.
_SSM_VALUE_BYTES = 4096


@dataclass(frozen=True)
class Stack:
    """A deployed stack. A refusal by AWS is raised as a `SearchportError` that says what was being done."""

    name: str
    aws: Aws
    outputs: dict[str, str]

    def client(self, service: str) -> Any:
        return _client(self.aws, service)

    def with_store(self, work: Callable[[Searchport], Awaitable[T]]) -> T:
        """Runs `work` on this machine, with a client whose store is the stack's table."""
        return run(work, {"SEARCH_TABLE": self.outputs["TableName"]}, self.aws)

    def variables(self) -> dict[str, str]:
        """The environment of its endpoint function."""
        name = self.outputs["EndpointFunctionName"]
        with aws_errors("read the endpoint function's settings"):
            function = self.client("lambda").get_function_configuration(FunctionName=name)
        return dict(function["Environment"]["Variables"])

    def secrets(self) -> dict[str, str]:
        """The provider keys and other settings under its SSM path."""
        with aws_errors("read the settings in SSM"):
            paginator = self.client("ssm").get_paginator("get_parameters_by_path")
            pages = paginator.paginate(Path=self.outputs["SecretsPath"], WithDecryption=True)
            return {each["Name"].rpartition("/")[2]: each["Value"] for each in pages.search("Parameters")}

    def put_secret(self, name: str, value: str) -> None:
        # SSM's own refusal would repeat the value.
        if len(value.encode()) > _SSM_VALUE_BYTES:
            raise BadInput(f"{name} is longer than the {_SSM_VALUE_BYTES:,} bytes that SSM holds")
        path = self._path_of(name)
        with aws_errors(f"write {path} to SSM"):
            self.client("ssm").put_parameter(Name=path, Value=value, Type="SecureString", Overwrite=True)

    def delete_secret(self, name: str) -> None:
        path = self._path_of(name)
        with aws_errors(f"delete {path} from SSM"):
            self.client("ssm").delete_parameter(Name=path)

    def run_doctor(self) -> Any:
        """Has the job function run `doctor`'s checks, with the stack's keys, role and network. Gives their JSON."""
        if "JobFunctionName" not in self.outputs:
            raise SearchportError(f"{self.name} is older than this command; run `sam build && sam deploy` first")
        with aws_errors("run the checks in the stack's job function"):
            # One attempt, since the checks make paid requests.
            functions = self.aws.client("lambda", timeout=_INVOKE_SECONDS)
            reply = functions.invoke(FunctionName=self.outputs["JobFunctionName"], Payload=json.dumps({"doctor": {}}))
            result = json.load(reply["Payload"])
        if "FunctionError" in reply:
            cause = clip(one_line(str(result.get("errorMessage"))), 500)
            raise SearchportError(f"The checks could not run in the stack: {cause}")
        return result

    def _path_of(self, name: str) -> str:
        return f"{self.outputs['SecretsPath']}/{name}"


def _client(aws: Aws, service: str) -> Any:
    # A laptop is further from AWS than a function is.
    return aws.client(service, timeout=10, attempts=3)


@contextmanager
def aws_errors(doing: str) -> Iterator[None]:
    """Turns botocore's errors into ours. `doing` follows the words "Could not"."""
    # Imported here, since a command that names no stack never needs botocore and it is slow to load.
    from botocore.exceptions import BotoCoreError, ClientError

    try:
        yield
    except (BotoCoreError, ClientError) as error:
        raise SearchportError(f"Could not {doing}: {error}") from None


def find_stack(name: str, region: str | None, profile: str | None) -> Stack:
    aws = Aws(region, profile)
    with aws_errors(f"find the stack {name} (check --stack, --region and --profile)"):
        described = _client(aws, "cloudformation").describe_stacks(StackName=name)["Stacks"][0]
    outputs = {each["OutputKey"]: each["OutputValue"] for each in described.get("Outputs", ())}
    if "TableName" in outputs:
        return Stack(name, aws, outputs)

    status = described["StackStatus"]
    remedy = "`sam deploy`"
    # A stack whose first deploy failed cannot be updated.
    if status == "ROLLBACK_COMPLETE":
        remedy = "`sam delete` and then `sam deploy`"
    raise SearchportError(f"{name} is not a finished searchport stack ({status}); run {remedy}")


def _remember(ctx: click.Context, param: click.Parameter, value: str | None) -> None:
    if value:
        ctx.meta[str(param.name)] = value


def stack_options(command: F) -> F:
    """Adds the options that `chosen_stack` and `administer` read. They are accepted on a group and on its commands."""
    # `--help` lists options in the reverse of the order that they are added in.
    for name, help_text in reversed(_OPTIONS.items()):
        command = click.option(f"--{name}", expose_value=False, callback=_remember, help=help_text)(command)
    return env_file_option(command)


def stack_words() -> str:
    """The options that chose the stack, to repeat in a suggested command. Without them it would act on this machine."""
    context = click.get_current_context(silent=True)
    if context is None:
        return ""
    chosen = {**context.meta, **context.params}
    return "".join(f" --{name} {shlex.quote(chosen[name])}" for name in _OPTIONS if chosen.get(name))


def chosen_stack() -> Stack | None:
    """The stack that `--stack` names, or None for this machine."""
    options = click.get_current_context().meta
    if "stack" in options:
        return find_stack(options["stack"], options.get("region"), options.get("profile"))
    if "region" in options or "profile" in options:
        raise click.UsageError("--region and --profile go with --stack NAME")
    return None


def administer(work: Callable[[Searchport], Awaitable[T]]) -> T:
    """Runs an admin command on the chosen store, and says which that is."""

    async def announced(client: Searchport) -> T:
        click.secho(f"Store: {client.store.label}", err=True, dim=True)
        return await work(client)

    stack = chosen_stack()
    if stack:
        return stack.with_store(announced)
    return run(announced, variables())
