"""An HTML response."""

from searchport.pages.document import Document
from searchport.pages.formats.html.page import read_html
from searchport.pages.formats.source import Source


def read_webpage(source: Source) -> Document:
    return read_html(source.html(), source.url, source.options)
