"""Every setting, read once from a mapping of variables. docs/settings.md is generated from the descriptions."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from searchport.errors import BadInput
from searchport.util import urls

# Providers name their own key, address and model, so that adding one does not touch this file. Other programs'
# variables match too, and mean nothing until a provider asks for them by name.
_PROVIDER_VARIABLE = re.compile(r"\w+_(?:API_KEY|SEARCH_TOKEN|BASE_URL|MODEL)|(?:EMBEDDING|RERANK)_SERVER_URL")
_ADDRESS = re.compile(
    r"""
    https?://
    (?: [^\s/@]+ @ )?                   # a login
    (?: [\w.-]+ | \[ [\da-f:]+ \] )     # a name, or an IP address
    (?: : (?P<port>\d{1,5}) )?
    (?: / [^\s?\#]* )?                  # a path, with no query
    """,
    re.VERBOSE,
)
_HIGHEST_PORT = 65535


def _words(value: Any) -> Any:
    """A list as people type it: parted by commas, semicolons or spaces, or written as in JSON."""
    if not isinstance(value, str):
        return value
    text = value.lower().removeprefix("[").removesuffix("]")
    return re.findall(r"[^\s,;\"']+", text)


def _pairs(value: Any) -> Any:
    """Such a list of `name=number` or `name: number`, or a JSON object."""
    if not isinstance(value, str):
        return value
    text = re.sub(r"[\"'{}]", " ", value)
    pairs = [word.partition("=") for word in _words(re.sub(r"\s*[=:]\s*", "=", text))]
    return {name: number for name, _, number in pairs}


def _origins(origins: tuple[str, ...]) -> tuple[str, ...]:
    parts = [urlsplit(origin) for origin in origins]
    if not all(part.scheme and part.netloc and "*" not in part.netloc for part in parts):
        raise ValueError("list each origin with its scheme, such as https://app.example")
    return tuple(f"{part.scheme}://{part.netloc}" for part in parts)


def _hosts(hosts: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(map(_host, hosts))


def _host(entry: str) -> str:
    """The name in an entry that may have a scheme, a port or a path."""
    if re.fullmatch(r"[\da-f.:]+/\d{1,3}", entry):
        raise ValueError("a range of addresses cannot be allowed; list each host")
    url = entry if "//" in entry else f"//{entry}"
    return urls.host(url) or entry


Words = Annotated[tuple[str, ...], BeforeValidator(_words)]
Dollars = Annotated[float, BeforeValidator(lambda value: str(value).removeprefix("$"))]
Lower = BeforeValidator(lambda value: str(value).lower())


class Settings(BaseModel):
    """Each field is the variable of that name in upper case."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    search_provider_order: Words = Field(
        (),
        description="Failover order. Unset: the [default order](providers.md#who-is-asked). "
        "Once a provider is configured, `auto` and `all` use a keyless one for the web only if it is named here",
    )
    search_fallback: bool = Field(True, description="Fail over to the next provider")
    search_disabled_engines: Words = Field((), description="Providers that nobody may use")
    search_agentcore: bool = Field(False, description="Use Bedrock AgentCore web search, which needs only IAM")
    search_agentcore_region: str | None = Field(
        None, description="Region to call AgentCore in, if the stack's own does not offer web search"
    )
    search_depth: Annotated[Literal["standard", "thorough"], Lower] = Field(
        "standard", description="`thorough` asks each provider for its dearer, better mode"
    )
    search_hedge: bool = Field(True, description="Start a second request when a search is unusually slow")
    search_rate_limits: Annotated[dict[str, Annotated[float, Field(gt=0)]], BeforeValidator(_pairs)] = Field(
        {}, description="Requests a second per provider and instance, as `brave=1,serper=5`"
    )
    serper_cache_ttl_ms: int = Field(600_000, ge=0, description="How long a search is cached; 0 is off")
    serper_cache_max: int = Field(200, ge=0, description="Searches kept in process memory")
    serper_timeout_ms: int | None = Field(
        None,
        ge=1,
        description="Time limit of one search request. Unset: 10 s, or the rest of the call when nobody else is left",
    )
    serper_retries: int = Field(2, ge=0, le=10, description="Retries when no other provider is left")
    serper_retry_base_ms: int = Field(500, ge=0, description="First retry's wait, before jitter; it then doubles")
    serper_link_resolution: Annotated[Literal["auto", "all", "none"], Lower] = Field(
        "auto", description="Default for `link_resolution`"
    )
    serper_resolve_max_wait: int = Field(
        300, ge=0, le=3600, description="Seconds that a resolve job may go on; 0 is one try"
    )

    search_openai_context_tokens: int | None = Field(
        None,
        ge=1024,
        description="Context size of the model at `OPENAI_BASE_URL`. Unset: its listed size, or 4,096 on Ollama's port",
    )
    serper_llm_timeout_ms: int = Field(120_000, ge=1, description="Time limit of one model request")
    serper_llm_retries: int = Field(1, ge=0, le=10, description="Model retries when no other model is left")
    embedding_model_name: str = Field("text-embedding-3-small", description="Model at `EMBEDDING_SERVER_URL`")
    similarity_threshold: float = Field(
        0.3, ge=-1, le=1, description="Least similarity for a passage that shares no word with the question"
    )
    rerank_model_name: str | None = Field(None, description="Model at `RERANK_SERVER_URL`, if that server needs one")
    bedrock_rerank_model: str | None = Field(None, description="Reranker on Bedrock; setting it turns that on")

    serper_mcp_transport: Annotated[Literal["http", "stdio"], Lower] = Field("http", description="For `serve`")
    serper_mcp_host: str = Field("127.0.0.1", description="For `serve`")
    serper_mcp_port: int = Field(8080, ge=0, le=_HIGHEST_PORT, description="For `serve`")
    serper_mcp_auth_token: str | None = Field(
        None, repr=False, description="A key that the server accepts as the owner's"
    )
    serper_mcp_log_level: Annotated[Literal["debug", "info", "warn", "warning", "error", "silent"], Lower] = Field(
        "info", description="Only `debug` logs queries"
    )
    search_tools: str = Field("", description="What `tools/list` shows when the URL has no `?tools=`")
    search_daily_usd: Dollars = Field(25, ge=0, le=1e9, description="Cap on all provider spend per UTC day")
    search_prices: Annotated[dict[str, Annotated[float, Field(ge=0)]], BeforeValidator(_pairs)] = Field(
        {}, description="Dollars per unit where yours differ, as `serper=0.0005`"
    )
    search_private_hosts: Annotated[Words, AfterValidator(_hosts)] = Field(
        (), description="Host names that `scrape` may read although they are not public"
    )
    search_allowed_origins: Annotated[Words, AfterValidator(_origins)] = Field(
        (), description="Browser origins that may call the endpoint"
    )
    search_oauth: bool = Field(False, description="Offer OAuth sign-in")
    search_oidc_issuer: str | None = Field(
        None, description="Company sign-in: the OpenID Connect issuer's URL. Needs `SEARCH_OAUTH`"
    )
    search_oidc_client_id: str | None = Field(None, description="Company sign-in: searchport's client id there")
    search_oidc_client_secret: str | None = Field(None, repr=False, description="Company sign-in: its client secret")
    search_oidc_allowed: str = Field(
        "", description="Company sign-in: the e-mail addresses, domains or groups that may get in. Required"
    )
    search_public_url: str | None = Field(
        None,
        description="The address that callers use, behind a proxy or CDN. With it, a loopback server asks for a key",
    )
    search_contact: str | None = Field(None, description="Your URL or e-mail address, for the User-Agent")
    search_data_dir: Path | None = Field(None, description="Folder of the SQLite file. Unset: the user's data folder")
    search_table: str | None = Field(None, description="DynamoDB table to use in place of SQLite")
    search_secrets_path: str | None = Field(None, description="Set by the stack: SSM path of the provider keys")
    search_job_machine: str | None = Field(None, description="Set by the stack: the state machine that runs jobs")
    search_metrics: bool = Field(False, description="Set by the stack: emit CloudWatch metrics")
    aws_sam_local: bool = Field(False, description="Set by `sam local`: use SQLite and make no AWS call")
    aws_lambda_function_memory_size: int = Field(768, ge=1, description="Set by Lambda: what a second of it costs")

    provider_variables: dict[str, str] = Field({}, repr=False)

    @classmethod
    def read(cls, *sources: Mapping[str, str | None]) -> "Settings":
        """Settings from variables. A later source wins, and an empty value means unset."""
        values: dict[str, str] = {}
        for source in sources:
            for name, value in source.items():
                if text := _unquoted(value):
                    values[name] = text
        fields: dict[str, Any] = {name: values[name.upper()] for name in cls.model_fields if name.upper() in values}
        fields["provider_variables"] = {name: values[name] for name in values if _PROVIDER_VARIABLE.fullmatch(name)}
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            problems = (f"{str(each['loc'][0]).upper()}: {each['msg']}" for each in error.errors())
            raise BadInput("; ".join(problems).replace("Value error, ", "")) from None

    @property
    def table(self) -> str | None:
        """The DynamoDB table to use. `sam local` has only a placeholder for it."""
        return None if self.aws_sam_local else self.search_table

    @property
    def stack_name(self) -> str:
        """The name of the stack that this process belongs to, or ""."""
        return (self.search_secrets_path or "").rpartition("/")[2]

    @property
    def expects_strangers(self) -> bool:
        """Whether the settings show that callers come from other machines, even if the server listens on loopback."""
        return bool(self.search_oidc_issuer or self.search_public_url)

    @property
    def is_silent(self) -> bool:
        return self.serper_mcp_log_level == "silent"

    @property
    def log_level(self) -> str:
        """As `logging` names it. Nothing here logs at CRITICAL."""
        level = self.serper_mcp_log_level
        return {"warn": "WARNING", "silent": "CRITICAL"}.get(level, level.upper())

    def secret(self, name: str) -> str:
        """A provider's key, or "" when it is not set."""
        value = self.provider_variables.get(name, "")
        if not re.fullmatch(r"[!-~]*", value):
            raise BadInput(f"{name} holds a space or a character that no key has; paste it again")
        return value

    def address(self, name: str, default: str) -> str:
        """A provider's address with no final slash, or "" when it has none."""
        value = self.provider_variables.get(name, default)
        if not value:
            return ""
        address = _ADDRESS.fullmatch(value)
        if not address or int(address["port"] or 0) > _HIGHEST_PORT:
            raise BadInput(f"{name} must be an http or https URL with no query")
        return value.rstrip("/")

    def model(self, name: str, default: str = "") -> str:
        """The id of a provider's model."""
        return self.provider_variables.get(name, default)


def _unquoted(value: str | None) -> str:
    text = (value or "").strip()
    is_quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "\"'"
    if is_quoted:
        return text[1:-1].strip()
    return text
