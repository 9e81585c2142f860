"""Checking a model's report against what was retrieved."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from searchport.citations import references
from searchport.citations.addresses import Addresses
from searchport.citations.drafts import Edit, Flag, Source, closed, edited
from searchport.citations.source_lists import SourceLists
from searchport.citations.verify.support import Support
from searchport.util.text import clip, safe

_Check = Callable[[str], Iterable[Edit]]

_WRAPPED = re.compile(r"\s*+(`{3,}+)(?:markdown|md)\n(.*)\n\1\s*+", re.DOTALL)
_MARKUP = re.compile(r"[<\[\]`~]|//|www\.", re.IGNORECASE)
_ROUNDS = 5
_FLAG_CHARS = 300


@dataclass(frozen=True)
class Checked:
    report: str
    flagged: list[Flag]
    cited: list[int]


def check(report: str, sources: Sequence[Source], question: str = "") -> Checked:
    """The report with what its sources do not bear out removed or marked, and a flag for each such thing."""
    addresses = Addresses(sources)
    support = Support(sources, question, addresses)
    checks: list[_Check] = [
        SourceLists(sources, addresses).corrections,
        addresses.links,
        addresses.definitions,
        addresses.tags,
        support.illustrations,
        addresses.bare,
        addresses.remnants,
        partial(references.corrections, known={source.n for source in sources}),
        support.corrections,
    ]
    report = safe(report)
    wrapped = _WRAPPED.fullmatch(report)
    report, flags = _settled(wrapped[2] if wrapped else report, checks)
    flagged = [replace(flag, text=clip(flag.text, _FLAG_CHARS)) for flag in dict.fromkeys(flags)]
    return Checked(report, flagged, support.claims(report).cited)


def _settled(text: str, checks: list[_Check]) -> tuple[str, list[Flag]]:
    """Removing one thing can join what was around it into another, so the checks run until nothing changes."""
    flags: list[Flag] = []
    for attempt in range(2 * _ROUNDS):
        if attempt == _ROUNDS:
            text = _MARKUP.sub(" ", text)
            flags.append(Flag("url", "", "markup nested too deeply to check was removed"))
        before, text = text, closed(text)
        for each in checks:
            text, found = edited(text, each(text))
            flags += found
        if text == before:
            break
    return text, flags
