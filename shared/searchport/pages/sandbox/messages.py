"""What a worker and its parent send each other, pickled, over the worker's standard input and output.

A worker sends `READY` once, when it has started. Then the parent sends a `Request`, and the worker answers with
one or more `PageStarted`, then one `Reply`.
"""

from typing import NamedTuple

from searchport.errors import PageFailure
from searchport.pages.document import Document, ReadOptions

READY = b"!"


class Request(NamedTuple):
    body: bytes
    content_type: str
    url: str
    options: ReadOptions
    # When the caller stops waiting, by `time.monotonic`, which every process shares.
    deadline: float
    # The pages of a PDF that ended an earlier worker.
    skipped_pages: frozenset[int] = frozenset()


class PageStarted(NamedTuple):
    """If the worker dies before its next message, this page of a PDF is the cause. None blames no page."""

    number: int | None


class Refusal(NamedTuple):
    """The fields of a `PageError`."""

    kind: PageFailure
    message: str
    try_reader: bool = False
    # For the log, when the cause is an exception that no reader expected.
    trace: str = ""


class Reply(NamedTuple):
    outcome: Document | Refusal
    # The worker holds on to much memory, and should be replaced.
    bloated: bool
