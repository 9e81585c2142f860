"""What the providers, readers, models and pages answer, when they misbehave, and what they would bill."""

import gzip
import json
import random
import re
import runpy
import threading
from collections import Counter
from dataclasses import dataclass, field
from functools import cache

from searchport.providers.apis.serper_replies import ENDPOINTS
from tests.stress.calls import COSTLY, DOOMED, TAG, payer
from tests.support import documents, pdfs
from tests.support.documents_heavy import HEAVY_FILES
from tests.support.reference import REFERENCE
from tests.support.web import article, chat

# In a thousand requests.
FAULTS = {"hang": 6, "drip": 6, "reset": 15, "throttle": 6, "outage": 20, "broken": 25, "huge": 2, "bomb": 2}
_LISTS = {f"/{endpoint.path}": endpoint for endpoint in ENDPOINTS.values()}
_BROKEN = (b"", b"null", b"[]", b'{"organic": 7, "results": {}, "choices": [null]}', b"\xff\xfe\x00" * 99, b"[" * 9999)
_MODEL_MICROS = 100
_HUGE_BYTES = 11_000_000


@dataclass
class Answer:
    status: int
    body: bytes
    headers: dict = field(default_factory=dict)
    # What happens on the wire: "hang", "drip", "reset" or nothing.
    fault: str = ""


@cache
def costly_files():
    """Each one's content type and body: the project's own, and the reference folder's if it is there."""
    builders = list(HEAVY_FILES.values())
    if (path := REFERENCE / "cases/heavy.py").exists():
        theirs = runpy.run_path(str(path))
        builders += [("application/pdf", theirs[name]) for name in ("slow_pdf", "hungry_pdf")]
        builders += [("text/html", lambda: theirs["unclosed_sections"]().encode())]
    return [(content_type, build()) for content_type, build in builders]


class World:
    def __init__(self, seed, pages_url, calm):
        """`calm` is an event that ends all misbehaviour."""
        self._random, self._pages_url, self._calm = random.Random(seed), pages_url, calm
        self._lock = threading.Lock()
        self.faults, self.bill = Counter(), Counter()

    def answer(self, service, path, body, headers):
        tag = next(iter(TAG.findall(f"{path} {json.dumps(body)}")), "")
        reply, micros = self._proper(service, path, body, tag)
        answer = _as_answer(reply)
        with self._lock:
            answer = self._spoiled(answer, self._fault(tag), headers)
            # The strictest provider: it bills whatever it accepted, whether or not the reply arrives.
            self.bill[payer(tag)] += micros if answer.status == 200 else 0
        return answer

    def _fault(self, tag):
        fault = self._random.choices([*FAULTS, "none"], [*FAULTS.values(), 1000 - sum(FAULTS.values())])[0]
        fault = "none" if self._calm.is_set() else self._random.choice(["hang", "drip"]) if DOOMED in tag else fault
        self.faults[fault] += 1
        return fault

    def _spoiled(self, good, fault, headers):
        echo = json.dumps({"message": f"could not serve {headers}"}).encode()
        match fault:
            case "throttle":
                return Answer(429, echo, {"retry-after": self._random.choice(["0", "1", "soon"])})
            case "outage":
                return Answer(self._random.choice([400, 500, 502, 503]), echo)
            case "broken":
                return Answer(200, self._random.choice([*_BROKEN, good.body[: len(good.body) // 2]]), good.headers)
            case "huge":
                return Answer(200, b" " * _HUGE_BYTES, good.headers)
            case "bomb":
                return Answer(200, _bomb(), good.headers | {"content-encoding": "gzip"})
        return Answer(200, good.body, good.headers, "" if fault == "none" else fault)

    def _proper(self, service, path, body, tag):
        """The right reply, and its price in millionths of a dollar."""
        match service, path:
            case "pages", _:
                return _page(path, tag), 0
            case "serper", "/account":
                return {"balance": 2500}, 0
            case "serper", "/resolve":
                targets = [f"{self._pages_url}/{row['link'].rpartition('CAES')[2]}" for row in body["organic"]]
                return {"organic": [{"link": target} for target in targets]}, 0
            case "serper", _:
                endpoint, rows = _LISTS[path], self._rows(tag, body.get("page", 1))
                return {endpoint.list_name: rows, "credits": endpoint.credits}, 1000 * endpoint.credits
            case "serper_scrape", _:
                return {"markdown": "\n\n".join(_paragraphs(tag)), "credits": 2}, 2000
            case "tavily", "/usage":
                return {"key": {"usage": 1, "limit": 1000}}, 0
            case "tavily", "/extract":
                return {"results": [{"raw_content": "\n\n".join(_paragraphs(tag))}]}, 8000
            case "tavily", _:
                rows = self._rows(tag, 1)
                return {"results": [row | {"url": row["link"], "content": row["snippet"]} for row in rows]}, 8000
            case "openrouter" | "gemini", _:
                return chat(_completion(body, tag), cost=_MODEL_MICROS / 1e6), _MODEL_MICROS
        return "<html><body>Nothing here</body></html>", 0

    def _rows(self, tag, page):
        return [
            {
                "title": f"Tides {n} {tag}",
                "link": f"{self._pages_url}/{tag}/{n}",
                "snippet": f"Tide table {n} for {tag}.",
                "value": f"tides {tag} {n}",
            }
            for n in range(page * 10 - 10, page * 10)
        ]


def _as_answer(reply):
    """A reply is HTML, JSON, or a content type with a body."""
    if isinstance(reply, str):
        reply = ("text/html", reply.encode())
    elif isinstance(reply, dict):
        reply = ("application/json", json.dumps(reply).encode())
    content_type, body = reply
    return Answer(200, body, {"content-type": content_type})


def _page(path, tag):
    paragraphs = _paragraphs(tag)
    if COSTLY in path:
        return costly_files()[int(path.rpartition("/")[2]) % len(costly_files())]
    match path.rpartition(".")[2]:
        case "pdf":
            return "application/pdf", pdfs.pdf(*paragraphs[:3])
        case "docx":
            return "application/octet-stream", documents.docx(*map(documents.word_run, paragraphs))
        case "xlsx":
            return "application/octet-stream", documents.xlsx(Tides=[["Station", "Metres"], [tag, 7.5]])
        case "csv":
            return "text/csv", f"Station,Metres\n{tag},7.5\n".encode()
        case "txt":
            return "text/plain", b"User-agent: *\nDisallow: /*/3\n"
    if "/site/" in path:
        # Every page has text of its own, and links without end.
        paragraphs += [f'<p>From {path}, see <a href="{n}/">tide table {n}</a>.</p>' for n in range(4)]
    return article(f"Tides {tag}", "<h2>Stations</h2>", *paragraphs)


def _paragraphs(tag):
    return [f"At station {n} of {tag} the tides rise {n} metres, as the moon pulls on the sea." for n in range(2, 9)]


def _completion(body, tag):
    if re.match("You (plan|review)", body["messages"][0]["content"]):
        return json.dumps([f"tides {word} {tag}" for word in ("moon", "sun", "wind")])
    return f"At {tag} the tides rise 2 metres [1]."


@cache
def _bomb():
    return gzip.compress(b" " * 5 * _HUGE_BYTES, 1)
