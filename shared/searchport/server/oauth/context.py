"""What every step of a sign-in works with."""

import logging
from dataclasses import dataclass
from functools import cached_property

from starlette.requests import Request

from searchport.access.people.allowed import UnclearEntry
from searchport.access.people.company import Company, company_of
from searchport.api.client import Searchport
from searchport.errors import BadInput, SearchportError
from searchport.server.oauth.client_documents import ClientDocuments, names_a_document
from searchport.server.oauth.grants import Grants
from searchport.server.oauth.registrations import Registration, Registrations
from searchport.server.site import Site, public_origin
from searchport.settings import Settings

_WHERE_TO_LOOK = "`searchport doctor` names the cause"

log = logging.getLogger(__name__)


class Misconfigured(SearchportError):
    """The owner's settings keep anyone from signing in. Any visitor may see the message, so it quotes no value."""


@dataclass
class OAuthContext:
    """One request to an OAuth route."""

    client: Searchport
    request: Request
    # With what a stack keeps in SSM.
    settings: Settings
    site: Site

    @classmethod
    async def of(cls, client: Searchport, request: Request) -> "OAuthContext":
        # Going on without SSM would offer the key form where the owner has asked for company sign-in.
        try:
            settings = (await client.services()).settings
        except SearchportError as error:
            log.error("the settings cannot be used: %s", error)
            raise Misconfigured(_WHERE_TO_LOOK) from None
        try:
            public_origin(settings)
        except BadInput as error:
            raise Misconfigured(str(error)) from None
        return cls(client, request, settings, Site.of(request, settings))

    @property
    def address(self) -> str:
        """The visitor's IP address."""
        return self.request.client.host if self.request.client else ""

    @cached_property
    def company(self) -> Company | None:
        """None when people sign in with a key. Raises `Misconfigured` when company sign-in is half set up."""
        try:
            return company_of(self.settings)
        except UnclearEntry:
            raise Misconfigured(f"SEARCH_OIDC_ALLOWED has a faulty entry; {_WHERE_TO_LOOK}") from None
        except BadInput as error:
            raise Misconfigured(str(error)) from None

    @cached_property
    def grants(self) -> Grants:
        gateway = Site.of(self.request, self.client.settings)
        return Grants(self.client.store, self.client.clock, self.client.keys, self.site, gateway)

    @cached_property
    def registrations(self) -> Registrations:
        return Registrations(self.client.store, self.client.clock)

    async def find_app(self, client_id: str) -> Registration:
        """The OAuth client that asks for a sign-in. Raises `BadInput` with the cause if there is none."""
        if names_a_document(client_id):
            documents = ClientDocuments(self.client.resources, self.settings.search_contact)
            return await documents.find(client_id, self.address)
        app = await self.registrations.find(client_id)
        if app is None:
            raise BadInput(
                "This app's registration is unknown or has expired. Remove the connection in the app and add it again."
            )
        return app

    async def keep_app(self, app: Registration) -> None:
        """Lengthens a registration's life. A metadata document is its host's to keep."""
        if not names_a_document(app.client_id):
            await self.registrations.keep(app)
