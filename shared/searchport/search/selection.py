"""Which providers serve a search: the failover order, names, lists and profiles."""

import re
from dataclasses import dataclass

from searchport.errors import BadInput
from searchport.providers.base import Searcher
from searchport.providers.registry import SEARCHERS
from searchport.settings import Settings
from searchport.util.clock import Clock

PROFILES = {
    "fast": "the first healthy provider, compact",
    "general": "the first two providers",
    "code": "the first provider and GitHub",
    "tech": "the first two providers and GitHub",
    "chinese": "the first provider, Bing, Baidu, Sogou, 360 and Zhihu",
    "deep": "all providers, widened with related queries when results are few",
}
# Profile: (how many of the failover order, and who else).
_MEMBERS = {
    "general": (2, ()),
    "code": (1, ("github",)),
    "tech": (2, ("github",)),
    "chinese": (1, ("bing", "baidu", "sogou", "so360", "zhihu")),
}
_KEYLESS_ORDER = ("duckduckgo", "bing")
_ALIASES = {"google": "serper", "ddg": "duckduckgo", "360": "so360", "searx": "searxng", "brave-html": "brave_html"}
# Not a provider but a domain filter over the others.
ZHIHU = "zhihu"


@dataclass(frozen=True)
class FailoverChain:
    """Providers of which the first that answers serves."""

    providers: tuple[Searcher, ...]
    zhihu: bool = False

    @property
    def name(self) -> str:
        return ZHIHU if self.zhihu else self.providers[0].name


@dataclass(frozen=True)
class Selection:
    """Lines that run in parallel and are fused."""

    lines: tuple[FailoverChain, ...]
    notes: tuple[str, ...] = ()
    widen: bool = False

    @property
    def key(self) -> str:
        return repr(([(line.zhihu, [each.name for each in line.providers]) for line in self.lines], self.widen))


class ProviderSelector:
    def __init__(self, settings: Settings, clock: Clock) -> None:
        self.providers = {kind.name: kind(settings, clock) for kind in SEARCHERS}
        self._fallback = settings.search_fallback
        self.disabled = self._known("SEARCH_DISABLED_ENGINES", settings.search_disabled_engines, ZHIHU)
        named = self._known("SEARCH_PROVIDER_ORDER", settings.search_provider_order)
        usable = {name: each for name, each in self.providers.items() if each.usable and name not in self.disabled}
        configured = [name for name, each in usable.items() if each.configured and each.general and not each.keyless]
        self.order = [usable[name] for name in named or configured or _KEYLESS_ORDER if name in usable]
        # Named in the order but without a key, which `status` points out.
        self.unset = [self.providers[name] for name in named if not self.providers[name].usable]

    def choose(self, provider: str, kind: str) -> Selection:
        """The lines for the `provider` argument and a type of search."""
        order = tuple(each for each in self.order if kind in each.types)
        if provider in ("auto", "fast"):
            lines = (FailoverChain(order if self._fallback else order[:1]),) if order else ()
            return self._checked(Selection(lines), kind)
        if provider in ("all", "deep"):
            return self._checked(
                Selection(tuple(FailoverChain((each,)) for each in order), widen=provider == "deep"), kind
            )
        leading, names = _MEMBERS.get(provider, (0, tuple(provider_names(provider))))
        # Whoever the profile leaves out stands in for its first provider.
        spare = tuple(each for each in order[leading:] if self._fallback and each.name not in names)
        named = [
            FailoverChain((each, *(() if at else spare)))
            for at, each in enumerate(order[:leading])
            if each.name not in names
        ]
        notes = []
        for name in names:
            if reason := self.unusable(name, kind):
                notes.append(f"{name} {reason}")
            else:
                named.append(
                    FailoverChain(order, zhihu=True) if name == ZHIHU else FailoverChain((self.providers[name],))
                )
        if not named and not leading:
            raise BadInput(f"provider: {'; '.join(notes) or 'names nobody'}")
        return self._checked(Selection(tuple(named), tuple(notes)), kind)

    def unusable(self, name: str, kind: str = "web") -> str:
        """Why a caller cannot have this provider for this type, or "" if they can."""
        if name in self.disabled:
            return "is disabled by the owner"
        if name == ZHIHU:
            return "" if any(kind in each.types for each in self.order) else f"has no {kind} search"
        if name in ("auto", "all", *PROFILES):
            raise BadInput(f"provider: {name} cannot be part of a list; give it alone, or list providers by name")
        if name not in self.providers:
            usable = [each for each in (*self.providers, ZHIHU) if not self.unusable(each)]
            raise BadInput(f"provider: unknown name {name[:40]!r}; use auto, all, {', '.join([*usable, *PROFILES])}")
        if not self.providers[name].usable:
            return f"is not set up: it needs {self.providers[name].switch()}"
        return "" if kind in self.providers[name].types else f"has no {kind} search"

    def _checked(self, choice: Selection, kind: str) -> Selection:
        if choice.lines:
            return choice
        able = [each for each in self.providers.values() if kind in each.types and not each.keyless and each.general]
        unset = [each.switch() for each in able if not each.configured]
        advice = [f"set {' or '.join(unset)}"] if unset else []
        advice += ["check SEARCH_PROVIDER_ORDER and SEARCH_DISABLED_ENGINES"] if len(unset) < len(able) else []
        raise BadInput(f"type: no provider here serves {kind} search. The owner can {', or '.join(advice)}")

    def _known(self, setting: str, names: tuple[str, ...], *also: str) -> list[str]:
        found = provider_names(",".join(names))
        if unknown := [name for name in found if name not in (*self.providers, *also)]:
            raise BadInput(f"{setting}: no provider is named {unknown[0]}; the names are {', '.join(self.providers)}")
        return found


def provider_names(text: str) -> list[str]:
    return list(dict.fromkeys(_ALIASES.get(name, name) for name in re.findall(r"[^\s,;+]+", text)))
