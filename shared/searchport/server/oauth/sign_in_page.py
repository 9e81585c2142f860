"""The pages that a person sees: the consent form, and why a sign-in failed."""

import base64
import hashlib
from html import escape
from urllib.parse import urlsplit

from pydantic import AnyUrl
from starlette.responses import HTMLResponse, RedirectResponse, Response

from searchport.server.oauth.app_request import AppRequest
from searchport.server.oauth.client_documents import names_a_document
from searchport.server.oauth.context import OAuthContext
from searchport.server.oauth.registrations import is_loopback

_STYLE = """
:root { color-scheme: light dark; --page: #f4f5f7; --card: #fff; --text: #1b1f27; --quiet: #555e6d; --line: #d9dde4;
  --edge: #7b8494; --accent: #1f56c9; --on-accent: #fff; --error: #b3261e }
@media (prefers-color-scheme: dark) {
  :root { --page: #111418; --card: #1b1f26; --text: #e9ecf1; --quiet: #a5aebc; --line: #333a46;
    --accent: #8fb4ff; --on-accent: #0d1626; --error: #ffa39b }
}
* { box-sizing: border-box }
body { margin: 0; min-height: 100vh; padding: 1rem; display: grid; place-items: center; background: var(--page);
  color: var(--text); font: 1rem/1.5 system-ui, sans-serif; overflow-wrap: anywhere }
main { width: 100%; max-width: 29rem; padding: clamp(1.25rem, 6vw, 2rem); background: var(--card);
  border: 1px solid var(--line); border-radius: .75rem }
h1 { margin: 0 0 .75rem; font-size: 1.375rem; line-height: 1.3; overflow: hidden }
p { margin: 0 0 1rem }
p:last-child { margin: 0 }
dl { margin: 0 0 1.25rem; padding: .75rem 1rem; background: var(--page); border-radius: .5rem }
dt, small { color: var(--quiet); font-size: .875rem }
dd { margin: 0 }
dd + dt { margin-top: .625rem }
small { display: block }
label { display: block; margin-bottom: .25rem; font-weight: 600 }
input, button { min-height: 2.75rem; padding: .5rem .75rem; border: 1px solid var(--edge); border-radius: .5rem;
  background: none; color: inherit; font: inherit }
input { width: 100%; margin-bottom: .375rem }
input[aria-invalid] { border: 2px solid var(--error) }
button { flex: 1; font-weight: 600; cursor: pointer }
button:first-child { background: var(--accent); border-color: var(--accent); color: var(--on-accent) }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px }
a { color: var(--accent) }
code { white-space: nowrap }
#error { margin-bottom: .375rem; color: var(--error); font-weight: 600 }
.choices { display: flex; gap: .75rem; margin-top: 1.25rem }
"""
_STYLE_HASH = base64.b64encode(hashlib.sha256(_STYLE.encode()).digest()).decode()
_HEADERS = {
    # No form-action: browsers apply it to every redirect after the post, including the client's own.
    "Content-Security-Policy": f"default-src 'none'; style-src 'sha256-{_STYLE_HASH}'; img-src data:; "
    "base-uri 'none'; frame-ancestors 'none'",
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
}
_PAGE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<link rel="icon" href="data:,">
<style>{style}</style>
</head>
<body><main>{content}</main></body>
</html>
"""
_FORM = """
<h1>Connect <bdi>{name}</bdi> to searchport?</h1>
<p>{effect}
Apps choose their own names, so continue only if you started this and recognise the address below.</p>
<dl>
{publisher}<dt>Returns you to</dt><dd><strong>{place}</strong><small>{address}</small></dd>
<dt>Server</dt><dd>{server}</dd>
</dl>
<form method="post" action="/authorize?{query}">
{fields}
<div class="choices">
<button type="submit">Connect</button>
<button type="submit" name="decline" value="yes" formnovalidate>Decline</button>
</div>
</form>
"""
_PUBLISHER = "<dt>App described by</dt><dd><strong>{host}</strong></dd>\n"
_KEY_FIELDS = """<label for="key">Caller key</label>
<input id="key" name="key" type="password" required autocomplete="off" autocapitalize="off" spellcheck="false" {state}>
{error}<small id="hint">The server's owner makes one with <code>searchport keys create</code>.
The app never sees the key.</small>"""
_WRONG_KEY = '<p id="error" role="alert">That key does not work. It may be incomplete or revoked.</p>'
_COMPANY_FIELDS = """<input type="hidden" name="consent" value="{token}">
<small id="hint">Next you sign in with your company account, through {issuer}.
The app never sees that account.</small>"""


def key_form(context: OAuthContext, asked: AppRequest, *, wrong_key: bool = False) -> Response:
    """Asks for consent and a caller key."""
    effect = "It will search and read the web as your key, and spend that key's daily budget."
    if wrong_key:
        state = 'aria-describedby="error hint" aria-invalid="true" autofocus'
        return _form(403, context, asked, effect, _KEY_FIELDS.format(state=state, error=_WRONG_KEY))
    return _form(200, context, asked, effect, _KEY_FIELDS.format(state='aria-describedby="hint"', error=""))


def company_form(context: OAuthContext, asked: AppRequest, issuer: str, token: str) -> Response:
    """Asks for consent alone. `token` comes back with the form, to show that it was this one."""
    effect = "It will search and read the web as you, and spend your daily budget."
    fields = _COMPANY_FIELDS.format(token=escape(token), issuer=escape(urlsplit(issuer).netloc))
    return _form(200, context, asked, effect, fields)


def problem(status: int, message: str, *, way_back: str | None = None) -> Response:
    content = f'<h1>Cannot sign in to searchport</h1><p role="alert">{escape(message)}</p>'
    if way_back:
        content += f'<p><a href="{escape(way_back)}">Return to the app</a></p>'
    return _page(status, "Cannot sign in to searchport", content)


def redirect(url: str) -> Response:
    # 303, since after a 307 the browser would post the key to the client.
    return RedirectResponse(url, 303, _HEADERS)


def _form(status: int, context: OAuthContext, asked: AppRequest, effect: str, fields: str) -> Response:
    publisher = ""
    if names_a_document(asked.app.client_id):
        # Unlike its name, this is something that the app cannot make up.
        publisher = _PUBLISHER.format(host=escape(urlsplit(asked.app.client_id).netloc))
    content = _FORM.format(
        name=escape(asked.app.client_name or "an unnamed app"),
        effect=effect,
        publisher=publisher,
        place=escape(_place(AnyUrl(asked.redirect_uri))),
        address=escape(asked.redirect_uri),
        server=escape(context.site.origin.partition("://")[2]),
        query=escape(str(context.request.query_params)),
        fields=fields,
    )
    return _page(status, "Sign in to searchport", content)


def _place(uri: AnyUrl) -> str:
    """Where a redirect leads, in words. In an app's own scheme the host means nothing, so it is not shown."""
    if is_loopback(uri):
        return "An app on this device"
    if uri.scheme == "https":
        return str(uri.host)
    return f"The app that opens {uri.scheme}: links"


def _page(status: int, title: str, content: str) -> Response:
    return HTMLResponse(_PAGE.format(title=title, style=_STYLE, content=content), status, _HEADERS)
