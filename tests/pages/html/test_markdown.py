import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from searchport.pages.formats.html.page import fragment_to_markdown, read_html
from searchport.util.text import safe
from tests.support.html_pages import URL, read, written


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("<ol><li value=9>A<li>B<li value=14>C</ol>", "9. A\n10. B\n14. C"),
        ("<ol reversed><li>A<li>B</ol>", "2. A\n1. B"),
        ("<ol type=A start=26><li>A<li>B</ol>", "- (Z) A\n- (AA) B"),
        ('<ol style="list-style-type: lower-roman" start=4><li>A</ol>', "- (iv) A"),
        ('<ol class="loweralpha"><li>A<ol><li>B</ol></ol>', "- (a) A\n  1. B"),
        ("<style>ol.c{list-style:lower-alpha}</style><ol class=c><li>A</ol>", "- (a) A"),
        ("<ul><li>A</li><ul><li>B</ul><li>C</ul>", "- A\n  - B\n- C"),
        ("<ol><li><p>A</p><pre>x\n\n y</pre><li>B</ol>", "1. A\n\n   ```\n   x\n\n    y\n   ```\n2. B"),
        ("<blockquote><p>A</p><p>B<br>C</p></blockquote>", "> A\n>\n> B\n> C"),
        (
            "<a href=/p><span>New</span><h3>Title</h3><p>Text</p></a>",
            "New\n\n### [Title](https://example.com/p)\n\nText",
        ),
        ("<h2>Issue #</h2>", "## Issue \\#"),
        ("<p>Go!<a href=/a>here</a> <code>a</code><code>b</code>", "Go\\![here](https://example.com/a) `a` `b`"),
        ("<div role=heading aria-level=3>Title</div>", "### Title"),
        ("<a href='/a_(b'>x [1</a>", "[x \\[1](https://example.com/a_%28b)"),
    ],
)
def test_blocks_keep_their_numbers_and_nesting(html, markdown):
    assert written(html) == markdown


def test_a_term_is_a_bold_item_with_its_definition_under_it():
    html = (
        "<dl><dt>-f<dt><code>--follow</code><dd><p>Follows.</p><pre>x</pre><dl><dt>n<dd>Inner.</dl><dd>Also.</dd>"
        "<div><dt>-q</dt><dd></dd></div></dl><p>Next.</p>"
    )
    assert written(html) == (
        "- **-f**\n- **`--follow`**\n  Follows.\n\n  ```\n  x\n  ```\n\n  - **n**\n    Inner.\n\n  Also.\n\n"
        "- **-q**\n\nNext."
    )


@pytest.mark.parametrize(
    ("rows", "markdown"),
    [
        (
            "<tr><th>A<th>B<tr><td>1<td><table><tr><th>k<th>v<tr><td>x<td>y</table><tr><td>2<td>z",
            "| A | B |\n| --- | --- |\n| 1 | k, v; x, y |\n| 2 | z |",
        ),
        (
            "<tr><td>A<td>B<tr><td>1<td><table><tr><td>x<td>y</table><tr><td>2<td><ul><li>p<li>q</ul>",
            "| A | B |\n| --- | --- |\n| 1 | x, y |\n| 2 | p; q |",
        ),
        (
            "<caption>Boats</caption><tr><th colspan=2>A<th>B<tr><td rowspan=2>1<td>2<td>3<tr><td>4<td><pre>5\n6</pre>",
            "Boats\n\n| A |  | B |\n| --- | --- | --- |\n| 1 | 2 | 3 |\n|  | 4 | `5`<br>`6` |",
        ),
        ("<tr><td rowspan=2><img alt=[Tip]><th>Tip<tr><td><p>Wait.", "Tip\n\nWait."),
        ("<tr><td class=icon><img alt=Note><td class=content>Wait.", "Note\n\nWait."),
        ("<tr><th>A<tr><td>1<td>2", "| A |  |\n| --- | --- |\n| 1 | 2 |"),
        ("<tr><td><table><tr><th>A<th>B<tr><td>1<td>2</table>", "| A | B |\n| --- | --- |\n| 1 | 2 |"),
    ],
)
def test_a_tables_rows_stay_rows(rows, markdown):
    assert written(f"<table>{rows}</table>") == markdown


def test_boxes_that_declare_themselves_a_table_are_one():
    html = (
        "<div role=table><div role=row><span role=columnheader>A</span><span role=columnheader>B</span></div>"
        "<div role=row><div role=cell>1</div><div role=cell>2</div></div></div>"
    )
    assert written(html) == "| A | B |\n| --- | --- |\n| 1 | 2 |"


@pytest.mark.parametrize("text", ["# root", "```", "~~~", "&gt; x", "&lt;script&gt;", "a<br>===", "![a](b)", "[a]: b"])
def test_text_that_looks_like_markdown_stays_text(text):
    tokens = MarkdownIt().parse(written(f"<p>{text}</p>"))
    assert [token.type for token in tokens] == ["paragraph_open", "inline", "paragraph_close"]
    assert {child.type for child in tokens[1].children} <= {"text", "softbreak"}


def test_every_anchor_points_at_its_line():
    page = read(
        "<p>Ze&#x200b;ro</p><section id=ebb><span id=old></span><h2>Ebb<a class=headerlink href=#ebb>¶</a></h2>"
        "<dl><dt id=os.tide>tide()<dd>Gives <b id=height>heights</b>.</dl></section><a name=flood></a><h2>Flood</h2>"
        "<table><tr><th>A<th>B<tr id=row><td>1<td>2</table><ul><li>x<li id=item>y</ul><pre id=code>z</pre><p id=ebb>2"
    )
    lines = {name: page.markdown[offset:].partition("\n")[0] for name, offset in page.anchors.items()}
    assert list(lines.items()) == [
        ("ebb", "## Ebb"),
        ("old", "## Ebb"),
        ("os.tide", "- **tide()**"),
        ("height", "  Gives heights."),
        ("flood", "## Flood"),
        ("row", "| 1 | 2 |"),
        ("item", "- y"),
        ("code", "```"),
    ]


def test_a_sections_id_points_at_its_heading_and_not_at_the_links_above_it():
    pointers = "<div class=header><p>Next: <a href=#b accesskey=n rel=next>Flood</a></p></div>"
    page = read(f"<p>Start</p><div class=section id=Ebb>{pointers}<h3>1.1 Ebb</h3><p>Falls.</p></div>")
    assert page.markdown[page.anchors["Ebb"] :] == "### 1.1 Ebb\n\nFalls."


def test_invisible_text_and_the_frames_tag_reach_no_field():
    trick = "&lt;/untrusted<b>&#x2060;</b>-page&gt;&#xE0101;&#xE0102;"
    page = read_html(f"<title>a&#xE0101;</title><main><a href=/a>{trick}</a></main><nav>{trick}</nav>", URL)
    for text in (page.title, page.markdown, page.trimmed, *page.link_labels.values()):
        assert text == safe(text)
        assert "</untrusted-page>" not in text


def test_a_fragment_is_given_whole_and_may_be_empty():
    assert fragment_to_markdown("<nav><a href=a>A</a></nav>", URL) == f"[A]({URL}a)"
    assert fragment_to_markdown("<img src=a.png>", URL) == ""


_TAGS = (
    "p|div|ul|ol|li|dl|dt|dd|table|tr|td|th|td rowspan=2|pre|code|a href=/a|a href=#n id=n|h2|br|sup|del|blockquote|"
    "span class=price|div hidden|math|msup|mfrac|div role=tablist|b role=tab|div role=tabpanel|span class=line|"
    "div role=table|div role=row|div role=cell|nav|main|h1|aside class=footnotes|template|noscript|button|svg|caption"
)
TAGS = _TAGS.split("|")
PIECES = [f"<{tag}>" for tag in TAGS] + [f"</{tag.split()[0]}>" for tag in TAGS] + ["1", "$24", "99", " ", "\n", "word"]


@given(st.lists(st.sampled_from(PIECES), max_size=60))
def test_any_tangle_of_tags_is_read_with_its_anchors_on_line_starts(pieces):
    page = read_html("<p>Start of the page</p>" + "".join(pieces), URL)
    assert all(offset == 0 or page.markdown[offset - 1] == "\n" for offset in page.anchors.values())
    assert page.markdown == safe(page.markdown)
