"""How a value is written down in the store, and read back as the class that it was."""

import zlib
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError
from pydantic_core import from_json, to_json

from searchport.errors import StoreError

T = TypeVar("T")

# The first byte of every value. An optional field can be added without raising it, since readers ignore unknown
# fields. Any other change to a stored shape needs a new number, and a reader for this one.
FORMAT = b"\x01"
_COMPRESSION_LEVEL = 3


class Encoded(bytes):
    """A value in its stored form. A store writes it as it is, so a value can be measured and stored in one encoding."""


def encode(value: Any) -> Encoded:
    """The stored form of JSON data or a dataclass: the format byte, then compressed JSON."""
    if isinstance(value, Encoded):
        return value
    text = to_json(value, inf_nan_mode="null")
    return Encoded(FORMAT + zlib.compress(text, _COMPRESSION_LEVEL))


def decode(data: bytes) -> Any:
    """The JSON data in a stored value. Raises `StoreError` if it is damaged, or in a later format."""
    if not data.startswith(FORMAT):
        raise StoreError("the store holds an item from a newer searchport; upgrade to read it")
    try:
        return from_json(zlib.decompress(data[len(FORMAT) :]))
    except (zlib.error, ValueError):
        raise StoreError("the store holds a damaged item") from None


def load(kind: type[T], value: Any) -> T:
    """Stored JSON data as an instance of `kind`: a dataclass, or any type that pydantic reads, such as `list[Result]`.

    Nested dataclasses and tuples are rebuilt. Unknown fields are ignored, so that an item written by a later version
    still opens. Raises `StoreError` when a field is missing or has the wrong type.
    """
    try:
        loaded: T = _adapter(kind).validate_python(value)  # type: ignore[arg-type]
    except ValidationError as error:
        # Only the field is named. Its value may be a secret, or text from the web.
        location = error.errors()[0]["loc"]
        field = f" (field {location[0]})" if location else ""
        raise StoreError(f"the store holds a damaged {kind.__name__}{field}") from None
    return loaded


@cache
def _adapter(kind: type[Any]) -> TypeAdapter[Any]:
    """Built on first use, so that a cold start pays only for the classes that it reads."""
    return TypeAdapter(kind)
