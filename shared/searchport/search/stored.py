"""A finished search as it is stored."""

import re
import secrets
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from searchport.providers.query import Query
from searchport.providers.results import Result
from searchport.search.batch import Batch
from searchport.search.fusion import distinct
from searchport.util import urls

SEARCH_ID = re.compile(r"s[0-9]{15}")


@dataclass(frozen=True, kw_only=True)
class StoredSearch(Batch):
    """A batch under a `search_id`. It never changes once stored: resolved links are laid over it when it is shown."""

    id: str
    query: str
    type: str
    # When its oldest results were fetched.
    created: float
    # Every link that Serper has yet to resolve, those of the results first. Stored, since each cache hit needs it.
    goto_links: list[str]
    include_domains: tuple[str, ...] = ()
    exclude_domains: tuple[str, ...] = ()

    @classmethod
    def of(cls, batch: Batch, query: Query, created: float) -> "StoredSearch":
        """The batch under a new id."""
        return cls(
            **vars(batch),
            # Digits take a third of the tokens that as many random letters would.
            id=f"s{secrets.randbelow(10**15):015}",
            query=query.text,
            type=query.type,
            created=created,
            goto_links=_goto_links_in(batch),
            include_domains=query.include_domains,
            exclude_domains=query.exclude_domains,
        )

    def without_excerpts(self) -> dict[str, Any]:
        """The form in which it is stored.

        Excerpts would be most of its size, and nothing that is given a `search_id` reads them. A rolled-back stack
        would also fail on the field.
        """
        results = []
        for result in self.results:
            fields = dict(vars(result))
            del fields["excerpts"]
            results.append(fields)
        return vars(self) | {"results": results}

    def resolved(self, targets: Mapping[str, str]) -> "StoredSearch":
        """With each redirect link in `targets` replaced by where it leads, wherever it appears."""
        if not targets:
            return self
        return replace(
            self,
            # Two redirects may turn out to lead to one page.
            results=distinct(_resolved(result, targets) for result in self.results),
            blocks=_with_targets(self.blocks, targets),
            goto_links=[link for link in self.goto_links if link not in targets],
        )


def _resolved(result: Result, targets: Mapping[str, str]) -> Result:
    if result.url in targets:
        result = replace(result, url=targets[result.url], host="")
    details = _with_targets(result.details, targets)
    extras = _with_targets(result.extras, targets)
    return replace(result, details=details, extras=extras)


def _with_targets(value: Any, targets: Mapping[str, str]) -> Any:
    if isinstance(value, str):
        return targets.get(value, value)
    if isinstance(value, dict):
        return {name: _with_targets(each, targets) for name, each in value.items()}
    if isinstance(value, list):
        return [_with_targets(each, targets) for each in value]
    return value


def _goto_links_in(batch: Batch) -> list[str]:
    texts = [result.url for result in batch.results]
    for result in batch.results:
        _collect_texts(result.details.values(), texts)
        _collect_texts(result.extras.values(), texts)
    _collect_texts(batch.blocks.values(), texts)
    return list(dict.fromkeys(filter(urls.is_goto, texts)))


def _collect_texts(values: Iterable[Any], texts: list[str]) -> None:
    """Appends every string in nested values to `texts`."""
    for value in values:
        if isinstance(value, str):
            texts.append(value)
        elif isinstance(value, dict):
            _collect_texts(value.values(), texts)
        elif isinstance(value, list | tuple):
            _collect_texts(value, texts)
