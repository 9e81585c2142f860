"""What a page says about itself: in JSON-LD, in <meta> tags, in microdata, or in its byline."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from turbohtml import Document as Tree
from turbohtml import Element, Text

from searchport.pages.document import Metadata
from searchport.pages.formats.html.dates import iso_date
from searchport.pages.formats.html.offers import offered_price, tagged_price
from searchport.pages.formats.html.structured import (
    JsonObject,
    MetaTags,
    as_list,
    meta_tags,
    tagged,
    text_of,
    type_of,
    values,
)
from searchport.pages.formats.html.tree import named, names_of, nearest_ancestors
from searchport.util.text import clip, one_line

_PUBLISHED_TAGS = (
    "article:published_time og:published_time og:article:published_time datepublished citation_publication_date "
    "citation_date dc.date.issued dcterms.issued dcterms.created dc.date dcterms.date parsely-pub-date sailthru.date "
    "pubdate publishdate publish-date publish_date published_time publication_date article.published date"
)
_MODIFIED_TAGS = (
    "article:modified_time og:updated_time datemodified dcterms.modified dc.date.modified last-modified lastmod "
    "last_updated updated_at revised"
)
_AUTHOR_TAGS = "citation_author author article:author parsely-author sailthru.author dc.creator dcterms.creator byl"
_DESCRIPTION_TAGS = "description og:description twitter:description"

_WORK = re.compile(r"Article|Posting|Question|QAPage|Report|Recipe|Review|HowTo|Book|Course|Episode")
_NOT_THE_PAGE = re.compile(r"Comment|Answer|ImageObject|VideoObject|WebSite|Organization|Person|Offer")
_SIDE_NAMES = named("comments related sidebar")
_ELSEWHERE = f"nav, aside, body > footer, :is(div, section, ol, ul):is({_SIDE_NAMES}):not(:has(h1))"
_DATES = f"time, relative-time, [itemprop*=date i], {named('date publish posted byline updated meta', 'class')}"
_AUTHORS = (
    "[itemprop~=author], [rel~=author], a[href*='/author/'], a[href*='/authors/'], "
    f"{named('author byline username', 'class')}"
)
_UPDATED = re.compile(r"updat|modif|edited|revised|reviewed", re.IGNORECASE)
_FIRST_PUBLISHED = re.compile(r"publish|posted|created", re.IGNORECASE)
_BY = re.compile(r"(?:(?:written|posted|words|story|published|article) )?by\b:? *|authors?\b:? *", re.IGNORECASE)
_BYLINE = re.compile(r"\s*+(?:Written |Posted |Words )?[Bb]y\b")
_PERSONS = re.compile(r"[A-Z][\w.'’-]*+(?:,? (?:[A-Z][\w.'’-]*+|and|&|de|van|von)){1,7}")
_AFTER_NAME = re.compile(r" [|•·»–—-] | (?:on|in) |\b(?:published|updated|posted|last updated)\b", re.IGNORECASE)
_NOT_A_NAME = re.compile(
    r"https?:|www\.|/|\d{4}|^\W*$"
    r"|^(?:about|view|more|see|all|follow|read|meet|undefined|null)\b",
    re.I,
)
_MOST_CANDIDATES = 40
_MOST_AUTHORS = 5
_LONGEST_NAME = 60
_LONGEST_DATE_LINE = 160
_LONGEST_DESCRIPTION = 300


def read_metadata(tree: Tree, items: list[JsonObject]) -> Metadata:
    """`items` is the page's JSON-LD. Call this before the tree is repaired, which removes <meta> tags."""
    tags = meta_tags(tree)
    works = [item for item in items if not _NOT_THE_PAGE.search(type_of(item))]
    works.sort(key=lambda item: not _WORK.search(type_of(item)))

    published = _first_date(chain(values(works, "datePublished", "dateCreated"), tagged(tags, _PUBLISHED_TAGS)))
    modified = _first_date(chain(values(works, "dateModified"), tagged(tags, _MODIFIED_TAGS)))
    if not published:
        shown_published, shown_modified = _shown_dates(tree)
        published = shown_published
        modified = modified or shown_modified

    return Metadata(
        published=published,
        modified=modified,
        author=_declared_authors(works, items) or _tagged_authors(tags) or _shown_author(tree) or _written_byline(tree),
        price=offered_price(works) or tagged_price(tree, tags),
        description=clip(one_line(next(tagged(tags, _DESCRIPTION_TAGS), "")), _LONGEST_DESCRIPTION),
    )


def _first_date(texts: Iterable[str]) -> str:
    return next(filter(None, map(iso_date, texts)), "")


def _near_the_title(tree: Tree, selector: str) -> Iterator[Element]:
    """The first matches that are not in a sidebar, a comment or a teaser for another page."""
    elements = islice(tree.select(f"body :is({selector})"), 5 * _MOST_CANDIDATES)
    return islice((element for element in elements if element.closest(_ELSEWHERE) is None), _MOST_CANDIDATES)


def _shown_dates(tree: Tree) -> tuple[str, str]:
    """The dates of publication and of the last change in the byline."""
    modified = ""
    for element in _near_the_title(tree, _DATES):
        text = element.text
        if len(text) > 5 * _LONGEST_DATE_LINE or element.select_one("time[datetime]") or _is_in_teaser(element):
            continue
        paragraph = element.closest("p")
        if paragraph is not None and len(one_line(paragraph.text[:1000])) > _LONGEST_DATE_LINE:
            continue  # a date that the text speaks of
        text = one_line(text)
        day = iso_date(element.attr("datetime") or element.attr("content") or "")
        if not day and len(text) <= _LONGEST_DATE_LINE:
            day = iso_date(text)
        if not day:
            continue
        if not _says_updated(element, text):
            return day, modified
        modified = modified or day
    return "", modified


def _is_in_teaser(element: Element) -> bool:
    """A card in a list of other pages has a date too, beside a heading that links away."""
    for ancestor in nearest_ancestors(element, 3):
        if ancestor.select_one("h1") or len(ancestor) > 20:
            return False
        if ancestor.matches(":has(:is(h2, h3, h4) a[href]:not([href*='#'])), a:has(h2, h3, h4)"):
            return True
    return False


def _says_updated(element: Element, text: str) -> bool:
    before = element.previous_sibling
    context = f"{names_of(element)} {element.attr('itemprop')} {before.text[-30:] if before else ''} {text[:30]}"
    return bool(_UPDATED.search(context)) and not _FIRST_PUBLISHED.search(context)


def _name(text: str) -> str:
    """The name in a byline, or nothing if the text is something else."""
    name = one_line(text[:1000])
    if by := _BY.match(name):
        name = name[by.end() :]
    name = _AFTER_NAME.split(name, maxsplit=1)[0].strip(" ,|•·")
    return "" if len(name) > _LONGEST_NAME or _NOT_A_NAME.search(name) else name


def _listed(names: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(filter(None, map(_name, names))))
    shown = ", ".join(distinct[:_MOST_AUTHORS])
    return f"{shown} et al." if len(distinct) > _MOST_AUTHORS else shown


def _declared_authors(works: list[JsonObject], items: list[JsonObject]) -> str:
    names = {text_of(item.get("@id")): text_of(item["name"]) for item in items if "@id" in item and "name" in item}

    def name_of(author: Any) -> str:
        if isinstance(author, dict):
            return text_of(author.get("name")) or names.get(text_of(author.get("@id")), "")
        return text_of(author)

    lists = (_listed(map(name_of, as_list(work["author"]))) for work in works if "author" in work)
    return next(filter(None, lists), "")


def _tagged_authors(tags: MetaTags) -> str:
    return next(filter(None, (_listed(tags.get(name, ())) for name in _AUTHOR_TAGS.split())), "")


def _shown_author(tree: Tree) -> str:
    for element in _near_the_title(tree, _AUTHORS):
        if _is_in_teaser(element) or element.closest("[itemprop=review], [class*=testimonial i], blockquote"):
            continue
        if "authorized" in names_of(element).lower():
            continue
        inner = element.select_one("[itemprop=name], [class*=name i]") or element.select_one("a:not(:has(img))")
        holder = inner or element
        if name := _name(holder.attr("content") or _first_line(holder)):
            return name
    return ""


def _first_line(element: Element) -> str:
    lines = (line.strip() for line in element.to_text().splitlines())
    return next((line for line in lines if line and not _BY.fullmatch(line)), "")


def _written_byline(tree: Tree) -> str:
    """A short line just below the title that starts with "By"."""
    title = tree.select_one("h1")
    if title is None:
        return ""
    for node in islice(title.following, 3 * _MOST_CANDIDATES):
        if isinstance(node, Text) and _BYLINE.match(node.data) and node.parent is not None:
            line = one_line(node.parent.text[:1000])
            name = _name(line) if _BY.match(line) else ""
            if _PERSONS.fullmatch(name):
                return name
    return ""
