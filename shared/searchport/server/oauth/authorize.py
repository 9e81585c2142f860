"""/authorize: asks a person for consent to an app, and for a key unless the company's issuer says who they are."""

from starlette.responses import Response

from searchport.server.oauth import company_sign_in, sign_in_page
from searchport.server.oauth.app_request import AppRequest
from searchport.server.oauth.context import OAuthContext
from searchport.store.protocol import digest
from searchport.util.text import one_line


async def authorize(context: OAuthContext) -> Response:
    """The form posts back to the same URL, so no sign-in is stored until the person has agreed."""
    company = context.company
    asked = await AppRequest.read(context)
    if context.request.method == "GET":
        if company:
            return company_sign_in.ask_for_consent(context, company, asked)
        return sign_in_page.key_form(context, asked)

    form = await context.request.form()
    if "decline" in form:
        return sign_in_page.redirect(asked.denial(context))
    if company:
        return await company_sign_in.send_to_issuer(context, company, asked)

    key = await _working_key(context, str(form.get("key", "")))
    if key is None:
        return sign_in_page.key_form(context, asked, wrong_key=True)
    return sign_in_page.redirect(await asked.approve(context, digest(key)))


async def _working_key(context: OAuthContext, pasted: str) -> str | None:
    # The owner's token may hold spaces. A caller key holds none, but gains some when it is copied across lines.
    as_typed = one_line(pasted)
    unwrapped = as_typed.strip("\"'`").removeprefix("Bearer ").replace(" ", "")
    for key in dict.fromkeys([as_typed, unwrapped]):
        if await context.client.keys.caller(key):
            return key
    return None
