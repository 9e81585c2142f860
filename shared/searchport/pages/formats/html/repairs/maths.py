"""Formulas, however they are served, as TeX between dollar signs and only once."""

import re
from urllib.parse import unquote

from turbohtml import Element, Text

from searchport.pages.formats.html.repairs.mathml import to_tex
from searchport.pages.formats.html.repairs.styles import declared
from searchport.pages.formats.html.tree import integer, names_of, nearest_ancestors, node_before, with_text

# Typesetters wrap a formula's source together with the glyphs or the picture that show it.
_TYPESET = (
    "mjx-container, .katex, .katex-display, .mwe-math-element, .MathJax, .MathJax_Display, .MathJax_Preview, "
    ".MathJax_SVG, .MathJax_SVG_Display, .MathJax_CHTML, .MJXc-display"
)
_WRITTEN = "data-searchport-tex"
_TEX_ATTRIBUTES = ("data-latex", "data-tex", "data-math", "data-formula", "data-mathml-tex")
_FORMULA_NAME = re.compile(r"latex|(?<![a-z])(?:tex|math|maths|mathtex|equation|formula|eqn?)(?![a-z])", re.IGNORECASE)
_FORMULA_SERVICE = re.compile(
    r"https?://latex\.[^?]*+\?|[^?]*?(?:/latex\.php\?|\.latex\?|tex\.cgi\?|/math/render/|/equation\?tex=)",
    re.IGNORECASE,
)
_MAYBE_FORMULAS = "img:is([alt]:not([alt='']), [src*=tex])"
_TEX_COMMAND = re.compile(
    r"\\(?:[dt]?frac|sqrt|sum|prod|int|lim|displaystyle|math[a-z]{2,4}|cdot|times|left|[lg]eq|approx|infty|partial|nabla"
    r"|alpha|beta|[gG]amma|[dD]elta|theta|lambda|mu|pi|rho|[sS]igma|phi|[oO]mega)(?![a-zA-Z])|[\^_]\{"
)
_DELIMITED = re.compile(r"\$\$?(.+?)\$?\$|\\[(\[](.+)\\[)\]]|\{\\(?:display|text)style (.+)\}")
_ONE_FORMULA = re.compile(r"\\[(\[](?:[^\\]|\\[^)\]])*+\\[)\]]")
_LONGEST_ALT = 2000
_LONGEST_INDEX = 6
_RAISED = ".sup, .superscript, .align-super"
_LOWERED = ".sub, .subscript, .align-sub"
_SMALLEST_SHIFT = 3


def write_tex_scripts(body: Element) -> None:
    """MathJax 2 keeps the source in a script, and puts its preview and its rendering just before it."""
    for script in body.select("script[type^='math/' i]"):
        kind = (script.attr("type") or "").lower()
        while isinstance(rendering := node_before(script), Element) and rendering.matches(_TYPESET):
            rendering.extract()
        if kind.startswith("math/mml"):
            holder = Element("span")
            holder.set_inner_html(script.text)
            script.replace_with(holder)
        else:
            source = script.text.replace("% <![CDATA[", "").replace("%]]>", "")
            script.replace_with(_formula(source, display="display" in kind))


def write_mathml(body: Element) -> None:
    for math in body.select(rf":is(math, mml\:math, m\:math):not([{_WRITTEN}], math *)"):
        annotation = math.select_one("annotation[encoding*=tex i]")
        source = math.attr("alttext") or ""
        if annotation is not None:
            source = annotation.text
        elif not source or source.lower().startswith("no alternative"):
            source = to_tex(math)
        _outermost_typeset(math).replace_with(_formula(source, display=math.attr("display") == "block"))


def write_tex_attributes(body: Element) -> None:
    """Editors keep the source in an attribute, and typeset it only in the browser."""
    holders = ", ".join(f"[{name}]" for name in _TEX_ATTRIBUTES)
    for element in body.select(f"{holders}, span.ql-formula[data-value]"):
        source = next(filter(None, map(element.attr, (*_TEX_ATTRIBUTES, "data-value"))), "")
        is_flag = source in ("", "true", "false", "inline", "block", "display")
        if not is_flag and element.select_one("p, math") is None:
            element.clear()
            element.append(_formula(source, display=element.tag == "div"))


def write_delimited_tex(body: Element) -> None:
    r"""TeX that waits for a script stands between `\(` and `\)`, whose backslashes Markdown would take for escapes."""
    for element in body.select(":is(span, div, p):is(.math, .arithmatex, .stemblock > .content):not(:has(math, p))"):
        for node in element.children:
            source = node.data.strip() if isinstance(node, Text) else ""
            if source.startswith((r"\(", r"\[")) and _ONE_FORMULA.fullmatch(source):
                node.replace_with(_formula(source[2:-2], display=source[1] == "["))


def write_formula_images(body: Element) -> None:
    """A picture of a formula has its TeX as the alternative text, or else in its address."""
    for image in body.select(_MAYBE_FORMULAS):
        source = (image.attr("alt") or "").removeprefix("LaTeX:").strip() or _tex_in_address(image.attr("src") or "")
        if source and len(source) <= _LONGEST_ALT and _is_formula_image(image, source):
            image.replace_with(_formula(source, display=False))


def write_formula_drawings(body: Element) -> None:
    """A drawn formula has its TeX as the drawing's title, or as what an <object> shows when it fails to load."""
    for drawing in body.select("object[data$='.svg'], svg:is([class*=math i], [style*=vertical-align]):has(> title)"):
        source = (drawing.select_one("title") or drawing).text.strip()
        if 0 < len(source) <= _LONGEST_ALT and (_TEX_COMMAND.search(source) or "^" in source or "=" in source):
            drawing.replace_with(_formula(source, display=False))


def _tex_in_address(address: str) -> str:
    if not _FORMULA_SERVICE.match(address):
        return ""
    return unquote(address.partition("?")[2].removeprefix("latex=").partition("&")[0])


def _is_formula_image(image: Element, alt: str) -> bool:
    if _TEX_COMMAND.search(alt) or (alt.startswith("$") and alt.endswith("$")):
        return True
    if image.matches(".latex, .tex, .math") or _FORMULA_SERVICE.match(image.attr("src") or ""):
        return True
    has_operator = any(sign in alt for sign in "=^_\\+") or len(alt) <= 2
    names = [names_of(each) for each in (image, *nearest_ancestors(image, 2))]
    if "=" in alt or "^" in alt:
        names.append((image.attr("src") or "")[-100:])
    return has_operator and any(map(_FORMULA_NAME.search, names))


def mark_styled_indices(body: Element) -> None:
    """Word processors raise and lower text with a style in place of <sup> and <sub>."""
    for index in body.select(f"span:is([style*=vertical-align i], [style*=relative i], {_RAISED}, {_LOWERED})"):
        base = index.previous_sibling
        touches_base = base is not None and base.text[-1:].strip()
        if touches_base and 0 < len(index.text.strip()) <= _LONGEST_INDEX:
            index.tag = _index_tag(index)


def _index_tag(span: Element) -> str:
    style = declared(span)
    alignment = style.get("vertical-align", "")
    # A shift of a pixel or two only lines a badge up with its text.
    shift = integer(style.get("top"), 0) if style.get("position") == "relative" else 0
    if alignment == "super" or shift <= -_SMALLEST_SHIFT or span.matches(_RAISED):
        return "sup"
    if alignment == "sub" or shift >= _SMALLEST_SHIFT or span.matches(_LOWERED):
        return "sub"
    return "span"


def end_subscripts(body: Element) -> None:
    """The logarithm of 8 to base 2 must not read as `log_28`."""
    for index in body.select("sub:not(pre *, code *)"):
        after = index.next_sibling
        if isinstance(after, Text) and after.data[:1].isdigit():
            index.insert_after(Text(" "))


def write_fractions(body: Element) -> None:
    """Two and a half, set with a raised 1 and a lowered 2, must not read as 21/2 or as a power."""
    for numerator in body.select("sup:has(+ sub), :is(.frac, .sfrac) .num"):
        slash = numerator.next_sibling
        denominator = slash.next_sibling if slash is not None else None
        if slash is not None and isinstance(denominator, Element) and slash.text in ("/", "⁄"):
            numerator.tag = denominator.tag = "span"
            numerator.insert(0, Text(" "))


def _outermost_typeset(math: Element) -> Element:
    wrappers = [ancestor for ancestor in nearest_ancestors(math, 4) if ancestor.matches(_TYPESET)]
    return wrappers[-1] if wrappers else math


def _formula(source: str, *, display: bool) -> Element:
    tex = " ".join(source.split())
    if len(tex) <= _LONGEST_ALT and (delimited := _DELIMITED.fullmatch(tex)):
        tex = next(filter(None, delimited.groups())).strip()
    if not tex:
        return Element("span")
    text = f" $${tex}$$ " if display else f"${tex}$"
    return with_text("math", text, {_WRITTEN: ""})
