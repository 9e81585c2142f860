"""What must hold of every reply, log record, job and ledger, whatever fails around them."""

import json
import logging
import re
from collections import Counter, defaultdict

from searchport.access import aws_meter
from searchport.access.budget import Budget
from searchport.access.keys import Keys
from searchport.call import LIMIT_SECONDS
from searchport.errors import StoreError
from tests.stress.calls import TAG

# Only a costly file may be refused for these causes, however often its parser is killed or frozen.
_BLAMES_THE_PAGE = re.compile("crashes the parser|MB of memory|the parser failed")
_REST_FAILURES = (400, 404, 429, 502)


def listed(counts):
    return ", ".join(f"{name} {count}" for name, count in counts.most_common())


class Findings:
    """Violations by kind, and counts of what was seen."""

    def __init__(self):
        self.violations, self.counts, self.slowest = defaultdict(list), Counter(), 0.0

    def require(self, holds, kind, detail):
        if not holds:
            self.violations[kind].append(str(detail)[:400])

    def listed_counts(self):
        return listed(self.counts)

    def absorb(self, other):
        self.counts += other.counts
        self.slowest = max(self.slowest, other.slowest)
        for kind, details in other.violations.items():
            self.violations[kind] += details

    def reply(self, request, status, body, seconds):
        """Checks one HTTP reply, and gives the tool's text."""
        about = f"{request.tool} {str(request.arguments)[:150]}"
        self.slowest = max(self.slowest, seconds)
        self.require(seconds <= LIMIT_SECONDS, "past the deadline", f"{seconds:.2f} s: {about}")
        self.require("canary-" not in body, "a key in a reply", about)
        self.require(not re.search(r"searchport failed \(|Traceback", body), "an unexplained failure", about + body)
        if status == 503 and "The key could not be checked" in body:
            self.counts["refused"] += 1
            return ""
        outcome = _rest_outcome(status, body) if request.over_rest else _mcp_outcome(request, status, body)
        if outcome is None:
            self.require(False, "a bare error", f"HTTP {status} {body[:150]}: {about}")
            return ""
        text, failed = outcome
        self.counts.update({"over REST": request.over_rest, "costly files": request.is_costly})
        self.counts["over budget" if failed and "daily cap" in text else "failed" if failed else "answered"] += 1
        self.require(_is_own(request, text, failed), "another's reply", about + text)
        self.require(request.is_costly or not _BLAMES_THE_PAGE.search(text), "a sound page blamed", about + text)
        if not failed and request.arguments.get("output_format") == "json":
            self.require(_is_json(text), "broken JSON", about)
        return text

    async def ledger(self, store, clock, bill, caps):
        """`bill` is what upstream served by caller; `caps` is in dollars, with the deployment's under "all"."""
        names = {record.caller.id: record.name for record in await Keys(store, clock).records()}
        booked = Counter()
        for usage in await Budget(store, clock, caps["all"]).usage(1):
            self.require(usage.micros > 0, "a negative ledger", usage)
            # AWS's time is booked once it has been used, and so may pass a cap.
            if usage.provider != aws_meter.PROVIDER:
                booked.update({names[usage.caller_id]: usage.micros, "all": usage.micros})
        served = bill + Counter(all=bill.total())
        for name, cap in caps.items():
            figures = f"{name}: served {served[name]}, booked {booked[name]}, cap {cap * 1e6:.0f}"
            self.require(served[name] <= booked[name] <= round(cap * 1e6), "an overspent budget", figures)
        return {name: (served[name] / 1e6, booked[name] / 1e6, cap) for name, cap in caps.items()}


class LogWatch(logging.Handler):
    """A store's failure may be logged with its traceback. Any other is a crash."""

    def __init__(self, findings):
        super().__init__()
        self._findings = findings

    def emit(self, record):
        line = self.format(record)
        self._findings.require("canary-" not in line + repr(vars(record)), "a key in a log", record.msg)
        expected = not record.exc_info or (isinstance(record.exc_info[1], StoreError) and record.name != "asyncio")
        self._findings.require(expected, "a traceback in a log", f"{record.getMessage()[:150]} {line[-240:]}")


def _mcp_outcome(request, status, body):
    """The tool's text and whether it failed, or None for what is no tool's reply to this request."""
    message = json.loads(body) if status == 200 else {}
    if "result" not in message or message["id"] != request.number:
        return None
    return message["result"]["content"][0]["text"], message["result"].get("isError")


def _rest_outcome(status, body):
    if status == 200:
        return body, False
    if status in _REST_FAILURES and _is_json(body):
        return json.loads(body)["error"]["message"], True
    return None


def _is_own(request, text, failed):
    if request.tool == "status" and not failed:
        return re.search(r'(?:Spend of |"key":")(\w+)|spend is unknown', text)[1] in (request.caller, None)
    if request.trespass:
        return failed and not TAG.search(text)
    tags = set(TAG.findall(text))
    may_be_bare = failed or "job_id" in text or "No results" in text or request.tool in ("scrape", "fetch", "lookup")
    return tags == {request.tag} or (not tags and may_be_bare)


def _is_json(text):
    try:
        json.loads(text)
    except ValueError:
        return False
    return True
