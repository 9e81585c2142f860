"""Every tool's reply stays under 50,000 characters and 25,000 tokens, whatever the web and the caller give it."""

import json
import random
import re

import pytest

from searchport.util.text import tokens
from tests.support.tokens import count
from tests.support.web import article, body_of, chat, goto

ALPHABETS = {
    "escapes": '"\\',
    "letters": "abcdefghijklmnopqrstuvwxyz",
    "rare chinese": "".join(map(chr, range(0x3400, 0x4DBF))),
    "korean": "".join(map(chr, range(0xAC00, 0xD7A3))),
    "syriac": "".join(map(chr, range(0x710, 0x72F))),
    "tibetan": "".join(map(chr, range(0xF49, 0xF69))),
    "emoji": "".join(map(chr, range(0x1F600, 0x1F64F))),
}
TOOLS = ("search", "search_many", "refine", "scrape", "search_rag_context", "resolve_links", "deep_research", "fetch")


class Worst:
    """A web on which every text is as long as it is kept, in one alphabet."""

    def __init__(self, web, alphabet, url_chars=30, nested=False):
        self.random, self.url_chars, self.nested = random.Random(0), url_chars, nested
        self._pool = "".join(self.random.choices(ALPHABETS[alphabet], k=60_000))
        web.on("serper.test/search", self.results)
        web.on("openrouter.test", self.completion)
        links = "".join(f'<a href="{self.url(100)}">tides</a><img alt="a" src="{self.url(100)}">' for _ in range(60))
        web.on("pages", article(self.text(400), *(f"Tides {self.text(2500)}" for _ in range(25)), links))

    def text(self, size):
        start = self.random.randrange(len(self._pool) - size)
        return self._pool[start : start + size]

    def url(self, size=None):
        return f"https://a.example/{self.random.randbytes(4000).hex()}"[: size or self.url_chars]

    def results(self, request):
        facts = {self.text(80): [self.text(500)] * (20 if self.nested else 1) for _ in range(20 if self.nested else 1)}
        texts = {name: self.text(500) for name in ("title", "snippet", "question", "answer", "description", "query")}
        rows = [texts | {"link": self.url(), "attributes": facts} for _ in range(10)]
        return {"organic": rows, "peopleAlsoAsk": rows, "relatedSearches": rows, "answerBox": rows[0]}

    def completion(self, request):
        if not body_of(request)["messages"][0]["content"].startswith("You write"):
            return chat(json.dumps([f"tides {n}" for n in range(8)]))
        return chat("\n\n".join(f'Tides rise {n}99 m, "{self.text(300)} a b c" [{n % 12 + 1}].' for n in range(60)))

    def arguments(self, tool):
        query, full = f"tides {self.text(9990)}", {"num_results": 100, "verbosity": "full"}
        return {
            "search": full | {"query": query, "read": 5},
            "search_many": full | {"queries": [f"{n} {query}" for n in range(10)], "num_results": 10},
            "search_rag_context": {"query": query, "num_results": 100, "read": 5, "max_chunk_words": 1000},
            "scrape": {"url": self.url(), "max_chars": 50_000, "include_links": True, "include_images": True},
            "fetch": {"id": self.url()},
            "resolve_links": {"links": [goto(n) if n % 2 else self.url() for n in range(100)]},
            "deep_research": {"query": query, "depth": "deep"},
        }[tool]

    async def replies(self, product, tool, form):
        if tool == "refine":
            search_id = re.search(r"s\d{15}", await product.text("search", query="tides", num_results=100))[0]
            return [await product.text(tool, search_id=search_id, limit=100, output_format=form)]
        arguments = self.arguments(tool) | {"output_format": form}
        replies = [await product.text(tool, **arguments)]
        if tool == "scrape":
            questions = [f"tides {self.text(990)}" for _ in range(10)]
            replies.append(await product.text(tool, **arguments, questions=questions, max_passages=20))
        if job_id := re.search(r"j\d{39}", replies[0]):
            replies.append(await product.text("get_job", job_id=job_id[0], offset=1, output_format=form))
        return replies


@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize(
    "world",
    [("escapes",), ("emoji",), ("letters", 8000), ("letters", 30, True)],
    ids=["escapes", "emoji", "long links", "nested details"],
)
async def test_a_reply_fits_without_being_chopped_and_json_stays_json(start, web, tool, world):
    worst, product = Worst(web, *world), start("serper", "openrouter")
    for form in ("json", "text"):
        for reply in await worst.replies(product, tool, form):
            assert len(reply) < 50_000 and tokens(reply) < 25_000
            assert form == "text" or json.loads(reply)


async def test_a_refusal_of_the_longest_input_is_short(start):
    product, long = start("serper"), "😀" * 500
    refusals = [
        await product.error("search", query="tides", provider=long),
        await product.error("search", **{f"{long}{n}": 1 for n in range(100)}),
        await product.error("get_job", job_id=long),
        await product.error("refine", search_id=long),
    ]
    assert max(map(len, refusals)) < 1000


@pytest.mark.toolchain
@pytest.mark.parametrize("alphabet", ALPHABETS)
async def test_a_real_tokenizer_counts_fewer_than_25000_tokens_in_any_script(start, web, alphabet):
    worst, product = Worst(web, alphabet), start("serper", "openrouter")
    replies = [(tool, reply) for tool in TOOLS for reply in await worst.replies(product, tool, "json")]
    sizes = zip(replies, count(reply for _, reply in replies), strict=True)
    assert [(tool, size) for (tool, _), size in sizes if size >= 25_000] == []
