"""AWS's own charges, counted against the same caps as the providers'.

Only what one caller could run up is booked: jobs, large writes and long calls. An ordinary search or page costs AWS
a few thousandths of a cent, which is not worth a write of its own.
"""

import math
from typing import Any

from searchport.access.budget import Budget
from searchport.access.prices import MICROS
from searchport.call import Call
from searchport.errors import BudgetError
from searchport.store.codec import encode

PROVIDER = "aws"
# As stored, which is compressed: about 200,000 characters of a page.
LARGE_WRITE_BYTES = 64 * 1024
LONG_CALL_SECONDS = 5.0

# Dollars in US East: Lambda on arm64, DynamoDB on demand, and Step Functions Standard.
_USD_PER_REQUEST = 0.20 / 1_000_000
_USD_PER_GB_SECOND = 0.0000133334
_USD_PER_KB_WRITTEN = 0.625 / 1_000_000
_USD_PER_TRANSITION = 0.025 / 1000

# An execution has a start and an end. Each step passes through a Task, a Choice and a Wait.
_TRANSITIONS_PER_JOB = 2
_TRANSITIONS_PER_STEP = 3
# A step writes the job's record when it claims the job, and again when it ends.
_RECORD_WRITES_PER_STEP = 2


class AwsMeter:
    """Books AWS's charges under the provider name `aws`. They are no part of a call's own `cost_usd`.

    Unless it is `enabled`, as it is on DynamoDB, it books nothing and refuses nothing. An `admit_` method is asked
    before the money is spent, and can refuse. A `book_` method is told afterwards, and defers its write on the call,
    so it must come before `Call.finish`.
    """

    def __init__(self, budget: Budget, *, enabled: bool, memory_mb: int) -> None:
        self._budget = budget
        self._enabled = enabled
        self._memory_gb = memory_mb / 1024

    async def admit_job(self, call: Call, record: Any) -> None:
        """Books a job's execution and its first record. Raises `BudgetError` when the job must not start."""
        if not self._enabled:
            return
        usd = _TRANSITIONS_PER_JOB * _USD_PER_TRANSITION + _write_usd(len(encode(record)))
        await self._budget.hold(call.caller, PROVIDER, _micros(usd))

    async def admit_write(self, call: Call, size: int) -> bool:
        """Whether `size` bytes, as `codec.encode` gives them, may be stored. A small write always may, at no cost."""
        if not self._enabled or size <= LARGE_WRITE_BYTES:
            return True
        try:
            await self._budget.hold(call.caller, PROVIDER, _micros(_write_usd(size)))
        except BudgetError:
            return False
        return True

    def book_write(self, call: Call, size: int) -> None:
        """Books a write that has to be made even at the cap, such as a job's paid results, if it is large."""
        if self._enabled and size > LARGE_WRITE_BYTES:
            self._budget.book(call, PROVIDER, _micros(_write_usd(size)))

    def book_step(self, call: Call, seconds: float, record: Any) -> None:
        """Books one step of a job: its time, its transitions and its writes of the job's `record`."""
        if not self._enabled:
            return
        usd = self._compute_usd(seconds)
        usd += _TRANSITIONS_PER_STEP * _USD_PER_TRANSITION
        usd += _RECORD_WRITES_PER_STEP * _write_usd(len(encode(record)))
        self._budget.book(call, PROVIDER, _micros(usd))

    def book_call(self, call: Call, seconds: float) -> None:
        """Books a tool call's time, if it was a long one."""
        if self._enabled and seconds > LONG_CALL_SECONDS:
            self._budget.book(call, PROVIDER, _micros(self._compute_usd(seconds)))

    def _compute_usd(self, seconds: float) -> float:
        return _USD_PER_REQUEST + seconds * self._memory_gb * _USD_PER_GB_SECOND


def _write_usd(size: int) -> float:
    return math.ceil(size / 1024) * _USD_PER_KB_WRITTEN


def _micros(usd: float) -> int:
    return math.ceil(usd * MICROS)
