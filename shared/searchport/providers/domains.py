"""A query's domain lists, in the forms that providers accept.

An entry is a host, a bare suffix such as `gov`, or a host with a path prefix. The lists are enforced on the results
too, so a provider may be sent a wider filter than was asked for, but never a narrower one.
"""

import re
import sys
from dataclasses import replace
from typing import NamedTuple

from searchport.providers.query import Query, shortened
from searchport.util import urls

_NOT_SENT_WHOLE = "the domain lists could not be sent whole, so they were applied to the results"
_SITE_OPERATOR = re.compile(r"(?<!\S)(?:OR )?\(?(?P<negated>-)?(?i:site):(?P<site>[^\s()]+)\)?")


class DomainLists(NamedTuple):
    """What to send a provider, and a note if that is less than was asked for."""

    include: list[str]
    exclude: list[str]
    notes: list[str]


class DomainRules(NamedTuple):
    """What one provider accepts in its domain lists."""

    most_included: int = sys.maxsize
    most_excluded: int = sys.maxsize
    # Whether an included entry may keep its path. An excluded one with a path is never sent, since vendors differ on
    # what a prefix covers.
    paths: bool = False
    # What goes before a bare suffix, as "." makes ".gov". None if it takes no suffix.
    suffix_mark: str | None = None
    # Whether both lists may be sent at once. If not, the one that narrows more is.
    both_lists: bool = True

    def lists(self, query: Query) -> DomainLists:
        include = list(dict.fromkeys(map(self._spelled, query.include_domains)))
        whole_hosts = [entry for entry in query.exclude_domains if not urls.split_filter(entry)[1]]
        exclude = [self._spelled(entry) for entry in whole_hosts]
        whole = True
        # Part of an include list would hide the other domains' results.
        if "" in include or len(include) > self.most_included:
            include = []
            whole = False
        if include and not self.both_lists:
            exclude = []
        if "" in exclude or len(exclude) > self.most_excluded:
            exclude = [entry for entry in exclude if entry][: self.most_excluded]
            whole = False
        return DomainLists(include, exclude, [] if whole else [_NOT_SENT_WHOLE])

    def _spelled(self, entry: str) -> str:
        """The entry as the provider spells it, or "" if it cannot."""
        domain, _ = urls.split_filter(entry)
        if "." in domain:
            return entry if self.paths else domain
        if self.suffix_mark is None:
            return ""
        return self.suffix_mark + domain


class SiteOperators(NamedTuple):
    """How a provider that has no domain fields spells them in its query, and how long a query it takes."""

    max_chars: int
    max_words: int = sys.maxsize
    rules: DomainRules = DomainRules(paths=True, suffix_mark="")
    negation: str = "-"
    # How several included sites, joined by OR, are grouped.
    group: str = "({})"

    def text(self, query: Query) -> tuple[str, list[str]]:
        """The query with its operators, and notes on whatever did not fit."""
        domains = self.rules.lists(query)
        operators = self._operators(domains)
        sent = self._fitting(operators, query.text)
        suffix = "".join(f" {operator}" for operator in sent)
        text, notes = shortened(query.text, self.max_chars - len(suffix), self.max_words - len(suffix.split()))
        if domains.notes or len(sent) < len(operators):
            notes.append(_NOT_SENT_WHOLE)
        return text + suffix, notes

    def _operators(self, domains: DomainLists) -> list[str]:
        operators = [f"site:{entry}" for entry in domains.include]
        if len(operators) > 1:
            operators = [self.group.format(" OR ".join(operators))]
        return operators + [f"{self.negation}site:{entry}" for entry in domains.exclude]

    def _fitting(self, operators: list[str], text: str) -> list[str]:
        # The words of the query may give up half their room to the operators, and no more.
        chars = self.max_chars - min(len(text), self.max_chars // 2)
        words = self.max_words - min(len(text.split()), self.max_words // 2)
        kept = []
        for operator in operators:
            if len(operator) < chars and len(operator.split()) <= words:
                kept.append(operator)
                chars -= len(operator) + 1
                words -= len(operator.split())
        return kept


def with_operators_as_lists(query: Query) -> Query:
    """The query with each `site:` and `-site:` moved from its words to its domain lists."""
    include: list[str] = []
    exclude = list(query.exclude_domains)

    def take(operator: re.Match[str]) -> str:
        entry = urls.domain_filter(operator["site"])
        if not entry:
            return operator[0]
        (exclude if operator["negated"] else include).append(entry)
        return ""

    words = " ".join(_SITE_OPERATOR.sub(take, query.text).split())
    if words == query.text:
        return query
    # The caller's own list still holds, since it is enforced on the results.
    return replace(
        query,
        text=words or query.text,
        include_domains=tuple(include) or query.include_domains,
        exclude_domains=tuple(exclude),
    )


def rules_out(query: Query, host: str) -> bool:
    """Whether the domain lists let through nothing on this host, for a provider whose results are all there."""
    excluded = tuple(entry for entry in query.exclude_domains if not urls.split_filter(entry)[1])
    included = tuple(urls.split_filter(entry)[0] for entry in query.include_domains)
    if urls.within(host, excluded):
        return True
    return bool(included) and not urls.within(host, included)
