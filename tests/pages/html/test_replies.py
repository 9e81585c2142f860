"""Replies under a long post, on a page that may or may not say what it is."""

import pytest

from tests.support.html_pages import PROSE, STORY, article, read

DECLARED = "<meta property=article:published_time content=2025-03-04>"
SAID = [("bob", "Check the fuse first."), ("cy", f"Thanks! {PROSE}"), ("di", "same here")]
REPLIES = {
    "bare": "<div><b>{}</b><p>{}</p></div>",
    "paragraphs": "<p><b>{}</b>: {}</p>",
    "articles": "<article><header><a href=/u/1>{}</a> <time>2 May</time></header><p>{}</p></article>",
    "headed": "<div><h3><a href=/u/1>{}</a></h3><p>{}</p></div>",
    "tables": "<table><tr><td>{}<td>{}</table>",
}
PLACES = {
    "beside the post": "<h1>Help</h1><div class=op>{post}</div>{replies}",
    "in a section": "<div><div><h1>Help</h1>{post}</div><section><h2>Replies</h2>{replies}</section></div>",
    "as comments": "<main><article><h1>Help</h1>{post}</article><div id=comments>{replies}</div></main>",
    "outside main": "<main><h1>Help</h1>{post}</main><div class=responses>{replies}</div>",
    "in an aside": "<article><h1>Help</h1>{post}</article><aside id=comments>{replies}</aside>",
    "in a footer": "<article><h1>Help</h1>{post}<footer><div class=comments>{replies}</div></footer></article>",
}
COMMENTS = f"<div id=comments><div class=comment><p>Needle. {PROSE}</p></div></div>"
FORM = "<div id=respond><h3>Leave a reply</h3><form><label>Name</label><input type=submit></form></div>"


@pytest.mark.parametrize("count", [1, 3])
@pytest.mark.parametrize("reply", REPLIES.values(), ids=REPLIES)
@pytest.mark.parametrize("place", PLACES.values(), ids=PLACES)
def test_replies_stay_when_nothing_says_that_the_page_is_a_thread(place, reply, count):
    replies = "".join(reply.format(*said) for said in SAID[:count])
    markdown = read(place.format(post=STORY * 2, replies=replies)).markdown
    places = [markdown.rindex("Day 11"), *(markdown.index(part) for said in SAID[:count] for part in said)]
    assert places == sorted(places)


def test_a_signed_reply_stays_though_it_reads_like_a_notice():
    reply = "<div><a href=/u/1>bob</a><p>We use cookies for Needle, do you?</p><button>Vote</button></div>"
    assert "Needle" in read(f"<div><h1>Help</h1>{STORY * 2}</div>{reply}").markdown


def test_a_post_stays_above_replies_that_are_far_longer():
    markdown = read(f"<div><div><p>Needle. {PROSE}</p></div><div id=comments>{COMMENTS * 30}</div></div>").markdown
    assert markdown.count("Needle") == 31


def test_comments_go_from_under_a_declared_article_with_a_note():
    page = read(article(STORY * 2 + COMMENTS, head=DECLARED))
    assert "Needle" not in page.markdown
    assert "Needle" in page.trimmed
    assert page.notes == ("Readers' comments are left out; whole_page gives them too.",)


def test_comments_stay_under_a_short_article():
    assert "Needle" in read(article(f"<p>{PROSE}</p>{COMMENTS}", head=DECLARED)).markdown


@pytest.mark.parametrize("head", ["", DECLARED])
def test_a_form_for_comments_goes_without_a_note(head):
    page = read(article(STORY * 2 + FORM, head=head))
    assert "Leave a reply" not in page.markdown
    assert page.notes == ()


@pytest.mark.parametrize(
    "after",
    [
        "<div>© 2025 Needle Ltd.</div>",
        "<div><a href=/a>Needle and thread</a> | <a href=/b>Contact</a></div>",
        "<div>Is this Needle page useful? <button>Yes</button></div>",
        f"<div class=sidebar><div class=comments><p>Needle. {PROSE}</p></div></div>",
    ],
    ids=range(4),
)
def test_what_ends_any_page_is_no_reply(after):
    assert "Needle" not in read(f"<div><h1>Tides</h1>{STORY * 2}</div>{after}").markdown


@pytest.mark.parametrize(
    "signature",
    [
        "<div class=post-signature>answered 2 May <a href=/users/7>Needle</a><div class=flair>10.6k</div></div>",
        "<h3>open</h3><div class=member-signature>public void open(Needle needle)</div>",
    ],
)
def test_a_signature_stays_when_it_names_the_poster_or_is_a_functions(signature):
    markdown = read(article(STORY + signature + STORY), "https://example.com/topics/7").markdown
    assert "Needle" in markdown
    assert "10.6k" not in markdown
