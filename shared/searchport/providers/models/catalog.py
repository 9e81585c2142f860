"""What genai-prices lists for a model. The table takes a sixth of a second to load, so only model calls load it."""

from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, Provider


class Listing(NamedTuple):
    """One model's entry in the table."""

    vendor: "Provider"
    model: "ModelInfo"

    @property
    def context_tokens(self) -> int | None:
        return self.model.context_window

    def usd(self, sent: int, written: int) -> tuple[float, float]:
        """The dollars for the tokens sent and for those written. A long prompt may raise the rate of both."""
        from genai_prices import Usage

        price = self.model.calc_price(Usage(input_tokens=sent, output_tokens=written), self.vendor)
        return float(price.input_price), float(price.output_price)


@lru_cache(maxsize=32)
def find(model_id: str, vendor: str | None = None, api_url: str | None = None) -> Listing | None:
    """The model at a vendor, given by its id in the table or by its API's address. With neither, at its maker."""
    from genai_prices.data_snapshot import get_snapshot

    with suppress(LookupError):
        return Listing(*get_snapshot().find_provider_model(model_id, None, vendor, api_url))
    return None
