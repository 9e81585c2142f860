"""Reading an HTTP body of unknown size."""

import zlib
from collections.abc import AsyncIterable
from typing import TYPE_CHECKING, Protocol, cast

if TYPE_CHECKING:
    import httpx

# Brotli is undone too, since some servers send it unasked. It is not asked for, so that its library is seldom loaded.
ACCEPT_ENCODING = "gzip"
_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS
_GZIP_MAGIC = b"\x1f\x8b"
# Each member costs a copy of the rest of its chunk.
_MAX_GZIP_MEMBERS = 10_000


class BodyTooLarge(Exception):
    """The body is longer than the limit. `start` is the part of it that fits."""

    def __init__(self, start: bytes) -> None:
        super().__init__()
        self.start = start


class _Decompressor(Protocol):
    @property
    def eof(self) -> bool: ...

    def decompress(self, data: bytes, /, max_length: int) -> bytes: ...


class _Gzip:
    """zlib stops after one member, but a body may be several in a row. Anything else that follows is ignored."""

    def __init__(self) -> None:
        self._member = zlib.decompressobj(_GZIP_OR_ZLIB)
        self._members = 1

    @property
    def eof(self) -> bool:
        return self._member.eof

    def decompress(self, data: bytes, /, max_length: int) -> bytes:
        decoded = bytearray(self._member.decompress(data, max_length))
        while self._member.eof and len(decoded) < max_length and self._member.unused_data.startswith(_GZIP_MAGIC):
            self._members += 1
            if self._members > _MAX_GZIP_MEMBERS:
                raise zlib.error("the gzip data has too many members")
            rest = self._member.unused_data
            self._member = zlib.decompressobj(_GZIP_OR_ZLIB)
            decoded += self._member.decompress(rest, max_length - len(decoded))
        return bytes(decoded)


class _Brotli:
    """Brotli behind the interface of zlib's decompressor, its error included."""

    def __init__(self) -> None:
        import brotli

        self._decompressor = brotli.Decompressor()
        self._error: type[Exception] = brotli.error

    @property
    def eof(self) -> bool:
        return bool(self._decompressor.is_finished())

    def decompress(self, data: bytes, /, max_length: int) -> bytes:
        try:
            return bytes(self._decompressor.process(data, output_buffer_limit=max_length))
        except self._error:
            raise zlib.error("the Brotli data is damaged") from None


async def read_body(response: "httpx.Response", limit: int) -> bytes:
    """The decoded body. Raises `BodyTooLarge` past `limit` bytes, and `zlib.error` when it does not decompress.

    httpx decompresses each network chunk whole, which lets 64 KB become 64 MB before any limit applies.
    """
    decompressor = _decompressor(response.headers.get("content-encoding", ""))
    body = bytearray()
    received = 0
    async for chunk in cast(AsyncIterable[bytes], response.stream):
        received += len(chunk)
        if decompressor:
            body += decompressor.decompress(chunk, limit + 1 - len(body))
        else:
            body += chunk
        if received > limit or len(body) > limit:
            del body[limit:]
            raise BodyTooLarge(bytes(body))
    if decompressor and received and not decompressor.eof:
        raise zlib.error("the compressed data ends early")
    return bytes(body)


def _decompressor(content_encoding: str) -> _Decompressor | None:
    coding = content_encoding.strip().lower()
    if coding in ("gzip", "x-gzip", "deflate"):
        return _Gzip()
    if coding == "br":
        return _Brotli()
    return None
