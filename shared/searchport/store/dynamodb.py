"""The store in AWS: one table, with the group as partition key `pk` and the name as sort key `sk`."""

import asyncio
import random
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from botocore.exceptions import BotoCoreError, ClientError, HTTPClientError
from botocore.exceptions import ConnectionError as NotConnected

from searchport.errors import StoreError
from searchport.store.batcher import Batcher
from searchport.store.codec import encode
from searchport.store.dynamodb_counters import IdempotencyToken, Row, addition, counters_in
from searchport.store.protocol import Item, new_version
from searchport.util.aio import gather
from searchport.util.aws import Aws
from searchport.util.clock import Clock

T = TypeVar("T")

# An item holds 400 KB in all, so a larger value is written in parts.
PART_BYTES = 380_000
_READS_PER_BATCH = 100
_WRITES_PER_BATCH = 25

_THROTTLED = ("ProvisionedThroughputExceededException", "ThrottlingException", "RequestLimitExceeded")
_RETRY_FOR_SECONDS = 2.5
_MAX_ATTEMPTS = 4


class _Address(NamedTuple):
    group: str
    name: str

    @classmethod
    def of(cls, row: Row) -> "_Address":
        return cls(row["pk"]["S"], row["sk"]["S"])


class _ConditionFailed(Exception):
    pass


class DynamoStore:
    """A `Store` in a DynamoDB table. Every request is safe to repeat, and is repeated when its reply is lost.

    Reads that are made at the same moment go as one request, and so do puts: a request costs far more CPU than an item.
    """

    def __init__(self, table: str, aws: Aws, clock: Clock) -> None:
        self.label = f"DynamoDB table {table}"
        self._table = table
        self._aws = aws
        self._clock = clock
        self._reads = Batcher(self._get_rows)
        self._writes = Batcher(self._put_rows)

    async def get(self, group: str, name: str, *, consistent: bool = True) -> Item | None:
        address = _Address(group, name)
        rows = await self._reads.submit([(address, consistent)])
        if address not in rows:
            return None
        return await self._item(rows[address])

    async def get_many(self, group: str, names: Sequence[str]) -> list[Item]:
        addresses = [_Address(group, name) for name in dict.fromkeys(names)]
        rows = await self._reads.submit((address, True) for address in addresses)
        items = await gather(self._item(rows[address]) for address in addresses if address in rows)
        return [item for item in items if item]

    async def put(self, group: str, name: str, value: Any, ttl: float | None) -> None:
        await self._writes.submit([await self._prepare_row(group, name, value, ttl)])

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
        token = IdempotencyToken.new(self._clock())
        try:
            await self._call("update_item", Key=key, **addition(amounts, caps or {}, self._expiry(ttl), token))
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

    async def _get_rows(self, reads: Sequence[tuple[_Address, bool]]) -> dict[_Address, Row]:
        """The rows that exist. If one of the reads has to be consistent, they all are."""
        consistent = any(is_consistent for _, is_consistent in reads)
        keys = [_key(*address) for address in dict.fromkeys(address for address, _ in reads)]
        batches = await gather(self._get_batch(batch, consistent) for batch in _batches(keys, _READS_PER_BATCH))
        return {_Address.of(row): row for rows in batches for row in rows if row}

    async def _get_batch(self, keys: Sequence[Row], consistent: bool) -> Sequence[Row | None]:
        if len(keys) == 1:
            return [await self._get_row(keys[0], consistent=consistent)]
        request = {"Keys": keys, "ConsistentRead": consistent}
        reply = await self._call("batch_get_item", RequestItems={self._table: request})
        # What a throttled batch leaves out is read singly, which retries.
        unread = reply.get("UnprocessedKeys", {}).get(self._table, {}).get("Keys", [])
        return [*reply["Responses"].get(self._table, []), *await gather(map(self._get_row, unread))]

    async def _put_rows(self, rows: Sequence[Row]) -> None:
        # DynamoDB refuses a batch that names an item twice.
        latest = {_Address.of(row): row for row in rows}
        await gather(map(self._put_batch, _batches(tuple(latest.values()), _WRITES_PER_BATCH)))

    async def _put_batch(self, rows: Sequence[Row]) -> None:
        if len(rows) == 1:
            await self._call("put_item", Item=rows[0])
            return
        requests = [{"PutRequest": {"Item": row}} for row in rows]
        reply = await self._call("batch_write_item", RequestItems={self._table: requests})
        unwritten = reply.get("UnprocessedItems", {}).get(self._table, [])
        await gather(self._call("put_item", **request["PutRequest"]) for request in unwritten)

    async def _holds(self, key: Row, token: IdempotencyToken) -> bool:
        return token.is_in(await self._get_row(key) or {})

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
            return Item(name, encode(counters_in(row)), version="")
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


def _batches(items: Sequence[T], size: int) -> list[Sequence[T]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def _key(group: str, name: str) -> Row:
    return {"pk": {"S": group}, "sk": {"S": name}}


def _number(value: float) -> dict[str, str]:
    return {"N": str(int(value))}


def _part_keys(row: Row) -> list[Row]:
    """The keys of a large value's further parts. They are named after its version, so no two writes share any."""
    if "parts" not in row:
        return []
    return [_key(f"part:{row['ver']['S']}", str(number)) for number in range(int(row["parts"]["N"]))]
