import pytest
from hypothesis import given
from hypothesis import strategies as st

from searchport.citations.verify.page import not_on_page

PAGE = "Opened on 5 March 2024, the dam employs 1,200 people. Its engineer said the **spillway** was never tested."
PADDING = "Nothing of note happened in this stretch of the river. " * 200
FORMS = (
    "1,200; 1200; 1 200; 1.2 million; 1,200,000; 1.2M; 120万; １，２００; 12; twelve; zwölf; 十二; 112; 0.12; "
    "a million; 1,000,000; 45%; 百分之45; $45; €45; 45; forty-five; 145; 1億2000万; 120 million; 2024-03-05; "
    "March 5, 2024; March 5; 5 March; 3月5日; March 2024; 2024; 2019–20; 2020; 3.11.7; 3 to 5 million; 3 million; "
    "0; zero; ١٢; 1,2,3; 2; 10; ten; 100"
)
FIGURES = FORMS.split("; ")


@pytest.mark.parametrize("page", [PAGE, f"{PADDING}{PAGE} {PADDING}"])
@pytest.mark.parametrize(
    ("claim", "lacking"),
    [
        ("It has employed 1200 people since 2024-03-05.", []),
        ("It has employed 1,300 people since March 6, 2024.", ["1,300", "March 6, 2024"]),
        ("It employs 200 people.", ["200"]),
        ('She said "the spillway was never tested".', []),
        ('She said "the dam … never tested".', []),
        ('She said "ever tested" and 45%.', ['"ever tested"', "45%"]),
        ("It is large [17] (https://example.org/2031/08).", []),
        ("It is one of the first five, with eight gates.", ["eight"]),
        ("Who built it?", []),
    ],
)
def test_only_the_figures_and_quotations_that_the_page_lacks_are_listed(page, claim, lacking):
    assert not_on_page([claim], page) == [lacking]


def test_each_claim_has_its_own_list():
    assert not_on_page(["It is 7 or 7.", "It is 1,200."], PAGE) == [["7"], []]


@given(st.lists(st.sampled_from(FIGURES), min_size=1, max_size=4), st.integers(0, 100))
def test_a_long_page_gives_the_same_answer_as_a_short_one(stated, shift):
    short = " We saw " + " here; then ".join(stated) + " there. "
    claims = [f"It was {figure} then." for figure in FIGURES]
    assert not_on_page(claims, "x" * shift + PADDING[:2200] + short + PADDING[:2200]) == not_on_page(claims, short)
