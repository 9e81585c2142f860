import re
import sys
from difflib import get_close_matches
from urllib.parse import parse_qsl, urlsplit

import click

from searchport.cli.client_table import CLIENTS, Client
from searchport.cli.environment import variables
from searchport.cli.output import print_rows
from searchport.cli.stacks import chosen_stack, stack_options, stack_words
from searchport.errors import BadInput
from searchport.settings import Settings
from searchport.util import urls
from searchport.util.text import folded

PLACEHOLDER = "YOUR_KEY"
# Desktop apps have their own PATH, and start servers in other people's folders, which -P keeps off the import path.
_SERVE = (sys.executable, "-P", "-m", "searchport", "serve", "--transport", "stdio")


@click.command()
@click.argument("client", nargs=-1)
@click.option("--url", help="The endpoint. Default: that of `searchport serve` on this machine.")
@click.option("--key", "--auth-token", "key", help="The caller key to put in. Default: a placeholder.")
@click.option("--stdio", is_flag=True, help="Have the client start its own server on this machine.")
@stack_options
def connect(client: tuple[str, ...], url: str | None, key: str | None, stdio: bool) -> None:
    if not client:
        rows = [{"client": name, "for": c.title, "stdio": "yes" if c.stdio else ""} for name, c in CLIENTS.items()]
        print_rows(rows, "text", "")
        click.echo("Run `searchport connect CLIENT` for one's configuration.", err=True)
        return
    chosen, has_stack = find_client(" ".join(client)), "stack" in click.get_current_context().meta
    if url and has_stack:
        raise click.UsageError("give --url or --stack, not both")
    if stdio and (url or key or has_stack):
        raise click.UsageError("--stdio starts a server on this machine, so it takes no --url, --stack or --key")
    guidance, config = _over_stdio(chosen) if stdio else _over_http(chosen, _endpoint(url), key)
    click.echo(guidance + "\n", err=True)
    click.echo(config)


def instructions(client: str, url: str, key: str | None) -> str:
    """What to do in a client, and then its configuration."""
    return "\n\n".join(_over_http(find_client(client), url, key))


def find_client(typed: str) -> Client:
    spellings = {folded(each): name for name, c in CLIENTS.items() for each in (name, c.title, *c.aliases)}
    wanted = folded(typed)
    if wanted in spellings:
        return CLIENTS[spellings[wanted]]
    near = [each for each in spellings if each.startswith(wanted)] or get_close_matches(wanted, spellings, 1, 0.75)
    choices = dict.fromkeys(spellings[each] for each in near) or CLIENTS
    raise BadInput(f"no client is named {typed[:40]!r}; try {', '.join(choices)}")


def _endpoint(url: str | None) -> str:
    if stack := chosen_stack():
        return stack.outputs["McpUrl"]
    if url:
        return url
    settings = Settings.read(variables())
    host = settings.serper_mcp_host.strip("[]")
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://{urls.bracketed(host)}:{settings.serper_mcp_port}/mcp"


def _over_stdio(client: Client) -> tuple[str, str]:
    if not client.stdio:
        raise BadInput(f"{client.title} connects only over HTTP; leave out --stdio")
    return client.where, client.stdio(_SERVE)


def _over_http(client: Client, url: str, key: str | None) -> tuple[str, str]:
    url, key = _checked_url(url), (key or "").strip()
    if not key.isprintable():
        raise BadInput("the key holds a character that no key has; paste it again")
    return "\n".join([client.where, *_notes(client, url, key)]), client.http(url, key or PLACEHOLDER)


def _notes(client: Client, url: str, key: str) -> list[str]:
    local, notes = urls.host(url) in urls.LOOPBACK_HOSTS, []
    if client.hosted and (local or url.startswith("http:")):
        notes.append(f"{client.title} cannot reach this address: give a public https one with --stack or --url.")
    elif local:
        other = ", or add --stdio to have the client start its own" if client.stdio else ""
        notes.append(f"Keep `searchport serve` running{other}.")
    stack = stack_words() if click.get_current_context(silent=True) else ""
    create = f"`searchport keys create NAME{stack}`"
    if not client.takes_key:
        notes.append(f"The key to paste is {key}" if key else f"{create} makes a key.")
    elif not key:
        unless = " A server that says `no key needed` ignores it." if local else ""
        notes.append(f"Replace {PLACEHOLDER} with a key from {create}.{unless}")
    return notes


def _checked_url(url: str) -> str:
    """The endpoint's full address. No message repeats it, since it may hold a key."""
    url = url.strip()
    if "://" not in url:
        url = f"{'http' if urls.host(f'//{url}') in urls.LOOPBACK_HOSTS else 'https'}://{url}"
    if not (re.fullmatch(r"https?://\S+", url, re.IGNORECASE) and url.isprintable() and urls.host(url)):
        raise BadInput("--url must be an http or https address, such as https://example.com/mcp")
    parts = urlsplit(url)
    if "@" in parts.netloc or any(name != "tools" for name, _ in parse_qsl(parts.query, keep_blank_values=True)):
        raise BadInput("--url takes only ?tools=; a key never goes in a URL, so give it with --key")
    return parts._replace(path=parts.path.rstrip("/") or "/mcp", fragment="").geturl()
