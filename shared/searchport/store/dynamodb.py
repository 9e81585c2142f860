"""The store in AWS: one table, with the group as partition key `pk` and the name as sort key `sk`."""

import asyncio
import random
from collections.abc import Mapping, Sequence
from typing import Any

from botocore.exceptions import BotoCoreError, ClientError, HTTPClientError
from botocore.exceptions import ConnectionError as NotConnected

from searchport.errors import StoreError
from searchport.store.codec import encode
from searchport.store.protocol import Item, new_version
from searchport.util.aio import gather
from searchport.util.aws import Aws
from searchport.util.clock import Clock

# An item holds 400 KB in all.
PART_BYTES = 380_000
_COUNTER = "+"
_THROTTLED = ("ProvisionedThroughputExceededException", "ThrottlingException", "RequestLimitExceeded")
_RETRY_FOR_SECONDS = 2.5
_ATTEMPTS = 4
_BATCH = 100

Row = dict[str, dict[str, Any]]


class _ConditionFailed(Exception):
    pass


class DynamoStore:
    def __init__(self, table: str, aws: Aws, clock: Clock) -> None:
        self.label = f"DynamoDB table {table}"
        self._table, self._aws, self._clock = table, aws, clock

    async def get(self, group: str, name: str, *, consistent: bool = True) -> Item | None:
        reply = await self._call("get_item", Key=_key(group, name), ConsistentRead=consistent)
        return await self._item(reply["Item"]) if "Item" in reply else None

    async def get_many(self, group: str, names: Sequence[str]) -> list[Item]:
        async def batch(keys: list[Row]) -> list[Item | None]:
            reply = await self._call(
                "batch_get_item", RequestItems={self._table: {"Keys": keys, "ConsistentRead": True}}
            )
            # What a throttled batch leaves out is read singly, which retries.
            left = reply.get("UnprocessedKeys", {}).get(self._table, {}).get("Keys", ())
            rows = reply["Responses"].get(self._table, ())
            return await gather([*map(self._item, rows), *(self.get(group, key["sk"]["S"]) for key in left)])

        keys = [_key(group, name) for name in dict.fromkeys(names)]
        batches = await gather(batch(keys[at : at + _BATCH]) for at in range(0, len(keys), _BATCH))
        return [item for items in batches for item in items if item]

    async def put(self, group: str, name: str, value: Any, ttl: float | None) -> None:
        await self._call("put_item", Item=await self._row(group, name, value, ttl))

    async def swap(self, group: str, name: str, value: Any, ttl: float | None, *, expect: str | None) -> str | None:
        row = await self._row(group, name, value, ttl)
        values = {":now": _number(self._clock() * 1000), ":mine": row["ver"]}
        condition = "attribute_not_exists(pk) OR ends_ms <= :now"
        if expect is not None:
            condition = "(ver = :expected AND (attribute_not_exists(ends_ms) OR ends_ms > :now))"
            values[":expected"] = {"S": expect}
        try:
            # Our own version matches too, or a repeated request would lose to its first try.
            await self._call(
                "put_item",
                Item=row,
                ConditionExpression=f"{condition} OR ver = :mine",
                ExpressionAttributeValues=values,
            )
        except _ConditionFailed:
            return None
        return str(row["ver"]["S"])

    async def add(
        self, group: str, name: str, amounts: Mapping[str, int], ttl: float, *, caps: Mapping[str, int] | None = None
    ) -> bool:
        index = {counter: position for position, counter in enumerate(amounts)}
        room = {index[counter]: cap - amounts[counter] for counter, cap in (caps or {}).items()}
        tests = [
            f"(attribute_not_exists(#c{n}) OR #c{n} <= :r{n})" if left >= 0 else f"#c{n} <= :r{n}"
            for n, left in room.items()
        ]
        values = {f":{field}": value for field, value in self._expiry(ttl).items()}
        values |= {f":a{n}": _number(amounts[counter]) for counter, n in index.items()}
        values |= {f":r{n}": _number(left) for n, left in room.items()}
        additions = ", ".join(f"#c{n} :a{n}" for n in index.values())
        try:
            await self._call(
                "update_item",
                # Counting a charge twice is the safe mistake; a refund is never sent again.
                repeatable=min(amounts.values()) >= 0,
                Key=_key(group, name),
                UpdateExpression=f"SET ends_ms = :ends_ms, expires = :expires ADD {additions}",
                ExpressionAttributeNames={f"#c{n}": _COUNTER + counter for counter, n in index.items()},
                ExpressionAttributeValues=values,
                **({"ConditionExpression": " AND ".join(tests)} if tests else {}),
            )
        except _ConditionFailed:
            return False
        return True

    async def delete(self, group: str, name: str) -> None:
        old = await self._call("delete_item", Key=_key(group, name), ReturnValues="ALL_OLD")
        await gather(self._call("delete_item", Key=key) for key in _part_keys(old.get("Attributes", {})))

    async def list(self, group: str, *, start: str = "") -> list[Item]:
        params: dict[str, Any] = {
            "KeyConditionExpression": "pk = :group" + (" AND sk >= :start" if start else ""),
            "ExpressionAttributeValues": {":group": {"S": group}} | ({":start": {"S": start}} if start else {}),
            "ConsistentRead": True,
        }
        items = []
        while True:
            reply = await self._call("query", **params)
            items += [item for row in reply["Items"] if (item := await self._item(row))]
            if "LastEvaluatedKey" not in reply:
                return items
            params["ExclusiveStartKey"] = reply["LastEvaluatedKey"]

    def close(self) -> None:
        """The clients belong to `Aws`."""

    def _expiry(self, ttl: float | None) -> Row:
        if ttl is None:
            return {}
        ends = self._clock() + ttl
        # DynamoDB's TTL wants whole seconds and deletes days late, so readers go by `ends_ms`.
        return {"ends_ms": _number(ends * 1000), "expires": _number(ends + 1)}

    async def _row(self, group: str, name: str, value: Any, ttl: float | None) -> Row:
        """The item to write. What does not fit in it is written first, so a reader never finds it incomplete."""
        data, expiry = encode(value), self._expiry(ttl)
        first, *rest = (data[at : at + PART_BYTES] for at in range(0, len(data), PART_BYTES))
        row: Row = {**_key(group, name), **expiry, "ver": {"S": new_version()}, "body": {"B": first}}
        if rest:
            row["parts"] = _number(len(rest))
            parts = [key | expiry | {"body": {"B": part}} for key, part in zip(_part_keys(row), rest, strict=True)]
            await gather(self._call("put_item", Item=part) for part in parts)
        return row

    async def _item(self, row: Row) -> Item | None:
        if "ends_ms" in row and int(row["ends_ms"]["N"]) <= self._clock() * 1000:
            return None
        if "body" not in row:
            counters = {name[1:]: int(value["N"]) for name, value in row.items() if name.startswith(_COUNTER)}
            return Item(row["sk"]["S"], encode(counters), "")
        data = row["body"]["B"]
        if "parts" in row:
            parts = await gather(self._call("get_item", Key=k, ConsistentRead=True) for k in _part_keys(row))
            if not all("Item" in part for part in parts):
                return None
            data += b"".join(part["Item"]["body"]["B"] for part in parts)
        return Item(row["sk"]["S"], data, row["ver"]["S"])

    async def _call(self, operation: str, *, repeatable: bool = True, **params: Any) -> dict[str, Any]:
        params = params if "RequestItems" in params else {"TableName": self._table, **params}
        loop = asyncio.get_running_loop()
        give_up, attempt = loop.time() + _RETRY_FOR_SECONDS, 1
        while True:
            try:
                return await self._aws.call("dynamodb", operation, params)
            except ClientError as error:
                cause = error.response["Error"].get("Code") or "HTTP error"
                if cause == "ConditionalCheckFailedException":
                    raise _ConditionFailed from None
                retry = cause in _THROTTLED or (
                    repeatable and error.response["ResponseMetadata"]["HTTPStatusCode"] >= 500
                )
            except BotoCoreError as error:
                cause = type(error).__name__
                retry = isinstance(error, NotConnected) or (repeatable and isinstance(error, HTTPClientError))
            if not retry or attempt == _ATTEMPTS or loop.time() > give_up:
                raise StoreError(f"the DynamoDB store failed ({cause})")
            await asyncio.sleep(random.uniform(0.01, 0.04) * 2**attempt)
            attempt += 1


def _key(group: str, name: str) -> Row:
    return {"pk": {"S": group}, "sk": {"S": name}}


def _number(value: float) -> dict[str, str]:
    return {"N": str(int(value))}


def _part_keys(row: Row) -> list[Row]:
    count = int(row["parts"]["N"]) if "parts" in row else 0
    return [_key(f"part:{row['ver']['S']}", str(n)) for n in range(count)]
