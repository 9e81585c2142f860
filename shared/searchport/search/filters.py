"""Which of a provider's results are kept."""

import re

from searchport.providers.query import Query
from searchport.providers.results import Result
from searchport.util import urls

_STATUS_PHRASE = (
    r"(?:(?:page|file) )?not found|forbidden|access denied|unauthori[sz]ed|bad request|gone|too many requests"
    r"|internal server error|bad gateway|service (?:temporarily )?unavailable|gateway time ?out"
)
# These match a whole title, in lower case and without punctuation. So an article such as "404 Not Found - HTTP | MDN"
# stays, and so does a novel named "Forbidden".
_ERROR_TITLE = re.compile(
    rf"(?:http )?(?:error )?[45]\d\d (?:error )?(?:{_STATUS_PHRASE})(?: error)?"
    r"|(?:error )?40[34]|40[34] error|page not found(?: 404)?|not found|access denied|internal server error"
    r"|service (?:temporarily )?unavailable|just a moment|attention required cloudflare"
)
_ASKS_ABOUT_ERRORS = re.compile(r"\b(?:[45](?:\d\d|xx)|(?:status|error|response) codes?|http (?:errors?|status))\b")
_WORD = re.compile(r"\w+")


def allowed(result: Result, include: tuple[str, ...], exclude: tuple[str, ...]) -> bool | None:
    """Whether the domain lists let a result through, or None when its link is a redirect that hides the answer.

    An entry is a domain, or a domain with a path prefix, as `urls.domain_filter` gives it.
    """
    if not (include or exclude) or not result.url:
        return True
    if not result.target_host:
        return None
    included = _is_listed(result, include) if include else True
    excluded = _is_listed(result, exclude)
    if included is False or excluded is True:
        return False
    if included is None or excluded is None:
        return None
    return True


def is_error_page(result: Result, query: Query) -> bool:
    """Whether the provider has indexed a site's error or bot check in place of its page."""
    # A product, a place or a video may well be named after an error.
    if query.type not in ("web", "news"):
        return False
    title = _plain_words(result.title)
    if not _ERROR_TITLE.fullmatch(title):
        return False
    asked = _plain_words(query.text)
    phrase = title.strip("0123456789 ")
    is_wanted = _ASKS_ABOUT_ERRORS.search(asked) or (phrase and phrase in asked)
    return not is_wanted


def _is_listed(result: Result, entries: tuple[str, ...]) -> bool | None:
    if not urls.is_redirect(result.url):
        return urls.matches_filter(result.url, entries)
    # A redirect gives away its target's host at most, and never its path.
    prefixes = [path for domain, path in map(urls.split_filter, entries) if urls.within(result.host, (domain,))]
    if not prefixes:
        return False
    return True if "" in prefixes else None


def _plain_words(text: str) -> str:
    return " ".join(_WORD.findall(text.lower()))
