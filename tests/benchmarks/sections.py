"""The benchmark's sections. Each is a module whose `TABLES` are functions that give a `Table`."""

import os
import sys
import time
import traceback
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from importlib import import_module
from multiprocessing import get_context

import pytest

from tests.benchmarks.report import Table

# These count answers and tokens, which a busy machine does not change, so they run side by side. Longest first.
COUNTED = ("answers", "how_to", "crawl", "evidence", "research", "tokens", "passages", "claims", "places")
# These have the machine to themselves.
TIMED = ("ranking", "extraction", "documents", "interfaces", "start", "warm", "resilience", "peers")


@dataclass
class Outcome:
    """A section's tables by `section.function`, and what it has to say besides."""

    tables: dict[str, Table] = field(default_factory=dict)
    skipped: list[str] = field(default_factory=list)
    missed: list[str] = field(default_factory=list)


def measure(section):
    began = time.monotonic()
    outcome = Outcome()
    for function in import_module(f"tests.benchmarks.{section}").TABLES:
        name = f"{section}.{function.__name__}"
        try:
            outcome.tables[name] = function()
        except pytest.skip.Exception as reason:
            outcome.skipped.append(f"{name}: {reason}")
        except (Exception, SystemExit):
            traceback.print_exc()
            outcome.missed.append(f"{name} could not be measured")
        else:
            outcome.missed += outcome.tables[name].missed
    print(f"{section} took {time.monotonic() - began:.0f} s", file=sys.stderr)
    return outcome


def outcomes(sections):
    """Each section with its outcome. Each gets a new process, so that none is slowed by what another has loaded."""
    # One more than the cores, since a crawl mostly waits.
    for group, processes in ((COUNTED, os.cpu_count() + 1), (TIMED, 1)):
        chosen = [section for section in group if section in sections]
        with ProcessPoolExecutor(processes, get_context("spawn"), max_tasks_per_child=1) as pool:
            yield from zip(chosen, pool.map(measure, chosen), strict=True)
