"""Tidying, comparing and filtering URLs."""

import re
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import parse_qs, quote, unquote, urlsplit, urlunsplit

MAX_URL_CHARS = 8000
LOOPBACK_HOSTS = ("127.0.0.1", "localhost", "::1")

# Only names that never select content: `ref`, `source` and `si` do on some sites.
_TRACKING = re.compile(
    r"(?:utm_\w+|gclid|gclsrc|gbraid|wbraid|dclid|gad_source|gad_campaignid|srsltid|fbclid|msclkid|msockid|yclid"
    r"|twclid|ttclid|igshid|igsh|mc_cid|mc_eid|_hsenc|_hsmi|mkt_tok|_ga|_gl|ref_src)(?:=|$)",
    re.IGNORECASE,
)
_GOOGLE = r"https?://(?:www\.)?google\.(?:com?\.)?[a-z]{2,3}"
# Google's encrypted redirects, and its plain ones, which hold their target.
_GOTO = re.compile(rf"{_GOOGLE}/(?:goto\?|url\?(?:.*&)?(?:q|url)=CAES)", re.IGNORECASE)
_GOOGLE_WRAPPER = re.compile(rf"{_GOOGLE}/url\?", re.IGNORECASE)
# Other engines' redirects that hide their target.
_OPAQUE = re.compile(r"https?://(?:www\.|m\.)?(?:baidu|so|sogou)\.com/link\?", re.IGNORECASE)
_AD = re.compile(
    rf"{_GOOGLE}/aclk\?|https?://(?:[\w-]+\.)*(?:googleadservices\.com/pagead/|doubleclick\.net/(?:ddm|pcs|searchads)/"
    r"|bing\.com/acli?c?k\?|duckduckgo\.com/y\.js|baidu\.com/baidu\.php\?|search\.brave\.com/a/redirect)",
    re.IGNORECASE,
)
_NOT_IN_A_URL = re.compile(r'[\s<>"\x00-\x1f\x7f-\x9f\u200b-\u200f\u202a-\u202e\u2066-\u2069\U000e0000-\U000e007f]')
_HOST = re.compile(r"(?:[a-z0-9_](?:[a-z0-9_-]{0,61}[a-z0-9])?\.)*[a-z0-9][a-z0-9-]{0,62}")
# As in www.example.com, m.example.com and en.m.wikipedia.org.
_MIRROR_LABEL = re.compile(r"^(?:www|m|mobile)\.(?=.+\.)|(?<=\.)m\.(?=wiki)")
# What may stand before the domain in a filter: an operator, a scheme and a wildcard.
_BEFORE_DOMAIN = re.compile(r"^(?:-?site:)?(?:[a-z]+://)?(?:\*?\.)?")
_QUOTES = "\"'<>"
_INDEX_FILE = re.compile(r"/index\.(?:html?|php)$")
_PAGE_EXTENSION = re.compile(r"\.(?:html?|php|aspx?|md)")
_VIDEO = re.compile(r"(?:youtube\.com/(?:watch\?(?:.*&)?v=|live/|shorts/|embed/)|youtu\.be/)([\w-]{11})")


def tidy(url: str) -> str:
    """A web link without tracking parameters and otherwise as it came, or "" when it is not a web link."""
    # Encoding drops lone surrogates, which JSON can carry and UTF-8 cannot.
    url = url.strip().encode(errors="ignore").decode()
    url = _NOT_IN_A_URL.sub(lambda match: quote(match[0]), url)
    if len(url) > MAX_URL_CHARS or not url.lower().startswith(("http://", "https://")) or not host(url):
        return ""
    if "?" not in url:
        return url
    parts = urlsplit(url)
    if _GOOGLE_WRAPPER.match(url) and not is_goto(url):
        fields = parse_qs(parts.query)
        targets = fields.get("q") or fields.get("url") or [""]
        return tidy(targets[0]) or url
    # Split by hand: parsing and encoding the query again would change signed and oddly encoded links.
    pairs = parts.query.split("&")
    kept = [pair for pair in pairs if not _TRACKING.match(pair)]
    if kept == pairs:
        return url
    return urlunsplit(parts._replace(query="&".join(kept)))


@lru_cache(maxsize=2048)
def host(url: str) -> str:
    """The host in lower-case ASCII, or "" when there is none."""
    try:
        name = (urlsplit(url).hostname or "").rstrip(".")
        if name.isascii():
            return name
        return name.encode("idna").decode()
    except ValueError:
        return ""


def bracketed(name: str) -> str:
    """A host as it stands in a URL."""
    return f"[{name}]" if ":" in name else name


def domain(text: str) -> str:
    """The domain that a host, a URL or a pattern such as `*.example.com` names, or "" when it names none."""
    text = text.strip().strip(_QUOTES).lower()
    name = host("//" + _BEFORE_DOMAIN.sub("", text))
    if name.count(".") > 1:
        name = name.removeprefix("www.")
    if len(name) > 253 or not _HOST.fullmatch(name):
        return ""
    return name


def within(name: str, domains: tuple[str, ...]) -> bool:
    """Whether a host is one of the domains, or under one."""
    return any(name == each or name.endswith(f".{each}") for each in domains)


def domain_filter(text: str) -> str:
    """One spelling of an entry of `include_domains` or `exclude_domains`, or "" when the text names no domain.

    An entry is a domain, or a domain and a path prefix: `https://www.docs.example/guide/?v=2` gives
    `docs.example/guide/`.
    """
    name = domain(text)
    if not name:
        return ""
    address = text.strip().strip(_QUOTES)
    address = re.split(r"[?#]", address, maxsplit=1)[0]
    address = address.split("://", maxsplit=1)[-1]
    path = "/" + address.partition("/")[2].rstrip("*")
    path = _INDEX_FILE.sub("/", path)
    if path == "/":
        return name
    # Escaped, so that an entry stays one word inside a `site:` operator.
    return name + quote(path, safe="%/@+=", errors="ignore")


def split_filter(entry: str) -> tuple[str, str]:
    """The domain and the path prefix of an entry made by `domain_filter`. The prefix starts with "/" or is empty."""
    name, slash, path = entry.partition("/")
    return name, slash + path


def matches_filter(url: str, entries: Iterable[str]) -> bool:
    """Whether the URL is on the domain of any entry, or on a subdomain of it, and under that entry's path."""
    name = host(url)
    for entry in entries:
        wanted, prefix = split_filter(entry)
        if within(name, (wanted,)) and _is_under(urlsplit(url).path, prefix):
            return True
    return False


def _is_under(path: str, prefix: str) -> bool:
    """`/guide` and `/guide/` both cover `/guide`, `/guide.html` and `/guide/start`, but not `/guidelines`."""
    path = unquote(path).casefold()
    prefix = unquote(prefix).casefold().rstrip("/")
    if not path.startswith(prefix):
        return False
    # A prefix such as `/blog/2024-` is meant to end inside a name.
    if prefix.endswith(("-", "_", ".")):
        return True
    rest = path.removeprefix(prefix)
    return not rest or rest.startswith("/") or bool(_PAGE_EXTENSION.fullmatch(rest))


def site(name: str) -> str:
    """A host without the labels that only pick a layout."""
    return _MIRROR_LABEL.sub("", name)


def canonical(url: str) -> str:
    """The same text for every spelling of one page's address. It is a key, not a link."""
    parts = urlsplit(url)
    _, colon, port = parts.netloc.rpartition(":")
    if not colon or not port.isdecimal() or port in ("80", "443"):
        port = ""
    path = unquote(parts.path).rstrip("/")
    path = _INDEX_FILE.sub("", path).rstrip("/")
    pairs = [pair for pair in parts.query.split("&") if pair and not _TRACKING.match(pair)]
    query = "&".join(sorted(pairs))
    # In a single-page app the fragment is the page.
    route = ""
    if parts.fragment.startswith(("/", "!")):
        route = parts.fragment
    return f"{site(host(url))}:{port}{path}?{query}#{route}"


def video_id(url: str) -> str:
    """The id of the YouTube video at this address, or "". YouTube serves one video under many addresses."""
    if site(host(url)) not in ("youtube.com", "youtu.be"):
        return ""
    match = _VIDEO.search(url)
    return match[1] if match else ""


def is_goto(url: str) -> bool:
    """Whether this is one of Google's redirects, which only Serper can resolve."""
    return bool(_GOTO.match(url))


def is_redirect(url: str) -> bool:
    """Whether the link hides its target."""
    return is_goto(url) or bool(_OPAQUE.match(url))


def is_ad(url: str) -> bool:
    """Whether the link is a search engine's advertisement."""
    return bool(_AD.match(url))
