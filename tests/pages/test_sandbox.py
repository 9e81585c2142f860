import asyncio
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest

from searchport.errors import PageError, PageFailure
from searchport.pages.document import ReadOptions
from searchport.pages.sandbox import pool
from searchport.pages.sandbox.limits import MAX_MEMORY, MEGABYTE
from searchport.pages.sandbox.scheduler import MAX_WORKERS
from tests.support.documents import swollen_docx
from tests.support.documents_heavy import (
    HEAVY_FILES,
    cpu_seconds,
    hungry_pdf,
    is_running,
    megabytes,
    sampling,
    slow_pdf,
    workers,
)
from tests.support.pdfs import drawn_pdf, hungry_page, pdf, text_at
from tests.support.web import article

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="watches processes through /proc")

PAGE = b"<p>High water at noon.</p>"
# Libraries' own files, and what a worker has beside the memory that its limit counts.
WORKER_MEGABYTES = MAX_MEMORY / MEGABYTE + 40
PROGRAM = """
import asyncio, sys
from searchport.pages.document import ReadOptions
from searchport.pages.sandbox.pool import read_document

def read(body):
    return asyncio.run(read_document(body, "text/html", "https://example.com/", ReadOptions(), 60)).markdown
"""


async def read(body=PAGE, seconds=60, **options):
    document = await pool.read_document(body, "text/html", "https://example.com/", ReadOptions(**options), seconds)
    return document.markdown


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.01)


async def busy_with(body):
    """A read that is under way, and its worker."""
    pool.stop_workers()
    await read(pdf("Tides"))
    worker = max(workers(), key=cpu_seconds)
    before = cpu_seconds(worker)
    task = asyncio.create_task(read(body))
    await until(lambda: cpu_seconds(worker) > before + 0.05)
    return task, worker


def status(pid):
    return Path(f"/proc/{pid}/status").read_text()


def run_program(source, *flags, **options):
    command = [sys.executable, "-W", "error", *flags, "-c", source]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60, **options)
    assert done.stderr == ""
    return done.stdout


async def test_pages_are_read_by_one_worker_that_stays_warm_and_no_time_passes_on_a_virtual_clock():
    pool.stop_workers()
    assert await read(seconds=0.001) == "High water at noon."
    first = workers()
    assert await read(pdf("one", "two"), pdf_pages=(2, 2)) == "<!-- Page 2 -->\n\ntwo"
    assert workers() == first
    assert len(first) == 1


async def test_a_readers_refusal_arrives_whole():
    with pytest.raises(PageError, match="scanned") as raised:
        await read(pdf(""))
    assert (raised.value.kind, raised.value.try_reader) == (PageFailure.UNREADABLE, True)


async def test_an_exception_that_no_reader_expects_costs_only_its_page(caplog):
    with pytest.raises(PageError, match=r"the parser failed on it \(TypeError\)"):
        await read(pdf("Tides"), pdf_pages=("a", "b"))
    assert "reader.py" in caplog.text
    assert await read()


async def test_a_workers_environment_holds_no_credentials(monkeypatch):
    monkeypatch.setenv("SERPER_API_KEY", "canary")
    monkeypatch.setenv("AWS_SESSION_TOKEN", "canary")
    pool.stop_workers()
    await read()
    environment = Path(f"/proc/{workers()[0]}/environ").read_bytes()  # noqa: ASYNC240
    assert b"PYTHONPATH" in environment
    assert b"canary" not in environment


def test_a_worker_imports_only_what_parsing_needs():
    source = (
        "import sys; from searchport.pages.sandbox import worker; worker.HTML.load();"
        "print({'asyncio', 'httpx', 'pydantic', 'boto3', 'mcp', 'liteparse', 'anydoc'} & set(sys.modules))"
    )
    assert run_program(source) == "set()\n"


@pytest.mark.real_time
async def test_a_parse_is_killed_at_its_time_limit():
    pool.stop_workers()
    await read()
    (worker, *_) = sorted(workers(), key=cpu_seconds, reverse=True)
    with pytest.raises(PageError, match=r"took more than 0\.7 s") as raised:
        await read(slow_pdf(), seconds=0.7)
    assert raised.value.kind is PageFailure.TIMEOUT
    assert not is_running(worker)
    assert len(workers()) == 1, "a spare is ready for the next page"


@pytest.mark.real_time
async def test_a_parse_is_killed_when_its_caller_is_cancelled():
    task, worker = await busy_with(slow_pdf())
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    assert not is_running(worker)
    assert await read()


@pytest.mark.real_time
async def test_slow_pages_do_not_use_up_a_quick_ones_time():
    slow = [asyncio.create_task(read(slow_pdf())) for _ in range(MAX_WORKERS + 1)]
    await asyncio.sleep(0)
    # It is the largest, and so the last in line.
    assert await read(PAGE + b" " * len(slow_pdf()), seconds=10) == "High water at noon."
    assert not any(task.done() for task in slow)
    assert len(workers()) <= MAX_WORKERS
    for task in slow:
        task.cancel()
    await asyncio.wait(slow)


@pytest.mark.parametrize("build", [hungry_pdf, lambda: swollen_docx(90)], ids=["pdf", "docx"])
async def test_a_file_that_wants_too_much_memory_is_refused_within_the_limit(build):
    body = build()
    with sampling(lambda: max(map(megabytes, workers()), default=0)) as sizes, pytest.raises(PageError) as raised:
        await read(body)
    assert raised.value.kind is PageFailure.TOO_LARGE
    assert 100 < max(sizes) < WORKER_MEGABYTES
    assert await read()


async def test_a_pdf_with_one_ruinous_page_gives_its_other_pages():
    markdown = await read(drawn_pdf(text_at(40, 700, "Before"), hungry_page(), text_at(40, 700, "After")))
    assert markdown == "<!-- Page 1 -->\n\nBefore\n\n<!-- Page 2 -->\n\n<!-- Page 3 -->\n\nAfter"


def test_where_no_limit_is_enforced_a_watchdog_ends_a_process_that_grows_too_large():
    source = (
        "import threading, time; from searchport.pages.sandbox import limits;"
        "limits.MAX_MEMORY = limits.memory_held() + 20 * limits.MEGABYTE; busy = threading.Event(); busy.set();"
        "threading.Thread(target=limits.watch_memory, args=(busy,), daemon=True).start();"
        "time.sleep(0.1); print('small', flush=True); held = b'x' * 40_000_000; time.sleep(20); print('large')"
    )
    assert run_program(source) == "small\n"


@pytest.mark.real_time
async def test_a_worker_that_is_killed_is_replaced_whether_idle_or_busy():
    await read()
    for worker in workers():
        os.kill(worker, signal.SIGKILL)
    assert await read()

    task, worker = await busy_with(pdf(*(f"sheet{number}" for number in range(300))))
    os.kill(worker, signal.SIGKILL)
    assert (await task).count("sheet") == 300


@pytest.mark.real_time
async def test_between_reads_a_worker_has_no_timer_and_uses_no_cpu_so_it_can_be_frozen():
    pool.stop_workers()
    await read()
    worker = max(workers(), key=cpu_seconds)
    await asyncio.sleep(0.1)
    before = cpu_seconds(worker)
    await asyncio.sleep(0.2)
    assert cpu_seconds(worker) == before
    assert "Threads:\t2\n" in status(worker), "the main thread and the one that waits for requests, but no timer's"

    os.kill(worker, signal.SIGSTOP)
    await until(lambda: "stopped" in status(worker))
    os.kill(worker, signal.SIGCONT)
    assert await read()
    assert worker in workers()


@pytest.mark.parametrize(
    ("python", "cause"), [("/no/such/python", "no process could be started"), ("false", "status 1")]
)
async def test_a_worker_that_cannot_start_is_named_as_the_cause(monkeypatch, python, cause):
    pool.stop_workers()
    monkeypatch.setattr(sys, "executable", python)
    pool.warm_up()
    with pytest.raises(PageError, match=cause):
        await read()


async def test_a_spare_worker_has_finished_starting_when_the_read_returns(monkeypatch):
    pool.stop_workers()
    await read()
    monkeypatch.setattr(pool, "SLOW_SECONDS", 0)
    monkeypatch.setattr(pool, "_START_SECONDS", 30)
    await read(PAGE * 100)
    assert len(workers()) == MAX_WORKERS
    before = sum(map(cpu_seconds, workers()))
    await asyncio.to_thread(time.sleep, 0.3)
    assert sum(map(cpu_seconds, workers())) - before < 0.02


def test_threads_with_loops_of_their_own_share_the_pool():
    texts = [f"paper {number}" for number in range(24)]
    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(lambda text: asyncio.run(read(pdf(text))), texts)) == texts
    assert len(workers()) <= MAX_WORKERS


def test_a_program_that_sets_its_own_path_as_lambda_does_can_read_and_exits_cleanly(tmp_path):
    source = f"import sys; sys.path[:] = {sys.path!r}\n{PROGRAM}\nprint(read(b'<p>Ebb</p>'))"
    assert run_program(source, "-S", env={}, cwd=tmp_path) == "Ebb\n"


def test_a_forked_child_gets_workers_of_its_own():
    source = f"""{PROGRAM}
import os, warnings
read(b"<p>Ebb</p>")
warnings.simplefilter("ignore")
if os.fork() == 0:
    print(read(b"<p>child</p>"), flush=True)
    os._exit(0)
os.wait()
print(read(b"<p>parent</p>"))
"""
    assert run_program(source) == "child\nparent\n"


def test_a_busy_worker_dies_with_its_parent(tmp_path):
    (tmp_path / "slow.pdf").write_bytes(slow_pdf())
    source = f"{PROGRAM}\nread(open(sys.argv[1], 'rb').read())"
    with subprocess.Popen([sys.executable, "-c", source, tmp_path / "slow.pdf"]) as parent:
        asyncio.run(until(lambda: any(cpu_seconds(worker) > 0.8 for worker in workers(parent.pid))))
        orphans = workers(parent.pid)
        parent.kill()
    killed = time.monotonic()
    asyncio.run(until(lambda: not any(map(is_running, orphans))))
    assert time.monotonic() - killed < 3


@pytest.mark.parametrize(
    "name",
    [
        "a PDF of endless text objects",
        "a PDF of two million marks",
        "unclosed sections",
        "unclosed fences",
        "a Word file that unzips to 300 MB",
    ],
)
async def test_a_search_that_reads_a_ruinous_file_gives_the_other_pages_and_leaves_nothing_running(start, web, name):
    content_type, build = HEAVY_FILES[name]
    web.on("site0.example", httpx.Response(200, content=build(), headers={"content-type": content_type}))
    for number in range(1, 5):
        web.on(f"site{number}.example", article("Tides", f"Spring tides at berth {number} reach {number}.25 metres."))

    with sampling(lambda: sum(map(megabytes, workers()))) as sizes:
        reply = await start("serper").text("search", query="spring tides", read=5)
    assert [number for number in range(1, 5) if f"reach {number}.25 metres" in reply] == [1, 2, 3, 4]
    assert max(sizes) < MAX_WORKERS * WORKER_MEGABYTES

    # A worker that has only just started is given the time to finish doing so.
    def idle():
        before = sum(map(cpu_seconds, workers()))
        time.sleep(0.1)
        return sum(map(cpu_seconds, workers())) == before

    assert any(idle() for _ in range(20))


def test_a_layout_that_overruns_is_given_up_while_there_is_still_time_for_the_plain_text():
    # The layout stands still, and the least time for a page is cut so that the test is quick.
    program = (
        PROGRAM
        + """
import subprocess
stalling = '''
import time, liteparse
from searchport.pages.sandbox import worker
liteparse.LiteParse.parse = lambda *given: time.sleep(60)
worker._LEAST_PAGE_SECONDS, worker._LAYOUT_SHARE = 1, 0
worker.main()
'''
start = subprocess.Popen
subprocess.Popen = lambda command, **options: start([sys.executable, "-c", stalling], **options)
print(read(sys.stdin.buffer.read()))
"""
    )
    done = subprocess.run([sys.executable, "-c", program], input=pdf("High water"), capture_output=True, timeout=50)
    assert done.stdout == b"High water\n"
