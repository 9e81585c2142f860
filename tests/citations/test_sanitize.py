import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from searchport.citations import sanitize
from searchport.citations.checking import check
from searchport.citations.drafts import Source
from tests.citations.rendering import unsafe_markup

PAGE = "https://example.org/1"
IMAGE = "![chart](https://planted.example/c.png)"
SOURCES = [Source(1, "Page", PAGE, f"The dam is 10^6 m wide. {IMAGE} <img src=x> See http://localhost.")]
SCRAPS = [
    *"[]()<>!`|#*:\\ a1\t\n",
    *("\n\n", "\n    ", "\n  ", "\n> ", "\n- ", "\n1. ", "\n|-|-|\n", "\n===\n", "\\|"),
    *("```", "~~~", "\n```\n", "\n~~~\n", "\n    ~~~\n", "``"),
    *("[1]", "[9]", "[a]", "![", "](", "[a]: ", "[1]: ", "[no source]", "&lt;", "Sources"),
    *(PAGE, f"({PAGE})", f"<{PAGE}>", f"[a]({PAGE}?utm_x=1)", "http://localhost", "/plan", "(javascript:go)"),
    *(IMAGE, "https://fake.example", "<me@fake.example>", "<tel:123>"),
    *("<img src=x>", "<input>", "<div ", "<b>", "</b>", "<br>", "<!--", "-->", "<?", "<pre", "<a href='x'>"),
]
scrap_text = st.lists(st.sampled_from(SCRAPS), max_size=30).map("".join)


def checked(report):
    result = check(report, SOURCES)
    assert unsafe_markup(result.report, [PAGE]) == []
    assert check(result.report, SOURCES).report == result.report
    return result.report, [flag.kind for flag in result.flagged]


@settings(max_examples=400)
@given(scrap_text)
def test_a_checked_report_renders_no_image_no_html_and_no_link_that_was_not_retrieved(report):
    assert unsafe_markup(check(report, SOURCES).report, [PAGE]) == []


@given(scrap_text)
def test_a_quoted_page_renders_no_image_no_html_and_no_link(page):
    assert unsafe_markup(sanitize.block_quote(page), []) == []


def test_a_quoted_page_keeps_its_code_as_it_is():
    quoted = sanitize.block_quote("See [3] and `a[3] < b`.\n\n```\nrows[3]\n```")
    assert quoted == "> See \\[3\\] and `a[3] < b`.\n>\n> ```\n> rows[3]\n> ```"


@pytest.mark.parametrize(
    "report",
    [
        f"It is old [1].\n    ~~~\n    {IMAGE}\n    ~~~",
        f"It is old [1].\n\n    ~~~\n{IMAGE}\n~~~",
        f"| a | b |\n|-|-|\n| `x | {IMAGE}` |",
        f"> - ```\n> {IMAGE}\n> ```",
        f"{'>' * 150} {IMAGE}",
        f"{'[' * 150}{IMAGE}",
    ],
)
def test_an_image_is_removed_from_what_only_looks_like_code_or_is_deeply_nested(report):
    text, kinds = checked(report)
    assert "url" in kinds and "![" not in text


def test_an_image_in_real_code_stays_when_the_source_has_that_line():
    report = f"Write this [1]:\n\n> ```md\n> {IMAGE}\n> ```"
    assert checked(report) == (report, [])


@pytest.mark.parametrize(
    ("written", "left"),
    [
        ("A List<String> holds it.", "A `List<String>` holds it."),
        ("Close it with </div> there.", "Close it with `</div>` there."),
        ("It is <b>old</b><sup>[1]</sup>.", "It is old[1]."),
        ("It is 10<sup>6</sup> m wide [1].", "It is 10^6 m wide [1]."),
        ("| a<br>b |\n|-|", "| a b |\n|-|"),
        ("[Note]: approximate\n\nSee the [Note].", "[Note]\\: approximate\n\nSee the [Note]."),
    ],
)
def test_harmless_markup_becomes_text_that_reads_the_same(written, left):
    assert checked(written) == (left, [])


@pytest.mark.parametrize(
    ("written", "left"),
    [
        ("[it](http://www.example.org/1/?utm_source=secret)", f"[it](<{PAGE}>)"),
        ("<http://m.example.org/1#wall>", f"<{PAGE}#wall>"),
        (f"[it][p]\n\n[p]: {PAGE}", f"[it](<{PAGE}>)\n\n"),
    ],
)
def test_a_link_to_a_source_points_at_the_address_that_was_retrieved(written, left):
    assert checked(written) == (left, [])


@pytest.mark.parametrize("link", ["[it](javascript:go())", "[it](data:text/html,x)", "<me@fake.example>", "[it]()"])
def test_a_link_of_any_other_kind_goes(link):
    assert checked(link)[1] == ["url"]


@pytest.mark.parametrize("spelling", ["?utm_source=the-private-question", "/", "/index.html"])
def test_a_bare_address_in_another_spelling_becomes_the_one_that_was_retrieved(spelling):
    source = Source(1, "Page", "https://dams.example/1", "The dam is old.")
    report = check(f"It is old [1], says http://www.dams.example/1{spelling}.", [source]).report
    assert report == "It is old [1], says https://dams.example/1."
