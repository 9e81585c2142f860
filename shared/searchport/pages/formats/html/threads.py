"""Discussions: a thread's replies are its content, and the comments under an article are not."""

import re

from turbohtml import Document as Tree
from turbohtml import Element

from searchport.pages.formats.html.structured import JsonObject, type_of
from searchport.pages.formats.html.tree import HEADINGS, LITTLE_TEXT, class_words, named, names_of, size, word_set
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
_ARTICLE_MARKUP = "meta[property='article:published_time'], .hentry, .h-entry, [itemprop=articleBody]"
_LEAST_REPLIES = 5
_COMMENT_BOXES = f":is(div, section, ol, ul):is({named('comment respond disqus')})"
_COMMENT_WORDS = word_set("comments commentlist respond disqus")
_LEAST_ARTICLE = 10 * LITTLE_TEXT

_POST_EXTRAS = (
    ":is(div, ul, dl, span, p, td):is("
    + named("signature userextras user-stats userstats reactions actionbar post-menu postlinks liked badges", "class")
    + "), .postprofile > dd"
)
_POSTER_STATISTIC = re.compile(
    r"\s*+(?:join(?:ed| date)|posts|messages|location|reputation|likes|reaction score|registered|member since)"
    r"(?:\s*+:|\s++(?:[A-Z][a-z]{2} )?\d)"
    r"|\s*+\d[\d.,]*+k?\s*+(?:posts|messages|reputation|likes|solutions|badges)\s*+$",
    re.IGNORECASE,
)


def is_thread(tree: Tree, url: str, data: list[JsonObject]) -> bool:
    if _THREAD_ADDRESS.search(url) or any(_THREAD_TYPE.search(type_of(item)) for item in data):
        return True
    if tree.select_one(_THREAD_MARKUP):
        return True
    # A page of many comments that does not call itself an article is most likely a discussion.
    is_article = any(_ARTICLE_TYPE.search(type_of(item)) for item in data) or tree.select_one(_ARTICLE_MARKUP)
    return not is_article and len(tree.select(".comment")) >= _LEAST_REPLIES


def remove_comments(region: Element, trimmings: Trimmings) -> None:
    """Removes readers' comments from under an article. Under a short post they are what the page is for."""
    whole = size(region)
    for element in region.select(_COMMENT_BOXES):
        words = class_words(names_of(element))
        if words.isdisjoint(_COMMENT_WORDS) or region not in element.ancestors or _is_section_on_comments(element):
            continue
        whole -= size(element)
        if whole < _LEAST_ARTICLE:
            return
        trimmings.remove(element)


def _is_section_on_comments(element: Element) -> bool:
    """A language's manual has a section called "Comments", in which nothing is a reader's comment."""
    if element.select_one("h1"):
        return True
    has_posts = element.select_one("form, time, [class*=comment i]:not(pre *, code *)") is not None
    return not has_posts and element.select_one(HEADINGS) is not None


def tidy_posts(region: Element, trimmings: Trimmings) -> None:
    """Removes what a forum repeats around every post. The poster's name and the date stay."""
    for extra in region.select(_POST_EXTRAS):
        if size(extra) < 3 * LITTLE_TEXT and extra.select_one(HEADINGS) is None:
            trimmings.remove(extra)
    for line in region.select(f":is({named('user profile author poster', 'class')}) :is(div, li, dl, dd, span)"):
        text = line.text
        if len(text) < 100 and _POSTER_STATISTIC.match(text):
            trimmings.remove(line)
