"""How large a reply may be, which depends on who receives it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from searchport.passages.tokens import estimate_tokens
from searchport.util.text import tokens

# No character counts as more than this many tokens, or takes more than this many bytes once escaped twice.
_MOST_TOKENS_A_CHARACTER = 4
_MOST_BYTES_A_CHARACTER = 4
# Each try renders the whole reply. For a count past this, the last few tries would cost much and add little.
_EXACT_UP_TO = 50_000
_CLOSE_ENOUGH = 0.98


@dataclass(frozen=True)
class ReplyLimit:
    """Bounds on a reply's text. None is no bound."""

    max_chars: int | None = None
    # By a deliberate overestimate, since a client rejects a reply that is even one token too long.
    max_tokens: int | None = None
    # As Lambda counts them: in UTF-8, inside a JSON string.
    max_bytes: int | None = None
    # The caller's own `max_tokens`, by a close estimate, since it asks to be filled.
    token_budget: int | None = None

    def fits(self, reply: str) -> bool:
        if self.max_chars and len(reply) > self.max_chars:
            return False
        if self.token_budget and estimate_tokens(reply) > self.token_budget:
            return False
        may_pass_tokens = self.max_tokens and len(reply) * _MOST_TOKENS_A_CHARACTER > self.max_tokens
        if self.max_tokens and may_pass_tokens and tokens(reply) > self.max_tokens:
            return False
        if self.max_bytes and len(reply) * _MOST_BYTES_A_CHARACTER > self.max_bytes:
            return _escaped_size(reply) <= self.max_bytes
        return True

    def narrowed(self, *, max_chars: int | None = None, token_budget: int | None = None) -> "ReplyLimit":
        """This limit and a caller's own, whichever is the tighter."""
        bounds = [bound for bound in (self.max_chars, max_chars) if bound]
        return replace(self, max_chars=min(bounds, default=None), token_budget=token_budget or self.token_budget)

    def halved(self) -> "ReplyLimit":
        """For a reply that is sent twice."""
        return ReplyLimit(*(bound and bound // 2 for bound in (self.max_chars, self.max_tokens, self.max_bytes)))

    def largest(self, render: Callable[[int], str], most: int, *, least: int = 0) -> int:
        """The largest count from `least` to `most` whose rendering fits, or `least` if none does.

        A count of many thousands may fall up to 2% short.
        """
        if self == UNLIMITED or self.fits(render(most)):
            return most
        low = min(least, most)
        high = most - 1
        while low < high:
            if low > _EXACT_UP_TO and low > high * _CLOSE_ENOUGH:
                break
            middle = (low + high + 1) // 2
            if self.fits(render(middle)):
                low = middle
            else:
                high = middle - 1
        return low

    def fit(self, render: Callable[[int], str], most: int, *, least: int = 0) -> str:
        """The rendering of the largest count that fits."""
        whole = render(most)
        if most <= least or self.fits(whole):
            return whole
        return render(self.largest(render, most - 1, least=least))


# Clients stop at 25,000 tokens or 50,000 characters. At this size even random letters stay under both.
MODEL_LIMIT = ReplyLimit(max_chars=46_000, max_tokens=24_500)
# Lambda carries 6 MB.
REST_LIMIT = ReplyLimit(max_bytes=4_000_000)
UNLIMITED = ReplyLimit()


def _escaped_size(text: str) -> int:
    return len(text.encode(errors="replace")) + sum(text.count(escaped) for escaped in '"\\\n\t')


def part_end(content: str, start: int, size: int) -> int:
    """Where a part of at most `size` characters ends: at a paragraph, a line or a word, if one is near."""
    end = start + size
    if end >= len(content):
        return len(content)
    for boundary in ("\n\n", "\n", " "):
        found = content.rfind(boundary, end - size // 10, end)
        if found >= 0:
            return found + len(boundary)
    return end
