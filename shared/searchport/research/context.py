"""What every research step reads from its job."""

from searchport.jobs.step import Step
from searchport.util.clock import moment


def question(step: Step) -> str:
    return str(step.job.request["query"])


def today(step: Step) -> str:
    return moment(step.clock()).date().isoformat()


def missing(step: Step) -> list[str]:
    """What the result lacks, which makes it partial."""
    gaps: list[str] = step.job.state.setdefault("missing", [])
    return gaps
