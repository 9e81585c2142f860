"""The fetcher's own transport, against a TLS server on loopback."""

import asyncio
import ssl
from contextlib import aclosing, suppress
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from searchport.errors import PageError
from searchport.pages.fetch.client import Fetcher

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


@pytest.fixture
def tls(tmp_path, monkeypatch):
    certificate = tmp_path / "a.pem"
    certificate.write_bytes(self_signed("a.example"))
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate)
    return context


async def test_each_name_on_one_address_gets_its_own_certificate_check_and_no_proxy(tls, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "http://127.0.0.1:9")
    server = await asyncio.start_server(keep_answering, "127.0.0.1", 0, ssl=tls)
    port = server.sockets[0].getsockname()[1]
    async with server, aclosing(Fetcher(frozenset({"a.example", "b.example"}), loopback)) as fetcher:
        assert (await fetcher.get(f"https://a.example:{port}/", timeout=10)).body == b"hi"
        with pytest.raises(PageError, match="TLS failed"):
            await fetcher.get(f"https://b.example:{port}/", timeout=10)
