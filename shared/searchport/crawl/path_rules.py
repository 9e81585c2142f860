"""Matching an address against the Allow and Disallow rules of a robots.txt, in bounded time.

A file may have tens of thousands of rules, and a crawl as many links. So the rules are not tried one by one: each is
indexed under a few characters that any address which it matches must contain.
"""

import re
import string
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from urllib.parse import quote, unquote_to_bytes

_KEY_CHARS = 4
# Rules can be written to defeat the index. An address that would take more work than this counts as forbidden.
MAX_PIECES_TRIED = 2_000
# Marks the end of a path, and of a rule that ends in `$`. Anywhere else it would be percent-encoded.
_END = "\n"
_ENCODED_SLASH = re.compile("%2f", re.IGNORECASE)


class _Rule(NamedTuple):
    """Of the rules that match, the greatest decides: the longest, and of two as long, the one that allows."""

    length: int
    allows: bool
    # The text before, between and after its stars.
    pieces: tuple[str, ...]

    @classmethod
    def parse(cls, pattern: str, *, allows: bool) -> "_Rule":
        pieces = [_normalized(piece) for piece in re.split(r"\*+", pattern.removesuffix("$"))]
        if pattern.endswith("$"):
            pieces[-1] += _END
        return cls(len(_normalized(pattern)), allows, tuple(pieces))

    def index_keys(self) -> list[str]:
        """Short texts, each of which is in every path that the rule matches."""
        keys: list[str] = []
        for piece in filter(None, dict.fromkeys(self.pieces)):
            keys += _substrings(piece, min(len(piece), _KEY_CHARS))
        return keys or ["/"]

    def matches(self, path: str) -> bool:
        if not path.startswith(self.pieces[0]):
            return False
        position = 0
        for piece in self.pieces:
            position = path.find(piece, position)
            if position < 0:
                return False
            position += len(piece)
        return True


class PathRules:
    """In a pattern, `*` stands for any text, and a final `$` for the end of the address."""

    def __init__(self, allowed: Iterable[str], disallowed: Iterable[str]) -> None:
        rules = {_Rule.parse(pattern, allows=True) for pattern in allowed}
        rules |= {_Rule.parse(pattern, allows=False) for pattern in disallowed}
        self._index: dict[str, list[_Rule]] = {}
        # Sorted, so that every process builds the same index.
        for rule in sorted(rules):
            least_used = min(rule.index_keys(), key=lambda key: len(self._index.get(key, ())))
            self._index.setdefault(least_used, []).append(rule)

    def allow(self, path: str) -> bool:
        """Whether a path, with its query, may be fetched."""
        path = _normalized(path) + _END
        keys = {key for size in range(1, _KEY_CHARS + 1) for key in _substrings(path, size)}
        matching = []
        pieces_tried = 0
        for key in keys:
            for rule in self._index.get(key, ()):
                pieces_tried += len(rule.pieces)
                if pieces_tried > MAX_PIECES_TRIED:
                    return False
                if rule.matches(path):
                    matching.append(rule)
        return not matching or max(matching).allows


def _substrings(text: str, size: int) -> Iterator[str]:
    return (text[start : start + size] for start in range(len(text) - size + 1))


def _normalized(text: str) -> str:
    """The same text however it was percent-encoded. An encoded slash stays apart from a plain one."""
    parts = (quote(unquote_to_bytes(part), safe=string.punctuation) for part in _ENCODED_SLASH.split(text))
    return "%2F".join(parts)
