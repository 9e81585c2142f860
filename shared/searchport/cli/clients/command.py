"""`searchport connect`: a client's configuration on stdout, and what to do with it on stderr."""

import re
import sys
from urllib.parse import parse_qsl, urlsplit

import click

from searchport.cli.clients.catalog import CLIENTS, find_client
from searchport.cli.clients.recipe import Client
from searchport.cli.environment import variables
from searchport.cli.output import print_rows
from searchport.cli.stacks import Stack, chosen_stack, stack_options, stack_words
from searchport.errors import BadInput, SearchportError
from searchport.server.site import public_origin
from searchport.settings import Settings
from searchport.util import urls

PLACEHOLDER = "YOUR_KEY"
# Desktop apps have their own PATH, and start servers in other people's folders, which -P keeps off the import path.
_SERVE = (sys.executable, "-P", "-m", "searchport", "serve", "--transport", "stdio")
# A server that listens on every interface is reached on loopback.
_LOOPBACK_FOR = {"0.0.0.0": "127.0.0.1", "::": "::1"}


@click.command()
@click.argument("client", nargs=-1)
@click.option("--url", help="The endpoint. Default: that of `searchport serve` on this machine.")
@click.option("--key", "--auth-token", "key", help="The caller key to put in. Default: a placeholder.")
@click.option("--stdio", is_flag=True, help="Have the client start its own server on this machine.")
@stack_options
def connect(client: tuple[str, ...], url: str | None, key: str | None, stdio: bool) -> None:
    if not client:
        _list_clients()
        return

    chosen = find_client(" ".join(client))
    has_stack = "stack" in click.get_current_context().meta
    if url and has_stack:
        raise click.UsageError("give --url or --stack, not both")
    if stdio and (url or key or has_stack):
        raise click.UsageError("--stdio starts a server on this machine, so it takes no --url, --stack or --key")

    if stdio:
        guidance, configuration = _over_stdio(chosen)
    else:
        guidance, configuration = _over_http(chosen, url or _endpoint(), key)
    click.echo(guidance + "\n", err=True)
    click.echo(configuration)


def instructions(client: str, url: str, key: str | None) -> str:
    """What to do in a client, and then its configuration."""
    return "\n\n".join(_over_http(find_client(client), url, key))


def stack_endpoint(stack: Stack) -> str:
    """The URL for clients. Behind a proxy that is the public one, since a sign-in works at no other."""
    try:
        public_url = stack.secrets().get("SEARCH_PUBLIC_URL")
    except SearchportError:
        # Someone who may see the stack need not be allowed to read its keys.
        click.echo("SSM could not be read. If the stack is behind a proxy, give that address with --url.", err=True)
        public_url = None
    if origin := public_origin(Settings.read({"SEARCH_PUBLIC_URL": public_url})):
        return f"{origin}/mcp"
    return stack.outputs["McpUrl"]


def _list_clients() -> None:
    rows = [
        {"client": name, "for": client.title, "stdio": "yes" if client.stdio else ""}
        for name, client in CLIENTS.items()
    ]
    print_rows(rows, "text", "")
    click.echo("Run `searchport connect CLIENT` for one's configuration.", err=True)


def _endpoint() -> str:
    """The chosen stack's URL, or else that of `searchport serve` with this machine's settings."""
    stack = chosen_stack()
    if stack:
        return stack_endpoint(stack)
    settings = Settings.read(variables())
    if origin := public_origin(settings):
        return f"{origin}/mcp"
    host = settings.serper_mcp_host.strip("[]")
    host = _LOOPBACK_FOR.get(host, host)
    return f"http://{urls.bracketed(host)}:{settings.serper_mcp_port}/mcp"


def _over_stdio(client: Client) -> tuple[str, str]:
    if not client.stdio:
        raise BadInput(f"{client.title} connects only over HTTP; leave out --stdio")
    return client.guidance, client.stdio(_SERVE)


def _over_http(client: Client, url: str, key: str | None) -> tuple[str, str]:
    url = _checked_url(url)
    key = (key or "").strip()
    if not key.isprintable():
        raise BadInput("the key holds a character that no key has; paste it again")
    lines = [client.guidance, _address_note(client, url), _key_note(client, url, key)]
    return "\n".join(filter(None, lines)), client.http(url, key or PLACEHOLDER)


def _address_note(client: Client, url: str) -> str:
    if client.hosted and (_is_local(url) or url.startswith("http:")):
        return f"{client.title} cannot reach this address: give a public https one with --stack or --url."
    if not _is_local(url):
        return ""
    if client.stdio:
        return "Keep `searchport serve` running, or add --stdio to have the client start its own."
    return "Keep `searchport serve` running."


def _key_note(client: Client, url: str, key: str) -> str:
    create = f"`searchport keys create NAME{stack_words()}`"
    if key:
        return "" if client.takes_key else f"The key to paste is {key}"
    if not client.takes_key:
        return f"{create} makes a key."
    note = f"Replace {PLACEHOLDER} with a key from {create}."
    if _is_local(url):
        note += " A server that says `no key needed` ignores it."
    return note


def _is_local(url: str) -> bool:
    return urls.host(url) in urls.LOOPBACK_HOSTS


def _checked_url(url: str) -> str:
    """The endpoint's full address. No message repeats it, since it may hold a key."""
    url = url.strip()
    if "://" not in url:
        scheme = "http" if _is_local(f"//{url}") else "https"
        url = f"{scheme}://{url}"
    if not (re.fullmatch(r"https?://\S+", url, re.IGNORECASE) and url.isprintable() and urls.host(url)):
        raise BadInput("--url must be an http or https address, such as https://example.com/mcp")

    parts = urlsplit(url)
    parameters = {name for name, _ in parse_qsl(parts.query, keep_blank_values=True)}
    if "@" in parts.netloc or parameters - {"tools"}:
        raise BadInput("--url takes only ?tools=; a key never goes in a URL, so give it with --key")
    return parts._replace(path=parts.path.rstrip("/") or "/mcp", fragment="").geturl()
