import pytest
from hypothesis import given
from hypothesis import strategies as st

from searchport.passages.bm25 import match_words
from searchport.passages.index import Index
from searchport.passages.splitting import Grain, split
from searchport.passages.terms import Question
from searchport.passages.units import Unit
from tests.support.passage_scores import TARGETS, load, measure


def unit_scores(question, units):
    found = match_words([Index(units)], Question.parse(question)).scores
    return [found.get(position, 0) for position in range(len(units))]


def scores(question, *texts):
    return unit_scores(question, [Unit(text, 0, (), 1) for text in texts])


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
        ("three pointers", "He made 3 of them.", "He made 30 of them."),
        ("Who won?", "She wins often.", "It is a wonder."),
        ("winning", "Sweden won it.", "The wind blew."),
        ("When did he die?", "His death came early.", "His diet was poor."),
        ("How large is Mars?", "Mars is 6,779 km across.", "Jupiter is large."),
        ("happy", "Happiness is rare.", "It may happen."),
        ("长城是什么？", "长城全长两万公里。", "你在做什么？"),
        ("<<<", "Write `cat <<< word`.", "Write `cat << word`."),
        ("What does |& do?", "Use \\|& to pipe both.", "Use | or & alone."),
        ("$?", "It is in $?.", "Is it in $#?"),
        ("what is `.`", "Source it with . file", "No dot here"),
    ],
)
def test_only_the_passage_with_the_questions_words_scores(question, answer, other):
    miss, hit = scores(question, other, answer)
    assert hit > miss == 0


def test_whole_thai_words_far_outweigh_letters_shared_by_chance():
    miss, hit = scores("ช้างกินอะไร", "แมวนอนบนโต๊ะ", "ช้างกินกล้วยทุกวัน")
    assert hit > 5 * miss


def test_a_section_title_counts_for_every_passage_under_it():
    passages = split("# Billing\n\nOne two three.\n\nFour five six.\n\n# Support\n\nSeven.", Grain.of_passages(5))
    assert [score > 0 for score in unit_scores("billing", passages)] == [True, True, False]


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


@pytest.mark.parametrize(
    ("question", "exact", "alike"),
    [
        ("--follow", "Pass --follow to it.", "Pass --follow-tags to follow."),
        ("-n", "Use -n here.", "Use -N or x-n here."),
        ("C++", "Written in C++ then.", "Written in C, just C."),
        ("What does os.makedirs() do?", "Call os.makedirs now.", "The os has makedirs."),
        ("version 3.11?", "In version 3.11 only.", "In version 11, 3 only."),
    ],
)
def test_a_symbol_as_it_is_written_beats_its_bare_words(question, exact, alike):
    worse, better = scores(question, alike, exact)
    assert better > worse


def test_ordinary_punctuation_is_no_symbol():
    assert Question.parse('Note: isn\'t a well-known "fact" - 5% of it - true? Why / how!').symbols == ()


@pytest.mark.parametrize("name", TARGETS)
def test_the_answer_is_in_the_top_three_at_a_fraction_of_the_tokens(name):
    recall, share = measure(load(name))
    assert recall[3] >= TARGETS[name]
    assert share[5] <= 0.25
