"""Reading an HTTP body of unknown size."""

import zlib
from collections.abc import AsyncIterable
from typing import TYPE_CHECKING, Protocol, cast

if TYPE_CHECKING:
    import httpx

# Brotli is undone too, since some servers send it unasked. It is not asked for, so that its library is seldom loaded.
ACCEPT_ENCODING = "gzip"
_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS


class BodyTooLarge(Exception):
    """The body is longer than the limit. `start` is the part of it that fits."""

    def __init__(self, start: bytes) -> None:
        super().__init__()
        self.start = start


class _Decompressor(Protocol):
    @property
    def eof(self) -> bool: ...

    def decompress(self, data: bytes, /, max_length: int) -> bytes: ...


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
        return zlib.decompressobj(_GZIP_OR_ZLIB)
    if coding == "br":
        return _Brotli()
    return None
