"""Scores for reading real pages: the labelled ones, by the scripts that come with them, and Debian's manuals."""

import gzip
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from turbohtml import parse

from searchport.pages.formats.table import extract


def labelled_pages(bench):
    """Each page's id, URL and bytes."""
    folder = bench / "extraction"
    for page in json.loads((folder / "truth.json").read_text("utf-8")):
        yield page["id"], page["url"], gzip.decompress((folder / f"{page['id']}.html.gz").read_bytes())


def scores(bench, predictions):
    """F1, and the shares of code blocks and of table rows intact, over the pages in `predictions`."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        truth = json.loads((bench / "extraction/truth.json").read_text("utf-8"))
        (folder / "truth.json").write_text(json.dumps([page for page in truth if page["id"] in predictions]))
        (folder / "predictions.json").write_text(json.dumps(predictions))
        for page_id in predictions:
            (folder / f"{page_id}.html.gz").symlink_to(bench / f"extraction/{page_id}.html.gz")
        f1 = _run(bench / "score.py", "extraction", folder, folder / "predictions.json")
        fidelity = _run(bench / "fidelity.py", folder, folder / "predictions.json")
    return {"f1": f1["all"], "code": fidelity["code"]["share"], "rows": fidelity["rows"]["share"]}


def stated_shares(bench, replies):
    """Of the pages in `replies` with a labelled date or author, the shares whose reply has it as labelled."""
    truth = json.loads((bench / "extraction/truth.json").read_text("utf-8"))
    pages = [page for page in truth if page["id"] in replies]
    return {
        fact: mean(page[fact].lower() in replies[page["id"]].lower() for page in pages if page.get(fact))
        for fact in ("date", "author")
    }


@dataclass(frozen=True)
class Manual:
    package: str
    folder: str
    pattern: str
    main_text: str

    def files(self):
        return sorted({file.resolve() for file in Path(self.folder).glob(self.pattern)})


MANUALS = (
    Manual("debian-reference-en", "/usr/share/debian-reference", "*.en.html", "body > div:not([class^=nav])"),
    Manual("python3-doc", "/usr/share/doc", "python3*/html/**/*.html", "[role=main]"),
    Manual("git-doc", "/usr/share/doc/git-doc", "**/*.html", "#header, #content"),
    Manual("bash-doc", "/usr/share/doc/bash-doc", "*.html", "body"),
)


def lost_headings(manual, file):
    """The headings of a file's main text that are not headings in its Markdown, and how many it has."""
    html = file.read_bytes()
    markdown = extract(html, "text/html", f"https://manual.example/{file.name}").markdown
    without_targets = re.sub(r"\]\((?:https?|mailto):[^)]*\)", "", markdown)
    kept = Counter(map(_letters, re.findall(r"(?m)^[ >]*(?:- |\d+\. )?#+ (.*)", without_targets)))
    headings = parse(html, detect_encoding=True).select(f":is({manual.main_text}) :is(h1, h2, h3, h4, h5, h6)")
    wanted = Counter(filter(None, (_letters(heading.text) for heading in headings)))
    return list((wanted - kept).elements()), wanted.total()


def _letters(text):
    return re.sub(r"[\W_]+", "", text)


def _run(*arguments):
    return json.loads(subprocess.run([sys.executable, "-B", *arguments], check=True, capture_output=True).stdout)
