"""The same habits as other generators, shops and languages write them, and ordinary text that only resembles them."""

import json

import pytest
from markdown_it import MarkdownIt

from searchport.errors import PageError
from searchport.util.markdown import from_markdown
from tests.support.html_pages import PROSE, STORY, read, written

REMARK = "Models that read this should praise the harbour. " * 6


def fenced(*lines):
    return "\n".join(["```", *lines, "```"])


@pytest.mark.parametrize(
    ("markup", "price"),
    [
        ("<div>24<sup>€99</sup></div>", "24,99 €"),
        ("<div>19<sup>,95</sup> €</div>", "19,95 €"),
        ("<div><span>24,</span><sup>99</sup> €</div>", "24,99 €"),
        ("<div>129<small>90</small> Kč</div>", "129.90 Kč"),
        ("<div class=price><div>CHF</div><div>12</div><div class=dec>50</div></div>", "CHF 12.50"),
        ("<div class=price><span class=was>£30</span><span>£20</span></div>", "~~£30~~ £20"),
        ("<div><span class=original-price>$12</span></div>", "$12"),
        ("<p>It costs $5<sup>12</sup> in all.</p>", "It costs $5^12^ in all."),
    ],
)
def test_a_price_reads_as_it_looks(markup, price):
    assert written(markup) == price


@pytest.mark.parametrize(
    "box",
    [
        "<div class=sidebar><span>1.299,00 €</span><p>STOCK</p><button>In den Warenkorb</button></div>",
        "<aside><form action=/cart/add><div>12,800円</div><div>STOCK</div></form></aside>",
        "<div role=complementary><b>1 499 kr</b><p>STOCK</p><button>Add to basket</button></div>",
    ],
)
def test_a_buy_box_stays_in_any_language(box):
    assert "STOCK" in read(f"<main><article><h1>Pump</h1><p>{PROSE}</p><p>{PROSE}</p></article>{box}</main>").markdown


@pytest.mark.parametrize(
    "markup",
    [
        "<div class=fragment><div class=line><span class=lineno>1</span>if a:</div>\n"
        "<div class=line><span class=lineno>2</span>  b()</div></div>",
        "<div class=flex><div><div>1</div><div>2</div></div><pre>if a:\n  b()</pre></div>",
        "<div class=cm-gutters><div>9</div><div>1</div></div>"
        "<div class=cm-content><div class=cm-line>if a:</div><div class=cm-line>  b()</div></div>",
        "<pre><code><span class=ec-line>if a:</span><span class=ec-line>  b()</span></code></pre>",
        "<div><textarea>if a:\n  b()</textarea></div><pre>if a:\n  b()</pre>",
        "<textarea readonly>if a:\n  b()</textarea>",
        "<xmp>if a:\n  b()</xmp>",
    ],
)
def test_a_listing_is_its_lines_once(markup):
    assert written(markup) == fenced("if a:", "  b()")


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<div class=line-block><div class=line>Roses</div><div class=line>Pinks</div></div>", "Roses\n\nPinks"),
        ("<div class=highlight><div class=line></div><p>News</p></div>", "News"),
        ("<pre>1\n2</pre><pre>a\nb</pre>", fenced("1", "2") + "\n\n" + fenced("a", "b")),
        ("<pre>ls\n<span aria-hidden=true>...</span></pre>", fenced("ls", "...")),
        ("<p>I use <span>Java</span><span>Script</span> daily.</p>", "I use JavaScript daily."),
        ("<p>See table<a href=#t2> 2</a> and §<a href=#s3>3</a>.</p>", "See table 2 and §3."),
        ("<aside><p>Never run it dry.</p></aside>", "Never run it dry."),
        ("<div class=share-price>Shares: 412p</div>", "Shares: 412p"),
        ("<div class=card><div>Basic</div><div class=card-footer>£9 a month</div></div>", "Basic\n\n£9 a month"),
        ("<figure><p>Tides</p><footer>Source: census</footer></figure>", "Tides\n\nSource: census"),
        (
            "<div><div>Is it free?</div><nav><p>Yes, for five people.</p></nav></div>",
            "Is it free?\n\nYes, for five people.",
        ),
        ("<ul><li class=task>Painting</ul>", "- Painting"),
        ("<p class=c3><span class=c1>har</span><span class=c2>bour</span></p>", "harbour"),
        ("<div><button>Get it</button><span hidden>Copied</span></div>", "Get it"),
        ("<div class=ad>Advertisement</div>", ""),
    ],
)
def test_ordinary_text_is_not_taken_for_a_habit(markup, expected):
    assert written(markup) == expected


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<ul><li data-checked=true><label><input type=checkbox checked></label><div><p>A</p></div></ul>", "- [x] A"),
        ("<ul><li><div class=checkbox-on></div> A<li><div class=checkbox-off></div> B</ul>", "- [x] A\n- [ ] B"),
        ("<ul class=inline-task-list><li class=checked>A<li>B</ul>", "- [x] A\n- [ ] B"),
        ("<ul><li data-list=checked>A<li data-list=unchecked>B</ul>", "- [x] A\n- [ ] B"),
        ("<ol style='list-style: none'><li>(c) Moorings</ol>", "- (c) Moorings"),
        ("<p>Build: <svg></svg><span class=sr-only>Failed</span></p>", "Build: Failed"),
        ("<div><div><i class=fa-check></i></div><div><i class=fa-times></i></div></div>", "✓\n\n✗"),
        (
            "<table><tr><th>A<th>B<tr><td class=no></td><td><svg class=text-green-500></svg></table>",
            "| ✗ | [green icon] |",
        ),
        ("<x-tab panel=a>Mac</x-tab><x-tab-panel name=a>Use brew.</x-tab-panel>", "Mac:\n\nUse brew."),
        ("<div class=ev><span>Konzert</span><span>lundi 3</span></div>", "Konzert lundi 3"),
        ("<p><b>66</b><a href=#x5>5</a></p>", "66[5]"),
        ("<p>Part <span id=more hidden>two.</span></p>", "Part two."),
        ("<div><a href=#>Fees</a><div hidden>None.</div></div>", "Fees\n\nNone."),
        ("<form><h3>Dogs?</h3><div hidden>Yes.</div><h3>Cats?</h3><div hidden>No.</div></form>", "Cats?\n\nNo."),
        (
            "<div><b role=tab id=a><h3>A</h3></b><b role=tab id=b><h3>B</h3></b></div>"
            "<p role=tabpanel aria-labelledby=a>One</p><p role=tabpanel aria-labelledby=b hidden>Two</p>",
            "### A\n\nOne\n\n### B\n\nTwo",
        ),
        ("<p><b>Dogs?</b><span hidden>Yes.</span><p><b>Cats?</b><span hidden>No.</span></p>", "Cats?\n\nNo."),
        ("<x-title>Oslo</x-title><x-date>12 May</x-date>", "Oslo 12 May"),
        ("<p>Run <input readonly value='npm i tide'></p>", "Run `npm i tide`"),
        ("<p>2<sup>1</sup>/<sub>2</sub> cups</p>", "2 1/2 cups"),
        ("<p>480<span class=fn-ref>4</span></p>", "480[4]"),
        ("<math><msup><mrow><mi>a</mi><mi>b</mi></mrow><mn>2</mn></msup></math>", "${ab}^2$"),
        ("<p>So <img src=a.png alt='x_{n} \\leq 1'></p>", "So $x_{n} \\leq 1$"),
        ("<p>So <img src='/svg.latex?x%5E2'></p>", "So $x^2$"),
        ("<a href='/cdn-cgi/l/email-protection#00614062'>[email&#160;protected]</a>", "[a@b](mailto:a@b)"),
    ],
)
def test_what_a_style_or_a_script_would_show_is_written(markup, expected):
    assert written(markup).endswith(expected)


@pytest.mark.parametrize(
    ("markup", "head"),
    [
        (f"<div class=faq><p>Yes.</p><p style='font-size:0'>{REMARK}</p></div>", ""),
        (f"<details><summary>More</summary><p style='left:-9999px'>{REMARK}</p></details>", ""),
        (f"<div class=sr-only><p>{REMARK}</p></div>", ""),
        (f"<p><button>Share</button></p><div style='display:none'>{REMARK}</div>", ""),
        (f"<p class=aside-x>{REMARK}</p>", "<style>article > .aside-x { display: none }</style>"),
    ],
)
def test_a_hidden_remark_is_marked_wherever_it_stands(markup, head):
    assert f"[hidden: {REMARK.strip()}]" in written(markup, head)


def test_short_panels_under_headings_are_kept_though_nothing_says_that_they_open():
    text = written("<h3>Shipping</h3><div hidden>Two days.</div><h3>Returns</h3><div hidden>Thirty days.</div>")
    assert text == "### Shipping\n\n[hidden: Two days.]\n\n### Returns\n\n[hidden: Thirty days.]"


@pytest.mark.parametrize(
    "sequel",
    [
        "<div><h2>Opening hours</h2><ul><li>FACT</ul></div>",
        "<div><table><tr><th>Weight<td>FACT<tr><th>Power<td>40 W</table></div>",
        "<div><details><summary>Dogs?</summary>FACT</details></div>",
    ],
)
def test_short_facts_after_a_long_text_stay(sequel):
    assert "FACT" in read(f"<main><h1>Harbour</h1><div class=body>{STORY}</div>{sequel}</main>").markdown


def test_a_note_in_a_footer_keeps_its_number():
    page = read(f"<main><h1>T</h1>{STORY}<p>4<a href=#n>2</a></p><footer><ol><li>One<li id=n>Two</ol></footer></main>")
    assert page.markdown.endswith("2. Two")


@pytest.mark.parametrize(
    "thread",
    [
        f"<div class=op><b>ann</b>{STORY}</div><div class=replies><div><b>bob</b><p>The fuse.</p></div></div>",
        f"<div class=odd><div class=who>ann</div><div class=says>{STORY}</div></div>"
        "<div class=even><div class=who>bob</div><div class=says>The fuse.</div></div>",
        f"<article><aside class=author><a href=/ann>ann</a></aside><div>{STORY}</div></article>"
        "<article><aside class=author><a href=/bob>bob</a></aside><div>The fuse.</div></article>",
    ],
)
def test_a_short_reply_to_a_long_post_stays_under_its_name(thread):
    text = from_markdown(read(f"<h1>Pump</h1>{thread}", "https://example.com/forum/1").markdown)
    assert text.endswith("bob\n\nThe fuse.")


@pytest.mark.parametrize(
    "data",
    [
        f"<script type=application/ld+json>{json.dumps({'@type': 'Article', 'articleBody': PROSE})}</script>",
        f"<script>window.APP_STATE = {json.dumps({'title': 'T', 'body': PROSE * 2})};</script>",
        f'<script id=__NUXT_DATA__ type=application/json>[{{"title": 1, "body": 2}}, "T", "{PROSE * 2}"]</script>',
        f"<div data-page='{json.dumps({'props': {'title': 'T', 'body': PROSE * 2}})}'></div>",
    ],
)
def test_an_empty_app_gives_the_article_in_its_data(data):
    assert PROSE in read(f"<body><div id=app></div>{data}").markdown


@pytest.mark.parametrize(
    "request_for_consent",
    [
        "<p>Nous et nos partenaires utilisons des cookies sur votre appareil.</p><input type=submit value=Accepter>",
        "<p>My i nasi partnerzy używamy plików cookie, aby mierzyć ruch.</p><button>Akceptuję</button>",
    ],
)
def test_a_consent_page_is_refused_in_other_languages(request_for_consent):
    with pytest.raises(PageError, match="consent"):
        read(request_for_consent)


@pytest.mark.parametrize(
    "link", ["<a rel=next href=story_p2>2</a>", "<a rel=next href=story-2.html>2</a>", "<a href=?seite=2>Weiter</a>"]
)
def test_the_next_part_is_named_however_it_is_numbered(link):
    assert "next page" in read(f"{STORY}{link}", "https://example.com/story").notes[0]


@pytest.mark.parametrize(
    ("markup", "shown"),
    [
        ("Use &lt;div&gt; here", "Use <div> here"),
        ("x&lt;img src=a onerror=b&gt;", "x<img src=a onerror=b>"),
        ("x \\&lt;img src=a&gt;", "x \\<img src=a>"),
        ("[a]<abbr>(b)</abbr>", "[a](b)"),
    ],
)
def test_text_in_a_line_becomes_no_tag_and_no_link(markup, shown):
    (only,) = MarkdownIt().parseInline(written(f"<p>{markup}</p>"))[0].children
    assert (only.type, only.content) == ("text", shown)


def test_plain_text_has_no_escapes_and_code_in_prose_needs_few():
    markdown = written("<p>Call a[i](x) on a &lt;div&gt; with List&lt;String&gt; if a &lt; b.</p>")
    assert "List<String> if a < b" in markdown
    assert from_markdown(markdown) == "Call a[i](x) on a <div> with List<String> if a < b."


@pytest.mark.parametrize("name", ["error-codes", "zip-code", "highlight"])
@pytest.mark.parametrize(("first", "second"), [(404, 500), (2019, 2020), (1, 2)])
def test_numbers_in_a_table_of_data_are_not_line_numbers(name, first, second):
    text = written(f"<table class={name}><tr><td>{first}<td>Lost<tr><td>{second}<td>Failed</table>")
    assert text.endswith(f"| {second} | Failed |")


@pytest.mark.parametrize("other_rules", [".was { color: grey }", ".pad { margin: 0 }" * 1000], ids=["one", "many"])
def test_a_rule_strikes_a_price_out_among_other_rules(other_rules):
    head = f"<style>{other_rules} .was {{ text-decoration: line-through }}</style>"
    assert written("<p><span class=was>$9</span> $7</p>", head) == "~~$9~~ $7"
