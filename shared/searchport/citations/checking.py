"""Checking a model's report against what was retrieved."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from searchport.citations import references, sanitize
from searchport.citations.addresses import Addresses
from searchport.citations.drafts import Edit, Flag, Source, apply_edits
from searchport.citations.source_lists import SourceLists
from searchport.citations.verify.support import Support
from searchport.util.text import clip, safe

_Check = Callable[[str], Iterable[Edit]]

# Some models put the whole report in a code fence.
_WRAPPED = re.compile(r"\s*+(`{3,}+)(?:markdown|md)\n(?P<report>.*)\n\1\s*+", re.DOTALL)
_MAX_ROUNDS = 5
_FLAG_CHARS = 300


@dataclass(frozen=True)
class Checked:
    report: str
    flagged: list[Flag]
    # The numbers of the sources that the checked report cites.
    cited: list[int]


def check(report: str, sources: Sequence[Source], question: str = "", background: str = "") -> Checked:
    """The report with what its sources do not bear out removed or marked, and a flag for each such thing.

    Read as CommonMark, the result has no image, no raw HTML and no link but to a source. A figure from the `question`
    is never marked. `background` is whatever else the model was told, which supports only sentences that cite nothing.
    """
    addresses = Addresses(sources)
    support = Support(sources, question, background, addresses)
    checks: list[_Check] = [
        sanitize.too_deep,
        sanitize.fences,
        SourceLists(sources, addresses).remove,
        sanitize.false_definitions,
        support.illustrations_as_code,
        partial(sanitize.links, addresses=addresses),
        partial(sanitize.tags, addresses=addresses),
        sanitize.broken_tags,
        sanitize.ambiguities,
        partial(sanitize.bare_addresses, addresses=addresses),
        partial(references.remove_unknown, known={source.n for source in sources}),
        support.mark_unsupported,
    ]
    report = safe(report)
    wrapped = _WRAPPED.fullmatch(report)
    if wrapped:
        report = wrapped["report"]

    report, flags = _run_until_settled(report, checks)
    flagged = [replace(flag, text=clip(flag.text, _FLAG_CHARS)) for flag in dict.fromkeys(flags)]
    return Checked(report, flagged, support.claims(report).cited)


def _run_until_settled(text: str, checks: list[_Check]) -> tuple[str, list[Flag]]:
    """Removing one thing can join what was around it into another, so the checks run until nothing changes."""
    flags: list[Flag] = []
    for _ in range(2):
        for _ in range(_MAX_ROUNDS):
            before = text
            for each in checks:
                text, found = apply_edits(text, each(text))
                flags += found
            if text == before:
                return text, flags
        text, found = apply_edits(text, sanitize.all_markup(text))
        flags += found
    return text, flags
