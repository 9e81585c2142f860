"""Running a tool for any interface: arguments in, one reply out, in time whatever happens."""

import asyncio
import logging
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from searchport.call import CALL_SECONDS, LIMIT_SECONDS, Call, Caller
from searchport.errors import BadInput, BudgetError, Failure, NoAnswer, ProviderError, SearchportError, StoreError
from searchport.tools.catalog import Menu
from searchport.tools.fields import read_arguments
from searchport.tools.replies import fits
from searchport.tools.tool import Output, Tool, ToolContext

if TYPE_CHECKING:
    from searchport.runtime import Runtime

_SPARE = LIMIT_SECONDS - CALL_SECONDS
_TOO_LONG = "Even the shortest form of this reply is over the limit of 25,000 tokens. Ask for less at once."

log = logging.getLogger(__name__)


async def invoke(
    runtime: "Runtime",
    caller: Caller,
    tool: Tool,
    raw: Mapping[str, Any],
    menu: Menu,
    *,
    as_task: bool = False,
    waited: float = 0.0,
) -> Output:
    """`waited` is the time that the request has already taken, such as for checking its key."""
    call = Call.start(caller, CALL_SECONDS - waited)
    log.debug("%s called with %r", tool.name, raw.get("query") or raw.get("queries"))
    try:
        args, notes = _arguments(tool, raw)
        async with asyncio.timeout_at(call.deadline + _SPARE / 4):
            use = ToolContext(await runtime.services(), call, menu.names, notes, as_task)
            output = await tool.run(use, args)
        output = replace(output, job=use.left_running) if use.left_running else output
    except Exception as error:
        output = Output(_explained(error, menu), is_error=True, bad_input=isinstance(error, BadInput))
    finally:
        await call.finish(grace=max(0.05, min(2.0, call.remaining() + _SPARE * 0.6)))
    runtime.report(tool.name, call, CALL_SECONDS - call.remaining(), output.is_error)
    return output if fits(output.text) else Output(_TOO_LONG, is_error=True, job=output.job)


def _arguments(tool: Tool, raw: Mapping[str, Any]) -> tuple[Any, list[str]]:
    model: type[Any] = tool.model
    args, notes = read_arguments(model, raw)
    notes += [
        f"{tool.name} ignores {name}" for name, value in tool.fixed.items() if raw.get(name) not in (None, "", value)
    ]
    defaults = {name: value for name, value in tool.defaults.items() if not raw.get(name)}
    return (replace(args, **tool.fixed, **defaults) if tool.fixed else args), notes


def _explained(error: Exception, menu: Menu) -> str:
    if isinstance(error, NoAnswer):
        return f"No provider answered. {str(error).rstrip('.')}. {_advice(error, menu)}".rstrip()
    if isinstance(error, StoreError):
        return f"Not done: {error}. Try again shortly."
    if isinstance(error, SearchportError):
        return f"{str(error).rstrip('.')}."
    if isinstance(error, TimeoutError):
        return f"The call ran out of its {LIMIT_SECONDS:.0f} s. Try again, or ask for less."
    log.error("a tool failed", exc_info=error)
    return f"searchport failed ({type(error).__name__}). The owner's log has the details; other arguments may work."


def _advice(error: NoAnswer, menu: Menu) -> str:
    kinds = {each.kind if isinstance(each, ProviderError) else type(each) for each in error.causes.values()}
    if not kinds - {Failure.BAD_KEY, Failure.NO_CREDIT, BudgetError}:
        return "Trying again will not help until the owner acts."
    if Failure.REFUSED in kinds:
        return "The same request would be refused again, so change it."
    advice = "Try again shortly; status shows their health." if "status" in menu.names else "Try again shortly."
    return f"{advice} A provider key, such as SERPER_API_KEY, avoids blocks." if kinds == {Failure.BLOCKED} else advice
