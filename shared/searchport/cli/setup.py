"""`searchport setup`: what is left to do after `sam deploy`."""

import asyncio
import json
from collections.abc import Mapping
from urllib.parse import urlsplit

import click

from searchport.access.keys import Keys
from searchport.cli import callers
from searchport.cli.clients.command import instructions
from searchport.cli.environment import config_file, run, variables
from searchport.cli.main import env_file_option
from searchport.cli.setup_checks import TEST_QUERY, check_keys
from searchport.cli.stacks import Stack, aws_errors, find_stack, stack_words
from searchport.errors import SearchportError
from searchport.runtime import NO_SECRETS_SECONDS, SECRETS_SECONDS, Runtime
from searchport.search.selection import ProviderSelector
from searchport.settings import Settings
from searchport.util import urls
from searchport.util.clock import MINUTE
from searchport.util.text import safe

# As in samconfig.toml.
DEFAULT_STACK = "searchport"
FIRST_KEY = "default"
_TEST_KEY = "setup-test"
_NEW_ACCOUNT_CONCURRENCY = 10


@click.command()
@click.option("--stack", default=DEFAULT_STACK, show_default=True, help="Name of the deployed stack.")
@click.option("--region", help="AWS Region of the stack.")
@click.option("--profile", help="AWS profile of the stack.")
@env_file_option
def setup(stack: str, region: str | None, profile: str | None) -> None:
    """Finish a deployment. It is safe to run again, and that is how a provider key is changed.

    Checks the provider keys in your environment and copies them to the stack, creates the first caller key, makes a
    test search and prints what to paste into a client. Checking a key costs at most one small request.
    """
    local, found = variables(), find_stack(stack, region, profile)

    async def work(runtime: Runtime) -> None:
        _say(f"Stack: {stack}\nStore: {runtime.store.label}")
        await _provide_keys(runtime, found, local)
        _check_concurrency(found)
        await _connect(runtime.keys, found)

    run(work, {"SEARCH_TABLE": found.outputs["TableName"]}, found.aws)


async def _provide_keys(runtime: Runtime, stack: Stack, local: Mapping[str, str]) -> None:
    checks, held = await check_keys(runtime, local), stack.secrets()
    for check in checks:
        _say(f"{check.name}: {check.verdict}")
    found = {name: value for check in checks for name, value in check.settings.items()}
    changed = {name: value for name, value in found.items() if held.get(name) != value}
    for name, value in changed.items():
        stack.put_secret(name, value)
        _say(f"Copied {name} to SSM, under {stack.outputs['SecretsPath']}")
        if name.endswith("_URL") and urlsplit(value).hostname in urls.LOOPBACK_HOSTS:
            _warn(f"{name} points at this machine, which the stack cannot reach.")
    if kept := sorted(held.keys() - changed.keys()):
        _say(f"Already in SSM, and left as they are: {', '.join(kept)}")
    if changed and not held and await runtime.keys.any_issued():
        # An instance that has just found no key looks again this soon.
        await asyncio.sleep(NO_SECRETS_SECONDS)
    if changed and held:
        _say(
            f"Warm instances hold the older keys for up to {SECRETS_SECONDS / MINUTE:.0f} minutes, "
            "so the test search may still use those."
        )
    order = ProviderSelector(Settings.read(stack.variables(), held, changed), runtime.clock).order
    if all(provider.keyless for provider in order):
        _warn(
            "The stack has no provider key to search with, and the keyless engines mostly block AWS addresses. "
            f"Set SERPER_API_KEY or another provider's key, in the environment or in {config_file()}, "
            "and run setup again."
        )


def _check_concurrency(stack: Stack) -> None:
    try:
        with aws_errors("read the account's Lambda concurrency"):
            limit = stack.client("lambda").get_account_settings()["AccountLimit"]["ConcurrentExecutions"]
    except SearchportError as error:
        _warn(str(error))
        return
    if limit <= _NEW_ACCOUNT_CONCURRENCY:
        _warn(
            f"This account's Lambda concurrency is {limit}, so more calls and job steps than that at once are "
            'refused. Ask for more in Service Quotas, under AWS Lambda, "Concurrent executions".'
        )


async def _connect(keys: Keys, stack: Stack) -> None:
    url, working = stack.outputs["McpUrl"], {record.name for record in await keys.records() if not record.revoked}
    if _TEST_KEY in working:
        # An earlier run was killed before it could do this.
        await keys.revoke(_TEST_KEY)
    is_first = not working - {_TEST_KEY}
    # Keys are stored hashed, so a later run needs one of its own to make the test.
    key = await keys.create(FIRST_KEY if is_first else _TEST_KEY)
    try:
        if is_first:
            _say(f"Created the caller key {FIRST_KEY!r}. Keep it now, as it cannot be shown again:")
            click.echo(key)
        await _test_search(url, key)
    finally:
        if not is_first:
            await keys.revoke(_TEST_KEY)
            _say(f"The caller keys are unchanged. For another: searchport keys create NAME{stack_words()}")
        click.echo(f"\n{instructions('claude-code', url, key if is_first else None)}")
        _say(f"\nFor other clients: searchport connect CLIENT{stack_words()}")


async def _test_search(url: str, key: str) -> None:
    arguments = {"query": TEST_QUERY, "force_refresh": True, "link_resolution": "none", "output_format": "json"}
    try:
        output = await callers.remote(url, key)("search", arguments)
        if output.is_error:
            raise callers.failure(output)
    except SearchportError as error:
        raise SearchportError(f"The test search at {url} failed: {error}") from None
    reply = json.loads(output.text)
    _say(f"Test search: {', '.join(reply['providers'])} answered with {len(reply['results'])} results")
    for note in reply["notes"]:
        _say(f"Note: {note}")


def _say(text: str) -> None:
    click.echo(safe(text), err=True)


def _warn(text: str) -> None:
    click.secho(f"Warning: {safe(text)}", err=True, fg="yellow")
