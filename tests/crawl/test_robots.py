"""What the rules of a robots.txt mean."""

import pytest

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
        ("Disallow: /\nAllow: /index.html", "/other.html", "/ /index.html"),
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


def test_a_group_with_thousands_of_names_and_rules_is_read():
    names = [f"User-agent: bot{n}" for n in range(10_000)]
    robots = for_everyone(*names, *(f"Disallow: /{n}/" for n in range(10_000)))
    assert not robots.allows(f"{SITE}/9999/")
    assert robots.allows(f"{SITE}/10000/")
