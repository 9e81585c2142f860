"""A search's requests to DynamoDB, and AWS's bill for them."""

import asyncio
import os
from dataclasses import astuple, dataclass
from functools import cache
from math import ceil
from statistics import mean, median_low
from types import SimpleNamespace
from unittest.mock import patch

from samtranslator.yaml_helper import yaml_parse

from searchport.util.aws import Aws
from tests.benchmarks import stand_ins
from tests.benchmarks.report import Table, figure
from tests.benchmarks.rig import Rig
from tests.support.product import Product
from tests.support.reference import ROOT
from tests.support.virtual_time import VirtualLoop
from tests.support.web import Web, body_of, keys

SEARCHES = 20
# Assumed, in seconds.
PROVIDER_LATENCY, STORE_LATENCY = 1.0, 0.005
# Dollars for a million of each, in US East on arm64.
API_REQUEST, INVOCATION, GB_SECOND, WRITE_UNIT, READ_UNIT = 1.0, 0.2, 13.3334, 0.625, 0.125
# Lambda gives a function one whole CPU at this size, and a share of one below it.
WHOLE_CPU_MB = 1769


@dataclass(frozen=True)
class Traffic:
    round_trips: int
    reads: float
    writes: float


class MeteredAws(Aws):
    """Each request takes `STORE_LATENCY` on the virtual clock, and is counted in the units that DynamoDB bills."""

    reads = writes = 0

    async def call(self, service, operation, params, **options):
        await asyncio.sleep(STORE_LATENCY)
        if operation == "batch_write_item":
            (requests,) = params["RequestItems"].values()
            self.writes += sum(_units([request["PutRequest"]["Item"]], 1024) for request in requests)
        elif operation not in ("get_item", "batch_get_item", "query"):
            # An update is to the day's counters, which for a few keys fit in one unit.
            self.writes += _units([params.get("Item", {})], 1024)
        reply = await super().call(service, operation, params, **options)
        if operation in ("get_item", "query"):
            self.reads += _units(reply.get("Items", [reply.get("Item", {})]), 4096) / (2 - params["ConsistentRead"])
        if operation == "batch_get_item":
            (asked,) = params["RequestItems"].values()
            (rows,) = reply["Responses"].values()
            absent = len(asked["Keys"]) - len(rows)
            self.reads += (absent + sum(_units([row], 4096) for row in rows)) / (2 - asked["ConsistentRead"])
        return reply


def _units(items, size):
    sizes = (len(name) + len(value) for item in items for name, typed in item.items() for value in typed.values())
    return max(1, ceil(sum(sizes) / size))


async def _traffic(product, query, key=None):
    # Far enough apart that nothing is shared by luck, such as a recent read of provider health.
    await asyncio.sleep(2)
    aws, now = product.runtime.aws, asyncio.get_running_loop().time
    aws.reads, aws.writes, began = 0, 0, now()
    if key:
        await product.runtime.keys.caller(key)
    await product.text("search", query=query)
    return Traffic(round((now() - began) % PROVIDER_LATENCY / STORE_LATENCY), aws.reads, aws.writes)


def _serper(request):
    return stand_ins.serper("https://a.example", SimpleNamespace(path=request.url.path, body=body_of(request)))


async def _searches(table, key):
    web = Web()
    web.on("serper.test", _serper, PROVIDER_LATENCY)
    products = [Product(web, "", keys("serper") | {"SEARCH_TABLE": table}, aws=MeteredAws()) for _ in range(3)]
    first, second, third = products
    found = {"uncached": [await _traffic(first, f"tide {number}") for number in range(SEARCHES)]}
    found["cached in memory"] = [await _traffic(first, f"tide {SEARCHES - 1}")]
    found["cached in the store"] = [await _traffic(second, "tide 0")]
    await _traffic(first, stand_ins.HIDDEN)
    found["cached in memory, with goto links"] = [await _traffic(first, stand_ins.HIDDEN)]
    found["cached in the store, with goto links"] = [await _traffic(second, stand_ins.HIDDEN)]
    await first.job("resolve_links", search_id=(await first.json("search", query=stand_ins.HIDDEN))["search_id"])
    found["cached in the store, with goto links since resolved"] = [await _traffic(third, stand_ins.HIDDEN)]
    found["uncached, with a key not seen in the last 30 s"] = [await _traffic(first, "moon", key)]
    for product in products:
        await product.runtime.aclose()
    return found


@cache
def measured():
    """For each kind of search, the traffic of each one made."""
    with (
        Rig("DynamoDB") as rig,
        patch.dict(os.environ, AWS_ENDPOINT_URL=rig.variables["AWS_ENDPOINT_URL"]),
        asyncio.Runner(loop_factory=VirtualLoop) as runner,
    ):
        return runner.run(_searches(rig.variables["SEARCH_TABLE"], rig.key))


def _limit(kind):
    return 1 if kind.startswith("cached") else 4 if kind == "uncached" else None


def round_trips():
    rows = [
        figure(f"Search {kind}", median_low(each.round_trips for each in searches), most=_limit(kind))
        for kind, searches in measured().items()
    ]
    return Table("Store round trips in sequence", rows, "The critical path, with latency added on a virtual clock.")


def bill(cpu_seconds):
    """AWS's cost of 1,000 uncached searches that each use so much CPU."""
    trips, reads, writes = map(mean, zip(*map(astuple, measured()["uncached"]), strict=True))
    megabytes = yaml_parse((ROOT / "template.yaml").read_text("utf-8"))["Parameters"]["MemorySize"]["Default"]
    duration = PROVIDER_LATENCY + trips * STORE_LATENCY + cpu_seconds * max(1, WHOLE_CPU_MB / megabytes)
    parts = {
        "HTTP API: 1 request": (1, API_REQUEST),
        "Lambda: 1 invocation": (1, INVOCATION),
        f"Lambda: {duration:.3f} s × {megabytes / 1024:.2f} GB": (duration * megabytes / 1024, GB_SECOND),
        f"DynamoDB: {writes:.2f} write units": (writes, WRITE_UNIT),
        f"DynamoDB: {reads:.2f} read units": (reads, READ_UNIT),
    }
    costs = {f"{name} at ${price:g} a million": count * price / 1000 for name, (count, price) in parts.items()}
    rows = [figure(name, cost, "${:.4f}") for name, cost in costs.items()]
    note = (
        f"Units are the mean of {SEARCHES} searches. The duration assumes {PROVIDER_LATENCY:g} s for the provider and "
        f"{STORE_LATENCY * 1000:g} ms for each of {trips:.1f} round trips, and adds {cpu_seconds * 1000:.1f} ms of CPU "
        f"at {megabytes} MB's share of a core. Each further second of the provider's adds "
        f"${megabytes / 1024 * GB_SECOND / 1000:.4f}. Cold starts, logs, storage and data transfer are not counted."
    )
    total = figure("Total", sum(costs.values()), "${:.4f}")
    return Table("AWS's share of 1,000 uncached searches", [*rows, total], note)
