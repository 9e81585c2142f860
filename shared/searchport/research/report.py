"""The finished report: a checked text or a brief of passages, then the sources."""

import re
from dataclasses import asdict
from typing import Any

from searchport.citations.checking import check
from searchport.citations.drafts import Source
from searchport.util.text import clip, one_line, safe

Report = dict[str, Any]

_BRIEF_CHARS_PER_SOURCE = 1200
_MARKUP = re.compile(r"[\\\[\]<>]")


def written(text: str, question: str, sources: list[Source], missing: list[str]) -> Report | None:
    """The model's report once checked, or None when it rests on no source at all."""
    checked = check(safe(text), sources, question)
    cited = [source for source in sources if source.n in checked.cited]
    return _result(checked.report, cited, [asdict(flag) for flag in checked.flagged], missing) if cited else None


def brief(question: str, sources: list[Source], missing: list[str], why: str) -> Report:
    parts = [
        f"# {_inert(clip(one_line(question), 200))}",
        f"These are the best passages found, quoted from untrusted web pages: {why}.",
    ]
    for source in sources:
        lines = clip(source.text, _BRIEF_CHARS_PER_SOURCE).splitlines()
        parts += [f"## {_inert(source.title)} [{source.n}]", "\n".join(f"> {_inert(line)}".rstrip() for line in lines)]
    return _result("\n\n".join(parts), sources, [], missing)


def _result(body: str, sources: list[Source], flagged: list[Any], missing: list[str]) -> Report:
    parts = [body.strip()]
    if missing:
        parts += ["## Not covered", "\n".join(f"- {_inert(gap)}" for gap in missing)]
    parts += ["## Sources", "\n".join(f"- [{each.n}] {_inert(each.title)}: {each.url}" for each in sources)]
    return {
        "report": "\n\n".join(parts),
        "sources": [{"n": each.n, "title": each.title, "url": each.url} for each in sources],
        "flagged": flagged,
    }


def _inert(text: str) -> str:
    """Web text that cannot become a link, a tag or one of our citations."""
    return _MARKUP.sub(r"\\\g<0>", text)
