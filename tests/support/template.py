"""The real template, as CloudFormation sees it after the SAM transform."""

import json
import re
from functools import cache

import yaml

from tests.support.reference import ROOT

_NO_VALUE = {"Ref": "AWS::NoValue"}


class _Loader(yaml.SafeLoader):
    pass


def _intrinsic(loader, name, node):
    value = loader.construct_sequence(node, deep=True) if isinstance(node, yaml.SequenceNode) else node.value
    return {name if name == "Ref" else f"Fn::{name}": value.split(".") if name == "GetAtt" else value}


_Loader.add_multi_constructor("!", _intrinsic)


def source():
    return yaml.load((ROOT / "template.yaml").read_text(), _Loader)


def machine(resource):
    return json.loads((ROOT / source()["Resources"][resource]["Properties"]["DefinitionUri"]).read_text())


def translated(**parameters):
    """Plain CloudFormation for these parameters, with whatever their conditions leave out removed."""
    template = json.loads(_transformed())
    values = {name: str(each["Default"]) for name, each in template.pop("Parameters").items()} | parameters
    for rule in template.pop("Rules").values():
        _enforce(_settled(rule, values, {}))
    conditions = {name: _holds(_settled(test, values, {})) for name, test in template.pop("Conditions").items()}
    for section in ("Resources", "Outputs"):
        wanted = {name: each for name, each in template[section].items() if conditions.get(each.pop("Condition", 0), 1)}
        template[section] = _settled(wanted, values, conditions)
    return template


def of_type(template, kind):
    return {name: each.get("Properties", {}) for name, each in template["Resources"].items() if each["Type"] == kind}


@cache
def _transformed():
    from samtranslator.parser.parser import Parser
    from samtranslator.translator.translator import Translator

    template = source()
    for name, resource in template["Resources"].items():
        properties = resource.get("Properties", {})
        # `sam deploy` would upload these first.
        for field in properties.keys() & {"CodeUri", "ContentUri", "DefinitionUri"}:
            properties[field] = f"s3://artifacts/{name}"
    return json.dumps(Translator({}, Parser()).translate(template, {}))


def _enforce(rule):
    for assertion in rule["Assertions"]:
        if _holds(rule["RuleCondition"]) and not _holds(assertion["Assert"]):
            raise ValueError(assertion["AssertDescription"])


def _holds(test):
    if "Fn::Not" in test:
        return not _holds(test["Fn::Not"][0])
    if "Fn::And" in test:
        return all(_holds(each) for each in test["Fn::And"])
    left, right = test["Fn::Equals"]
    return left == right


def _settled(node, values, conditions):
    if isinstance(node, list):
        return [value for each in node if (value := _settled(each, values, conditions)) != _NO_VALUE]
    if not isinstance(node, dict):
        return node
    if node.get("Ref") in values:
        return values[node["Ref"]]
    if "Fn::If" in node:
        condition, yes, no = node["Fn::If"]
        return _settled(yes if conditions[condition] else no, values, conditions)
    if isinstance(node.get("Fn::Sub"), str):
        return {"Fn::Sub": re.sub(r"\$\{(\w+)}", lambda name: values.get(name[1], name[0]), node["Fn::Sub"])}
    settled = {name: _settled(value, values, conditions) for name, value in node.items()}
    return {name: value for name, value in settled.items() if value != _NO_VALUE}


def sam_local_variables(**parameters):
    """The endpoint's environment under `sam local` with the example env file. A reference is only a placeholder."""
    declared = of_type(translated(**parameters), "AWS::Lambda::Function")["EndpointFunction"]["Environment"][
        "Variables"
    ]
    given = json.loads((ROOT / "env.example.json").read_text())["EndpointFunction"]
    values = {name: "placeholder" if isinstance(value, dict) else value for name, value in declared.items()}
    return {name: given.get(name, value) for name, value in values.items()} | {"AWS_SAM_LOCAL": "true"}
