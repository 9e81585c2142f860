"""The fetcher's own transport, against a TLS server and a proxy on loopback."""

import asyncio
import os
import ssl
import time
from contextlib import aclosing, suppress
from datetime import UTC, datetime, timedelta
from unittest.mock import Mock

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from searchport.errors import PageError
from searchport.pages.fetch.client import Fetcher
from searchport.providers.exchange import Http
from searchport.routing.transport import Transport

pytestmark = pytest.mark.real_time


def self_signed(host):
    key, now, pem = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC), serialization.Encoding.PEM
    name = x509.Name.from_rfc4514_string(f"CN={host}")
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName(host)]), critical=False)
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return builder.sign(key, hashes.SHA256()).public_bytes(pem) + secret


async def keep_answering(reader, writer):
    with suppress(asyncio.IncompleteReadError, OSError):
        while await reader.readuntil(b"\r\n\r\n"):
            writer.write(b"HTTP/1.1 200 OK\r\nConnection: keep-alive\r\nContent-Length: 2\r\n\r\nhi")
    writer.transport.abort()


async def loopback(host, port):
    return ["127.0.0.1"]


@pytest.fixture(autouse=True)
def no_inherited_proxy(monkeypatch):
    for name in list(os.environ):
        if name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)


@pytest.fixture
def tls(tmp_path, monkeypatch):
    certificate = tmp_path / "a.pem"
    certificate.write_bytes(self_signed("a.example"))
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate)
    return context


async def test_each_name_on_one_address_gets_its_own_certificate_check(tls):
    server = await asyncio.start_server(keep_answering, "127.0.0.1", 0, ssl=tls)
    port = server.sockets[0].getsockname()[1]
    async with server, aclosing(Fetcher(frozenset({"a.example", "b.example"}), loopback)) as fetcher:
        assert (await fetcher.get(f"https://a.example:{port}/", timeout=10)).body == b"hi"
        with pytest.raises(PageError, match="TLS failed"):
            await fetcher.get(f"https://b.example:{port}/", timeout=10)


class Proxy:
    """Records what it is asked for, and never dials it: it answers by itself, inside a tunnel too."""

    def __init__(self, tls):
        self.tls = tls
        self.asked = []
        self.answer = b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nhi"
        self.tunnel = b"HTTP/1.1 200 OK\r\n\r\n"

    async def serve(self, reader, writer):
        with suppress(asyncio.IncompleteReadError, OSError):
            head = await reader.readuntil(b"\r\n\r\n")
            self.asked.append(head.decode().partition(" HTTP/")[0])
            if head.startswith(b"CONNECT"):
                writer.write(self.tunnel)
                await writer.start_tls(self.tls)
                await reader.readuntil(b"\r\n\r\n")
            writer.write(self.answer)
            await writer.drain()
        writer.close()


@pytest.fixture
async def proxy(tls, monkeypatch):
    proxy = Proxy(tls)
    async with await asyncio.start_server(proxy.serve, "127.0.0.1", 0) as server:
        address = f"127.0.0.1:{server.sockets[0].getsockname()[1]}"
        monkeypatch.setenv("HTTPS_PROXY", f"http://{address}")
        monkeypatch.setenv("http_proxy", address)
        yield proxy


async def names(host, port):
    return {"a.example": ["93.184.216.34"], "b.example": ["93.184.216.34"], "inside.example": ["10.0.0.1"]}.get(host)


async def through_proxy(url, private=()):
    async with aclosing(Fetcher(frozenset(private), names)) as fetcher:
        return (await fetcher.get(url, timeout=10)).body


async def test_the_environments_proxy_is_used_and_the_sites_certificate_is_still_checked(proxy):
    assert await through_proxy("https://a.example/page") == b"hi"
    assert await through_proxy("http://a.example/page") == b"hi"
    with pytest.raises(PageError, match="TLS failed"):
        await through_proxy("https://b.example/")
    assert proxy.asked == ["CONNECT a.example:443", "GET http://a.example/page", "CONNECT b.example:443"]


async def test_the_guard_applies_to_every_hop_behind_a_proxy(proxy):
    proxy.answer = b"HTTP/1.1 302 Found\r\nLocation: http://inside.example/\r\nContent-Length: 0\r\n\r\n"
    for url in ("https://a.example/", "http://inside.example/"):
        with pytest.raises(PageError, match="not a public address"):
            await through_proxy(url)
    with pytest.raises(PageError, match="unknown host"):
        await through_proxy("http://unknown.example/")
    assert proxy.asked == ["CONNECT a.example:443"]


async def test_an_allowed_private_name_may_be_known_to_the_proxy_alone(proxy):
    assert await through_proxy("http://wiki.example/", private=["wiki.example"]) == b"hi"


async def test_no_proxy_sends_a_host_directly(proxy, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "other.example, .a.example")
    server = await asyncio.start_server(keep_answering, "127.0.0.1", 0)
    port = server.sockets[0].getsockname()[1]
    async with server, aclosing(Fetcher(frozenset({"a.example"}), loopback)) as fetcher:
        assert (await fetcher.get(f"http://a.example:{port}/", timeout=10)).body == b"hi"
    assert proxy.asked == []


async def test_a_proxy_that_fails_is_named_without_its_address(proxy, monkeypatch):
    proxy.tunnel = b"HTTP/1.1 407 Proxy Authentication Required\r\nContent-Length: 0\r\n\r\n"
    with pytest.raises(PageError, match="the proxy in HTTPS_PROXY refused"):
        await through_proxy("https://a.example/")
    monkeypatch.setenv("HTTPS_PROXY", "gopher://me:hunter2@127.0.0.1")
    with pytest.raises(PageError, match=r"^HTTPS_PROXY must be the URL of an http or https proxy$"):
        await through_proxy("https://a.example/")


async def test_pages_and_providers_share_one_load_of_the_certificates(tls, monkeypatch):
    loads = Mock(wraps=ssl.create_default_context)
    monkeypatch.setattr(ssl, "create_default_context", loads)
    server = await asyncio.start_server(keep_answering, "127.0.0.1", 0)
    url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/"
    fetcher = Fetcher(frozenset({"127.0.0.1"}), loopback)
    async with server, aclosing(fetcher), aclosing(Transport(None, time.time)) as providers:
        await fetcher.get(url, timeout=10)
        await providers.send(Http("GET", url), timeout=10)
    assert loads.call_count == 1
