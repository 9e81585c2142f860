import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from searchport.passages.chunks import chunks, passage_at
from searchport.passages.cutting import CHARS_PER_WORD
from searchport.passages.placement import MAX_HEADINGS
from searchport.passages.types import Source
from searchport.util.text import word_count

URL = "https://a.example/page"


def split(markdown, max_words=200, **fields):
    return chunks(Source(URL, markdown=markdown, **fields), max_words)


def texts(markdown, max_words=200):
    return [passage.text for passage in split(markdown, max_words)]


def paths(markdown):
    return [passage.section_path for passage in split(markdown)]


def test_passages_carry_the_path_of_their_headings():
    page = "Lead.\n\n# Guide\n\nOne.\n\n### Deep\nTwo.\n\n## Next ##\n\nThree.\n\n# C#\n\nFour."
    assert paths(page) == [(), ("Guide",), ("Guide", "Deep"), ("Guide", "Next"), ("C#",)]


def test_underlined_headings_count_and_rules_do_not():
    assert paths("Guide\n=====\nPart\n----\nOne.\n\n---\n\n- item\n---\n") == [("Guide", "Part")]
    assert paths("---\ntitle: x\ndate: y\n---\n\nBody.") == [()]


def test_a_path_is_plain_and_short_while_the_text_keeps_the_headings_marks():
    heading = "## **Use** `run`[¶](https://example.com/#run)"
    [passage] = split(f"{heading}\n\nBody.")
    assert (passage.section_path, passage.text) == (("Use run",), "## **Use** `run`¶\n\nBody.")
    assert all(len(title) <= 120 for [title] in paths("# " + "long " * 900))


def test_a_heading_with_nothing_under_it_survives():
    assert texts("# A\n\n## B\n\n## C\n\nText.\n\n## D") == ["# A\n\n## B", "## C\n\nText.", "## D"]


def test_a_heading_is_not_left_alone_above_a_full_paragraph():
    sentence = "One two three four five."
    assert texts(f"# Title\n\n{sentence} {sentence}", 10) == [f"# Title\n\n{sentence}", sentence]


@pytest.mark.parametrize(
    "code",
    [
        "```sh\n# comment\n\n\nls\n```",
        "~~~\n```\n# comment\n~~~",
        "````md\n```\n# comment\n```\n````",
        "- ```sh\n  # comment\n  ```",
        "```\n    ```\n# comment\n```",
    ],
)
def test_a_hash_inside_a_fence_is_no_heading(code):
    assert texts(f"{code}\n# Real\nText.") == [code, "# Real\n\nText."]


def test_inline_code_opens_no_fence():
    assert paths("```a``` b\n\n# Real") == [(), ("Real",)]


def test_windows_line_ends_give_the_same_passages():
    page = "Title\n===\n\n```\n# x\n```\n\n## Part\n\nText."
    assert texts(page.replace("\n", "\r\n")) == texts(page)
    assert paths(page.replace("\n", "\r\n")) == paths(page)


def test_code_that_fits_stays_whole():
    code = "```py\ndef f():\n\n    return 1\n```"
    assert texts(f"Some words come first here.\n\n{code}", 8)[1] == code


@pytest.mark.parametrize("ending", ["\n```", ""])
def test_long_code_is_cut_between_lines_and_fenced_again(ending):
    lines = [f"    x{number} = f({number})" for number in range(60)]
    parts = [text.split("\n") for text in texts("```py\n" + "\n".join(lines) + ending, 30)]
    assert {(part[0], part[-1]) for part in parts} == {("```py", "```")}
    assert [line for part in parts for line in part[1:-1]] == lines


def test_a_long_table_is_cut_between_rows_and_repeats_its_header():
    header, rows = ["| Name | Note |", "|-|-:|"], [f"| n{number} | One. Two. |" for number in range(40)]
    parts = [text.split("\n") for text in texts("\n".join(header + rows), 40)]
    assert len(parts) > 1
    assert all(part[:2] == header for part in parts)
    assert [row for part in parts for row in part[2:]] == rows


def test_every_part_of_a_row_that_is_too_long_has_the_header():
    header = "| a | b |\n|-|-|"
    parts = texts(f"{header}\n| x | {'word ' * 30}|\n| y | z |", 20)
    assert len(parts) > 2
    assert all(part.startswith(header) for part in parts)


def test_a_table_that_marks_no_header_uses_its_first_row():
    rows = "\n".join(f"| n{number} | {number} |" for number in range(20))
    assert all(text.startswith("| Name | Size |") for text in texts(f"| | |\n|-|-|\n| Name | Size |\n{rows}", 40))


@pytest.mark.parametrize(
    "entry", ["- **--flag{0}**\n  {1}\n", "--flag{0}\n\n{1}\n\n", "mod.call{0}(a, b=1)\n\n{1}\n\n"]
)
@pytest.mark.parametrize("max_words", [20, 33, 50])
def test_a_term_stays_with_every_part_of_its_definition(entry, max_words):
    page = "".join(entry.format(number, f"Does thing{number} to it. " * (1 + number % 7)) for number in range(10, 40))
    for text in texts(page, max_words):
        terms = set(re.findall(r"(?:flag|call)(\d+)", text))
        assert terms == set(re.findall(r"thing(\d+)", text))


def test_a_definition_inside_a_quotation_starts_with_its_words():
    assert texts("> - **cancel()**\n>\n>   Stops the call.") == ["> - **cancel()**\n>   Stops the call."]


def test_link_targets_are_dropped_but_not_from_code():
    page = 'See [the [old] guide](https://b.example/a_(b) "Title"), [![logo](x.png)](y) and `a[0](x)`.'
    assert texts(page) == ["See the [old] guide, logo and `a[0](x)`."]


def test_an_offset_is_where_the_passage_starts_however_many_links_come_before():
    page = " ".join(f"Sentence{number} has [a link](https://b.example/{number}) in it." for number in range(30))
    passages = split(page, 20)
    assert len(passages) > 5
    assert all(page[passage.offset :].startswith(passage.text.split()[0] + " ") for passage in passages)


def test_a_link_has_the_nearest_anchor_above():
    page = "Lead.\n\n# One\n\nFirst.\n\n# Two\n\nSecond."
    anchors = {"one": page.index("# One"), "two words": page.index("# Two")}
    assert [passage.link for passage in split(page, anchors=anchors)] == [URL, f"{URL}#one", f"{URL}#two%20words"]


def test_a_pdfs_passages_keep_to_one_page_and_name_it():
    page = "<!-- Page 7 -->\n\nFirst.\n\n<!-- Page 8 -->\n\nSecond."
    passages = split(page, page_starts={7: 0, 8: page.index("<!-- Page 8")})
    found = [(passage.text, passage.page, passage.link) for passage in passages]
    assert found == [("First.", 7, f"{URL}#page=7"), ("Second.", 8, f"{URL}#page=8")]


def test_loose_texts_come_first_and_have_no_offset():
    assert [(each.text, each.offset) for each in split("Page.", loose=("Snippet.",))] == [
        ("Snippet.", None),
        ("Page.", 0),
    ]


def test_any_stretch_can_be_made_a_passage():
    passage = passage_at(Source(URL, markdown="One. [Two](x).\n", anchors={"a": 2}), 5, 15, ("Part",))
    assert (passage.text, passage.offset, passage.link) == ("Two.", 5, f"{URL}#a")


def test_a_long_list_is_cut_between_items():
    items = [f"- Item {number}. It has\n  two lines." for number in range(20)]
    assert all(text.startswith("- Item") and text.endswith("lines.") for text in texts("\n".join(items), 25))


def test_a_long_paragraph_is_cut_evenly_between_sentences():
    parts = texts("John F. Doe wrote this, e.g. on a wet day. " * 22)
    assert list(map(word_count, parts)) == [110, 110]
    assert all(part.endswith("day.") for part in parts)


def test_chinese_is_cut_between_sentences():
    assert texts("今天天气很好。" * 4, 8) == ["今天天气很好。" * 2] * 2


def test_ids_are_unique_and_outlast_an_edit_elsewhere():
    page = "# A\n\nSame.\n\n# B\n\nSame.\n\n# B\n\nSame."
    before = [passage.id for passage in split(page)]
    after = [passage.id for passage in split("New lead.\n\n" + page.replace("Same", "Changed", 1))]
    assert len(set(before)) == 3
    assert after[2:] == before[1:]
    assert before[0] not in after


def test_a_flood_of_headings_keeps_its_text_in_a_bounded_number_of_passages():
    passages = split("".join(f"# a{number}\n" for number in range(MAX_HEADINGS + 1000)))
    assert len(passages) < MAX_HEADINGS + 20
    assert passages[-1].section_path == ()
    assert sum(passage.text.count("a") for passage in passages) == MAX_HEADINGS + 1000


def test_a_blank_page_has_no_passages():
    assert split("") == split(" \n\n\t") == []


FRAGMENTS = ["\n", "\n\n", " ", "    ", "# ", "## ", "```", "\n```\n", "~~~", "- ", "1. ", "\n===\n", "\n---\n", ". "]
FRAGMENTS += [
    "\n| a | b |\n|-|-|\n",
    "|",
    "| c | d |\n",
    "word ",
    "Two words ",
    "汉字字",
    "。",
    "ก" * 70,
    "\r",
    "\u3000",
]
PAGES = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=4), min_size=10, max_size=120).map("".join)


@settings(max_examples=300)
@given(PAGES, st.integers(1, 40))
def test_every_character_survives_in_order_and_within_the_limits(page, max_words):
    passages = split(page, max_words)
    kept = iter("".join(passage.text for passage in passages))
    assert all(character in kept for character in "".join(page.split()))
    assert len({passage.id for passage in passages}) == len(passages)
    for passage in passages:
        assert 0 < word_count(passage.text) <= max_words
        assert len(passage.text) <= max_words * CHARS_PER_WORD


@pytest.mark.parametrize("unit", ["a", "a ", "ก", "字", " ", "\n ", "`", "|", "-", "#", "[a](", ". ", "a\n", "|-\n"])
def test_a_huge_run_of_one_thing_is_cut_to_size(unit):
    page = "x" + unit * 100_000 + "x"
    parts = texts(page)
    assert max(map(len, parts)) <= 200 * CHARS_PER_WORD
    assert sum(len("".join(part.split())) for part in parts) >= len("".join(page.split()))
