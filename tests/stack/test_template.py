import json
import re
import tomllib

import pytest

from searchport.cli.setup import DEFAULT_STACK
from searchport.jobs.worker import STEP_SECONDS
from searchport.providers.registry import SEARCHERS
from searchport.settings import Settings
from searchport.tools.catalog import TOOLS
from tests.support.reference import ROOT
from tests.support.template import of_type, source, translated

DOMAIN = {"DomainName": "search.example.com", "CertificateArn": "arn:aws:acm:us-east-1:123456789012:certificate/a1"}
BUDGET = {"MonthlyBudgetUsd": "40", "AlertEmail": "ops@example.com"}
PAID_SERVICES = {
    "AgentCore": "true",
    "BedrockModel": "us.vendor.model-v1:0",
    "BedrockRerankModel": "vendor.rerank-v1:0",
}
EVERYTHING = {"Monitoring": "true", "OAuth": "true"} | PAID_SERVICES | DOMAIN | BUDGET
FREE_WHILE_IDLE = {
    "AWS::ApiGatewayV2::Api",
    "AWS::ApiGatewayV2::Stage",
    "AWS::DynamoDB::Table",
    "AWS::IAM::ManagedPolicy",
    "AWS::IAM::Role",
    "AWS::Lambda::Function",
    "AWS::Lambda::LayerVersion",
    "AWS::Lambda::Permission",
    "AWS::Logs::LogGroup",
    "AWS::StepFunctions::StateMachine",
}
STORE = {
    f"dynamodb:{name}"
    for name in ("GetItem", "BatchGetItem", "PutItem", "BatchWriteItem", "UpdateItem", "DeleteItem", "Query")
}
COMMON = STORE | {"ssm:GetParametersByPath", "logs:CreateLogStream", "logs:PutLogEvents"}


def functions(**parameters):
    return of_type(translated(**parameters), "AWS::Lambda::Function")


def environment(function="EndpointFunction", **parameters):
    return functions(**parameters)[function]["Environment"]["Variables"]


def listed(value):
    return value if isinstance(value, list) else [value]


def statements(role, **parameters):
    resources = translated(**parameters)["Resources"]
    role = resources[role]["Properties"]
    policies = role["Policies"] + [resources[each["Ref"]]["Properties"] for each in role.get("ManagedPolicyArns", ())]
    return [statement for policy in policies for statement in policy["PolicyDocument"]["Statement"]]


def actions(role, **parameters):
    return {action for statement in statements(role, **parameters) for action in listed(statement["Action"])}


def test_cfn_lint_finds_nothing():
    from cfnlint.api import lint_file

    assert [str(each) for each in lint_file(ROOT / "template.yaml")] == []


def test_by_default_nothing_bills_while_idle():
    template = translated()
    assert {each["Type"] for each in template["Resources"].values()} == FREE_WHILE_IDLE
    assert template["Resources"]["Table"]["Properties"]["BillingMode"] == "PAY_PER_REQUEST"
    assert not [word for word in ("Provisioned", "SnapStart", "Kms", "PointInTime") if word in json.dumps(template)]
    assert {environment(name)["SEARCH_METRICS"] for name in functions()} == {"false"}


def test_no_concurrency_is_reserved_since_that_fails_in_a_new_account():
    assert "ReservedConcurrentExecutions" not in json.dumps(translated(**EVERYTHING))


def test_monitoring_adds_metrics_alarms_and_a_dashboard():
    template = translated(Monitoring="true")
    assert {environment(name, Monitoring="true")["SEARCH_METRICS"] for name in functions()} == {"true"}
    assert all(alarm["AlarmActions"] for alarm in of_type(template, "AWS::CloudWatch::Alarm").values())
    assert json.loads(template["Resources"]["Dashboard"]["Properties"]["DashboardBody"]["Fn::Sub"])["widgets"]


def test_no_stack_update_or_deletion_drops_the_table():
    table = translated()["Resources"]["Table"]
    assert (table["DeletionPolicy"], table["UpdateReplacePolicy"]) == ("Retain", "Retain")
    assert table["Properties"]["DeletionProtectionEnabled"]
    assert table["Properties"]["TimeToLiveSpecification"] == {"AttributeName": "expires", "Enabled": True}


def test_each_function_logs_to_a_group_that_expires():
    groups = of_type(translated(), "AWS::Logs::LogGroup")
    assert [groups[each["LoggingConfig"]["LogGroup"]["Ref"]] for each in functions().values()] == [
        {"RetentionInDays": "14"}
    ] * 2


def test_the_api_is_throttled_keeps_no_access_log_and_sends_every_path_to_the_endpoint():
    template = translated(**EVERYTHING)
    (stage,) = of_type(template, "AWS::ApiGatewayV2::Stage").values()
    assert stage["StageName"] == "$default"
    assert stage["DefaultRouteSettings"] == {"ThrottlingRateLimit": "50", "ThrottlingBurstLimit": "100"}
    assert "AccessLogSettings" not in stage
    paths = template["Resources"]["Api"]["Properties"]["Body"]["paths"]
    assert list(paths) == ["$default"] and "EndpointFunction.Arn" in json.dumps(paths)


def test_the_functions_outlast_their_work_and_run_on_arm():
    assert functions()["EndpointFunction"]["Timeout"] == 29
    assert functions()["JobFunction"]["Timeout"] == 300 > STEP_SECONDS
    assert [each["Architectures"] for each in functions().values()] == [["arm64"]] * 2


def test_the_template_declares_every_name_in_the_example_env_file():
    for function, names in json.loads((ROOT / "env.example.json").read_text()).items():
        assert names.keys() <= environment(function).keys()


@pytest.mark.parametrize("function", ["EndpointFunction", "JobFunction"])
def test_every_variable_is_a_setting_and_no_secret_has_a_value(function):
    variables = environment(function, **EVERYTHING)
    known = {name.upper() for name in Settings.model_fields} | {"POWERTOOLS_SERVICE_NAME"}
    others = dict.fromkeys(variables.keys() - known, "x")
    assert Settings.read(others).provider_variables == others
    assert not [name for name, value in variables.items() if name.endswith(("_KEY", "_TOKEN")) and value]
    # An ARN or a generated name is under 200 characters, and Lambda allows 4 KB in all.
    assert sum(len(name) + (len(value) if isinstance(value, str) else 200) for name, value in variables.items()) < 3000


def test_each_role_has_only_the_actions_that_its_code_uses():
    assert actions("EndpointRole") == COMMON | {"states:StartExecution"}
    assert actions("JobRole") == COMMON
    assert statements("MachineRole") == [
        {"Effect": "Allow", "Action": "lambda:InvokeFunction", "Resource": {"Fn::GetAtt": ["JobFunction", "Arn"]}}
    ]


def test_paid_aws_services_are_allowed_only_when_turned_on():
    search = "bedrock-agentcore:InvokeWebSearch"
    for role in ("EndpointRole", "JobRole"):
        assert actions(role, **EVERYTHING) - actions(role) == {search, "bedrock:InvokeModel"}


def test_the_endpoint_may_call_the_reranker_but_not_the_research_model():
    (allowed,) = [each for each in statements("EndpointRole", **EVERYTHING) if each["Action"] == "bedrock:InvokeModel"]
    assert allowed["Resource"]["Fn::Sub"].endswith("::foundation-model/vendor.rerank-v1:0")


def test_agentcore_is_allowed_in_the_region_that_it_is_called_in():
    parameters = {"AgentCore": "true", "AgentCoreRegion": "eu-west-1"}
    assert environment(**parameters)["SEARCH_AGENTCORE_REGION"] == "eu-west-1"
    assert ":bedrock-agentcore:eu-west-1:" in json.dumps(statements("EndpointRole", **parameters))


def test_one_parameter_sizes_both_functions():
    assert [each["MemorySize"] for each in functions().values()] == ["1769"] * 2
    assert [each["MemorySize"] for each in functions(MemorySize="1024").values()] == ["1024"] * 2
    assert source()["Parameters"]["MemorySize"]["MinValue"] == 1024


def test_a_domain_is_mapped_at_the_root_and_becomes_the_url():
    template = translated(**DOMAIN)
    (domain,) = of_type(template, "AWS::ApiGatewayV2::DomainName").values()
    (mapping,) = of_type(template, "AWS::ApiGatewayV2::ApiMapping").values()
    (stage,) = of_type(template, "AWS::ApiGatewayV2::Stage")
    assert domain["DomainNameConfigurations"][0]["CertificateArn"] == DOMAIN["CertificateArn"]
    assert mapping == {"ApiId": {"Ref": "Api"}, "DomainName": {"Ref": "Domain"}, "Stage": {"Ref": stage}}
    assert template["Outputs"]["McpUrl"]["Value"] == {"Fn::Sub": "https://search.example.com/mcp"}
    assert template["Outputs"]["DirectMcpUrl"]["Value"] == translated()["Outputs"]["McpUrl"]["Value"]


def test_a_permissions_boundary_is_on_every_role_or_on_none():
    boundary = "arn:aws:iam::123456789012:policy/boundary"
    for parameters, expected in (({"PermissionsBoundary": boundary}, boundary), ({}, None)):
        roles = of_type(translated(**EVERYTHING, **parameters), "AWS::IAM::Role")
        assert [role.get("PermissionsBoundary") for role in roles.values()] == [expected] * 3


def test_a_budget_mails_its_address_and_so_do_the_alarms():
    (budget,) = of_type(translated(**BUDGET), "AWS::Budgets::Budget").values()
    assert budget["Budget"]["BudgetLimit"] == {"Amount": "40", "Unit": "USD"}
    for notification in budget["NotificationsWithSubscribers"]:
        assert notification["Subscribers"] == [{"SubscriptionType": "EMAIL", "Address": "ops@example.com"}]
    assert not of_type(translated(**BUDGET), "AWS::SNS::Subscription")
    (subscription,) = of_type(translated(**BUDGET, Monitoring="true"), "AWS::SNS::Subscription").values()
    assert subscription["Endpoint"] == "ops@example.com"


@pytest.mark.parametrize(("given", "missing"), [("DomainName", "CertificateArn"), ("MonthlyBudgetUsd", "AlertEmail")])
def test_half_of_a_pair_of_parameters_is_refused(given, missing):
    with pytest.raises(ValueError, match=f"{given} needs {missing}"):
        translated(**{given: EVERYTHING[given]})


@pytest.mark.parametrize("role", ["EndpointRole", "JobRole", "MachineRole"])
def test_no_role_may_act_on_every_resource(role):
    assert "*" not in [each for statement in statements(role, **EVERYTHING) for each in listed(statement["Resource"])]


def test_a_first_deploy_has_nothing_to_ask():
    config = tomllib.loads((ROOT / "samconfig.toml").read_text())["default"]
    deploy = config["deploy"]["parameters"]
    assert config["global"]["parameters"]["stack_name"] == DEFAULT_STACK
    assert (deploy["resolve_s3"], deploy["confirm_changeset"], deploy["capabilities"]) == (
        True,
        False,
        "CAPABILITY_IAM",
    )
    assert deploy["template_file"] == ".aws-sam/build/template.yaml"
    assert all("Default" in parameter for parameter in source()["Parameters"].values())


def test_the_docs_name_every_parameter():
    page = (ROOT / "docs/deploying.md").read_text()
    assert [name for name in source()["Parameters"] if f"`{name}`" not in page] == []


PROVIDER_NAMES = [name for searcher in SEARCHERS for name in (searcher.name, *searcher.aliases)]


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [
        ("Tools", ["all", "chatgpt", "search, scrape", *TOOLS], ["serach", "all,search", "searchscrape"]),
        (
            "AllowedOrigins",
            ["https://a.example,http://localhost:3000/", "chrome-extension://abc", "http://[::1]:3000"],
            ["*", "app.example", "https://*.example", "http://[::1"],
        ),
        (
            "ProviderOrder",
            ["Serper, Tavily", "serper+brave", '["serper", "exa"]', *PROVIDER_NAMES],
            ["serper,tavilly", "serperexa", "serper.exa", "serper],exa", "openrouter", "auto"],
        ),
        ("AgentCoreRegion", ["us-east-1", "us-gov-west-1"], ["US East"]),
        ("DomainName", ["search.example.com"], ["https://search.example.com", "search.example.com/mcp", "search"]),
        ("CertificateArn", [DOMAIN["CertificateArn"]], ["a1"]),
        ("PermissionsBoundary", ["arn:aws:iam::aws:policy/PowerUserAccess"], ["PowerUserAccess"]),
        ("AlertEmail", ["first.last+aws@example.co.uk"], ["ops", "a@example.com,b@example.com"]),
    ],
)
def test_a_value_that_could_not_work_is_refused_at_deploy(name, good, bad):
    pattern = re.compile(source()["Parameters"][name]["AllowedPattern"])
    assert [value for value in ["", *good] if not pattern.fullmatch(value)] == []
    assert [value for value in bad if pattern.fullmatch(value)] == []
