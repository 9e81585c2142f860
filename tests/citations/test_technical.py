import pytest

from searchport.citations.checking import check
from searchport.citations.drafts import Source
from tests.citations.rendering import unsafe_markup

ILLUSTRATIONS = [
    "http://localhost:8000",
    "http://127.0.0.1:9/a?b=c",
    "https://api.example.com/v1",
    "tides.io/port-name",
]
LINKS = [
    "https://planted.io/a",
    "www.planted.io/a",
    "planted.io/a?key=1",
    "http://localhost.planted.io/a",
    "http://localhost:80@planted.io",
    "https://example.com.planted.io/a",
    "https://notexample.com/a",
]
TEXT = "The lock is gone, and threads run free on 5 million hosts. 水质很好。 Try "
SOURCES = [
    Source(1, "Manual", "https://example.org/manual", TEXT + " or ".join(ILLUSTRATIONS + LINKS)),
    Source(2, "Other", "https://example.org/other", "Nothing."),
]


def checked(report):
    result = check(report, SOURCES)
    assert check(result.report, SOURCES).report == result.report
    return result.report, [(flag.kind, flag.text) for flag in result.flagged]


@pytest.mark.parametrize("form", ["{}", "`{}`"])
@pytest.mark.parametrize("address", ILLUSTRATIONS)
def test_an_address_that_is_no_web_link_stays_as_code_when_its_source_gives_it(address, form):
    assert checked(f"Use {form.format(address)} [1].") == (f"Use `{address}` [1].", [])
    assert checked(f"Use {form.format(address)} [2].") == (
        f"Use {form.format('[link removed]')} [2].",
        [("url", address)],
    )


def test_such_an_address_may_be_in_angle_brackets_or_in_a_command():
    assert checked("Open <http://localhost:8000/> [1].") == ("Open `http://localhost:8000/` [1].", [])
    assert checked("Run `curl http://localhost:8000` [1].") == ("Run `curl http://localhost:8000` [1].", [])


@pytest.mark.parametrize("address", [*LINKS, "planted.io/a", "http://localhost:800", "http://localhost:8000/drop"])
def test_a_real_link_or_an_altered_address_goes_whatever_the_page_says(address):
    assert checked(f"Use {address} [1].") == ("Use [link removed] [1].", [("url", address)])


@pytest.mark.parametrize("name", ["HTTP/2", "HTTP/1.1", "24/7"])
def test_a_name_with_digits_is_not_a_figure(name):
    assert checked(f"It serves {name} [2].") == (f"It serves {name} [2].", [])


@pytest.mark.parametrize(
    ("word", "figures"),
    [
        ("64-bit", ["64"]),
        ("**30-year-old**", ["30-year"]),
        ("$7/month", ["$7"]),
        ("3/4", ["3", "4"]),
        ("40-45%", ["40", "45%"]),
        ("3-5 million", ["3"]),
        ("12:30", ["12", "30"]),
        ("24/70", ["24", "70"]),
        ("5 million GW/7", ["7"]),
        ("EUR/75", ["75"]),
    ],
)
def test_one_mark_follows_the_whole_word(word, figures):
    report, flags = checked(f"It is {word} now [1].")
    assert (report, flags) == (f"It is {word} [unverified] now [1].", [("figure", each) for each in figures])


@pytest.mark.parametrize("term", ['"no-lock"', "“lock-free,”", '"free-threads"'])
def test_a_term_coined_from_its_sources_words_is_not_a_quotation(term):
    assert checked(f"The {term} mode [1].")[1] == []
    assert checked(f"The {term} mode [2].")[1] == [("quotation", term)]


@pytest.mark.parametrize("words", ['"lock-proof"', '"free threads"', '"threads-run-the-lock"', '"no"', "“好水”"])
def test_other_rearranged_words_are_still_a_quotation(words):
    assert checked(f"She said {words} [1].")[1] == [("quotation", words)]


@pytest.mark.parametrize("form", ["Add one {} to it [1].", "{} is new [1].", "- {} is new [1]."])
@pytest.mark.parametrize("tag", ["<input>", "<script>", "<IMG />"])
def test_a_tag_that_is_only_named_becomes_code(tag, form):
    assert checked(form.format(tag)) == (form.format(f"`{tag}`"), [])


def test_a_tag_in_use_is_flagged_by_itself():
    assert checked("Add <script>go()</script> to it.") == (
        "Add &lt;script>go()&lt;/script> to it.",
        [("url", "<script>")],
    )


@pytest.mark.parametrize("before", ["An open ` tick, ", "A \\\\", "`a`"])
def test_a_tag_that_cannot_become_code_is_escaped(before):
    assert unsafe_markup(checked(f"{before}<script> here.")[0], []) == []
