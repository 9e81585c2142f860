"""Removing parts of a page while keeping their text, so that a search of the whole page can still find it."""

from turbohtml import Element, Node, Text

from searchport.pages.formats.html.tree import HIDDEN_TAG, KEEP, outermost


class Trimmings:
    def __init__(self) -> None:
        self._bin = Element("div")

    def remove(self, node: Node) -> None:
        """Takes a node out of the page, but for any parts of it that a repair has marked as content."""
        if isinstance(node, Element):
            if KEEP in node.attrs:
                return
            node.insert_before(*outermost(node.select(f"[{KEEP}]")))
        if isinstance(node, Element | Text):
            self._bin.append(Element("div", None, [node]))

    def text(self) -> str:
        """The visible text of all that was removed, a block a line, with no line twice."""
        self._bin.remove(HIDDEN_TAG)
        self._bin.strip_tags("ul, ol, table, thead, tbody, blockquote")
        for item in self._bin.select("li, tr"):
            item.tag = "div"
        for part in self._bin.select("td, th, a + a, button"):
            part.insert_before(Text(" "))
        self._bin.strip_tags("td, th")
        lines = (" ".join(line.split()) for line in self._bin.to_text().splitlines())
        return "\n".join(dict.fromkeys(filter(None, lines)))
