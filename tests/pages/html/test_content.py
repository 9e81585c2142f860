import pytest

from tests.support.html_pages import PROSE, STORY, article, read, written

REPLIES = ["Check the clock.", "It is right.", f"Raise the lease. {PROSE * 8}", "That fixed it."]
NAMES = ["mossyowl", "lowtide", "quietfern", "redknot"]
POSTS = {
    "boxes": '<div class="post bg{n}"><dl class=postprofile><dt>{name}<dd>Posts: 12</dl><div class=content>{text}</div>'
    "<div class=signature>Sent from my boat</div></div>",
    "articles": '<article class=message><section class=message-user><a href="/m/{n}">{name}</a></section>'
    '<div class=message-body>{text}</div><footer><a href="/r/{n}">Reply</a></footer></article>',
    "tables": '<table class=tborder id=post{n}><tr><td><a href="/m/{n}">{name}</a><td><div>{text}</div></table>',
    "comments": '<div class="comment c{n}"><a href="/u/{n}">{name}</a><div>{text}</div><button>Reply</button></div>',
    "unnamed": '<div><div><a href="/u/{n}">{name}</a></div><div><p>{text}</p></div></div>',
}


@pytest.mark.parametrize("post", POSTS.values(), ids=POSTS)
def test_a_thread_keeps_every_reply_under_its_own_name(post):
    posts = [post.format(n=n, name=name, text=REPLIES[n]) for n, name in enumerate(NAMES)]
    markdown = read(article(f"<h1>Jobs run twice</h1><div>{''.join(posts)}</div>")).markdown
    places = [markdown.index(part.strip()) for pair in zip(NAMES, REPLIES, strict=True) for part in pair]
    assert places == sorted(places)
    assert not any(extra in markdown for extra in ("Reply", "Posts: 12", "my boat"))


@pytest.mark.parametrize(
    "section",
    [
        "<div class=sect1 id=session-cookies><h2>Session cookies</h2><p>Needle</p></div>",
        "<div id=cookie-handling><h2>Keeping state</h2><p>Needle</p></div>",
        "<div class=section id=navigation><h2>Navigation</h2><p><a href=/keys>Needle</a></p></div>",
        "<section id=footer-options><h3>Options</h3><p>Needle</p></section>",
        "<section id=comments><h2>Comments</h2><p>Needle</p></section>",
        "<div class='doc-section' id=sharing><div>Next: <a href=#x>x</a></div><h2>Sharing</h2><p>Needle</p></div>",
        f"<div class=sidebarblock><div class=sidebar><p>Needle. {PROSE}</p></div></div>",
        f"<aside><p>Needle. {PROSE}</p></aside>",
        "<div class='has-sidebar lg:w-[--sidebar]'><p>Needle</p></div>",
        "<div><h2>Downloads</h2><ul><li><a href=/a>Needle</a><li><a href=/b>Sums</a></ul></div>",
    ],
    ids=range(10),
)
def test_no_section_of_the_text_is_dropped_for_its_name_or_its_looks(section):
    assert "Needle" in written(section)


@pytest.mark.parametrize(
    "clutter",
    [
        "<div class=share-bar><a href=/s>Needle</a></div>",
        "<div class=newsletter><p>Needle for your inbox, every week and free of charge.</p><button>Join</button></div>",
        "<div><h3>You may also like</h3><a href=/a>Needle, and how to thread one in a gale on the open deck</a></div>",
        "<div role=dialog><h1>Needle</h1></div>",
        "<form><label>Needle</label><input><button>Send</button></form>",
    ],
    ids=range(5),
)
def test_clutter_is_left_out_but_can_still_be_found(clutter):
    html = article(f"<h1>Tides</h1>{STORY}{clutter}{STORY}")
    assert "Needle" not in read(html).markdown
    assert "Needle" in read(html).trimmed
    assert "Needle" in read(html, whole_page=True).markdown


def test_questions_after_the_article_are_kept():
    questions = "<div class=faq><h3>When?</h3><p>At six.</p><h3>Where?</h3><p>Needle quay.</p></div>"
    assert read(f"<div><article>{STORY}</article></div>{questions}").markdown.endswith("Needle quay.")


def test_text_repeated_for_phones_comes_once():
    line = "High water is at six on the north quay."
    assert written(f"<div class='md:hidden'>{line}</div><div class='hidden md:block'>{line}</div>") == line


def test_the_whole_page_has_its_menus_but_no_hidden_labels():
    page = read(article(f"{STORY}<p hidden>Oops</p>"), whole_page=True)
    assert page.markdown.startswith("[Harbour Weekly](https://example.com/)")
    assert page.markdown.endswith("All rights reserved")
    assert "Oops" not in page.markdown
    assert page.trimmed == ""


def test_the_trimmings_are_a_block_a_line():
    assert read(article(STORY)).trimmed.splitlines() == [
        "Harbour Weekly",
        "News About us",
        "We use cookies. Read the policy",
        "Popular this week",
        "All rights reserved",
    ]


def test_many_comments_under_a_long_post_that_is_no_article_are_a_thread():
    comments = "".join(f"<li class=comment><p>Needle {n}</p>" for n in range(6))
    assert read(article(f"{STORY * 2}<ul class=comments>{comments}</ul>")).markdown.count("Needle") == 6


def test_a_products_tabs_beside_its_longer_reviews_are_kept():
    tabs = f"<div class=info><div class=tab-pane title=Details><p>Needle. {PROSE * 2}</p></div></div>"
    assert "Needle" in read(f"<main>{tabs}<div class=opinions>{STORY}</div></main>").markdown
