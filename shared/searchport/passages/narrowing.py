"""Choosing the parts of a huge text that are worth indexing for some questions."""

from collections.abc import Iterator, Sequence
from math import log

from searchport.passages.terms import Question

_WINDOW_CHARS = 2000
# What a line costs to index, in bytes of text: each may become a unit of its own.
_LINE_WEIGHT = 40

Span = tuple[int, int]


def weight(text: str) -> int:
    """A measure of the time and memory that indexing a text takes."""
    size = len(text) if text.isascii() else len(text.encode(errors="replace"))
    return size + _LINE_WEIGHT * text.count("\n")


def likeliest_spans(markdown: str, questions: Sequence[Question], most_weight: int) -> list[Span]:
    """The stretches with most of the questions' rare words, in order and within the weight. Questions take turns."""
    windows = list(_windows(markdown))
    clues = {clue for question in questions for clue in question.clues}
    windows_with: dict[str, list[int]] = {clue: [] for clue in clues}
    for number, (start, end) in enumerate(windows):
        text = markdown[start:end].casefold()
        for clue in clues:
            if clue in text:
                windows_with[clue].append(number)

    rankings = [_best_first(len(windows), [windows_with[clue] for clue in each.clues]) for each in questions]
    in_turn = dict.fromkeys(number for numbers in zip(*rankings, strict=True) for number in numbers)
    chosen = []
    for number in in_turn:
        start, end = windows[number]
        chosen.append((start, end))
        most_weight -= weight(markdown[start:end])
        if most_weight <= 0:
            break
    return _merged(sorted(chosen))


def _windows(markdown: str) -> Iterator[Span]:
    """Spans that cover the text, each ending at a paragraph, a line or a sentence where one is near."""
    start = 0
    while start < len(markdown):
        end = min(start + _WINDOW_CHARS, len(markdown))
        for mark in ("\n\n", "\n", ". ", "。", " "):
            found = markdown.find(mark, end, end + _WINDOW_CHARS)
            if found >= 0:
                end = found + len(mark)
                break
        yield start, end
        start = end


def _best_first(count: int, holders: list[list[int]]) -> list[int]:
    """The numbers of all windows, given those that hold each clue. A window shares in its neighbours' scores."""
    scores = [0.0] * (count + 1)
    for numbers in holders:
        rarity = log((count + 1) / (len(numbers) + 0.5))
        for number in numbers:
            scores[number] += rarity
    return sorted(range(count), key=lambda number: -(4 * scores[number] + scores[number - 1] + scores[number + 1]))


def _merged(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in spans:
        if merged and merged[-1][1] == start:
            start = merged.pop()[0]
        merged.append((start, end))
    return merged
