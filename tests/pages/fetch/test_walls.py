import pytest

from searchport.errors import PageError
from searchport.pages.fetch.walls import is_wall
from searchport.pages.formats.table import extract
from tests.support.html_pages import PROSE, article
from tests.support.reference import reference

URL = "https://example.com/"


def is_blocked(body):
    try:
        extract(body, "text/html", URL)
    except PageError as error:
        return str(error).startswith("blocked: ") and error.try_reader
    return False


@pytest.mark.parametrize(
    ("title", "text"),
    [
        ("Just a moment...", ""),
        ("", "# example.com\n\n**Verifying you are human.** This may take a few seconds."),
        ("example.com", "Please enable JS and disable any ad blocker"),
        ("", "Press & Hold to confirm you are\na human (and not a bot)."),
        ("", 'You don\'t have permission to access "/tides" on this server.\n\nReference #18.1'),
        ("", "Request unsuccessful. Incapsula incident ID: 1-2"),
        ("Human Verification", "JavaScript is disabled"),
        ("Making sure you're not a bot!", f"Making sure you're not a bot! {PROSE * 4}"),
        ("Google Search", "Verifying your request"),
        ("", f"Our systems have detected unusual traffic from your computer network. {PROSE * 3}"),
        ("百度安全验证", "网络不给力"),
    ],
)
def test_a_challenge_is_a_wall(title, text):
    assert is_wall(title, text)


@pytest.mark.parametrize(
    ("title", "text"),
    [
        ("Example", "This domain is for use in examples."),
        ("Just a moment", PROSE * 3),
        ("How captchas work", f"Sites ask you to verify you are human while checking your browser. {PROSE * 2}"),
        ("A question", 'My crawler gets "Enable JavaScript and cookies to continue". Why?'),
        ("Fixing a block", f"Sorry, you have been blocked is a common message. {PROSE * 10}"),
        ("", ""),
    ],
)
def test_a_page_about_walls_is_not_one(title, text):
    assert not is_wall(title, text)


@pytest.mark.parametrize(
    "html",
    [
        "<title>Un instant…</title><span id=challenge-error-text>Activez JavaScript</span>",
        "<iframe src='https://geo.captcha-delivery.com/captcha/'></iframe>",
        "<div id=px-captcha></div>",
        "<script src='https://a.token.awswaf.com/challenge.js'></script><div id=challenge-container></div>",
        "<script src='/_Incapsula_Resource?a=1'></script>",
    ],
)
def test_markup_gives_a_wall_away_in_any_language(html):
    assert is_blocked(f"<html>{html}".encode())


@pytest.mark.parametrize(
    "html",
    [
        "<p>High water at six.</p><form><textarea></textarea><div class=g-recaptcha>Verify you are human</div></form>",
        f"<p>{PROSE * 2}</p><script src='/_Incapsula_Resource?a=1'></script>",
    ],
    ids=["comment form", "sensor script"],
)
def test_a_guarded_page_that_shows_its_content_is_not_a_wall(html):
    assert not is_blocked(article(html).encode())


def test_recorded_block_pages_are_walls_and_result_pages_are_not():
    pages = sorted(reference("recorded/html-engines").glob("*.html"))
    assert [page.name for page in pages if is_blocked(page.read_bytes())] == [
        page.name for page in pages if "-block" in page.name
    ]
