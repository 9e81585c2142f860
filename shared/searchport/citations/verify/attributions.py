"""Finding what a report credits by name and not by number: a DOI, an e-mail address, a site, or an author."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from searchport.citations.verify.numerals import MONTHS, any_of

_DOI = r"\b10\.\d{4,9}/(?:[\w./:;-]|\(\w{1,8}\)){0,200}[A-Za-z\d]"
_EMAIL = r"(?<![\w.+-])[\w.+-]{1,64}+@(?:[a-z\d-]{1,63}+\.){1,4}[a-z]{2,24}\b"
# Only endings that are seldom a file's or an attribute's, and only in lower case, unlike ASP.NET.
_SITE = r"(?<![\w.@/-])(?:[A-Za-z\d-]{1,63}+\.){1,4}(?:com|org|gov|edu|co\.uk|ac\.uk|gov\.uk)(?![\w/-]|\.\w)"
IDENTIFIER = re.compile(f"{_DOI}|{_EMAIL}|{_SITE}", re.ASCII)
_EXAMPLE_DOMAIN = re.compile(r"\bexample\.(?:com|net|org)$")

_NAME = r"[A-ZÀ-Þ][a-zß-ɏ]{1,30}+"
# "(March, 2020)" has the form of a citation.
_TIME_OF_YEAR = rf"(?i:{any_of([*MONTHS, 'spring', 'summer', 'autumn', 'fall', 'winter'])}), "
_AUTHORS = rf"(?<!\w)(?!{_TIME_OF_YEAR})(?P<first>{_NAME})(?: (?:and|&) (?P<second>{_NAME}))?"
_YEAR = r"(?:19|20)\d\d[a-z]?"
_REPORTING_VERB = r"(?:f(?:ou|i)nd|show|report|argue|note|conclude|estimate|suggest|observe|demonstrate|propose)"
# A name and a year may as well be a film's or an event's, so each form has something that only a citation has.
_AUTHOR_FORMS = tuple(
    map(
        re.compile,
        (
            rf"{_AUTHORS} et al\b\.?",
            rf"(?:(?<=\()|(?<=; )|(?<=\(see )){_AUTHORS}, {_YEAR}(?=[);]|, pp?\.)",
            rf"{_AUTHORS}(?= \({_YEAR}\) {_REPORTING_VERB})",
            rf"(?<=ccording to ){_AUTHORS}(?= \({_YEAR}\))",
        ),
    )
)


class Attribution(NamedTuple):
    start: int
    end: int
    # What a source must contain to bear it out.
    names: list[str]


def attributions(text: str) -> Iterator[Attribution]:
    for match in IDENTIFIER.finditer(text):
        if not _EXAMPLE_DOMAIN.search(match[0]):
            yield Attribution(match.start(), match.end(), [match[0]])
    for form in _AUTHOR_FORMS:
        for match in form.finditer(text):
            yield Attribution(match.start(), match.end(), [name for name in match.groups() if name])
