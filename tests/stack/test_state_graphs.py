"""No linter notices a state that names a missing one."""

import pytest

from searchport.api.client import Searchport
from searchport.api.jobs import JOB_KINDS
from searchport.jobs.runners import StepFunctionsRunner
from tests.support.template import machine, source
from tests.support.web import BASE_URLS

# The most that `resolve_links` may be asked to wait.
LONGEST_WAIT = 3600


@pytest.fixture
def graph():
    assert source()["Resources"]["JobMachine"]["Properties"]["Type"] == "STANDARD"
    return machine("JobMachine")


def successors(state):
    edges = [state, *state.get("Choices", ()), *state.get("Catch", ())]
    return {edge[name] for edge in edges for name in ("Next", "Default") if name in edge}


def reachable(states, start):
    found, frontier = set(), {start}
    while frontier:
        found |= frontier
        frontier = {after for name in frontier for after in successors(states[name])} - found
    return found


def waited(retrier):
    waits = (retrier["IntervalSeconds"] * retrier["BackoffRate"] ** n for n in range(retrier["MaxAttempts"]))
    return sum(min(wait, retrier.get("MaxDelaySeconds", wait)) for wait in waits)


def test_every_state_is_reached_and_leads_to_an_end(graph):
    states = graph["States"]
    assert reachable(states, graph["StartAt"]) == states.keys()
    for name in states:
        assert {states[each]["Type"] for each in reachable(states, name)} & {"Succeed", "Fail"}


def test_throttles_are_retried_for_less_than_the_grace_and_other_errors_get_three_tries(graph):
    throttles, others = graph["States"][graph["StartAt"]]["Retry"]
    assert throttles["ErrorEquals"] == ["Lambda.TooManyRequestsException"]
    assert 120 < waited(throttles) + waited(others) < StepFunctionsRunner.grace
    assert (others["ErrorEquals"], others["MaxAttempts"]) == (["States.ALL"], 2)


@pytest.mark.parametrize("kind", JOB_KINDS)
async def test_the_machine_outlasts_the_longest_job_of_each_kind(graph, kind, tmp_path):
    async with Searchport(BASE_URLS | {"SEARCH_DATA_DIR": str(tmp_path)}) as client:
        steps = JOB_KINDS[kind].build(await client.services())
    assert graph["TimeoutSeconds"] > steps.time_limit({"max_wait": LONGEST_WAIT}) + StepFunctionsRunner.grace
