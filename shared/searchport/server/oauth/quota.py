"""Rate limits on what a visitor with no key can make the server store or fetch."""

import math
from dataclasses import dataclass

from searchport.errors import SearchportError
from searchport.store.protocol import Store, digest
from searchport.util.clock import MINUTE, Clock

PERIOD_SECONDS = 10 * MINUTE


class QuotaExceeded(SearchportError):
    def __init__(self, what: str, retry_after: int) -> None:
        super().__init__(f"Too many {what}. Try again in {retry_after} s.")
        self.retry_after = retry_after


@dataclass(frozen=True)
class Quota:
    # The store's group for the counters.
    group: str
    # Completes "Too many …".
    what: str
    per_period: int
    # So that one address cannot use up everyone's share.
    per_address: int

    async def take(self, store: Store, clock: Clock, address: str) -> None:
        """Counts one use by the visitor at this IP address. Raises `QuotaExceeded` when none is left."""
        period, elapsed = divmod(clock(), PERIOD_SECONDS)
        caps = {"all": self.per_period, digest(address)[:8]: self.per_address}
        if not await store.add(self.group, f"{period:.0f}", dict.fromkeys(caps, 1), PERIOD_SECONDS, caps=caps):
            raise QuotaExceeded(self.what, math.ceil(PERIOD_SECONDS - elapsed))


REGISTRATIONS = Quota("registered", "clients have registered", per_period=200, per_address=20)
DOCUMENT_FETCHES = Quota("documents-fetched", "apps' metadata documents were fetched", per_period=200, per_address=20)
# A whole office may come from one address.
COMPANY_SIGN_INS = Quota("sign-ins-begun", "sign-ins were begun", per_period=2000, per_address=200)
