"""An app's request for a sign-in, and the answers that go back to it."""

import re
from dataclasses import dataclass

from mcp.server.auth.errors import stringify_pydantic_error
from mcp.server.auth.handlers.authorize import AuthorizationRequest
from mcp.server.auth.provider import construct_redirect_uri
from mcp.shared.auth import InvalidRedirectUriError
from pydantic import ValidationError

from searchport.access.people.allowed import Identity
from searchport.errors import BadInput
from searchport.server.oauth.context import OAuthContext
from searchport.server.oauth.grants import Consent
from searchport.server.oauth.registrations import Registration

MAX_QUERY_BYTES = 8000
_S256_CHALLENGE = re.compile(r"[A-Za-z0-9_-]{43}")


@dataclass(frozen=True)
class AppRequest:
    """A checked request to /authorize. It is stored while a person is away at the company's issuer."""

    app: Registration
    redirect_uri: str
    redirect_uri_given: bool
    code_challenge: str
    # A token can do all that its caller can, so any scope is accepted and means nothing.
    scopes: list[str]
    state: str | None

    @classmethod
    async def read(cls, context: OAuthContext) -> "AppRequest":
        """Raises `BadInput` for a faulty request.

        That is shown and not redirected, or anyone could register a client to bounce links off this host.
        """
        request = context.request
        if len(request.scope["query_string"]) > MAX_QUERY_BYTES:
            raise BadInput(f"The app's request is longer than {MAX_QUERY_BYTES} characters.")
        given = {name: value for name, value in request.query_params.items() if value}
        try:
            asked = AuthorizationRequest.model_validate(given)
        except ValidationError as error:
            raise _faulty(stringify_pydantic_error(error)) from None
        if not _S256_CHALLENGE.fullmatch(asked.code_challenge):
            raise _faulty("code_challenge is not an S256 challenge")
        if asked.resource and not context.site.is_named_by(asked.resource):
            raise BadInput(f"The app asked for another resource. This server is {context.site.resource}.")

        app = await context.find_app(asked.client_id)
        try:
            redirect_uri = app.validate_redirect_uri(asked.redirect_uri)
        except InvalidRedirectUriError as error:
            raise _faulty(error.message) from None
        return cls(
            app=app,
            redirect_uri=str(redirect_uri),
            redirect_uri_given=asked.redirect_uri is not None,
            code_challenge=asked.code_challenge,
            scopes=(asked.scope or "").split(),
            state=asked.state,
        )

    async def approve(self, context: OAuthContext, caller_digest: str, identity: Identity | None = None) -> str:
        """Begins a grant for this key or person, and gives the URL that takes its code to the app."""
        consent = Consent(
            key_digest=caller_digest,
            client_id=self.app.client_id,
            resource=context.site.resource,
            scopes=self.scopes,
            code_challenge=self.code_challenge,
            redirect_uri=self.redirect_uri,
            redirect_uri_given=self.redirect_uri_given,
        )
        await context.keep_app(self.app)
        code = await context.grants.begin(consent, identity)
        return construct_redirect_uri(self.redirect_uri, code=code, state=self.state, iss=context.site.origin)

    def denial(self, context: OAuthContext) -> str:
        """The URL that tells the app that it gets no access."""
        origin = context.site.origin
        return construct_redirect_uri(self.redirect_uri, error="access_denied", state=self.state, iss=origin)


def _faulty(cause: str) -> BadInput:
    return BadInput(f"The app's request is faulty ({cause}).")
