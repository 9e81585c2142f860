"""Writes docs/clients.md from the table behind `searchport connect`. Run `python -m tests.docs.clients`."""

from searchport.access.keys import TRUST_SECONDS
from searchport.cli.clients.catalog import CLIENTS
from searchport.cli.clients.command import PLACEHOLDER
from tests.support.reference import ROOT

PATH = ROOT / "docs" / "clients.md"
URL = "https://YOUR_API/mcp"

INTRODUCTION = """\
<!-- Written by `python -m tests.docs.clients`. Edit that file or shared/searchport/cli/clients/. -->
# Connecting a client

`searchport connect CLIENT` prints a client's configuration on stdout, and where to put it on stderr.

```sh
searchport connect cursor                       # to `searchport serve` on this machine
searchport connect cursor --stdio               # Cursor starts a server of its own
searchport connect cursor --stack searchport --key "$(searchport keys create cursor --stack searchport)"
```

Where `SEARCH_PUBLIC_URL` is set, that address is printed. `--url` names any other endpoint.

The three Python frameworks' programs run in the tests, with scripted models. The other configurations follow each
client's documentation; the tests parse them but do not run the clients.

| Client | `CLIENT` | `--stdio` | Needs a public https address |
|---|---|---|---|
"""

REFERENCE = f"""
## Keys

`searchport keys create NAME` makes a [caller key](sign-in.md#keys) with its own daily cap. Give each client its own, so
that you can see its spend and revoke it alone. A revoked key stops within {TRUST_SECONDS} s. Send it as
`Authorization: Bearer KEY` or `X-API-Key: KEY`; a key in the URL is not read. A server on loopback needs none until you
create one, or set a token, an issuer or a public URL.

A web page can call the endpoint only if its origin is in `SEARCH_ALLOWED_ORIGINS`.

## Choosing the tools

`?tools=` on the URL chooses what the client is shown. `SEARCH_TOOLS` does the same for a URL without it, and for stdio.

| URL ends in | Listed |
|---|---|
| `/mcp` | The usual tools, with their main arguments |
| `/mcp?tools=search,scrape` | Only those, which costs the fewest tokens |
| `/mcp?tools=all` | Every argument, and a tool for each search type |
| `/mcp?tools=chatgpt` | `search` and `fetch`, in the form that ChatGPT's deep research expects |

## OAuth

A client that cannot send a header signs in with OAuth: see [Signing in](sign-in.md).
"""


def page():
    rows, sections = [], []
    for name, client in CLIENTS.items():
        anchor = client.title.lower().replace(" ", "-").replace(".", "")
        marks = " | ".join("yes" if each else "no" for each in (client.stdio, client.hosted))
        rows.append(f"| [{client.title}](#{anchor}) | `{name}` | {marks} |\n")
        config = f"```{client.language}\n{client.http(URL, PLACEHOLDER)}\n```"
        sections.append(f"\n## {client.title}\n\n{client.guidance} [Its documentation]({client.docs}).\n\n{config}\n")
    return "".join([INTRODUCTION, *rows, REFERENCE, *sections])


if __name__ == "__main__":
    PATH.write_text(page(), encoding="utf-8")
