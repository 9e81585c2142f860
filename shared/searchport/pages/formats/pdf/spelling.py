"""Mending words that the way a PDF is drawn has changed."""

import re
from functools import cached_property
from itertools import pairwise
from unicodedata import normalize

from searchport.pages.formats.pdf.accents import mend_accents
from searchport.pages.formats.pdf.blocks import letters
from searchport.pages.formats.pdf.page import LINE_END_HYPHEN, Page

_BROKEN_WORD = re.compile(rf"(?<!\w)(?P<head>\w++){LINE_END_HYPHEN}(?P<tail>\w++)")
_WORD = re.compile(rf"\w++(?:[-{LINE_END_HYPHEN}]\w++)*+")
_LIGATURES = re.compile("[\ufb00-\ufb06]")
_SHORTEST_COMPOUND_PART = 4
# Words that take a hyphen in nearly every compound that they start.
_HYPHENATED_PREFIXES = ("well", "self", "half", "cross")
_ADDRESS = re.compile(r"(?:://|www\.)\S*\Z")
_LONGEST_ADDRESS = 200
# Chinese and Japanese, which put no spaces between words.
_UNSPACED = "[\u3001-\u30ff\u3400-\u9fff\uff01-\uff60]"
_UNSPACED_BREAK = re.compile(f"({_UNSPACED})\n(?=({_UNSPACED}))")
_UNSPACED_GAP = re.compile(f"({_UNSPACED}) (?=({_UNSPACED}))")
# Between spaces, a hyphen already reads as a dash.
_TIGHT_HYPHEN = re.compile(r"-(?:(?<=[^\s-]-)(?!-)|(?<= -)(?=[^\s-]))")


class Speller:
    """Judges a page's words by those of all the pages that were read."""

    def __init__(self, pages: list[Page]) -> None:
        self._pages = pages

    def mend(self, markdown: str, page: Page) -> str:
        markdown = _LIGATURES.sub(lambda ligature: normalize("NFKC", ligature[0]), markdown)
        markdown = mend_accents(markdown, page.accented)
        markdown = _with_em_dashes(markdown, page.text)
        markdown = _without_wrapping_spaces(markdown, page.text)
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
        if _ADDRESS.search(broken.string, max(0, broken.start() - _LONGEST_ADDRESS), broken.start()):
            return True
        if head in _HYPHENATED_PREFIXES and len(tail) > _SHORTEST_COMPOUND_PART:
            return True
        follows_hyphen = broken.string.endswith("-", 0, broken.start())
        if follows_hyphen and head in self._vocabulary:
            return True
        if min(len(head), len(tail)) < _SHORTEST_COMPOUND_PART:
            in_compound = follows_hyphen or broken.string.startswith("-", broken.end())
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


def _without_wrapping_spaces(markdown: str, plain_text: str) -> str:
    """Lines are joined with a space, which would split a Chinese or Japanese word."""
    breaks = set(_UNSPACED_BREAK.findall(plain_text))
    if not breaks:
        return markdown
    return _UNSPACED_GAP.sub(lambda gap: gap[1] if gap.groups() in breaks else gap[0], markdown)


def _with_em_dashes(markdown: str, plain_text: str) -> str:
    """liteparse writes every dash as a hyphen. A minus or a range keeps its meaning so, but "cost—12" does not."""
    if "—" not in plain_text:
        return markdown
    dashes = set(map(_neighbours, re.finditer("—", plain_text)))
    dashes -= set(map(_neighbours, re.finditer("[-–−]", plain_text)))
    dashes.discard(("", ""))
    return _TIGHT_HYPHEN.sub(lambda hyphen: "—" if _neighbours(hyphen) in dashes else "-", markdown)


def _neighbours(dash: re.Match[str]) -> tuple[str, str]:
    """The few letters on each side, by which a dash is known in both texts."""
    before = dash.string[max(0, dash.start() - 12) : dash.start()]
    after = dash.string[dash.end() : dash.end() + 12]
    return letters(before)[-3:], letters(after)[:3]
