"""Telling a PDF's code from its prose, by the font."""

import re
from collections import Counter
from statistics import median

from searchport.pages.formats.pdf.geometry import Run

_FIXED_FONT = re.compile(
    r"mono(?!type)|courier|consol|menlo|monaco|typewriter|(?<!uni)code|cmtt|sftt|cmsltt|txtt|lucidacon", re.IGNORECASE
)
# The pitches that fixed-width fonts have, and how far a run's may be from its font's.
_LEAST_PITCH = 0.48
_GREATEST_PITCH = 0.65
_PITCH_TOLERANCE = 0.04
_SAME_PITCH = 0.002
_TYPEWRITTEN_SHARE = 0.85


def code_runs(runs: list[Run]) -> set[Run]:
    """The runs that are wholly in a fixed-width font. In a typewritten document, none is code."""
    fixed_fonts = set(filter(_FIXED_FONT.search, {run.font for run in runs}))
    candidates = [run for run in runs if run.font in fixed_fonts]
    if _length(candidates) > _TYPEWRITTEN_SHARE * _length(runs):
        return set()

    # A run may start in this font and go on in a proportional one, which is narrower.
    pitches = dict.fromkeys(fixed_fonts, _LEAST_PITCH)
    for font in fixed_fonts:
        measured = [run.pitch for run in candidates if run.font == font and len(run.text) > 3]
        usual = Counter(round(pitch, 2) for pitch in measured if _LEAST_PITCH < pitch < _GREATEST_PITCH)
        if usual:
            pitches[font] = usual.most_common(1)[0][0]
        elif _is_even(measured):
            # A browser scales its pages, and the font's size is then stated too large. The pitch is still even.
            pitches[font] = median(measured)
    return {run for run in candidates if run.pitch >= pitches[run.font] * (1 - _PITCH_TOLERANCE)}


def _is_even(pitches: list[float]) -> bool:
    """Whether most runs, and at least two, have the same pitch."""
    if len(pitches) < 2:
        return False
    middle = median(pitches)
    same = sum(abs(pitch - middle) < _SAME_PITCH for pitch in pitches)
    return 2 * same > len(pitches)


def _length(runs: list[Run]) -> int:
    return sum(len(run.text) for run in runs)
