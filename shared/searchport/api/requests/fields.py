"""The types of argument. Each declares a field of a request, and reads it as models and proxies really send it."""

import json
import math
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import MISSING, dataclass, field
from typing import Any

from searchport.util.text import folded, one_line

# Takes a value that is not blank, and a function that adds a note to the reply. Gives None for "not given", and
# raises ValueError with advice for a value that cannot be used.
Reader = Callable[[Any, Callable[[str], None]], Any]

# How small models say "no value".
NULL_WORDS = ("null", "none", "undefined", "[]")
_TRUE_WORDS = ("true", "yes", "on", "1", "1.0")
_FALSE_WORDS = ("false", "no", "off", "0", "0.0")
_LINE_BREAK = r"\n"
_THOUSANDS_SEPARATOR = re.compile(r"(?<=\d)[,_ ](?=\d{3}(?!\d))")
_QUOTED = re.compile(r"""'([^']*)'|"([^"]*)\"""")
_NAME = re.compile(r"[^\s,;+\[\]\"']+")


@dataclass(frozen=True)
class Spec:
    """Everything that is known about one argument."""

    schema: dict[str, Any]
    read: Reader
    # The full description, for the reference, `--help` and OpenAPI.
    help: str
    # The short one for `tools/list`, where every word is paid for on every turn.
    hint: str
    default: Any
    # Whether words such as "null" are meant as they stand, as they are in a query.
    literal: bool = False

    @property
    def required(self) -> bool:
        return self.default is MISSING

    @property
    def description(self) -> str:
        """`help` as plain text, with the choices spelt out: some clients show a model this and not the enum."""
        plain = self.help.replace("`", "")
        if "enum" in self.schema:
            return f"{plain}: {self.hint}"
        return plain


def _field(spec: Spec) -> Any:
    return field(default=spec.default, metadata={"spec": spec})


def _one_text(value: Any, limit: int) -> str:
    if isinstance(value, list | tuple):
        if len(value) > 1:
            raise ValueError("give one at a time, as text")
        value = next(iter(value), None)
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
    """One line of text. `parse` turns it into the field's value."""

    def read(value: Any, note: Callable[[str], None]) -> Any:
        # Some clients fill every optional argument with false or 0.
        if value is False or (value == 0 and not literal):
            return None
        given = _one_text(value, limit)
        return parse(given) if given else None

    return _field(Spec({"type": "string"}, read, help, hint, default, literal))


def names(help: str, hint: str = "", *, default: str | None = None) -> Any:
    """A comma list in lower case, which may also come as a list or as JSON."""

    def read(value: Any, note: Callable[[str], None]) -> str | None:
        given = _one_text(str(value or ""), 500).lower()
        return ",".join(_NAME.findall(given)) or None

    return _field(Spec({"type": "string"}, read, help, hint, default))


def number(help: str, hint: str = "", *, low: float, high: float, default: Any = None, whole: bool = True) -> Any:
    """A number, which is clamped to its range with a note. Zero means "not given" where it is out of range."""
    kind = "whole numbers" if whole else "numbers"

    def read(value: Any, note: Callable[[str], None]) -> float | None:
        asked = _as_number(value)
        if math.isnan(asked) or asked < 0:
            raise ValueError(f"give a number from {low} to {high:,}")
        if asked == 0 and low > 0:
            return None
        used = min(max(asked, low), high)
        if whole:
            used = round(used)
        if used != asked:
            note(f"was read as {used:,}, as it takes {kind} from {low} to {high:,}")
        return used

    schema = {"type": "integer" if whole else "number", "minimum": low, "maximum": high}
    return _field(Spec(schema, read, help, hint, default))


def _as_number(value: Any) -> float:
    if value is False:
        return 0
    try:
        return float(_THOUSANDS_SEPARATOR.sub("", _one_text(value, 400)))
    except ValueError:
        return math.nan


def flag(help: str, hint: str = "", *, default: bool | None = False) -> Any:
    def read(value: Any, note: Callable[[str], None]) -> bool:
        word = str(value).strip().lower()
        if word not in (*_TRUE_WORDS, *_FALSE_WORDS):
            raise ValueError("give true or false")
        return word in _TRUE_WORDS

    return _field(Spec({"type": "boolean"}, read, help, hint, default))


def is_false(value: Any) -> bool:
    return str(value).strip().lower() in _FALSE_WORDS


def choice(
    values: tuple[str, ...], help: str, *, default: str | None = None, also: Mapping[str, str] | None = None
) -> Any:
    """One of `values`, in any letter case and in the singular too. `also` maps other words to them."""
    known = {folded(name): name for name in values} | dict(also or {})

    def read(value: Any, note: Callable[[str], None]) -> str | None:
        if isinstance(value, bool):
            value = str(value)
        given = folded(_one_text(value, 100))
        if found := known.get(given) or known.get(f"{given}s"):
            return found
        if given in (*NULL_WORDS, "0", "false", "default"):
            return None
        raise ValueError(f"use {', '.join(values)}")

    schema = {"type": "string", "enum": list(values)}
    return _field(Spec(schema, read, help, ", ".join(values), default, literal=True))


def texts(
    help: str,
    hint: str = "",
    *,
    most: int,
    default: Any = (),
    parse: Callable[[str], str] = str,
    separator: str = _LINE_BREAK,
    limit: int = 2000,
    as_list: bool = True,
    literal: bool = False,
) -> Any:
    """Up to `most` distinct texts: a list, a list written out as text, or one text that `separator` divides.

    Without `as_list` it is advertised as one text, and still takes several.
    """

    def read(value: Any, note: Callable[[str], None]) -> tuple[str, ...] | None:
        pieces = _pieces(value, separator)
        # Repeats and blanks are allowed for, but not without end.
        if len(pieces) > most * 10:
            raise ValueError(f"give at most {most}")
        given = [_one_text(piece, limit) for piece in pieces if piece is not None]
        distinct = tuple(dict.fromkeys(parse(each) for each in given if each))
        if len(distinct) > most:
            raise ValueError(f"give at most {most}")
        return distinct or None

    schema: dict[str, Any] = {"type": "string"}
    if as_list:
        schema = {"type": "array", "items": schema}
    return _field(Spec(schema, read, help, hint, default, literal))


def _pieces(value: Any, separator: str) -> list[Any]:
    if isinstance(value, str) and value.lstrip().startswith("["):
        value = _decoded_list(value)
    if not value:
        return []
    is_list = isinstance(value, list | tuple)
    pieces = []
    for item in map(_unwrapped, value) if is_list else [value]:
        # A line break inside one of a list's items is only wrapping.
        if not isinstance(item, str) or (is_list and separator == _LINE_BREAK):
            pieces.append(item)
        else:
            pieces += re.split(separator, item)
    return pieces


def _unwrapped(item: Any) -> Any:
    """Models often make each of a list's items an object, such as {"query": "tides"}."""
    if isinstance(item, dict) and list(item) in (["query"], ["question"], ["url"]):
        return next(iter(item.values()))
    return item


def _decoded_list(value: str) -> Any:
    """The list that the text spells, or the text itself when it only begins with a bracket."""
    with suppress(ValueError, RecursionError):
        decoded = json.loads(value)
        # "[1]" is a footnote or an index to look for.
        is_numbers = decoded and all(isinstance(each, int | float) for each in decoded)
        return value if is_numbers else decoded
    # Python's spelling of a list, which small models often use.
    if re.fullmatch(r"\s*\[[\s,]*\]\s*", _QUOTED.sub("", value)):
        return [single or double for single, double in _QUOTED.findall(value)]
    return value
