"""A page as nested boxes of text, each measured once."""

from dataclasses import dataclass, field

from turbohtml import Element, Text

from searchport.pages.formats.html.tree import (
    ADDENDUM,
    BLOCK_TAGS,
    BLOCKS,
    HEADING_TAGS,
    HIDDEN_TAG,
    link_size,
    size,
    text_size,
)

# Less text than this is a label or a caption, and no evidence of an article.
_SENTENCE = 50
_WHOLE_TAGS = frozenset((*HEADING_TAGS, "pre", "table", HIDDEN_TAG))


@dataclass(slots=True)
class Box:
    """An element that holds blocks, or is one. All sizes include those of its children."""

    element: Element
    children: list["Box"] = field(default_factory=list)
    size: int = 0
    linked: int = 0
    # The text in sentences, listings and tables, as against labels and lists of links.
    prose: int = 0

    @property
    def tag(self) -> str:
        return self.element.tag

    @property
    def is_heading(self) -> bool:
        return self.element.tag in HEADING_TAGS

    @property
    def is_mostly_links(self) -> bool:
        return 2 * self.linked > self.size

    def first_leaf(self) -> "Box":
        box = self
        while box.children:
            box = box.children[0]
        return box


def measure(element: Element, *, in_link: bool = False) -> Box:
    box = Box(element)
    in_link = in_link or (element.tag == "a" and not (element.attr("href") or "#").startswith("#"))
    if element.tag in _WHOLE_TAGS or element.select_one(BLOCKS) is None:
        box.size = size(element)
        box.linked = box.size if in_link else link_size(element)
        box.prose = _prose(element.tag, box.size, box.linked)
        return box

    # Text that stands directly in this element, between its blocks.
    loose = 0
    loose_linked = 0
    for node in element:
        if isinstance(node, Text):
            if not node.data.isspace():
                loose += text_size(node.data)
        elif isinstance(node, Element) and (node.tag in BLOCK_TAGS or node.select_one(BLOCKS)):
            child = measure(node, in_link=in_link)
            if ADDENDUM in node.attrs:
                child.prose = 0
            if child.size:
                box.children.append(child)
                box.size += child.size
                box.linked += child.linked
                box.prose += child.prose
        elif isinstance(node, Element):
            loose += size(node)
            loose_linked += link_size(node)
    if in_link:
        loose_linked = loose
    box.size += loose
    box.linked += loose_linked
    box.prose += _prose(element.tag, loose, loose_linked)
    return box


def _prose(tag: str, amount: int, linked: int) -> int:
    if tag == "pre":
        return amount
    if tag == HIDDEN_TAG or tag in HEADING_TAGS or amount < _SENTENCE or linked > 0.6 * amount:
        return 0
    return amount - linked
