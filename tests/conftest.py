import ipaddress
import logging
import os
import socket

import pytest
from hypothesis import settings

from tests.support.product import Product, stored_text
from tests.support.virtual_time import VirtualLoop
from tests.support.web import Web, keys

pytest_plugins = ["tests.support.machine"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")

os.environ.update(
    AWS_EC2_METADATA_DISABLED="true",
    AWS_ACCESS_KEY_ID="test",
    AWS_SECRET_ACCESS_KEY="test",
    AWS_DEFAULT_REGION="us-east-1",
    AWS_ENDPOINT_URL="http://localhost:9",
)
os.environ.pop("AWS_PROFILE", None)


def pytest_configure(config):
    config.addinivalue_line("markers", "real_time: uses sockets or processes, so it cannot run on the virtual clock")


@pytest.fixture
def anyio_backend(request):
    """Async tests run on the virtual clock unless they are marked `real_time`."""
    if request.node.get_closest_marker("real_time"):
        return "asyncio"
    return "asyncio", {"loop_factory": VirtualLoop}


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    """Fails a test that looks up or dials anything but this machine."""
    connect, getaddrinfo = socket.socket.connect, socket.getaddrinfo

    def check(host):
        host = host.decode() if isinstance(host, bytes) else host
        try:
            local = host in (None, "localhost") or ipaddress.ip_address(host).is_loopback
        except ValueError:
            local = False
        if not local:
            pytest.fail(f"the test tried to reach {host}")

    def checked_connect(self, address):
        if isinstance(address, tuple):
            check(address[0])
        return connect(self, address)

    def checked_getaddrinfo(host, *args, **kwargs):
        check(host)
        return getaddrinfo(host, *args, **kwargs)

    monkeypatch.setattr(socket.socket, "connect", checked_connect)
    monkeypatch.setattr(socket, "getaddrinfo", checked_getaddrinfo)


@pytest.fixture
def web():
    return Web()


@pytest.fixture
async def start(web, tmp_path, caplog):
    """Starts instances that share one store. Afterwards, checks that no provider key got out of its header."""
    started = []
    caplog.set_level(logging.DEBUG, "searchport")

    def start(*providers, seams=None, **variables):
        started.append(Product(web, tmp_path, keys(*providers) | variables, **seams or {}))
        return started[-1]

    yield start
    for product in started:
        await product.runtime.aclose()
    seen = [reply.text for product in started for reply in product.replies]
    seen += [logging.Formatter().format(record) + repr(vars(record)) for record in caplog.get_records("call")]
    seen += [str(request.url) + request.content.decode() for request in web.requests]
    assert "canary-" not in "".join([*seen, stored_text(tmp_path)])
