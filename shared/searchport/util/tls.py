"""One TLS context for all of a process's connections, since loading the certificates takes about 20 ms."""

import os
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import ssl


def tls_context() -> "ssl.SSLContext":
    """Raises `OSError` if `SSL_CERT_FILE` cannot be read."""
    return _context_for(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"))


@cache
def _context_for(cert_file: str | None, cert_dir: str | None) -> "ssl.SSLContext":
    """httpx reads the two variables itself. They are arguments so that a change to them takes effect."""
    import httpx

    return httpx.create_ssl_context()
