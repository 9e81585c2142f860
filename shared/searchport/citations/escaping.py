"""Writing plain text into Markdown so that it stays text. No parser is needed for it."""

import re

from searchport.util.text import one_line

_SYNTAX = re.compile(r"[\\\[\]<`]|~(?=~)")


def inert(text: str) -> str:
    """Plain text from the web or a caller, escaped so that it cannot become a link, a tag, code or a citation."""
    return _SYNTAX.sub(r"\\\g<0>", text)


def code_span(text: str) -> str:
    """The text as one line of code, in which not even a bare address becomes a link. "" if it is blank."""
    line = one_line(text.replace("`", "'"))
    return f"`{line}`" if line else ""
