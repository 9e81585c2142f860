"""Company sign-in: consent to the app here, then the issuer says who the person is, then a grant for the app.

Consent comes first and is asked every time. The issuer knows only searchport, and lets a signed-in person straight
through, so without it any link could connect a stranger's app in their name.
"""

import hmac
import logging
import secrets
from contextlib import aclosing
from dataclasses import dataclass

from starlette.responses import Response

from searchport.access.people.allowed import Identity
from searchport.access.people.company import Company
from searchport.errors import BadInput
from searchport.server.oauth import sign_in_page
from searchport.server.oauth.app_request import AppRequest
from searchport.server.oauth.browser import Browser
from searchport.server.oauth.claims import Claims, identity_of, person_digest, person_name, why_not_admitted
from searchport.server.oauth.context import OAuthContext
from searchport.server.oauth.issuer import Issuer, IssuerError, error_code
from searchport.server.oauth.quota import COMPANY_SIGN_INS
from searchport.store.codec import load
from searchport.util.clock import MINUTE

# How long a person may take at the issuer.
PENDING_SECONDS = 15 * MINUTE
_GROUP = "sign-in"
_START_AGAIN = "Start again from the app, with cookies allowed for this site."

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Pending:
    """A sign-in that is away at the issuer. It is stored under a name derived from its state and its browser."""

    issuer: str
    asked: AppRequest


def ask_for_consent(context: OAuthContext, company: Company, asked: AppRequest) -> Response:
    browser = Browser.of(context.request, context.site)
    response = sign_in_page.company_form(context, asked, company.issuer, _consent_token(context, browser))
    browser.remember(response)
    return response


async def send_to_issuer(context: OAuthContext, company: Company, asked: AppRequest) -> Response:
    """Answers the posted consent form."""
    browser = Browser.of(context.request, context.site)
    await _require_own_form(context, browser)

    state = secrets.token_urlsafe(32)
    async with aclosing(Issuer(company, context.client.resources, context.site.callback)) as issuer:
        await COMPANY_SIGN_INS.take(context.client.store, context.client.clock, context.address)
        url = await issuer.sign_in_url(
            state=state, nonce=browser.derive("nonce", state), verifier=browser.derive("verifier", state)
        )
    pending = _Pending(company.issuer, asked)
    await context.client.store.put(_GROUP, browser.derive("name", state), pending, PENDING_SECONDS)
    return sign_in_page.redirect(url)


async def callback(context: OAuthContext) -> Response:
    """Where the issuer sends the person back to."""
    company = context.company
    if company is None:
        raise BadInput("This server has no company sign-in.")
    answer = context.request.query_params
    browser = Browser.of(context.request, context.site)
    state = answer.get("state", "")
    asked = await _spend_pending(context, company, browser.derive("name", state))

    if answer.get("iss", company.issuer).rstrip("/") != company.issuer:
        raise IssuerError("the answer came from another issuer")
    if "error" in answer or not answer.get("code"):
        return _refuse(context, asked, f"Your company's sign-in did not let you in{error_code(answer.get('error'))}.")

    async with aclosing(Issuer(company, context.client.resources, context.site.callback)) as issuer:
        claims, access_token = await issuer.redeem(
            answer["code"], nonce=browser.derive("nonce", state), verifier=browser.derive("verifier", state)
        )
        identity = await _identify(context, company, issuer, claims, access_token)

    if not company.admits(identity):
        return _refuse(context, asked, why_not_admitted(company, identity, claims))
    person = person_digest(company, claims)
    if not await context.client.keys.enrol(person, person_name(company, identity, claims)):
        return _refuse(context, asked, "This server's owner has revoked your access.")
    return sign_in_page.redirect(await asked.approve(context, person, identity))


def _consent_token(context: OAuthContext, browser: Browser) -> str:
    return browser.derive("consent", str(context.request.query_params))


async def _require_own_form(context: OAuthContext, browser: Browser) -> None:
    """Refuses a form that another site posted for the person, which is cross-site request forgery."""
    offered = str((await context.request.form()).get("consent", ""))
    has_token = hmac.compare_digest(offered.encode(errors="replace"), _consent_token(context, browser).encode())
    # On loopback every port shares the cookie, so the token alone would not keep out another local server's page.
    is_same_origin = context.request.headers.get("sec-fetch-site", "same-origin") == "same-origin"
    if not (has_token and is_same_origin):
        raise BadInput(f"That form did not come from this server's own page in this browser. {_START_AGAIN}")


async def _spend_pending(context: OAuthContext, company: Company, name: str) -> AppRequest:
    """The request that the person agreed to. Of several answers with one state, only the first gets it."""
    store = context.client.store
    item = await store.get(_GROUP, name)
    if item and item.value is not None:
        pending = load(_Pending, item.value)
        is_first = await store.swap(_GROUP, name, None, PENDING_SECONDS, expect=item.version)
        if is_first and pending.issuer == company.issuer:
            return pending.asked
    raise BadInput(f"This sign-in was already used, has expired or was begun in another browser. {_START_AGAIN}")


async def _identify(
    context: OAuthContext, company: Company, issuer: Issuer, claims: Claims, access_token: str
) -> Identity:
    """Asks userinfo only if the ID token is not enough. Okta, for one, may leave the address and groups out of it."""
    now = context.client.clock()
    identity = identity_of(company, now, claims)
    if identity.email and company.admits(identity):
        return identity
    try:
        return identity_of(company, now, claims, await issuer.userinfo(access_token, claims["sub"]))
    except IssuerError as error:
        if not company.admits(identity):
            raise
        log.warning("a person signs in by their group alone, since the issuer failed: %s", error)
        return identity


def _refuse(context: OAuthContext, asked: AppRequest, reason: str) -> Response:
    """Shown here, since few apps pass a reason on to the person."""
    log.info("a sign-in was refused: %s", reason)
    return sign_in_page.problem(403, reason, way_back=asked.denial(context))
