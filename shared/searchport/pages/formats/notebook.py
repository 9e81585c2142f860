"""Jupyter notebooks: their prose, their code and what it printed."""

import json
import re
from typing import Any

from searchport.errors import PageError, PageFailure
from searchport.pages.document import Document
from searchport.pages.formats import markup
from searchport.pages.formats.source import Source
from searchport.pages.formats.text import read_text

_LANGUAGE = re.compile(r"[\w+#-]{1,20}")
# What Python prints for an object that only has a richer form: "<IPython.core.display.HTML object>".
_PLACEHOLDER = re.compile(r"<[^<>\n]+>")
# A progress bar draws itself again after each carriage return, and Jupyter shows only its last state.
_OVERWRITTEN = re.compile(r"^.*\r(?=[^\r\n])", re.MULTILINE)


def read_notebook(source: Source) -> Document:
    try:
        notebook = json.loads(source.text())
    except ValueError:
        raise PageError(PageFailure.UNREADABLE, "the notebook is damaged: it is not valid JSON") from None
    try:
        blocks = _blocks(notebook, source.url)
    except (AttributeError, KeyError, TypeError):
        # It is some other JSON, or a notebook from before format 4.
        return read_text(source)
    markdown = markup.without_embedded_files("\n\n".join(block for block in blocks if block.strip()))
    return markup.with_links(Document(markup.first_heading(markdown), markdown), source.url)


def _blocks(notebook: dict[str, Any], url: str) -> list[str]:
    language = _language(notebook.get("metadata", {}))
    blocks = []
    for cell in notebook["cells"]:
        text = _joined(cell.get("source", ""))
        if cell["cell_type"] == "markdown":
            blocks.append(text)
        elif text:
            blocks.append(markup.fenced(text, language if cell["cell_type"] == "code" else ""))
        blocks.extend(_output(output, url) for output in cell.get("outputs", []))
    return blocks


def _language(metadata: dict[str, Any]) -> str:
    name = metadata.get("language_info", {}).get("name") or metadata.get("kernelspec", {}).get("language") or ""
    return name if _LANGUAGE.fullmatch(name) else ""


def _output(output: dict[str, Any], url: str) -> str:
    if output.get("output_type") == "error":
        return _printed(f"{output.get('ename', 'Error')}: {output.get('evalue', '')}")
    if "text" in output:
        return _printed(_joined(output["text"]))

    forms = output.get("data", {})
    for rich in ("text/markdown", "text/latex"):
        if rich in forms:
            return _joined(forms[rich])
    plain = _joined(forms.get("text/plain", ""))
    html = _joined(forms.get("text/html", ""))
    if "<table" in html or (html and (not plain or _PLACEHOLDER.fullmatch(plain))):
        from searchport.pages.formats.html.page import fragment_to_markdown

        return fragment_to_markdown(html, url)
    return _printed(plain)


def _printed(text: str) -> str:
    if not text.strip():
        return ""
    return markup.fenced(_OVERWRITTEN.sub("", markup.without_colour_codes(text)), "output")


def _joined(lines: str | list[str]) -> str:
    """A notebook holds text either whole or as a list of lines."""
    return "".join(lines).strip("\n").rstrip()
