"""A scripted OpenID Connect issuer behind the recording transport, and a browser that signs in through it."""

import base64
import html
import re
import secrets
import time
from functools import cache
from urllib.parse import unquote, urlsplit

import httpx
import jwt
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.support.events import api_event
from tests.support.sign_in import FORM, answer_in, challenge_of, encoded
from tests.support.web import body_of

ISSUER = "https://login.corp.test"
CLIENT_ID = "searchport-at-corp"
CLIENT_SECRET = "canary-oidc:secret+/~%"
SETTINGS = {
    "SEARCH_OAUTH": "true",
    "SEARCH_OIDC_ISSUER": ISSUER,
    "SEARCH_OIDC_CLIENT_ID": CLIENT_ID,
    "SEARCH_OIDC_CLIENT_SECRET": CLIENT_SECRET,
    "SEARCH_OIDC_ALLOWED": "corp.example",
}


def person(name, domain="corp.example"):
    return {"sub": f"id-of-{name}", "email": f"{name}@{domain}", "email_verified": True}


@cache
def private_key(name):
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


class ScriptedIssuer:
    """It checks the client, the redirect and PKCE as a real one does. A test changes its attributes to misbehave."""

    def __init__(self, web, url=ISSUER):
        self.base = url.rstrip("/")
        self.discovery = {
            "issuer": url,
            "authorization_endpoint": f"{self.base}/authorize",
            "token_endpoint": f"{self.base}/token",
            "jwks_uri": f"{self.base}/keys",
            "userinfo_endpoint": f"{self.base}/userinfo",
            "scopes_supported": ["openid", "email", "profile"],
        }
        self.key_id = "first"
        self.client_secret = CLIENT_SECRET
        self.userinfo = {}
        self.asked = []
        self._codes = {}
        self._subject = None
        self.place = self.base.partition("://")[2]
        web.on(f"{self.place}/.well-known/openid-configuration", lambda request: self.discovery, delay=0)
        web.on(f"{self.place}/keys", self._keys, delay=0)
        web.on(f"{self.place}/token", self._token, delay=0)
        web.on(f"{self.place}/userinfo", lambda request: {"sub": self._subject} | self.userinfo, delay=0)

    def sign(self, claims):
        return jwt.encode(claims, private_key(self.key_id), "RS256", {"kid": self.key_id})

    def let_in(self, url, claims):
        """The URL that the person is sent back to. A claim of None is left out of the ID token."""
        asked = answer_in(url)
        assert url.startswith(self.discovery["authorization_endpoint"])
        assert set(asked["scope"].split()) <= set(self.discovery["scopes_supported"])
        self.asked.append(asked)
        code = secrets.token_urlsafe()
        self._codes[code] = (asked, claims)
        return f"{asked['redirect_uri']}?{encoded({'code': code, 'state': asked['state']})}"

    def _keys(self, request):
        # With no `alg`, as Entra publishes them.
        key = jwt.algorithms.RSAAlgorithm.to_jwk(private_key(self.key_id).public_key(), as_dict=True)
        return {"keys": [key | {"kid": self.key_id, "use": "sig"}]}

    def _token(self, request):
        form = body_of(request)
        client = (form.get("client_id"), form.get("client_secret"))
        if basic := request.headers.get("authorization"):
            assert client == (None, None)
            client = tuple(map(unquote, base64.b64decode(basic.split()[1]).decode().split(":")))
        if client != (CLIENT_ID, self.client_secret):
            return httpx.Response(401, json={"error": "invalid_client", "error_description": f"not {client[1]}"})
        asked, claims = self._codes.pop(form["code"])
        if (challenge_of(form["code_verifier"]), form["redirect_uri"]) != (
            asked["code_challenge"],
            asked["redirect_uri"],
        ):
            return httpx.Response(400, json={"error": "invalid_grant"})

        now = int(time.time())
        usual = {"iss": self.discovery["issuer"], "aud": CLIENT_ID, "iat": now, "exp": now + 600}
        claims = usual | {"nonce": asked["nonce"]} | claims
        self._subject = claims["sub"]
        id_token = self.sign({name: value for name, value in claims.items() if value is not None})
        return {"id_token": id_token, "access_token": "canary-upstream-token", "token_type": "Bearer"}


class Browser:
    """It keeps cookies, which API Gateway passes beside the headers."""

    def __init__(self, app, issuer):
        self.app = app
        self.issuer = issuer
        self.cookies = []
        self.set_cookie = None

    def open(self, url, form=None, headers=None):
        parts = urlsplit(url)
        request = {"method": "GET", "path": parts.path, "query": parts.query, "headers": headers}
        if form is not None:
            request |= {"method": "POST", "body": encoded(form), "headers": FORM | (headers or {})}
        event = api_event(**request) | {"cookies": self.cookies}
        reply = self.app.front.deliver(event)
        if reply.cookies:
            (self.set_cookie,) = reply.cookies
            self.cookies = [self.set_cookie.partition(";")[0]]
        return reply

    def consent_form(self, **changes):
        """The form's action and fields."""
        page = self.open(f"/authorize?{self.app.query(**changes)}").text
        action = html.unescape(re.search(r'action="(.*?)"', page)[1])
        return action, {"consent": re.search(r'name="consent" value="(.*?)"', page)[1]}

    def consent(self, **changes):
        return self.open(*self.consent_form(**changes))

    def way_back(self, claims, **changes):
        """Goes as far as the issuer's redirect, and gives its URL."""
        return self.issuer.let_in(self.consent(**changes).headers["location"], claims)

    def try_sign_in(self, claims, **changes):
        return self.open(self.way_back(claims, **changes))

    def sign_in(self, claims, **changes):
        """The app's tokens."""
        reply = self.try_sign_in(claims, **changes)
        assert reply.status == 303, reply.text
        return self.app.exchange(answer_in(reply.headers["location"])["code"]).json
