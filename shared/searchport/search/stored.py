"""A finished search as it is stored."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from searchport.providers.results import Result
from searchport.search.fusion import distinct
from searchport.util import urls


@dataclass(frozen=True)
class StoredSearch:
    """It never changes once stored. Resolved links are laid over it when it is shown."""

    id: str
    query: str
    type: str
    results: list[Result]
    providers: list[str]
    # When its oldest results were fetched.
    created: float
    # How long it may be stored, in seconds.
    lifetime: float
    # The tens of ranks that providers have been asked for.
    asked: list[int]
    # Every link that Serper has yet to resolve. Stored, since each cache hit needs it.
    goto_links: list[str]
    blocks: dict[str, Any] = field(default_factory=dict)
    # Each with the tens that it is about. One with none is only for the call that made the outcome.
    notes: dict[str, list[int]] = field(default_factory=dict)
    unapplied: list[str] = field(default_factory=list)
    include_domains: tuple[str, ...] = ()
    exclude_domains: tuple[str, ...] = ()
    # Part of it failed, so it is cached only briefly.
    partial: bool = False
    # As in `asking.Served`.
    ends: int | None = None
    resume: dict[str, Any] | None = None

    @classmethod
    def load(cls, value: dict[str, Any]) -> "StoredSearch":
        typed: dict[str, Any] = {name: tuple(value[name]) for name in ("include_domains", "exclude_domains")}
        typed["results"] = [Result(**each | {"providers": tuple(each["providers"])}) for each in value["results"]]
        return cls(**value | typed)

    @cached_property
    def held(self) -> frozenset[int]:
        """The tens of ranks that need no further request."""
        counts = Counter(each.rank // 10 for each in self.results)
        return frozenset((*self.asked, *(ten for ten, count in counts.items() if count >= 10)))

    def lacks(self, wanted: range) -> list[int]:
        return [ten for ten in wanted if ten not in self.held and (self.ends is None or ten < self.ends)]

    def resolved(self, targets: Mapping[str, str]) -> "StoredSearch":
        if not targets:
            return self
        results = [
            replace(
                each,
                url=targets.get(each.url, each.url),
                host="" if each.url in targets else each.host,
                details=_swapped(each.details, targets),
                extras=_swapped(each.extras, targets),
            )
            for each in self.results
        ]
        left = [link for link in self.goto_links if link not in targets]
        return replace(self, results=distinct(results), blocks=_swapped(self.blocks, targets), goto_links=left)


def goto_links_in(results: list[Result], blocks: dict[str, Any]) -> list[str]:
    """Those of the results first."""
    texts = [each.url for each in results]
    _collect([[(each.details, each.extras) for each in results if each.details or each.extras], blocks], texts)
    return list(dict.fromkeys(filter(urls.is_goto, texts)))


def tens(ranks: range) -> range:
    """The tens that these ranks fill."""
    return range(-(-ranks.start // 10), ranks.stop // 10)


def allowed(result: Result, include: tuple[str, ...], exclude: tuple[str, ...]) -> bool | None:
    """Whether the domain lists let a result through; None when its link hides the answer."""
    if not (include or exclude) or not result.url:
        return True
    if not (host := result.target_host):
        return None
    return (not include or urls.within(host, include)) and not urls.within(host, exclude)


def _collect(values: Iterable[Any], texts: list[str]) -> None:
    for value in values:
        if isinstance(value, str):
            texts.append(value)
        elif isinstance(value, (dict, list, tuple)):
            _collect(value.values() if isinstance(value, dict) else value, texts)


def _swapped(value: Any, targets: Mapping[str, str]) -> Any:
    if isinstance(value, dict):
        return {name: _swapped(each, targets) for name, each in value.items()}
    if isinstance(value, list):
        return [_swapped(each, targets) for each in value]
    return targets.get(value, value) if isinstance(value, str) else value
