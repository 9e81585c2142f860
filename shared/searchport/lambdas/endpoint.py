"""The endpoint function: an API Gateway event in, and the server's HTTP response out.

Its imports are inside the functions, so that they run with the garbage collector paused and after the MCP SDK has been
loaded the quick way. Lambda bills start-up, and a client waits for it.
"""

import asyncio
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from searchport.util.startup import import_sdk, paused_gc, tune_for_server

if TYPE_CHECKING:
    from searchport.api.client import Searchport

Handler = Callable[[dict[str, Any], Any], dict[str, Any]]


def endpoint_handler(variables: Mapping[str, str]) -> Handler:
    """The function's handler, for its environment."""
    tune_for_server()
    with paused_gc():
        import_sdk()
        from searchport.api.client import Searchport

        return handler_for(Searchport(variables, in_lambda=True))


def handler_for(client: "Searchport") -> Handler:
    from mangum import Mangum

    from searchport.lambdas.telemetry import Telemetry
    from searchport.server.app import build_app

    telemetry = Telemetry(client)
    client.connect()
    # Pooled connections belong to the loop that opened them, so one loop serves every call.
    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    # Mangum would run the app's lifespan around every call, and the MCP SDK allows it only once.
    adapter = Mangum(build_app(client), lifespan="off")  # type: ignore[arg-type]

    def handler(event: dict[str, Any], context: Any) -> dict[str, Any]:
        telemetry.begin(context)
        asyncio.set_event_loop(loop)
        return adapter(event, context)

    return handler
