import pytest

from searchport.providers.query import Query
from searchport.providers.results import Result
from searchport.search.filters import allowed, is_error_page
from tests.support.product import links
from tests.support.web import goto, organic


@pytest.mark.parametrize(
    ("url", "host", "include", "exclude", "verdict"),
    [
        ("https://docs.example/guide/start", "", ["docs.example/guide/"], [], True),
        ("https://docs.example/guidelines", "", ["docs.example/guide"], [], False),
        ("https://docs.example/old/a", "", ["docs.example"], ["docs.example/old/"], False),
        ("https://docs.example/new/a", "", ["docs.example"], ["docs.example/old/"], True),
        (goto("x"), "", ["docs.example"], [], None),
        (goto("x"), "docs.example", ["docs.example"], [], True),
        (goto("x"), "docs.example", ["docs.example/guide/"], [], None),
        (goto("x"), "docs.example", [], ["docs.example/old/"], None),
        (goto("x"), "docs.example", ["docs.example/guide/"], ["docs.example"], False),
        (goto("x"), "other.example", ["docs.example/guide/"], [], False),
        (goto("x"), "other.example", [], ["docs.example/old/"], True),
    ],
)
def test_domain_lists_go_by_host_and_path_and_a_redirect_may_hide_the_answer(url, host, include, exclude, verdict):
    assert allowed(Result("Title", url, host=host), tuple(include), tuple(exclude)) is verdict


@pytest.mark.parametrize(
    "title",
    ["404 Not Found", "404 - Page Not Found", "403 Forbidden", "Error 404", "Access Denied", "Just a moment..."],
)
def test_an_error_pages_title_is_known(title):
    assert is_error_page(Result(title, "https://a.example/"), Query("tides"))


@pytest.mark.parametrize(
    ("title", "query"),
    [
        ("404 Not Found - HTTP | MDN", Query("missing pages")),
        ("How to fix 404 Not Found", Query("missing pages")),
        ("Forbidden", Query("tabitha suzuma")),
        ("500", Query("fiat")),
        ("404 Not Found", Query("what does 404 mean")),
        ("502 Bad Gateway", Query("nginx bad gateway")),
        ("403 Forbidden", Query("list of HTTP status codes")),
        ("404 Not Found", Query("t-shirt", type="shopping")),
    ],
)
def test_a_page_about_an_error_or_named_after_one_is_no_error_page(title, query):
    assert not is_error_page(Result(title, "https://a.example/"), query)


async def test_error_pages_are_left_out_and_the_same_title_and_snippet_is_shown_once_across_pages(start, web):
    first, second = organic("x", 0, 2)
    copies = [first | {"link": link} for link in ("https://mirror.example/a", first["link"] + "?id=2")]
    error = {"title": "404 Not Found", "link": "https://gone.example/", "snippet": "nginx"}
    web.on("serper.test", [{"organic": [error, first, *copies]}, {"organic": [copies[0], second]}])
    product = start("serper")
    assert links(await product.json("search", query="x")) == [first["link"]]
    assert links(await product.json("search", query="x", page=2)) == [second["link"]]
