import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from searchport.util.markdown import from_markdown, without_links

CODE = "# comment\nhandlers[name](request)\n- 2**a**b"


def indented(prefix, text):
    return "\n".join(prefix + line for line in text.split("\n"))


@pytest.mark.parametrize(
    "block",
    [
        f"```python\n{CODE}\n```",
        f"~~~\n{CODE}\n~~~",
        f"```\n{CODE}\n`````",
        indented("> ", f"```\n{CODE}\n```"),
        indented("> ", f"```\n{CODE}"),
        "1. ```sh\n" + indented("   ", f"{CODE}\n```"),
    ],
)
def test_a_code_block_loses_only_its_fences(block):
    markdown = f"[Before](/a)\n\n{block}\n\n**[After](/b)**"
    assert from_markdown(markdown) == f"Before\n\n{CODE}\n\nAfter"
    assert without_links(markdown) == f"Before\n\n{block}\n\n**After**"


@pytest.mark.parametrize("inner", ["```", "~~~~", "```` info", "    ````", "> ````"])
def test_only_its_own_fence_closes_a_block(inner):
    assert from_markdown(f"````\n{inner}\n{CODE}\n````\n[x](y)") == f"{inner}\n{CODE}\nx"


def test_a_block_that_is_cut_off_stays_code_to_the_end():
    assert from_markdown(f"## Use\n```\n{CODE}") == f"Use\n{CODE}"


def test_indented_lines_are_code_after_a_paragraph_but_not_after_a_list_item():
    assert without_links("Run:\n\n    f[0](x)\n\n[a](b)") == "Run:\n\n    f[0](x)\n\na"
    assert without_links("- Item\n\n    [a](b)") == "- Item\n\n    a"


@pytest.mark.parametrize(
    ("markdown", "plain"),
    [
        ("[Call `f[0](x)`](/f)", "Call f[0](x)"),
        ("`` a`[b](c) `` and ` alone", "a`[b](c) and ` alone"),
        ("- a ` here\n- [b](c) ` there", "a ` here\nb ` there"),
        ("[![Badge](https://i.example/b.svg)](https://a.example)", "Badge"),
        ('[Tide](https://w.example/Tide_(sea) "A title") [x](<a b>)', "Tide x"),
        (r"[\[1\]](#note) [[2]](#note)", "[1] [2]"),
        ("> - ## Deep", "Deep"),
        ("\\# no heading\n\\``` no fence", "# no heading\n``` no fence"),
        ("| a | b |\n|---|---|\n| x \\| y | z |", "| a | b |\n\n| x | y | z |"),
        (r"2**a**b, f(**kwargs, **more), a ## b, C:\*.txt", r"2**a**b, f(**kwargs, **more), a ## b, C:\*.txt"),
    ],
)
def test_marks_go_and_text_that_only_looks_like_them_stays(markdown, plain):
    assert from_markdown(markdown) == plain


LINES = ["```", "````", "~~~", "```py", "~~~ a`b", "", "text", "[a](b)", "`[c](d)`", "`` [e](f)` ``", "![g](h) [i](j)"]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(LINES), max_size=10), st.sampled_from(["", "> "]))
def test_code_and_links_are_where_markdown_it_finds_them(lines, prefix):
    def code_and_links(markdown):
        blocks = MarkdownIt().parse(markdown)
        tokens = [*blocks, *(child for block in blocks for child in block.children or ())]
        code = [token.content for token in tokens if token.type in ("fence", "code_inline")]
        return code, [token for token in tokens if token.type in ("link_open", "image")]

    markdown = indented(prefix, "\n".join(lines))
    assert code_and_links(without_links(markdown)) == (code_and_links(markdown)[0], [])


def test_a_thousand_fences_that_never_close_are_one_block():
    fences = "".join("`" * length + "\n" for length in range(1002, 3, -1))
    assert from_markdown(f"Notes\n{'`' * 1003}\n{fences}End") == f"Notes\n{fences}End"
