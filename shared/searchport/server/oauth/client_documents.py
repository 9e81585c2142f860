"""Client ID Metadata Documents: a client's id is an https URL, and the document there stands for a registration.

Anyone can name any URL, so it is fetched through the address guard with no private host allowed and no redirect.
"""

import re
from contextlib import aclosing
from urllib.parse import unquote, urlsplit

from pydantic import AnyUrl, BaseModel, ValidationError

from searchport.api.resources import Resources
from searchport.errors import BadInput, PageError, PageFailure
from searchport.pages.fetch.client import Fetched, Fetcher
from searchport.pages.fetch.guard import clean_url, has_login, system_resolver
from searchport.pages.fetch.visit import Visit
from searchport.server.oauth.quota import DOCUMENT_FETCHES
from searchport.server.oauth.registrations import REDIRECT_RULE, Registration, may_redirect_to
from searchport.store.codec import load
from searchport.store.protocol import digest
from searchport.util.clock import DAY, HOUR, MINUTE

MAX_BYTES = 10_000
FETCH_SECONDS = 5
# A document is kept for its `max-age`, within these bounds.
LEAST_CACHE_SECONDS = 5 * MINUTE
MOST_CACHE_SECONDS = DAY
DEFAULT_CACHE_SECONDS = HOUR
_GROUP = "client-document"


class _Document(BaseModel):
    client_id: str
    client_name: str | None = None
    redirect_uris: list[AnyUrl]
    token_endpoint_auth_method: str | None = None
    # ChatGPT lists several here, and uses one that the server offers.
    token_endpoint_auth_methods_supported: list[str] | None = None

    @property
    def can_be_public(self) -> bool:
        if self.token_endpoint_auth_method in (None, "none"):
            return True
        return "none" in (self.token_endpoint_auth_methods_supported or ())


def names_a_document(client_id: str) -> bool:
    """The ids that registration gives out are never URLs."""
    return "://" in client_id


class ClientDocuments:
    def __init__(self, resources: Resources, contact: str | None) -> None:
        self._resources = resources
        self._store = resources.store
        self._contact = contact

    async def find(self, url: str, address: str) -> Registration:
        """The client with this id, for the visitor at this IP address. Raises `BadInput` with the cause."""
        _check_url(url)
        if item := await self._store.get(_GROUP, digest(url)):
            return load(Registration, item.value)

        await DOCUMENT_FETCHES.take(self._store, self._resources.clock, address)
        fetched = await self._fetch(url)
        client = _read_document(url, fetched.body)
        seconds = _cache_seconds(fetched.headers.get("cache-control", ""))
        await self._store.put(_GROUP, digest(url), client.stored_form(), seconds)
        return client

    async def _fetch(self, url: str) -> Fetched:
        resolver = self._resources.resolver or system_resolver
        fetcher = Fetcher(frozenset(), resolver, self._resources.transport, self._contact)
        visit = Visit(max_redirects=0)
        try:
            async with aclosing(fetcher):
                return await fetcher.get_bytes(
                    url, max_bytes=MAX_BYTES, timeout=FETCH_SECONDS, accept="application/json", visit=visit
                )
        except PageError as error:
            # The guard's own words suggest SEARCH_PRIVATE_HOSTS, which does not apply here.
            if error.kind is PageFailure.REFUSED:
                raise _unusable(url, "it is not at a public address") from None
            if error.kind is PageFailure.TOO_LARGE:
                raise _unusable(url, f"it is longer than {MAX_BYTES:,} bytes") from None
            raise _unusable(url, str(error)) from None


def _check_url(url: str) -> None:
    """Only the plain spelling of a URL passes, so that the host which the person is shown is the one that is asked."""
    try:
        is_plain = clean_url(url) == url
    except BadInput:
        is_plain = False
    if is_plain and url.startswith("https://") and not has_login(url):
        path = unquote(urlsplit(url).path)
        if path != "/" and {".", ".."}.isdisjoint(path.split("/")):
            return
    raise BadInput(
        "The app's request is faulty (a client_id that is a URL must be https, with a lower-case host and a path, "
        "and no user name, fragment or dot segment)."
    )


def _read_document(url: str, body: bytes) -> Registration:
    try:
        document = _Document.model_validate_json(body.decode("utf-8-sig", errors="replace"))
    except ValidationError as error:
        location = error.errors()[0]["loc"]
        cause = f"its {location[0]} is missing or malformed" if location else "it is not a JSON object"
        raise _unusable(url, cause) from None
    if document.client_id != url:
        raise _unusable(url, "its client_id is not its own address")
    if not document.can_be_public:
        raise _unusable(url, "its token_endpoint_auth_method must be none")
    redirect_uris = [uri for uri in document.redirect_uris if may_redirect_to(uri)]
    if not redirect_uris:
        raise _unusable(url, f"its redirect_uris must {REDIRECT_RULE}")
    return Registration.of(url, document.client_name, redirect_uris, secret=None)


def _cache_seconds(cache_control: str) -> float:
    directives = cache_control.lower()
    if "no-store" in directives or "no-cache" in directives:
        return LEAST_CACHE_SECONDS
    max_age = re.search(r"max-age=([0-9]{1,12})", directives)
    if not max_age:
        return DEFAULT_CACHE_SECONDS
    return min(max(int(max_age[1]), LEAST_CACHE_SECONDS), MOST_CACHE_SECONDS)


def _unusable(url: str, cause: str) -> BadInput:
    return BadInput(
        f"The app's metadata document at {urlsplit(url).netloc} cannot be used ({cause}). "
        "If the app offers to register itself automatically, choose that."
    )
