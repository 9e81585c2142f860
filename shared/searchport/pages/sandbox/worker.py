"""The worker process: reads one response at a time, until its parent goes away."""

import faulthandler
import os
import pickle
import queue
import sys
import threading
import time
import traceback
from typing import BinaryIO

from searchport.errors import PageError, PageFailure
from searchport.pages.document import Document
from searchport.pages.formats.source import LAYOUT, Supervision
from searchport.pages.formats.table import HTML, extract
from searchport.pages.sandbox import limits
from searchport.pages.sandbox.messages import READY, PageStarted, Refusal, Reply, Request
from searchport.util.startup import paused_gc

# A reader that can stop early does so after this share of its time, which leaves the rest for sending its text.
_READING_SHARE = 0.75
# One page of a PDF may take this share of the time, and at least these seconds.
_PAGE_SHARE = 0.2
_LEAST_PAGE_SECONDS = 4.0
# A PDF's layout is given up after this share of the time, which leaves the rest for reading it again as plain text.
_LAYOUT_SHARE = 0.85
# The parent kills a worker that is late. One whose parent cannot ends itself this much later.
_GRACE_SECONDS = 10.0
_BLOATED = 160 * limits.MEGABYTE
_THREAD_STACK = 512 * 1024


def main() -> None:
    limits.limit_memory()
    incoming, replies = _take_pipes()
    requests: queue.SimpleQueue[Request] = queue.SimpleQueue()
    busy = threading.Event()

    threading.stack_size(_THREAD_STACK)
    threading.Thread(target=_receive, args=(incoming, requests), daemon=True).start()
    if sys.platform not in ("linux", "win32"):
        threading.Thread(target=limits.watch_memory, args=(busy,), daemon=True).start()
    with paused_gc():
        HTML.load()
    replies.write(READY)
    replies.flush()

    while True:
        _serve(requests.get(), replies, busy)


def _take_pipes() -> tuple[BinaryIO, BinaryIO]:
    """The pipes from and to the parent, moved out of the reach of libraries.

    What one prints would garble a reply. On Windows, loading one can hang while a thread waits on standard input.
    """
    incoming = os.fdopen(os.dup(0), "rb")
    outgoing = os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    return incoming, outgoing


def _receive(incoming: BinaryIO, requests: "queue.SimpleQueue[Request]") -> None:
    """Passes requests on. The pipe closes when the parent dies, and this ends the process even in mid-parse."""
    try:
        while True:
            requests.put(pickle.load(incoming))
    finally:
        os._exit(0)


def _serve(request: Request, replies: BinaryIO, busy: threading.Event) -> None:
    began = time.monotonic()
    seconds = max(0.0, request.deadline - began)

    def send(message: PageStarted | Reply) -> None:
        pickle.dump(message, replies)
        replies.flush()

    def start_page(number: int | None) -> None:
        send(PageStarted(number))
        if number is None:
            _exit_after(seconds + _GRACE_SECONDS)
        elif number == LAYOUT:
            _exit_after(max(_LEAST_PAGE_SECONDS, began + seconds * _LAYOUT_SHARE - time.monotonic()))
        else:
            _exit_after(max(_LEAST_PAGE_SECONDS, seconds * _PAGE_SHARE))

    busy.set()
    start_page(None)
    stop_at = began + seconds * _READING_SHARE
    outcome = _read(request, Supervision(stop_at, request.skipped_pages, start_page))
    # No timer may be left set: Lambda freezes the process after a reply, and the timer would fire at the thaw.
    faulthandler.cancel_dump_traceback_later()
    busy.clear()
    send(Reply(outcome, bloated=limits.memory_held() > _BLOATED))


def _exit_after(seconds: float) -> None:
    """faulthandler's timer runs outside the interpreter, so it fires even while native code holds the GIL."""
    faulthandler.dump_traceback_later(seconds, exit=True)


def _read(request: Request, supervision: Supervision) -> Document | Refusal:
    try:
        return extract(request.body, request.content_type, request.url, request.options, supervision)
    except PageError as error:
        return Refusal(error.kind, str(error), error.try_reader)
    except MemoryError:
        return Refusal(PageFailure.TOO_LARGE, limits.OUT_OF_MEMORY)
    except BaseException as error:  # A panic in a Rust parser is no `Exception`.
        # The exception's own message is left out, since it may quote the page.
        trace = "".join(traceback.format_tb(error.__traceback__))
        return Refusal(PageFailure.UNREADABLE, f"the parser failed on it ({type(error).__name__})", True, trace)


if __name__ == "__main__":
    main()
