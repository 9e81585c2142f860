"""`Searchport`: the one object behind MCP, REST, the CLI and Python."""

import asyncio
import logging
import time
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self

from searchport.access.activity import Activity
from searchport.access.keys import Keys
from searchport.api.audience import Audience
from searchport.api.methods import ToolMethods
from searchport.api.requests.base import Request, ResultT_co
from searchport.api.resources import DnsResolver, Resources, log_call, open_store
from searchport.api.variables import StackParameters, local_variables
from searchport.call import CALL_SECONDS, LIMIT_SECONDS, Call, Caller, Report
from searchport.errors import BadInput, InternalError, OutOfTime, SearchportError
from searchport.settings import Settings
from searchport.store.protocol import Store
from searchport.util.aws import Aws
from searchport.util.clock import Clock

if TYPE_CHECKING:
    import httpx

    from searchport.api.services import Services
    from searchport.jobs.step import Kind

# Work stops by itself at the call's deadline. Whatever has not is cancelled this much later.
_OVERRUN_SECONDS = 0.5
# The last store writes get what is left up to this far past the deadline, within the next two bounds.
_LAST_WRITES_UNTIL = 1.2
_LAST_WRITES_LEAST = 0.05
_LAST_WRITES_MOST = 2.0

log = logging.getLogger(__name__)


class Searchport(ToolMethods):
    """Web search, page reading and cited research, in this process.

        async with searchport.Searchport() as client:
            answer = await client.lookup("How tall is the Eiffel Tower?")

    `variables` are the settings, by the names of their environment variables. Without them it reads what the CLI
    does: the user's config file, and then the environment. The other parameters are for the Lambda handlers and for
    tests, which replace the outside world through them.
    """

    def __init__(
        self,
        variables: Mapping[str, str | None] | None = None,
        *,
        in_lambda: bool = False,
        aws: Aws | None = None,
        store: Store | None = None,
        clock: Clock = time.time,
        transport: "httpx.AsyncBaseTransport | None" = None,
        resolver: DnsResolver | None = None,
    ) -> None:
        self._variables = local_variables() if variables is None else variables
        # As the process was started. `services().settings` also has what a stack keeps in SSM.
        self.settings = Settings.read(self._variables)
        self.clock = clock
        self.aws = aws or Aws()
        self.store = store or open_store(self.settings, self.aws, clock)
        self.keys = Keys(self.store, clock, self.settings.serper_mcp_auth_token)
        # Told of every finished call and job step. The Lambda handlers replace it to add metrics.
        self.report: Report = log_call

        self.resources = Resources(self.store, self.aws, clock, in_lambda, self._report, transport, resolver)
        self._activity = Activity(self.store, clock, in_lambda=in_lambda)
        self._services: Services | None = None
        self._parameters: StackParameters | None = None
        self._parameters_seen: Mapping[str, str] = {}
        self._parameters_refused = False
        if self.settings.search_secrets_path and not self.settings.aws_sam_local:
            self._parameters = StackParameters(self.aws, self.settings.search_secrets_path, clock)

    async def __aenter__(self) -> Self:
        # A bad setting is an error here, and not at the first call.
        await self.services()
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        """Ends the jobs that this process is running, releases their money, and closes every connection."""
        if self._services:
            await self._services.aclose()
        await self._activity.aclose()
        self.store.close()
        self.aws.close()

    def connect(self) -> None:
        """Makes the store's client now. Lambda gives start-up a whole CPU, whatever the function's size."""
        if self.settings.table:
            self.aws.client("dynamodb")

    async def services(self) -> "Services":
        """The services for the present settings. Built on first use, so that listing tools loads no provider."""
        parameters = await self._parameters.current() if self._parameters else {}
        if self._services is None:
            self._services = self._first_services(parameters)
            self._parameters_seen = parameters
        elif parameters != self._parameters_seen:
            self._parameters_seen = parameters
            try:
                replacement = self.build_services(parameters)
            except BadInput as error:
                log.error("the settings in SSM cannot be used, so the last good ones stay: %s", error)
                self._parameters_refused = True
            else:
                self._parameters_refused = False
                replaced, self._services = self._services, replacement
                await replaced.aclose()
        return self._services

    def _first_services(self, parameters: Mapping[str, str]) -> "Services":
        try:
            return self.build_services(parameters)
        except BadInput as error:
            if self._parameters is None:
                raise
            log.error("the stack's settings cannot be used: %s", error)
            # Not `BadInput`, which would tell the caller to change a request that is sound.
            raise SearchportError(
                f"This server's settings cannot be used ({error}). Its owner can mend them with `searchport config`"
            ) from None

    async def has_usable_settings(self) -> bool:
        """Whether a new instance could start with what a stack keeps in SSM. True where there is no stack."""
        if self._parameters is None:
            return True
        try:
            await self.services()
        except SearchportError:
            return False
        return not self._parameters_refused

    def build_services(self, overrides: Mapping[str, str | None]) -> "Services":
        """Services for these variables laid over the process's own. Raises `BadInput` for a bad setting.

        It sends nothing and opens nothing, so it also serves to check a value before it is saved.
        """
        from searchport.api.services import Services

        return Services(Settings.read(self._variables, overrides), self.resources, _build_job_kind)

    async def run(
        self,
        name: str,
        request: Request[ResultT_co],
        notes: Sequence[str] = (),
        audience: Audience | None = None,
        *,
        waited: float = 0.0,
    ) -> ResultT_co:
        """Answers one request within one deadline. Every failure is a `SearchportError`.

        `name` is the tool's, for the log. `notes` go first among the result's. `waited` is the time that the
        request has already taken, such as for checking its key.
        """
        audience = audience or Audience()
        call = Call.start(audience.caller, CALL_SECONDS - waited)
        log.debug("%s called with %r", name, getattr(request, "query", None) or getattr(request, "queries", None))
        failed = True
        try:
            async with asyncio.timeout_at(call.deadline + _OVERRUN_SECONDS):
                result: ResultT_co = await self._answer(request, call, audience, list(notes))
            failed = getattr(result, "status", "") == "failed"
            return result
        except SearchportError:
            raise
        except TimeoutError:
            raise OutOfTime(f"The call ran out of its {LIMIT_SECONDS:.0f} s. Try again, or ask for less") from None
        except Exception as error:
            log.exception("a tool failed")
            raise InternalError(error) from error
        finally:
            await self._finish(name, call, failed=failed)

    async def count_refusal(self, name: str, caller: Caller) -> None:
        """Logs and counts a call whose arguments could not be read, as `run` does any other."""
        await self._finish(name, Call.start(caller), failed=True)

    async def _answer(self, request: Request[Any], call: Call, audience: Audience, notes: list[str]) -> Any:
        from searchport.api.context import ToolContext
        from searchport.api.use_cases import use_case

        context = ToolContext(await self.services(), call, audience, notes)
        return await use_case(request)(context, request)

    async def _finish(self, name: str, call: Call, *, failed: bool) -> None:
        """Counts the call and waits for its last writes, since Lambda freezes as soon as it has replied."""
        self._activity.record(call, failed=failed)
        if self._services:
            self._services.meter.book_call(call, CALL_SECONDS - call.remaining())
        grace = min(call.remaining() + _LAST_WRITES_UNTIL, _LAST_WRITES_MOST)
        await call.finish(grace=max(grace, _LAST_WRITES_LEAST))
        self.report(name, call, CALL_SECONDS - call.remaining(), failed)

    def _report(self, name: str, call: Call, seconds: float, failed: bool) -> None:
        self.report(name, call, seconds, failed)


def _build_job_kind(name: str, services: "Services") -> "Kind":
    from searchport.api.jobs import JOB_KINDS

    return JOB_KINDS[name].build(services)
