"""A small line chart as SVG. It has no background, and its colours read on white and on black."""

from dataclasses import dataclass
from html import escape
from math import log

WIDTH = 640
HEIGHT = 330
LEFT = 48
RIGHT = 616
TOP = 36
BOTTOM = 282
LOWEST_SHARE = 0.2
INK = "#7d8590"


@dataclass(frozen=True)
class Style:
    colour: str
    width: float = 1.75
    dashes: str = "none"

    def __str__(self):
        return f'fill="none" stroke="{self.colour}" stroke-width="{self.width}" stroke-dasharray="{self.dashes}"'


# The first is for the line that matters. Dashes tell the others apart without colour.
STYLES = (Style("#2f81f7", 3.25), Style("#d1741f", dashes="7 3"), Style("#2da44e", dashes="2 3"), Style(INK))


def shares_against_tokens(title, budgets, lines):
    """`lines` gives each name its share at each budget. Tokens are on a logarithmic axis."""

    def x(tokens):
        return LEFT + (RIGHT - LEFT) * log(tokens / budgets[0]) / log(budgets[-1] / budgets[0])

    def y(share):
        return BOTTOM - (BOTTOM - TOP) * (share - LOWEST_SHARE) / (1 - LOWEST_SHARE)

    parts = [f"<title>{escape(title)}</title>", _text(LEFT - 40, 18, title, "start")]
    for percent in range(round(LOWEST_SHARE * 100), 101, 20):
        height = y(percent / 100)
        parts.append(f'<path d="M{LEFT} {height:.0f}H{RIGHT}" stroke="{INK}" stroke-opacity=".3"/>')
        parts.append(_text(LEFT - 6, height + 4, f"{percent}%", "end"))
    parts += [_text(x(budget), BOTTOM + 18, f"{budget:,}", "middle") for budget in budgets]
    parts.append(_text((LEFT + RIGHT) / 2, HEIGHT - 8, "Tokens that the model reads", "middle"))

    for number, (name, shares) in enumerate(lines.items()):
        style = STYLES[number]
        points = " ".join(f"{x(budget):.1f},{y(share):.1f}" for budget, share in zip(budgets, shares, strict=True))
        parts.append(f'<polyline points="{points}" stroke-linejoin="round" {style}/>')
        height = BOTTOM - 92 + 20 * number
        parts.append(f'<path d="M{RIGHT - 270} {height}h28" {style}/>')
        parts.append(_text(RIGHT - 234, height + 4, name, "start"))

    frame = f'width="{WIDTH}" height="{HEIGHT}" viewBox="0 0 {WIDTH} {HEIGHT}" role="img"'
    font = f'font-family="Helvetica, Arial, sans-serif" font-size="13" fill="{INK}"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {frame} {font}>', *parts, "</svg>\n"])


def _text(x, y, words, anchor):
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(words)}</text>'
