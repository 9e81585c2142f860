"""What a use case is run with."""

from dataclasses import dataclass, field

from searchport.access.prices import MICROS
from searchport.api.audience import Audience
from searchport.api.services import Services
from searchport.call import Call


@dataclass
class ToolContext:
    services: Services
    call: Call
    audience: Audience
    # Notes for the result. They begin with those on how the arguments were read.
    notes: list[str]
    # What the reply will hold beside the parts that are being fitted into it.
    other_text: list[str] = field(default_factory=list)

    @property
    def cost_usd(self) -> float:
        """What the call has spent on providers so far."""
        return self.call.spent / MICROS
