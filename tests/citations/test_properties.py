from hypothesis import given
from hypothesis import strategies as st

from searchport.citations.checking import check
from searchport.citations.drafts import Source

SENTENCES = [
    "The mill ground {} tonnes of rye",
    "Prices rose by {}% in the spring",
    'The mayor promised "a bridge with {} lamps"',
    "Die Fähre beförderte {} Fahrgäste",
    "Der Wirt sprach von „{} nassen Tagen“",
    "该厂生产了{}万台水泵",
    "駅長は「乗客は{}人でした」と述べた",
]
LAYOUTS = ["{} [{}]. ", "{}.[{}] ", "{}【{}】。", "\n- {} [{}]\n\n", "\n| {} | [^{}] |\n\n", "{} (Source {}).\n\n"]
PLANTS = {
    "citation": ["It is so [40]", "It is so 【7】"],
    "url": ["See https://fake.example/a", "See [this](http://fake.example)", "See ![it](https://example.org/1)"],
    "quotation": ['He said "the mill burned down"', "他说“工厂已经关闭”"],
    "figure": ["It cost 77,777", "It fell 0.5%", "共有9999人"],
}
SCRAPS = [
    *'[]()<>!`"“”|#>*:.\n\\ a19',
    "\n\n",
    "```",
    "[1]",
    "[9]",
    "https://fake.example",
    "<img src=x>",
    "<input>",
    "http://localhost",
    "Sources",
    "Okafor et al.",
    "a@b.org",
    "10.1000/a",
    " forty km",
    "- ",
]


@st.composite
def faithful(draw):
    """Sources that share no figure, and a report of their sentences."""
    numbers = draw(st.lists(st.integers(10, 999), min_size=2, max_size=6, unique=True))
    texts = [draw(st.sampled_from(SENTENCES)).format(number) for number in numbers]
    sources = [Source(n, "Page", f"https://example.org/{n}", f"{text}.") for n, text in enumerate(texts, 1)]
    return sources, [draw(st.sampled_from(LAYOUTS)).format(source.text[:-1], source.n) for source in sources]


@given(faithful())
def test_a_report_made_of_the_sources_sentences_passes_unchanged(case):
    sources, parts = case
    result = check("".join(parts), sources)
    assert (result.report, result.flagged, result.cited) == ("".join(parts), [], [each.n for each in sources])


@given(faithful(), st.sampled_from(sorted(PLANTS)), st.sampled_from(LAYOUTS), st.data())
def test_whatever_is_planted_is_caught(case, kind, layout, data):
    sources, parts = case
    plant = data.draw(st.sampled_from(PLANTS[kind]))
    parts.insert(data.draw(st.integers(0, len(parts))), layout.format(plant, 1))
    result = check("".join(parts), sources)
    assert [flag.kind for flag in result.flagged] == [kind]
    assert result.report != "".join(parts)


@given(faithful(), st.sampled_from(LAYOUTS))
def test_a_sentence_cited_to_the_wrong_source_is_caught(case, layout):
    sources, parts = case
    result = check("".join([layout.format(sources[0].text[:-1], 2), *parts]), sources)
    assert "figure" in [flag.kind for flag in result.flagged]


@given(st.lists(st.sampled_from(SCRAPS), max_size=40).map("".join))
def test_checking_a_checked_report_changes_nothing(report):
    sources = [Source(1, "Page", "https://example.org/1", "Nothing at http://localhost.")]
    once = check(report, sources).report
    assert "https://fake" not in once
    assert check(once, sources).report == once
