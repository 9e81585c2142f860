"""Small files that cost a parser a great deal, and a view of the processes that read them. Needs Linux."""

import os
import threading
import time
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from tests.support.documents import swollen_docx
from tests.support.pdfs import drawn_pdf, hungry_page, slow_page


@cache
def slow_pdf():
    """Each page is too small to be refused unread, and takes many seconds."""
    return drawn_pdf(*[slow_page(55_000)] * 300)


@cache
def hungry_pdf():
    return drawn_pdf(hungry_page())


def _scatter_plot():
    marks = (f"{n % 601}.5 {n % 787}.5 m {n % 601}.9 {n % 787}.9 l {n % 601} {n % 787} l f\n" for n in range(700_000))
    return drawn_pdf("".join(marks))


def _long_page(sentence, megabytes):
    paragraphs = range(megabytes * 10**6 // (len(sentence.encode()) * 8 + 15))
    return ("<html><body><main>" + "".join(f"<p>{number} {sentence * 8}</p>" for number in paragraphs)).encode()


def _unclosed_fences():
    return (
        "Notes\n" + "".join("`" * length + "\n" for length in range(1003, 3, -1)) + "\n" * 2_000_000 + "End"
    ).encode()


# By name: the content type, and a function that builds the body.
HEAVY_FILES = {
    "a PDF of endless text objects": ("application/pdf", lambda: drawn_pdf(*[slow_page()] * 300)),
    "a PDF of slow pages": ("application/pdf", slow_pdf),
    "a PDF of two million marks": ("application/pdf", hungry_pdf),
    "a scatter plot": ("application/pdf", _scatter_plot),
    "unclosed sections": ("text/html", lambda: b"<html><body>" + b"<section>Some ordinary words here. " * 40_000),
    "a Chinese page of 9 MB": (
        "text/html",
        lambda: _long_page("潮汐是海水在月球和太阳引力作用下发生的周期性运动。", 9),
    ),
    "a Russian page of 9 MB": ("text/html", lambda: _long_page("Приливы и отливы вызваны притяжением Луны. ", 9)),
    "unclosed fences": ("text/markdown", _unclosed_fences),
    "a Word file that unzips to 300 MB": ("application/msword", lambda: swollen_docx(300)),
    "a Word file that unzips to 90 MB": ("application/msword", lambda: swollen_docx(90)),
}


def workers(parent=None):
    """The process ids of a process's sandbox workers."""
    found = []
    for children in Path(f"/proc/{parent or os.getpid()}/task").glob("*/children"):
        with suppress(OSError):
            for pid in children.read_text().split():
                if b"sandbox.worker" in Path(f"/proc/{pid}/cmdline").read_bytes():
                    found.append(int(pid))
    return found


def cpu_seconds(pid):
    """By the clock of clock_getcpuclockid(3)."""
    return time.clock_gettime(~pid << 3 | 2)


def is_running(pid):
    """A process that has ended, and that nobody has waited for yet, is not."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def megabytes(pid):
    try:
        return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20
    except OSError:
        return 0


@contextmanager
def sampling(measure):
    """Gives a list to which `measure()` is added every few milliseconds."""
    samples = []
    done = threading.Event()

    def sample():
        while not done.wait(0.01):
            samples.append(measure())

    thread = threading.Thread(target=sample)
    thread.start()
    try:
        yield samples
    finally:
        done.set()
        thread.join()
