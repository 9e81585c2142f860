"""A scripted internet for in-process tests: providers, models and pages behind one recording transport."""

import asyncio
import inspect
import json
from urllib.parse import parse_qsl

import httpx

from searchport.providers.registry import ADAPTERS, address_variables

PUBLIC_ADDRESS = "93.184.216.34"
# Every one is a canary: it must never be seen outside a request header.
KEYS = {
    name: f"canary-{name.lower()}-0123456789"
    for name in (adapter.key_variable.removesuffix("_API_KEY") for adapter in ADAPTERS)
    if name
}
# Everything that has an address of its own, from the registry, so that no new provider can reach the real one.
PROVIDERS = [variable.removesuffix("_BASE_URL").lower() for variable in address_variables()]
BASE_URLS = {f"{name.upper()}_BASE_URL": f"http://{name.replace('_', '-')}.test" for name in PROVIDERS}


def keys(*names):
    return {f"{name.upper()}_API_KEY": KEYS[name.upper()] for name in names}


def goto(token):
    return f"https://www.google.com/goto?url=CAES{token}"


def slug(query):
    return "".join(c if c.isascii() and c.isalnum() else "-" for c in query.lower())[:40]


def organic(query, first=0, count=10):
    return [
        {
            "title": f"Result {n} on {query[:80]}",
            "link": f"https://site{n}.example/{slug(query)}",
            "snippet": f"Snippet {n} says something about {query[:80]}.",
        }
        for n in range(first, first + count)
    ]


def serper_reply(path, body):
    """What Serper would answer, with results that name the query."""
    if path == "/account":
        return {"balance": 2500, "rateLimit": 5}
    if path == "/resolve":
        links = [row["link"].rpartition("CAES")[2] for row in body["organic"]]
        return {"organic": [{"link": f"https://{token}.example/page"} for token in links], "credits": 0}
    rows = organic(body.get("q", ""), 10 * (body.get("page", 1) - 1))
    if path == "/images":
        rows = [row | {"imageUrl": f"{row['link']}.jpg", "imageWidth": 800, "imageHeight": 400} for row in rows]
    name = path[1:] if path in ("/news", "/images", "/videos", "/shopping") else "organic"
    return {"searchParameters": body, name: rows, "credits": 1}


def tavily_reply(path, body):
    if path == "/usage":
        return {"key": {"usage": 1, "limit": 1000}, "account": {"plan_usage": 1, "plan_limit": 1000}}
    if path == "/extract":
        return {"results": [{"url": url, "title": "A page", "raw_content": "Tavily read it."} for url in body["urls"]]}
    rows = organic(body["query"], 5)
    return {"results": [{"title": row["title"], "url": row["link"], "content": row["snippet"]} for row in rows]}


def article(title, *paragraphs):
    body = "".join(text if text.startswith("<") else f"<p>{text}</p>" for text in paragraphs)
    return f"<html><head><title>{title}</title></head><body><main><h1>{title}</h1>{body}</main></body></html>"


def html(text, status=200):
    return httpx.Response(status, text=text, headers={"content-type": "text/html; charset=utf-8"})


def chat(text, **usage):
    choice = {"finish_reason": "stop", "message": {"content": text}}
    return {"choices": [choice], "usage": {"prompt_tokens": 1000, "completion_tokens": 200} | usage}


def body_of(request):
    if request.headers.get("content-type", "").startswith("application/json"):
        return json.loads(request.content)
    return dict(parse_qsl(request.content.decode())) or dict(request.url.params)


async def hang(request):
    await asyncio.Event().wait()


class Web:
    """`on(where, answer)` scripts a host, or a host and path. An answer is a response, JSON, HTML, an exception, or a
    function of the request that gives one. A list of answers is used in turn, and its last one stays."""

    def __init__(self):
        self.requests = []
        self.delays = {}
        self.addresses = {}
        self.transport = httpx.MockTransport(self._handle)
        self._answers = {
            "serper.test": lambda request: serper_reply(request.url.path, body_of(request)),
            "tavily.test": lambda request: tavily_reply(request.url.path, body_of(request)),
        }

    def on(self, where, answer, delay=None):
        self._answers[where] = answer
        if delay is not None:
            self.delays[where] = delay

    def sent(self, where):
        return [request for request in self.requests if where in _places(request)]

    def bodies(self, where):
        return [body_of(request) for request in self.sent(where)]

    async def resolve(self, host, port):
        return self.addresses.get(host, [PUBLIC_ADDRESS])

    async def _handle(self, request):
        self.requests.append(request)
        places = _places(request)
        answer = next((self._answers[place] for place in places if place in self._answers), httpx.Response(404))
        if isinstance(answer, list):
            answer = answer.pop(0) if len(answer) > 1 else answer[0]
        await asyncio.sleep(next((self.delays[place] for place in places if place in self.delays), 0.05))
        answer = answer(request) if callable(answer) else answer
        answer = await answer if inspect.isawaitable(answer) else answer
        if isinstance(answer, Exception):
            raise answer
        if isinstance(answer, httpx.Response):
            return httpx.Response(answer.status_code, headers=answer.headers, stream=answer.stream)
        return html(answer) if isinstance(answer, str) else httpx.Response(200, json=answer)


def _places(request):
    host = request.headers["host"]
    return [host + request.url.path, host, *(["pages"] if host.endswith(".example") else [])]
