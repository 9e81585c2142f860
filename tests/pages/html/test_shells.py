import json

import pytest

from searchport.errors import PageError
from tests.support.html_pages import PROSE, STORY, article, read

SHELL = "<title>App</title><nav><a href=/>Home</a></nav><div id=root></div><script src=/app.js></script>"
LINES = [f"Day {day}. {PROSE}" for day in range(12)]
RICH_TEXT = [{"_type": "block", "children": [{"_type": "span", "text": line}]} for line in LINES]


def script(value, kind="application/json"):
    return f'<script type="{kind}">{json.dumps(value)}</script>'


@pytest.mark.parametrize(
    "data",
    [
        script({"@graph": [{"headline": "Tides", "articleBody": "\n\n".join(LINES)}]}, "application/ld+json"),
        script({"props": {"pageProps": {"post": {"title": "Tides", "contentHtml": STORY}}}}),
        script({"props": {"pageProps": {"title": "Tides", "markdown": "\n".join(LINES)}}}),
        script({"post": {"title": {"rendered": "Tides"}, "content": {"rendered": STORY}}}),
        script({"data": [{"title": "Tides", "body": RICH_TEXT}]}),
        script({"props": {"pageProps": {"article": {"title": "Tides", "paragraphs": LINES}}}}),
        script({"props": {"pageProps": {"meta": {"title": "Tides"}, "html": f"<h1>Tides</h1>{STORY}"}}}),
        f"<script>window.__INITIAL_STATE__ = {json.dumps({'story': {'title': 'Tides', 'body': STORY}})};</script>",
    ],
    ids=range(8),
)
def test_an_empty_app_gives_the_article_in_its_data(data):
    page = read(SHELL + data)
    assert page.markdown == "\n\n".join(["# Tides", *LINES])
    assert not page.thin
    assert "its data" in page.notes[0]


def test_data_does_not_replace_a_page_that_has_its_own_text():
    page = read(article(STORY) + script({"title": "Other", "body": "Needle. " * 2000}))
    assert "Needle" not in page.markdown


def test_an_apps_labels_are_not_taken_for_an_article():
    assert read(SHELL + script({"labels": {"text": PROSE * 5}})).markdown == "[Home](https://example.com/)"


ASKING = "<p>We and our partners use cookies to store and access personal data for personalised ads.</p>"


@pytest.mark.parametrize(
    "html",
    [
        f"<title>Before you continue</title>{ASKING}<form><input type=submit value='Accept all'></form>",
        f"<title>Courier</title><div class=cookie-consent>{ASKING * 3}<button>I agree</button></div>",
        f"<title>Courier</title><div role=dialog><h1>We value your privacy</h1>{ASKING}<button>Agree</button></div>",
        f"<title>Courier</title>{ASKING * 3}<button>Reject all</button><button>Accept all</button>",
        f"<title>Courier</title>{ASKING}<a href=/ok>Accept and continue</a>",
        "<title>Kurier</title><p>Wir und unsere Partner verwenden Cookies, um Werbung zu zeigen.</p>"
        "<button>Alle akzeptieren</button>",
    ],
    ids=range(6),
)
def test_a_consent_page_is_not_the_article(html):
    with pytest.raises(PageError, match="consent") as raised:
        read(html)
    assert raised.value.try_reader


@pytest.mark.parametrize(
    "content",
    [f"<p>{PROSE}</p>", f"<h1>Cookie policy</h1>{ASKING * 4}", f"<h1>Oat cookies</h1>{STORY}"],
    ids=["short page", "policy", "recipe"],
)
def test_a_page_under_a_cookie_banner_is_read(content):
    page = read(f"<main>{content}</main><div id=cookie-banner>{ASKING}<button>Accept all</button></div>")
    assert "Accept all" not in page.markdown


@pytest.mark.parametrize("prolog", ["", '<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml">'])
@pytest.mark.parametrize("empty", ['<script src="/a/b.js"/>', "<title/>", "<textarea />", "<iframe src='a>b'/>"])
def test_a_self_closed_element_does_not_swallow_the_page(prolog, empty):
    assert read(f"{prolog}<head>{empty}</head><body>{STORY}</body>").markdown == "\n\n".join(LINES)


def test_an_empty_xhtml_element_marks_nothing_after_it():
    page = read('<?xml version="1.0"?><html><body><p><a id="x" href="/x"/>High<code/> water</p></body></html>')
    assert page.markdown == "High water"
