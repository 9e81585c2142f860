"""Which URLs and addresses may be read, and which may be shown to another service."""

import asyncio
import re
import socket
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import quote, unquote, urlsplit, urlunsplit

from searchport.errors import BadInput, PageError, PageFailure
from searchport.util import urls
from searchport.util.text import safe

# Gives the IP addresses of a host and port.
Resolver = Callable[[str, int], Awaitable[list[str]]]

PORTS = {"http": 80, "https": 443}
_LOOKUP_SECONDS = 8

# The pairs of marks that people and models put around a URL.
_WRAPPERS = {"<>", '""', "''", "``", "“”", "‘’", "«»", "()"}
_MARKDOWN_LINK = re.compile(r'!?\[.*?\]\((.+?)(?: "[^"]*")?\)')
_WEB_SCHEME = re.compile(r"(https?):/*|//", re.IGNORECASE)
# Digits after the colon are a port, as in example.com:8080.
_OTHER_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))", re.IGNORECASE)
_HOST_NAME = re.compile(r"[a-z0-9_-]{1,63}(?:\.[a-z0-9_-]{1,63})*")
_USERINFO_CHARACTERS = "%:!$&'()*+,;="
_PATH_CHARACTERS = "%/:@!$&'()*+,;=?[]"
# Matched anywhere in the URL: signed links also sit in paths and inside other links.
_SECRET_NAME = re.compile(
    r"(?:(?:sig|signature|hmac|token|jwt|secret|credentials?|auth|authorization|passwd|password|pwd|session|ticket"
    r"|sess(?:ion)?[_-]?id|(?:api|access|auth|secret|private|app|rl|resource)key|key[_-]?id)"
    r"|(?<![a-z])(?:key|sign|pass|sid|appid|expires?|verify))[_\d]{0,4}(?:\[\w{0,20}\])?=[^&]|\bcode=[^&]{16}",
    re.IGNORECASE,
)
# Signatures go under any name, so their shape counts too: a JWT, or a long value of mixed letters and digits.
_SECRET_VALUE = re.compile(
    r"eyJ[\w-]{8}[\w-]{0,2000}+\.eyJ|[?&][\w.-]{1,40}=(?=[\w-]{0,31}\d)(?=[\w-]{0,31}[a-zA-Z])[\w-]{32}"
)

_NAT64 = ip_network("64:ff9b::/96")
_IPV6_UNICAST = ip_network("2000::/3")
# `is_global` passes these in some or all versions of Python. The last is Azure's host agent.
_NOT_PUBLIC = tuple(map(ip_network, ("192.0.0.0/24", "192.88.99.0/24", "2001::/23", "3fff::/20", "168.63.129.16")))


def clean_url(raw: str) -> str:
    """One ASCII spelling of a web URL as a person or a model typed it, without its fragment.

    Raises `BadInput` for anything that is not an http(s) URL. One with no scheme is taken to be https.
    """
    url = _unwrapped(_within_limit(raw.strip()))
    web_scheme = _WEB_SCHEME.match(url)
    if web_scheme:
        scheme = web_scheme[1] or "https"
        url = f"{scheme}://{url[web_scheme.end() :]}"
    elif _OTHER_SCHEME.match(url):
        raise BadInput("url must start with http:// or https://")
    else:
        url = f"https://{url}"
    try:
        return _within_limit(_normalised(url))
    except ValueError:
        raise BadInput("url has no valid host or port; it should look like https://example.com/page") from None


def _within_limit(url: str) -> str:
    if len(url) > urls.MAX_URL_CHARS:
        raise BadInput(f"url is longer than {urls.MAX_URL_CHARS:,} characters")
    return url


def _unwrapped(raw: str) -> str:
    """The URL inside any quotation marks, brackets or Markdown link."""
    url = safe(raw).replace("\n", "").strip()
    while True:
        if url[:1] + url[-1:] in _WRAPPERS:
            url = url[1:-1].strip()
            continue
        link = url.endswith(")") and _MARKDOWN_LINK.fullmatch(url)
        if not link:
            return url
        url = link[1].strip()


def _normalised(url: str) -> str:
    # Browsers, and so paid readers, take a backslash for a slash; all must agree on where the host ends.
    front, mark, query = url.partition("#")[0].partition("?")
    parts = urlsplit(front.replace("\\", "/") + mark + query)

    netloc = urls.bracketed(clean_host(parts.hostname or ""))
    userinfo = parts.netloc.rpartition("@")[0]
    if userinfo:
        netloc = f"{quote(userinfo, _USERINFO_CHARACTERS)}@{netloc}"
    if parts.port not in (None, PORTS[parts.scheme]):
        netloc += f":{parts.port}"
    path = quote(parts.path or "/", _PATH_CHARACTERS)
    query = quote(parts.query, _PATH_CHARACTERS)
    return urlunsplit((parts.scheme, netloc, path, query, ""))


def clean_host(host: str) -> str:
    """One spelling of a name or an IP address. Raises `ValueError` for anything else."""
    if ":" in host:
        return str(IPv6Address(host.strip("[]").partition("%")[0]))
    host = unquote(host)
    if not host.isascii():
        # The standard library's codec is the 2003 one, which turns faß.de into another site.
        import idna

        host = idna.encode(host, uts46=True).decode()
    host = host.lower().removesuffix(".")
    if len(host) > 253 or not _HOST_NAME.fullmatch(host):
        raise ValueError("not a host name")
    with suppress(OSError):
        # An IPv4 address may also be spelt as one number, in octal or hexadecimal, or with parts left out.
        return socket.inet_ntoa(socket.inet_aton(host))
    return host


def allowed_hosts(names: Iterable[str]) -> frozenset[str]:
    """The entries of `SEARCH_PRIVATE_HOSTS`, in the spelling that cleaned URLs have."""
    try:
        return frozenset(map(clean_host, names))
    except ValueError:
        raise BadInput("SEARCH_PRIVATE_HOSTS takes host names and IP addresses") from None


def has_login(url: str) -> bool:
    return "@" in urlsplit(url).netloc


def carries_secret(url: str) -> bool:
    """Whether the URL seems to hold a login, a token or a signature, and so must not be shown to another service."""
    if has_login(url):
        return True
    # Tracking parameters look like signatures, and give access to nothing.
    text = unquote(urls.tidy(url) or url)
    return bool(_SECRET_NAME.search(text) or _SECRET_VALUE.search(text))


def is_public(address: IPv4Address | IPv6Address) -> bool:
    """Whether the address is that of one machine on the public internet."""
    if isinstance(address, IPv6Address):
        embedded = _embedded_ipv4(address)
        if embedded is not None:
            return is_public(embedded)
        if address not in _IPV6_UNICAST:
            return False
    if not address.is_global or address.is_multicast:
        return False
    return not any(address in network for network in _NOT_PUBLIC)


def _embedded_ipv4(address: IPv6Address) -> IPv4Address | None:
    """The IPv4 address that a translator or a tunnel would deliver to."""
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour


async def system_resolver(host: str, port: int) -> list[str]:
    answers = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
    return [str(answer[4][0]) for answer in answers]


async def checked_addresses(host: str, port: int, resolver: Resolver, *, allow_private: bool) -> list[str]:
    """The addresses that may be dialled for a cleaned host, IPv4 first because Lambda has no IPv6."""
    try:
        addresses = [ip_address(host)]
    except ValueError:
        answers = await _look_up(host, port, resolver)
        addresses = [ip_address(answer) for answer in dict.fromkeys(answers)]
    if not allow_private and not all(map(is_public, addresses)):
        raise PageError(
            PageFailure.REFUSED,
            f"refused: {host} is not a public address (the owner can allow it in SEARCH_PRIVATE_HOSTS)",
        )
    return [str(address) for address in sorted(addresses, key=lambda address: address.version)]


async def _look_up(host: str, port: int, resolver: Resolver) -> list[str]:
    try:
        async with asyncio.timeout(_LOOKUP_SECONDS):
            answers = await resolver(host, port)
    except TimeoutError:
        raise PageError(PageFailure.TIMEOUT, f"timed out looking up {host}") from None
    except OSError:
        answers = []
    if not answers:
        raise PageError(PageFailure.UNREACHABLE, f"unknown host: {host} could not be found; check its spelling")
    return answers
