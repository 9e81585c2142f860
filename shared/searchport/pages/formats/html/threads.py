"""Discussions: replies are content, unless the page declares itself an article, under which they are comments."""

import re
from copy import copy
from enum import Enum, auto

from turbohtml import Document as Tree
from turbohtml import Element

from searchport.pages.formats.html.structured import JsonObject, type_of
from searchport.pages.formats.html.tree import (
    ADDENDUM,
    HEADINGS,
    KEEP,
    LITTLE_TEXT,
    MAIN,
    PROFILE_LINKS,
    class_words,
    link_size,
    named,
    names_of,
    node_before,
    outermost,
    size,
    word_set,
)
from searchport.pages.formats.html.trimming import Trimmings

_THREAD_TYPE = re.compile(r"DiscussionForumPosting|QAPage|SocialMediaPosting")
_THREAD_ADDRESS = re.compile(
    r"forum|threads?\b|topics?\b|discuss|community|/(?:comments|questions|issues|pull|t)/|/item\?|show_bug"
)
_THREAD_MARKUP = (
    "[itemtype*=DiscussionForumPosting], [itemtype*=QAPage], [itemtype*='/Question'] [itemtype*='/Answer'], "
    ".postprofile, .postbit, .message-userContent, .topic-post, .bbp-reply-content"
)
_ARTICLE_TYPE = re.compile(r"Article|BlogPosting|Product|Recipe")
_ARTICLE_MARKUP = (
    "meta[property='article:published_time'], meta[property='og:type'][content*=product], .hentry, .h-entry, "
    "[itemprop=articleBody]"
)
_MAYBE_REPLIES = f":is(div, section, article, aside, ol, ul):is({named('comment repl answers respon disqus')})"
_COMMENT_WORDS = word_set("comments commentlist respond disqus")
_LEAST_ARTICLE = 10 * LITTLE_TEXT
_REPLY_WORDS = word_set("comment comments commentlist reply replies answers responses")
# The latest comments on other pages, and what invites a new one.
_NO_REPLY_WORDS = word_set("recent latest widget form respond count")
_BESIDE_THE_PAGE = ":is(nav, aside, dialog, [role=dialog], .sidebar, #sidebar, pre) *"

_EXTRA_NAMES = "signature userextras user-stats userstats reactions actionbar post-menu postlinks liked badges flair"
_POST_EXTRAS = f":is(div, ul, dl, span, p, td):is({named(_EXTRA_NAMES, 'class')}), .postprofile > dd"
_POSTER_STATISTIC = re.compile(
    r"\s*+(?:join(?:ed| date)|posts|messages|location|reputation|likes|reaction score|registered|member since)"
    r"(?:\s*+:|\s++(?:[A-Z][a-z]{2} )?\d)"
    r"|\s*+\d[\d.,]*+k?\s*+(?:posts|messages|reputation|likes|solutions|badges)\s*+$",
    re.IGNORECASE,
)


class PageKind(Enum):
    THREAD = auto()
    ARTICLE = auto()
    UNDECLARED = auto()


def page_kind(tree: Tree, url: str, data: list[JsonObject]) -> PageKind:
    """What the page's address, its JSON-LD (`data`) or its markup says that it is."""
    types = " ".join(map(type_of, data))
    if _THREAD_ADDRESS.search(url) or _THREAD_TYPE.search(types) or tree.select_one(_THREAD_MARKUP):
        return PageKind.THREAD
    if _ARTICLE_TYPE.search(types) or tree.select_one(_ARTICLE_MARKUP):
        return PageKind.ARTICLE
    return PageKind.UNDECLARED


def settle_replies(body: Element, trimmings: Trimmings, kind: PageKind) -> bool:
    """Marks replies as content, wherever they stand, or removes them as an article's comments and returns True.

    Under a short article, the comments are what the page is for.
    """
    boxes = body.select(_MAYBE_REPLIES)
    sections = list(filter(_is_comment_section, boxes))
    if kind is PageKind.ARTICLE and (not sections or _is_long_without(outermost(sections), body)):
        unwanted = outermost(sections)
    else:
        unwanted = outermost([section for section in sections if _is_only_invitation(section)])
        _keep_replies(boxes, kind)
    has_comments = any(map(_written_size, unwanted))
    for section in unwanted:
        trimmings.remove(section)
    return has_comments


def _is_long_without(sections: list[Element], body: Element) -> bool:
    unlinked = [size(element) - link_size(element) for element in (body, *sections)]
    return unlinked[0] - sum(unlinked[1:]) >= _LEAST_ARTICLE


def _keep_replies(boxes: list[Element], kind: PageKind) -> None:
    for box in outermost(list(filter(_is_named_as_replies, boxes))):
        if not box.matches(_BESIDE_THE_PAGE) and _written_size(box):
            box.attrs[KEEP] = ""
            if kind is not PageKind.THREAD:  # in a thread, the box may hold the opening post too
                box.attrs[ADDENDUM] = ""


def _is_named_as_replies(box: Element) -> bool:
    words = class_words(names_of(box))
    if words.isdisjoint(_REPLY_WORDS) or not words.isdisjoint(_NO_REPLY_WORDS):
        return False
    return box.select_one(f"h1, {MAIN}") is None


def _is_only_invitation(section: Element) -> bool:
    return section.select_one("form") is not None and not _written_size(section)


def _written_size(box: Element) -> int:
    """The size of what people wrote in a box, as against its heading, its links and the form for writing more."""
    return size(copy(box).remove(f"{HEADINGS}, a, button, label, form:has(label)"))


def _is_comment_section(box: Element) -> bool:
    """A language's manual has a section called "Comments", in which nothing is a reader's comment."""
    if class_words(names_of(box)).isdisjoint(_COMMENT_WORDS) or box.tag == "article":
        return False
    if box.select_one(f"h1, {MAIN}"):
        return False
    has_posts = box.select_one("form, time, [class*=comment i]:not(pre *, code *)") is not None
    return has_posts or box.select_one(HEADINGS) is None


def tidy_posts(region: Element, trimmings: Trimmings) -> None:
    """Removes what a forum repeats around every post. The poster's name and the date stay."""
    for extra in region.select(_POST_EXTRAS):
        if size(extra) < 3 * LITTLE_TEXT and not _is_other_signature(extra):
            trimmings.remove(extra)
    for line in region.select(f":is({named('user profile author poster', 'class')}) :is(div, li, dl, dd, span)"):
        text = line.text
        if len(text) < 100 and _POSTER_STATISTIC.match(text):
            trimmings.remove(line)


def _is_other_signature(extra: Element) -> bool:
    """A signature may also be a function's, which is code or has a heading, or the only place that names the poster."""
    before = node_before(extra)
    if extra.select_one(f"{HEADINGS}, pre, code") or (isinstance(before, Element) and before.matches(HEADINGS)):
        return True
    return "signature" in class_words(names_of(extra)) and extra.select_one(PROFILE_LINKS) is not None
