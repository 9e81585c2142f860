"""Marking the quotations, figures and addresses in code that a claim's sources do not contain."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property

from searchport.citations.addresses import LINK_TARGET, Addresses, is_illustration, unretrieved, written_urls
from searchport.citations.drafts import FENCED, NO_LINK, SPAN, UNVERIFIED, Edit, Flag, Source, edited, prose
from searchport.citations.verify import figures, quotations
from searchport.citations.verify.claims import CITED, Block, Claims
from searchport.util.text import one_line

_NOT_EVIDENCE = re.compile(rf"{LINK_TARGET.pattern}|https?://[!-~]+|{quotations.FOOTNOTE}")
_CODE = re.compile(f"{SPAN}+|{FENCED}+")
_REST_OF_WORD = re.compile(r"(?:[-/–'’]?[$€£¥]?[A-Za-zÀ-ɏ\d]|[.,:]\d){0,40}(?:[*_`]{1,3}(?!\w))?")
_CALLOUT = re.compile(r"\s*+(?:\[!\w+\]|\*\*[^*\n]{1,30}(?:[:：]\*\*|\*\*[:：])|(?:Note|Hinweis|注意?)[:：])")
_ATTRIBUTION = re.compile(rf"(?:\n *+|(?<=[.!?。{CITED}]) ?)(?:[—–―]|--)[^\n]{{0,120}}\Z")
_CITED_RUN = re.compile(f"{CITED}+")
# Up to this many words in quotation marks are a term, which may as well be the question's.
_TERM_WORDS = 3


class _Text:
    def __init__(self, text: str) -> None:
        self._text = text
        self._said: dict[tuple[str, ...], bool] = {}

    def says(self, parts: tuple[str, ...]) -> bool:
        if parts not in self._said:
            self._said[parts] = quotations.contains(self.wording, parts)
        return self._said[parts]

    def has_term(self, words: list[str]) -> bool:
        return bool(words) and all(self.says((word,)) for word in words)

    @cached_property
    def addresses(self) -> frozenset[str]:
        return frozenset(url.rstrip("/") for _, url in written_urls(self._text.replace("\\", "")))

    @cached_property
    def facts(self) -> frozenset[figures.Fact]:
        return figures.stated(_NOT_EVIDENCE.sub(" ", self._text).replace("\n", " \x00"))

    @cached_property
    def wording(self) -> str:
        return quotations.wording(self._text)

    @cached_property
    def line(self) -> str:
        return one_line(self._text)


class Support:
    def __init__(self, sources: Sequence[Source], question: str, addresses: Addresses) -> None:
        self._texts = {source.n: _Text(f"{source.title}\n\n{source.text}") for source in sources}
        self._question, self._addresses = _Text(question), addresses

    def claims(self, text: str) -> Claims:
        return Claims(text, self._texts.keys(), self._addresses)

    def corrections(self, text: str) -> Iterator[Edit]:
        claims, shown = self.claims(text), prose(text)
        for block in claims.blocks:
            yield from self._code(text, shown, block)
            if block.kind != "code":
                yield from self._figures(text, claims.words, block)
                yield from self._quotations(text, claims.words, block)

    def illustrations(self, text: str) -> Iterator[Edit]:
        """Turns an address into code, where it is no link to the web and its source gives it."""
        found = [each for each in self._addresses.foreign(prose(text)) if is_illustration(each[2])]
        blocks = self.claims(text).blocks if found else []
        for start, end, url in found:
            block = blocks[bisect_right(blocks, start, key=lambda block: block.start) - 1]
            if self._illustrates(url, block.sources_at(start)):
                yield Edit(start, end, f"`{url}`")

    def _illustrates(self, url: str, cited: frozenset[int] | None) -> bool:
        return is_illustration(url) and any(url.rstrip("/") in each.addresses for each in self._behind(cited))

    def _behind(self, cited: frozenset[int] | None) -> list[_Text]:
        return [self._texts[n] for n in cited] if cited else [*self._texts.values(), self._question]

    def _figures(self, text: str, words: str, block: Block) -> Iterator[Edit]:
        for position, group in _by_word(words[block.start : block.end]):
            flags = []
            for figure in group:
                start, end = block.start + figure.start, block.start + figure.end
                cited = None if figure.in_name else block.sources_at(start)
                if not any(figure.among(each.facts) for each in self._behind(cited)):
                    flags.append(Flag("figure", text[start:end], _reason(cited)))
            yield from _mark(text, block.start + position, *flags)

    def _quotations(self, text: str, words: str, block: Block) -> Iterator[Edit]:
        for start, end in _quoted(words, block):
            blanks = (Edit(*run.span(), " ") for run in _CITED_RUN.finditer(words[start:end]))
            parts = quotations.pieces(edited(text[start:end], blanks)[0])
            cited = block.sources_at(end - 1)
            is_term = len("".join(parts).split()) <= _TERM_WORDS
            texts = self._behind(cited) + [self._question] * is_term
            term = quotations.term_words(text[start:end])
            if not any(each.says(parts) or each.has_term(term) for each in texts):
                yield from _mark(text, end, Flag("quotation", text[start:end], _reason(cited)))

    def _code(self, text: str, shown: str, block: Block) -> Iterator[Edit]:
        """An address stays in a line of code only when the source has that line, or gives it as an illustration."""
        for run in _CODE.finditer(shown, block.start, block.end):
            code = text[run.start() : run.end()]
            cited = block.sources_at(run.start())
            foreign = [
                (start, url)
                for start, url in written_urls(code)
                if not (self._addresses.numbers(url) or self._illustrates(url, cited))
            ]
            line = one_line(code.strip("`"))
            if foreign and not any(line in each.line for each in self._behind(cited)):
                for start, url in foreign:
                    yield Edit(run.start() + start, run.start() + start + len(url), NO_LINK, (unretrieved(url),))


def _quoted(words: str, block: Block) -> list[tuple[int, int]]:
    """A block quote is one quotation, less its attribution, unless it is a callout or sets off its own."""
    text = words[block.start : block.end]
    spans = list(quotations.quoted(text))
    if block.kind == "quote" and not _CALLOUT.match(text):
        body = _ATTRIBUTION.sub("", text).rstrip(f" \n.。{CITED}")
        if body.strip() and 2 * sum(end - start for start, end in spans) < len(body.strip()):
            spans = [(len(body) - len(body.lstrip()), len(body))]
    return [(block.start + start, block.start + end) for start, end in spans]


def _by_word(text: str) -> Iterator[tuple[int, list[figures.Figure]]]:
    """Where each word with figures in it ends, and its figures: "40-45%" has two, and takes one mark."""
    end = 0
    group: list[figures.Figure] = []
    for figure in sorted(figures.claimed(text), key=lambda figure: figure.start):
        if group and figure.start >= end:
            yield end, group
            group = []
        rest = _REST_OF_WORD.match(text, figure.end)
        end = rest.end() if rest else figure.end
        group.append(figure)
    if group:
        yield end, group


def _mark(text: str, position: int, *flags: Flag) -> Iterator[Edit]:
    if flags and not text.startswith(f" {UNVERIFIED}", position):
        yield Edit(position, position, f" {UNVERIFIED}", flags)


def _reason(cited: frozenset[int] | None) -> str:
    return f"not in source {' or '.join(map(str, sorted(cited)))}" if cited else "not in any source"
