"""`searchport setup`: what is left to do after `sam deploy`."""

import asyncio
from collections.abc import Mapping
from urllib.parse import urlsplit

import click

from searchport.access.keys import Keys
from searchport.api.client import Searchport
from searchport.api.variables import EMPTY_REFRESH_SECONDS
from searchport.cli.callers import RemoteTools
from searchport.cli.clients.command import instructions, stack_endpoint
from searchport.cli.config_names import why_not_saved
from searchport.cli.env_file import env_file_option
from searchport.cli.environment import variables
from searchport.cli.setup_checks import TEST_QUERY, check_keys, contact_check
from searchport.cli.stacks import Stack, aws_errors, find_stack, stack_words
from searchport.errors import SearchportError
from searchport.util import urls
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
    """Finish a deployment. It is safe to run again.

    Checks the provider keys in your environment and copies them to the stack, creates the first caller key, makes a
    test search and prints what to paste into a client. Checking a key costs one small request.
    """
    local = variables()
    deployed = find_stack(stack, region, profile)

    async def work(client: Searchport) -> None:
        _say(f"Stack: {stack}\nStore: {client.store.label}")
        in_ssm = await _copy_provider_keys(client, deployed, local)
        _check_settings(client, deployed, in_ssm)
        _check_concurrency(deployed)
        await _connect(client.keys, deployed)

    deployed.with_store(work)


async def _copy_provider_keys(client: Searchport, stack: Stack, local: Mapping[str, str]) -> dict[str, str]:
    """Copies each key that its provider does not reject, with the settings that go with it. Gives what SSM then has."""
    held = stack.secrets()
    wanted: dict[str, str] = {}
    checks = await check_keys(client, local)
    for check in (*checks, contact_check({**held, **local})):
        _say(f"{check.name}: {check.verdict}")
        wanted |= check.settings

    changed = {name: value for name, value in wanted.items() if held.get(name) != value}
    for name, value in changed.items():
        stack.put_secret(name, value)
        _say(f"Copied {name} to SSM, under {stack.outputs['SecretsPath']}")
        if name.endswith("_URL") and urlsplit(value).hostname in urls.LOOPBACK_HOSTS:
            _warn(f"{name} points at this machine, which the stack cannot reach.")
    if kept := sorted(held.keys() - changed.keys()):
        _say(f"Already in SSM, and left as they are: {', '.join(kept)}")

    if changed and held:
        _say("Warm instances hold the older keys for up to five minutes, so the test search may still use those.")
    elif changed and await client.keys.any_issued():
        # Someone may have called the stack already. An instance that found SSM empty looks again this soon.
        await asyncio.sleep(EMPTY_REFRESH_SECONDS)
    return held | changed


def _check_settings(client: Searchport, stack: Stack, in_ssm: Mapping[str, str]) -> None:
    for name in in_ssm:
        if reason := why_not_saved(name, on_stack=True):
            _warn(f"SSM holds {name}, which {reason}.")

    services = client.build_services({**stack.variables(), **in_ssm})
    if not any(provider.configured for provider in services.selector.order):
        _warn(
            "The stack has no provider key to search with. Keyless access is limited by address, and a stack shares "
            "its addresses with other AWS customers. "
            f"Run `searchport config set SERPER_API_KEY{stack_words()}`, or set another provider's key."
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
    """Makes the test search, and prints how to connect even if it fails: a first key cannot be shown again."""
    working = {record.name for record in await keys.records() if not record.revoked}
    if _TEST_KEY in working:
        # An earlier run was killed before it could do this.
        await keys.revoke(_TEST_KEY)
        working.remove(_TEST_KEY)

    first_key = None
    if not working:
        first_key = await keys.create(FIRST_KEY)
        _say(f"Created the caller key {FIRST_KEY!r}. Keep it now, as it cannot be shown again:")
        click.echo(first_key)
    try:
        if first_key:
            await _test_search(stack, first_key)
        else:
            await _test_with_temporary_key(keys, stack)
    finally:
        _print_instructions(stack, first_key)


async def _test_with_temporary_key(keys: Keys, stack: Stack) -> None:
    # Keys are stored hashed, so none of the existing ones can be used.
    key = await keys.create(_TEST_KEY)
    try:
        await _test_search(stack, key)
    finally:
        await keys.revoke(_TEST_KEY)
        _say(f"The caller keys are unchanged. For another: searchport keys create NAME{stack_words()}")


async def _test_search(stack: Stack, key: str) -> None:
    # A custom domain has no DNS record yet when its stack is new.
    url = stack.outputs.get("DirectMcpUrl", stack.outputs["McpUrl"])
    arguments = {"query": TEST_QUERY, "force_refresh": True, "link_resolution": "none"}
    try:
        reply = await RemoteTools(url, key).json("search", arguments)
    except SearchportError as error:
        raise SearchportError(f"The test search at {url} failed: {error}") from None
    _say(f"Test search: {', '.join(reply['providers'])} answered with {len(reply['results'])} results")
    for note in reply["notes"]:
        _say(f"Note: {note}")


def _print_instructions(stack: Stack, key: str | None) -> None:
    if "DomainTarget" in stack.outputs:
        domain = urls.host(stack.outputs["McpUrl"])
        _say(f"{domain} must point at {stack.outputs['DomainTarget']}, with a CNAME or an alias record.")
    click.echo(f"\n{instructions('claude-code', stack_endpoint(stack), key)}")
    _say(f"\nFor other clients: searchport connect CLIENT{stack_words()}")


def _say(text: str) -> None:
    click.echo(safe(text), err=True)


def _warn(text: str) -> None:
    click.secho(f"Warning: {safe(text)}", err=True, fg="yellow")
