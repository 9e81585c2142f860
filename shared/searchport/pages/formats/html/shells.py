"""Pages that stand in for the one that was asked for: bot walls, consent pages, and shells that wait for a script."""

import re
from copy import copy
from dataclasses import dataclass

from turbohtml import Document as Tree
from turbohtml import Element

from searchport.errors import PageError, PageFailure
from searchport.pages.fetch import walls
from searchport.pages.formats.html.repairs.prose import remove_non_text
from searchport.pages.formats.html.tree import LITTLE_TEXT, has_elements, size, text_size

_MUCH_MARKUP = 5000
# A page with more text or more elements than this is no stand-in, and is not examined.
_MOST_TEXT = 20 * LITTLE_TEXT
_MOST_ELEMENTS = 5000
_SCRIPTS = "script:not([type*=json i]), iframe, frame"
MOUNT_POINTS = "#root, #app, #__next, #__nuxt, #___gatsby, app-root, [ng-app], [aria-busy=true]"
_BUTTONS = "a, button, input[type=submit], input[type=button], [role=button]"
_WAITING = re.compile(
    r"(?:enable|turn on|requires?|needs?|without|启用|开启|включите)\W.{0,20}javascript|javascript.{0,20}"
    r"(?:enabled|disabled|required|有効)|(?:启用|开启)javascript"
    r"|\bloading(?:\s*+(?:\.\.\.|…)|[ \t]*+$)|加载中|読み込み中|\{\{",
    re.IGNORECASE | re.MULTILINE,
)
_RELOADS_ITSELF = re.compile(r"location\.(?:reload\(|replace\(location\.href)")


@dataclass(frozen=True)
class ShellSigns:
    """What suggests that a browser would show more than the markup holds."""

    # It has scripts or frames.
    scripted: bool = False
    # It has an empty mount point, or says that it is loading or needs JavaScript.
    waiting: bool = False
    # It has much markup around next to no text. Styles and pictures do not count: a static page may be all those.
    hollow: bool = False
    # It asks the visitor to accept cookies. Whether that is all it does shows once its content has been chosen.
    asks_consent: bool = False
    # It has so little text that the rest may be in its data.
    little_text: bool = False

    def is_thin(self, content_size: int, markup_length: int) -> bool:
        """Whether a reader that runs scripts might find more than this much content."""
        if content_size < LITTLE_TEXT and markup_length > _MUCH_MARKUP:
            return self.scripted or self.hollow
        return self.scripted and self.waiting and content_size < 3 * LITTLE_TEXT


def examine(tree: Tree, body: Element, title: str) -> ShellSigns:
    """Raises `PageError` for a bot wall. Call this before the tree is repaired, which removes the signs."""
    scripted = tree.select_one(_SCRIPTS) is not None
    if has_elements(body, _MOST_ELEMENTS) or text_size(body.to_text()) > _MOST_TEXT:
        return ShellSigns(scripted)
    visible = copy(body)
    remove_non_text(visible)
    amount = size(visible)

    challenge = tree.select_one(walls.CHALLENGE_MARKUP) is not None
    if amount < LITTLE_TEXT and (tree.select_one(walls.SENSOR_MARKUP) or _only_reloads(tree)):
        challenge = True
    # A form for writing a comment may ask for a captcha without being a wall.
    text = copy(body).remove("form:has(textarea:not([name*=response]))").to_text()
    if walls.is_wall(title, text, challenge_markup=challenge):
        raise PageError(PageFailure.BLOCKED, walls.BLOCKED, try_reader=True)

    mount = visible.select_one(MOUNT_POINTS)
    is_unmounted = mount is not None and size(mount) < LITTLE_TEXT // 10
    is_only_fallback = amount < LITTLE_TEXT and amount == sum(map(size, visible.select("noscript")))
    buttons = (button.attr("value") or button.text for button in body.select(_BUTTONS))
    return ShellSigns(
        scripted=scripted,
        waiting=is_unmounted or is_only_fallback or _WAITING.search(text) is not None,
        hollow=amount < LITTLE_TEXT and _markup_length(tree) > _MUCH_MARKUP,
        asks_consent=any(map(walls.is_consent_button, buttons)),
        little_text=amount < 10 * LITTLE_TEXT,
    )


def _markup_length(tree: Tree) -> int:
    root = copy(tree.select("html")[0])
    return len(root.remove("style, svg, img, picture, a:has(img)").html)


def _only_reloads(tree: Tree) -> bool:
    """A stub that asks again at once, to see whether the visitor runs scripts."""
    scripts = tree.select("script")
    if len(scripts) != 1 or tree.select_one("body :is(div, p, h1)"):
        return False
    return _RELOADS_ITSELF.search(scripts[0].text) is not None
