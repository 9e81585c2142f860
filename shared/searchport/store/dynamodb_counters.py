"""Counters in a DynamoDB item: an update that keeps to caps, and counts once however often it is repeated."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

# A counter's attribute is its name after this, which keeps it apart from the item's own attributes.
_COUNTER_PREFIX = "+"
_TOKEN_SLOTS = 7
_TOKEN_SLOT_SECONDS = 5

# An item or its key, as DynamoDB's API writes it.
Row = dict[str, dict[str, Any]]


@dataclass(frozen=True)
class IdempotencyToken:
    """Left in a counter item by the `add` that it belongs to, so that a repeat of that request adds nothing.

    A transaction would do the same, but transactions on one busy item fail each other. Every write is billed by the
    item's size, so tokens must not pile up: they go in a ring of sets, chosen by the time, and each write removes the
    sets on the ring's far side. That leaves a token there for at least ten seconds, which outlasts any retry.
    """

    value: bytes
    slot: int

    @classmethod
    def new(cls, now: float) -> "IdempotencyToken":
        return cls(secrets.token_bytes(5), int(now // _TOKEN_SLOT_SECONDS))

    @property
    def attribute(self) -> str:
        return f"tokens{self.slot % _TOKEN_SLOTS}"

    @property
    def stale_attributes(self) -> list[str]:
        return [f"tokens{(self.slot - age) % _TOKEN_SLOTS}" for age in (3, 4)]

    def is_in(self, row: Row) -> bool:
        return self.value in row.get(self.attribute, {}).get("BS", [])


def addition(
    amounts: Mapping[str, int], caps: Mapping[str, int], expiry: Row, token: IdempotencyToken
) -> dict[str, Any]:
    """The parameters of an update that adds the amounts, unless one would pass its cap or the token is there."""
    names = {}
    values: Row = {
        ":ends_ms": expiry["ends_ms"],
        ":expires": expiry["expires"],
        ":token": {"B": token.value},
        ":tokens": {"BS": [token.value]},
    }
    additions = [f"{token.attribute} :tokens"]
    conditions = [f"NOT contains({token.attribute}, :token)"]
    for number, (counter, amount) in enumerate(amounts.items()):
        names[f"#c{number}"] = _COUNTER_PREFIX + counter
        values[f":a{number}"] = {"N": str(amount)}
        additions.append(f"#c{number} :a{number}")
        if counter not in caps:
            continue
        # A condition cannot do sums, so it is given the most that the counter may hold beforehand.
        most = caps[counter] - amount
        values[f":r{number}"] = {"N": str(most)}
        has_room = f"#c{number} <= :r{number}"
        conditions.append(f"(attribute_not_exists(#c{number}) OR {has_room})" if most >= 0 else has_room)

    clauses = [
        "SET ends_ms = :ends_ms, expires = :expires",
        f"REMOVE {', '.join(token.stale_attributes)}",
        f"ADD {', '.join(additions)}",
    ]
    return {
        "UpdateExpression": " ".join(clauses),
        "ConditionExpression": " AND ".join(conditions),
        "ExpressionAttributeNames": names,
        "ExpressionAttributeValues": values,
    }


def counters_in(row: Row) -> dict[str, int]:
    return {
        name.removeprefix(_COUNTER_PREFIX): int(value["N"])
        for name, value in row.items()
        if name.startswith(_COUNTER_PREFIX)
    }
