"""One real request to one provider, and what its outcome means for the owner."""

import asyncio
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

# The transport loads it on first use, which would count towards the first provider's time.
import httpx  # noqa: F401

from searchport.access.prices import MICROS
from searchport.call import Call
from searchport.errors import BudgetError, Failure, ProviderError, Unreachable
from searchport.providers.aws import AwsProvider
from searchport.providers.base import Firewalled, Provider, Reader, Searcher, SelfHosted
from searchport.providers.embeddings import Embedder
from searchport.providers.exchange import Exchange
from searchport.providers.models import Model, Prompt, WroteNothing
from searchport.providers.query import Query
from searchport.providers.rerank import Reranker
from searchport.providers.results import Article, ProviderPage
from searchport.routing.route import Policy
from searchport.routing.router import Router
from searchport.util import urls
from searchport.util.text import counted

TEST_QUERY = "model context protocol"
TEST_PAGE = "https://example.com/"
# The least that every model accepts.
_MODEL_TOKENS = 16
# A local model may have to be loaded first.
MODEL_SECONDS = 60
_OTHER_SECONDS = 20
# Research sends about this much evidence when there is room for it.
_ROOMY_CONTEXT_TOKENS = 32_000


class Verdict(StrEnum):
    OK = "ok"
    # It works, but the owner should know something.
    WARNING = "warning"
    FAILED = "failed"


class Problem(StrEnum):
    """Why a check failed."""

    BAD_SETTING = "bad setting"
    STORE = "store failure"
    BAD_KEY = "bad key"
    NO_CREDIT = "out of credit"
    WRONG_MODEL = "wrong model"
    BLOCKED = "blocked"
    CHANGED_REPLY = "changed reply"
    UNREACHABLE = "unreachable"
    RATE_LIMITED = "rate limited"
    TIMED_OUT = "timed out"
    OUTAGE = "outage"
    REFUSED = "refused"
    NOT_SENT = "not sent"


_PROBLEMS = {
    Failure.BAD_KEY: Problem.BAD_KEY,
    Failure.NO_CREDIT: Problem.NO_CREDIT,
    Failure.BAD_MODEL: Problem.WRONG_MODEL,
    Failure.BLOCKED: Problem.BLOCKED,
    Failure.MALFORMED: Problem.CHANGED_REPLY,
    Failure.THROTTLED: Problem.RATE_LIMITED,
    Failure.TIMEOUT: Problem.TIMED_OUT,
    Failure.OUTAGE: Problem.OUTAGE,
    Failure.REFUSED: Problem.REFUSED,
}
_ADVICE = {
    Problem.BAD_KEY: "Copy the key again from the vendor's console, and set it as {key}.",
    Problem.NO_CREDIT: "Add credit at the vendor, or raise the account's spending limit.",
    Problem.WRONG_MODEL: "Set the id of a model that this account may use, as the vendor spells it.",
    Problem.RATE_LIMITED: "Try again in a minute. If it recurs, give your plan's rate, as SEARCH_RATE_LIMITS={name}=1.",
    Problem.BLOCKED: "{host} refuses requests from this address. Ask its operator, or use another provider.",
    Problem.CHANGED_REPLY: "Its reply is not what this version expects. Update searchport, or report it.",
    Problem.REFUSED: "It turned down an ordinary request, so its API may have changed. Update searchport.",
    Problem.UNREACHABLE: "Check that {host} can be reached from here: DNS, firewall and HTTPS_PROXY.",
    Problem.TIMED_OUT: "Try again shortly, and see the vendor's status page.",
    Problem.OUTAGE: "Try again shortly, and see the vendor's status page.",
}
_OF_THE_ACCOUNT = (Problem.BAD_KEY, Problem.NO_CREDIT, Problem.WRONG_MODEL, Problem.RATE_LIMITED)


@dataclass(frozen=True)
class Finding:
    """The outcome of one check. Its words are all our own, so it never holds a key."""

    # settings, store, search, reader, model, embedder or reranker.
    role: str
    name: str
    verdict: Verdict
    detail: str = ""
    # What to do, unless `detail` has said so.
    advice: str = ""
    problem: Problem | None = None
    # How long the request took; None for a check that made none.
    ms: int | None = None
    cost_usd: float = 0.0


@dataclass(frozen=True)
class _Trial:
    role: str
    # The policy's purpose is the one that real calls use, so that `status` shows what was found.
    policy: Policy
    exchange: Exchange[Any]


async def probe(router: Router, call: Call, provider: Provider) -> Finding:
    """Sends the provider the cheapest request that does its real job. It is booked against the call like any other."""
    trial = _trial(provider)
    # Building a model's request loads the price table. Other probes do that now, and not while this one is timed.
    await asyncio.sleep(0)
    part = call.part()
    now = asyncio.get_running_loop().time
    started = now()
    try:
        answer = await router.probe(part, trial.policy, provider, trial.exchange)
    except BudgetError as error:
        return Finding(trial.role, provider.name, Verdict.FAILED, str(error), problem=Problem.NOT_SENT)
    except WroteNothing:
        # A model that thinks first uses up so few tokens before it writes. The key and the model are good.
        finding = _worked(trial.role, provider, None)
    except ProviderError as error:
        problem = _problem(error)
        finding = Finding(trial.role, provider.name, Verdict.FAILED, error.detail, _advice(provider, problem), problem)
    else:
        finding = _worked(trial.role, provider, answer)
    return replace(finding, ms=round((now() - started) * 1000), cost_usd=part.spent / MICROS)


def _trial(provider: Provider) -> _Trial:
    match provider:
        case Searcher():
            kind = "web" if "web" in provider.types else min(provider.types)
            exchange = provider.plan(Query(TEST_QUERY, kind)).exchanges[0]
            return _Trial("search", Policy("search", _OTHER_SECONDS), exchange)
        case Reader():
            return _Trial("reader", Policy("read", _OTHER_SECONDS), provider.read(TEST_PAGE, fresh=False))
        case Model():
            prompt = Prompt("Answer in one word.", "Ready?", _MODEL_TOKENS)
            return _Trial("model", Policy("model", MODEL_SECONDS), provider.complete(prompt))
        case Embedder():
            return _Trial("embedder", Policy("embed", _OTHER_SECONDS), provider.embed([TEST_QUERY]))
        case Reranker():
            return _Trial("reranker", Policy("rerank", _OTHER_SECONDS), provider.rerank(TEST_QUERY, [TEST_QUERY]))
    raise TypeError(f"{provider.name} has no role that can be tried")


def _worked(role: str, provider: Provider, answer: object) -> Finding:
    detail = ""
    warnings = []
    if isinstance(answer, ProviderPage):
        detail = counted(len(answer.results), "result")
        if not provider.configured:
            detail += ", with no key"
        if not answer.results:
            warnings.append("It found nothing for a common query, so it may be turning this address away in silence.")
    elif isinstance(answer, Article) and answer.status >= 400:
        warnings.append(f"It answered, but {TEST_PAGE} gave it HTTP {answer.status}.")
    elif isinstance(provider, Model):
        warnings += _model_warnings(provider)
    verdict = Verdict.WARNING if warnings else Verdict.OK
    return Finding(role, provider.name, verdict, detail, " ".join(warnings))


def _model_warnings(model: Model) -> list[str]:
    warnings = []
    if not model.price_is_known:
        warnings.append(
            "Its price is not known, so it is booked at a high one. Give its dollars for a million tokens, or 0 for "
            f"a local model, as SEARCH_PRICES={model.name}_input=0,{model.name}_output=0."
        )
    context = model.context_tokens
    if context and context < _ROOMY_CONTEXT_TOKENS:
        warnings.append(
            f"Its context is taken to be {context:,} tokens, so research gives it only part of the evidence."
        )
        if model.context_variable:
            warnings.append(f"Raise it on the server, and set {model.context_variable} to match.")
    return warnings


def _problem(error: ProviderError) -> Problem:
    if isinstance(error, Unreachable):
        return Problem.UNREACHABLE
    if isinstance(error, Firewalled):
        return Problem.BLOCKED
    return _PROBLEMS[error.kind]


def _advice(provider: Provider, problem: Problem) -> str:
    if problem in (Problem.BLOCKED, Problem.RATE_LIMITED) and not provider.configured:
        return _keyless_advice(provider)
    if problem is Problem.BAD_KEY and isinstance(provider, AwsProvider):
        return "Check the AWS credentials, the Region and the IAM policy. AWS's own message is in the log."
    if problem is Problem.BAD_KEY and not provider.key_variable:
        return f"It wants a login. Check {provider.url_variable()}, which may hold one."
    if problem is Problem.BAD_KEY and not provider.key:
        return f"It wants a key, and {provider.key_variable} is not set."
    if problem is Problem.BLOCKED and isinstance(provider, SelfHosted):
        return f"Check the settings of the server at {provider.url_variable()}, and of any proxy before it."
    if problem is Problem.UNREACHABLE and provider.unreachable_advice:
        return f"Check the network; {provider.unreachable_advice}."
    # The host alone is shown, since an address may hold a password.
    host = urls.host(provider.base_url) or "AWS"
    advice = _ADVICE[problem].format(name=provider.name, key=provider.key_variable, host=host)
    if problem not in _OF_THE_ACCOUNT and provider.base_url != provider.default_url:
        # An address that the owner set is the likeliest cause.
        advice += f" Check {provider.url_variable()} too."
    return advice


def _keyless_advice(provider: Provider) -> str:
    stop_asking = f"add {provider.name} to SEARCH_DISABLED_ENGINES"
    if provider.key_variable:
        return f"It does not serve this address without a key just now. Set {provider.key_variable}, or {stop_asking}."
    return f"It turns this address away, as it does many. Use a provider with a key, or {stop_asking}."
