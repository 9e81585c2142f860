import pytest

from searchport.passages.recency import staleness
from searchport.passages.types import Source

OLD = Source("https://a.example/2022/05/14/final")
NEW = Source("https://b.example/news/2023-05-13-final.html")
REFERENCE = Source("https://c.example/wiki/Contest", updated="2004-01-02T10:00:00Z")
UNDATED = Source("https://d.example/contest")


def stale(question, *sources):
    return [source for source, value in zip(sources, staleness(question, sources), strict=True) if value]


def test_an_older_story_is_stale_and_a_reference_page_is_not():
    assert stale("Who won the contest?", OLD, NEW, REFERENCE, UNDATED) == [OLD]


@pytest.mark.parametrize("question", ["Who won the latest contest?", "Who won this week?", "最近谁赢了"])
def test_any_date_counts_and_counts_for_more_when_the_question_is_about_the_present(question):
    assert stale(question, OLD, NEW, REFERENCE, UNDATED) == [OLD, REFERENCE]
    assert staleness(question, [OLD, NEW])[0] > staleness("Who won?", [OLD, NEW])[0]


def test_a_story_of_the_year_that_is_asked_about_is_not_overtaken():
    assert stale("Who won the 2022 contest?", OLD, NEW) == []
    assert stale("Who won the 2023 contest?", OLD, NEW) == [OLD]


def test_a_day_behind_is_hardly_stale():
    assert staleness("Who won?", [Source("https://a.example/2023/05/12/x"), NEW])[0] < 0.05


def test_digits_that_are_no_date_are_ignored():
    assert stale("What is the latest?", Source("https://a.example/20991399/x", updated="soon"), OLD) == []
