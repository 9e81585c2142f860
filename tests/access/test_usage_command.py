import asyncio
import json
import time

import pytest
from click.testing import CliRunner

from searchport.access.activity import Activity
from searchport.access.budget import Budget
from searchport.access.keys import Keys
from searchport.call import OWNER, Call
from searchport.cli.main import main
from searchport.store.sqlite import SqliteStore


@pytest.fixture
def usage(tmp_path):
    """Runs `searchport usage` on a day when a key paid two providers, and the owner had one cache hit."""

    async def fill(store):
        keys = Keys(store, time.time)
        agent = await keys.caller(await keys.create("agent"))
        for provider in ("serper", "tavily"):
            await Budget(store, time.time, daily_usd=1).hold(agent, provider, 1000)
        activity = Activity(store, time.time)
        activity.record(Call.start(agent), failed=False)
        activity.record(Call.start(agent), failed=True)
        cached = Call.start(OWNER)
        cached.counts["cache_hits"] += 1
        activity.record(cached, failed=False)
        await activity.aclose()
        store.close()

    asyncio.run(fill(SqliteStore(tmp_path, time.time)))
    folders = dict.fromkeys(("SEARCH_DATA_DIR", "XDG_CONFIG_HOME", "HOME"), str(tmp_path))
    return lambda *arguments: CliRunner(env=folders).invoke(main, ["usage", *arguments], catch_exceptions=False).stdout


def test_json_has_a_row_for_each_provider_and_each_count_once(usage):
    rows = json.loads(usage("--format", "json"))
    assert list(rows[0]) == ["day", "key", "provider", "usd", "calls", "errors", "cache_hits"]
    assert [list(row.values())[1:] for row in rows] == [
        ["agent", "serper", 0.001, 2, 1, 0],
        ["agent", "tavily", 0.001, 0, 0, 0],
        ["owner", "", 0, 1, 0, 1],
    ]


def test_text_shows_spend_and_calls_in_two_tables(usage):
    spend, calls = usage().split("\n\n")
    assert spend.endswith("Total: $0.002")
    assert [line.split()[1:] for line in calls.splitlines()] == [
        ["KEY", "CALLS", "ERRORS", "CACHE", "HITS"],
        ["agent", "2", "1", "0"],
        ["owner", "1", "0", "1"],
    ]
