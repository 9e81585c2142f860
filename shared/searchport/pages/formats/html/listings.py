"""A <pre> as Markdown."""

import re
from textwrap import dedent

from turbohtml import Element

from searchport.pages.formats.html import inline
from searchport.pages.formats.html.tree import has_text, nearest_ancestors
from searchport.util.text import safe

_LANGUAGE = re.compile(r"(?:^|\s)(?:language-|lang-|highlight-source-|highlight-|brush: ?)([\w+#.-]{1,20})")
_NO_LANGUAGE = ("default", "none", "text", "plaintext", "plain", "undefined")


def fenced(listing: Element) -> list[str]:
    """The lines of a fenced block, or none if the listing is blank."""
    text = _code(listing)
    if not text:
        return []
    fence = "`" * max(3, inline.longest_backticks(text) + 1)
    return [fence + _language(listing), *text.split("\n"), fence]


def code_spans(listing: Element) -> str:
    """The listing on one line, as a table's cell must have it."""
    lines = dedent(_code(listing).expandtabs(4)).split("\n")
    return "<br>".join(inline.code(inline.with_fixed_indent(line.rstrip())) for line in lines if line.strip())


def _code(listing: Element) -> str:
    for index in reversed(listing.select("sup, sub")):
        if has_text(index):
            mark = inline.superscript if index.tag == "sup" else inline.subscript
            index.text = mark(index.text)
    return safe(listing.text).replace("\xa0", " ").rstrip().lstrip("\n")


def _language(listing: Element) -> str:
    """Highlighters name the language on the listing, on the code inside it, or on a wrapper."""
    for element in (listing.select_one("code"), listing, *nearest_ancestors(listing, 2)):
        if element is None:
            continue
        declared = element.attr("data-language") or element.attr("data-lang")
        found = _LANGUAGE.search(f"language-{declared}" if declared else element.attr("class") or "")
        if found:
            return "" if found[1] in _NO_LANGUAGE else found[1]
    return ""
