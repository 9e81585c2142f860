"""The examples on the Python and REST pages run as they are written, against providers on loopback."""

import os
import re
import subprocess
import sys
import textwrap

import pytest

from tests.support.reference import ROOT
from tests.support.serving import serving
from tests.support.web import organic

IN_A_CLIENT = """
import asyncio, searchport
async def main():
    async with searchport.Searchport() as client:
{}
asyncio.run(main())
"""


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)


@pytest.fixture
def on_loopback(environment, providers):
    """Turns an example's web addresses, and those of every search result, to the pages on loopback."""
    page = f"{providers.url}/pages/tides"
    providers.answers["serper"] = lambda request: {"organic": [organic("tides")[0] | {"link": page}]}
    return lambda example: re.sub(r"https://[^\"'\s]+", page, example)


def run(command, **variables):
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | variables, timeout=60)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_python_examples_run(on_loopback):
    whole, *parts = map(on_loopback, examples("python.md", "python"))
    scripts = [whole, *(IN_A_CLIENT.format(textwrap.indent(part, " " * 8)) for part in parts)]
    answer, tour, failure = (run([sys.executable, "-c", script]) for script in scripts)
    assert "the moon" in answer and "completed" in tour and "## Sources" in tour and failure.startswith("country: ")


def test_the_rest_examples_run(on_loopback):
    with serving("--auth-token", "t0ken") as url:
        variables = {"BASE": url.removesuffix("/mcp"), "KEY": "t0ken"}
        answer, page, job, document = (
            run(["sh", "-c", on_loopback(each)], **variables) for each in examples("rest.md", "sh")
        )
    assert "the moon" in answer and page.startswith("Title: ") and '"completed"' in job and '"/v1/lookup"' in document
