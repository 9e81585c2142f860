"""Which addresses belong to a crawl, and which of them are the same page."""

import posixpath
import re
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import lru_cache
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from searchport.crawl.plan import CrawlPlan
from searchport.errors import BadInput
from searchport.pages.fetch.guard import clean_url
from searchport.util import urls

# The sitemap protocol's own limit.
_MAX_URL_CHARS = 2048
_FILE_NAME = re.compile(
    r".*\.(?:[sx]?html?|php\d?|aspx?|jsp|cfm|cgi|mdx?|rst|txt|xml|json|pdf|docx?|xlsx?|pptx?|csv|epub|gz)",
    re.IGNORECASE,
)
# Nothing with one of these endings can be read as a page, so no request is spent on it.
_NOT_A_PAGE = re.compile(
    r"\.(?:png|jpe?g|gif|svgz?|webp|avif|ico|bmp|tiff?|css|woff2?|ttf|otf|eot|mp[34]|m4[av]|mov|avi|mkv|webm|og[gv]"
    r"|wav|flac|zip|tar|t?gz|bz2|xz|zst|7z|rar|exe|msi|dmg|pkg|deb|rpm|apk|iso|whl|jar|wasm)$",
    re.IGNORECASE,
)
# Under any name but a server's own, only a long value counts: `session=3` may as well be a conference's.
_SESSION_ID = re.compile(
    r"[;?&](?:(?:jsessionid|phpsessid|aspsessionid\w*)=[^;&?/]*"
    r"|\w{0,20}sess(?:ion)?(?:[_-]?id)?=[^;&?/]{16,}"
    r"|(?:s|sid|oscsid|zenid)=[0-9a-f]{32}\b)",
    re.IGNORECASE,
)


@lru_cache(maxsize=2048)
def page_key(url: str) -> str:
    """The same text for every spelling of one page's cleaned URL.

    Beyond what `urls.canonical` ignores, a crawl meets session ids, doubled slashes, dot segments, and the Markdown
    twin of a page, at its address plus `.md`, that `llms.txt` lists.
    """
    parts = urlsplit(url)
    path = _resolved(_SESSION_ID.sub("", parts.path)).removesuffix("/index.md").removesuffix(".md")
    # Latin-1 keeps every byte, so queries in an encoding other than UTF-8 stay apart.
    fields = parse_qsl(_SESSION_ID.sub("", f"&{parts.query}"), keep_blank_values=True, encoding="latin-1")
    query = urlencode(fields)
    return urls.canonical(f"{parts.scheme}://{parts.netloc}{path}?{query}")


def as_served(url: str) -> str:
    """A cleaned URL without dot segments, which could otherwise lead round a rule of robots.txt."""
    parts = urlsplit(url)
    path = re.sub("%2e", ".", parts.path, flags=re.IGNORECASE)
    if "/." not in path:
        return url
    resolved = _resolved(path)
    if path.endswith(("/", "/.", "/..")):
        resolved = resolved.rstrip("/") + "/"
    return parts._replace(path=resolved).geturl()


def path_pattern(entry: str) -> str:
    """An entry of `include_paths` or `exclude_paths` as a path prefix, or as a glob if it has a `*`.

    It may be typed without its first slash, as a whole URL, or as a simple regular expression such as `^/blog/.*`.
    """
    pattern = re.sub(r"^https?://[^/]*", "", entry.strip(), flags=re.IGNORECASE)
    pattern = pattern.partition("#")[0].removeprefix("^").removesuffix("$").removeprefix("./")
    pattern = re.sub(r"(?<=/)\.[*+]|^\.[*+]", "*", pattern).replace("\\.", ".")
    pattern = unquote(pattern)
    if pattern.startswith(("/", "*")):
        return pattern
    return f"/{pattern}"


@dataclass(frozen=True)
class Scope:
    """One host, and the paths on it that a crawl may read."""

    scheme: str
    # The host, with its port unless that is the scheme's own.
    authority: str
    folder: str
    include: tuple[str, ...]
    exclude: tuple[str, ...]

    @classmethod
    def of(cls, plan: CrawlPlan, start_url: str, folder: str) -> "Scope":
        """The scope of a crawl whose first address led, after its redirects, to `start_url`."""
        start = urlsplit(start_url)
        include = tuple(map(path_pattern, plan.include_paths))
        exclude = tuple(map(path_pattern, plan.exclude_paths))
        return cls(start.scheme, start.netloc, folder, include, exclude)

    @property
    def origin(self) -> str:
        return f"{self.scheme}://{self.authority}"

    @property
    def host(self) -> str:
        return urls.host(self.origin)

    def on_site(self, link: str) -> str | None:
        """A link as a cleaned URL on this origin, or None if it leads elsewhere or to something that is no page.

        Sites link to themselves with and without `www.`, and by either scheme, so those count as spellings.
        """
        try:
            parts = urlsplit(clean_url(urls.tidy(link.partition("#")[0])))
        except BadInput:
            return None
        if parts.netloc.removeprefix("www.") != self.authority.removeprefix("www."):
            return None
        if _NOT_A_PAGE.search(parts.path):
            return None
        url = as_served(parts._replace(scheme=self.scheme, netloc=self.authority).geturl())
        if len(url) > _MAX_URL_CHARS:
            return None
        return url

    def covers(self, url: str) -> bool:
        """Whether a cleaned URL is on the host, and under the folder or `include_paths`, and not excluded."""
        parts = urlsplit(url)
        if parts.netloc != self.authority:
            return False
        path = _resolved(unquote(parts.path))
        query = unquote(parts.query)
        if any(_matches(pattern, path, query) for pattern in self.exclude):
            return False
        if self.include:
            return any(_matches(pattern, path, query) for pattern in self.include)
        return f"{path}/".startswith(unquote(self.folder))


def start_folder(asked_url: str, start_url: str, links: Iterable[str]) -> str:
    """The folder of a crawl whose first address led to `start_url`, a page with these links.

    `/docs/intro.html` is in `/docs/`, and `/docs` means `/docs/`.
    """
    path = _SESSION_ID.sub("", urlsplit(start_url).path)
    parent, _, name = path.rpartition("/")
    if not name or _FILE_NAME.fullmatch(name):
        return f"{parent}/"
    # `/docs` often redirects to its first page, such as `/docs/intro`. With nothing under it, that is no folder.
    was_sent_one_down = parent == urlsplit(asked_url).path.rstrip("/")
    if was_sent_one_down and not any(f"{path}/" in link for link in links):
        return f"{parent}/"
    return f"{path}/"


def _resolved(path: str) -> str:
    """The path as a server reads it: with no dot segments, doubled slashes or final slash."""
    return posixpath.normpath("/" + path.lstrip("/"))


def _matches(pattern: str, path: str, query: str) -> bool:
    """A pattern that matches a folder covers all that is in it. Only `*` is special, and it matches slashes too."""
    spellings = [path, f"{path}/"]
    if query:
        spellings += [f"{path}?{query}", f"{path}/?{query}"]
    if "*" not in pattern:
        return any(spelling.startswith(pattern) for spelling in spellings)
    glob = re.sub(r"[?\[]", r"[\g<0>]", pattern).replace("/**/", "*/").rstrip("/")
    return any(fnmatchcase(spelling, glob) or fnmatchcase(spelling, f"{glob}/*") for spelling in spellings)
