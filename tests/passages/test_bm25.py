import pytest
from hypothesis import given
from hypothesis import strategies as st

from searchport.passages.old_bm25 import Index, blend
from searchport.passages.split import Passage, split
from tests.support.passage_scores import TARGETS, load, measure


def scores(question, *texts):
    return Index([Passage(str(number), text, ()) for number, text in enumerate(texts)]).scores(question)


@pytest.mark.parametrize(
    ("question", "answer", "other"),
    [
        ("How are connections retried?", "We retry a connection twice.", "How are the logs kept?"),
        ("CAFE zurich", "Un café à Zürich.", "Un thé à Genève."),
        ("lodz", "Łódź leży w Polsce.", "Kraków też."),
        ("STRASSE", "Die Straße ist lang.", "Der Weg ist kurz."),
        ("ＡＰＩ", "The API is stable.", "The CLI is stable."),
        ("max retries", "Set `max_retries=3`.", "Set `timeout=3`."),
        ("长城有多长？", "长城全长两万公里。", "故宫位于北京。"),
        ("python", "我们用Python写程序。", "我们用笔写字。"),
        ("ｶﾞｲﾄﾞ", "ガイドを読む。", "カメラを買う。"),
        ("красный дом", "Мы жили в красном доме.", "Они ушли в лес."),
        ("елка", "Стояла ёлка.", "Стоял дуб."),
        ("المكتبة", "هذه مَكْتَبَة كبيرة", "هذا بيت صغير"),
        ("किताबें", "यह किताब नई है।", "वह कुत्ता काला है।"),
        ("서울 인구", "서울의 인구는 많다.", "부산은 항도다."),
        ("งู", "เห็นงูในสวน", "แมวนอนบนโต๊ะ"),
        ("hyphenation", "Soft hy\xadphen\xadation.", "Hard breaks."),
        ("the who", "The Who played.", "Queen played."),
        ("pricing", "See [pricing](https://example.com/a).", "See [this](https://example.com/a_(b)/pricing)."),
    ],
)
def test_only_the_passage_with_the_questions_words_scores(question, answer, other):
    miss, hit = scores(question, other, answer)
    assert hit > miss == 0


def test_whole_thai_words_far_outweigh_letters_shared_by_chance():
    miss, hit = scores("ช้างกินอะไร", "แมวนอนบนโต๊ะ", "ช้างกินกล้วยทุกวัน")
    assert hit > 5 * miss


def test_a_section_title_counts_for_every_passage_under_it():
    passages = split("# Billing\n\nOne two three.\n\nFour five six.\n\n# Support\n\nSeven.", max_words=5)
    assert [score > 0 for score in Index(passages).scores("billing")] == [True, True, False]


def test_a_rare_word_outweighs_a_common_one():
    found = scores("river otter", "river bank", "river mouth", "river bed", "otter den")
    assert found[3] > found[0] > 0


def test_words_in_one_sentence_beat_the_same_words_far_apart():
    filler = "lorem " * 40
    apart, near, phrase = scores(
        "solar panel", f"solar {filler} panel", f"panel solar {filler}", f"solar panel {filler}"
    )
    assert apart < near < phrase


def test_empty_pages_and_questions_score_nothing():
    assert scores("anything") == []
    assert scores("anything", "---") == [0]
    assert scores("?", "Some text.") == [0]


@given(st.text(), st.lists(st.text(), max_size=4))
def test_any_text_gives_one_non_negative_score_a_passage(question, texts):
    found = scores(question, *texts)
    assert len(found) == len(texts)
    assert all(score >= 0 for score in found)


def test_blending_gives_both_scales_an_equal_say():
    assert blend([0, 100, 200], [0.3, 0.2, 0.1]) == pytest.approx([0, 0, 0], abs=1e-9)
    assert blend([0, 10], [0.1, 0.2]) == pytest.approx([0, 4])


def test_blending_follows_the_side_that_tells_passages_apart():
    assert blend([0, 0], [0.5, -0.5]) == pytest.approx([2, 0])
    assert blend([1, 3, 1], [0.1] * 3)[1] > 0
    assert blend([], []) == []


@pytest.mark.parametrize("name", TARGETS)
def test_the_answer_is_in_the_top_three_at_a_fraction_of_the_tokens(name):
    recall, share = measure(load(name))
    assert recall[3] >= TARGETS[name]
    assert share[5] <= 0.25
