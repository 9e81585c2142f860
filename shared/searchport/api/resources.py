"""What a process keeps for its whole life, whatever its settings become."""

import logging
import tempfile
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from searchport.access.prices import MICROS
from searchport.call import Call, Report
from searchport.settings import Settings
from searchport.store.protocol import Store
from searchport.util.aws import Aws
from searchport.util.clock import Clock

if TYPE_CHECKING:
    import httpx

# Gives the addresses of a host and port.
DnsResolver = Callable[[str, int], Awaitable[list[str]]]

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Resources:
    store: Store
    aws: Aws
    clock: Clock
    in_lambda: bool
    report: Report
    # None means the real network.
    transport: "httpx.AsyncBaseTransport | None"
    resolver: DnsResolver | None


def open_store(settings: Settings, aws: Aws, clock: Clock) -> Store:
    """DynamoDB when a table is named, and otherwise SQLite. Nothing is opened until it is used."""
    if settings.table:
        from searchport.store.dynamodb import DynamoStore

        return DynamoStore(settings.table, aws, clock)
    from searchport.store.sqlite import SqliteStore

    return SqliteStore(_data_folder(settings), clock)


def _data_folder(settings: Settings) -> Path:
    if settings.search_data_dir:
        return settings.search_data_dir
    if settings.aws_sam_local:
        return Path(tempfile.gettempdir(), "searchport")
    # Not in the layer.
    import platformdirs

    return platformdirs.user_data_path("searchport", appauthor=False)


def log_call(name: str, call: Call, seconds: float, failed: bool) -> None:
    """The default `Report`: one log line for each call or job step."""
    facts = {
        "tool": name,
        "key": call.caller.name,
        "ms": round(seconds * 1000),
        "failed": failed,
        "spend_usd": call.spent / MICROS,
    }
    facts |= {counter: count for counter, count in call.counts.items() if count}
    log.info("%s %s in %d ms", name, "failed" if failed else "answered", seconds * 1000, extra=facts)
