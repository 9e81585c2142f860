"""Stores that throttle, stall and fail."""

import asyncio
import random

from botocore.exceptions import ClientError

from searchport.errors import StoreError
from searchport.util.aws import Aws

# About the longest that one DynamoDB operation takes with its retries.
STALL_SECONDS = 4.0


class FlakyStore:
    """Wraps a store. A write that fails may have been made all the same, as when its reply is lost."""

    def __init__(self, store, seed, calm, share):
        self._store, self._random, self._calm, self._share = store, random.Random(seed), calm, share
        self.label, self.close = store.label, store.close

    def __getattr__(self, name):
        async def operation(*args, **options):
            fault = None
            if not self._calm.is_set() and self._random.random() < self._share:
                fault = self._random.choices(["throttle", "stall", "fail", "lose"], [10, 1, 5, 4])[0]
            await asyncio.sleep({"throttle": 0.1, "stall": STALL_SECONDS}.get(fault, 0))
            if fault != "fail":
                result = await getattr(self._store, name)(*args, **options)
            if fault in ("fail", "lose"):
                raise StoreError("the store failed (injected)")
            return result

        return operation


class FlakyAws(Aws):
    """DynamoDB with throttling and 5xx replies, and Step Functions as a queue of executions."""

    def __init__(self, executions, seed, calm, share):
        super().__init__()
        self._executions, self._random, self._calm, self._share = executions, random.Random(seed), calm, share
        self._failing = 0

    async def call(self, service, operation, params, **options):
        if service == "stepfunctions":
            self._executions.put(params["input"])
            return {}
        # In bursts, or the store's own retries would hide every one.
        if not self._calm.is_set() and self._random.random() < self._share:
            self._failing = self._random.choice([1, 1, 2, 8])
        if not self._failing:
            return await super().call(service, operation, params, **options)
        self._failing -= 1
        code, status = self._random.choice([("ThrottlingException", 400), ("InternalServerError", 500)])
        if status == 500 and self._random.random() < 0.5:
            await super().call(service, operation, params, **options)
        raise ClientError({"Error": {"Code": code}, "ResponseMetadata": {"HTTPStatusCode": status}}, operation)
