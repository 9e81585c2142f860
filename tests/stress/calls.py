"""The mix of tool calls. Each carries a tag, which everything that it fetches repeats and no other reply may hold."""

import random
import re
from dataclasses import dataclass, replace

from searchport.providers.query import TYPES
from searchport.tools.search import TYPED
from tests.support.web import goto

CALLERS = ("poor", "modest", "rich", "richer")
# Every request made for a call with this in its tag hangs or drips.
DOOMED = "doomed"
# A page with this in its address is a file that costs a parser a great deal.
COSTLY = "costly"
TAG = re.compile(r"tag\d+[a-z]+x")
# In a hundred calls.
_MIX = {
    "search": 26,
    "typed": 4,
    "search_many": 4,
    "search_rag_context": 3,
    "lookup": 10,
    "scrape": 12,
    "part of a page": 10,
    "document": 6,
    "fetch": 2,
    "refine": 6,
    "status": 3,
    "resolve_links": 2,
    "crawl": 1,
    "deep_research": 1,
    "get_job": 6,
    "bad": 4,
}
_REST_SHARE = 0.3
# Several crawls share a host, and so take turns at it.
_CRAWLED_HOSTS = 6
_QUESTION = "How high are tides?"
_BAD = ({}, {"query": "x" * 10_001}, {"query": "x", "country": "Atlantis"}, {"query": ["a", {}], "url": "ftp://x"})


@dataclass(frozen=True)
class Request:
    number: int
    caller: str
    tool: str
    arguments: dict
    # The only tag that the reply may hold.
    tag: str
    menu: str = ""
    # It asks for another caller's job, and must be refused.
    trespass: bool = False
    over_rest: bool = False

    @property
    def is_costly(self):
        return COSTLY in str(self.arguments)


def payer(tag):
    """The caller who pays for a tag's requests, or "" for a tag that callers share."""
    name = re.sub(rf"^tag\d+|(?:{DOOMED})?x$", "", tag)
    return name if name in CALLERS else ""


class Calls:
    """Makes requests by number. Later ones follow up the ids that earlier replies gave."""

    def __init__(self, seed, pages_url, doomed_share, costly_every=0):
        self._seed = seed
        self._pages_url = pages_url
        self._doomed_share = doomed_share
        self._costly_every = costly_every
        self.searches = []
        self.jobs = {}

    def make(self, number):
        dice = random.Random(f"{self._seed} {number}")
        over_rest = dice.random() < _REST_SHARE
        is_costly = self._costly_every and number % self._costly_every == self._costly_every // 2
        request = self._costly(number, dice) if is_costly else self._ordinary(number, dice)
        return replace(request, over_rest=over_rest and not request.menu)

    def _costly(self, number, dice):
        """A costly file beside an ordinary page. Each such call takes the next file."""
        tag = f"tag{number}richx"
        urls = [f"{self._pages_url}/{tag}/{COSTLY}/{number // self._costly_every}", f"{self._pages_url}/{tag}"]
        tool, arguments = dice.choice([("scrape", {}), ("lookup", {"question": _QUESTION})])
        return Request(number, "rich", tool, arguments | {"urls": urls}, tag)

    def _ordinary(self, number, dice):
        caller, kind = dice.choice(CALLERS), dice.choices(list(_MIX), list(_MIX.values()))[0]
        tag = f"tag{number}{caller}{DOOMED * (dice.random() < self._doomed_share)}x"
        form = {"output_format": dice.choice(["text", "json"])}
        if kind == "refine" and self.searches:
            search_id, tag = dice.choice(self.searches[-50:])
            return Request(number, caller, kind, form | {"search_id": search_id, "keyword": "tides"}, tag)
        if kind == "get_job" and self.jobs:
            job_id, first = dice.choice(list(self.jobs.items())[-5:])
            caller = dice.choice([caller, first.caller])
            arguments = form | {"job_id": job_id, "wait_seconds": 0.2, "cancel": dice.random() < 0.1}
            return Request(number, caller, kind, arguments, first.tag, trespass=caller != first.caller)
        if kind in ("search", "scrape") and dice.random() < 0.3:
            # Neighbours ask the same thing at once, which tries the cache and its leases.
            tag, dice = f"tag{number // 40}sharedx", random.Random(number // 40)
        tool, arguments = self._fresh(kind, tag, dice)
        menu = "chatgpt" if tool == "fetch" else ""
        return Request(number, caller, tool, arguments if menu else form | arguments, tag, menu)

    def learn(self, request, text):
        self.searches += [(found, request.tag) for found in re.findall(r"\bs\d{15}\b", text)[:1]]
        for job_id in re.findall(r"\bj\d{39}\b", text):
            self.jobs.setdefault(job_id, request)

    def _fresh(self, kind, tag, dice):
        query = {"query": f"tides {tag}"}
        # Only a page with a public name may go to a paid reader.
        url = f"{dice.choice([self._pages_url, 'http://tides.example/pages'])}/{tag}"
        wait = {"wait_seconds": dice.choice([0, 0.5, 0.5, None])}
        match kind:
            case "search":
                return kind, query | _search_options(dice, url)
            case "typed":
                return dice.choice(TYPED).name, query
            case "search_many":
                return kind, {"queries": [f"tides {n} {tag}" for n in range(dice.choice([2, 2, 3, 10]))]}
            case "search_rag_context":
                return kind, query | {"read": dice.choice([0, 0, 2])}
            case "scrape":
                reader = dice.choice(["auto", "auto", "auto", "serper", "tavily"]) if "example" in url else "auto"
                return kind, {"url": url, "provider": reader, "questions": dice.choice([[], [_QUESTION]])}
            case "part of a page":
                return "scrape", {"url": url} | _scrape_options(dice, url)
            case "document":
                extension = dice.choice(["pdf", "docx", "xlsx", "csv"])
                return "scrape", {"url": f"{url}.{extension}", "pdf_pages": dice.choice([None, None, "2"])}
            case "lookup":
                options = [{}, {}, {"read": 0}, {"read": 2, "max_tokens": 200}, {"urls": [url, f"{url}.pdf"]}]
                return kind, {"question": f"{_QUESTION} {tag}"} | dice.choice(options)
            case "crawl":
                start = f"http://site{dice.randrange(_CRAWLED_HOSTS)}.example/pages/{tag}/site/"
                options = [{}, {"list_only": True}, {"question": _QUESTION}]
                return kind, wait | {"url": start, "max_pages": dice.choice([2, 5])} | dice.choice(options)
            case "fetch":
                return kind, {"id": url}
            case "resolve_links":
                return kind, wait | {"links": [goto(f"{tag}/{n}") for n in range(4)], "max_wait_seconds": 20}
            case "deep_research":
                return kind, query | wait | {"depth": dice.choice(["basic", "basic", "standard", "deep"])}
            case "bad":
                return dice.choice(["search", "scrape", "get_job", "lookup", "crawl"]), dice.choice(_BAD)
        return "status", {}


def _scrape_options(dice, url):
    options = (
        {"urls": [f"{url}/{n}" for n in range(dice.choice([1, 2, 2, 19]))]},
        {"section": dice.choice(["Stations", "Harbours"])},
        {"find": ["metres", "no such words"]},
        {"outline": True},
        {"questions": ["The tides rise 99 metres."], "max_tokens": 300},
        {"inline_links": False, "offset": 40, "max_chars": 200},
        {"whole_page": True, "force_refresh": True},
    )
    return dice.choice(options)


def _search_options(dice, url):
    options = (
        {"type": dice.choice(TYPES), "place_id": url.rpartition("/")[2], "image_url": url},
        {"num_results": dice.choice([20, 30, 100])},
        {"provider": dice.choice(["all", "tavily", "serper", "general", "deep", "fast", "code"])},
        {"read": dice.choice([1, 3])},
        {"force_refresh": True},
    )
    return dice.choice([*options, *[{}] * 5])
