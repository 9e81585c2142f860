"""The address that a request came to, which is the OAuth issuer and names the resource that tokens are for."""

import re
from dataclasses import dataclass
from urllib.parse import quote

from starlette.requests import Request

from searchport.api.client import Searchport
from searchport.errors import BadInput

RESOURCE_METADATA = "/.well-known/oauth-protected-resource"
SERVER_METADATA = "/.well-known/oauth-authorization-server"
# Each OAuth path, and the route that serves it.
OAUTH_PATHS = {path: path for path in ("/register", "/authorize", "/token", "/revoke")} | {
    path + suffix: path for path in (RESOURCE_METADATA, SERVER_METADATA) for suffix in ("", "/mcp")
}
_ORIGIN = re.compile(r"(https?)://([a-z0-9_.-]{1,253}|\[[0-9a-f:.]{2,45}\])(?::([0-9]{1,5}))?")


@dataclass(frozen=True)
class Site:
    origin: str
    # `?tools=…` or "". Strict clients want discovery to name the very URL that they were given.
    query: str

    @classmethod
    def of(cls, request: Request, client: Searchport) -> "Site":
        event = request.scope.get("aws.event")
        if event and not client.settings.aws_sam_local:
            origin = _normal(f"https://{event['requestContext']['domainName']}")
        else:
            origin = _normal(f"{request.scope['scheme']}://{request.headers.get('host', '')}")
        if not origin:
            raise BadInput("The Host header is not a host name.")
        tools = request.query_params.get("tools")
        return cls(origin, f"?tools={quote(tools[:500], safe=',')}" if tools else "")

    @property
    def resource(self) -> str:
        return f"{self.origin}/mcp"

    @property
    def challenge(self) -> str:
        return f'Bearer resource_metadata="{self.origin}{RESOURCE_METADATA}/mcp{self.query}"'

    def is_named_by(self, resource: str) -> bool:
        """Clients name it with or without the path, a final slash and the query."""
        return _normal(resource.partition("?")[0].rstrip("/").removesuffix("/mcp")) == self.origin


def _normal(origin: str) -> str:
    if not (match := _ORIGIN.fullmatch(origin.strip().lower())):
        return ""
    scheme, host, port = match.groups()
    return f"{scheme}://{host}" + ("" if port in (None, "443" if scheme == "https" else "80") else f":{port}")
