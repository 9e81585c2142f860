"""Checking claims against one page: which of their figures and quotations it lacks."""

import re
from collections.abc import Sequence

from searchport.citations.addresses import written_urls
from searchport.citations.drafts import blanked
from searchport.citations.verify import figures, quotations
from searchport.citations.verify.quotations import Quotation
from searchport.citations.verify.source_text import SourceText

_FOOTNOTE = re.compile(quotations.FOOTNOTE)


def not_on_page(claims: Sequence[str], page_text: str) -> list[list[str]]:
    """For each claim or question, its figures and quotations that the page lacks, as written and in their order.

    A figure is found however the page writes it. An empty list does not mean that the page supports the claim.
    """
    page = SourceText(page_text)
    return [_lacking(claim, page) for claim in claims]


def _lacking(claim: str, page: SourceText) -> list[str]:
    words = _without_references(claim)
    claimed = figures.claimed(words) + figures.claimed_in_words(words)
    spans = [(figure.start, figure.end) for figure in claimed if not page.has_figure(figure)]
    for start, end in quotations.spans(words):
        if not page.has_quotation(Quotation.parse(claim[start:end])):
            spans.append((start, end))
    return list(dict.fromkeys(claim[start:end] for start, end in sorted(spans)))


def _without_references(claim: str) -> str:
    """A pasted claim may carry its citation's number or address, whose digits are no figures."""
    for start, url in list(written_urls(claim)):
        claim = claim[:start] + " " * len(url) + claim[start + len(url) :]
    return blanked(_FOOTNOTE, claim)
