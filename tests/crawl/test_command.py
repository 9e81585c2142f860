"""`searchport crawl`, in this process and against an endpoint."""

import json
import os
import pty
import signal
import subprocess
import sys
import time
from contextlib import nullcontext, suppress

import pytest

from tests.crawl.sites import page
from tests.support.serving import serving

pytestmark = pytest.mark.real_time

COMMAND = [sys.executable, "-m", "searchport", "crawl"]


@pytest.fixture
def site(providers):
    pages = {
        "/": page("Home", "guide/tides.html", "gone"),
        "/guide/tides.html": page("Tides", text="The pull of the moon causes the tides."),
    }
    providers.answers["docs"] = lambda request: pages.get(request.path, (404, ""))
    return f"{providers.url}/docs/"


@pytest.mark.parametrize("remote", [False, True], ids=["local", "endpoint"])
def test_a_crawl_is_saved_as_files_and_chunks_with_no_second_fetch(searchport, providers, site, tmp_path, remote):
    out = tmp_path / "out"
    chunks = tmp_path / "chunks.jsonl"
    with serving() if remote else nullcontext() as url:
        endpoint = ["--url", url] if remote else []
        result = searchport("crawl", site, "-o", out, "--chunks", chunks, *endpoint)
        rag = json.loads(searchport("rag", "tides", *endpoint).stdout)
    assert sorted(path.relative_to(out).as_posix() for path in out.rglob("*.md")) == [
        "docs/guide/tides.md",
        "docs/index.md",
    ]
    assert (out / "docs/guide/tides.md").read_text().endswith("# Tides\n\nThe pull of the moon causes the tides.\n")
    rows = [json.loads(line) for line in chunks.read_text().splitlines()]
    assert [row["title"] for row in rows] == ["Home", "Tides"] and list(rows[0]) == list(rag["chunks"][0])
    assert f"not read: {site}gone" in result.stderr and "2 pages written" in result.stderr and result.stdout == ""
    asked = [request.path for request in providers.received if request.service == "docs"]
    assert len(asked) == len(set(asked))


def test_a_page_that_is_no_longer_stored_is_listed_as_missing(searchport, providers, site, tmp_path):
    assert f"{site}guide/tides.html Tides" in searchport("crawl", site).stdout
    searchport("cache", "clear")
    asked = len(providers.received)
    result = searchport("crawl", site, "-o", tmp_path / "out", status=1)
    assert f"no longer stored: {site}guide/tides.html" in result.stderr and len(providers.received) == asked


def test_a_place_that_cannot_be_written_is_refused_before_the_crawl(searchport, providers, site, tmp_path):
    mine = tmp_path / "mine.jsonl"
    mine.write_text("Mine.\n")
    assert "not a file of searchport's" in searchport("crawl", site, "--chunks", mine, status=2).stderr
    assert "could not write" in searchport("crawl", site, "-o", mine / "out", status=1).stderr
    assert "--list-only" in searchport("crawl", site, "-o", tmp_path, "--list-only", status=2).stderr
    assert providers.received == [] and mine.read_text() == "Mine.\n"


def test_a_terminal_shows_a_progress_bar_and_ctrl_c_keeps_what_was_read(environment, providers, tmp_path):
    providers.answers["docs"] = lambda request: page(request.path, *(f"p{number}" for number in range(100)))
    out = tmp_path / "out"
    screen, terminal = pty.openpty()
    with subprocess.Popen([*COMMAND, f"{providers.url}/docs/", "-o", out], stderr=terminal) as process:
        os.close(terminal)
        give_up = time.monotonic() + 60
        while len(list(out.rglob("*.md"))) < 3 and time.monotonic() < give_up:
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
    shown = b""
    with suppress(OSError), os.fdopen(screen, "rb", buffering=0) as file:
        while data := file.read(4096):
            shown += data
    assert b"Saved " in shown and b"[#" in shown and b"Traceback" not in shown
    assert 3 <= len(list(out.rglob("*.md"))) < 25
