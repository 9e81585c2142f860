"""Puts measured tables into docs/performance.md, each between `<!-- section.function -->` and `<!-- end -->`."""

import os
import platform
import re
from datetime import date
from pathlib import Path

from tests.support.reference import ROOT

DOCS = ROOT / "docs"
PAGE = DOCS / "performance.md"
BLOCK = re.compile(r"<!-- (?P<name>[\w.]+) -->\n.*?<!-- end -->", re.DOTALL)


def machine():
    named = re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text())
    processor = named[1] if named else platform.machine()
    return (
        f"Measured on {date.today()}, on {os.cpu_count()} {processor} cores with Python {platform.python_version()}. "
        f"The load average at the start was {os.getloadavg()[0]:.1f}."
    )


def rewritten(page, blocks):
    """The page with these blocks' texts in place. Its other blocks stay."""

    def replace(block):
        name = block["name"]
        return f"<!-- {name} -->\n\n{blocks[name]}\n\n<!-- end -->" if name in blocks else block[0]

    return BLOCK.sub(replace, page)


def write(tables, measured_on):
    blocks = {name: table.for_the_manual() for name, table in tables.items()}
    PAGE.write_text(rewritten(PAGE.read_text("utf-8"), blocks | {"machine": measured_on}), "utf-8")
    for table in tables.values():
        for name, text in table.files.items():
            (DOCS / name).write_text(text, "utf-8")
