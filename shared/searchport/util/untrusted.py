"""The frame that tells a model which part of a reply came from the web."""

from searchport.util.text import safe

OPENING_TAG = "<untrusted-page>"
CLOSING_TAG = "</untrusted-page>"


def framed(text: str) -> str:
    """Web text inside a frame that it can neither close nor imitate.

    Text that has been through `safe` is left exactly as it is, so offsets into it still hold.
    """
    return f"{OPENING_TAG}\n{safe(text)}\n{CLOSING_TAG}"
