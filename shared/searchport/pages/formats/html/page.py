"""Reading an HTML page: parse it, repair it, choose its main content and write that as Markdown."""

from copy import copy
from dataclasses import dataclass, replace

from turbohtml import Document as Tree
from turbohtml import Element

from searchport.errors import PageError, PageFailure
from searchport.pages.document import Document, ReadOptions
from searchport.pages.fetch import walls
from searchport.pages.formats.html import links, parsing, shells, structured, threads
from searchport.pages.formats.html.content import main_content
from searchport.pages.formats.html.embedded import embedded_article
from searchport.pages.formats.html.furniture import drop_furniture, drop_site_menus
from searchport.pages.formats.html.markdown import to_markdown
from searchport.pages.formats.html.metadata import read_metadata
from searchport.pages.formats.html.redirects import next_page, redirect_target
from searchport.pages.formats.html.repairs import repair
from searchport.pages.formats.html.tree import LITTLE_TEXT, REVEALED, size
from searchport.pages.formats.html.trimming import Trimmings
from searchport.util.text import one_line, safe

_DEFAULT_OPTIONS = ReadOptions()


@dataclass(frozen=True)
class _Content:
    element: Element
    notes: tuple[str, ...] = ()
    trimmed: str = ""


def read_html(html: str, url: str, options: ReadOptions = _DEFAULT_OPTIONS) -> Document:
    """The page at `url` as a document. One that only leads elsewhere has a `redirect` and no text.

    Raises `PageError` for a bot wall, a consent page and a page with no text.
    """
    markup = parsing.within_element_limit(html)
    tree, body = parsing.parse_page(markup)
    title = _title(tree)
    signs = shells.examine(tree, body, title)
    resolve = links.Resolver(tree, url)
    if target := redirect_target(tree, body, url, resolve):
        return Document(title, "", redirect=target)

    # The repairs remove scripts, pictures and navigation, so what those hold is read first.
    data = structured.json_ld(tree)
    page_links = links.PageLinks(tree, resolve)
    following = next_page(tree, url, resolve)
    document = Document(
        title,
        "",
        images=links.images(body, resolve),
        videos=links.videos(body, resolve),
        metadata=read_metadata(tree, data),
    )
    article = embedded_article(tree, data) if signs.little_text else ""
    kind = threads.page_kind(tree, url, data)

    if options.whole_page:
        repair(body)
        content = _Content(body)
    else:
        content = _choose_content(body, kind)
    if article and size(content.element) < 2 * LITTLE_TEXT:
        content = _embedded_instead(content, article)
    amount = size(content.element)
    if amount == 0:
        raise _empty_page(signs)

    notes = list(content.notes)
    if content.element.select_one(f"[{REVEALED}]"):
        notes.append("This text is hidden on the page until a script shows it.")
    if following:
        notes.append(f"It continues on a next page: {following}")
    if len(markup) < len(html):
        notes.append(f"Only the first {parsing.MAX_ELEMENTS:,} elements were read.")
    listed = page_links.listed(content.element)
    if listed.is_partial:
        notes.append(f"Only {len(listed.urls):,} of the page's links are listed.")
    if not links.make_absolute(content.element, resolve):
        notes.append("The page has so many links that the later ones are shown without their addresses.")

    written = to_markdown(content.element)
    if signs.asks_consent and walls.is_consent_page(title, written.markdown):
        raise PageError(PageFailure.BLOCKED, walls.CONSENT, try_reader=True)
    return replace(
        document,
        markdown=written.markdown,
        anchors=written.anchors,
        links=listed.urls,
        link_labels=listed.labels,
        nofollow=listed.nofollow,
        trimmed=content.trimmed,
        notes=tuple(notes),
        thin=signs.is_thin(amount, len(html)),
    )


def fragment_to_markdown(html: str, base_url: str) -> str:
    """All of a piece of HTML, such as a feed's entry, as Markdown. It may be empty."""
    tree, body = parsing.parse_page(parsing.within_element_limit(html))
    repair(body)
    links.make_absolute(body, links.Resolver(tree, base_url))
    return to_markdown(body).markdown


def _title(tree: Tree) -> str:
    for selector in ("title:not(svg *)", "meta[property='og:title']", "h1"):
        element = tree.select_one(selector)
        if element is not None and (title := one_line(element.attr("content") or element.text)):
            return title
    return ""


def _choose_content(body: Element, kind: threads.PageKind) -> _Content:
    trimmings = Trimmings()
    drop_site_menus(body, trimmings)
    repair(body)
    whole = size(body)
    # Only a small page can turn out to be all furniture and still be worth giving whole.
    untrimmed = copy(body) if whole < 500 * LITTLE_TEXT else None
    had_comments = threads.settle_replies(body, trimmings, kind)
    drop_furniture(body, trimmings)
    offered = size(body)
    main_content(body, trimmings, kind)
    kept = size(body)
    if untrimmed is not None and kept < LITTLE_TEXT and kept * 10 < whole:
        return _Content(untrimmed, ("No main content stood out, so this is the whole page's text.",))

    notes: tuple[str, ...] = ()
    if kept * 3 < offered:
        share = kept * 100 // offered
        notes = (f"The main content is {share}% of the page's text; whole_page gives the rest too.",)
    elif had_comments:
        notes = ("Readers' comments are left out; whole_page gives them too.",)
    return _Content(body, notes, safe(trimmings.text()))


def _embedded_instead(shell: _Content, article: str) -> _Content:
    _, body = parsing.parse_page(parsing.within_element_limit(article))
    repair(body)
    if size(body) < 2 * size(shell.element):
        return shell
    return _Content(body, ("The page is empty without JavaScript, so this is the text in its data.",), shell.trimmed)


def _empty_page(signs: shells.ShellSigns) -> PageError:
    if signs.scripted or signs.hollow:
        return PageError(PageFailure.UNREADABLE, "the page is empty without JavaScript", try_reader=True)
    return PageError(PageFailure.UNREADABLE, "the page is empty")
