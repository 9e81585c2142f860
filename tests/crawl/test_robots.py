"""What the rules of a robots.txt mean, and what a very large one costs."""

import re
from itertools import islice, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from searchport.crawl.path_rules import MAX_PIECES_TRIED
from searchport.crawl.robots import Robots
from tests.crawl.sites import SITE


def for_everyone(*lines):
    return Robots("\n".join(["User-agent: *", *lines]))


@pytest.mark.parametrize(
    ("rules", "forbidden", "allowed"),
    [
        ("Disallow: /a", "/a /ab /a/b /%61", "/ /A /b/a"),
        ("Disallow: /a$", "/a", "/ab /a/ /a?b"),
        ("Disallow: /a$b", "/a$b /a%24b", "/a"),
        ("Disallow: *.pdf$", "/a.pdf /a.pdf/b.pdf", "/a.pdf?b"),
        ("Disallow: /*?", "/?a /a?b=c", "/a"),
        ("Disallow: *", "/ /a", ""),
        ("Disallow:", "", "/ /a"),
        ("Disallow: /é", "/é /%C3%A9 /%c3%a9", "/e"),
        ("Disallow: /a%2fb", "/a%2Fb", "/a/b"),
        ("Disallow: /a%2Ab", "/a*b", "/axb"),
        ("Disallow: /a\nAllow: /a/b\nDisallow: /a/b/c", "/a /a/b/c", "/a/b"),
        ("Disallow: /a\nAllow: /a", "", "/a"),
        ("Disallow: /\nAllow: /index.html", "/", "/index.html"),
        ("dissallow /a # private\n DISALLOW : /b", "/a /b", "/c"),
        ("Sitemap: /map\nUser-agent: other\nDisallow: /a", "/a", "/b"),
        ("Crawl-delay: 1\nUser-agent: other\nDisallow: /", "", "/"),
        ("Disallow: /\nUser-agent: searchport\nDisallow:", "", "/"),
    ],
)
def test_the_longest_rule_that_matches_decides(rules, forbidden, allowed):
    robots = for_everyone(rules)
    assert [path for path in f"{forbidden} {allowed}".split() if robots.allows(SITE + path)] == allowed.split()


@pytest.mark.parametrize(("value", "seconds"), [("2", 2), (".5", 0.5), ("-1", 0), ("inf", 0), ("nan", 0), ("", 0)])
def test_a_crawl_delay_that_is_no_length_of_time_is_ignored(value, seconds):
    assert for_everyone(f"Crawl-delay: {value}").crawl_delay == seconds


@given(
    st.lists(st.tuples(st.booleans(), st.from_regex(r"/[ab*]{0,7}\$?", fullmatch=True)), max_size=12),
    st.text("ab", max_size=9),
)
def test_the_index_gives_the_answer_that_trying_every_rule_does(rules, name):
    robots = for_everyone(*(f"{'Allow' if allows else 'Disallow'}: {pattern}" for allows, pattern in rules))
    matching = [(len(pattern), allows) for allows, pattern in rules if re.match(pattern.replace("*", ".*"), f"/{name}")]
    assert robots.allows(f"{SITE}/{name}") == max(matching, default=(0, True))[1]


def test_thousands_of_rules_with_stars_forbid_only_what_they_match():
    robots = for_everyone(*(f"Disallow: /{'*a' * 40}{n}b$" for n in range(3000)))
    assert not robots.allows(f"{SITE}/{'a' * 100}2999b")
    assert robots.allows(f"{SITE}/{'a' * 100}3000b")


def test_an_address_that_would_take_too_long_to_match_is_forbidden():
    runs = islice(product(("*a", "*aa", "*aaa"), repeat=9), MAX_PIECES_TRIED)
    robots = for_everyone(*(f"Disallow: {''.join(run)}*aaaa" for run in runs))
    assert not robots.allows(f"{SITE}/{'a' * 5}")
    assert robots.allows(f"{SITE}/b")
