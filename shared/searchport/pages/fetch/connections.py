"""Sending one request: to an address that the guard has checked or through the environment's proxy, a few a host."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from urllib.request import getproxies_environment, proxy_bypass_environment  # type: ignore[attr-defined]

import httpx

from searchport.errors import PageError, PageFailure
from searchport.pages.fetch.visit import Hop
from searchport.util.tls import tls_context

MAX_REQUESTS_PER_HOST = 4
_SECONDS_BEFORE_NEXT_ADDRESS = 3
_UNLIMITED = httpx.Limits(max_connections=None)


class Connections:
    """Uses httpx's transports without its client, which would keep cookies between fetches and log URLs."""

    def __init__(self, transport: httpx.AsyncBaseTransport | None) -> None:
        """A given `transport` stands for the network, so no proxy is used with it."""
        self._direct = transport
        self._proxy_settings: dict[str, str] = {}
        if transport is None:
            self._proxy_settings = getproxies_environment()
        self._proxies: dict[str, httpx.AsyncBaseTransport] = {}
        self._slots: dict[str, asyncio.Semaphore] = {}
        self._users: Counter[str] = Counter()

    @asynccontextmanager
    async def slot(self, host: str) -> AsyncIterator[None]:
        """Waits until the host has room for one more request."""
        slots = self._slots.setdefault(host, asyncio.Semaphore(MAX_REQUESTS_PER_HOST))
        self._users[host] += 1
        try:
            async with slots:
                yield
        finally:
            self._users[host] -= 1
            if not self._users[host]:
                del self._users[host]
                del self._slots[host]

    def is_proxied(self, hop: Hop) -> bool:
        """Whether `HTTPS_PROXY` or `HTTP_PROXY` applies, and `NO_PROXY` does not."""
        if hop.scheme not in self._proxy_settings:
            return False
        return not proxy_bypass_environment(f"{hop.host}:{hop.port}", self._proxy_settings)

    async def send(self, hop: Hop, addresses: list[str], headers: dict[str, str]) -> httpx.Response:
        """The response, with its body still to be read. `addresses` are tried in order."""
        if self.is_proxied(hop):
            return await self._send_through_proxy(hop, headers)
        if self._direct is None:
            self._direct = httpx.AsyncHTTPTransport(verify=tls_context(), limits=_UNLIMITED)
        failures = []
        for address in addresses:
            request = _request(hop, address, headers)
            request.extensions["sni_hostname"] = hop.host
            if address != addresses[-1]:
                request.extensions["timeout"] = {"connect": _SECONDS_BEFORE_NEXT_ADDRESS}
            try:
                return await self._direct.handle_async_request(request)
            except (httpx.ConnectError, httpx.ConnectTimeout) as error:
                failures.append(error)
        # The last failure is often only a missing IPv6 route.
        raise failures[0]

    async def aclose(self) -> None:
        if self._direct:
            await self._direct.aclose()
        for proxy in self._proxies.values():
            await proxy.aclose()

    async def _send_through_proxy(self, hop: Hop, headers: dict[str, str]) -> httpx.Response:
        """A proxy is given the site's name, since its own rules go by name and many refuse a bare address."""
        variable = f"{hop.scheme.upper()}_PROXY"
        if hop.scheme not in self._proxies:
            self._proxies[hop.scheme] = _proxy_transport(variable, self._proxy_settings[hop.scheme])
        try:
            return await self._proxies[hop.scheme].handle_async_request(_request(hop, hop.host, headers))
        except httpx.ProxyError:
            message = f"the proxy in {variable} refused to connect to the site"
        except httpx.ConnectError as error:
            if is_tls_failure(error):
                raise
            message = f"could not connect to the proxy in {variable}"
        raise PageError(PageFailure.UNREACHABLE, message, try_reader=True)


def is_tls_failure(error: Exception) -> bool:
    """httpx has no class for it."""
    return "SSL" in str(error)


def _proxy_transport(variable: str, url: str) -> httpx.AsyncBaseTransport:
    if "://" not in url:
        url = f"http://{url}"
    try:
        return httpx.AsyncHTTPTransport(proxy=url, verify=tls_context(), limits=_UNLIMITED)
    except (ValueError, ImportError, httpx.InvalidURL):
        # The value is not quoted, since it may hold a password.
        raise PageError(PageFailure.UNREACHABLE, f"{variable} must be the URL of an http or https proxy") from None


def _request(hop: Hop, host: str, headers: dict[str, str]) -> httpx.Request:
    url = httpx.URL(scheme=hop.scheme, host=host, port=hop.port, raw_path=hop.target.encode())
    return httpx.Request("GET", url, headers=headers)
