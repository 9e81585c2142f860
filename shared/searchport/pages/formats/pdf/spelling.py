"""Mending words that the way a PDF is drawn has changed."""

import re
from functools import cached_property
from itertools import pairwise
from unicodedata import normalize

from searchport.pages.formats.pdf.accents import mend_accents
from searchport.pages.formats.pdf.page import LINE_END_HYPHEN, Page

_BROKEN_WORD = re.compile(rf"(?<!\w)(?P<head>\w++){LINE_END_HYPHEN}(?P<tail>\w++)")
_WORD = re.compile(rf"\w++(?:[-{LINE_END_HYPHEN}]\w++)*+")
_LIGATURES = re.compile("[\ufb00-\ufb06]")
_SHORTEST_COMPOUND_PART = 4


class Speller:
    """Judges a page's words by those of all the pages that were read."""

    def __init__(self, pages: list[Page]) -> None:
        self._pages = pages

    def mend(self, markdown: str, page: Page) -> str:
        markdown = _LIGATURES.sub(lambda ligature: normalize("NFKC", ligature[0]), markdown)
        markdown = mend_accents(markdown, page.accented)
        if LINE_END_HYPHEN not in page.text:
            return markdown
        compounds = {}
        for broken in _BROKEN_WORD.finditer(page.text):
            if self._has_own_hyphen(broken):
                compounds[broken["head"] + broken["tail"]] = f"{broken['head']}-{broken['tail']}"
        if not compounds:
            return markdown
        return re.sub(r"\w+", lambda word: compounds.get(word[0], word[0]), markdown)

    def _has_own_hyphen(self, broken: re.Match[str]) -> bool:
        """Whether the hyphen at a line's end belongs to the word, and was not put there to break it."""
        head = broken["head"].casefold()
        tail = broken["tail"].casefold()
        if head + tail in self._vocabulary:
            return False
        if f"{head}-{tail}" in self._vocabulary:
            return True

        # Typesetters break no word after one letter, or before a digit or a capital.
        if len(head) == 1 or tail[0].isdigit() or (broken["tail"][0].isupper() and not broken["head"].isupper()):
            return True
        if min(len(head), len(tail)) < _SHORTEST_COMPOUND_PART:
            in_compound = broken.string.endswith("-", 0, broken.start()) or broken.string.startswith("-", broken.end())
            if not in_compound:
                return False
        return head in self._vocabulary and tail in self._vocabulary

    @cached_property
    def _vocabulary(self) -> set[str]:
        """Every word that is printed whole, and each two neighbouring parts of a compound."""
        words: set[str] = set()
        for page in self._pages:
            words.update(_WORD.findall(page.text.casefold()))
        for compound in [word for word in words if "-" in word]:
            parts = compound.split("-")
            words.update(parts)
            words.update(map("-".join, pairwise(parts)))
        return words
