import pytest

from searchport.errors import PageError
from searchport.pages.formats.table import extract
from tests.support.html_pages import LANGUAGES, PROSE, STORY, URL, article, nested, read

SCRIPT = "<script src='/app.js'></script>"
ASSETS = "".join(f"<link rel=stylesheet href='/assets/theme-{n}.css'>" for n in range(150))


def test_an_article_comes_without_its_furniture():
    page = read(article(f"<h1>Tides</h1>{STORY}"))
    assert page.markdown == "\n\n".join(["# Tides", *(f"Day {day}. {PROSE}" for day in range(12))])
    assert (page.title, page.notes, page.thin) == ("Tides", (), False)


@pytest.mark.parametrize("sentence", [PROSE, *LANGUAGES.values()], ids=["English", *LANGUAGES])
def test_unlabelled_teasers_go_and_the_article_stays_in_any_script(sentence):
    story = "".join(f"<p>{day} {sentence}</p>" for day in range(20))
    teasers = "".join(f"<div><a href='/{n}'>Teaser {n} {sentence[:12]}</a></div>" for n in range(20))
    markdown = read(f"<body><article>{story}</article><div>{teasers}</div>").markdown
    assert markdown.count(sentence) == 20
    assert "Teaser" not in markdown


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("<h2>Ebb<a class=headerlink href='#ebb'>¶</a></h2>", "## Ebb"),
        ("<ol><li>Ebb<ul><li>Slack</ul><li>Flood<li><img src=x.png></ol>", "1. Ebb\n   - Slack\n2. Flood"),
        (
            "<pre class=language-py>if a:\n    <a href=/b>b</a>()<button>Copy</button></pre>",
            "```py\nif a:\n    b()\n```",
        ),
        ("<table><tr><td class=linenos><pre>1\n2</pre><td><pre>a\n  b</pre></table>", "```\na\n  b\n```"),
        ("<table><tr><th>Port<th>m<tr><td>A|B<td>7.2</table>", "| Port | m |\n| --- | --- |\n| A\\|B | 7.2 |"),
        ("<table><tr><td><h2>Ebb</h2><p>Flood</p></table>", "## Ebb\n\nFlood"),
        ("<a href=p2 title=Next>next</a>", "[next](https://example.com/doc/p2)"),
        ("<a href='javascript:go()'>go</a> <a href='#top'>up</a> <a href='http://[x'>bad</a>", "go up bad"),
        ("<p><a href=/big><img src='data:image/png;base64,AA' alt=Chart></a><b>High</b> water", "High water"),
        ("10<sup>6</sup> litres", "10^6^ litres"),
        ("<math><mi>h</mi><annotation encoding='application/x-tex'>h^2</annotation></math>", "$h^2$"),
        ("<ruby>潮<rt>しお</rt></ruby>", "潮"),
    ],
)
def test_structure_is_kept_in_few_characters(html, markdown):
    assert read(html).markdown == markdown


@pytest.mark.parametrize(
    "html",
    [
        "<section id=cookies><h2>Jar</h2><p>Needle</p></section>",
        "<div class=menu-item>Needle soup, 7 euros</div>",
        "<aside class='admonition warning'>Needle</aside>",
        "<aside class=footnote>Needle</aside>",
        "<div role=tabpanel hidden>Needle</div>",
        "<my-card><template shadowrootmode=open><p>Needle</p></template></my-card>",
    ],
)
def test_content_that_looks_like_furniture_is_kept(html):
    assert "Needle" in read(f"<body><main>{STORY}{html}{STORY}</main>").markdown


def test_a_hidden_label_is_dropped():
    assert "Oops" not in read(article(f"{STORY}<p style='display:none'>Oops, try again</p>")).markdown


@pytest.mark.parametrize(
    "hidden",
    [
        "<div hidden>{}</div>",
        "<div style='display: none'>{}</div>",
        "<noscript>{}</noscript>",
        "<template>{}</template>",
    ],
)
def test_an_article_hidden_beside_a_loading_shell_is_read(hidden):
    page = read(f"<body><main>Loading...</main>{hidden.format(STORY)}{SCRIPT}")
    assert (page.markdown.count(PROSE), page.thin) == (12, False)


def test_a_streamed_part_goes_where_its_placeholder_is():
    page = read(f"<body><main>{STORY}<template id='B:0'></template><p>End</main><div hidden id='S:0'><p>Late</div>")
    assert page.markdown.endswith("Late\n\nEnd")


def test_a_page_that_is_all_furniture_is_given_whole_with_a_note():
    page = read("<body><nav><a href=/a>Tide tables</a></nav>")
    assert page.markdown == "[Tide tables](https://example.com/a)"
    assert "whole page" in page.notes[0]


@pytest.mark.parametrize("opening", ["<div>", "<b>", "<blockquote>", "<ul><li>", "<table><tr><td>", "<nav>", "<main>"])
def test_a_page_nested_5000_deep_keeps_its_text(opening):
    markdown = extract(nested(opening, 5000), "text/html", URL).markdown
    assert markdown.count("level") == 5000
    assert len(markdown) < 300_000


def test_a_huge_table_keeps_every_row():
    rows = "".join(f"<tr><td>port {n}<td>7.2" for n in range(20_000))
    assert read(f"<table><tr><th>Port<th>m{rows}</table>").markdown.count(" | 7.2 |") == 20_000


def test_long_addresses_do_not_push_out_the_text():
    page = read(f"<base href='/{'x' * 1900}/'>" + "".join(f"<p><a href={n}>port</a>" for n in range(4000)))
    assert (page.markdown.count("port"), len(page.links)) == (4000, 4000)
    assert "without their addresses" in page.notes[0]


def test_addresses_are_absolute_distinct_and_in_page_order():
    page = read(
        "<base href='../v2/'><a href=' b '>b</a><a href=//example.org/a>a</a><a href=./b>b</a>"
        "<a href=mailto:a@example.com>m</a>"
        "<img src='data:,' data-src=lazy.png><img src='data:,'><img src='/a b.png'><video><source src=tide.mp4></video>"
        "<iframe src=https://player.vimeo.com/video/1></iframe><iframe src=/advert></iframe>"
    )
    assert page.links == ("https://example.com/v2/b", "https://example.org/a")
    assert page.images == ("https://example.com/v2/lazy.png", "https://example.com/a%20b.png")
    assert page.videos == ("https://example.com/v2/tide.mp4", "https://player.vimeo.com/video/1")


@pytest.mark.parametrize(
    ("html", "thin"),
    [
        ("<h1>Tides</h1><p>High water is at six.</p>", False),
        (f"<h1>Tides</h1><p>High water is at six.</p>{SCRIPT}", False),
        (f"<style>{'p{color:red}' * 900}</style><p>High water is at six.</p>", False),
        (f"<p>Loading…</p>{SCRIPT}", True),
        (f"<h1>Tides</h1><div id=root></div>{SCRIPT}", True),
        (f"<h1>Tides</h1><noscript>Please enable JavaScript.</noscript>{SCRIPT}", True),
        (f"<noscript>Use a newer browser.</noscript>{SCRIPT}", True),
        (f"<h1>Tides</h1><script>{'draw();' * 900}</script>", True),
        (f"{STORY}<noscript>Please enable JavaScript.</noscript>{SCRIPT}", False),
    ],
    ids=range(9),
)
def test_only_a_short_page_that_waits_for_a_script_is_thin(html, thin):
    assert read(f"<body>{html}").thin is thin


def test_an_empty_script_shell_is_worth_a_reader():
    with pytest.raises(PageError, match="JavaScript") as raised:
        read(f"<body><noscript>You need JavaScript.</noscript><div id=root></div>{SCRIPT}")
    assert raised.value.try_reader


def test_a_large_page_with_next_to_no_text_needs_a_reader_even_without_scripts():
    assert read(f"{ASSETS}<body><div><a href=/>Home</a> <a href=/shop>Shop</a></div><section></section>").thin
    with pytest.raises(PageError, match="empty") as raised:
        read(f"{ASSETS}<body><section></section>")
    assert raised.value.try_reader


@pytest.mark.parametrize(
    "bulk",
    [
        f"<svg><path d='{'M0 0 ' * 2000}'/></svg>",
        "<a href=/photos/harbour.html><img src=/photos/harbour.jpg></a>" * 300,
        f"<nav>{'<a href=/ports/brest.html>Brest</a>' * 200}</nav>",
    ],
    ids=["drawing", "gallery", "menu"],
)
def test_a_short_static_page_is_not_thin_for_its_pictures_or_menus(bulk):
    assert not read(f"<body>{bulk}<main><p>{PROSE[:150]}</p></main>").thin


def test_a_small_empty_page_is_not_worth_a_reader():
    with pytest.raises(PageError, match="empty") as raised:
        read("<title>Tides</title><body><div></div>")
    assert not raised.value.try_reader


@pytest.mark.parametrize("hidden", ["<noscript>{}</noscript>", "<div hidden>{}</div>"])
def test_hidden_text_is_used_when_a_page_has_no_other(hidden):
    page = read(f"{ASSETS}<body>{hidden.format(STORY)}")
    assert (page.markdown.count(PROSE), page.thin) == (12, False)
    assert read(f"<body>{hidden.format('High water is at six.')}").markdown == "High water is at six."


def test_a_malformed_redirect_or_base_is_ignored():
    page = read("<meta http-equiv=refresh content='0; url=//['><base href='//['><a href=p2>next</a>")
    assert (page.markdown, page.notes) == ("[next](https://example.com/doc/p2)", ())


def test_a_page_with_too_many_tags_is_cut_with_a_note(monkeypatch):
    monkeypatch.setattr("searchport.pages.formats.html.parsing.MAX_ELEMENTS", 100)
    document = extract("".join(f"<p>line {n}" for n in range(150)).encode(), "text/html", "https://a.example/")
    assert document.markdown.endswith("line 99") and "first 100 elements" in document.notes[-1]
