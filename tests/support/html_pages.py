"""Made-up pages."""

from searchport.pages.document import ReadOptions
from searchport.pages.formats.table import extract

PROSE = (
    "The tide rises twice a day along this coast, and the harbour master posts its height each morning, "
    "so that boats with a deep keel know when they can cross the bar."
)
LANGUAGES = {
    "Chinese": "这段海岸每天涨潮两次，港务长每天早上公布潮水的高度，让吃水深的船只知道什么时候可以进港。",
    "Japanese": "この海岸では一日に二回潮が満ちるので、港長は毎朝その高さを掲示して、船がいつ入れるかを知らせます。",
    "Arabic": "يرتفع المد مرتين في اليوم على هذا الساحل، ويعلن مدير الميناء ارتفاعه كل صباح لتعرف السفن متى تدخل.",
    "Russian": "Прилив на этом берегу бывает дважды в день, и начальник порта каждое утро объявляет его высоту.",
}


def article(content, *, title="Tides", head=""):
    """A page with the usual furniture around `content`."""
    return f"""<!doctype html><html><head><title>{title}</title>{head}</head><body>
<header><a href="/">Harbour Weekly</a><nav><a href="/news">News</a> <a href="/about">About us</a></nav></header>
<div id="cookie-notice">We use cookies. <a href="/privacy">Read the policy</a></div>
<div class="page"><article>{content}</article></div>
<aside><a href="/popular">Popular this week</a></aside><footer>All rights reserved</footer></body></html>"""


def nested(opening, depth):
    return ("<!doctype html><body>" + "".join(f"{opening} level{level} " for level in range(depth))).encode()


URL = "https://example.com/doc/"
STORY = "".join(f"<p>Day {day}. {PROSE}</p>" for day in range(12))


def read(html, url=URL, **options):
    return extract(html.encode(), "text/html", url, ReadOptions(**options))


def written(content, head=""):
    """The Markdown that `content` becomes in the middle of an ordinary article."""
    markdown = read(article(f"<h1>Tides</h1>{STORY}<p>BEFORE</p>{content}<p>AFTER</p>{STORY}", head=head)).markdown
    return markdown.partition("BEFORE")[2].partition("AFTER")[0].strip("\n")
