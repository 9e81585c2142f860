"""The cookie that ties the steps of a company sign-in to one browser."""

import hmac
import re
import secrets
from dataclasses import dataclass, field

from starlette.requests import Request
from starlette.responses import Response

from searchport.server.site import Site

_SECRET = re.compile(r"[\w-]{43}", re.ASCII)


@dataclass(frozen=True)
class Browser:
    """A random secret that only the browser keeps. Whatever is derived from it is useless in any other browser."""

    site: Site
    secret: str = field(repr=False)

    @classmethod
    def of(cls, request: Request, site: Site) -> "Browser":
        """The browser that sent the request, or a new one. Its tabs share a cookie, so each can sign in."""
        secret = request.cookies.get(_cookie_name(site), "")
        if not _SECRET.fullmatch(secret):
            secret = secrets.token_urlsafe(32)
        return cls(site, secret)

    def derive(self, purpose: str, text: str) -> str:
        """A value that cannot be worked out without the cookie, and that reveals no other."""
        return hmac.new(self.secret.encode(), f"{purpose} {text}".encode(errors="replace"), "sha256").hexdigest()

    def remember(self, response: Response) -> None:
        # Lax, since the issuer's redirect back is a navigation from another site.
        response.set_cookie(
            _cookie_name(self.site), self.secret, secure=_is_https(self.site), httponly=True, samesite="lax"
        )


def _is_https(site: Site) -> bool:
    return site.origin.startswith("https:")


def _cookie_name(site: Site) -> str:
    # The prefix keeps a neighbouring host from setting the cookie. Browsers accept it only over https.
    return "__Host-searchport-sign-in" if _is_https(site) else "searchport-sign-in"
