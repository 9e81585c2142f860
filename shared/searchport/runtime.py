"""One process's settings, store and clock. Entry points make one and pass it in; nothing else holds state."""

import logging
import tempfile
import time
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from searchport.access.keys import Keys
from searchport.access.prices import MICROS
from searchport.call import Call, Report
from searchport.errors import SearchportError
from searchport.settings import Settings
from searchport.store.protocol import Store
from searchport.util.aws import Aws
from searchport.util.clock import MINUTE, Clock

if TYPE_CHECKING:
    import httpx

    from searchport.services import Services

# A changed provider key takes effect within five minutes.
SECRETS_SECONDS = 4 * MINUTE
_SECRETS_RETRY_SECONDS = 15
NO_SECRETS_SECONDS = 5

log = logging.getLogger(__name__)


def log_call(name: str, call: Call, seconds: float, failed: bool) -> None:
    facts = {"tool": name, "key": call.caller.name, "ms": round(seconds * 1000), "failed": failed}
    extra = facts | {"spend_usd": call.spent / MICROS, **+call.counts}
    log.info("%s %s in %d ms", name, "failed" if failed else "answered", seconds * 1000, extra=extra)


class Runtime:
    def __init__(
        self,
        variables: Mapping[str, str | None],
        *,
        in_lambda: bool = False,
        aws: Aws | None = None,
        store: Store | None = None,
        clock: Clock = time.time,
        transport: "httpx.AsyncBaseTransport | None" = None,
        resolver: Callable[[str, int], Awaitable[list[str]]] | None = None,
    ) -> None:
        """`store`, `clock`, `transport` and `resolver` are the seams to the outside that tests replace."""
        self._variables = variables
        self.settings = Settings.read(variables)
        self.in_lambda, self.clock, self.transport, self.resolver = in_lambda, clock, transport, resolver
        self.aws = aws or Aws()
        self.store = store or self._open_store()
        self.keys = Keys(self.store, clock, self.settings.serper_mcp_auth_token)
        self.report: Report = log_call
        self._services: Services | None = None
        self._secrets: dict[str, str] = {}
        self._secrets_due = 0.0

    def connect(self) -> None:
        """Makes the store's client now. Lambda gives start-up a whole CPU, whatever the function's size."""
        if self.settings.table:
            self.aws.client("dynamodb")

    async def services(self) -> "Services":
        """Built on first use, so that listing tools loads no provider and reads no secret."""
        from searchport.services import Services

        changed = self._read_secrets()
        if self._services is None or changed:
            old, self._services = self._services, None
            if old:
                await old.aclose()
            self._services = Services(Settings.read(self._variables, self._secrets), self)
        return self._services

    async def aclose(self) -> None:
        if self._services:
            await self._services.aclose()
        self.store.close()
        self.aws.close()

    def _open_store(self) -> Store:
        if self.settings.table:
            from searchport.store.dynamodb import DynamoStore

            return DynamoStore(self.settings.table, self.aws, self.clock)
        from searchport.store.sqlite import SqliteStore

        return SqliteStore(self.settings.search_data_dir or self._data_folder(), self.clock)

    def _data_folder(self) -> Path:
        if self.settings.aws_sam_local:
            return Path(tempfile.gettempdir(), "searchport")
        import platformdirs

        return platformdirs.user_data_path("searchport", appauthor=False)

    def _read_secrets(self) -> bool:
        """Reads the provider keys from SSM when they are due. Says whether they changed."""
        path = self.settings.search_secrets_path
        if not path or self.settings.aws_sam_local or self.clock() < self._secrets_due:
            return False
        from aws_lambda_powertools.utilities.parameters import GetParameterError, SSMProvider

        try:
            provider = SSMProvider(boto3_client=self.aws.client("ssm", attempts=2))
            secrets = {name: str(value) for name, value in provider.get_multiple(path, decrypt=True).items()}
        except GetParameterError as error:
            # botocore's message names the error and the path, and holds no value.
            log.error("the provider keys could not be read from SSM: %s", error)
            # Without its keys the stack would quietly search with keyless engines.
            if self._services is None:
                raise SearchportError("The provider keys could not be read from SSM; the log has the cause") from error
            self._secrets_due = self.clock() + _SECRETS_RETRY_SECONDS
            return False
        changed, self._secrets = secrets != self._secrets, secrets
        # With none yet, `searchport setup` is about to write the first and call.
        self._secrets_due = self.clock() + (SECRETS_SECONDS if secrets else NO_SECRETS_SECONDS)
        return changed
