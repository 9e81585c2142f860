"""What a client would load or offer if it showed a report, judged from the HTML that a stock parser renders."""

from html.parser import HTMLParser
from urllib.parse import unquote

from markdown_it import MarkdownIt


class _Parser(MarkdownIt):
    def validateLink(self, url):
        return True


PARSERS = [_Parser("commonmark", {"maxNesting": 300}), _Parser("commonmark", {"maxNesting": 300}).enable("table")]


class _Addresses(HTMLParser):
    def __init__(self):
        super().__init__()
        self.found = []

    def handle_starttag(self, tag, attributes):
        self.found += [(tag, value) for name, value in attributes if name in ("href", "src")]


def unsafe_markup(report, retrieved):
    """Each image, piece of raw HTML and link to an address that is not among those retrieved."""
    allowed = {unquote(url) for url in retrieved}
    problems = []
    for parser in PARSERS:
        for block in parser.parse(report):
            tokens = [block, *(block.children or ())]
            problems += [token.content for token in tokens if token.type in ("html_block", "html_inline")]
        addresses = _Addresses()
        addresses.feed(parser.render(report))
        for tag, url in addresses.found:
            if tag != "a" or unquote(url.partition("#")[0]) not in allowed:
                problems.append(f"{tag} {url}")
    return problems
