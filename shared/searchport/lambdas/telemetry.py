"""Structured logs and, when monitoring is on, metrics."""

import logging
from typing import Any

from aws_lambda_powertools import Logger

from searchport.access.prices import MICROS
from searchport.api.client import Searchport
from searchport.api.resources import log_call
from searchport.call import Call

NAMESPACE = "searchport"
# A call's counters, and the metric for each. Metrics are billed by the month, so they are few and have no dimension
# but the stack.
_COUNTER_METRICS = {"cache_hits": "CacheHits", "failovers": "Failovers", "hedges": "Hedges"}
# Below WARNING, these log whole URLs and request bodies.
_TALKATIVE_LIBRARIES = ("httpx", "httpcore", "botocore", "urllib3", "mcp", "mangum")


class Telemetry:
    """Makes the process log JSON lines and, with `SEARCH_METRICS`, has the client report metrics too."""

    def __init__(self, client: Searchport) -> None:
        # The package's loggers are children of this one, and so share its format and request id.
        self._logger = Logger(service="searchport", level=client.settings.log_level)
        for name in _TALKATIVE_LIBRARIES:
            logging.getLogger(name).setLevel(logging.WARNING)
        if client.settings.search_metrics:
            client.report = _log_with_metrics

    def begin(self, context: Any) -> None:
        """Marks the log lines that follow with this invocation's request id."""
        self._logger.append_keys(request_id=getattr(context, "aws_request_id", None))


def _log_with_metrics(name: str, call: Call, seconds: float, failed: bool) -> None:
    # Imported here, so that a stack without monitoring does not pay for it at start-up.
    from aws_lambda_powertools.metrics import EphemeralMetrics

    log_call(name, call, seconds, failed)
    metrics = EphemeralMetrics(namespace=NAMESPACE)
    # A job's step spends and fails over like a call, but no caller is waiting for it.
    if not name.startswith("job:"):
        metrics.add_metric("Calls", "Count", 1)
        metrics.add_metric("Errors", "Count", int(failed))
        metrics.add_metric("Latency", "Milliseconds", round(seconds * 1000, 1))
    for counter, metric in _COUNTER_METRICS.items():
        metrics.add_metric(metric, "Count", call.counts[counter])
    metrics.add_metric("SpendUsd", "None", call.spent / MICROS)
    metrics.flush_metrics()
