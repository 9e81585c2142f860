"""`searchport doctor`: running the checks here or in a stack, and printing what they found."""

import asyncio
import json
import logging

import click

from searchport import __version__
from searchport.access.prices import MICROS, dollars
from searchport.api.client import Searchport
from searchport.api.doctor import Report, examine
from searchport.api.doctor_probes import Finding, Verdict
from searchport.cli.environment import variables
from searchport.cli.output import format_option
from searchport.cli.stacks import chosen_stack, stack_options
from searchport.errors import SearchportError, StoreError
from searchport.util.text import counted, one_line

_COLOURS = {Verdict.OK: "green", Verdict.WARNING: "yellow", Verdict.FAILED: "red"}
_VERDICT_WIDTH = max(map(len, Verdict))


@click.command()
@format_option
@stack_options
def doctor(form: str) -> None:
    """Check the settings and the store, then send one real request to each provider, reader and model in use.

    It asks nothing, and exits with 1 if a check fails. What it spends, usually a few cents at most, counts against the
    daily cap. With --stack the checks run inside the deployed function, since providers treat AWS's addresses
    differently.
    """
    report = _report()
    if form == "json":
        click.echo(json.dumps(report.to_json(), indent=2))
    else:
        _print(report)
    if report.failures:
        raise SystemExit(1)


def _report() -> Report:
    stack = chosen_stack()
    if stack is None:
        # AWS's own words for a refusal are logged, and here the owner is the one who reads the log.
        logging.basicConfig(format="%(levelname)s %(message)s", level=logging.WARNING)
        settings = variables()
        return asyncio.run(examine(lambda: Searchport(settings)))
    reply = stack.run_doctor()
    try:
        return Report.from_json(reply)
    except StoreError:
        raise SearchportError(f"{stack.name} did not answer with a report; deploy this version to it") from None


def _print(report: Report) -> None:
    width = max(len(_label(each)) for each in report.findings)
    for finding in report.findings:
        verdict = click.style(finding.verdict.ljust(_VERDICT_WIDTH), fg=_COLOURS[finding.verdict])
        took = "" if finding.ms is None else f"{finding.ms:,} ms"
        click.echo(f"{verdict}  {_label(finding):<{width}}  {took:>9}  {_outcome(finding)}".rstrip())
        if finding.advice:
            click.echo(f"{'':<{_VERDICT_WIDTH}}  {one_line(finding.advice)}")

    failures = len(report.failures)
    summary = f"{failures} of {counted(len(report.findings), 'check')} failed" if failures else "No check failed"
    spent = "Nothing was spent"
    if report.cost_usd:
        spent = f"Spent {dollars(report.cost_usd * MICROS)}, which counts against today's cap"
    click.echo(f"\n{summary}. {spent}.")
    if report.version != __version__:
        click.echo(f"The stack runs searchport {one_line(report.version)}, and this is {__version__}.")


def _label(finding: Finding) -> str:
    if finding.name == finding.role:
        return one_line(finding.name)
    return one_line(f"{finding.role} {finding.name}")


def _outcome(finding: Finding) -> str:
    return one_line(": ".join(filter(None, [finding.problem, finding.detail])))
