from urllib.parse import urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from searchport.util import urls

word = st.text("abcXYZ019-_%2F+", min_size=1, max_size=6)
pairs = st.lists(st.tuples(word, word).map("=".join), max_size=4)
paths = st.lists(word, max_size=3).map("/".join)


@given(paths, pairs, st.randoms())
def test_spellings_of_one_address_have_one_canonical_form(path, query, random):
    noisy = random.sample([*query, "utm_source=x", "gclid=1"], len(query) + 2)
    plain = urls.canonical(f"https://a.example/{path}?{'&'.join(query)}")
    assert urls.canonical(f"HTTP://WWW.A.example.:80/{path}/?{'&'.join(noisy)}#top") == plain
    assert urls.canonical(f"https://a.example/{path}x?{'&'.join(query)}") != plain
    assert urls.canonical(f"https://a.example/{path}?{'&'.join([*query, 'id=2'])}") != plain
    assert urls.canonical(f"https://a.example:8443/{path}?{'&'.join(query)}") != plain


@given(paths, pairs)
def test_tidying_takes_out_only_tracking_parameters(path, query):
    tidied = urls.tidy(f"https://a.example/{path}?{'&'.join(['fbclid=1', *query])}#f")
    assert urlsplit(tidied)[2:] == (f"/{path}", "&".join(query), "f")


@given(st.sampled_from(["", "http://", "https://www.google.com/url?q=", "https://a.example/"]), st.text(max_size=40))
def test_any_text_tidies_to_nothing_or_to_a_stable_one_line_web_link(start, rest):
    link = urls.tidy(start + rest)
    assert link == "" or (link.split() == [link] and urls.tidy(link) == link and urls.canonical(link))


@pytest.mark.parametrize(
    ("link", "hidden"),
    [
        ("https://www.google.com/goto?url=CAESx", True),
        ("https://www.google.co.uk/url?sa=t&q=CAESx", True),
        ("https://www.google.com.evil.example/goto?url=CAESx", False),
        ("https://www.google.com/maps", False),
    ],
)
def test_goto_links_are_known_on_any_google_domain(link, hidden):
    assert urls.is_goto(link) == hidden


def test_a_domain_covers_its_subdomains_and_not_its_lookalikes():
    hosts = ["a.example", "docs.a.example", "nota.example", "a.example.evil.example"]
    assert [urls.within(host, ("a.example",)) for host in hosts] == [True, True, False, False]


@pytest.mark.parametrize(
    ("typed", "entry"),
    [
        ("docs.example/guide/", "docs.example/guide/"),
        (" <https://www.Docs.example/Guide/start?v=2#top> ", "docs.example/Guide/start"),
        ("site:*.docs.example/guide/*", "docs.example/guide/"),
        ("https://docs.example/guide/index.html", "docs.example/guide/"),
        ("https://docs.example:8443/", "docs.example"),
        ("docs.example?next=https://other.example/a", "docs.example"),
        ('docs.example/a b" OR (c)', "docs.example/a%20b%22%20OR%20%28c%29"),
        ("/guide/", ""),
    ],
)
def test_a_domain_filter_keeps_its_path(typed, entry):
    assert urls.domain_filter(typed) == entry
    assert urls.domain_filter(entry) == entry


@pytest.mark.parametrize(
    ("entry", "url", "matches"),
    [
        ("docs.example", "https://v2.docs.example/any", True),
        ("docs.example/guide/", "https://www.docs.example/guide", True),
        ("docs.example/guide", "https://docs.example/Guide/start?x=1", True),
        ("docs.example/guide", "https://docs.example/guide.html", True),
        ("docs.example/blog/2024-", "https://docs.example/blog/2024-05-01", True),
        ("docs.example/caf%C3%A9", "https://docs.example/café/menu", True),
        ("docs.example/guide", "https://docs.example/guidelines", False),
        ("docs.example/3.1", "https://docs.example/3.11/", False),
        ("docs.example/guide/", "https://docs.example/?from=/guide/", False),
        ("docs.example/guide/", "https://mydocs.example/guide/", False),
        ("docs.example/guide/", "http://[broken", False),
    ],
)
def test_a_url_matches_a_filter_by_its_domain_and_whole_path_segments(entry, url, matches):
    assert urls.matches_filter(url, [entry]) is matches
