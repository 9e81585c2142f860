"""The instances that take calls: HTTP servers, and endpoint functions as Lambda runs them."""

import asyncio
import logging
import os
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from searchport.api.client import Searchport
from searchport.lambdas import endpoint
from searchport.server.app import build_app
from searchport.store.sqlite import SqliteStore
from tests.stress import sockets
from tests.stress.calls import Calls
from tests.stress.checks import Findings, LogWatch
from tests.stress.clients import Client
from tests.stress.stores import FlakyAws, FlakyStore

_COSTLY_EVERY = 300
_DOOMED_SHARE = 0.003
_FAILING_SHARE = 0.02
# For every other instance, so that it is the call's deadline that ends a hanging search.
PATIENT = {"SERPER_TIMEOUT_MS": "30000"}


@dataclass
class Run:
    """What the processes share."""

    seed: int
    calls: int
    at_once: int
    stop_at: float
    # Keeps the run inside one UTC day, and so inside one budget.
    clock_shift: float
    url: str
    folder: Path
    variables: dict
    keys: dict
    taken: Any
    calm: Any
    executions: Any
    results: Any

    def clock(self):
        return time.time() + self.clock_shift

    def numbers(self):
        while time.time() < self.stop_at:
            with self.taken.get_lock():
                if (number := self.taken.value) >= self.calls:
                    break
                self.taken.value += 1
            yield number

    def runtime(self, name, *, in_lambda):
        seed = f"{self.seed} {name}"
        store = FlakyStore(SqliteStore(self.folder, self.clock), seed, self.calm, _FAILING_SHARE)
        return Searchport(
            self.variables | (PATIENT if name.endswith("2") else {}),
            in_lambda=in_lambda,
            aws=FlakyAws(self.executions, seed, self.calm, _FAILING_SHARE),
            store=None if "SEARCH_TABLE" in self.variables else store,
            clock=self.clock,
            transport=sockets.Pinned(self.url),
            resolver=sockets.resolve,
        )


def watched_process(name, run):
    """Keeps this process on loopback, and gives the findings to which its log is held."""
    sockets.stay_on_loopback()
    with (run.folder / f"{name}.log").open("a") as log:
        for stream in (1, 2):
            os.dup2(log.fileno(), stream)
    findings = Findings()
    logging.getLogger().addHandler(LogWatch(findings))
    logging.getLogger("searchport").setLevel(logging.DEBUG)
    return findings


def instance(work, name, run, last_calls, frozen_seconds):
    """One process. `last_calls` is a barrier that the callers pass together before the faults end."""
    findings = watched_process(name, run)
    calls = Calls(run.seed, f"{run.url}/pages", _DOOMED_SHARE, _COSTLY_EVERY)
    client = Client(calls, run.keys, findings, lambda: frozen_seconds.value)
    try:
        work(name, run, calls, client, findings, last_calls)
    except Exception as error:
        logging.exception("an instance crashed")
        findings.require(False, "a crashed instance", f"{name}: {error!r}")
        last_calls.abort()
    run.results.put(findings)


def http_server(name, run, calls, client, findings, last_calls):
    async def caller(app):
        for number in run.numbers():
            await client.over_asgi(app, calls.make(number))

    async def main():
        runtime = run.runtime(name, in_lambda=False)
        app = build_app(runtime)
        await asyncio.gather(*(caller(app) for _ in range(run.at_once)))
        await asyncio.to_thread(last_calls.wait)
        run.calm.set()
        for request in client.polls():
            await client.over_asgi(app, request)
        await runtime.aclose()

    asyncio.run(main())


def endpoint_function(name, run, calls, client, findings, last_calls):
    handler = endpoint.handler_for(run.runtime(name, in_lambda=True))
    for number in run.numbers():
        client.over_lambda(handler, calls.make(number))
        findings.counts["through Lambda"] += 1
    last_calls.wait()
    run.calm.set()
    for request in client.polls():
        client.over_lambda(handler, request)
