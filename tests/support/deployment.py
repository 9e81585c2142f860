"""The real template deployed to moto, which runs its state machines and holds each function to its role."""

import asyncio
import json
import os
import time
import uuid
from contextlib import ExitStack, contextmanager
from unittest.mock import patch
from urllib.parse import urlsplit

from searchport.api.client import Searchport
from tests.support.aws import client, moto_server
from tests.support.template import machine, of_type, translated

ACCOUNT = "123456789012"
# moto cannot create these. A loopback server stands in for the API, and functions run outside moto.
_LEFT_OUT = ("AWS::ApiGatewayV2::", "AWS::CloudWatch::", "AWS::Lambda::Permission", "AWS::Lambda::LayerVersion")


class Cloud:
    def __init__(self, url):
        self.url = url
        # By function name: what runs an event, and gives the result and whether it is an error.
        self.functions = {}
        # The account's limit. None is an owner who may not read it.
        self.concurrency = 1000

    def call(self, service, operation, **params):
        """As the account's owner."""
        with client(self.url, service) as aws:
            return getattr(aws, operation)(**params)

    def deploy(self, name=None, url="http://127.0.0.1:9/mcp", **parameters):
        name = name or f"stack-{uuid.uuid4().hex[:8]}"
        self.call("cloudformation", "create_stack", StackName=name, TemplateBody=json.dumps(_for_moto(url, parameters)))
        return Deployment(self, name)


class Deployment:
    def __init__(self, cloud, name):
        self.cloud, self.name = cloud, name
        outputs = cloud.call("cloudformation", "describe_stacks", StackName=name)["Stacks"][0]["Outputs"]
        self.outputs = {each["OutputKey"]: each["OutputValue"] for each in outputs}
        resources = cloud.call("cloudformation", "describe_stack_resources", StackName=name)["StackResources"]
        self.ids = {each["LogicalResourceId"]: each.get("PhysicalResourceId") for each in resources}

    def variables(self, function):
        """What Lambda would put in the function's environment, its role's credentials included."""
        found = self.cloud.call("lambda", "get_function_configuration", FunctionName=self.ids[function])
        role = self.cloud.call("sts", "assume_role", RoleArn=found["Role"], RoleSessionName=function)["Credentials"]
        return found["Environment"]["Variables"] | {
            "AWS_ACCESS_KEY_ID": role["AccessKeyId"],
            "AWS_SECRET_ACCESS_KEY": role["SecretAccessKey"],
            "AWS_SESSION_TOKEN": role["SessionToken"],
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_ENDPOINT_URL": self.cloud.url,
        }

    def put_secrets(self, secrets):
        for name, value in secrets.items():
            path = f"{self.outputs['SecretsPath']}/{name}"
            self.cloud.call("ssm", "put_parameter", Name=path, Value=value, Type="SecureString", Overwrite=True)

    def create_key(self, name="tester"):
        async def create():
            product = Searchport({"SEARCH_TABLE": self.outputs["TableName"]})
            try:
                return await product.keys.create(name)
            finally:
                await product.aclose()

        return asyncio.run(create())

    def run_jobs_with(self, invoke):
        self.cloud.functions[self.ids["JobFunction"]] = invoke

    def execution(self, resource, job_id):
        return f"{self.ids[resource].replace(':stateMachine:', ':execution:')}:{job_id}"

    def ended(self, resource, job_id):
        """The execution's status and the states that it entered, once it has ended."""
        arn, give_up = self.execution(resource, job_id), time.monotonic() + 120
        while (status := self._status(arn)) == "RUNNING" and time.monotonic() < give_up:
            time.sleep(0.05)
        events = self.cloud.call("stepfunctions", "get_execution_history", executionArn=arn)["events"]
        return status, [each["stateEnteredEventDetails"]["name"] for each in events if "Entered" in each["type"]]

    def _status(self, arn):
        return self.cloud.call("stepfunctions", "describe_execution", executionArn=arn)["status"]


@contextmanager
def moto_cloud():
    from moto.awslambda_simple.models import LambdaSimpleBackend
    from moto.core.models import default_user_config
    from moto.stepfunctions.parser.models import stepfunctions_parser_backends

    def invoke(self, function, qualifier, body, headers, response_headers):
        result, failed = cloud.functions[function.rpartition(":")[2]](json.loads(body))
        response_headers |= {"x-amz-function-error": "Unhandled"} if failed else {}
        return json.dumps(result).encode()

    config = {"stepfunctions": {"execute_state_machine": True}, "lambda": {"use_docker": False}}
    with ExitStack() as stack:
        stack.enter_context(patch.dict(default_user_config, config))
        cloud = Cloud(stack.enter_context(moto_server()))
        stack.enter_context(patch.dict(os.environ, AWS_ENDPOINT_URL=cloud.url, MOTO_PORT=str(urlsplit(cloud.url).port)))
        stack.enter_context(patch.object(LambdaSimpleBackend, "invoke", invoke))
        # Its CloudFormation would put the machines in the backend that only pretends to run them.
        stack.enter_context(patch("moto.stepfunctions.models.stepfunctions_backends", stepfunctions_parser_backends))
        _enforce_roles(stack)
        _serve_account_settings(stack, cloud)
        yield cloud


def _enforce_roles(stack):
    """Requests signed with a role's credentials are checked against its policies. The owner's are not."""
    from moto.core import enable_iam_authentication
    from moto.core.responses import BaseResponse
    from moto.iam.models import Role

    authorize, put_policy = BaseResponse._authenticate_and_authorize_normal_action, Role.put_policy

    def authorize_roles(self, resource="*"):
        if self.headers.get("X-Amz-Security-Token"):
            authorize(self, _resource(json.loads(self.raw_body)))

    def put_policy_as_text(self, name, policy):
        put_policy(self, name, policy if isinstance(policy, str) else json.dumps(policy))

    stack.enter_context(enable_iam_authentication())
    stack.enter_context(patch.object(BaseResponse, "_authenticate_and_authorize_normal_action", authorize_roles))
    stack.enter_context(patch.object(Role, "put_policy", put_policy_as_text))


def _serve_account_settings(stack, cloud):
    """moto lacks this Lambda operation."""
    from moto.moto_server.werkzeug_app import DomainDispatcherApplication
    from werkzeug import Response

    dispatch = DomainDispatcherApplication.__call__

    def serve(self, environ, start_response):
        if "/account-settings" not in environ["PATH_INFO"]:
            return dispatch(self, environ, start_response)
        body = json.dumps({"AccountLimit": {"ConcurrentExecutions": cloud.concurrency}})
        return Response(body, 200 if cloud.concurrency else 403)(environ, start_response)

    stack.enter_context(patch.object(DomainDispatcherApplication, "__call__", serve))


def _resource(request):
    """The ARN that a request acts on, which moto does not work out for these services."""
    if table := request.get("TableName") or next(iter(request.get("RequestItems", ())), None):
        return f"arn:aws:dynamodb:us-east-1:{ACCOUNT}:table/{table}"
    if path := request.get("Path") or request.get("Name"):
        return f"arn:aws:ssm:us-east-1:{ACCOUNT}:parameter{path}"
    return request.get("stateMachineArn", "*")


def _for_moto(url, parameters):
    template = translated(**parameters)
    resources = template["Resources"]
    for name in [name for name in resources if resources[name]["Type"].startswith(_LEFT_OUT)]:
        del resources[name]
    template["Outputs"]["McpUrl"]["Value"] = url
    for function in of_type(template, "AWS::Lambda::Function").values():
        function |= {"Code": {"ZipFile": "pass"}, "Layers": []}
    # moto does not attach a role's managed policies.
    for role in of_type(template, "AWS::IAM::Role").values():
        for name in (each["Ref"] for each in role.pop("ManagedPolicyArns", ())):
            role["Policies"].append(
                {"PolicyName": name, "PolicyDocument": resources[name]["Properties"]["PolicyDocument"]}
            )
    for name, properties in of_type(template, "AWS::StepFunctions::StateMachine").items():
        del properties["DefinitionS3Location"]
        properties["DefinitionString"] = _substituted(json.dumps(machine(name)), properties)
    return template


def _substituted(definition, properties):
    for name, value in properties.pop("DefinitionSubstitutions").items():
        definition = definition.replace(f"${{{name}}}", f"${{{'.'.join(value['Fn::GetAtt'])}}}")
    return {"Fn::Sub": definition}
