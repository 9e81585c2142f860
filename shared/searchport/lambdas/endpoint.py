import asyncio
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from searchport.util.startup import import_sdk, paused_gc

if TYPE_CHECKING:
    from searchport.runtime import Runtime

Handler = Callable[[dict[str, Any], Any], dict[str, Any]]


def endpoint_handler(variables: Mapping[str, str]) -> Handler:
    with paused_gc():
        import_sdk()
        from searchport.runtime import Runtime

        return handler_for(Runtime(variables, in_lambda=True))


def handler_for(runtime: "Runtime") -> Handler:
    from mangum import Mangum

    from searchport.lambdas.telemetry import Telemetry
    from searchport.server.app import build_app

    telemetry = Telemetry(runtime)
    runtime.connect()
    # Pooled connections belong to the loop that opened them, so one loop serves every call.
    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    adapter = Mangum(build_app(runtime), lifespan="off")  # type: ignore[arg-type]

    def handler(event: dict[str, Any], context: Any) -> dict[str, Any]:
        telemetry.begin(context)
        asyncio.set_event_loop(loop)
        return adapter(event, context)

    return handler
