"""Which providers serve a search: the failover order, names, lists and profiles."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from searchport.errors import BadInput
from searchport.providers.base import Searcher
from searchport.providers.query import Query
from searchport.providers.registry import KEYLESS_ORDER, ZHIHU, Registry, provider_names

PROFILES = {
    "fast": "the first healthy provider, compact",
    "general": "the first two providers",
    "code": "the first provider and GitHub",
    "tech": "the first two providers and GitHub",
    "chinese": "the first provider, Bing, Baidu, Sogou, 360 and Zhihu",
    "deep": "all providers, widened with related queries when results are few",
}


class _Members(NamedTuple):
    # How many are taken from the head of the failover order.
    leading: int
    others: tuple[str, ...] = ()


_PROFILE_MEMBERS = {
    "general": _Members(2),
    "code": _Members(1, ("github",)),
    "tech": _Members(2, ("github",)),
    "chinese": _Members(1, ("bing", "baidu", "sogou", "so360", ZHIHU)),
}


@dataclass(frozen=True)
class FailoverChain:
    """Providers of which the first that answers serves."""

    providers: tuple[Searcher, ...]
    # Whether the search is confined to zhihu.com.
    zhihu: bool = False

    @property
    def name(self) -> str:
        return ZHIHU if self.zhihu else self.providers[0].name


@dataclass(frozen=True)
class Selection:
    """Failover chains that run in parallel, and whose results are fused."""

    chains: tuple[FailoverChain, ...]
    notes: tuple[str, ...] = ()
    # Whether related queries are searched too when results are few.
    widen: bool = False

    @property
    def key(self) -> str:
        """The same text for selections that would send the same requests."""
        names = [(chain.zhihu, [each.name for each in chain.providers]) for chain in self.chains]
        key = repr((names, self.widen))
        if any(each.thorough for chain in self.chains for each in chain.providers):
            key += " thorough"
        return key

    def normalised(self, query: Query) -> Query:
        """The query without `for_evidence` where no first request depends on it, so that it shares a cache entry."""
        if query.for_evidence and not any(chain.providers[0].has_evidence_mode(query) for chain in self.chains):
            return replace(query, for_evidence=False)
        return query


class ProviderSelector:
    """Turns a caller's `provider` argument and type of search into a `Selection`."""

    def __init__(self, registry: Registry) -> None:
        self._searchers = registry.searchers
        self._fallback = registry.settings.search_fallback
        self.providers = self._searchers.all
        self.disabled = registry.disabled

        usable = {each.name: each for each in self._searchers.usable}
        configured = [name for name, each in usable.items() if each.configured and each.general]
        self._has_account = bool(configured)
        self._owner_chose = bool(registry.named_order or configured)
        names = registry.named_order or configured or KEYLESS_ORDER
        # The failover order of a web search.
        self.order = [usable[name] for name in names if name in usable]
        # Named in the order but without a key, which `status` points out.
        self.unset = [self.providers[name] for name in registry.named_order if not self.providers[name].usable]

    @property
    def free_key_advice(self) -> str:
        """What to add to the error when a search fails and no provider has a key; otherwise ""."""
        if self._has_account:
            return ""
        offers = [each for each in self.providers.values() if each.free_key and each.name not in self.disabled]
        if not offers:
            return ""
        # A monthly allowance is the better advice, as it does not run out for good.
        best = next((each for each in offers if each.name in KEYLESS_ORDER), offers[0])
        return f"No search key is set. The quickest free one is {best.free_key}; set it as {best.key_variable}"

    def choose(self, provider: str, kind: str) -> Selection:
        """The chains for a name, a list of names or a profile. Raises `BadInput` when nobody can serve `kind`."""
        if provider in ("auto", "fast"):
            selection = self._first_that_answers(kind)
        elif provider in ("all", "deep"):
            selection = Selection(self._each_alone(kind), widen=provider == "deep")
        elif provider in _PROFILE_MEMBERS:
            selection = self._members(_PROFILE_MEMBERS[provider], kind)
        else:
            selection = self._members(_Members(0, tuple(provider_names(provider))), kind)
            if not selection.chains:
                raise BadInput(f"provider: {'; '.join(selection.notes) or 'names nobody'}")
        if not selection.chains:
            raise BadInput(f"type: no provider here serves {kind} search. The owner can {self._ways_to_serve(kind)}")
        return selection

    def order_for(self, kind: str) -> tuple[Searcher, ...]:
        """The failover order for a type of search. A specialist in it goes behind any provider that the owner chose."""
        order = [each for each in self.order if kind in each.types]
        specialists = [each for each in self._searchers.usable if kind in each.default_for and each not in order]
        if self._owner_chose:
            return (*order, *specialists)
        return (*specialists, *order)

    def unusable(self, name: str, kind: str = "web") -> str:
        """Why a caller cannot have this provider for this type, in words that follow its name; "" if they can."""
        if name in self.disabled:
            return "is disabled by the owner"
        if name == ZHIHU:
            serves = any(kind in each.types for each in self.order)
        else:
            provider = self._named(name)
            if not provider.usable:
                return self._not_set_up(provider)
            serves = kind in provider.types
        return "" if serves else f"has no {kind} search"

    def _first_that_answers(self, kind: str) -> Selection:
        order = self.order_for(kind)
        if not order:
            return Selection(())
        return Selection((FailoverChain(order if self._fallback else order[:1]),))

    def _each_alone(self, kind: str) -> tuple[FailoverChain, ...]:
        order = self.order_for(kind)
        if self._owner_chose:
            # A keyless specialist only stands in for the owner's providers: it is not asked alongside them.
            order = tuple(each for each in order if each in self.order or each.configured) or order
        return tuple(FailoverChain((each,)) for each in order)

    def _members(self, members: _Members, kind: str) -> Selection:
        order = self.order_for(kind)
        # Whoever a profile leaves out stands in for its first provider.
        spares = [each for each in order[members.leading :] if self._fallback and each.name not in members.others]
        chains = []
        for position, provider in enumerate(order[: members.leading]):
            if provider.name not in members.others:
                chains.append(FailoverChain((provider, *spares) if position == 0 else (provider,)))

        notes = []
        for name in members.others:
            if reason := self.unusable(name, kind):
                notes.append(f"{name} {reason}")
            elif name == ZHIHU:
                chains.append(FailoverChain(order, zhihu=True))
            else:
                chains.append(FailoverChain((self.providers[name],)))
        return Selection(tuple(chains), tuple(notes))

    def _named(self, name: str) -> Searcher:
        if name in self.providers:
            return self.providers[name]
        if name in ("auto", "all", *PROFILES):
            raise BadInput(f"provider: {name} cannot be part of a list; give it alone, or list providers by name")
        choices = [each.name for each in self._searchers.usable]
        if not self.unusable(ZHIHU):
            choices.append(ZHIHU)
        raise BadInput(f"provider: unknown name {name[:40]!r}; use auto, all, {', '.join([*choices, *PROFILES])}")

    def _not_set_up(self, provider: Searcher) -> str:
        reason = self._searchers.unusable(provider.name)
        if provider.results_page and provider.results_page not in self.disabled:
            reason += f" ({provider.results_page} needs no key)"
        return reason

    def _ways_to_serve(self, kind: str) -> str:
        able = [each for each in self.providers.values() if kind in each.types and each.general and each.switch()]
        switches = [each.switch() for each in able if not each.configured]
        ways = []
        if switches:
            ways.append(f"set {' or '.join(switches)}")
        if len(switches) < len(able):
            ways.append("check SEARCH_PROVIDER_ORDER and SEARCH_DISABLED_ENGINES")
        return ", or ".join(ways)
