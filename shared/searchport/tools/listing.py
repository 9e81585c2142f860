"""The part of a stored search that one reply shows, as the JSON that the text form is then written from."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from searchport.access.prices import MICROS
from searchport.providers.results import Result
from searchport.search.stored import StoredSearch, allowed
from searchport.tools.replies import ECHO_CHARS, tidy_notes
from searchport.util import urls
from searchport.util.text import clip, counted

_COMPACT_SNIPPET = 130
_STANDARD_BLOCKS = ("answer_box", "knowledge_graph", "people_also_ask", "related_searches")
_ALWAYS_DETAILED = ("places", "maps", "shopping", "images", "lens", "reviews", "aggregated")


@dataclass
class Listing:
    outcome: StoredSearch
    verbosity: str
    cached: bool
    cost: int = 0
    # Everything that passes the domain lists, and the part of it to show.
    passing: list[Result] = field(init=False)
    results: list[Result] = field(init=False)
    notes: list[str] = field(default_factory=list)
    # What reading added to a result, by its URL.
    readings: dict[str, dict[str, Any]] = field(default_factory=dict)
    more: dict[str, Any] = field(default_factory=dict)
    with_blocks: bool = True
    offset: int = 0
    sliced: bool = False
    withheld: int = 0

    # The tens of ranks that the reply is about, when it is one page of a search.
    tens: range = range(100_000)

    def __post_init__(self) -> None:
        self.passing = self.outcome.results
        self.notes = [*self.notes, *self.outcome.notes]
        self.keep(lambda each: allowed(each, self.outcome.include_domains, self.outcome.exclude_domains))

    @property
    def whole(self) -> int:
        """The `count` that leaves nothing out."""
        return len(self.results) + 1

    def keep(self, wanted: Callable[[Result], bool | None]) -> int:
        """Filters the results, and gives how many went. None withholds one whose link hides the answer."""
        verdicts = [wanted(each) for each in self.passing]
        gone = [verdict for each, verdict in zip(self.passing, verdicts, strict=True) if each.rank // 10 in self.tens]
        self.results = self.passing = [each for each, verdict in zip(self.passing, verdicts, strict=True) if verdict]
        self.withheld += gone.count(None)
        return gone.count(False)

    def window(self, offset: int, limit: int) -> None:
        """Shows the results ranked from `offset` on. Those filtered out are made up for only within their own ten, so
        that every page has its own results whichever is asked for first."""
        filled: Counter[tuple[Any, int]] = Counter()
        self.offset, self.results = offset, []
        for each in self.passing:
            ten = each.details.get("type"), each.rank // 10
            if offset <= ten[1] * 10 + min(filled[ten], 9) < offset + limit:
                self.results.append(each)
            filled[ten] += 1
        # Or an empty page would be taken for the last.
        following = self.outcome.lacks(range(self.tens.stop, self.tens.stop + 1)) or any(
            t >= self.tens.stop for _, t in filled
        )
        if not self.results and following and any(each.rank // 10 in self.tens for each in self.outcome.results):
            self.notes.append(f"this page is empty, but page={self.tens.stop * 10 // limit + 1} may have more")

    def slice(self, offset: int, limit: int) -> None:
        """Shows results by their position among those that pass, as `refine` pages."""
        self.offset, self.results, self.sliced = offset, self.passing[offset : offset + limit], True

    def data(self, count: int, listed: frozenset[str]) -> dict[str, Any]:
        """The reply with the first `count` results. The blocks beside them count as one more, and go first."""
        outcome, shown = self.outcome, self.results[:count]
        blocks = self._blocks() if count > len(self.results) else {}
        notes = [*self.notes, *self._link_notes(shown, listed), *self._cut_notes(count, listed)]
        return {
            "query": clip(outcome.query, ECHO_CHARS),
            "type": outcome.type,
            "providers": outcome.providers,
            "cached": self.cached,
            "cost_usd": self.cost / MICROS,
            "search_id": outcome.id,
            **self.more,
            **blocks,
            "results": [self._result(each) for each in shown],
            "notes": tidy_notes(notes),
        }

    def _result(self, result: Result) -> dict[str, Any]:
        brief = self.verbosity == "compact" and self.outcome.type not in _ALWAYS_DETAILED
        snippet = clip(result.snippet, _COMPACT_SNIPPET) if brief else result.snippet
        fields: dict[str, Any] = {"title": result.title, "url": result.url, "snippet": snippet}
        fields |= {"date": result.date} if result.date else {}
        if urls.is_redirect(result.url):
            fields |= {"redirect": True} | ({"host": result.host} if result.host else {})
        fields |= ({} if brief else result.details) | (result.extras if self.verbosity == "full" else {})
        return fields | {"providers": list(result.providers)} | self.readings.get(result.url, {})

    def _blocks(self) -> dict[str, Any]:
        if self.verbosity == "compact" or not self.with_blocks or self.offset:
            return {}
        names = self.outcome.blocks if self.verbosity == "full" else _STANDARD_BLOCKS
        return {name: kept for name in names if (kept := self._within_domains(self.outcome.blocks.get(name)))}

    def _within_domains(self, block: Any) -> Any:
        if isinstance(block, list):
            return [each for each in block if self._within_domains(each)]
        link = (block.get("source_url") or block.get("url", "")) if isinstance(block, Mapping) else ""
        inside = allowed(Result("", str(link)), self.outcome.include_domains, self.outcome.exclude_domains)
        return block if inside else None

    def _link_notes(self, shown: Sequence[Result], listed: frozenset[str]) -> list[str]:
        hidden = sum(urls.is_goto(each.url) for each in shown)
        how = f"resolve_links search_id={self.outcome.id} gives the real URLs for free"
        offered = "resolve_links" in listed and "job_id" not in self.more and self.outcome.goto_links
        notes = []
        if hidden:
            scrape = "; scrape reads such a link as it is" if "scrape" in listed else ""
            notes.append(f"{counted(hidden, 'Google redirect')} above{scrape}" + (f"; {how}" if offered else ""))
        if self.withheld:
            note = f"{counted(self.withheld, 'result')} withheld, as a redirect hides the domain"
            notes.append(note + (f"; {how}" if offered and not hidden else ""))
        return notes

    def _cut_notes(self, count: int, listed: frozenset[str]) -> list[str]:
        if count >= len(self.results):
            return ["only the results fit"] if count == len(self.results) and self._blocks() else []
        stored = Listing(self.outcome, self.verbosity, self.cached).passing
        offset = self.offset + count if self.sliced else stored.index(self.results[count])
        refine = f"refine search_id={self.outcome.id} offset={offset}"
        how = refine if "refine" in listed else "a smaller num_results with page"
        return [f"{counted(len(self.results) - count, 'result')} did not fit; {how} gives the rest"]
