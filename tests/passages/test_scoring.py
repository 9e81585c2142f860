from searchport.passages.bm25 import match_words
from searchport.passages.indexing import Indexer
from searchport.passages.scoring import unit_scores
from searchport.passages.splitting import FINE
from searchport.passages.terms import Question
from searchport.passages.types import Source
from tests.passages.test_ranker import filler


def lead(markdown, question, first, second):
    """How much higher the unit that holds `first` scores than the one that holds `second`."""
    parsed = Question.parse(question)
    pool = Indexer().pool([Source("https://a.example/", "Page", markdown)], [parsed], FINE)
    words = match_words(pool.indexes, parsed)
    scores = unit_scores(pool, parsed, words, words.scores)
    [high], [low] = ([score for at, score in scores.items() if text in pool.units[at].text] for text in (first, second))
    return high - low


def test_an_entrys_opening_gains_from_a_later_paragraph_that_answers():
    body = "\n\n".join(f"  {paragraph}" for paragraph in filler(3).split("\n\n"))
    markdown = (
        f"## Options\n\n{filler(9)}\n\n- **--weir**\n  Lists the dams of a river.\n\n{body}\n"
        f"- **--holt**\n  Lists the dens of a river.\n\n{body}\n\n  Each otter is counted once."
    )
    assert lead(markdown, "Is each otter counted?", "the dens", "the dams") > 0.5


def test_the_opening_counts_for_less_in_a_page_of_many_sections():
    def answers_lead(heading):
        parts = "\n\n".join(f"{heading} {n}\n\n{filler(2, f'part{n}')}" for n in range(40))
        markdown = f"{filler(1, 'opening')}\n\n{parts}\n\n{filler(1, 'last')}\n\nEach otter is counted once."
        return lead(markdown, "Is each otter counted?", "counted once", "opening0")

    assert answers_lead("## Part") > answers_lead("Part") + 0.5


def test_a_matching_row_comes_before_the_same_words_in_prose():
    table = "| Animal | Count |\n|-|-|\n| otter | 14 |"
    markdown = f"{filler(9)}\n\n## One\n\notter 15\n\n{filler(2, 'one')}\n\n## Two\n\n{table}\n\n{filler(2, 'two')}"
    assert lead(markdown, "otter", "| otter | 14", "otter 15") > 0
