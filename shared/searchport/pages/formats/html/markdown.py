"""Writing an HTML tree as compact Markdown."""

import re

from html_to_markdown import ConversionOptions, PreprocessingOptions, convert
from turbohtml import Element, Markdown, Text

from searchport.pages.formats.html.cleaning import has_elements

_OPTIONS = ConversionOptions(
    bullets="-",
    compact_tables=True,
    extract_metadata=False,
    expand_abbreviations=False,
    include_blockquote_citations=False,
    sup_symbol="^",  # or ten to the sixth reads as 106
    hidden_content="all",
    preprocessing=PreprocessingOptions(enabled=False, remove_navigation=False, remove_forms=False),
)
# html-to-markdown writes better tables, but needs about a kilobyte for each element. The parser's own writer does not.
_MOST_ELEMENTS = 50_000
_LEAN_OPTIONS = Markdown(
    inline=Markdown.Inline(sup="^"),
    tables=Markdown.Tables(cell_blocks="text"),
    escaping=Markdown.Escaping(asterisks=False, underscores=False),
)
_STYLING = "b, strong, i, em, u, mark, small, font, ins, span"
_INDENTING = "ul, ol, blockquote"
_DEEPEST_INDENT = 12
_MODEST_SPAN = re.compile(r"\s*[12]?[0-9]\s*")


def to_markdown(content: Element) -> str:
    """The Markdown of an element whose links are already absolute. The element is changed on the way."""
    _write_formulas(content)
    content.strip_tags(_STYLING)
    _bound_growth(content)
    if has_elements(content, _MOST_ELEMENTS):
        return content.to_markdown(_LEAN_OPTIONS)
    for element in content.select("li, h1, h2, h3, h4, h5, h6, blockquote, table"):
        if next(element.stripped_strings, None) is None:
            element.extract()
    return (convert(content.inner_html, _OPTIONS).content or "").strip()


def _write_formulas(content: Element) -> None:
    for formula in content.select("math"):
        source = formula.select_one("annotation[encoding*=tex i]")
        if tex := formula.attr("alttext") or (source.text if source is not None else ""):
            formula.replace_with(Text(f"${tex.strip()}$"))


def _bound_growth(content: Element) -> None:
    """Markdown repeats an indent on every line and a pipe for every spanned cell, so a small page could be vast."""
    for element in content.select(" ".join([f":is({_INDENTING})"] * _DEEPEST_INDENT)):
        for item in element.select(":scope > li"):
            item.tag = "div"
        element.tag = "div"
    for cell in content.select("[colspan]"):
        if not _MODEST_SPAN.fullmatch(cell.attr("colspan") or ""):
            del cell.attrs["colspan"]
