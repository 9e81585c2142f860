"""How many tokens a text is, closely enough to fill a budget."""

import re

from searchport.util.text import CJK

_PIECE = re.compile(rf"[A-Za-z]{{1,8}}|\d{{1,3}}|[{CJK}]|[^\W\d_]{{1,3}}|[^\w\s]{{1,2}}\n*|\n+|_")


def estimate_tokens(text: str) -> int:
    return len(_PIECE.findall(text))
