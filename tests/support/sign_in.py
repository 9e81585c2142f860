"""An OAuth client that takes one step at a time, so that a test can get any of them wrong."""

import base64
import hashlib
import secrets
from urllib.parse import parse_qsl, urlencode, urlsplit

from tests.support.events import HOST

ORIGIN = f"https://{HOST}"
CALLBACK = "https://app.example/callback"
FORM = {"content-type": "application/x-www-form-urlencoded"}
CHROMIUM_OPTIONS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    # No name but these resolves, so nothing can leave this machine.
    "--host-resolver-rules=MAP localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


def challenge_of(verifier):
    return base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).decode().rstrip("=")


def answer_in(url):
    return dict(parse_qsl(urlsplit(url).query))


def encoded(fields):
    return urlencode({name: value for name, value in fields.items() if value is not None})


def register(front, **metadata):
    return front.send({"client_name": "Notebook", "redirect_uris": [CALLBACK]} | metadata, path="/register")


class ClientStorage:
    """Where the official client keeps its registration and tokens."""

    tokens = None
    client_info = None

    async def get_tokens(self):
        return self.tokens

    async def set_tokens(self, tokens):
        self.tokens = tokens

    async def get_client_info(self):
        return self.client_info

    async def set_client_info(self, client_info):
        self.client_info = client_info


class App:
    def __init__(self, front, **metadata):
        self.front, self.verifier = front, secrets.token_urlsafe(48)
        self.info = register(front, **metadata).json

    def query(self, **changes):
        asked = {
            "response_type": "code",
            "client_id": self.info["client_id"],
            "redirect_uri": self.info["redirect_uris"][0],
            "code_challenge": challenge_of(self.verifier),
            "code_challenge_method": "S256",
            "state": "state-1",
            "resource": f"{ORIGIN}/mcp",
        }
        return encoded(asked | changes)

    def page(self, **changes):
        return self.front.get("/authorize", query=self.query(**changes))

    def submit(self, key, **changes):
        return self.front.send(encoded({"key": key}), path="/authorize", query=self.query(**changes), headers=FORM)

    def code(self, key, **changes):
        return answer_in(self.submit(key, **changes).headers["location"])["code"]

    def form(self, **fields):
        return encoded({"client_id": self.info["client_id"], "client_secret": self.info.get("client_secret")} | fields)

    def post(self, path, headers=None, **fields):
        return self.front.send(self.form(**fields), path=path, headers=FORM | (headers or {}))

    def code_fields(self, code):
        fields = {"grant_type": "authorization_code", "code": code, "code_verifier": self.verifier}
        return fields | {"redirect_uri": self.info["redirect_uris"][0]}

    def exchange(self, code, **changes):
        return self.post("/token", **self.code_fields(code) | changes)

    def refresh(self, tokens, **changes):
        return self.post("/token", grant_type="refresh_token", refresh_token=tokens["refresh_token"], **changes)

    def sign_in(self, key):
        return self.exchange(self.code(key)).json
