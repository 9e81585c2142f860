"""Reading an HTTP body of unknown size."""

import zlib
from collections.abc import AsyncIterable
from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:
    import httpx

# The only coding that `read_body` undoes, so the only one to ask for.
ACCEPT_ENCODING = "gzip"
_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS


class BodyTooLarge(Exception):
    pass


async def read_body(response: "httpx.Response", limit: int) -> bytes:
    """The decoded body. Raises `BodyTooLarge` past `limit` bytes, and `zlib.error` when it does not inflate.

    httpx inflates each network chunk whole, which lets 64 KB become 64 MB before any limit applies.
    """
    coding = response.headers.get("content-encoding", "").strip().lower()
    inflater = zlib.decompressobj(_GZIP_OR_ZLIB) if coding in ("gzip", "x-gzip", "deflate") else None
    body = bytearray()
    received = 0
    async for chunk in cast(AsyncIterable[bytes], response.stream):
        received += len(chunk)
        body += inflater.decompress(chunk, limit + 1 - len(body)) if inflater else chunk
        if max(received, len(body)) > limit:
            raise BodyTooLarge
    if inflater and received and not inflater.eof:
        raise zlib.error("the compressed data ends early")
    return bytes(body)
