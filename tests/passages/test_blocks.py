import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from searchport.passages.blocks import Heading, excerpts, headings

BLOCKS = [
    "# One",
    "### Three ###",
    "Under\n===",
    "Lined\n---",
    "---",
    "Plain text.",
    "\\# escaped",
    "#hashtag",
    "Code:\n\n    # indented",
    "```sh\n# comment\n\n## another\n```",
    "~~~\n```\n# comment\n~~~",
    "````\n```\n# comment\n```\n````",
    "- ```\n  # comment\n  ```",
    "1. Step\n\n   ```\n   # comment\n   ```",
    "> ```\n> # comment\n> ```",
    "```a``` b",
    "| # | b |\n|---|---|\n| # x | y |",
]


@given(st.lists(st.sampled_from(BLOCKS), max_size=12).map("\n\n".join))
def test_the_headings_are_those_that_a_commonmark_parser_finds(page):
    tokens = MarkdownIt().enable("table").parse(page)
    expected = [(int(token.tag[1]), token.map[0]) for token in tokens if token.type == "heading_open"]
    assert [(heading.level, page.count("\n", 0, heading.offset)) for heading in headings(page)] == expected


def test_only_the_first_headings_can_be_asked_for():
    assert [heading.title for heading in headings("# a\n# b\n# c", 2)] == ["a", "b"]


def test_a_title_is_plain():
    assert headings("Lead.\r\n\r\n## [`a_b`](x) and \\*c ¶") == [Heading(2, "a_b and *c", 9)]


@pytest.mark.parametrize(("head", "tail"), [("| a | b |\n|-|-|\n", ""), ("```csv\n", "```")])
def test_an_excerpt_from_inside_a_table_or_code_keeps_its_top_and_its_headings(head, tail):
    page = f"# Old\n\n# Data\n\n## Rows\n\n{head}" + "".join(f"| {n} | x |\n" for n in range(100)) + tail
    start, end = page.index("| 50 "), page.index("| 52 ")
    [excerpt] = excerpts(page, [(start, end)])
    assert [heading.title for heading in excerpt.headings_above] == ["Data", "Rows"]
    assert [block.text for block in excerpt.blocks] == [f"{head}| 50 | x |\n| 51 | x |"]
