"""Every client, and finding one by the name that someone typed."""

from difflib import get_close_matches

from searchport.cli.clients.apps import APPS
from searchport.cli.clients.frameworks import FRAMEWORKS
from searchport.cli.clients.hosted import HOSTED
from searchport.cli.clients.recipe import Client
from searchport.errors import BadInput
from searchport.util.text import folded

CLIENTS = APPS | HOSTED | FRAMEWORKS


def find_client(typed: str) -> Client:
    """The client with this name, title or alias, whatever its letter case and punctuation."""
    names = {}
    for name, client in CLIENTS.items():
        for spelling in (name, client.title, *client.aliases):
            names[folded(spelling)] = name

    wanted = folded(typed)
    if wanted in names:
        return CLIENTS[names[wanted]]

    message = f"no client is named {typed[:40]!r}"
    similar = [spelling for spelling in names if wanted and spelling.startswith(wanted)]
    if not similar:
        similar = get_close_matches(wanted, names, n=1, cutoff=0.75)
    if similar:
        suggestions = dict.fromkeys(names[spelling] for spelling in similar)
        message += f"; try {', '.join(suggestions)}"
    raise BadInput(f"{message}. The clients are {', '.join(CLIENTS)}")
