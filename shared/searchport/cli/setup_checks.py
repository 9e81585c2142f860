"""Trying each provider key on this machine before it is copied to a stack."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from searchport.errors import BadInput, Failure, ProviderError
from searchport.providers.base import Provider, Searcher
from searchport.providers.embeddings import Embedder
from searchport.providers.exchange import Exchange
from searchport.providers.models import MODELS, Model, Prompt
from searchport.providers.query import Query
from searchport.providers.registry import READERS, SEARCHERS
from searchport.routing.sender import read_reply
from searchport.routing.transport import Transport
from searchport.runtime import Runtime
from searchport.settings import Settings

TEST_QUERY = "model context protocol"
_KINDS: tuple[type[Provider], ...] = (*SEARCHERS, *MODELS, Embedder)
_SECONDS = 20
# The least that every model accepts.
_MODEL_TOKENS = 16


@dataclass(frozen=True)
class Check:
    name: str
    verdict: str
    # What to copy: the key and the settings that go with it. Empty for a key that was rejected.
    settings: Mapping[str, str]


async def check_keys(runtime: Runtime, variables: Mapping[str, str]) -> list[Check]:
    settings = Settings.read(variables)
    # Bedrock and AgentCore have no key, and are parameters of the stack.
    found = [kind for kind in _KINDS if kind.switch() in settings.provider_variables]
    wire = Transport(runtime.aws, runtime.clock, runtime.transport)
    try:
        return await asyncio.gather(*(_check(kind, settings, runtime, wire) for kind in found))
    finally:
        await wire.aclose()


async def _check(kind: type[Provider], settings: Settings, runtime: Runtime, wire: Transport) -> Check:
    try:
        verdict = await _verdict(kind(settings, runtime.clock), wire)
    except BadInput as error:
        return Check(kind.name, f"not copied: {error}", {})
    except TimeoutError:
        verdict = f"could not be checked: no answer in {_SECONDS} s"
    except ProviderError as error:
        if error.kind is Failure.BAD_KEY:
            return Check(kind.name, f"not copied: {error}", {})
        verdict = f"is {error}" if error.kind is Failure.NO_CREDIT else f"could not be checked: {error}"
    return Check(kind.name, verdict, _related(kind, settings))


async def _verdict(provider: Provider, wire: Transport) -> str:
    balance = provider.balance()
    exchange = balance or _cheapest(provider)
    async with asyncio.timeout(_SECONDS):
        reply = await wire.send(exchange.request, _SECONDS)
    try:
        answer = read_reply(provider, exchange, reply)
    except ProviderError as error:
        # A model that thinks first may use up so few tokens before it writes. The key was accepted all the same.
        if error.kind is Failure.REFUSED and reply.status == 200:
            return "works"
        raise
    return f"works, {answer}" if balance else "works"


def _cheapest(provider: Provider) -> Exchange[Any]:
    if isinstance(provider, Model):
        return provider.complete(Prompt("Answer in one word.", "Ready?", _MODEL_TOKENS))
    if isinstance(provider, Embedder):
        return provider.embed([TEST_QUERY])
    assert isinstance(provider, Searcher)
    return provider.plan(Query(TEST_QUERY)).exchanges[0]


def _related(kind: type[Provider], settings: Settings) -> dict[str, str]:
    family = (kind, *(reader for reader in READERS if reader.key_variable == kind.key_variable))
    names = dict.fromkeys((kind.key_variable, *(each.url_variable() for each in family)))
    fields = ("embedding_model_name", "similarity_threshold") if kind is Embedder else (f"{kind.name}_model",)
    return {name: settings.provider_variables[name] for name in names if name in settings.provider_variables} | {
        name.upper(): str(getattr(settings, name)) for name in fields if name in settings.model_fields_set
    }
