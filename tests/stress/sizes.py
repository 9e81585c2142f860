"""The largest inputs, each in a process with a cap on memory and time."""

import asyncio
import logging
import multiprocessing
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import NamedTuple

from searchport.api.audience import Audience
from searchport.api.limits import MODEL_LIMIT, REST_LIMIT
from searchport.pages.sandbox.pool import stop_workers
from searchport.tools.catalog import TOOLS
from searchport.tools.invoke import invoke
from tests.stress.checks import Findings, LogWatch
from tests.stress.large_inputs import PARSERS
from tests.stress.large_pages import THROUGH_TOOLS
from tests.support.product import Product
from tests.support.virtual_time import VirtualLoop
from tests.support.web import Web, keys

# The process is stopped at these. Its data includes the stacks of threads, which are mostly never touched.
_CAPS = {resource.RLIMIT_DATA: 2 * 2**30, resource.RLIMIT_CPU: 30, resource.RLIMIT_CORE: 0}
_WALL_SECONDS = 300
# The smallest function has 1,024, and a parser process may hold 320.
_MOST_MEGABYTES = 700
# While the event loop is held up, no other call is served and no deadline can fire. A call has 2 s to spare.
_LONGEST_STALL = 1.5
# How many times as long ten times the input may take.
_MOST_GROWTH = 30
# Below this, growth is lost in noise and harms nobody.
_NOTICEABLE_SECONDS = 0.25
_AT_ONCE = 2


class Cost(NamedTuple):
    """Seconds are of CPU, without the parser process's, which has limits of its own."""

    name: str
    seconds_for_a_tenth: float
    seconds: float
    stall: float
    megabytes: int


class _WatchedLoop(VirtualLoop):
    """Notes the most CPU that the process used during one turn of the loop, so also a thread that kept the GIL."""

    longest_turn = 0.0

    def _run_once(self):
        started = time.process_time()
        super()._run_once()
        self.longest_turn = max(self.longest_turn, time.process_time() - started)


def run_sizes(matching=""):
    """Gives the findings and some lines about the run. With `matching`, it tries and lists only the inputs so named."""
    findings = Findings()
    started = time.time()
    names = [name for name in (*THROUGH_TOOLS, *PARSERS) if matching in name]
    costs = []
    with ProcessPoolExecutor(_AT_ONCE, multiprocessing.get_context("fork")) as pool:
        for name, outcome in zip(names, pool.map(_capped, names), strict=True):
            findings.require(isinstance(outcome, Cost), "a large input that failed", f"{name}: {outcome}")
            if isinstance(outcome, Cost):
                _judge(findings, outcome)
                costs.append(outcome)

    lines = [f"{len(names)} inputs in {time.time() - started:.0f} s"]
    if matching:
        return findings, lines + [_described(cost) for cost in costs]
    for title, field, unit in (("CPU", "seconds", "s"), ("stall", "stall", "s"), ("memory", "megabytes", "MB")):
        worst = sorted(((getattr(cost, field), cost.name) for cost in costs), reverse=True)[:4]
        lines.append(f"most {title}: " + "; ".join(f"{name} {value:.3g} {unit}" for value, name in worst))
    return findings, lines


def _judge(findings, cost):
    is_linear = cost.seconds < max(_NOTICEABLE_SECONDS, cost.seconds_for_a_tenth * _MOST_GROWTH)
    findings.require(is_linear, "time that grows too fast", _described(cost))
    findings.require(cost.stall < _LONGEST_STALL, "a stalled event loop", _described(cost))
    findings.require(cost.megabytes < _MOST_MEGABYTES, "too much memory", _described(cost))


def _described(cost):
    return (
        f"{cost.name}: {cost.seconds:.2f} s ({cost.seconds_for_a_tenth:.2f} s for a tenth), "
        f"stall {cost.stall:.2f} s, {cost.megabytes} MB"
    )


def _capped(name):
    """The input's cost, or what went wrong."""
    fork = multiprocessing.get_context("fork")
    receiver, sender = fork.Pipe(duplex=False)
    process = fork.Process(target=_measure, args=(name, sender))
    process.start()
    sender.close()
    try:
        return receiver.recv() if receiver.poll(_WALL_SECONDS) else f"no answer in {_WALL_SECONDS} s"
    except EOFError:
        process.join()
        return f"stopped by its cap on CPU or memory (exit code {process.exitcode})"
    finally:
        process.kill()
        process.join()


def _measure(name, sender):
    for limit, value in _CAPS.items():
        resource.setrlimit(limit, (value, value))
    if name in PARSERS:
        size, parse = PARSERS[name]
        run = partial(_directly, parse)
    else:
        size = THROUGH_TOOLS[name][0]
        run = partial(through_tool, name)
    logged = Findings()
    logging.getLogger().addHandler(LogWatch(logged))
    try:
        # The first run loads what is imported on first use.
        run(max(1, size // 1000))
        for_a_tenth, _ = run(size // 10)
        seconds, stall = run(size)
        stop_workers()
        assert not logged.violations, dict(logged.violations)
        sender.send(Cost(name, for_a_tenth, seconds, stall, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024))
    except Exception as error:
        sender.send(repr(error)[:200])


def _directly(parse, size):
    """A parser is given many inputs in a row, so its time says nothing of a stall."""
    started = time.process_time()
    parse(size)
    return time.process_time() - started, 0.0


def through_tool(name, size):
    """The seconds of CPU that one call takes, and its longest stall."""
    web = Web()
    tool, arguments = THROUGH_TOOLS[name][1](web, size)
    limit = MODEL_LIMIT
    if name.startswith("REST"):
        limit = REST_LIMIT
        arguments = arguments | {"output_format": "json"}

    async def call(folder):
        async with Product(web, folder, keys("serper", "tavily", "openrouter")).runtime as client:
            reply = await invoke(client, TOOLS[tool], arguments, Audience(limit=limit))
        assert "searchport failed" not in reply.text, reply.text
        assert limit.fits(reply.text), f"a reply of {len(reply.text):,} characters"

    started = time.process_time()
    with tempfile.TemporaryDirectory() as folder, asyncio.Runner(loop_factory=_WatchedLoop) as runner:
        runner.run(call(folder))
        return time.process_time() - started, runner.get_loop().longest_turn
