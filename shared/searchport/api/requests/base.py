"""What every request has, and how one is read from a caller's arguments."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cache
from typing import Any, Generic, TypeVar, get_args

from searchport.api.requests.fields import NULL_WORDS, Spec, choice, is_false, number
from searchport.errors import BadInput
from searchport.util.text import clip, folded, one_line

ResultT_co = TypeVar("ResultT_co", covariant=True)
RequestT = TypeVar("RequestT", bound="Request[Any]")

# Other names for an argument, in `folded` form. Each stands for the first of its meanings that the tool has.
_ALIASES = {
    "q": ("query", "question", "queries"),
    "query": ("question", "questions", "queries", "keyword"),
    "question": ("questions", "query"),
    "prompt": ("question", "questions"),
    "limit": ("num_results", "max_pages"),
    "maxresults": ("num_results", "limit"),
    "numresults": ("limit",),
    "searchnum": ("num_results",),
    "count": ("num_results", "limit"),
    "num": ("num_results", "limit"),
    "link": ("links", "url"),
    "url": ("urls", "id"),
    "id": ("job_id", "search_id"),
    "maxlength": ("max_chars",),
    "startindex": ("offset",),
    "pages": ("pdf_pages",),
    "gl": ("country",),
    "hl": ("ui_lang",),
    "lang": ("search_lang",),
    "language": ("search_lang",),
    "searchtime": ("freshness",),
    "timerange": ("freshness",),
    "domains": ("include_domains", "domain"),
    "alloweddomains": ("include_domains",),
    "blockeddomains": ("exclude_domains",),
    "pageno": ("page",),
    "engines": ("provider",),
    "profile": ("provider",),
}
# Some clients add these to every call.
_BOOKKEEPING = {"toolcallid", "sessionid", "chatinput", "action", "tool", "toolname", "callid", "requestid", "runid"}
# A similar server's flags that have no counterpart here. Turned off, they ask for nothing.
_UNSUPPORTED_FLAGS = {"summary", "opennowonly"}


def output_format(default: str) -> Any:
    return choice(("text", "json"), "Form of the reply", default=default, also={"markdown": "text", "md": "text"})


def token_budget(help: str, hint: str = "", *, default: int | None = None) -> Any:
    return number(help, hint, low=100, high=10_000, default=default)


@dataclass(frozen=True, kw_only=True)
class Request(Generic[ResultT_co]):
    """A tool's arguments, checked and in their plain form. The type parameter is the result that answers it."""

    output_format: str = output_format("text")

    @property
    def as_json(self) -> bool:
        return self.output_format == "json"


def specs(request_type: type) -> dict[str, Spec]:
    """A request's arguments, its own before those that it inherits."""
    return _specs(request_type)


@cache
def _specs(request_type: type) -> dict[str, Spec]:
    declared = {each.name: each.metadata["spec"] for each in fields(request_type)}
    own = vars(request_type).get("__annotations__", ())
    return {name: declared[name] for name in own if name in declared} | declared


def result_type(request_type: type) -> Any:
    """The type that answers a request, as its declaration gives it: `SearchPage` for a `Request[SearchPage]`."""
    (declared_base,) = request_type.__orig_bases__  # type: ignore[attr-defined]
    return get_args(declared_base)[0]


def read_request(request_type: type[RequestT], arguments: Mapping[str, Any]) -> tuple[RequestT, list[str]]:
    """The request, and notes on whatever was not taken as given. Raises `BadInput`."""
    declared = specs(request_type)
    values: dict[str, Any] = {}
    notes: list[str] = []
    unknown = []
    # Exact names go first, so that they win over an alias.
    for spelling, given in sorted(arguments.items(), key=lambda pair: pair[0] not in declared):
        name = argument_name(request_type, spelling)
        if name is None:
            if not _is_harmless(spelling, given):
                unknown.append(spelling)
            continue
        value = _read(name, declared[name], given, notes)
        if value is None:
            continue
        if values.setdefault(name, value) != value:
            notes.append(f"{spelling} was ignored in favour of {name}")

    ignored = []
    if unknown:
        ignored.append(f"unknown arguments were ignored: {clip(one_line(', '.join(unknown)), 200)}")
    try:
        return _built(request_type, values), notes + ignored
    except BadInput as error:
        # What is missing has often been given under another name.
        raise BadInput("; ".join([str(error), *ignored])) from None


def _built(request_type: type[RequestT], values: dict[str, Any]) -> RequestT:
    for name, spec in specs(request_type).items():
        if spec.required and name not in values:
            raise BadInput(f"{name} is required and cannot be blank")
    return request_type(**values)


def argument_name(request_type: type, spelling: str) -> str | None:
    """The argument that a caller means by this spelling, if any."""
    if spelling in specs(request_type):
        return spelling
    return _spellings(request_type).get(folded(spelling))


@cache
def _spellings(request_type: type) -> dict[str, str]:
    declared = specs(request_type)
    spellings = {folded(name): name for name in declared}
    for alias, meanings in _ALIASES.items():
        for meaning in meanings:
            if meaning in declared:
                spellings.setdefault(alias, meaning)
    return spellings


def is_blank(value: Any, *, literal: bool = False) -> bool:
    if isinstance(value, str):
        word = value.strip().lower()
        return not word or (not literal and word in NULL_WORDS)
    return value is None or value in ([], (), {})


def _is_harmless(spelling: str, value: Any) -> bool:
    """Whether an unknown argument can be ignored without a note."""
    name = folded(spelling)
    if name in _UNSUPPORTED_FLAGS and is_false(value):
        return True
    return is_blank(value) or name in _BOOKKEEPING or spelling.startswith("_")


def _read(name: str, spec: Spec, value: Any, notes: list[str]) -> Any:
    if is_blank(value, literal=spec.literal):
        return None
    try:
        return spec.read(value, lambda note: notes.append(f"{name} {note}"))
    except ValueError as error:
        raise BadInput(f"{name}: {error}") from None
