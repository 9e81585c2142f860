"""Formulas that KaTeX has typeset without their source, so that only the glyphs' places say what they mean."""

import re

from turbohtml import Element, Text

from searchport.pages.formats.html.tree import child_elements, with_text

_HEIGHT = re.compile(r"top: ?-(\d++(?:\.\d++)?)em")
# In a stack of indices, a power stands higher than this, in em, and a subscript lower.
_BASELINE = 2.7


def write_stacked_glyphs(body: Element) -> None:
    for formula in body.select(".katex-html"):
        # Innermost first, so that a part is written before the stack that holds it.
        for stack in reversed(formula.select(".msupsub, .mfrac, .sqrt")):
            stack.replace_with(Text(_stack_as_tex(stack)))
        formula.replace_with(with_text("math", f"${_glyphs(formula)}$"))


def _stack_as_tex(stack: Element) -> str:
    if stack.has_class("sqrt"):
        degree = stack.select_one(".root")
        root = f"[{_glyphs(degree.extract())}]" if degree is not None else ""
        return rf"\sqrt{root}{{{_glyphs(stack)}}}"
    # The parts are listed from the bottom up.
    parts = [part for part in child_elements(stack.select_one(".vlist") or stack) if _glyphs(part)]
    if stack.has_class("msupsub"):
        return "".join(f"{_index_sign(part)}{{{_glyphs(part)}}}" for part in parts)
    if len(parts) != 2:
        return _glyphs(stack)
    below, above = map(_glyphs, parts)
    if stack.select_one(".frac-line") is None:
        return rf"{{{above} \atop {below}}}"
    return rf"\frac{{{above}}}{{{below}}}"


def _index_sign(part: Element) -> str:
    height = _HEIGHT.search(part.attr("style") or "")
    return "_" if height and float(height[1]) < _BASELINE else "^"


def _glyphs(element: Element) -> str:
    return element.text.replace("\u200b", "").strip()
