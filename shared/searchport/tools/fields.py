"""Declaring a tool's arguments, and reading them as models and proxies really send them."""

import json
import math
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import MISSING, dataclass, field, fields
from functools import cache
from typing import Any, TypeVar

from searchport.errors import BadInput
from searchport.util.text import clip, folded, one_line

A = TypeVar("A")
# Reads a value that is not blank. Gives None for "not given", and raises ValueError with advice.
Read = Callable[[Any, Callable[[str], None]], Any]

_LINES = r"\n"
_NOTHING = ("null", "none", "undefined", "[]")
# What some clients add to every call.
_BOOKKEEPING = {"toolcallid", "sessionid", "chatinput", "action", "tool", "toolname", "callid", "requestid", "runid"}
_ALIASES = {
    "limit": ("numresults",),
    "maxresults": ("numresults", "limit"),
    "numresults": ("limit",),
    "question": ("questions",),
    "link": ("links",),
}
_FLAGS = dict.fromkeys(("true", "yes", "on", "1", "1.0"), True) | dict.fromkeys(
    ("false", "no", "off", "0", "0.0"), False
)


@dataclass(frozen=True)
class Spec:
    schema: dict[str, Any]
    read: Read
    # For the reference and `--help`.
    help: str
    # For `tools/list`, where every word is paid for on every turn.
    hint: str
    default: Any
    # Whether words such as "null" are meant as they stand.
    literal: bool = False

    @property
    def required(self) -> bool:
        return self.default is MISSING


def _argument(schema: dict[str, Any], read: Read, help: str, hint: str, default: Any, literal: bool = False) -> Any:
    return field(default=default, metadata={"spec": Spec(schema, read, help, hint, default, literal)})


def _text(value: Any, limit: int) -> str:
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    if type(value) not in (str, int, float):
        raise ValueError("give one piece of text")
    if len(str(value)) > limit:
        raise ValueError(f"longer than {limit:,} characters")
    return one_line(str(value))


def text(
    help: str,
    hint: str = "",
    *,
    default: Any = None,
    parse: Callable[[str], Any] = str,
    limit: int = 500,
    literal: bool = False,
) -> Any:
    def read(value: Any, note: Callable[[str], None]) -> Any:
        if value is False or (value == 0 and not literal):
            return None
        return parse(given) if (given := _text(value, limit)) else None

    return _argument({"type": "string"}, read, help, hint, default, literal)


def names(help: str, hint: str = "", *, default: str | None = None) -> Any:
    """A comma list in lower case, which may also come as a list or as JSON."""

    def read(value: Any, note: Callable[[str], None]) -> str | None:
        given = _text(str(value or ""), 500).lower()
        return ",".join(re.findall(r"[^\s,;+\[\]\"']+", given)) or None

    return _argument({"type": "string"}, read, help, hint, default)


def number(help: str, hint: str = "", *, low: float, high: float, default: Any = None, whole: bool = True) -> Any:
    def read(value: Any, note: Callable[[str], None]) -> float | None:
        asked = math.nan
        with suppress(ValueError):
            asked = float(re.sub(r"(?<=\d)[,_ ](?=\d{3}(?!\d))", "", _text(0 if value is False else value, 400)))
        if math.isnan(asked) or asked < 0:
            raise ValueError(f"give a number from {low} to {high:,}")
        if asked == 0 and low > 0:
            return None
        used = min(max(asked, low), high)
        used = round(used) if whole else used
        if used != asked:
            note(f"was read as {used:,}, as it takes {'whole ' * whole}numbers from {low} to {high:,}")
        return used

    return _argument(
        {"type": "integer" if whole else "number", "minimum": low, "maximum": high}, read, help, hint, default
    )


def flag(help: str, hint: str = "", *, default: bool | None = False) -> Any:
    def read(value: Any, note: Callable[[str], None]) -> bool:
        if (given := _FLAGS.get(str(value).strip().lower())) is None:
            raise ValueError("give true or false")
        return given

    return _argument({"type": "boolean"}, read, help, hint, default)


def choice(
    values: tuple[str, ...], help: str, *, default: str | None = None, also: Mapping[str, str] | None = None
) -> Any:
    known = {folded(name): name for name in values} | dict(also or {})

    def read(value: Any, note: Callable[[str], None]) -> str | None:
        given = folded(_text(str(value) if isinstance(value, bool) else value, 100))
        if found := known.get(given) or known.get(f"{given}s"):
            return found
        if given in (*_NOTHING, "0", "false", "default"):
            return None
        raise ValueError(f"use {', '.join(values)}")

    # Some clients show a model the description and not the enum.
    return _argument({"type": "string", "enum": list(values)}, read, help, ", ".join(values), default, literal=True)


def texts(
    help: str,
    hint: str = "",
    *,
    most: int,
    default: Any = (),
    parse: Callable[[str, Callable[[str], None]], str] = lambda given, note: given,
    separator: str = _LINES,
    limit: int = 2000,
    as_list: bool = True,
) -> Any:
    def read(value: Any, note: Callable[[str], None]) -> tuple[str, ...] | None:
        if isinstance(value, str) and value.lstrip().startswith("["):
            value = _decoded_list(value)
        if isinstance(value, list) and separator == _LINES:
            # A line break inside one of a list's items is only wrapping.
            value = [each.replace("\n", " ") if isinstance(each, str) else each for each in value]
        items = value if isinstance(value, list) else [value] if value else []
        pieces = [piece for item in items for piece in (re.split(separator, item) if isinstance(item, str) else [item])]
        given = [each for piece in pieces[: most * 10] if piece is not None and (each := _text(piece, limit))]
        if len(distinct := tuple(dict.fromkeys(parse(each, note) for each in given))) > most or len(pieces) > most * 10:
            raise ValueError(f"give at most {most}")
        return distinct or None

    schema = {"type": "array", "items": {"type": "string"}} if as_list else {"type": "string"}
    return _argument(schema, read, help, hint, default)


def _decoded_list(value: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(value)
    # Python's spelling of a list, which small models often use.
    quoted = r"""'([^']*)'|"([^"]*)\""""
    if re.fullmatch(r"\s*\[[\s,]*\]\s*", re.sub(quoted, "", value)):
        return [single or double for single, double in re.findall(quoted, value)]
    return value


@cache
def specs(model: type) -> dict[str, Spec]:
    """A model's arguments, its own before those that it inherits."""
    own = list(vars(model).get("__annotations__", ()))
    ordered = sorted(fields(model), key=lambda each: own.index(each.name) if each.name in own else len(own))
    return {each.name: each.metadata["spec"] for each in ordered}


@cache
def _spellings(model: type) -> dict[str, str]:
    exact = {folded(name): name for name in specs(model)}
    return {alias: exact[name] for alias, options in _ALIASES.items() for name in options if name in exact} | exact


def read_arguments(model: type[A], raw: Mapping[str, Any]) -> tuple[A, list[str]]:
    """The arguments, and notes on whatever was not taken as given."""
    kind: type = model
    declared, spellings = specs(kind), _spellings(kind)
    values: dict[str, Any] = {}
    notes: list[str] = []
    unknown = []
    for spelled, value in sorted(raw.items(), key=lambda pair: pair[0] not in declared):
        name = spellings.get(folded(spelled))
        if _is_blank(value, name is not None and declared[name].literal):
            continue
        if name is None:
            unknown += [] if folded(spelled) in _BOOKKEEPING or spelled.startswith("_") else [spelled]
        elif (read := _read(name, declared[name], value, notes)) is not None and values.setdefault(name, read) != read:
            notes.append(f"{spelled} was ignored in favour of {name}")
    ignored = [f"unknown arguments were ignored: {clip(one_line(', '.join(unknown)), 200)}"] if unknown else []
    for name, spec in declared.items():
        if spec.required and name not in values:
            raise BadInput("; ".join([f"{name} is required and cannot be blank", *ignored]))
    return model(**values), notes + ignored


def _is_blank(value: Any, literal: bool) -> bool:
    if isinstance(value, str):
        return not value.strip() or (not literal and value.strip().lower() in _NOTHING)
    return value is None or value in ([], {})


def _read(name: str, spec: Spec, value: Any, notes: list[str]) -> Any:
    try:
        return spec.read(value, lambda note: notes.append(f"{name} {note}"))
    except ValueError as error:
        raise BadInput(f"{name}: {error}") from None
