"""How much detail `verbosity=auto` gives."""

import re

# One of these marks a programming query by itself.
_CODE = re.compile(
    r"\b[A-Z]\w+(?:Error|Exception)\b|\b[a-z]+_[a-z_]+\b|\w\(\)|\w::\w|(?i:\bc\+\+|\bc#|\b(?:javascript|typescript"
    r"|golang|kotlin|php|sql|css|html|regex|npm|kubernetes|sdk|json|yaml|asyncio|traceback|segfault|postgres(?:ql)?"
    r"|node\.?js|numpy|pytorch)\b)"
)
# These are everyday words too, so it takes a tool and a task together.
_TOOL = re.compile(r"\b(?:python|java|rust|swift|ruby|react|go|git|pip|bash|docker|django|terraform)\b", re.IGNORECASE)
_TASK = re.compile(
    r"\b(?:error|exception|async|hooks?|function|struct|string|array|dict|list|generics?|install|import|compile|api"
    r"|syntax|library|loop|script|rebase|commit|branch|compose|module|package|decorator|trait|thread)s?\b",
    re.IGNORECASE,
)
_CHARS_LOOKED_AT = 300


def auto_verbosity(words: str, search_type: str) -> str:
    """Full for papers and patents, whose details matter, and compact for programming, where only the links do."""
    if search_type in ("scholar", "patents"):
        return "full"
    if search_type == "web" and _is_about_programming(words[:_CHARS_LOOKED_AT]):
        return "compact"
    return "standard"


def _is_about_programming(words: str) -> bool:
    return bool(_CODE.search(words) or (_TOOL.search(words) and _TASK.search(words)))
