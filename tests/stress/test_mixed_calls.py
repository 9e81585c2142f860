"""The stress run in small: two instances in this process, on the virtual clock."""

import asyncio
import logging
import queue
import random
import threading
from contextlib import suppress

import httpx
import pytest

from searchport.errors import StoreError
from searchport.server.app import build_app
from searchport.store.sqlite import SqliteStore
from tests.stress.calls import Calls, Request
from tests.stress.checks import Findings, LogWatch
from tests.stress.clients import Client
from tests.stress.instances import PATIENT
from tests.stress.stores import STALL_SECONDS, FlakyAws, FlakyStore
from tests.stress.traffic import caps_for, issue_keys, settings
from tests.stress.world import World
from tests.support.virtual_time import clock
from tests.support.web import PROVIDERS, body_of, goto, hang

PAGES = "http://site.example/pages"
CALLS = 250


async def drip(body):
    for byte in body:
        await asyncio.sleep(0.5)
        yield bytes([byte])


class Rig:
    def __init__(self, start, web, folder, seed):
        random.seed(seed)
        self.calm, self.findings, self.caps = threading.Event(), Findings(), caps_for(CALLS)
        self.world, self.calls = World(seed, PAGES, self.calm), Calls(seed, PAGES, doomed_share=0.08)
        for name in PROVIDERS:
            web.on(f"{name.replace('_', '-')}.test", self.play)
        web.on("pages", self.play)
        self.owner = start().runtime
        stores = [FlakyStore(SqliteStore(folder, clock), f"{seed} {n}", self.calm, share=0.05) for n in range(2)]
        self.apps = [
            build_app(start(seams={"store": store}, **settings(self.caps), **more).runtime)
            for store, more in zip(stores, ({}, PATIENT), strict=True)
        ]

    async def play(self, request):
        host = request.headers["host"]
        service = "pages" if host.endswith(".example") else host.removesuffix(".test").replace("-", "_")
        answer = self.world.answer(service, request.url.path, body_of(request), dict(request.headers))
        if answer.fault in ("hang", "reset"):
            return await hang(request) if answer.fault == "hang" else httpx.ReadError("reset")
        body = {"content": drip(answer.body)} if answer.fault else {"stream": httpx.ByteStream(answer.body)}
        return httpx.Response(answer.status, headers=answer.headers, **body)


@pytest.fixture
async def rig(request, start, web, tmp_path):
    rig = Rig(start, web, tmp_path, seed=getattr(request, "param", 0))
    rig.client = Client(rig.calls, await issue_keys(rig.owner, rig.caps), rig.findings)
    logging.getLogger().addHandler(watch := LogWatch(rig.findings))
    yield rig
    logging.getLogger().removeHandler(watch)


@pytest.mark.parametrize("rig", [1, 2], indirect=True)
async def test_mixed_calls_keep_every_promise_while_providers_and_the_store_fail(rig):
    numbers = iter(range(CALLS))

    async def caller(app):
        for number in numbers:
            await rig.client.over_asgi(app, rig.calls.make(number))

    await asyncio.gather(*map(caller, rig.apps * 5))
    rig.calm.set()
    await asyncio.sleep(120)
    for request in rig.client.polls():
        await rig.client.over_asgi(rig.apps[0], request)
    await rig.findings.ledger(rig.owner.store, clock, rig.world.bill, rig.caps)
    assert dict(rig.findings.violations) == {}
    counts = rig.findings.counts
    assert counts["answered"] > CALLS / 2 and counts["over budget"] and counts["jobs"]


async def test_a_call_that_starts_no_job_leaves_no_task_running(rig):
    before = asyncio.all_tasks()
    for request in map(rig.calls.make, range(CALLS // 2)):
        if request.tool not in ("resolve_links", "deep_research"):
            await rig.client.over_asgi(rig.apps[0], request)
            assert asyncio.all_tasks() <= before, request


async def test_time_spent_checking_the_key_counts_towards_the_deadline(start, web, tmp_path):
    class SlowKeys(SqliteStore):
        async def get(self, group, name, **options):
            await asyncio.sleep(STALL_SECONDS if group == "key" else 0)
            return await super().get(group, name, **options)

    web.on("serper.test", hang)
    runtime, findings = start("serper", seams={"store": SlowKeys(tmp_path, clock)}, **PATIENT).runtime, Findings()
    client = Client(Calls(0, PAGES, 0), await issue_keys(runtime, caps_for(CALLS)), findings)
    await client.over_asgi(build_app(runtime), Request(1, "rich", "search", {"query": "tides"}, ""))
    assert dict(findings.violations) == {}


def in_lambda(start, store):
    """An instance in Lambda, and the executions that it starts."""
    executions = queue.SimpleQueue()
    seams = {"store": store, "in_lambda": True, "aws": FlakyAws(executions, 0, threading.Event(), share=0)}
    return start("serper", seams=seams), executions


async def test_a_job_step_that_the_store_fails_leaves_no_task_running(start, tmp_path):
    class OneLinkFails(SqliteStore):
        async def put(self, group, name, value, ttl):
            if group == "link":
                if "first" in value:
                    raise StoreError("the store failed")
                await asyncio.sleep(1)
            await super().put(group, name, value, ttl)

    product, _ = in_lambda(start, OneLinkFails(tmp_path, clock))
    job = await product.json("resolve_links", links=[goto("first"), goto("second")], wait_seconds=0)
    before = asyncio.all_tasks()
    with suppress(StoreError):
        await (await product.runtime.services()).jobs.worker.run(job["job_id"], "resolve")
    assert asyncio.all_tasks() <= before


async def test_trying_again_after_a_lost_write_does_not_join_a_job_that_nothing_drives(start, tmp_path):
    class LosesOneReply(SqliteStore):
        lost = False

        async def swap(self, group, *args, **options):
            version = await super().swap(group, *args, **options)
            if group == "job-request" and not self.lost:
                self.lost = True
                raise StoreError("the store failed")
            return version

    product, executions = in_lambda(start, LosesOneReply(tmp_path, clock))
    await product.call("deep_research", query="tides", wait_seconds=0)
    job = await product.json("deep_research", query="tides", wait_seconds=0)
    assert not executions.empty() and job["job_id"] in executions.get()
