"""Reading an HTML page."""

import re
from copy import copy

from turbohtml import Document as Tree
from turbohtml import Element

from searchport.errors import PageError, PageFailure
from searchport.pages.document import Document, ReadOptions
from searchport.pages.fetch import walls
from searchport.pages.formats.html import cleaning, parsing
from searchport.pages.formats.html import links as html_links
from searchport.pages.formats.html.cleaning import LITTLE_TEXT, size
from searchport.pages.formats.html.content import main_content
from searchport.pages.formats.html.markdown import to_markdown
from searchport.pages.formats.html.redirects import redirect_target

# The tree takes about 250 bytes a tag, and must fit in the function's memory.
MAX_TAGS = 1_300_000
_MUCH_MARKUP = 5000
_SCRIPTS = "script:not([type*=json i]), iframe, frame"
_MOUNT_POINTS = "#root, #app, #__next, #__nuxt, #___gatsby, app-root, [ng-app], [aria-busy=true]"
_WAITING = re.compile(
    r"(?:enable|turn on|requires?|needs?|without|启用|开启|включите)\W.{0,20}javascript|javascript.{0,20}"
    r"(?:enabled|disabled|required|有効)|(?:启用|开启)javascript|\bloading(?:\s*(?:\.\.\.|…)|\s*$)|加载中|読み込み中|\{\{",
    re.IGNORECASE | re.MULTILINE,
)
_RELOADS_ITSELF = re.compile(r"location\.(?:reload\(|replace\(location\.href)")


def read_html(html: str, url: str, options: ReadOptions = ReadOptions()) -> Document:  # noqa: B008
    tree, body = _parse(parsing.within_tag_limit(html))
    resolve = html_links.Resolver(tree, url)
    title = _title(tree)
    page_links = html_links.PageLinks(tree, resolve)
    images, videos = html_links.images(body, resolve), html_links.videos(body, resolve)
    scripted, redirect = tree.select_one(_SCRIPTS) is not None, redirect_target(tree, body, url, resolve)
    waiting = _clean_unless_wall(tree, body, title)
    if redirect:
        return Document(title, "", redirect=redirect)
    content, notes = _content(body, html)
    amount = size(content)
    mostly_code = amount < LITTLE_TEXT and len(html) > _MUCH_MARKUP
    scripted = scripted or (mostly_code and _is_shell(html))
    if amount == 0:
        raise _empty(scripted, redirect)
    links = page_links.listed(content)
    if not html_links.make_absolute(content, resolve):
        notes.append("The page has so many links that the later ones are shown without their addresses.")
    thin = scripted and (mostly_code or (waiting and amount < 3 * LITTLE_TEXT))
    for formula in content.select("math"):
        source = formula.select_one("annotation[encoding*=tex i]")
        if tex := formula.attr("alttext") or (source.text if source is not None else ""):
            formula.text = f"${tex.strip()}$"
    written = to_markdown(content)
    return Document(
        title,
        written.markdown,
        links.urls,
        images,
        videos,
        tuple(notes),
        thin,
        link_labels=links.labels,
        nofollow=links.nofollow,
        anchors=written.anchors,
    )


def fragment_to_markdown(html: str, base_url: str) -> str:
    """All of a piece of HTML, such as a feed's entry, as Markdown. It may be empty."""
    tree, body = _parse(parsing.within_tag_limit(html))
    cleaning.keep_only_text(body)
    html_links.make_absolute(body, html_links.Resolver(tree, base_url))
    return to_markdown(body).markdown


def _parse(html: str) -> tuple[Tree, Element]:
    return parsing.parse_page(html)


def _is_shell(html: str) -> bool:
    """Much markup around next to no text. Styles and pictures do not count, since a static page may be all those."""
    tree, body = _parse(html)
    root = tree.select("html")[0].remove("style, svg, img, picture, a:has(img)")
    markup = len(root.html)
    cleaning.keep_only_text(body)
    return markup > _MUCH_MARKUP and size(body) < LITTLE_TEXT


def _title(tree: Tree) -> str:
    for selector in ("title:not(svg *)", "meta[property='og:title']", "h1"):
        element = tree.select_one(selector)
        if element is not None and (title := (element.attr("content") or element.text).strip()):
            return title
    return ""


def _clean_unless_wall(tree: Tree, body: Element, title: str) -> bool:
    """Removes all but the text, and says whether the page looks as if it waits for a script."""
    challenge = tree.select_one(walls.CHALLENGE_MARKUP) is not None
    sensor = tree.select_one(walls.SENSOR_MARKUP) is not None or _only_reloads(tree)
    cleaning.keep_only_text(body)
    amount = size(body)
    text = _text_outside_forms(body) if amount < 20 * LITTLE_TEXT and not cleaning.has_elements(body, 2000) else None
    if text is not None and walls.is_wall(title, text, challenge_markup=challenge or (sensor and amount < LITTLE_TEXT)):
        raise PageError(PageFailure.BLOCKED, walls.BLOCKED, try_reader=True)
    mount = body.select_one(_MOUNT_POINTS)
    unmounted = mount is not None and size(mount) < LITTLE_TEXT // 10
    only_fallback = amount < LITTLE_TEXT and amount == sum(map(size, body.select("noscript")))
    return unmounted or only_fallback or _WAITING.search(text or "") is not None


def _text_outside_forms(body: Element) -> str:
    """A form for writing a comment may ask for a captcha without being a wall."""
    return copy(body).remove("form:has(textarea:not([name*=response]))").to_text()


def _only_reloads(tree: Tree) -> bool:
    """A stub that asks again at once, to see whether the visitor runs scripts."""
    scripts = tree.select("script")
    return (
        len(scripts) == 1
        and not tree.select_one("body :is(div, p, h1)")
        and bool(_RELOADS_ITSELF.search(scripts[0].text))
    )


def _content(body: Element, html: str) -> tuple[Element, list[str]]:
    cleaning.settle_hidden(body)
    whole = size(body)
    cleaning.drop_furniture(body)
    offered = size(body)
    content = main_content(body)
    kept = size(content)
    if kept >= LITTLE_TEXT or kept * 10 >= whole:
        note = f"The main content is {kept * 100 // max(offered, 1)}% of the page's text; the rest was left out."
        return content, [note] if kept * 3 < offered else []
    _, body = _parse(html)
    cleaning.keep_only_text(body)
    cleaning.settle_hidden(body)
    return body, ["No main content stood out, so this is the whole page's text."]


def _empty(scripted: bool, redirect: str) -> PageError:
    if redirect:
        return PageError(PageFailure.UNREADABLE, f"the page is empty and redirects to {redirect}")
    if scripted:
        return PageError(PageFailure.UNREADABLE, "the page is empty without JavaScript", try_reader=True)
    return PageError(PageFailure.UNREADABLE, "the page is empty")
