"""Keeping one page's failure, of whatever kind, from costing more than that page."""

import logging
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from searchport.errors import PageError, PageFailure, SearchportError

log = logging.getLogger(__name__)


@contextmanager
def contained() -> Iterator[None]:
    """Turns an exception that nobody foresaw into a `PageError`."""
    try:
        yield
    except SearchportError:
        raise
    except Exception as error:
        name = type(error).__name__
        # The error's own message is left out of both, since it may quote the URL or the page.
        log.error("reading a page raised %s\n%s", name, "".join(traceback.format_tb(error.__traceback__)))
        raise PageError(PageFailure.UNREADABLE, f"the page could not be read ({name})") from None
