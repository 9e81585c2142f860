import json
import re

import pytest
from botocore.exceptions import ClientError
from botocore.session import Session

from searchport.lambdas import endpoint
from searchport.util.clock import MINUTE
from tests.support.events import api_event, lambda_context, rpc
from tests.support.lambdas import Caller
from tests.support.reference import reference
from tests.support.template import of_type, translated
from tests.support.web import KEYS, keys


@pytest.fixture
def stack(cloud):
    stack = cloud.deploy()
    stack.put_secrets(keys("serper"))
    return stack


def printed(capsys):
    return [json.loads(line) for line in capsys.readouterr().out.splitlines()]


def test_one_instance_answers_twice_in_a_row_and_another_shares_its_cache(stack, connect, warm, web):
    caller = connect(stack)
    replies = [caller.json("search", query=query) for query in ("tides", "moon")]
    assert [(each["providers"], len(each["results"])) for each in replies] == [(["serper"], 10)] * 2
    other = Caller(warm(endpoint, stack.variables("EndpointFunction")), caller.key)
    assert other.json("search", query="tides")["cached"]
    assert len(web.sent("serper.test")) == 2


def test_serpers_recorded_page_comes_out(stack, connect, web):
    recorded = json.loads(reference("recorded/serper/scrape-1.json").read_text())
    web.on("serper-scrape.test", recorded)
    page = connect(stack).json("scrape", url="https://a.example/page", provider="serper")
    assert (page["via"], page["title"]) == ("serper", recorded["metadata"]["title"])
    assert recorded["markdown"].split()[-1] in page["content"] or page["next_offset"]


def test_a_stack_with_no_caller_key_refuses_everyone(stack, warm):
    invoke = warm(endpoint, stack.variables("EndpointFunction"))
    for headers in ({}, {"authorization": "Bearer "}, {"x-api-key": "local-token"}, {"host": "localhost"}):
        assert invoke(api_event(rpc("tools/list"), headers=headers))["statusCode"] == 401


def test_no_http_request_runs_the_doctor(stack, connect, web):
    caller = connect(stack)
    for path in ("/", "/mcp", "/doctor", "/v1/doctor"):
        event = api_event({"doctor": {}}, path=path, headers={"x-api-key": caller.key})
        assert caller.invoke(event)["statusCode"] in (400, 404)
    assert not web.requests


def test_logs_are_json_with_the_request_id_and_hold_no_query_key_or_metric(stack, connect, capsys):
    caller, contexts = connect(stack), [lambda_context(), lambda_context()]
    for context in contexts:
        caller.request("tools/call", context, name="search", arguments={"query": "private matter"})
    lines = printed(capsys)
    assert [(line["request_id"], line["tool"]) for line in lines] == [(c.aws_request_id, "search") for c in contexts]
    assert not re.search(f"private|canary|{caller.key}|_aws", json.dumps(lines))


def test_with_monitoring_on_a_call_emits_every_metric_that_the_stack_watches(cloud, connect, capsys, monkeypatch):
    stack = cloud.deploy(Monitoring="true")
    stack.put_secrets(keys("serper"))
    monkeypatch.setenv("POWERTOOLS_SERVICE_NAME", stack.variables("EndpointFunction")["POWERTOOLS_SERVICE_NAME"])
    connect(stack).json("search", query="tides")
    (record,) = [line for line in printed(capsys) if "_aws" in line]
    (emitted,) = record["_aws"]["CloudWatchMetrics"]
    assert (emitted["Namespace"], emitted["Dimensions"], record["service"]) == ("searchport", [["service"]], stack.name)
    assert (record["Calls"], record["SpendUsd"]) == ([1], [0.001])
    body = of_type(translated(Monitoring="true"), "AWS::CloudWatch::Dashboard")["Dashboard"]["DashboardBody"]["Fn::Sub"]
    assert set(re.findall(r'"searchport", "(\w+)"', body)) == {each["Name"] for each in emitted["Metrics"]}


def test_a_changed_provider_key_takes_effect_within_five_minutes(stack, connect, web, clock):
    caller = connect(stack)
    caller.json("search", query="one")
    stack.put_secrets({"SERPER_API_KEY": "canary-new"})
    caller.json("search", query="two")
    clock.ahead = 5 * MINUTE - 1
    caller.json("search", query="three")
    assert [each.headers["x-api-key"] for each in web.sent("serper.test")] == [*[KEYS["SERPER"]] * 2, "canary-new"]


def test_a_running_instance_keeps_its_last_good_settings(stack, connect, clock, capsys):
    caller = connect(stack)
    caller.json("search", query="one")
    stack.put_secrets({"SEARCH_PRICES": "serper=$0.0005"})
    clock.ahead = 5 * MINUTE
    assert caller.json("search", query="two")["providers"] == ["serper"]
    assert any("SEARCH_PRICES" in line["message"] for line in printed(capsys))


def health(caller):
    response = caller.invoke(api_event(method="GET", path="/health"))
    assert "SEARCH_PRICES" not in response["body"]
    return response["statusCode"], json.loads(response["body"])["status"]


def test_health_fails_on_every_instance_while_ssm_holds_a_bad_value(stack, connect, warm, clock):
    running = connect(stack)
    assert health(running) == (200, "ok")
    stack.put_secrets({"SEARCH_PRICES": "serper=$0.0005"})
    clock.ahead = 5 * MINUTE
    new = Caller(warm(endpoint, stack.variables("EndpointFunction")), running.key)
    assert [health(running), health(new)] == [(503, "misconfigured")] * 2
    stack.put_secrets({"SEARCH_PRICES": "serper=0.0005"})
    clock.ahead = 10 * MINUTE
    assert [health(running), health(new)] == [(200, "ok")] * 2
    assert new.json("search", query="tides")["cost_usd"] == 0.0005


def test_a_bad_value_in_ssm_is_the_servers_fault_and_not_the_callers(stack, connect, capsys, web):
    stack.put_secrets({"SEARCH_PRICES": "serper=$0.0005"})
    caller = connect(stack)
    response = caller.invoke(api_event({"query": "tides"}, path="/v1/search", headers={"x-api-key": caller.key}))
    assert response["statusCode"] == 502
    assert re.search("SEARCH_PRICES.*searchport config", response["body"])
    assert any("SEARCH_PRICES" in line["message"] for line in printed(capsys) if line["level"] == "ERROR")
    assert not web.requests


def test_a_setting_in_ssm_wins_over_the_templates(cloud, connect):
    stack = cloud.deploy(ProviderOrder="serper")
    stack.put_secrets(keys("serper", "tavily") | {"SEARCH_PROVIDER_ORDER": "tavily"})
    assert connect(stack).json("search", query="tides")["providers"] == ["tavily"]


def test_a_functions_role_reaches_its_own_stack_and_nothing_else(cloud, stack):
    other, variables = cloud.deploy(f"{stack.name}-2"), stack.variables("JobFunction")
    session = Session()
    session.set_credentials(
        *(variables[f"AWS_{each}"] for each in ("ACCESS_KEY_ID", "SECRET_ACCESS_KEY", "SESSION_TOKEN"))
    )
    key = {"pk": {"S": "key"}, "sk": {"S": "x"}}
    for service, operation, params in (
        ("dynamodb", "get_item", {"TableName": other.outputs["TableName"], "Key": key}),
        ("dynamodb", "scan", {"TableName": stack.outputs["TableName"]}),
        ("ssm", "get_parameters_by_path", {"Path": other.outputs["SecretsPath"]}),
        ("ssm", "put_parameter", {"Name": f"{stack.outputs['SecretsPath']}/X", "Value": "x"}),
        ("stepfunctions", "start_execution", {"stateMachineArn": stack.ids["JobMachine"]}),
    ):
        client = session.create_client(service)
        with pytest.raises(ClientError) as refusal:
            getattr(client, operation)(**params)
        client.close()
        assert refusal.value.response["ResponseMetadata"]["HTTPStatusCode"] == 403
