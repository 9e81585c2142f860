"""What a response's status and headers say about why it is not the page."""

from email.utils import mktime_tz, parsedate_tz

import httpx

from searchport.errors import PageError, PageFailure

# 999 is no standard status, but large sites use it to turn robots away.
_BLOCKING_STATUSES = {401, 403, 429, 451, 503, 999}
_CHALLENGE_HEADERS = ("cf-mitigated", "x-amzn-waf-action", "x-vercel-mitigated")
_NO_CONTACT = "; some sites want a contact in the User-Agent, which the owner can set in SEARCH_CONTACT"


class StatusError(PageError):
    """The site answered, but not with the page."""

    def __init__(self, kind: PageFailure, message: str, response: httpx.Response, *, try_reader: bool = False) -> None:
        super().__init__(kind, message, try_reader=try_reader)
        self.status = response.status_code
        self._retry_after: str = response.headers.get("retry-after", "").strip()

    def seconds_to_wait(self, now: float) -> float | None:
        """What the site's `Retry-After` asks for, as a number of seconds or as a date."""
        try:
            date = parsedate_tz(self._retry_after)
            if date:
                return mktime_tz(date) - now
            return float(int(self._retry_after))
        except (ValueError, OverflowError):
            return None


def require_page(response: httpx.Response, *, has_contact: bool) -> None:
    """Raises `StatusError` unless the response is a success. `has_contact` says whether the User-Agent gave one."""
    status = response.status_code
    if any(name in response.headers for name in _CHALLENGE_HEADERS):
        raise StatusError(PageFailure.BLOCKED, f"blocked by a bot check (HTTP {status})", response, try_reader=True)
    if response.is_success:
        return

    # The standard phrase, since the server's own is text from the web.
    answer = f"HTTP {status} {httpx.codes.get_reason_phrase(status)}".rstrip()
    if status == httpx.codes.UNAUTHORIZED and "www-authenticate" in response.headers:
        raise StatusError(PageFailure.MISSING, f"the site answered {answer}: it needs a login", response)
    if status in _BLOCKING_STATUSES:
        message = f"blocked by the site ({answer})"
        if status in (httpx.codes.FORBIDDEN, httpx.codes.TOO_MANY_REQUESTS) and not has_contact:
            message += _NO_CONTACT
        raise StatusError(PageFailure.BLOCKED, message, response, try_reader=True)

    kind = PageFailure.UNREACHABLE
    if response.is_client_error:
        kind = PageFailure.MISSING
    temporary = status >= httpx.codes.INTERNAL_SERVER_ERROR or status == httpx.codes.REQUEST_TIMEOUT
    raise StatusError(kind, f"the site answered {answer}", response, try_reader=temporary)
