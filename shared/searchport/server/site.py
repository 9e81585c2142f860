"""The address that callers use, which is the OAuth issuer and names the resource that tokens are for."""

import re
from dataclasses import dataclass
from urllib.parse import quote

from starlette.requests import Request

from searchport.errors import BadInput
from searchport.settings import Settings
from searchport.util import urls

RESOURCE_METADATA = "/.well-known/oauth-protected-resource"
SERVER_METADATA = "/.well-known/oauth-authorization-server"
# Where the company's issuer sends a person back to.
CALLBACK = "/oidc/callback"
# Each OAuth path, and the route that serves it.
OAUTH_PATHS = {
    "/register": "/register",
    "/authorize": "/authorize",
    "/token": "/token",
    "/revoke": "/revoke",
    CALLBACK: CALLBACK,
    RESOURCE_METADATA: RESOURCE_METADATA,
    f"{RESOURCE_METADATA}/mcp": RESOURCE_METADATA,
    SERVER_METADATA: SERVER_METADATA,
    f"{SERVER_METADATA}/mcp": SERVER_METADATA,
}
_ORIGIN = re.compile(r"(https?)://([a-z0-9_.-]{1,253}|\[[0-9a-f:.]{2,45}\])(?::([0-9]{1,5}))?")
_DEFAULT_PORTS = {"http": "80", "https": "443"}
_MAX_PORT = 65535
_MAX_TOOLS_CHARS = 500


@dataclass(frozen=True)
class Site:
    origin: str
    # `?tools=…` or "". Strict clients want discovery to name the very URL that they were given.
    query: str

    @classmethod
    def of(cls, request: Request, settings: Settings) -> "Site":
        """`SEARCH_PUBLIC_URL`, or else the address that the request came to. Raises `BadInput` if it is malformed."""
        origin = public_origin(settings) or _request_origin(request, settings)
        tools = request.query_params.get("tools")
        if not tools:
            return cls(origin, "")
        return cls(origin, f"?tools={quote(tools[:_MAX_TOOLS_CHARS], safe=',')}")

    @property
    def resource(self) -> str:
        return f"{self.origin}/mcp"

    @property
    def callback(self) -> str:
        return self.origin + CALLBACK

    @property
    def challenge(self) -> str:
        """The `WWW-Authenticate` value that tells a client where to sign in."""
        return f'Bearer resource_metadata="{self.origin}{RESOURCE_METADATA}/mcp{self.query}"'

    def is_named_by(self, resource: str) -> bool:
        return _origin_of_endpoint(resource) == self.origin


def public_origin(settings: Settings) -> str | None:
    """`SEARCH_PUBLIC_URL` as an origin, or None when it is not set. Raises `BadInput` if it is malformed."""
    url = settings.search_public_url
    if not url:
        return None
    origin = _origin_of_endpoint(url if "://" in url else f"https://{url}")
    if not origin:
        raise BadInput(
            "SEARCH_PUBLIC_URL must be an address such as https://search.example.com. "
            "It can have no path but /mcp, since OAuth clients look for the server at the host's root"
        )
    if origin.startswith("http://") and urls.host(origin) not in urls.LOOPBACK_HOSTS:
        raise BadInput("SEARCH_PUBLIC_URL must start with https://, since keys and tokens are sent to it")
    return origin


def _request_origin(request: Request, settings: Settings) -> str:
    event = request.scope.get("aws.event")
    if event and not settings.aws_sam_local:
        # The gateway sets this, whereas a caller can put anything in the headers.
        origin = _normalised(f"https://{event['requestContext']['domainName']}")
    else:
        origin = _normalised(f"{request.scope['scheme']}://{request.headers.get('host', '')}")
    if not origin:
        raise BadInput("The Host header is not a host name.")
    return origin


def _origin_of_endpoint(url: str) -> str | None:
    """People and clients name the endpoint with or without its path, a final slash and the query."""
    return _normalised(url.partition("?")[0].rstrip("/").removesuffix("/mcp"))


def _normalised(origin: str) -> str | None:
    """One spelling of an origin, or None if this is not one."""
    match = _ORIGIN.fullmatch(origin.strip().lower())
    if not match:
        return None
    scheme, host, port = match.groups()
    if port in (None, _DEFAULT_PORTS[scheme]):
        return f"{scheme}://{host}"
    if int(port) > _MAX_PORT:
        return None
    return f"{scheme}://{host}:{port}"
