"""Marking the quotations, figures, attributions and addresses in code that a claim's sources do not contain."""

import re
from collections.abc import Iterator, Sequence
from itertools import filterfalse

from searchport.citations.addresses import Addresses, is_illustration, unretrieved, written_urls
from searchport.citations.drafts import NO_LINK, UNVERIFIED, Edit, Flag, Source, apply_edits, blanked
from searchport.citations.markup import IN_FENCE, IN_SPAN, prose
from searchport.citations.verify import figures, quotations
from searchport.citations.verify.attributions import IDENTIFIER, attributions
from searchport.citations.verify.blocks import Block, Cited
from searchport.citations.verify.claims import CITED, Claims
from searchport.citations.verify.facts import Figure
from searchport.citations.verify.quotations import Quotation
from searchport.citations.verify.source_text import SourceText

_LINE_OF_CODE = re.compile(f"{IN_SPAN}+|{IN_FENCE}+")
_CITATIONS = re.compile(f"{CITED}+")
# What follows a figure within its word, as in "64-bit" or "$7/month", and any emphasis that closes round it.
_REST_OF_WORD = re.compile(r"(?:[-/–'’]?[$€£¥]?[A-Za-zÀ-ɏ\d]|[.,:]\d){0,40}(?:[*_`]{1,3}(?!\w))?")
# A block quote that is the writer's own aside: "[!NOTE]", "**Note:**" or "Note:".
_CALLOUT = re.compile(r"\s*+(?:\[!\w+\]|\*\*[^*\n]{1,30}(?:[:：]\*\*|\*\*[:：])|(?:Note|Hinweis|注意?)[:：])")
_ATTRIBUTION = re.compile(rf"(?:\n *+|(?<=[.!?。{CITED}]) ?)(?:[—–―]|--)[^\n]{{0,120}}\Z")
# Up to this many words in quotation marks are a term, which may as well be the question's.
_TERM_WORDS = 3

# What is unsupported, and the position at which its mark goes.
_Finding = tuple[int, Flag]


class Support:
    """What a report's claims may rest on."""

    def __init__(self, sources: Sequence[Source], question: str, background: str, addresses: Addresses) -> None:
        self._sources = {source.n: SourceText(f"{source.title}\n\n{source.text}") for source in sources}
        self._question = SourceText(question)
        self._background = SourceText(background)
        self._urls = SourceText("\n".join(source.url for source in sources))
        self._addresses = addresses

    def claims(self, text: str) -> Claims:
        return Claims(text, self._sources.keys(), self._addresses)

    def mark_unsupported(self, text: str) -> Iterator[Edit]:
        claims = self.claims(text)
        findings: list[_Finding] = []
        for block in claims.blocks:
            yield from self._addresses_in_code(text, block)
            if block.kind != "code":
                findings += self._attributions(text, claims.words, block)
                findings += self._figures(text, claims.words, block)
                findings += self._quotations(text, claims.words, block)
        yield from _marks(text, findings)

    def illustrations_as_code(self, text: str) -> Iterator[Edit]:
        """Turns an address into code, where it is no link to the web and the sentence's source gives it."""
        found = [(start, url) for start, url in self._addresses.foreign(prose(text)) if is_illustration(url)]
        if not found:
            return
        claims = self.claims(text)
        for start, url in found:
            is_link_target = text.endswith(("](", "](<", "]: "), 0, start)
            if is_link_target or not self._illustrates(url, claims.block_at(start).sources_at(start)):
                continue
            end = start + len(url)
            if text.endswith("<", 0, start) and text.startswith(">", end):
                yield Edit(start - 1, end + 1, f"`{url}`")
            else:
                yield Edit(start, end, f"`{url}`")

    def _illustrates(self, url: str, cited: Cited) -> bool:
        return is_illustration(url) and any(each.has_address(url) for each in self._texts(cited))

    def _texts(self, cited: Cited) -> list[SourceText]:
        """The cited sources, or for a sentence that cites none, everything that the model was given."""
        if cited:
            return [self._sources[n] for n in cited]
        return [*self._sources.values(), self._question, self._background]

    def _attributions(self, text: str, words: str, block: Block) -> Iterator[_Finding]:
        """Any source will do, since one page often names the work that another is about."""
        texts = [*self._texts(None), self._urls]
        for each in attributions(words[block.start : block.end]):
            if not all(any(source.has_name(name) for source in texts) for name in each.names):
                end = block.start + each.end
                yield end, Flag("citation", text[block.start + each.start : end], _reason(None))

    def _figures(self, text: str, words: str, block: Block) -> Iterator[_Finding]:
        for word_end, figure in _figures_with_word_ends(words[block.start : block.end]):
            start = block.start + figure.start
            end = block.start + figure.end
            cited = None if figure.in_name else block.sources_at(start)
            # A report restates its question, as in "For a 20 km commute, ... [1]".
            if not any(each.has_figure(figure) for each in [*self._texts(cited), self._question]):
                yield block.start + word_end, Flag("figure", text[start:end], _reason(cited))

    def _quotations(self, text: str, words: str, block: Block) -> Iterator[_Finding]:
        for start, end in _quotation_spans(words, block):
            gaps = (Edit(run.start(), run.end(), " ") for run in _CITATIONS.finditer(words[start:end]))
            without_citations, _ = apply_edits(text[start:end], gaps)
            quotation = Quotation.parse(without_citations)
            cited = block.sources_at(end - 1)
            texts = self._texts(cited)
            if quotation.word_count <= _TERM_WORDS:
                texts.append(self._question)
            if not any(each.has_quotation(quotation) for each in texts):
                yield end, Flag("quotation", text[start:end], _reason(cited))

    def _addresses_in_code(self, text: str, block: Block) -> Iterator[Edit]:
        """An address stays in a line of code only when the source has that line, or gives it as an illustration."""
        for line in _LINE_OF_CODE.finditer(prose(text), block.start, block.end):
            code = text[line.start() : line.end()]
            cited = block.sources_at(line.start())
            foreign = [
                (line.start() + start, url)
                for start, url in written_urls(code)
                if not self._addresses.numbers(url) and not self._illustrates(url, cited)
            ]
            # A fenced line includes the markers of the block quote that it stands in.
            if foreign and not any(each.has_code(code.lstrip("> ").strip("`")) for each in self._texts(cited)):
                for start, url in foreign:
                    yield Edit(start, start + len(url), NO_LINK, (unretrieved(url),))


def _quotation_spans(words: str, block: Block) -> list[tuple[int, int]]:
    """A block quote is one quotation, less its attribution, unless it is a callout or sets off its own."""
    text = words[block.start : block.end]
    spans = list(quotations.spans(text))
    if block.kind == "quote" and not _CALLOUT.match(text):
        body = _ATTRIBUTION.sub("", text).rstrip(f" \n.。{CITED}")
        chars_in_marks = sum(end - start for start, end in spans)
        if 2 * chars_in_marks < len(body.strip()):
            spans = [(len(body) - len(body.lstrip()), len(body))]
    return [(block.start + start, block.start + end) for start, end in spans]


def _figures_with_word_ends(text: str) -> Iterator[tuple[int, Figure]]:
    """Each figure that needs support, after where its word ends: "40-45%" has two figures, and takes one mark."""
    text = blanked(IDENTIFIER, text, figures.BREAK)
    in_words = filterfalse(figures.may_be_own_count, figures.claimed_in_words(text))
    word_end = 0
    group: list[Figure] = []
    for figure in sorted([*figures.claimed(text), *in_words], key=lambda figure: figure.start):
        if figure.start >= word_end:
            yield from ((word_end, each) for each in group)
            group = []
        rest = _REST_OF_WORD.match(text, figure.end)
        word_end = rest.end() if rest else figure.end
        group.append(figure)
    yield from ((word_end, each) for each in group)


def _marks(text: str, findings: list[_Finding]) -> Iterator[Edit]:
    """One mark at each position that does not have one yet."""
    flags: dict[int, list[Flag]] = {}
    for position, flag in findings:
        flags.setdefault(position, []).append(flag)
    for position, reasons in flags.items():
        if not text.startswith(f" {UNVERIFIED}", position):
            yield Edit(position, position, f" {UNVERIFIED}", tuple(reasons))


def _reason(cited: Cited) -> str:
    if not cited:
        return "not in any source"
    return f"not in source {' or '.join(map(str, sorted(cited)))}"
