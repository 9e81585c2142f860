"""Who a person is, by an issuer's claims. Each issuer has its own way to vouch for an address and to name groups."""

from typing import Any

from searchport.access.people.allowed import Identity, lower_ascii
from searchport.access.people.company import Company
from searchport.store.protocol import digest
from searchport.util.text import clip, one_line

Claims = dict[str, Any]

GOOGLE = "https://accounts.google.com"
# Entra's app roles count too: they are how it serves a person who is in too many groups for a token.
_GROUP_CLAIMS = ("groups", "cognito:groups", "roles")
_MAX_ADDRESS_CHARS = 254
_LABEL_CHARS = 60


def identity_of(company: Company, now: float, *sources: Claims) -> Identity:
    """What the ID token and any userinfo vouch for. An address and its proof must come from the same source."""
    email = None
    domain = None
    groups: set[str] = set()
    for claims in sources:
        groups |= _groups(claims)
        if email is None and (email := _vouched_email(company, claims)):
            domain = _domain(company, claims, email)
    # Only the groups that matter are kept, since a person may be in hundreds.
    return Identity(company.issuer, now, email, domain, tuple(sorted(groups & company.allowed.groups)))


def person_digest(company: Company, claims: Claims) -> str:
    """Names a person for good. Their address will not do: it can change, and pass to someone else."""
    return digest(f"{company.issuer}\n{claims['sub']}")


def person_name(company: Company, identity: Identity, claims: Claims) -> str:
    """The name in `keys list`. One that the issuer does not vouch for is marked, so it cannot pass for another's."""
    if identity.email:
        return identity.email
    label = claims.get("preferred_username") or claims.get("email") or claims.get("cognito:username") or "person"
    return f"{clip(one_line(str(label)), _LABEL_CHARS)}~{person_digest(company, claims)[:6]}"


def why_not_admitted(company: Company, identity: Identity, claims: Claims) -> str:
    """For the person, in words that the owner can act on."""
    if identity.email:
        reason = f"{identity.email} is not among those who may use this server."
    else:
        reason = "Your account is not among those that may use this server."
        if company.allowed.addresses or company.allowed.domains:
            reason += " The issuer did not vouch for your e-mail address, so that could not count."
    if company.allowed.groups and ("_claim_names" in claims or "hasgroups" in claims):
        reason += " You are in too many groups for the issuer to list them."
    return f"{reason} Its owner decides that with SEARCH_OIDC_ALLOWED."


def _vouched_email(company: Company, claims: Claims) -> str | None:
    email = claims.get("email")
    if not isinstance(email, str) or not _is_address(email):
        return None
    email = lower_ascii(email)
    # Entra has no email_verified, and its `email` is free text. xms_edov says that the tenant owns the domain.
    if not _is_true(claims.get("email_verified", claims.get("xms_edov"))):
        return None
    # Anyone can open a personal Google account under a work address, and it stays "verified" after they leave.
    if company.issuer == GOOGLE and not claims.get("hd") and not email.endswith("@gmail.com"):
        return None
    return email


def _domain(company: Company, claims: Claims, email: str) -> str | None:
    if company.issuer == GOOGLE:
        # The Workspace domain that manages the account.
        return lower_ascii(str(claims.get("hd") or "")) or None
    return email.partition("@")[2]


def _groups(claims: Claims) -> set[str]:
    groups = set()
    for name in _GROUP_CLAIMS:
        value = claims.get(name)
        # Some issuers send a list of one as its only item.
        listed = value if isinstance(value, list) else [value]
        groups |= {lower_ascii(group) for group in listed if isinstance(group, str)}
    return groups


def _is_address(text: str) -> bool:
    return text.count("@") == 1 and len(text) <= _MAX_ADDRESS_CHARS and text.isprintable() and " " not in text


def _is_true(flag: object) -> bool:
    """Cognito sends "true" and "false" as strings, and Entra has been known to send "1"."""
    return str(flag).lower() in ("true", "1")
