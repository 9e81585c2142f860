"""The `SEARCH_OIDC_*` settings.

They are checked here and not in `Settings`, so that a fault in them stops sign-in and never a caller with a key.
"""

import re
from dataclasses import dataclass, field

from searchport.access.people.allowed import AllowList, Identity
from searchport.errors import BadInput
from searchport.settings import Settings
from searchport.util import urls

DISCOVERY_PATH = "/.well-known/openid-configuration"
_URL = re.compile(r"(https?)://([\w.-]+|\[[\da-f:]+\])(?::\d{1,5})?(?:/[^\s#]*)?", re.ASCII | re.IGNORECASE)


@dataclass(frozen=True)
class Company:
    """Company sign-in, completely set up."""

    # Without a final slash, whether or not the issuer's own name has one.
    issuer: str
    client_id: str
    client_secret: str | None = field(repr=False)
    allowed: AllowList

    def admits(self, identity: Identity) -> bool:
        return identity.issuer == self.issuer and self.allowed.admits(identity)


def company_of(settings: Settings) -> Company | None:
    """None when no issuer is set. Raises `BadInput` when one is, and a setting is malformed or missing."""
    if not settings.search_oidc_issuer:
        return None
    issuer = _issuer(settings.search_oidc_issuer)
    allowed = AllowList.parse(settings.search_oidc_allowed)
    missing = []
    if not settings.search_oidc_client_id:
        missing.append("SEARCH_OIDC_CLIENT_ID")
    if allowed.is_empty:
        missing.append("SEARCH_OIDC_ALLOWED")
    if missing:
        raise BadInput(f"SEARCH_OIDC_ISSUER is set without {' and '.join(missing)}, so nobody can sign in")
    return Company(issuer, settings.search_oidc_client_id or "", settings.search_oidc_client_secret, allowed)


def check_company_values(settings: Settings) -> None:
    """Raises `BadInput` for a malformed value. A missing one passes, since they are saved one at a time."""
    if settings.search_oidc_issuer:
        _issuer(settings.search_oidc_issuer)
    AllowList.parse(settings.search_oidc_allowed)


def company_warning(settings: Settings) -> str:
    """Why company sign-in does not work although an issuer is set. Otherwise ""."""
    try:
        company = company_of(settings)
    except BadInput as error:
        return str(error)
    if company and not settings.search_oauth:
        return (
            "SEARCH_OIDC_ISSUER is set but OAuth is off, so nobody can sign in. "
            "Set SEARCH_OAUTH=true, or on a stack `sam deploy --parameter-overrides OAuth=true`"
        )
    return ""


def is_secure_url(url: str) -> bool:
    """Whether a secret may be sent there: it is https, or http that stays on this machine."""
    match = _URL.fullmatch(url)
    if not match:
        return False
    return match[1].lower() == "https" or match[2].strip("[]").lower() in urls.LOOPBACK_HOSTS


def _issuer(typed: str) -> str:
    url = typed if "://" in typed else f"https://{typed}"
    # Consoles show the discovery document's address more often than the issuer's own.
    url = url.partition(DISCOVERY_PATH)[0].rstrip("/")
    if "?" in url or not is_secure_url(url):
        raise BadInput("SEARCH_OIDC_ISSUER must be an https URL with no query, such as https://accounts.google.com")
    return url
