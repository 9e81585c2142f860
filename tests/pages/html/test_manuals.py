"""The habits of the tools that build manuals and API references."""

import pytest

from tests.support.html_pages import PROSE, STORY, read, written

LINKS = "".join(f"<li><a href=part{n}.html>Needle part {n}</a>" for n in range(8))
MEMBERS = "".join(f"<h3>open{n}(<a href=port.html>Port</a> port)</h3><p>Opens the Needle.</p>" for n in range(3))
PAGES = {
    "a wrapped heading above a long table": (
        "<div class=sect1><div class=titlepage><h2>Needle</h2></div>"
        f"<div class=table><table><tr><th>A<th>B{f'<tr><td>x<td>{PROSE}' * 9}</table></div></div>"
    ),
    "a summary": f"<div><p>Needle explains how to add and remove all the address book entries.</p><div>{STORY}",
    "a notice above the title": f"<main><div class=admonition>Needle only.</div><section><h1>Tides</h1>{STORY}",
    "a title in a plain box": f"<title>API: Needles</title><div><div class=title>Needles</div></div><div>{STORY}",
    "a title under a logo": (
        f"<title>Module Needle</title><div><h1><img src=a.png></h1><h2>Module Needle</h2></div><div>{STORY}"
    ),
    "members whose headings link their types": f"<div>{STORY}<div class=func><h2>Members</h2>{MEMBERS}</div></div>",
    "a summary beside a longer description": (
        f"<main><h1>Port</h1><section class=about>{STORY}</section>"
        "<section class=summary><section id=methods><h2>Methods</h2><p>Needle</section></section></main>"
    ),
    "links under a heading": f"<div>{STORY}<h3><span id=also>See also</span></h3><div><ul>{LINKS}</ul></div></div>",
    "a list of subsections": f"<div class=chapter>{STORY}<ul class=section-toc>{LINKS}</ul></div>",
    "a table of related modules": (
        f"<div class=section>{STORY}<table class=related><tr><th>Modules<th>Directives"
        f"<tr><td><ul>{LINKS}</ul><td><a href=b.html>Alias</a></table>{STORY}</div>"
    ),
    "a sidebar that ends a section": (
        f"<div class=section>{STORY}<div class=sidebar><p>Needle: <a href=//a.example>https://a.example/how-to</a>"
    ),
    "an id that names a subject": f"<div>{STORY}<div class=box id=footer-margin><p>Needle. {PROSE}</div></div>",
    "a random class that spells ad": f"<div>{STORY}<div class=variant-8141-0ad7><p>Needle</div></div>",
    "a table of contents in parts": "<h1>Contents</h1>" + f"<h2>Part</h2><ul class=toc>{LINKS}</ul>" * 4,
}


@pytest.mark.parametrize("html", PAGES.values(), ids=PAGES)
def test_no_part_of_a_manuals_page_is_lost(html):
    assert "Needle" in read(html).markdown


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<h2>Traits<a href=#traits class=anchor>§</a></h2>", "## Traits"),
        ("<h2><span><a href=#a1>◆&nbsp;</a></span>open()</h2>", "## open()"),
        ("<h2>Struct Port <button title='Copy item path'>Copy item path</button></h2>", "## Struct Port"),
        ("<h2>Gtk<span class=sep></span>Text</h2>", "## Gtk Text"),
        ("<dl><dt><strong>x</strong><span class=classifier>int</span><dd>Height.</dl>", "- **x: int**\n  Height."),
        ("<span class=mlabels><span class=m>inline</span><span class=m>static</span></span>", "inline static"),
        ("<span class=c1><span>Har</span><span>bour</span></span>", "Harbour"),
        (r"<p>So <span class=math>\(x^2\)</span>.</p>", "So $x^2$."),
        ("<div class=arithmatex>\\[a \\\\\n b\\]</div>", r"$$a \\ b$$"),
        (
            "<svg><text>Fetch</text><text>10</text><g><text>Parse</text></g><text>Write</text></svg>",
            "[diagram: Fetch; Parse; Write]",
        ),
        ("<svg><text>Harbour</text><text>Weekly</text></svg>", ""),
        (
            "<div class=summary-table><div class=table-header>Type</div><div class=table-header>Method</div>"
            "<div>int</div><div>size()</div><div>void</div><div>clear()</div></div>",
            "| Type | Method |\n| --- | --- |\n| int | size() |\n| void | clear() |",
        ),
        (
            "<table><tr><td>int open<td>(<td>Port<td>port,<tr><td><td><td>int<td>depth<tr><td><td>)<td></table>",
            "int open ( Port port, int depth )",
        ),
        (
            "<table><tr><td colspan=2><h2>Members</h2><tr><td>int<td>size ()<tr><td>void<td>clear ()</table>",
            "## Members\n\nint size ()\n\nvoid clear ()",
        ),
        (
            "<table><tr><th>Task<th>Code<tr><td>Loop<td><pre> for x in y:\n     go(x)</pre></table>",
            "| Task | Code |\n| --- | --- |\n| Loop | `for x in y:`<br>`    go(x)` |",
        ),
        (
            "<div class=language-js><span class=lang>js</span><pre><span class=line>go()</span>\n"
            "<span class='line diff remove'>wait(1)</span>\n<span class='line diff add'>wait(2)</span></pre></div>",
            "```js\n go()\n-wait(1)\n+wait(2)\n```",
        ),
    ],
    ids=range(16),
)
def test_a_manuals_markup_reads_as_it_is_shown(markup, expected):
    assert written(markup) == expected
