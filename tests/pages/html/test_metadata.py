import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from searchport.pages.document import Metadata
from searchport.pages.formats.html.page import read_html
from tests.support.html_pages import STORY, URL, article, read


def json_ld(value):
    return f'<script type="application/ld+json">{json.dumps(value)}</script>'


def metadata(markup):
    return read(article(f"<h1>Tides</h1>{markup}{STORY}")).metadata


def test_a_graph_gives_the_articles_own_facts():
    graph = [
        {"@type": "WebPage", "datePublished": "2001-01-01"},
        {
            "@type": ["NewsArticle"],
            "datePublished": "2019-03-12T23:30:00-08:00",
            "dateModified": "2019-04-01",
            "author": [{"@id": "#ann"}, "Bo O&#39;Dea"],
            "comment": [{"@type": "Comment", "author": "Troll"}],
        },
        {"@type": "Person", "@id": "#ann", "name": "Ann Lee"},
    ]
    head = json_ld({"@graph": graph}) + "<meta name=description content=' When to\n sail '>"
    assert read(article(STORY, head=head)).metadata == Metadata(
        "2019-03-12", "2019-04-01", "Ann Lee, Bo O'Dea", "", "When to sail"
    )


@pytest.mark.parametrize(
    "markup",
    [
        "<meta property=article:published_time content=2019-03-12T08:30:00Z>",
        "<meta name=citation_publication_date content=2019/3/12>",
        "<meta name=DC.date content='Tue, 12 Mar 2019 08:30:00 GMT'>",
        "<meta itemprop=datePublished content=20190312>",
        "<p>By a reporter, <time datetime=2019-03-12>Tuesday</time></p>",
        "<span class=post-date>March 12th, 2019</span>",
        "<span class=date>12.03.2019</span>",
        "<p>Updated <time datetime=2020-01-01>today</time>, first <time datetime=2019-03-12>then</time></p>",
        '<script type="application/ld+json">{"@type":"Article","text":"a\nb","datePublished":"2019-03-12"};</script>',
    ],
    ids=range(9),
)
def test_the_date_of_publication_is_iso_however_it_is_declared(markup):
    assert metadata(markup).published == "2019-03-12"


@pytest.mark.parametrize(
    "markup",
    [
        "<span class=date>03/04/2019</span>",
        "<meta name=date content=2019-13-45>",
        "<div class=card><h3><a href=/other>Other</a></h3><time datetime=2019-03-12>Then</time></div>",
        "<p>The fair opens on <time datetime=2019-03-12>Tuesday</time>, and the council, which met last week to "
        "discuss it, expects more boats than ever before to tie up along the north quay for the three days.</p>",
    ],
    ids=range(4),
)
def test_a_doubtful_date_or_that_of_something_else_is_not_given(markup):
    assert metadata(markup).published == ""


@pytest.mark.parametrize(
    "markup",
    [
        "<meta name=author content='Ann Lee'>",
        "<meta property=article:author content=https://example.org/ann><a rel=author href=/ann>Ann Lee</a>",
        "<div itemprop=author><span itemprop=name>Ann Lee</span> 12 posts</div>",
        "<p class=byline>By Ann Lee | 12 March 2019</p>",
        "<p>By: <b>Ann Lee</b></p>",
    ],
    ids=range(5),
)
def test_the_author_is_a_name_alone(markup):
    assert metadata(markup).author == "Ann Lee"


def product(name, offers):
    return json_ld({"@type": "Product", "name": name, "offers": offers})


@pytest.mark.parametrize(
    ("markup", "price"),
    [
        (product("Tent", {"price": "319.00", "priceCurrency": "GBP"}), "319.00 GBP"),
        (product("Tent", [{"price": 120, "priceCurrency": "EUR"}, {"price": 99.5}]), "99.5 to 120 EUR"),
        (product("Tent", {"lowPrice": 5, "highPrice": 9, "priceCurrency": "USD"}), "5 to 9 USD"),
        (product("Tent", {"priceSpecification": [{"price": "7", "priceCurrency": "USD"}]}), "7 USD"),
        ("<meta property=og:price:amount content=24,99><meta property=og:price:currency content=EUR>", "24,99 EUR"),
        ("<span itemprop=price content=24.99>$24</span><meta itemprop=priceCurrency content=USD>", "24.99 USD"),
        (product("Tent", {"price": 1}) + product("Stove", {"price": 2}), ""),
        (product("Tent", {"price": 0}), ""),
    ],
    ids=range(8),
)
def test_the_price_is_that_of_the_one_thing_on_offer(markup, price):
    assert metadata(markup).price == price


KEYS = "@type @id @graph name author offers price priceSpecification datePublished articleBody title content style type"
JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=5),
)


@given(JSON)
def test_data_of_any_shape_never_costs_the_page(value):
    assert read_html(f"<p>High water</p>{json_ld(value)}", URL).markdown == "High water"
