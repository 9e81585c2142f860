"""`SEARCH_OIDC_ALLOWED`: the e-mail addresses, domains and groups that may sign in."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from searchport.errors import BadInput
from searchport.util.text import clip, one_line

_GROUP_PREFIX = "group:"
_DOMAIN = r"(?:[\w-]+\.)+[^\W\d_][\w-]+"
_ADDRESS_ENTRY = re.compile(rf"[^\s@*<>:]+@{_DOMAIN}")
_DOMAIN_ENTRY = re.compile(rf"(?:\*?@)?({_DOMAIN})")
# As a mail program copies a recipient: Ada Lovelace <ada@example.com>. The name's length is bounded, or a long text
# with no recipient in it would be scanned to its end from every position.
_RECIPIENT = re.compile(r"""(?:"[^"<>]*+"\s*+|[^,;\n<>"@]{0,200}+)<([^\s<>@]++@[^\s<>]++)>""")
_QUOTES = "\"'“”‘’ "
_MAX_CHARS = 100_000


class UnclearEntry(BadInput):
    """Its message quotes the entry, which may name people, so it is for the owner's eyes alone."""


@dataclass(frozen=True)
class Identity:
    """What an issuer vouched for when a person signed in. It is stored in their grant, and checked at each refresh."""

    issuer: str
    signed_in_at: float
    # None unless the issuer vouches for it.
    email: str | None
    domain: str | None
    groups: tuple[str, ...]


@dataclass(frozen=True)
class AllowList:
    """Each entry is of one kind only, so a group that somebody names after a domain does not pass for that domain."""

    addresses: frozenset[str]
    domains: frozenset[str]
    groups: frozenset[str]

    @classmethod
    def parse(cls, text: str) -> "AllowList":
        """Raises `UnclearEntry` for an entry whose meaning is in doubt."""
        addresses, domains, groups = set(), set(), set()
        for entry in _entries(text):
            if entry.startswith(_GROUP_PREFIX):
                groups.add(entry.removeprefix(_GROUP_PREFIX).strip(_QUOTES))
            elif _ADDRESS_ENTRY.fullmatch(entry):
                addresses.add(entry)
            elif domain := _DOMAIN_ENTRY.fullmatch(entry):
                domains.add(domain[1])
            elif re.search(r"[@*.]", entry):
                raise UnclearEntry(
                    f"SEARCH_OIDC_ALLOWED: {clip(entry, 60)!r} is not an e-mail address or a domain. "
                    "Put commas between entries, use no wildcard, and write a group of that name as group:NAME"
                )
            else:
                groups.add(entry)
        return cls(frozenset(addresses), frozenset(domains), frozenset(groups - {""}))

    @property
    def is_empty(self) -> bool:
        return not (self.addresses or self.domains or self.groups)

    def admits(self, identity: Identity) -> bool:
        if identity.email in self.addresses or identity.domain in self.domains:
            return True
        return not self.groups.isdisjoint(identity.groups)


def lower_ascii(text: str) -> str:
    """Unlike `str.lower`, this does not turn a look-alike such as the Kelvin sign into a plain letter."""
    return text.encode(errors="replace").lower().decode()


def _entries(text: str) -> Iterator[str]:
    """Commas, semicolons and line breaks part entries. Spaces part only addresses and domains: groups hold them."""
    if len(text) > _MAX_CHARS:
        raise BadInput(f"SEARCH_OIDC_ALLOWED is longer than {_MAX_CHARS:,} characters; list a group or a domain")
    text = text.strip().removeprefix("[").removesuffix("]")
    if "<" in text:
        text = _RECIPIENT.sub(r",\1,", text)
    for part in re.split(r"[,;\r\n]", text):
        entry = lower_ascii(one_line(part)).strip(_QUOTES)
        words = [word.strip(_QUOTES).removeprefix("mailto:") for word in entry.split()]
        if all(_ADDRESS_ENTRY.fullmatch(word) or _DOMAIN_ENTRY.fullmatch(word) for word in words):
            yield from words
        else:
            yield entry
