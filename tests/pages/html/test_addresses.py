import pytest

from searchport.pages.document import MAX_URLS
from tests.support.html_pages import STORY, URL, article, read

SITE = "https://example.com"


def test_content_links_come_first_and_all_have_labels():
    page = read(
        f"<nav><a href=/sponsor rel='sponsored nofollow'><img alt=Acme></a><a href=/b>Menu name</a></nav><main>{STORY}"
        "<p><a href=/a><svg><style>.x{}</style></svg> First</a> <a href=/b>Second\n one</a> <a href=#top>Top</a></main>"
    )
    assert page.links == (f"{SITE}/a", f"{SITE}/b", f"{SITE}/sponsor")
    assert list(page.link_labels.values()) == ["First", "Second one", "Acme"]
    assert page.nofollow == (f"{SITE}/sponsor",)


def test_a_robots_tag_makes_every_link_nofollow():
    page = read(article(STORY, head="<meta name=ROBOTS content='noindex, NOFOLLOW'>"))
    assert page.nofollow == page.links != ()


def test_an_index_with_too_many_links_still_names_every_page():
    page = read("".join(f"<p><a href='p{n // 100}.html#e{n}'>Entry</a>" for n in range(MAX_URLS + 100)))
    assert len({link.partition("#")[0] for link in page.links}) == MAX_URLS // 100 + 1


@pytest.mark.parametrize(
    ("html", "target"),
    [
        ("<meta http-equiv=refresh content='0; url=../new/'>", f"{SITE}/new/"),
        ("<META HTTP-EQUIV=Refresh CONTENT=\"5;URL='new?a=1&amp;b=2'\"><p>We have moved.", f"{URL}new?a=1&b=2"),
        (f"<meta http-equiv=refresh content='0;new'>{STORY}", f"{URL}new"),
        ("<frameset cols='200,*'><frame src=toc><frame src=text></frameset>", f"{URL}text"),
        ("<frameset cols='75%,25%'><frame src=text><frame src=toc></frameset>", f"{URL}text"),
        (
            "<frameset rows='80,*'><frame src=top><frameset cols='20%,80%'><frame src=toc><frame src=text></frameset>",
            f"{URL}text",
        ),
        ("<iframe src=https://example.org/real width=100% height=100%>No frames</iframe>", "https://example.org/real"),
    ],
    ids=range(7),
)
def test_a_refresh_or_a_lone_frame_is_a_redirect(html, target):
    page = read(html)
    assert (page.redirect, page.markdown) == (target, "")


@pytest.mark.parametrize(
    "html",
    [
        "<meta http-equiv=refresh content=30>",
        f"<meta http-equiv=refresh content='0; url={URL}#top'>",
        "<meta http-equiv=refresh content='1800; url=/logout'>",
        f"<meta http-equiv=refresh content='10; url=/next-story'>{STORY}",
        "<meta http-equiv=refresh content='0; url=javascript:go()'>",
        "<noscript><meta http-equiv=refresh content='0; url=/no-js'></noscript>",
        "<body><noscript><iframe src=/tracker></iframe></noscript>",
        "<div id=root></div><iframe src=/chat></iframe>",
        "<iframe src=https://player.vimeo.com/video/1></iframe>",
        f"<iframe src=/map></iframe>{STORY}",
    ],
    ids=range(10),
)
def test_a_page_with_its_own_content_is_no_redirect(html):
    assert read(f"{html}<p>High water</p>").redirect == ""


@pytest.mark.parametrize(
    ("here", "pager", "there"),
    [
        ("/story", "<link rel=next href=story-2>", "/story-2"),
        ("/story/2/", "<div class=page-links><span class=current>2</span> <a href=../3/>3</a></div>", "/story/3/"),
        ("/s?id=7", "<ul class=pagination><li class=next><a href='?id=7&page=2'>»</a></ul>", "/s?id=7&page=2"),
        ("/story.html", "<a rel=next href=story_2.html>Next</a>", "/story_2.html"),
        ("/story", "<div><a href='/story?page=2'>Next page ›</a></div>", "/story?page=2"),
        ("/story", "<link rel=next href=/story/continued>", "/story/continued"),
        ("/tides", "<a rel=next href=/winds>Winds</a>", None),
        ("/?p=7", "<a rel=next href='/?p=8'>Winds</a>", None),
    ],
)
def test_a_note_names_the_next_part_but_not_the_next_article(here, pager, there):
    notes = read(article(STORY + pager), SITE + here).notes
    assert notes == ((f"It continues on a next page: {SITE}{there}",) if there else ())


def test_a_robots_tag_addressed_to_searchport_marks_the_links_too():
    page = read("<meta name=SearchPort content=nofollow><p>See <a href=/tides>the tides</a>.</p>")
    assert page.nofollow == ("https://example.com/tides",)
