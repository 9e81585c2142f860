"""The job function. Step Functions and the owner's credentials can invoke it, and no HTTP route leads to it.

| Event | Does | Gives |
|---|---|---|
| `{job_id, step}` | Runs that step | `{job_id, step, wait}`: the next step, if any, and the seconds before it |
| `{job_id, step, error}` | Ends a job whose step failed every try | The same, with no next step |
| `{doctor: {}}` | Runs the checks of `searchport doctor --stack` | Their report |
"""

import asyncio
from collections.abc import Mapping
from typing import Any

from searchport.api.client import Searchport
from searchport.lambdas.endpoint import Handler
from searchport.lambdas.telemetry import Telemetry
from searchport.util.text import clip, one_line


def jobs_handler(variables: Mapping[str, str]) -> Handler:
    """The function's handler, for its environment."""
    client = Searchport(variables, in_lambda=True)
    run_step = handler_for(client)

    def handler(event: dict[str, Any], context: Any) -> dict[str, Any]:
        if "doctor" not in event:
            return run_step(event, context)
        Telemetry(client).begin(context)
        return asyncio.run(_run_doctor(variables))

    return handler


def handler_for(client: Searchport) -> Handler:
    """The handler of Step Functions' events."""
    telemetry = Telemetry(client)
    client.connect()
    # Pooled connections belong to the loop that opened them, so one loop serves every event.
    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)

    def handler(event: dict[str, Any], context: Any) -> dict[str, Any]:
        telemetry.begin(context)
        return loop.run_until_complete(_run_step(client, event))

    return handler


async def _run_doctor(variables: Mapping[str, str]) -> dict[str, Any]:
    # Imported here, so that a job's step does not pay for it at start-up.
    from searchport.api.doctor import examine

    # With a client of its own, which reads SSM afresh.
    report = await examine(lambda: Searchport(variables, in_lambda=True))
    return report.to_json()


async def _run_step(client: Searchport, event: dict[str, Any]) -> dict[str, Any]:
    services = await client.services()
    worker = services.jobs.worker
    job_id = event["job_id"]
    if "error" in event:
        cause = clip(one_line(str(event["error"].get("Error"))), 100)
        await worker.stop(job_id, f"the {event['step']} step failed ({cause})")
        return {"job_id": job_id, "step": "", "wait": 0}

    following = await worker.run(job_id, event["step"])
    return {"job_id": job_id, "step": following.step, "wait": following.wait}
