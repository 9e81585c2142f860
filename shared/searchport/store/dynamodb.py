"""The store in AWS: one table, with the group as partition key `pk` and the name as sort key `sk`."""

import asyncio
import random
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from botocore.exceptions import BotoCoreError, ClientError, HTTPClientError
from botocore.exceptions import ConnectionError as NotConnected

from searchport.errors import StoreError
from searchport.store.codec import encode
from searchport.store.protocol import Item, new_version
from searchport.util.aio import gather
from searchport.util.aws import Aws
from searchport.util.clock import Clock

# An item holds 400 KB in all, so a larger value is written in parts.
PART_BYTES = 380_000
_KEYS_PER_BATCH = 100
# A counter's attribute is its name after this, which keeps it apart from the item's own attributes.
_COUNTER_PREFIX = "+"

_THROTTLED = ("ProvisionedThroughputExceededException", "ThrottlingException", "RequestLimitExceeded")
_RETRY_FOR_SECONDS = 2.5
_MAX_ATTEMPTS = 4

_TOKEN_SLOTS = 7
_TOKEN_SLOT_SECONDS = 5

Row = dict[str, dict[str, Any]]


class _ConditionFailed(Exception):
    pass


@dataclass(frozen=True)
class _IdempotencyToken:
    """Left in a counter item by the `add` that it belongs to, so that a repeat of that request adds nothing.

    A transaction would do the same, but transactions on one busy item fail each other. Every write is billed by the
    item's size, so tokens must not pile up: they go in a ring of sets, chosen by the time, and each write removes the
    sets on the ring's far side. That leaves a token there for at least ten seconds, which outlasts any retry.
    """

    value: bytes
    slot: int

    @classmethod
    def new(cls, now: float) -> "_IdempotencyToken":
        return cls(secrets.token_bytes(5), int(now // _TOKEN_SLOT_SECONDS))

    @property
    def attribute(self) -> str:
        return f"tokens{self.slot % _TOKEN_SLOTS}"

    @property
    def stale_attributes(self) -> list[str]:
        return [f"tokens{(self.slot - age) % _TOKEN_SLOTS}" for age in (3, 4)]


class DynamoStore:
    """A `Store` in a DynamoDB table. Every request is safe to repeat, and is repeated when its reply is lost."""

    def __init__(self, table: str, aws: Aws, clock: Clock) -> None:
        self.label = f"DynamoDB table {table}"
        self._table = table
        self._aws = aws
        self._clock = clock

    async def get(self, group: str, name: str, *, consistent: bool = True) -> Item | None:
        row = await self._get_row(_key(group, name), consistent=consistent)
        return await self._item(row) if row else None

    async def get_many(self, group: str, names: Sequence[str]) -> list[Item]:
        keys = [_key(group, name) for name in dict.fromkeys(names)]
        starts = range(0, len(keys), _KEYS_PER_BATCH)
        batches = await gather(self._get_rows(keys[start : start + _KEYS_PER_BATCH]) for start in starts)
        items = await gather(self._item(row) for rows in batches for row in rows)
        return [item for item in items if item]

    async def put(self, group: str, name: str, value: Any, ttl: float | None) -> None:
        await self._call("put_item", Item=await self._prepare_row(group, name, value, ttl))

    async def swap(self, group: str, name: str, value: Any, ttl: float | None, *, expect: str | None) -> str | None:
        row = await self._prepare_row(group, name, value, ttl)
        values = {":now": _number(self._clock() * 1000), ":mine": row["ver"]}
        if expect is None:
            condition = "attribute_not_exists(pk) OR ends_ms <= :now"
        else:
            condition = "(ver = :expected AND (attribute_not_exists(ends_ms) OR ends_ms > :now))"
            values[":expected"] = {"S": expect}
        # Our own version matches too, or a repeated request would lose to its first try.
        condition += " OR ver = :mine"
        try:
            await self._call("put_item", Item=row, ConditionExpression=condition, ExpressionAttributeValues=values)
        except _ConditionFailed:
            return None
        return str(row["ver"]["S"])

    async def add(
        self, group: str, name: str, amounts: Mapping[str, int], ttl: float, *, caps: Mapping[str, int] | None = None
    ) -> bool:
        key = _key(group, name)
        token = _IdempotencyToken.new(self._clock())
        try:
            await self._call("update_item", Key=key, **_addition(amounts, caps or {}, self._expiry(ttl), token))
        except _ConditionFailed:
            # Either a cap is full, or an earlier try was applied and its reply lost.
            return await self._holds(key, token)
        except StoreError:
            if not await self._holds(key, token):
                raise
        return True

    async def delete(self, group: str, name: str) -> None:
        reply = await self._call("delete_item", Key=_key(group, name), ReturnValues="ALL_OLD")
        await gather(self._call("delete_item", Key=key) for key in _part_keys(reply.get("Attributes", {})))

    async def list(self, group: str, *, start: str = "") -> list[Item]:
        condition = "pk = :group"
        values = {":group": {"S": group}}
        if start:
            condition += " AND sk >= :start"
            values[":start"] = {"S": start}
        params: dict[str, Any] = {"KeyConditionExpression": condition, "ExpressionAttributeValues": values}

        items = []
        while True:
            reply = await self._call("query", ConsistentRead=True, **params)
            for row in reply["Items"]:
                if item := await self._item(row):
                    items.append(item)
            if "LastEvaluatedKey" not in reply:
                return items
            params["ExclusiveStartKey"] = reply["LastEvaluatedKey"]

    def close(self) -> None:
        """The clients belong to `Aws`."""

    async def _get_row(self, key: Row, *, consistent: bool = True) -> Row | None:
        reply = await self._call("get_item", Key=key, ConsistentRead=consistent)
        return reply.get("Item")

    async def _get_rows(self, keys: Sequence[Row]) -> Sequence[Row]:
        reply = await self._call("batch_get_item", RequestItems={self._table: {"Keys": keys, "ConsistentRead": True}})
        # What a throttled batch leaves out is read singly, which retries.
        unread = reply.get("UnprocessedKeys", {}).get(self._table, {}).get("Keys", [])
        rows = [*reply["Responses"].get(self._table, []), *await gather(map(self._get_row, unread))]
        return [row for row in rows if row]

    async def _holds(self, key: Row, token: _IdempotencyToken) -> bool:
        row = await self._get_row(key) or {}
        return token.value in row.get(token.attribute, {}).get("BS", [])

    def _expiry(self, ttl: float | None) -> Row:
        if ttl is None:
            return {}
        ends = self._clock() + ttl
        # DynamoDB's TTL wants whole seconds and deletes days late, so readers go by `ends_ms`.
        return {"ends_ms": _number(ends * 1000), "expires": _number(ends + 1)}

    async def _prepare_row(self, group: str, name: str, value: Any, ttl: float | None) -> Row:
        """The row to write. What does not fit in it is written now, so a reader never finds it incomplete."""
        data = encode(value)
        expiry = self._expiry(ttl)
        first, *rest = (data[start : start + PART_BYTES] for start in range(0, len(data), PART_BYTES))
        row: Row = {**_key(group, name), **expiry, "ver": {"S": new_version()}, "body": {"B": first}}
        if rest:
            row["parts"] = _number(len(rest))
            parts = [key | expiry | {"body": {"B": part}} for key, part in zip(_part_keys(row), rest, strict=True)]
            await gather(self._call("put_item", Item=part) for part in parts)
        return row

    async def _item(self, row: Row) -> Item | None:
        """The item in a row, or None if it has expired or lost a part."""
        if "ends_ms" in row and int(row["ends_ms"]["N"]) <= self._clock() * 1000:
            return None
        name = row["sk"]["S"]
        if "body" not in row:
            return Item(name, encode(_counters(row)), version="")
        chunks = [row["body"]["B"]]
        for part in await gather(map(self._get_row, _part_keys(row))):
            if part is None:
                return None
            chunks.append(part["body"]["B"])
        return Item(name, b"".join(chunks), row["ver"]["S"])

    async def _call(self, operation: str, **params: Any) -> dict[str, Any]:
        """One operation, retried with backoff for a few seconds. Raises `_ConditionFailed` or `StoreError`."""
        if "RequestItems" not in params:
            params["TableName"] = self._table
        now = asyncio.get_running_loop().time
        give_up_at = now() + _RETRY_FOR_SECONDS
        attempt = 1
        while True:
            try:
                return await self._aws.call("dynamodb", operation, params)
            except ClientError as error:
                cause = error.response["Error"].get("Code") or "HTTP error"
                if cause == "ConditionalCheckFailedException":
                    raise _ConditionFailed from None
                is_transient = cause in _THROTTLED or error.response["ResponseMetadata"]["HTTPStatusCode"] >= 500
            except BotoCoreError as error:
                cause = type(error).__name__
                is_transient = isinstance(error, NotConnected | HTTPClientError)
            if not is_transient or attempt == _MAX_ATTEMPTS or now() > give_up_at:
                raise StoreError(f"the DynamoDB store failed ({cause})")
            await asyncio.sleep(random.uniform(0.01, 0.04) * 2**attempt)
            attempt += 1


def _addition(
    amounts: Mapping[str, int], caps: Mapping[str, int], expiry: Row, token: _IdempotencyToken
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
        values[f":a{number}"] = _number(amount)
        additions.append(f"#c{number} :a{number}")
        if counter not in caps:
            continue
        # A condition cannot do sums, so it is given the most that the counter may hold beforehand.
        most = caps[counter] - amount
        values[f":r{number}"] = _number(most)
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


def _counters(row: Row) -> dict[str, int]:
    return {
        name.removeprefix(_COUNTER_PREFIX): int(value["N"])
        for name, value in row.items()
        if name.startswith(_COUNTER_PREFIX)
    }


def _key(group: str, name: str) -> Row:
    return {"pk": {"S": group}, "sk": {"S": name}}


def _number(value: float) -> dict[str, str]:
    return {"N": str(int(value))}


def _part_keys(row: Row) -> list[Row]:
    """The keys of a large value's further parts. They are named after its version, so no two writes share any."""
    if "parts" not in row:
        return []
    return [_key(f"part:{row['ver']['S']}", str(number)) for number in range(int(row["parts"]["N"]))]
