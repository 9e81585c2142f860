"""Research: starting its job, and showing its report."""

from searchport.access.prices import dollars
from searchport.api.context import ToolContext
from searchport.api.requests.research import ResearchRequest
from searchport.api.results.research import Report
from searchport.api.services import Services
from searchport.errors import BadInput
from searchport.jobs.records import Job
from searchport.jobs.step import Kind


def build_job(services: Services) -> Kind:
    from searchport.research.evidence import Evidence
    from searchport.research.models import Models
    from searchport.research.steps import Research
    from searchport.research.write_up import WriteUp

    models = Models(services.settings, services.router, services.clock)
    evidence = Evidence(services.searches, services.links, services.pages, services.ranker)
    write_up = WriteUp(evidence, models, services.budget, services.registry.prices)
    return Research(evidence, services.resolver, models, write_up, services.settings.serper_resolve_max_wait)


async def start(context: ToolContext, request: ResearchRequest) -> Job:
    """Starts the job, or joins the one that this caller already has for the same request."""
    stored = {
        "query": request.query,
        "depth": request.depth,
        "country": request.country,
        "search_lang": request.search_lang and str(request.search_lang),
        "freshness": request.freshness and str(request.freshness),
        "include_domains": request.included,
        "exclude_domains": request.excluded,
    }
    return await context.services.jobs.start(context.call, "research", stored | {"as_json": request.as_json}, stored)


async def report_of(context: ToolContext, job: Job, offset: int) -> Report:
    """An ended job's report, with its text from `offset` on."""
    report = Report.model_validate(job.result)
    # Added now, since a cancelled step's last requests are counted after its report was made.
    text = f"{report.report}\n\nCost: {dollars(job.spent)}"
    if offset > len(text):
        raise BadInput(f"offset: the report has only {len(text):,} characters")
    return report.model_copy(update={"report": text[offset:]})
