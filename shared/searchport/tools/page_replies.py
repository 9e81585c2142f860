"""How a page reads: one part of it, or the passages that answer some questions."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from searchport.access.prices import MICROS, dollars
from searchport.pages.cache import Page
from searchport.tools.finding import passage_data
from searchport.tools.replies import ECHO_CHARS, UNTRUSTED, dumps, fitted, note_lines, part_end, tidy_notes, untrusted
from searchport.tools.search_text import passages_text
from searchport.tools.tool import ToolContext
from searchport.util.clock import timestamp
from searchport.util.text import clip, counted

if TYPE_CHECKING:
    from searchport.passages.ranker import Scored

_NO_MATCH = "No passage matches. Reword it, or read the page without questions."


@dataclass
class PageReply:
    use: ToolContext
    page: Page
    cached: bool
    as_json: bool
    # The page's links, images or videos, where they were asked for.
    lists: dict[str, list[str]]

    def part(self, content: str, offset: int, max_chars: int) -> tuple[str, int]:
        """The reply, and where in the content it ends."""
        end = offset

        def render(size: int) -> str:
            nonlocal end
            end = part_end(content, offset, size)
            more = end < len(content)
            fields = {"content": content[offset:end], "total_chars": len(content), "next_offset": end if more else None}
            extent = f"characters {offset}-{end} of {len(content)}" if offset or more else ""
            extent += f"; go on with offset={end}, or ask questions" if more else ""
            return self._json(fields) if self.as_json else self._text([untrusted(content[offset:end])], extent)

        return fitted(render, max_chars, least=1), end

    def answers(self, questions: list[str], ranked: list[list[Scored]], max_chars: int) -> str:
        in_turn, total = _in_turn(ranked, max_chars), len(self.page.document.markdown)

        def render(count: int) -> str:
            passages = [[passage_data(each) for at, each in in_turn[:count] if at == n] for n in range(len(questions))]
            left_out = sum(map(len, ranked)) - count
            cut = [f"{counted(left_out, 'passage')} did not fit; ask fewer questions or raise max_chars"] * bool(
                left_out
            )
            echoes = [clip(question, ECHO_CHARS) for question in questions]
            if self.as_json:
                answers = [{"question": echo, "passages": each} for echo, each in zip(echoes, passages, strict=True)]
                return self._json({"answers": answers, "total_chars": total}, *cut)
            return self._text(_answer_lines(echoes, passages, ranked), f"page has {total} characters", *cut)

        return fitted(render, len(in_turn))

    def _json(self, fields: dict[str, Any], *notes: str) -> str:
        page = self.page
        head = {"url": page.url, "title": page.document.title, "fetched_at": timestamp(page.fetched_at)}
        facts = {"via": page.via, "cached": self.cached, "cost_usd": self.use.call.spent / MICROS, "trust": UNTRUSTED}
        return dumps({**head, **facts, **fields, **self.lists, "notes": tidy_notes([*self.use.notes, *notes])})

    def _text(self, body: list[str], extent: str, *notes: str) -> str:
        page, spent = self.page, self.use.call.spent
        title = [f"Title: {page.document.title}"] if page.document.title else []
        lists = [f"{name.capitalize()}: {' '.join(found) or 'none'}" for name, found in self.lists.items()]
        facts = [
            page.via,
            f"fetched {timestamp(page.fetched_at)}",
            "cached" * self.cached,
            dollars(spent) * bool(spent),
        ]
        footer = ", ".join(filter(None, [*facts, extent]))
        return "\n".join([*title, page.url, *body, *lists, *note_lines([*self.use.notes, *notes]), footer])


def _in_turn(ranked: list[list[Scored]], max_chars: int) -> list[tuple[int, Scored]]:
    """The passages that fit, each with its question's number. Every question gets its best before any its second."""
    places = sorted((rank, at) for at, best in enumerate(ranked) for rank in range(len(best)))
    kept: list[tuple[int, Scored]] = []
    sizes: dict[str, int] = {}
    for rank, at in places:
        each = ranked[at][rank]
        sizes[each.passage.id] = len(each.passage.text)
        if sum(sizes.values()) > max_chars:
            clipped = replace(each.passage, text=clip(each.passage.text, max_chars))
            return kept or [(at, replace(each, passage=clipped))]
        kept.append((at, each))
    return kept


def _answer_lines(questions: list[str], answers: list[list[dict[str, Any]]], ranked: list[list[Scored]]) -> list[str]:
    lines: list[str] = []
    seen: set[str] = set()
    for question, passages, best in zip(questions, answers, ranked, strict=True):
        lines += [f"Question: {question}"] if len(questions) > 1 else []
        if not passages:
            lines.append("Its passages did not fit." if best else _NO_MATCH)
            continue
        # A passage that answers several questions is written out once, and named by its id after that.
        lines.append(passages_text([each | {"text": ""} if each["id"] in seen else each for each in passages]))
        seen.update(each["id"] for each in passages)
    return lines
