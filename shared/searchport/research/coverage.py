"""Whether evidence has anything to do with a query, judged by its words. That it answers is never judged."""

from collections.abc import Sequence

from searchport.passages.terms import terms_of
from searchport.passages.types import QuotedSource
from searchport.research.queries import key_words

# The share of a query's terms that one source must have to count as evidence for it.
_SHARE_IF_FOUND_BY_IT = 0.3
# Another query's sources are on the same subject, and so have many of its terms whatever they say.
_SHARE_OTHERWISE = 0.7
_SKIMMED_CHARS = 50_000


def mentions(text: str, queries: Sequence[str]) -> bool:
    """Whether a page has any term of any query. A long one is taken to."""
    if len(text) > _SKIMMED_CHARS:
        return True
    wanted = _telling_terms(" ".join(queries))
    return not wanted or not wanted.isdisjoint(terms_of(text))


def sources_by_query(
    queries: Sequence[str], sources: Sequence[QuotedSource], found_by: dict[str, list[str]]
) -> dict[str, list[int]]:
    """For each query, the numbers of the sources that bear on it. `found_by` has the queries that found each URL."""
    numbers: dict[str, list[int]] = {query: [] for query in queries}
    wanted = {query: _telling_terms(query) for query in queries}
    for source in sources:
        texts = [source.title]
        for passage in source.passages:
            texts += [*passage.section_path, passage.text]
        present = set(terms_of("\n".join(texts)))
        for query, terms in wanted.items():
            if query in found_by.get(source.url, ()):
                needed = _SHARE_IF_FOUND_BY_IT * len(terms)
            else:
                needed = max(1.0, _SHARE_OTHERWISE * len(terms))
            if len(terms & present) >= needed:
                numbers[query].append(source.n)
    return numbers


def _telling_terms(query: str) -> set[str]:
    """Its terms, less filler and single letters, which any text may have or lack."""
    terms = terms_of(" ".join(key_words(query)))
    return {term for term in terms if len(term) > 1 or not term.isascii()}
