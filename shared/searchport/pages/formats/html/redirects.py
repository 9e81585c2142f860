"""Where a page sends its visitor: by a meta refresh, into a frame, or on to its next part."""

import re

from turbohtml import Document as Tree
from turbohtml import Element

from searchport.pages.formats.html.links import VIDEO_FRAMES, Resolver
from searchport.pages.formats.html.shells import MOUNT_POINTS
from searchport.pages.formats.html.tree import LITTLE_TEXT, child_elements, integer, named, text_size

_REFRESH = re.compile(r"\s*+(\d{1,9}(?:\.\d*+)?+)\s*+[;,\s]\s*+(?:url\s*+=\s*+)?+['\"]?([^'\"].*)", re.I | re.DOTALL)
# Nobody reads a page that leaves within a second. One that waits longer than a notice takes is timing a session out.
_AT_ONCE = 1
_AFTER_A_NOTICE = 30
_MOST_FRAMES = 20
_MAIN_FRAME = named("main content body text", "name id")
_UNSEEN_FRAME = (
    "noscript *, [hidden], [width='0'], [height='0'], [width='1'], [height='1'], "
    "[style*='display:none' i], [style*='display: none' i]"
)
_NEXT = (
    ":is(link, a)[rel~=next i], a.next.page-numbers, :is(.page-links, .post-page-numbers) .current + a, "
    ":is([class*=pagination i], [class*=pager i], [class*=pagenav i]) "
    ":is(a[class*=next i], [class*=next i] > a, a[aria-label*=next i], :is([aria-current], .current) + a, "
    "li:is(.active, .current, :has([aria-current])) + li > a)"
)
_MAYBE_NEXT = f"a:is({named('page pagina seite', 'href')})"
_NEXT_WORD = re.compile(
    r"\s*+(?:next|weiter|nächste|(?:page )?suivant|siguiente|próxim|successiv|volgende|далее|次|下一|다음|[›»→])", re.I
)
_PAGE_NUMBER = re.compile(
    r"[?&/_,-](?:page|paged|pg|start|offset|pagina|seite|strona|part)[=/_-]?\d{1,6}(?!\d)|(?<!/)[?&]p=\d{1,6}"
    r"|[/_,-]p?\d{1,2}(?=/?$|\.[a-z]{3,4}$)"
)


def next_page(tree: Tree, url: str, resolve: Resolver) -> str:
    """The address of the next part of this same article, thread or list, or nothing.

    `rel=next` also leads to a blog's next post and a manual's next chapter, but their addresses differ by more
    than a page number.
    """
    here = url.partition("#")[0]
    worded = [link for link in tree.select(_MAYBE_NEXT)[:200] if _NEXT_WORD.match(link.text)]
    for link in tree.select(_NEXT)[:5] + worded[:5]:
        target = resolve(link.attr("href")).partition("#")[0]
        if not target or target == here:
            continue
        is_below = target.startswith(f"{here}/") and here.count("/") > 2
        if is_below or _without_page_number(target) == _without_page_number(here):
            return target
    return ""


def _without_page_number(url: str) -> str:
    return _PAGE_NUMBER.sub("", url).replace("?", "&").rstrip("/&").removesuffix(".html")


def redirect_target(tree: Tree, body: Element, url: str, resolve: Resolver) -> str:
    """The address of the page that a visitor ends up reading, or nothing if it is this one."""
    target = resolve(_refresh(tree, body)) or resolve(_main_frame(body))
    is_this_page = target.partition("#")[0] == url.partition("#")[0]
    return "" if is_this_page else target


def _refresh(tree: Tree, body: Element) -> str:
    # Inside <noscript>, a refresh leads to a page that asks for JavaScript.
    meta = tree.select_one("meta[http-equiv=refresh i]:not(noscript *)")
    refresh = _REFRESH.match(meta.attr("content") or "") if meta else None
    if refresh is None:
        return ""
    delay = float(refresh[1])
    if delay <= _AT_ONCE or (delay <= _AFTER_A_NOTICE and text_size(body.to_text()) < 3 * LITTLE_TEXT):
        return refresh[2].strip().rstrip("'\"")
    return ""


def _main_frame(body: Element) -> str | None:
    if body.tag == "frameset":
        frames = [frame for frame in body.select("frame[src]")[:_MOST_FRAMES] if frame.attr("src") != "about:blank"]
        best = max(frames, key=lambda frame: (_share(frame), frame.matches(_MAIN_FRAME)), default=None)
        return best.attr("src") if best else None
    frames = body.select(f"iframe[src]:not({_UNSEEN_FRAME})")
    if len(frames) != 1 or frames[0].matches(VIDEO_FRAMES) or body.select_one(MOUNT_POINTS):
        return None
    # Beside a heading or a sentence, a frame is an embedded map or form and not the page.
    own_text = text_size(body.to_text()) - text_size(frames[0].to_text())
    return frames[0].attr("src") if own_text < LITTLE_TEXT // 4 else None


def _share(frame: Element) -> float:
    """Roughly how much of the window a frame takes."""
    parent = frame.parent
    if not isinstance(parent, Element) or parent.tag != "frameset":
        return 1.0
    lengths = (parent.attr("cols") or parent.attr("rows") or "").split(",", _MOST_FRAMES)
    shares = dict(zip(child_elements(parent), map(_length_share, lengths), strict=False))
    return shares.get(frame, 0.5) * _share(parent)


def _length_share(length: str) -> float:
    """A length is a percentage, pixels of a window about 1,000 wide, or `*` for whatever is left."""
    if "*" in length:
        return 0.6
    return integer(length, 0) / (100 if "%" in length else 1000)
