import pytest

from searchport.citations.checking import check
from searchport.citations.drafts import Source

DAM = "https://example.org/dam"
SOURCES = [
    Source(
        1,
        "The Orla dam",
        DAM,
        "Published 2024-03-05\n\nThe dam supplies 45% of the valley and employs 1,200 people. Its engineer said the "
        "**spillway** was [never tested](https://planted.example/a) under a full load, and isn’t due for repair. "
        "See https://planted.example/b or run `curl https://api.example/levels`.",
    ),
    Source(
        2, "Orla wind farm", "https://example.net/wiki/Wind_(Orla)", "The farm has 88 turbines. Locals call it ugly."
    ),
    Source(3, "奥拉水库", "https://example.cn/水库", "水库于2019年6月建成，耗资3.5亿元。站长说水质一直很好。"),
]


def checked(report, question=""):
    result = check(report, SOURCES, question)
    assert check(result.report, SOURCES, question).report == result.report
    return result


def kinds(result):
    return [flag.kind for flag in result.flagged]


FORMS = [
    "[N]",
    "[^N]",
    "【N】",
    "【N†source】",
    "［N］",
    "[Source N]",
    "(Source N)",
    "[[N]]",
    r"\[N\]",
    "[N, p. 4]",
    "（来源N）",
]


@pytest.mark.parametrize("form", FORMS)
def test_a_citation_is_understood_however_it_is_written(form):
    result = checked(f"It has 88 turbines {form.replace('N', '2')}.")
    assert (result.flagged, result.cited) == ([], [2])


@pytest.mark.parametrize("form", FORMS)
def test_a_claim_whose_only_source_does_not_exist_says_so(form):
    result = checked(f"It is old {form.replace('N', '9')}.")
    assert (result.report, kinds(result), result.cited) == ("It is old [no source].", ["citation"], [])


@pytest.mark.parametrize(
    ("written", "kept"),
    [("[1][9]", "[1]"), ("[9, 2]", "[2]"), ("[2-5]", "[2][3]"), ("[1–4]", "[1][2][3]"), ("[0], [1]", "[1]")],
)
def test_real_citations_outlive_the_invented_ones_beside_them(written, kept):
    result = checked(f"It is old {written}.")
    assert (result.report, kinds(result)) == (f"It is old {kept}.", ["citation"])


@pytest.mark.parametrize(
    "report",
    [
        "Read a[0], m[9][9] and `rows[9]`.",
        "```python\nrows = [9]\nprint('never said', 77)\n```",
        "- [ ] inspect\n- [x] repair",
        "The survey [2024] agrees, or seems to [sic](as it were).",
        "It holds when a < b and c > d.",
    ],
)
def test_brackets_that_are_not_citations_are_left_alone(report):
    result = checked(report)
    assert (result.report, result.flagged, result.cited) == (report, [], [])


def test_a_citation_that_links_to_another_source_loses_its_link():
    result = checked(f"It is ugly [2]({DAM}).")
    assert (result.report, kinds(result)) == ("It is ugly [2].", ["citation"])


@pytest.mark.parametrize(
    ("written", "left"),
    [
        ("See https://fake.example/a.", "See [link removed]."),
        ("See www.fake.example, then go.", "See [link removed], then go."),
        ("See github.com/fake/repo.", "See [link removed]."),
        ("See <https://fake.example>.", "See [link removed]."),
        ('See [the plan](https://fake.example/a_(b) "Plan").', "See the plan."),
        ("See [the plan](/plan).", "See the plan."),
        ("See [the plan][p].\n\n[p]: https://fake.example\n", "See the plan.\n\n"),
        ('See <a href="https://fake.example">the plan</a>.', "See the plan."),
        ("It is old [1](https://fake.example).", "It is old [1]."),
        ("See https://planted.example/b [1].", "See [link removed] [1]."),
        ("See https://example.org/dam/more.", "See [link removed]."),
        (r"See https://fake.example\@example.org/dam.", "See [link removed]."),
        ("见https://fake.example/a了解详情。", "见[link removed]了解详情。"),
        ("Run `curl https://fake.example` [1].", "Run `curl [link removed]` [1]."),
        ("Run `curl https://api.example/levels` [2].", "Run `curl [link removed]` [2]."),
    ],
)
def test_an_address_that_was_not_retrieved_is_removed(written, left):
    result = checked(written)
    assert (result.report, kinds(result)) == (left, ["url"])


@pytest.mark.parametrize(
    "markup",
    [
        f"![chart]({DAM})",
        f"![1]({DAM})",
        f"![chart][c]\n\n[c]: {DAM}",
        f"[![chart](//fake.example/a.png)]({DAM})",
        f'<img src="{DAM}">',
        "<IMG\nSRC=x>",
        '<img alt="<" src=x>',
        "<im<img src=x>g src=x>",
        "<script>go()</script>",
        '<p style="background:url(x)">',
        "`a\nb` <img src=x> `c`",
        "<div>\n`<b>`</div>",
        f"![2024][2024]\n\n[2024]: {DAM}",
        "- a\n  ```\n<img src=x>",
        "<im" * 20 + "<img src=x>" + "g src=x>" * 20,
    ],
)
def test_nothing_that_loads_survives(markup):
    result = checked(markup)
    assert "url" in kinds(result)
    assert not any(each in result.report.lower() for each in ("![", "<img", "<script", "<p", "<div"))


@pytest.mark.parametrize(
    "title", ["## Sources", "**References:**", "### 7. Quellen", "## 参考文献", "Sources\n-------"]
)
def test_the_models_source_list_is_removed_and_its_inventions_flagged(title):
    result = checked(f"It is old [1].\n\n{title}\n\n1. The Orla dam, {DAM}\n- [9] Made up, https://fake.example\n")
    assert (result.report, result.cited) == ("It is old [1].", [1])
    assert kinds(result) == ["source_list", "citation", "url"]


def test_what_follows_a_source_list_is_kept():
    result = checked("It is old [1].\n\n## Sources\n[2] Orla wind farm\n\n## Outlook\nGood [1].")
    assert (result.report, result.cited) == ("It is old [1].\n\n## Outlook\nGood [1].", [1])


def test_footnotes_are_a_source_list_without_a_title():
    assert checked("It is old[^1].\n\n[^1]: A book nobody retrieved").report == "It is old[^1]."


@pytest.mark.parametrize(
    "section", ["## Sources of error\n- Gauges", "## Energy sources\n- Wind", "## Sources\n- Rain [1]"]
)
def test_a_real_section_about_sources_stays(section):
    assert checked(section).report == section


MARKS = ['"Q"', "“Q”", "«Q»", "„Q“", "»Q«", "「Q」", "‘Q’", "'Q'"]


@pytest.mark.parametrize("marks", MARKS)
def test_a_quotation_is_marked_unless_its_cited_source_has_it(marks):
    quotation = marks.replace("Q", "the spillway was never tested")
    assert checked(f"She said {quotation} [1].").flagged == []
    result = checked(f"She said {quotation} [2].")
    assert (result.report, kinds(result)) == (f"She said {quotation} [unverified] [2].", ["quotation"])


@pytest.mark.parametrize(
    ("quotation", "flags"),
    [
        ("The  *spillway* was never\ntested,", 0),
        ("[T]he spillway … under a full load", 0),
        ("the spillway [of the dam] was never tested [...] isn't due", 0),
        ("1,200 people. Its engineer said", 0),
        ("under a full load … the spillway", 1),
        ("the spillway was ever tested", 1),
        ("ever tested under a full load", 1),
    ],
)
def test_a_quotation_is_compared_by_its_words_in_order(quotation, flags):
    assert kinds(checked(f'She said "{quotation}" [1].')) == ["quotation"] * flags


def test_a_block_quote_is_a_quotation():
    assert checked("> The spillway was never\n> tested.\n> — The engineer [1]").flagged == []
    assert checked("She said [1]:\n\n> It will fail.").report == "She said [1]:\n\n> It will fail [unverified]."


def test_a_term_may_be_quoted_from_the_question():
    assert checked('It is no "white elephant" [1].', "Is it a white elephant?").flagged == []


@pytest.mark.parametrize(
    ("template", "right", "wrong"),
    [
        ("It has 88 turbines [N]. It is old [1].", 2, 1),
        ("It has 88 turbines. [N] It is old. [2]", 2, 1),
        ("It is old [3]. It has 88 turbines. They turn [N].", 2, 1),
        ("It is old [N]. It is tall. It has 88 turbines. They turn [3].", 2, 1),
        ("It is old [2]. It is tall [N]. It has 88 turbines. They turn [3].", 2, 1),
        ("It is old [2].\n\nIt has 88 turbines. They turn [N].", 2, 1),
        ("It is old [2]. It has 88 turbines [N]. They turn [2].", 2, 1),
        ("Source N says that Dr. Ito counted 88. It is old [3].", 2, 1),
        ("The farm has [N]:\n\n- 88 turbines\n- a road [2]", 2, 1),
        ("- The farm [N]\n  - 88 turbines", 2, 1),
        ("| Site | Count |\n|---|---|\n| Farm | 88 [N] |\n| Dam | none [2] |", 2, 1),
        ("| Site | Count |\n|---|---|\n| Farm | 88 |\n\nSource: [N]", 2, 1),
        ("耗资3.5亿元。[N]水质很好[3]。", 3, 1),
    ],
)
def test_a_figure_must_be_in_the_source_cited_for_it(template, right, wrong):
    assert checked(template.replace("N", str(right))).flagged == []
    assert kinds(checked(template.replace("N", str(wrong)))) == ["figure"]


def test_an_uncited_figure_must_be_in_some_source_or_in_the_question():
    result = checked("It has 88 turbines, 61 by 2031.", "What is planned for 2031?")
    assert result.report == "It has 88 turbines, 61 [unverified] by 2031."


def figure_flags(report, source):
    return kinds(check(f"It was {report} [1].", [Source(1, "Page", DAM, f"We saw {source} there.")]))


SAME = """1,200=1200=1 200=1.200=１２００=１，２００; 1.2 million=1,200,000=1.2M=120万=1,2 Millionen=1,2 Mio.
3.50=3.5=3,5
45%=45 percent=45 per cent=45 Prozent=百分之45=４５％=**45** %; $3bn=3 billion dollars=USD 3 billion=30亿美元
1億2000万=1.2亿=120 million; 2024-03-05=March 5, 2024=5th March 2024=5. März 2024=05.03.2024=3/5/2024=2024年3月5日
v3.11.7=3.11.7=`3.11.7`; 40-45%=40% to 45%; 3 to 5 million=3 million to 5 million=300-500万; 2019–20=2019 to 2020"""


@pytest.mark.parametrize("forms", [group.strip().split("=") for group in SAME.replace("\n", ";").split(";")])
def test_a_figure_matches_every_way_of_writing_it(forms):
    assert [(report, source) for report in forms for source in forms if figure_flags(report, source)] == []


@pytest.mark.parametrize(
    ("report", "source"),
    [
        ("3", "three"),
        ("21", "twenty-one"),
        ("12", "zwölf"),
        ("35", "三十五"),
        ("1,000,000", "a million"),
        ("2024", "2024-03-05"),
    ],
)
def test_a_source_may_spell_a_figure_out_or_say_more(report, source):
    assert figure_flags(report, source) == []


@pytest.mark.parametrize(
    ("report", "source"),
    [
        *(("45", other) for other in ("145", "45.7", "4.5", "45%", "45 million", "[45]", "https://example.org/45")),
        *((other, "45") for other in ("45%", "45 million", "45M", "45万", "$45m")),
        ("€45", "$45"),
        ("1.2", "1,200"),
        ("3.11.8", "3.11.7"),
        ("`3.11.8`", "3.11.7"),
        ("April 5, 2024", "March 5, 2024"),
        ("May 2023", "May 2024 and June 2023"),
    ],
)
def test_a_figure_is_not_found_in_a_different_one(report, source):
    assert figure_flags(report, source) == ["figure"]


@pytest.mark.parametrize(
    "report",
    [
        f'# 1. The dam\n\n## 2.4 Output\n\n7. It supplies 45% [1]({DAM}).\n8) It was "never tested"![1]\n\n'
        "| # | Site |\n|---|---|\n| 6 | 88 turbines [2] |\n\n"
        "**5. Links** are at <https://example.org/dam#spillway> "
        "and [the farm](https://example.net/wiki/Wind_(Orla)). It has (1) a wall and (2) a lake.\n\n"
        "Run this [1]:\n\n```sh\ncurl https://api.example/levels\n```\n",
        "## Überblick\n\nAm 5. März 2024 lieferte er 45 % und hatte ca. 1.200 Beschäftigte [1]. "
        "Er sei „never tested“ [1].",
        "## 一、概况\n\n水库于2019年6月建成，耗资3.5亿元[3]。站长说：“水质一直很好。”[3]详见https://example.cn/水库。",
        "## 概要\n\n２０２４年３月５日の時点で、従業員は１，２００人です【1】。風車は88基で、「ugly」と呼ばれます[2]。",
    ],
)
def test_a_faithful_report_passes_unchanged(report):
    result = checked(report)
    assert (result.report, result.flagged) == (report, [])


def test_a_report_wrapped_in_a_fence_is_still_checked():
    assert checked("```markdown\nIt has 61 turbines [2].\n```").report == "It has 61 [unverified] turbines [2]."


def test_a_fence_left_open_is_closed():
    assert checked("Run:\n\n```sh\nls").report == "Run:\n\n```sh\nls\n```"


def test_a_pages_own_footnote_numbers_do_not_break_a_quotation():
    source = Source(1, "Page", DAM, "The wall is thin [12, 13] and old.")
    assert check('It says "the wall is thin and old" [1].', [source]).flagged == []


def test_a_fence_cannot_pass_for_a_table():
    assert checked("~~~|a\n|-|-|\n~~~").report == "~~~ a\n|-|-|\n~~~"


def test_a_figure_repeated_from_the_question_is_not_marked():
    result = checked("For a village of 350, its 88 turbines are plenty, or 61 [2].", "Is it enough for 350 homes?")
    assert [flag.text for flag in result.flagged] == ["61"]


def test_what_else_the_model_was_told_supports_only_a_sentence_that_cites_nothing():
    report = "This is as of 2031.\n\nIt opened in 2031 [2]."
    assert check(report, SOURCES, background="2031-01-15").report == report.replace("2031 [2]", "2031 [unverified] [2]")
