from importlib import import_module

import pytest

from tests.benchmarks import manual
from tests.benchmarks.answers import tokens_to_reach
from tests.benchmarks.report import Table, figure
from tests.benchmarks.sections import COUNTED, TIMED


def test_every_block_of_the_page_is_a_table_that_the_benchmark_measures():
    measured = {
        f"{section}.{function.__name__}"
        for section in COUNTED + TIMED
        for function in import_module(f"tests.benchmarks.{section}").TABLES
    }
    blocks = [block["name"] for block in manual.BLOCK.finditer(manual.PAGE.read_text("utf-8"))]
    assert len(blocks) == len(set(blocks))
    assert set(blocks) - measured == {"machine"}


def test_writing_replaces_only_the_blocks_that_were_measured():
    page = "Before\n<!-- a.one -->\nold\n<!-- end -->\nBetween\n<!-- a.two -->\nkept\n<!-- end -->\n"
    assert manual.rewritten(page, {"a.one": "new"}) == page.replace("\nold\n", "\n\nnew\n\n")


def test_a_missed_check_fails_the_run_but_the_manual_shows_no_target():
    table = Table("Speed", [figure("A page", 3, most=5)], checks=[figure("A file", 9, most=5)])
    assert table.missed == ["Speed: A file 9 at most 5"]
    assert table.for_the_manual() == "| Measure | Figure |\n| --- | --: |\n| A page | 3 |"


def test_tokens_between_two_budgets_are_read_as_on_the_plot():
    curve = [0.4, 0.5, 0.7, 0.8, 0.9, 0.9]
    assert tokens_to_reach(0.6, curve) == pytest.approx(250 * 2**0.5)
    assert tokens_to_reach(0.95, curve) is None
