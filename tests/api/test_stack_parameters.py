"""Settings that a stack keeps in SSM."""

import asyncio

import pytest
from botocore.exceptions import ClientError

from searchport.api.variables import REFRESH_SECONDS


class Ssm:
    def __init__(self, **values):
        self.values, self.reads, self.fails = values, 0, False

    async def call(self, service, operation, request, **options):
        self.reads += 1
        await asyncio.sleep(0.05)
        if self.fails:
            raise ClientError({"Error": {"Code": "ThrottlingException"}}, operation)
        names = sorted(self.values)
        at = int(request.get("NextToken", 0))
        page = [{"Name": f"{request['Path']}/{name}", "Value": self.values[name]} for name in names[at : at + 1]]
        return {"Parameters": page} | ({"NextToken": str(at + 1)} if at + 1 < len(names) else {})

    def close(self):
        pass


@pytest.fixture
def ssm():
    return Ssm(SERPER_API_KEY="k", SEARCH_PRICES="serper=0.002")


@pytest.fixture
def product(start, ssm):
    return start(seams={"aws": ssm}, SEARCH_SECRETS_PATH="/searchport/test")


async def cost(product, query):
    return (await product.json("search", query=query))["cost_usd"]


async def test_calls_that_arrive_together_read_the_parameters_once(product, ssm):
    assert await asyncio.gather(*(cost(product, query) for query in "abc")) == [0.002] * 3
    assert ssm.reads == len(ssm.values)


async def test_a_running_instance_keeps_its_last_good_settings(product, ssm, caplog):
    await cost(product, "a")
    ssm.values["SEARCH_PRICES"] = "serper=$0.0005x"
    await asyncio.sleep(REFRESH_SECONDS * 1.25)
    assert await cost(product, "b") == 0.002 and "SEARCH_PRICES" in caplog.text
    ssm.values["SEARCH_PRICES"], ssm.fails = "serper=0.003", True
    await asyncio.sleep(REFRESH_SECONDS * 1.25)
    assert await cost(product, "c") == 0.002
    ssm.fails = False
    await asyncio.sleep(20)
    assert await cost(product, "d") == 0.003


async def test_without_its_parameters_an_instance_does_not_search_keyless(product, ssm, web):
    ssm.fails = True
    assert "SSM" in await product.error("search", query="x") and not web.requests
