"""Removing what a site puts around every page: navigation, banners, sidebars and footers."""

from collections import defaultdict

from turbohtml import Element

from searchport.pages.formats.html.repairs.prose import remove_non_text
from searchport.pages.formats.html.repairs.visibility import flag_hidden
from searchport.pages.formats.html.tree import (
    CONTROLS,
    HEADINGS,
    LITTLE_TEXT,
    MAIN,
    PROFILE_LINKS,
    class_words,
    link_size,
    name_words,
    named,
    names_of,
    nearest_ancestors,
    node_after,
    node_before,
    outermost,
    parent_element,
    size,
    text_size,
    word_set,
)
from searchport.pages.formats.html.trimming import Trimmings

_POPUPS = "dialog, [role=dialog], [role=alertdialog], [role=tooltip], [role=menu]"
# "Next, Previous, Up" above each heading of a manual.
_SECTION_POINTERS = "div:is(.header, .nav-panel, .node):has(> p > a:is([accesskey], [rel]))"
_SITE_MENUS = "nav, header, footer, [role=navigation], [role=banner], [role=contentinfo]"
_POSTER = f"{named('author user profile poster member', 'class')}, {PROFILE_LINKS}"
_MOST_LINKS = 0.3
_SUBSTANTIAL_MAIN = 5 * LITTLE_TEXT
_LANDMARKS = (
    f"nav, aside:not([role=note], {named('note tip warning caution admonition callout aside--', 'class')}), "
    "footer:not(blockquote *, figure *), header:not(main *, article *, section *, .card *), "
    "[role=navigation], [role=banner], [role=contentinfo], [role=complementary], [role=search]"
)
# Boxes with these words in their names are furniture whatever they hold.
_PANEL_WORDS = word_set(
    "cookie cookies consent gdpr newsletter popup modal sidebar footer breadcrumb breadcrumbs subscribe signup "
    "advert advertisement ad ads share sharing social related recommended recommendations bio cta "
    "navheader navfooter printfooter"
)
# These are furniture when much of their text is links.
_LINK_BOX_WORDS = word_set(
    "nav navbar navigation menu toolbar pagination pager dropdown tags toc widget popular trending recent categories "
    "navbox actions buttons taxonomy promo"
)
_FURNITURE_WORDS = _PANEL_WORDS | _LINK_BOX_WORDS
# A shop may put these in a sidebar or a pop-up.
_CONTENT_WORDS = word_set("details specs specifications ingredients")
_FOOTED_WORDS = word_set("card table figure plan pricing")
_ADVERT_WORDS = word_set("ad ads advert advertisement")
_SECTION_WORDS = word_set("section sect refsect chapter subsection level")
_RUNNING_TEXT = f"p, pre, ul, ol, dl, blockquote, .paragraph, .para, {HEADINGS}"
_BOX_TAGS = ("div", "ul", "ol", "section", "form", "table", "nav", "aside", "header", "footer")


def drop_site_menus(body: Element, trimmings: Trimmings) -> None:
    """Removes the menus around a <main> that has text. They are often half the page, and not worth repairing."""
    main = body.select_one(MAIN)
    if main is None or text_size(main.to_text()) <= _SUBSTANTIAL_MAIN:
        return
    for menu in outermost(body.select(_SITE_MENUS)):
        if menu.closest(MAIN) or menu.select_one(f"h1, {MAIN}") or "hidden" in menu.attrs:
            continue
        remove_non_text(menu)
        if 2 * link_size(menu) <= size(menu):  # it may be a footer with the article's notes
            continue
        flag_hidden(menu)
        trimmings.remove(menu.remove("[hidden]"))


def drop_furniture(body: Element, trimmings: Trimmings) -> None:
    """Names mislead, so whatever may be content is checked before it goes."""
    for popup in body.select(f":is({_POPUPS}):not(:is({_POPUPS}) *, :has({MAIN}))"):
        trimmings.remove(popup)

    for pointers in body.select(_SECTION_POINTERS):
        if size(pointers) < 2 * LITTLE_TEXT:
            trimmings.remove(pointers)

    most = size(body) * 0.4
    has_main = any(size(main) > _SUBSTANTIAL_MAIN for main in body.select(MAIN))
    landmarks = set(body.select(_LANDMARKS))
    posters = _poster_boxes(body)
    contents = _tables_of_contents(body, least=most)
    gone: set[Element] = set()
    for element in body.select(f":is(div, ul, ol, section, form, table):is([class], [id]), {_LANDMARKS}"):
        if element in gone or element in posters:
            continue
        words = class_words(names_of(element))
        is_landmark = element in landmarks
        if not is_landmark and words.isdisjoint(_FURNITURE_WORDS):
            continue
        if element.matches(MAIN) or element.select_one(MAIN):
            continue
        is_outside_main = has_main and element.closest(MAIN) is None and element.select_one("h1") is None
        surely = (is_landmark or not words.isdisjoint(_PANEL_WORDS)) and words.isdisjoint(_CONTENT_WORDS)
        if is_outside_main or (element not in contents and _is_furniture(element, most, surely=surely)):
            gone.update(element.iter_elements(_BOX_TAGS))
            trimmings.remove(element)


def _tables_of_contents(body: Element, *, least: float) -> set[Element]:
    """A manual's front page has little but its table of contents, which may come in several parts."""
    parts = [box for box in body.select(named("toc")) if "toc" in class_words(names_of(box))]
    return set(parts) if sum(map(size, outermost(parts))) >= least else set()


def _poster_boxes(body: Element) -> set[Element]:
    """A thread names each post's writer in a sidebar, a header or a footer of the post's own."""
    alike: dict[str, list[Element]] = defaultdict(list)
    for box in body.select("aside, header, footer, div[class*=sidebar]"):
        if size(box) < 2 * LITTLE_TEXT and (box.matches(_POSTER) or box.select_one(_POSTER)):
            alike[f"{box.tag} {box.attr('class')}"].append(box)
    repeated = [boxes for boxes in alike.values() if len({box.parent for box in boxes}) > 1]
    return {box for boxes in repeated for box in boxes}


def _is_furniture(element: Element, most: float, *, surely: bool) -> bool:
    if element.select_one("h1, pre"):
        return False
    amount = size(element)
    linked = link_size(element)
    if amount >= most:
        return linked > 0.8 * amount
    if _is_section(element) or _is_in_course_of_text(element):
        return False
    if linked > _MOST_LINKS * amount:
        return True
    # Site builders put an accordion's answer in a <nav>, which then leads nowhere.
    if not surely or element.matches("nav:has(p):not(:has(a, button))"):
        return False
    if _is_part_of_content(element):
        return False
    is_plain_text = element.select_one(CONTROLS) is None
    return not (is_plain_text and (_is_headed_text(element) or _is_inset(element)))


def _is_part_of_content(element: Element) -> bool:
    """A table of facts, or the foot of a card or a table, where a price or a caveat stands."""
    if element.closest(f"article, {MAIN}") is None:
        return False
    if element.matches("table:has(th)"):
        return True
    words = class_words(element.attr("class"))
    if element.tag == "footer" and (parent := parent_element(element)) is not None:
        words = class_words(parent.attr("class")) | {"footer"}
    return "footer" in words and not words.isdisjoint(_FOOTED_WORDS)


def _is_headed_text(element: Element) -> bool:
    """Text under its own heading, of which only the id sounds like furniture."""
    if element.tag != "div" or not class_words(element.attr("class")).isdisjoint(_FURNITURE_WORDS):
        return False
    in_article = element.closest(f"article, {MAIN}") is not None
    return (in_article and element.select_one(HEADINGS) is not None) or _is_named_for_its_heading(element)


def _is_section(element: Element) -> bool:
    """A manual's section has an id made from its heading, which may well be "Cookies" or "Navigation"."""
    classes = class_words(element.attr("class"))
    is_marked_up_so = not classes.isdisjoint(_SECTION_WORDS) or (element.tag == "section" and not classes)
    if not is_marked_up_so or not classes.isdisjoint(_FURNITURE_WORDS):
        return False
    is_bare_section = element.matches(f"section:has(> :is({HEADINGS})):not(:has({CONTROLS}, a))")
    return is_bare_section or _is_named_for_its_heading(element)


def _is_in_course_of_text(element: Element) -> bool:
    """A manual's section may list its subsections, tabulate what relates to it, or set a topic apart in a sidebar."""
    holder = nearest_ancestors(element, 1)[0]
    before = node_before(element)
    follows_text = isinstance(before, Element) and before.matches(_RUNNING_TEXT)
    in_section = not class_words(holder.attr("class")).isdisjoint(_SECTION_WORDS) or holder.tag == "section"
    words = class_words(element.attr("class")) & _FURNITURE_WORDS
    if element.matches("table:has(th)") or (element.tag == "ul" and words == {"toc"}):
        return in_section and follows_text
    if words == {"sidebar"}:
        belongs = in_section and (follows_text or holder.matches(".section, [class^=sect]"))
    else:  # an id such as `footer-margin` names the subject, and not the box
        belongs = element.tag == "div" and not words and follows_text and len(class_words(element.attr("id"))) > 1
    return belongs and element.select_one(CONTROLS) is None and link_size(element) <= _MOST_LINKS * size(element)


def _is_named_for_its_heading(element: Element) -> bool:
    heading = element.select_one(HEADINGS)
    if heading is None or not class_words(element.attr("class")).isdisjoint(_FURNITURE_WORDS):
        return False
    return not name_words(heading.text[:200]).isdisjoint(class_words(element.attr("id")))


def _is_inset(element: Element) -> bool:
    """A box of prose between two paragraphs of the text, such as a book's sidebar."""
    before, after = node_before(element), node_after(element)
    if before is None and after is None and (wrapper := parent_element(element)) is not None:
        return _is_inset(wrapper)
    if not isinstance(before, Element) or not isinstance(after, Element):
        return False
    # A short box is a warning or a fact, unless it only labels an advertisement or a row of icons.
    is_label = element.select_one("a") is not None or not class_words(names_of(element)).isdisjoint(_ADVERT_WORDS)
    if is_label and size(element) < LITTLE_TEXT // 5:
        return False
    return before.matches(_RUNNING_TEXT) and after.matches(f"{_RUNNING_TEXT}, section, .section")
