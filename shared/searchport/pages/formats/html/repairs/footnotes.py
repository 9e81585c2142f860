"""Footnotes: marks that cannot be mistaken for digits of the text, and notes that are not taken for a footer."""

import re

from turbohtml import Element, Text

from searchport.pages.formats.html.tree import HEADINGS, KEEP, by_id, named, names_of, parent_element, size

_MARK = re.compile(r"[\[(]?\s*+(\d{1,3}|[a-z]|[ivx]{1,5}|[*†‡§]{1,3})\s*+[\])]?")
_NOTE_NAME = re.compile(r"(?<![a-z])(?:fn|ftn|edn|ftnt|cite|ref|bib)|note", re.IGNORECASE)
_BACK_ARROWS = "↩↵↑⤴^\ufe0e\ufe0f \n\xa0"
_BACK_LINKS = "[role=doc-backlink], .footnote-backref, .footnote-back, .reversefootnote, .mw-cite-backlink"
_NOTES = (
    "[role=doc-endnotes], [role=doc-footnote], [role=doc-endnote], [role=doc-bibliography], [data-footnotes], "
    f":is(footer, aside, section, div, ol, ul):is({named('footnote endnote')})"
)
_NOTE_BUTTONS = f"[role=doc-noteref], {named('footnote fnref fn-ref noteref note-ref', 'class')}"
_LONGEST_NOTE = 2000
_SIDENOTES = "span:is(.sidenote, .marginnote, .footnote, .side-note, .inline-footnote)"


def bracket_note_marks(body: Element) -> None:
    """`480<a href="#note-1">1</a>` becomes `480[1]`, and the note that it points to is kept."""
    for back_link in body.select(_BACK_LINKS):
        if _is_note_label(back_link):
            back_link.attrs["href"] = ""
        elif back_link.closest(HEADINGS) is None and size(back_link) < 30:  # a heading may link back to the contents
            back_link.extract()
    targets = []
    for link in body.select("a[href*='#']:not(pre *), a[role=doc-noteref]"):
        text = link.text.strip()
        target = (link.attr("href") or "").partition("#")[2]
        if text and not text.strip(_BACK_ARROWS):
            link.extract()
        elif (mark := _MARK.fullmatch(text)) and _is_note_mark(link, target):
            before = link.previous_sibling
            has_brackets = isinstance(before, Text) and before.data.endswith("[")
            link.text = mark[1] if has_brackets else f"[{mark[1]}]"
            link.attrs["href"] = ""
            targets.append(target)
    if targets:
        elements = by_id(body)
        elements.update((anchor.attr("name") or "", anchor) for anchor in body.select("a[name]"))
        for anchor in filter(None, map(elements.get, dict.fromkeys(targets))):
            note = anchor.closest("li, p, div, aside, dd")
            if note is not None and len(note) < 50 and size(note) < _LONGEST_NOTE:
                # An item has its number only while it stays in its list.
                kept = note.closest("ol") if note.matches("ol > li") else None
                (kept or note).attrs[KEEP] = ""


def _is_note_label(back_link: Element) -> bool:
    """Outside a numbered list, the link back to the text may be all that says which note this is."""
    return back_link.matches(".label > a, :first-child:not(li *, .backrefs *)") and bool(
        _MARK.fullmatch(back_link.text)
    )


def bracket_note_buttons(body: Element) -> None:
    """A mark that opens its note in a pop-up is no link."""
    for button in body.select(f":is(button, span, label, sup):is({_NOTE_BUTTONS})"):
        if mark := _MARK.fullmatch(button.text.strip()):
            button.tag = "span"
            button.text = f"[{mark[1]}]"


def _is_note_mark(link: Element, target: str) -> bool:
    parent = parent_element(link)
    if (parent is not None and parent.tag == "sup") or link.select_one("sup"):
        return True
    before = link.previous_sibling
    if before is None and parent is not None and parent.tag in ("span", "small"):
        before = parent.previous_sibling
    last = before.data[-1:] if isinstance(before, Text) else ""
    if isinstance(before, Element) and before.tag in ("b", "strong", "em", "i", "span") and before.text[-1:].isdigit():
        last = before.text[-1]
    if link.text[:1].isspace():
        last = " "
    if last in ("[", "(", "§"):
        return False
    is_glued = bool(last.strip())
    is_declared = _NOTE_NAME.search(f"{link.attr('role')} {link.attr('rel')}") or "footnote" in names_of(link).lower()
    if is_declared:
        return True
    follows_word = last.isspace()  # "see note 3" and "Figure 2" are ordinary words
    is_local = (link.attr("href") or "").startswith("#")
    return (is_glued and is_local) or (not follows_word and _NOTE_NAME.search(target) is not None)


def keep_notes(body: Element) -> None:
    for notes in body.select(_NOTES):
        notes.attrs[KEEP] = ""


def set_off_sidenotes(body: Element) -> None:
    """A note in the margin is written in the middle of its sentence."""
    for note in body.select(_SIDENOTES):
        text = note.text.strip()
        if len(text) > 10 and not text.startswith(("[", "(")):
            note.insert(0, Text(" [note: "))
            note.append(Text("]"))
