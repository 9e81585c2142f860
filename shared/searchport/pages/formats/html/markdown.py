"""Writing an HTML tree as compact Markdown, and noting the line that each of its anchors lands on.

Emphasis and images are left out: they cost tokens and seldom change an answer. So bold marks only one thing, the term
of a definition list, which is written as a list item with its definition indented under it:

    - **term**
      Its definition.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from itertools import chain

from turbohtml import Element, Node, Text

from searchport.pages.formats.html import inline
from searchport.pages.formats.html.grid import grid
from searchport.pages.formats.html.lines import Lines
from searchport.pages.formats.html.listings import code_spans, fenced
from searchport.pages.formats.html.lists import markers
from searchport.pages.formats.html.tree import (
    HEADING_TAGS,
    HIDDEN_TAG,
    PLAIN_BLOCK_TAGS,
    child_elements,
    has_text,
)

_STYLING = ":is(b, strong, i, em, u, mark, small, font, ins, span):not([id])"
_LONGEST_ANCHOR = 200
_MANY_CHILDREN = 1000
_MARKS: dict[str, inline.Mark] = {
    "del": inline.struck,
    "s": inline.struck,
    "strike": inline.struck,
    "q": inline.quoted,
    "sup": inline.superscript,
    "sub": inline.subscript,
    HIDDEN_TAG: inline.hidden,
}


@dataclass(frozen=True)
class Written:
    markdown: str
    # The offset of the line on which each id or name stands, in page order.
    anchors: dict[str, int]


def to_markdown(content: Element) -> Written:
    """Safe Markdown for an element of bounded depth whose links are absolute. The element is changed on the way."""
    content.strip_tags(_STYLING)
    content.normalize()
    writer = _Writer()
    writer.write_nodes([content])
    writer.end_block()
    return Written(writer.lines.text(), writer.lines.anchors)


class _Writer:
    def __init__(self) -> None:
        self.lines = Lines()
        self._inline = inline.Inline()
        # Inside a heading, a term or a cell, where blocks must share one line.
        self._on_one_line = False
        self._in_code = False
        self._in_item = False

    def write_nodes(self, nodes: Element | list[Node]) -> None:
        each_node: Iterable[Node] = nodes
        if len(nodes) > _MANY_CHILDREN:
            # Looping over an element makes objects for all its children first, which doubles a flat page's memory.
            each_node = chain([nodes[0]], nodes[0].next_siblings)
        for node in each_node:
            if isinstance(node, Text):
                self._write_text(node.data)
            elif isinstance(node, Element):
                self._write_element(node)

    def end_block(self) -> None:
        self._end_line()
        if not self._on_one_line:
            self.lines.separate()

    def _end_line(self) -> bool:
        """Finishes the line being written, and says whether there was one."""
        if self._on_one_line:
            self._inline.pieces.append(" ")
            return True
        line = self._inline.take() if self._inline.pieces else ""
        if line:
            self.lines.add_prose(line)
        return bool(line)

    def _write_text(self, text: str) -> None:
        if not self._inline.pieces and text.isspace():
            return
        if self._in_code:
            self._inline.pieces.append(text)
        else:
            self._inline.add_text(text)

    def _write_element(self, element: Element) -> None:
        tag = element.tag
        write_block = _BLOCK_WRITERS.get(tag)
        if write_block is None:
            self._note_anchors(element)
            _INLINE_WRITERS.get(tag, _Writer.write_nodes)(self, element)
            return
        self.end_block()
        self._note_anchors(element)
        if self._on_one_line:
            self._write_block_on_one_line(element)
        else:
            write_block(self, element)
        self.end_block()

    def _note_anchors(self, element: Element) -> None:
        name = element.attr("id")
        if name:
            self._note_anchor(name)
        if element.tag == "a" and (name := element.attr("name")):
            self._note_anchor(name)

    def _note_anchor(self, name: str) -> None:
        if len(name) <= _LONGEST_ANCHOR and name.isprintable():
            self.lines.anchor(name)

    def _flattened(self, element: Element) -> str:
        self._on_one_line = True
        self.write_nodes(element)
        self._on_one_line = False
        return self._inline.take()

    def _write_block_on_one_line(self, element: Element) -> None:
        """A list or a table inside a cell keeps its items apart with semicolons, and its cells with commas."""
        if element.tag == "pre":
            self._inline.pieces.append(code_spans(element))
        elif element.tag in ("ul", "ol", "table", "thead", "tbody", "tr"):
            separator = ", " if element.tag == "tr" else "; "
            for number, part in enumerate(filter(has_text, element)):
                if number:
                    self._inline.pieces.append(separator)
                self.write_nodes([part])
                self._inline.trim_end()
        else:
            self.write_nodes(element)

    # Inline elements

    def _span(self, element: Element, mark: inline.Mark, *, repeats: bool = True) -> None:
        self._inline.open(mark, repeats=repeats)
        self.write_nodes(element)
        self._inline.close()

    def _marked(self, element: Element) -> None:
        self._span(element, _MARKS[element.tag])

    def _link(self, element: Element) -> None:
        url = element.attr("href")
        if url and not self._in_code:
            self._span(element, partial(inline.link, url), repeats=False)
        else:
            self.write_nodes(element)

    def _code_span(self, element: Element) -> None:
        if self._in_code:
            self.write_nodes(element)
            return
        self._inline.open(inline.code)
        self._in_code = True
        self.write_nodes(element)
        self._in_code = False
        self._inline.close()

    def _formula(self, element: Element) -> None:
        self._inline.pieces.append(element.text)

    def _line_break(self, element: Element) -> None:
        if not self._end_line():
            self.lines.separate()

    def _control(self, element: Element) -> None:
        """A button is a box of its own, even when no space is written around it."""
        self._inline.pieces.append(" ")
        self.write_nodes(element)
        self._inline.pieces.append(" ")

    # Blocks

    def _heading(self, element: Element) -> None:
        if text := self._flattened(element):
            if text.endswith(" #"):  # Markdown would take it for the heading's closing mark
                text = text[:-1] + "\\#"
            self.lines.add(f"{'#' * int(element.tag[1])} {text}")

    def _quotation(self, element: Element) -> None:
        self.lines.indent("> ", "> ")
        self.write_nodes(element)
        self._end_line()
        self.lines.outdent()

    def _listing(self, element: Element) -> None:
        for named in element.select("[id], a[name]"):
            self._note_anchors(named)
        lines = fenced(element)
        if lines and element.closest(HIDDEN_TAG):
            self.lines.add("[hidden]")
        for line in lines:
            self.lines.add(line)

    def _list(self, element: Element) -> None:
        items = [child for child in child_elements(element) if child.tag == "li"]
        item_markers = markers(element, items)
        start = self.lines.count
        for child in element:
            if isinstance(child, Element) and child.tag == "li":
                marker = next(item_markers)
                self._end_line()
                # Only a list that starts with a bullet or at 1 may follow its parent item's text directly.
                if self.lines.count > start or (self._in_item and marker.startswith(("- ", "1. "))):
                    self.lines.join()
                self._note_anchors(child)
                self._item(child, marker)
            elif isinstance(child, Element) and child.tag in ("ul", "ol") and self.lines.count > start:
                self.lines.join()  # editors write a sublist beside its item instead of inside it
                self._indented(child, "  ", "  ")
            else:
                self.write_nodes([child])
        self.lines.join(False)

    def _item(self, element: Element, marker: str = "- ") -> None:
        self._indented(element, marker, " " * (marker.index(" ") + 1))

    def _indented(self, element: Element, first: str, rest: str) -> None:
        was_in_item = self._in_item
        self._in_item = True
        self.lines.indent(first, rest)
        self.write_nodes([element] if element.tag in ("ul", "ol") else element)
        self._end_line()
        self.lines.outdent()
        self._in_item = was_in_item

    def _definitions(self, element: Element) -> None:
        self.write_nodes(element)
        self.lines.join(False)

    def _term(self, element: Element) -> None:
        if text := self._flattened(element):
            self.lines.add(f"- **{text}**")
            self.lines.join()

    def _definition(self, element: Element) -> None:
        self._indented(element, "  ", "  ")
        self.lines.join(False)

    def _table(self, element: Element) -> None:
        for caption in child_elements(element):
            if caption.tag == "caption":
                self._write_element(caption)
        rows = list(grid(element))
        width = max((len(cells) for _, cells in rows), default=0)
        has_header = False
        for row, cells in rows:
            self._note_anchors(row)
            texts = [self._cell(cell) for cell in cells]
            if not any(texts):
                continue
            if has_header:
                self.lines.add(_table_row(texts))
                continue
            # A row may be shorter than the header, but the cells of a longer one would be dropped.
            texts += [""] * (width - len(texts))
            self.lines.add(_table_row(texts))
            self.lines.add(_table_row(["---"] * width))
            has_header = True

    def _cell(self, cell: Element | None) -> str:
        if cell is None:
            return ""
        self._note_anchors(cell)
        return self._flattened(cell).replace("|", "\\|")


def _table_row(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


_Write = Callable[[_Writer, Element], None]
_INLINE_WRITERS: dict[str, _Write] = {
    **dict.fromkeys(_MARKS, _Writer._marked),
    **dict.fromkeys(("code", "kbd", "samp", "tt"), _Writer._code_span),
    "a": _Writer._link,
    "br": _Writer._line_break,
    "button": _Writer._control,
    "math": _Writer._formula,
}
_BLOCK_WRITERS: dict[str, _Write] = {
    **dict.fromkeys((*PLAIN_BLOCK_TAGS, "hr"), _Writer.write_nodes),
    **dict.fromkeys(HEADING_TAGS, _Writer._heading),
    **dict.fromkeys(("ul", "ol", "menu"), _Writer._list),
    "blockquote": _Writer._quotation,
    "dd": _Writer._definition,
    "dl": _Writer._definitions,
    "dt": _Writer._term,
    "li": _Writer._item,
    "pre": _Writer._listing,
    "table": _Writer._table,
}
