"""One run of mixed calls over several processes that share a store."""

import asyncio
import multiprocessing
import os
import queue
import tempfile
import time
import zlib
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from searchport.api.client import Searchport
from searchport.util.clock import DAY
from tests.stress import sockets
from tests.stress.calls import CALLERS
from tests.stress.chaos import Chaos
from tests.stress.checks import Findings, listed
from tests.stress.instances import Run, endpoint_function, http_server, instance
from tests.stress.state_machine import StateMachine
from tests.stress.world import World, costly_files
from tests.support import aws
from tests.support.loopback import upstream
from tests.support.product import stored_text
from tests.support.web import BASE_URLS, keys

_CALLERS = {"http-1": http_server, "http-2": http_server, "lambda-1": endpoint_function, "lambda-2": endpoint_function}
# Dollars for each call of the run. The first two run out early, and the deployment's near the end.
_CAPS = dict(zip((*CALLERS, "all"), (0.0003, 0.0006, 1, 1, 0.0016), strict=True))
_SETTLING_SECONDS = 150


def caps_for(calls):
    return {name: round(cap * calls, 3) for name, cap in _CAPS.items()}


def settings(caps):
    return keys("serper", "tavily", "openrouter", "gemini") | {
        "SEARCH_DAILY_USD": str(caps["all"]),
        "SERPER_LLM_TIMEOUT_MS": "5000",
        "SERPER_MCP_LOG_LEVEL": "debug",
    }


async def issue_keys(runtime, caps):
    return {name: await runtime.keys.create(name, caps[name]) for name in CALLERS}


@contextmanager
def dynamodb():
    """Yields the settings for a new table on moto."""
    with aws.moto_server() as url, patch.dict(os.environ, AWS_ENDPOINT_URL=url):
        yield {"SEARCH_TABLE": aws.create_table(url)}


def run_traffic(calls, seconds, at_once, seed, table=None):
    """Gives the findings and some lines about the run. No call starts after `seconds`."""
    costly_files()
    spawn = multiprocessing.get_context("spawn")
    caps = caps_for(calls)
    started = time.time()
    with upstream() as server, tempfile.TemporaryDirectory() as folder:
        variables = server.variables() | settings(caps) | {"SEARCH_DATA_DIR": folder} | (table or {})
        # Some providers are tried with no key, so none may keep its real address.
        assert all(variables[name].startswith("http://127.0.0.1:") for name in BASE_URLS)
        shared = spawn.Value("i"), spawn.Event(), spawn.Queue(), spawn.Queue()
        run = Run(
            seed, calls, at_once, started + seconds, -(started % DAY), server.url, Path(folder), variables, {}, *shared
        )
        owner = Searchport(variables, clock=run.clock)
        run.keys = asyncio.run(issue_keys(owner, caps))
        sockets.serve(server, world := World(seed, f"{server.url}/pages", run.calm))
        findings, chaos = _run_processes(spawn, run)
        spend = asyncio.run(findings.ledger(owner.store, run.clock, world.bill, caps))
        asyncio.run(owner.aclose())
        kept = _table_text(table["SEARCH_TABLE"]) if table else stored_text(run.folder)
        logs = "".join(path.read_text(errors="replace") for path in run.folder.glob("*.log"))
    for place, text in (("the store", kept), ("a log", logs)):
        findings.require(not any(key in text for key in ("canary-", *run.keys.values())), f"a key in {place}", "")
    findings.require(run.taken.value == calls, "too slow to finish", f"{run.taken.value} of {calls} calls were made")
    return findings, [
        f"{run.taken.value} calls in {time.time() - started:.0f} s, the slowest {findings.slowest:.2f} s",
        f"replies, with the polls at the end: {findings.listed_counts()}",
        f"upstream faults: {listed(world.faults)}",
        f"process faults: {listed(chaos.counts)}",
        "dollars served/booked/cap: " + ", ".join(f"{n} {s:.3f}/{b:.3f}/{c:g}" for n, (s, b, c) in spend.items()),
    ]


def _run_processes(spawn, run):
    findings = Findings()
    last_calls = spawn.Barrier(len(_CALLERS))
    # By process: how long it has been frozen. It has no lock, which a frozen process could be holding.
    instances = {}
    for name, work in _CALLERS.items():
        frozen_seconds = spawn.RawValue("d")
        instances[spawn.Process(target=instance, args=(work, name, run, last_calls, frozen_seconds))] = frozen_seconds
    machine = StateMachine(spawn, run)
    chaos = Chaos(run.seed, run.calm, instances, machine.functions)
    try:
        for each in (*instances, machine, chaos):
            each.start()
        for _ in instances:
            findings.absorb(run.results.get(timeout=max(1, run.stop_at + _SETTLING_SECONDS - time.time())))
    except queue.Empty:
        findings.require(False, "an instance that never ended", "")
    finally:
        chaos.stop()
        findings.absorb(machine.stop())
        for process in filter(lambda each: each.pid, instances):
            process.join(1)
            process.kill()
    orphans = chaos.orphans()
    findings.require(not orphans, "a parser process that outlived its parent", orphans)
    return findings, chaos


def _table_text(name):
    with aws.client(os.environ["AWS_ENDPOINT_URL"], "dynamodb") as client:
        rows = [row for page in client.get_paginator("scan").paginate(TableName=name) for row in page["Items"]]
    return "".join(f"{row} {zlib.decompress(row['body']['B'][1:]) if 'body' in row else ''}" for row in rows)
