"""MathML as TeX, for formulas that come without their source."""

import re

from turbohtml import Element

from searchport.pages.formats.html.tree import child_elements

# What each element makes of its parts, and how many it must have.
_LAYOUTS = {
    "mfrac": (2, r"\frac{{{0}}}{{{1}}}"),
    "mroot": (2, r"\sqrt[{1}]{{{0}}}"),
}
_SCRIPTS = {"msup": "^", "msub": "_", "msubsup": "_^", "mover": "^", "munder": "_", "munderover": "_^"}
_ACCENTS = {
    "^": "hat", "ˆ": "hat", "¯": "bar", "‾": "bar", "―": "bar", "_": "bar", "~": "tilde", "˜": "tilde",
    "→": "vec", "\u20d7": "vec", "˙": "dot", "¨": "ddot",
}  # fmt: skip
_TOKENS = ("mi", "mn", "mo", "ms")
_UNSEEN = ("annotation", "annotation-xml", "mphantom", "none")
_INVISIBLE_OPERATOR = re.compile("[\u2061-\u2064]")
# What an index applies to whole, without braces. A function's name comes with a space on each side.
_ONE_SYMBOL = re.compile(r" \w+ |[\d.]+|.|\([^()]*\)|\[[^\[\]]*\]|\\\w+\{\w+\}")


def to_tex(element: Element) -> str:
    tag = _local_name(element)
    if tag in _UNSEEN:
        return ""
    if tag in _TOKENS:
        return _token(element)
    if tag == "mtext":
        return rf"\text{{{element.text}}}" if element.text.strip() else " "
    if tag == "mspace":
        return " "

    children = child_elements(element)
    if not children:
        return element.text.strip()
    parts = [to_tex(child) for child in children]
    if tag in _LAYOUTS and len(parts) == _LAYOUTS[tag][0]:
        if tag == "mfrac" and element.attr("linethickness") in ("0", "0px", "0pt", "0em"):
            return rf"{{{parts[0]} \atop {parts[1]}}}"  # a binomial coefficient, which has no bar
        return _LAYOUTS[tag][1].format(*parts)
    if tag == "mover" and len(parts) == 2 and parts[1] in _ACCENTS:
        return rf"\{_ACCENTS[parts[1]]}{{{parts[0]}}}"
    if tag in _SCRIPTS:
        return _with_scripts(parts[0], _SCRIPTS[tag], parts[1:])
    if tag == "mmultiscripts":
        return _with_many_scripts(children, parts)
    return _sequence(element, parts)


def _local_name(element: Element) -> str:
    """Publishers write `mml:mi` for `mi`."""
    return element.tag.rpartition(":")[2]


def _token(element: Element) -> str:
    text = _INVISIBLE_OPERATOR.sub("", element.text).strip()
    if text in ("{", "}"):
        return "\\" + text
    is_function_name = len(text) > 1 and text.isalpha()
    return f" {text} " if is_function_name else text


def _with_scripts(base: str, signs: str, scripts: list[str]) -> str:
    tex = base.strip()
    if tex and not _ONE_SYMBOL.fullmatch(base):
        tex = f"{{{tex}}}"
    for sign, script in zip(signs, map(str.strip, scripts), strict=False):
        if script:
            tex += sign + (script if len(script) == 1 else f"{{{script}}}")
    return tex


def _with_many_scripts(children: list[Element], parts: list[str]) -> str:
    """Indices on both sides of a symbol, as an isotope has them."""
    names = [_local_name(child) for child in children]
    split = names.index("mprescripts") if "mprescripts" in names else len(names)
    before = _with_scripts("", "_^" * len(parts), parts[split + 1 :])
    after = _with_scripts(parts[0], "_^" * len(parts), parts[1:split])
    return f"{{}}{before}{after}" if before else after


def _sequence(element: Element, parts: list[str]) -> str:
    tag = _local_name(element)
    if tag == "mfenced":
        separator = (element.attr("separators", ",") or "")[:1]
        return f"{element.attr('open', '(')}{separator.join(parts)}{element.attr('close', ')')}"
    if tag == "mtable":
        return r"\begin{matrix}" + r" \\ ".join(parts) + r"\end{matrix}"
    if tag in ("mtr", "mlabeledtr"):
        return " & ".join(parts)

    pieces: list[str] = []
    for part in filter(None, parts):
        if pieces and pieces[-1][-1].isdigit() and part[0].isdigit():
            pieces.append(" ")  # or a square followed by 3 would read as a power of 23
        pieces.append(part)
    tex = "".join(pieces)
    is_root = tag == "msqrt" or element.attr("notation") == "radical"
    return rf"\sqrt{{{tex}}}" if is_root else tex
