"""No linter notices a state that names a missing one."""

import pytest

from searchport.jobs.runners import StepFunctionsRunner
from searchport.links.resolve import Resolve
from searchport.research.steps import Research
from searchport.tools.fields import read_arguments
from searchport.tools.jobs import ResolveArguments
from tests.support.template import machine, source


@pytest.fixture(params=["JobMachine"])
def graph(request):
    assert source()["Resources"][request.param]["Properties"]["Type"] == "STANDARD"
    return machine(request.param)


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


def test_a_machine_outlasts_the_longest_job():
    longest = read_arguments(ResolveArguments, {"max_wait_seconds": 3600})[0].max_wait_seconds
    grace = StepFunctionsRunner.grace
    assert machine("JobMachine")["TimeoutSeconds"] > Resolve.seconds(None, {"max_wait": longest}) + grace
    assert machine("JobMachine")["TimeoutSeconds"] > Research.seconds(None, {}) + grace
