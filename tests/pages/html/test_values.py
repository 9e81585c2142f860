"""Prices, ticks, note marks and fields: small values that styles alone keep apart."""

import pytest

from tests.support.html_pages import STORY, read, written


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ('<span class="line-through text-gray-400">$64</span> $48', "~~$64~~ $48"),
        ('<span style="text-decoration-line:line-through">$64</span><span>$48</span>', "~~$64~~ $48"),
        ('<span class="price price--compare">$64</span> <span class="price">$48</span>', "~~$64~~ $48"),
        ('<span class="old-price"><del>$64</del></span><ins>$48</ins>', "~~$64~~ $48"),
        ("<style>.was{text-decoration:line-through}</style><b class=was>$64</b> $48", "~~$64~~ $48"),
        ('<span class="hover:line-through regular-price">$48</span>', "$48"),
        (
            '<span class="a-price"><span class="a-offscreen">$24.99</span><span aria-hidden="true"><span>$</span>'
            "<span>24<span>.</span></span><span>99</span></span></span>",
            "$24.99",
        ),
        (
            '<span aria-hidden="true">$24<sup>99</sup></span><span class="visually-hidden">Now $24.99</span>',
            "Now $24.99",
        ),
        ('<span>$</span><span class="text-3xl">24</span><span class="align-top">99</span>', "$24.99"),
        ('<span class="price"><sup>$</sup>1,024<sup>99</sup></span>', "$1,024.99"),
        ('<span class="euros">1.024</span><span class="cents">99</span> €', "1.024,99 €"),
        ('<span class="price">$24<span class="cents">.99</span></span>', "$24.99"),
        ('<span class="price"><span class="whole">24.</span><span class="fraction">99</span></span>', "24.99"),
        ("<div class=price><div>$</div><div>24</div><div class=price-cents>99</div></div>", "$24.99"),
        ('<p class="price"><span class="sr-only">Was</span><span>$64</span></p>', "Was $64"),
        ('$64<span role="img" aria-label="4.5 out of 5 stars">★★★★☆</span>', "$64 4.5 out of 5 stars"),
        ("about $10<sup>12</sup>", "about $10^12^"),
    ],
)
def test_a_price_reads_as_it_looks(html, markdown):
    assert written(f"<div>{html}</div>") == markdown


@pytest.mark.parametrize(
    "box",
    [
        "<aside><p>$319</p><p>In stock</p></aside>",
        "<div class=product-sidebar><b>$319</b><p>In stock</p><button class=add-to-cart>Add</button></div>",
        "<div class=col-4><div><span itemprop=price>$319</span></div><p>In stock</p></div>",
        "<div class=x1><div>$319</div><div>In stock</div><button>Add to bag</button></div>",
    ],
)
@pytest.mark.parametrize("layout", ["<main>{0}{1}</main>", "<main>{0}</main>{1}", "<div>{1}{0}</div>"])
def test_a_product_keeps_its_price_and_stock(layout, box):
    markdown = read(layout.format(f"<article><h1>Tent</h1>{STORY}</article>", box)).markdown
    assert "$319" in markdown
    assert "In stock" in markdown


@pytest.mark.parametrize(
    ("yes", "no", "cells"),
    [
        ('<svg role="img" aria-label="Yes"></svg>', "<svg><title>No</title></svg>", "Yes | No"),
        ('<img src="a.png" alt="Included">', '<span title="Not included"></span>', "Included | Not included"),
        ('<i class="fa fa-check"></i>', '<i class="fa fa-times"></i>', "✓ | ✗"),
        ('<svg class="lucide lucide-check translate-x-1"></svg>', '<svg class="lucide lucide-x"></svg>', "✓ | ✗"),
        ('<svg><use xlink:href="#icon-tick"/></svg>', '<img src="/i/cross.svg" alt="">', "✓ | ✗"),
        ('<span class="material-icons">check</span>', '<span class="material-icons">close</span>', "✓ | ✗"),
        ("<input type=checkbox checked disabled>", "<input type=checkbox disabled>", "[x] | [ ]"),
        ('<span aria-hidden="true">●</span><span class="sr-only">Yes</span>', "—", "Yes | —"),
    ],
)
def test_an_icon_that_is_a_cells_value_is_named(yes, no, cells):
    table = f"<table><tr><th>Feature<th>Team<th>Free<tr><td>Audit <i class='fa fa-check'></i><td>{yes}<td>{no}</table>"
    assert written(table).endswith(f"| Audit | {cells} |")


@pytest.mark.parametrize(
    ("items", "markdown"),
    [
        (
            "<li><p><input type=checkbox checked disabled> A</p><li><p><input type=checkbox disabled> B",
            "- [x] A\n- [ ] B",
        ),
        ("<li><input type=checkbox checked> A<li><input type=checkbox> B", "- [x] A\n- [ ] B"),
        ("<li data-checked=true><p>A</p><li data-checked=false><p>B</p>", "- [x] A\n- [ ] B"),
        ("<li class='task done'>A<li class='task checked'>B<li class=task>C", "- [x] A\n- [x] B\n- [ ] C"),
        ("<li><i class='bi bi-check'></i>A<li><i class='bi bi-x'></i>B", "- ✓ A\n- ✗ B"),
        ("<li><i class='bi bi-check'></i>A<li><i class='bi bi-check'></i>B", "- A\n- B"),
    ],
)
def test_ticks_in_a_list_are_kept(items, markdown):
    assert written(f"<ul>{items}</ul>") == markdown


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ('480<a href="#fn1" role="doc-noteref"><sup>1</sup></a>', "480[1]"),
        ('480<sup class="reference"><a href="#cite_note-1"><span>[</span>1<span>]</span></a></sup>', "480[1]"),
        ('480<a href="#_ftn1">1</a>', "480[1]"),
        ('480<a class="footnote-anchor" href="https://example.com/doc/#footnote-1">1</a>', "480[1]"),
        ('480<span class="ref"><a href="#n1">1</a></span>', "480[1]"),
        ('480<sup><a href="#a">1</a>,<a href="#b">2</a></sup>', "480[1],[2]"),
        ('480<button class="footnote-button">1</button>', "480[1]"),
        ('480<span class="sidenote">Children excluded.</span> in all', "480 [note: Children excluded.] in all"),
        ('see step <a href="#step-3">3</a> (<a href="#f2">2</a>)', "see step 3 (2)"),
    ],
)
def test_a_note_mark_is_not_a_digit_of_the_text(html, markdown):
    assert written(f"<p>{html}</p>") == markdown


@pytest.mark.parametrize(
    "notes",
    [
        '<footer><ol><li id="n1">Dredging excluded. <a href="#r1">↩︎</a></ol></footer>',
        '<aside role="doc-endnotes"><p>Dredging excluded.</p></aside>',
        '<div class="post-footer"><p><a name="n1"></a>Dredging excluded.</p></div>',
        '<div class="footnotes-footer"><p>Dredging excluded.</p></div>',
    ],
)
@pytest.mark.parametrize("layout", ["<article>{0}{1}</article>", "<main>{0}</main>{1}"])
def test_notes_are_kept_wherever_they_stand(layout, notes):
    markdown = read(layout.format(f'{STORY}<p>Four million.<sup><a href="#n1" id="r1">1</a></sup></p>', notes)).markdown
    assert markdown.endswith("Dredging excluded.")


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ('<div style="display:flex"><span>Fair 2027</span><span>12 June</span></div>', "Fair 2027 12 June"),
        ("<div><b>Fair 2027</b><time>12 June</time></div>", "Fair 2027 12 June"),
        ("<div><span>Fair 2027</span><span>12 June</span></div>", "Fair 2027 12 June"),
        ("<div><span class=label>status</span><!-- --><span class=value>open</span></div>", "status open"),
        ('<p>Inbox<span class="badge">4</span></p>', "Inbox 4"),
        ('<p><span class="block">Quay</span>north side</p>', "Quay north side"),
        ('<p><span class="dropcap">T</span><span class="rest">ides</span></p>', "Tides"),
        ('<p><span class="c1">Har</span><span class="c2">bour 20</span><span class="c1">27</span></p>', "Harbour 2027"),
        ("<p>un<b>believ</b><i>able</i></p>", "unbelievable"),
        ('<h2>Java<span class="accent">Script</span></h2>', "## JavaScript"),
        ('<div>get<span class="highlight">Element</span>ById</div>', "getElementById"),
        ('<p style="white-space:pre-line">One\nTwo</p>', "One\nTwo"),
    ],
)
def test_fields_are_kept_apart_and_words_whole(html, markdown):
    assert written(html) == markdown
