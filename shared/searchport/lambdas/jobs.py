import asyncio
from collections.abc import Mapping
from typing import Any

from searchport.jobs.worker import Then
from searchport.lambdas.endpoint import Handler
from searchport.lambdas.telemetry import Telemetry
from searchport.runtime import Runtime
from searchport.util.text import clip, one_line


def jobs_handler(variables: Mapping[str, str]) -> Handler:
    return handler_for(Runtime(variables, in_lambda=True))


def handler_for(runtime: Runtime) -> Handler:
    """Takes `{job_id, step}` and gives `{job_id, step, wait}`. With `error` too, it ends the job for that cause."""
    telemetry, loop = Telemetry(runtime), asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    runtime.connect()

    def handler(event: dict[str, Any], context: Any) -> dict[str, Any]:
        telemetry.begin(context)
        then = loop.run_until_complete(_run(runtime, event))
        return {"job_id": event["job_id"], "step": then.step, "wait": then.wait}

    return handler


async def _run(runtime: Runtime, event: dict[str, Any]) -> Then:
    worker = (await runtime.services()).jobs.worker
    if "error" not in event:
        return await worker.run(event["job_id"], event["step"])
    cause = clip(one_line(str(event["error"].get("Error"))), 100)
    await worker.stop(event["job_id"], f"the {event['step']} step failed ({cause})")
    return Then()
