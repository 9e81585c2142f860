"""Which settings there are, which are secret, and where each can be saved to any effect."""

import re
from difflib import get_close_matches

from searchport.errors import BadInput
from searchport.providers.registry import ADAPTERS
from searchport.settings import Settings
from searchport.util.text import folded

_OWN = {name.upper() for name in Settings.model_fields} - {"PROVIDER_VARIABLES"}
KEY_VARIABLES = frozenset(adapter.key_variable for adapter in ADAPTERS if adapter.key_variable)
_PROVIDERS_OWN = {name for adapter in ADAPTERS for name in (adapter.url_variable(), *adapter.other_variables)}
NAMES = frozenset(_OWN | KEY_VARIABLES | _PROVIDERS_OWN)

# A value in SSM wins over these parameters of the stack.
OVERRIDABLE_PARAMETERS = {"SEARCH_DAILY_USD": "DailyUsd", "SEARCH_PROVIDER_ORDER": "ProviderOrder"}
# The functions read these before they read SSM, or need a permission that only the parameter grants.
_DEPLOY_ONLY_PARAMETERS = {
    "SEARCH_TOOLS": "Tools",
    "SEARCH_ALLOWED_ORIGINS": "AllowedOrigins",
    "SEARCH_OAUTH": "OAuth",
    "SEARCH_METRICS": "Monitoring",
    "SERPER_MCP_LOG_LEVEL": "LogLevel",
    "SEARCH_AGENTCORE": "AgentCore",
    "SEARCH_AGENTCORE_REGION": "AgentCoreRegion",
    "BEDROCK_MODEL": "BedrockModel",
    "BEDROCK_RERANK_MODEL": "BedrockRerankModel",
}
PARAMETERS = OVERRIDABLE_PARAMETERS | _DEPLOY_ONLY_PARAMETERS

_SET_BY_AWS = {"SEARCH_SECRETS_PATH", "SEARCH_JOB_MACHINE", "AWS_SAM_LOCAL", "AWS_LAMBDA_FUNCTION_MEMORY_SIZE"}
_LAPTOP_ONLY = {"SERPER_MCP_TRANSPORT", "SERPER_MCP_HOST", "SERPER_MCP_PORT", "SEARCH_DATA_DIR", "SEARCH_TABLE"}

_SECRET_ENDINGS = ("_KEY", "_TOKEN", "_SECRET")
_URL_CREDENTIALS = re.compile(r"(?<=//)\S*@")
HIDDEN = "(hidden)"


def find_name(typed: str) -> str:
    """The setting with this name, or with this stack parameter's name, in any letter case and punctuation."""
    names = {folded(parameter): name for name, parameter in PARAMETERS.items()}
    names |= {folded(name): name for name in NAMES}
    wanted = folded(typed)
    if wanted in names:
        return names[wanted]
    # What was typed is not repeated: it may be a key that was pasted in the wrong place.
    similar = get_close_matches(wanted, names, n=1, cutoff=0.7)
    if similar:
        raise BadInput(f"no setting has that name; did you mean {names[similar[0]]}?")
    raise BadInput("no setting has that name. docs/settings.md lists them, and `sam deploy` sets a stack's parameters")


def why_not_saved(name: str, *, on_stack: bool) -> str:
    """Why saving this setting would do nothing or do harm, in words that follow its name. Otherwise ""."""
    if name not in NAMES:
        return "is not a setting"
    if name in _SET_BY_AWS:
        return "is set by the stack or by AWS"
    if not on_stack:
        return ""
    if name in _DEPLOY_ONLY_PARAMETERS:
        parameter = _DEPLOY_ONLY_PARAMETERS[name]
        return f"is a parameter of the stack; set it with `sam deploy --parameter-overrides {parameter}=VALUE`"
    if name == "SERPER_MCP_AUTH_TOKEN":
        return "is not read by a stack, which accepts only the keys from `searchport keys create`"
    if name in _LAPTOP_ONLY:
        return "applies only on your own machine, not to a stack"
    return ""


def is_secret(name: str) -> bool:
    """An unknown name counts as one, since it may be a key's name misspelt."""
    return name.endswith(_SECRET_ENDINGS) or name not in NAMES


def printable(name: str, value: str) -> str:
    """A setting's value with any secret in it left out."""
    if is_secret(name):
        return HIDDEN
    return _URL_CREDENTIALS.sub(f"{HIDDEN}@", value)
