"""Keys and people as JSON, to back them up or to move them to another deployment."""

import json
from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError, field_validator

from searchport.access.keys import MAX_DAILY_USD, RECORD_TYPES, KeyRecord, Keys, PersonRecord, checked_key_name
from searchport.errors import BadInput
from searchport.store.protocol import Store
from searchport.util.clock import timestamp
from searchport.util.text import clip, one_line

MAX_BYTES = 10_000_000
# With a hyphen and the start of a digest after it, this much of a name is still a valid one.
_RENAMED_CHARS = 33


class _Entry(BaseModel):
    """Every field is required and no other is allowed, since a lost or ignored one could lift a restriction."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, str_strip_whitespace=True)

    kind: Literal["key", "person"]
    digest: Annotated[str, StringConstraints(to_lower=True, pattern=r"^[0-9a-fA-F]{64}$")]
    name: str = Field(min_length=1, max_length=400)
    daily_usd: float = Field(ge=0, le=MAX_DAILY_USD, strict=True)
    created: str
    revoked: str | None
    restored_at: float = 0.0

    @field_validator("created", "revoked")
    @classmethod
    def _utc_timestamp(cls, text: str | None) -> str | None:
        if text is None:
            return None
        try:
            moment = datetime.fromisoformat(text)
            return timestamp(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())
        except (ValueError, OverflowError):
            raise ValueError("Input should be a time such as 2027-01-15T08:00:00Z") from None

    def record(self) -> KeyRecord:
        if self.kind == PersonRecord.kind:
            name = one_line(self.name)
            return PersonRecord(self.digest, name, self.daily_usd, self.created, self.revoked, self.restored_at)
        return KeyRecord(self.digest, checked_key_name(self.name), self.daily_usd, self.created, self.revoked)


@dataclass
class ImportResult:
    # How many records met each outcome, such as "added".
    outcomes: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)


async def export_records(store: Store) -> str:
    """Every key and person, revoked ones too. Fields from a later version are kept, for an import to refuse."""
    entries = []
    for record_type in RECORD_TYPES:
        entries += [{"kind": record_type.kind, **item.value} for item in await store.list(record_type.kind)]
    return json.dumps(entries, indent=2)


def read_export(data: bytes) -> list[KeyRecord]:
    """The records in an export. Raises `BadInput` unless every one is sound. No message repeats a value."""
    if len(data) > MAX_BYTES:
        raise _refusal(f"the input is longer than {MAX_BYTES // 10**6} MB")
    if not data.strip():
        raise _refusal("the input is empty; give it the output of `searchport keys export`")
    try:
        entries = json.loads(data, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise _refusal(f"the input is not the JSON that `searchport keys export` writes ({error})") from None
    # PowerShell writes a list of one as its only item.
    if isinstance(entries, dict):
        entries = [entries]
    if not isinstance(entries, list):
        raise _refusal("the input is not the list that `searchport keys export` writes")

    records: dict[str, KeyRecord] = {}
    for number, entry in enumerate(entries, 1):
        record = _read_entry(number, entry)
        if records.setdefault(record.digest, record) != record:
            raise _refusal(f"entry {number} has the digest of an earlier one, and differs from it")
    return list(records.values())


async def import_records(keys: Keys, records: list[KeyRecord]) -> ImportResult:
    """Adds new records, and gives known ones their imported cap or revocation. It is safe to run twice."""
    present = {each.digest: each for each in await keys.records()}
    for record in records:
        known = present.get(record.digest)
        if known and known.kind != record.kind:
            raise _refusal(f"{record.name} is a {known.kind} here, and the input calls it a {record.kind}")
    # A key that this import revokes gives up its name, which the key that replaced it may have.
    revoked = {each.digest for each in (*present.values(), *records) if each.revoked}
    names_in_use = {each.name.casefold() for each in present.values() if each.digest not in revoked}

    result = ImportResult()
    for record in records:
        if known := present.get(record.digest):
            result.outcomes[await _merge(keys, known, record)] += 1
            continue
        if record.kind == KeyRecord.kind and not record.revoked and record.name.casefold() in names_in_use:
            # With one name, neither key could be capped or revoked without the other.
            new_name = f"{record.name[:_RENAMED_CHARS]}-{record.digest[:6]}"
            result.notes.append(f"Another key is named {record.name}, so the imported one is {new_name}.")
            record = replace(record, name=new_name)
        if await keys.add(record):
            result.outcomes["added"] += 1
        else:
            result.outcomes[await _merge(keys, replace(record, revoked=None), record)] += 1
    return result


async def _merge(keys: Keys, known: KeyRecord, imported: KeyRecord) -> str:
    """Brings a stored record into line with an imported one, and names the outcome."""
    if known.revoked:
        return "unchanged" if imported.revoked else "left revoked"
    if imported.revoked:
        await keys.update(known, revoked=imported.revoked)
        return "revoked"
    if imported.daily_usd != known.daily_usd:
        await keys.update(known, daily_usd=imported.daily_usd)
        return "given a new cap"
    return "unchanged"


def _read_entry(number: int, entry: Any) -> KeyRecord:
    if not isinstance(entry, dict):
        raise _refusal(f"entry {number} is not an object")
    try:
        return _Entry.model_validate(entry).record()
    except BadInput as error:
        raise _refusal(f"entry {number}: {error}") from None
    except ValidationError as error:
        problem = error.errors()[0]
        field_name = clip(one_line("".join(map(str, problem["loc"]))), 20)
        raise _refusal(f"entry {number}, {field_name}: {problem['msg'].removeprefix('Value error, ')}") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise ValueError("an entry gives one field twice")
    return fields


def _refusal(cause: str) -> BadInput:
    return BadInput(f"nothing was imported: {cause}")
