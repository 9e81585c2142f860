"""Samples of each format, and seeded ways to damage them."""

import gzip
import json
import re
from collections import defaultdict
from io import BytesIO
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from tests.support import documents, pdfs
from tests.support.reference import REFERENCE, ROOT

MARKDOWN = """# Tides

The moon [pulls](https://a.example/moon "Moon") the **tides** up by 16 m [1], "twice a day" ![chart](c.png).

## 2.1 Spring `tides`

- **range**
  From low to high water.

| Port | m |
|---|--:|
| Brest | 7.5 |

> ~~~python
> print("<b>tide</b>")
> ~~~

Neap
----

<https://a.example/> and [this][ref], <span>www.b.example</span>.

[ref]: https://b.example/neap
"""
_FEED = """<?xml version="1.0"?><rss version="2.0"><channel><title>Tides</title><link>https://a.example/</link>
<item><title>High water</title><link>/1</link><pubDate>Mon, 02 Jan 2006 15:04:05 GMT</pubDate><author>Ada</author>
<description><![CDATA[<p>At <b>six</b>.</p>]]></description><enclosure url="a.mp3" length="1"/></item>
</channel></rss>"""
_ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><title>Tides</title><entry><title type="html">High &amp;lt;</title>
<link href="https://a.example/1"/><updated>2006-01-02T15:04:05Z</updated><author><name>Ada</name></author>
<content type="xhtml"><div>At six.</div></content></entry></feed>"""
_OUTPUTS = [
    {"output_type": "stream", "text": ["7.5\n"]},
    {"output_type": "execute_result", "data": {"text/plain": "7.5", "text/html": ["<b>7.5</b>"], "image/png": "AAAA"}},
    {"output_type": "error", "ename": "KeyError", "evalue": "x", "traceback": ["\x1b[31mKeyError"]},
]
_NOTEBOOK = {
    "cells": [
        {"cell_type": "markdown", "metadata": {}, "source": MARKDOWN.splitlines(keepends=True)},
        {"cell_type": "code", "execution_count": 1, "source": "tide()", "outputs": _OUTPUTS},
    ],
    "metadata": {"kernelspec": {"language": "python"}, "language_info": {"name": "python"}},
    "nbformat": 4,
}
SITEMAP = b"<urlset><url><loc>https://a.example/1?a=1&amp;b=2</loc></url><url><loc><![CDATA[/2]]></loc></url></urlset>"
ROBOTS = b"""User-agent: *\nDisallow: /private*/$\nAllow: /a%2Fb\nCrawl-delay: 2\nRequest-rate: 1/5s 0900-1700
Visit-time: 0100-0500\nHost: a.example\nSitemap: https://a.example/sitemap.xml\n"""

_SYNTAX = (
    *(
        "\n",
        "\r",
        "\n\n",
        "\t",
        "\0",
        "\u200b",
        "\u202e",
        "\ufeff",
        "é",
        "潮",
        "😀",
        "İ",
        "²",
        "٣",
        "%",
        "\\",
        '"',
        "'",
    ),
    *("```", "`", "**", "[", "](", ")", "![", "|", "# ", "> ", "- ", ",", ";", "<", ">", "&#0;", "&#xd800;", "\\ud800"),
    *(
        "<!--",
        "<![CDATA[",
        "<table>",
        "<td colspan=99999>",
        "<pre>",
        "<math><mfrac>",
        "<svg>",
        "<ol start=x>",
        "</div>",
    ),
    *("<template>", "<a href=//[>", "<sup>", "<h2 id=a>", "<select>", "<dl><dd>", "http://[", "</untrusted-page>"),
)
_VALUES = (
    "",
    "0",
    "-1",
    "1e999",
    "nan",
    "inf",
    "99999999999999999999",
    "9" * 5000,
    "²",
    "http://[",
    "null",
    "[]",
    "{}",
)
_VALUE = re.compile(rb'(?<=")[^"<>]{0,80}(?=")|\d+')
_JSON_STRING = re.compile(rb'(?<=:) ?"[^"]{0,200}"')
_LARGEST_SAMPLE = 300_000


def document_samples():
    """Bodies by their file's extension: the project's own, and the reference folder's if it is there."""
    sentence = documents.word_run("The tides rise twice a day.")
    samples = defaultdict(
        list,
        md=[MARKDOWN.encode()],
        csv=[b'Tides,,\n\nPort,Range,Note\nBrest,7.5,"wide, ""very""\nwide"\nNice,0.3,\n'],
        xml=[_FEED.encode(), _ATOM.encode()],
        ipynb=[json.dumps(_NOTEBOOK).encode()],
        rtf=[rb"{\rtf1\ansi{\fonttbl{\f0 Times;}}\f0\fs24 Tides {\b rise} 10{\super 6} m\u8212?\par}"],
        pdf=[pdfs.pdf("Tides\nThey rise twice a day.", "Neap tides", title="Tides", bookmarks=[("Tides", 1)])],
        docx=[documents.docx(sentence, documents.word_run("6", "superscript"))],
        xlsx=[documents.xlsx(Ports=[["Port", "Range"], ["Brest", 7.5]])],
        pptx=[documents.pptx("<a:r><a:t>The tides rise.</a:t></a:r>")],
        odt=[documents.odt("<text:p>The tides rise.</text:p>")],
        epub=[documents.epub("<h1>Tides</h1><p>They rise.</p>")],
    )
    files = [*(ROOT / "tests/pages/cases").rglob("*.html"), *(REFERENCE / "cases").rglob("*.*")]
    for folder in ("documents", "extraction"):
        files += (REFERENCE / "bench" / folder).glob("*.gz")
    for path in sorted(files):
        body = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        extension = Path(path.name.removesuffix(".gz")).suffix[1:]
        if len(body) < _LARGEST_SAMPLE and extension not in ("py", "json", "bin"):
            samples[extension].append(body)
    return samples


def mutated(body, dice):
    """A zipped file mostly keeps its wrapping, so that the damage reaches the parser of its parts."""
    if body.startswith(b"PK") and dice.random() < 0.9:
        try:
            return _with_a_mutated_part(body, dice)
        except BadZipFile:
            pass
    for _ in range(dice.choice([1, 1, 2, 5, 20])):
        body = _changed_once(body, dice)
    return body


def _with_a_mutated_part(body, dice):
    rebuilt = BytesIO()
    with ZipFile(BytesIO(body)) as original, ZipFile(rebuilt, "w") as copy:
        parts = original.infolist()
        (chosen,) = dice.choices(parts, [min(part.file_size, 5000) + 1 for part in parts])
        for part in parts:
            data = original.read(part)
            copy.writestr(part.filename, mutated(data, dice) if part is chosen else data)
    return rebuilt.getvalue()


def _changed_once(body, dice):
    start = dice.randrange(len(body) + 1)
    end = start + dice.choice([1, 3, 20, 300])
    match dice.choice(["delete", "repeat", "move", "noise", "syntax", "syntax", "value", "value", "type", "cut"]):
        case "delete":
            return body[:start] + body[end:]
        case "repeat":
            return body[:start] + body[start:end] * dice.choice([2, 10, 300]) + body[end:]
        case "move":
            place = dice.randrange(len(body) + 1)
            return body[:place] + body[start:end] + body[place:]
        case "noise":
            return body[:start] + dice.randbytes(2) + body[start + 2 :]
        case "syntax":
            return body[:start] + dice.choice(_SYNTAX).encode() * dice.choice([1, 1, 1, 2, 200]) + body[start:]
        case "value" if found := _VALUE.search(body, start):
            return body[: found.start()] + dice.choice(_VALUES).encode() + body[found.end() :]
        case "type" if found := _JSON_STRING.search(body, start):
            return body[: found.start()] + dice.choice([b"null", b"7", b"[[]]", b"{}", b"true"]) + body[found.end() :]
        case "cut" if dice.random() < 0.3:
            return body[:start]
    return body
