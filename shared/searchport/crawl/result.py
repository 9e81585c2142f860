"""A crawl's result: its pages or the site's listing, and the passages that answer its question."""

import math
from collections import Counter
from dataclasses import asdict, replace
from typing import Any

from searchport.call import Call
from searchport.crawl.journal import Entry, Outcome, Role, Text
from searchport.crawl.plan import MAX_LISTED
from searchport.crawl.state import CrawlState
from searchport.crawl.texts import PageTexts
from searchport.evidence.sources import page_source
from searchport.passages.ranker import PassageRanker
from searchport.passages.tokens import estimate_tokens
from searchport.passages.types import Quotes, Source

# Passages come from this many of the pages at most, so that memory does not grow with the crawl.
MAX_QUOTED_PAGES = 30
_MAX_QUOTED_CHARACTERS = 8_000_000
# BM25's usual constants.
_SATURATION = 1.2
_LENGTH_WEIGHT = 0.75
# The frame around the passages, and the reply's last line.
_FRAME_TOKENS = 50
_LEAST_PASSAGE_TOKENS = 40


class Results:
    def __init__(self, texts: PageTexts, ranker: PassageRanker) -> None:
        self._texts = texts
        self._ranker = ranker

    async def build(self, call: Call, state: CrawlState, *, free: bool) -> tuple[dict[str, Any], list[str]]:
        """The job's result and its notes. With `free`, no embedding service or reranker is paid."""
        notes = list(state.notes)
        if state.plan.list_only:
            pages, more = _listing(state)
        else:
            pages = [_page(entry) for entry in sorted(state.pages, key=_start_then_address)]
            more = state.has_more
        notes += _scope_advice(state, len(pages))

        quotes = Quotes([], [])
        if state.plan.question and not state.plan.list_only:
            quotes = await self._quote(call, state, notes, free)
        result = {"pages": pages, "more": more, "sources": [asdict(source) for source in quotes.sources]}
        return result, notes + quotes.notes

    async def _quote(self, call: Call, state: CrawlState, notes: list[str], free: bool) -> Quotes:
        sources: list[Source] = []
        missing = 0
        characters = 0
        for text in _best_texts(state)[:MAX_QUOTED_PAGES]:
            page = await self._texts.load(text)
            if page is None:
                missing += 1
                continue
            source = page_source(page, rank=len(sources))
            sources.append(replace(source, shareable=source.shareable and not free))
            characters += len(source.markdown)
            if characters > _MAX_QUOTED_CHARACTERS:
                break

        budget = state.plan.max_tokens - _FRAME_TOKENS - estimate_tokens("\nNote: ".join(["", *notes]))
        budget = max(budget, _LEAST_PASSAGE_TOKENS)
        quotes = await self._ranker.fill(call, sources, [state.plan.question], max_tokens=budget)
        if missing:
            quotes.notes.append(f"{missing} of the likeliest pages are no longer stored, and were not quoted")
        return quotes


def _page(entry: Entry) -> dict[str, str]:
    if entry.outcome is Outcome.FAILED:
        return {"url": entry.target.url, "error": entry.error}
    return {"url": entry.url, "title": entry.title}


def _start_then_address(entry: Entry) -> tuple[bool, str]:
    """An order that does not depend on which page happened to arrive first."""
    return entry.target.role is not Role.START, entry.url


def _listing(state: CrawlState) -> tuple[list[dict[str, str]], bool]:
    """Every page that is known, read or not, and whether the site may have more."""
    unread = state.frontier.unread()
    pages = [_page(entry) for entry in sorted(state.pages, key=_start_then_address)]
    pages += [{"url": candidate.url, "title": candidate.label} for candidate in unread]
    if state.topic.terms:

        def likelihood(page: dict[str, str]) -> float:
            if "error" in page:
                return -1.0
            return state.frontier.likelihood(page["url"], state.topic.terms_in_link(page["url"], page["title"]))

        pages.sort(key=likelihood, reverse=True)
    else:
        pages[1:] = sorted(pages[1:MAX_LISTED], key=lambda page: page["url"]) + pages[MAX_LISTED:]

    # A sitemap is taken to be complete. Without one, a page that was not read may link to others.
    may_link_to_more = bool(unread) and not state.listed_by_sitemaps
    more = len(pages) > MAX_LISTED or state.links_dropped or state.lists_left or may_link_to_more
    return pages[:MAX_LISTED], more


def _scope_advice(state: CrawlState, page_count: int) -> list[str]:
    """A start that is a page of a folder's own can leave a crawl with nothing else to read."""
    if page_count > 1 or state.has_more or not state.links_outside:
        return []
    return ["the links that were found lead outside the crawl's folder or paths; include_paths can widen it"]


def _best_texts(state: CrawlState) -> list[Text]:
    """The pages that were read, by BM25 of each as a whole, and by how well the links to it match."""
    read = [(entry, entry.text) for entry in state.pages if entry.text]
    pages_with_term = Counter(term for _, text in read for term in text.term_counts)
    rarity = {term: math.log(1 + len(read) / count) for term, count in pages_with_term.items()}
    total_rarity = sum(rarity.values()) or 1.0
    mean_length = sum(text.characters for _, text in read) / max(1, len(read)) or 1.0

    def score(entry: Entry, text: Text) -> float:
        damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * text.characters / mean_length)
        in_text = sum(rarity[term] * count / (count + damping) for term, count in text.term_counts.items())
        in_links = state.frontier.likelihood(entry.target.url, state.topic.terms_in(entry.title))
        return in_text / total_rarity + in_links / 2

    return [text for _, text in sorted(read, key=lambda pair: score(*pair), reverse=True)]
