"""Finding a deployed stack, and pointing an admin command at it."""

import shlex
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import click

from searchport.cli.environment import run, variables
from searchport.cli.main import env_file_option
from searchport.errors import SearchportError
from searchport.runtime import Runtime
from searchport.util.aws import Aws

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])


@dataclass(frozen=True)
class Stack:
    name: str
    aws: Aws
    outputs: dict[str, str]

    def client(self, service: str) -> Any:
        return _client(self.aws, service)

    def variables(self) -> dict[str, str]:
        """The settings of its endpoint function."""
        with aws_errors("read the endpoint function's settings"):
            name = self.outputs["EndpointFunctionName"]
            return dict(self.client("lambda").get_function_configuration(FunctionName=name)["Environment"]["Variables"])

    def secrets(self) -> dict[str, str]:
        """The provider keys and other settings under its SSM path."""
        with aws_errors("read the provider keys in SSM"):
            pages = self.client("ssm").get_paginator("get_parameters_by_path")
            found = pages.paginate(Path=self.outputs["SecretsPath"], WithDecryption=True).search("Parameters")
            return {each["Name"].rpartition("/")[2]: each["Value"] for each in found}

    def put_secret(self, name: str, value: str) -> None:
        path = f"{self.outputs['SecretsPath']}/{name}"
        with aws_errors(f"write {path} to SSM"):
            self.client("ssm").put_parameter(Name=path, Value=value, Type="SecureString", Overwrite=True)


def _client(aws: Aws, service: str) -> Any:
    # A laptop is further from AWS than a function is.
    return aws.client(service, timeout=10, attempts=3)


@contextmanager
def aws_errors(doing: str) -> Iterator[None]:
    from botocore.exceptions import BotoCoreError, ClientError

    try:
        yield
    except (BotoCoreError, ClientError) as error:
        raise SearchportError(f"Could not {doing}: {error}") from None


def find_stack(name: str, region: str | None, profile: str | None) -> Stack:
    aws = Aws(region, profile)
    with aws_errors(f"find the stack {name} (check --stack, --region and --profile)"):
        found = _client(aws, "cloudformation").describe_stacks(StackName=name)["Stacks"][0]
    outputs = {each["OutputKey"]: each["OutputValue"] for each in found.get("Outputs", ())}
    if "TableName" not in outputs:
        first = "`sam delete` and then " if found["StackStatus"] == "ROLLBACK_COMPLETE" else ""
        raise SearchportError(
            f"{name} is not a finished searchport stack ({found['StackStatus']}); run {first}`sam deploy`"
        )
    return Stack(name, aws, outputs)


def _remember(ctx: click.Context, param: click.Parameter, value: str | None) -> None:
    if value:
        ctx.meta[str(param.name)] = value


def stack_options(command: F) -> F:
    """Options that `chosen_stack` and `administer` read. They are accepted on a group and on its commands."""
    for name, help in (
        ("--profile", "AWS profile of the stack."),
        ("--region", "AWS Region of the stack."),
        ("--stack", "Use this deployed stack, not the store on this machine."),
    ):
        command = click.option(name, expose_value=False, callback=_remember, help=help)(command)
    return env_file_option(command)


def stack_words() -> str:
    """The options that chose the stack, to repeat in a suggested command. Without them it would act on this machine."""
    context = click.get_current_context(silent=True)
    if context is None:
        return ""
    chosen = {**context.meta, **context.params}
    return "".join(
        f" --{name} {shlex.quote(chosen[name])}" for name in ("stack", "region", "profile") if chosen.get(name)
    )


def chosen_stack() -> Stack | None:
    meta = click.get_current_context().meta
    name = meta.get("stack")
    if not name and ("region" in meta or "profile" in meta):
        raise click.UsageError("--region and --profile go with --stack NAME")
    return find_stack(name, meta.get("region"), meta.get("profile")) if name else None


def administer(work: Callable[[Runtime], Awaitable[T]]) -> T:
    """Runs an admin command on the chosen store, and says which that is."""

    async def announced(runtime: Runtime) -> T:
        click.secho(f"Store: {runtime.store.label}", err=True, dim=True)
        return await work(runtime)

    stack = chosen_stack()
    return (
        run(announced, {"SEARCH_TABLE": stack.outputs["TableName"]}, stack.aws)
        if stack
        else run(announced, variables())
    )
