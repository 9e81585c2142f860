"""The kind of thing that a question asks for, and the things of that kind in a text. English and Chinese only."""

import re
from typing import NamedTuple

_DATE = re.compile(
    r"""\b(?:
        (?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?[ ]\d+
      | (?:1\d|20)\d\d\b
      | (?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day
    ) | \d{1,4}[ ]?[年月日]""",
    re.VERBOSE,
)
_NUMBER = re.compile(
    r"""\d+(?:[,.]\d+)*
      | \b(?:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|dozen|hundred|thousand|[mb]illion|half|third)\b
      | [两三四五六七八九十百千万]+""",
    re.VERBOSE,
)
# A capitalised word, unless it is only the start of a sentence.
_NAME = re.compile(r"""[A-Z](?:(?<=[a-z,;:] .)|(?<=[ ]["“'‘].)|(?=[a-z]++ [A-Z]))[\w-]+""")

_ASKS_FOR = (
    (
        re.compile(
            r"^when\b|\bwhen (?:did|was|is|will|does|do|were)\b|\b(?:what|which) (?:year|date|day|month|time)\b"
            r"|什么时候|何时|哪一?[年天]|时间|几月"
        ),
        _DATE,
    ),
    (
        re.compile(
            r"\bhow (?:many|much|old|long|far|big|large|tall|high|fast|often)\b|\bwhat (?:percent|age\b)"
            r"|\b(?:size|number|limit|maximum|minimum|price|cost|score)\b|多少|多[大长久高远重]|几"
        ),
        _NUMBER,
    ),
    (re.compile(r"\b(?:who|whom|whose|which|where)\b|\bwhat\b.*\b(?:name|called)"), _NAME),
)
_ASKING = re.compile(
    r"""[?？؟] | ^(?:
        wh(?:at|en|ere|ich|o|om|ose|y) | how | is | are | was | were | do | does | did | can | could | should
      | describe | explain | extract | find | give | list | show | summari[sz]e | tell | please
    )\b""",
    re.VERBOSE | re.IGNORECASE,
)
_LEAST_CLAIM_WORDS = 8


def is_claim(text: str) -> bool:
    """Whether a "question" is a statement to be checked, and neither a question, a request nor a few keywords."""
    return len(text.split()) >= _LEAST_CLAIM_WORDS and not _ASKING.search(text)


class AnswerKind(NamedTuple):
    pattern: re.Pattern[str]
    # False when the question does not say, and names are the best guess.
    is_asked_for: bool
    question: str

    @classmethod
    def of(cls, question: str) -> "AnswerKind":
        question = question.lower()
        for cue, pattern in _ASKS_FOR:
            if cue.search(question):
                return cls(pattern, True, question)
        return cls(_NAME, False, question)

    def candidates(self, text: str) -> set[str]:
        """The things of this kind that the text has and the question does not."""
        found = map(str.lower, self.pattern.findall(text))
        return {each for each in found if each not in self.question}
