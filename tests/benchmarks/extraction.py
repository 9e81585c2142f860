"""Reading pages through `scrape`, beside defuddle, markitdown and Readability."""

import re
from collections import Counter
from contextlib import suppress
from functools import partial
from pathlib import Path
from statistics import median, quantiles

from tests.benchmarks import libraries
from tests.benchmarks.readers import OURS, File, cpu_checks, leads_elsewhere, read_all
from tests.benchmarks.report import Table, figure, ratio, seconds
from tests.benchmarks.rig import Rig
from tests.benchmarks.servers import CallFailed
from tests.support.documents_heavy import sampling, workers
from tests.support.extraction_scores import MANUALS, labelled_pages, lost_headings, scores, stated_shares
from tests.support.html_pages import LANGUAGES, PROSE, article, nested
from tests.support.reference import reference

READABILITY = f"Readability {libraries.READABILITY}"
PEERS = {
    f"defuddle {libraries.DEFUDDLE}": libraries.defuddle,
    f"markitdown {libraries.MARKITDOWN}": libraries.markitdown,
    READABILITY: libraries.readability,
}
LARGE_PAGE = 5_000_000
_MAPPING = re.compile(
    r"^[\da-f]+-\S+ \S+ \S+ \S+ \d+ *(.*)\n(?:.*\n)+?Rss: +(\d+).*\n(?:.*\n)+?Anonymous: +(\d+)", re.M
)
SHAPES = {
    "long article": ("<article>", f"<h2>Tides</h2><p>{PROSE} <a href='/more'>More</a></p>", "</article>"),
    "huge table": (
        "<table><tr><th>Port<th>Height<th>Time",
        "<tr><td>Brest</td><td>7.2</td><td>06:14</td></tr>",
        "</table>",
    ),
    "many links": ("<ul>", "<li><a href='../ports/brest.html'>Tides at Brest</a></li>", "</ul>"),
    "many tiny nodes": ("<div>", "<span>a</span><b>b</b> <i>c</i><br>", "</div>"),
    "many tiny blocks": ("<div>", "<div><p>ebb</p></div>", "</div>"),
    "many listings": ("<div>", "<pre><code>def tide():\n    return 7</code></pre>", "</div>"),
}


def _pages():
    return [File(page_id, url, html, ".html") for page_id, url, html in labelled_pages(reference("bench"))]


def _row(name, reading, ids):
    """A reader's scores on these pages, and its row."""
    score = scores(reference("bench"), {each: reading.markdown[each] for each in ids})
    cpu = [reading.cpu[each] * 1000 for each in ids]
    faithfulness = [f"{score['f1']:.3f}", f"{score['code']:.1%}", f"{score['rows']:.1%}"]
    return score, [name, *faithfulness, f"{median(cpu):,.1f} ms", f"{quantiles(cpu, n=20)[-1]:,.0f} ms"]


def labelled():
    pages = _pages()
    ids = [page.id for page in pages]
    readings = read_all(pages, PEERS)
    scored = {}
    rows = []
    for name, reading in readings.items():
        scored[name], row = _row(name, reading, ids)
        rows.append(row)
    rows.insert(1, _row(f"{OURS}, odd pages", readings[OURS], ids[1::2])[1])

    cpu = {name: median(reading.cpu.values()) for name, reading in readings.items()}
    checks = [
        figure("F1", scored[OURS]["f1"], "{:.3f}", least=0.85),
        figure("Code blocks intact", scored[OURS]["code"], "{:.1%}", least=0.95),
        figure("Table rows intact", scored[OURS]["rows"], "{:.1%}", least=0.95),
        figure("Pages refused or empty", sum(not markdown for markdown in readings[OURS].markdown.values())),
        *cpu_checks("Median CPU", cpu, {name: score["f1"] for name, score in scored.items()}),
        ratio("Median CPU against Readability's, however faithful", cpu[OURS] / cpu[READABILITY], most=0.2),
    ]
    header = ("Reader", "F1", "Code blocks intact", "Table rows intact", "Median CPU", "95th percentile")
    return Table(f"{len(pages)} labelled pages", rows, header=header, checks=checks)


def stated():
    pages = _pages()
    assert not any(map(leads_elsewhere, pages))
    replies = {}
    with Rig(providers=()) as rig:
        server = rig.stdio()
        for page in pages:
            try:
                replies[page.id] = server.text("scrape", url=rig.publish(page.id, page.body))
            except CallFailed:
                replies[page.id] = ""
    shares = stated_shares(reference("bench"), replies)
    rows = [
        figure("The labelled date is in the text reply", shares["date"], "{:.1%}", least=0.8),
        figure("The labelled author is in the text reply", shares["author"], "{:.1%}", least=0.77),
    ]
    return Table("Of the pages that have one", rows)


def large_pages():
    rows = []
    checks = []
    for shape, (start, unit, end) in SHAPES.items():
        with Rig(providers=()) as rig:
            html = f"<!doctype html><title>Tides</title>{start}{unit * (LARGE_PAGE // len(unit))}{end}"
            server = rig.stdio()
            with sampling(partial(_tree_megabytes, server)) as sizes:
                cost = server.cost("scrape", url=rig.publish("large", html))
        rows.append([shape.capitalize(), f"{cost.cpu:.2f} s", f"{max(sizes):.0f} MB"])
        checks.append(seconds(f"{shape}: CPU", cost.cpu, most=3))
        checks.append(figure(f"{shape}: peak memory", max(sizes), "{:.0f} MB", most=300))
    note = "The first call of a new stdio server, with its parser process."
    return Table("A 5 MB page", rows, note, ("Shape", "CPU", "Peak memory"), checks)


def _tree_megabytes(server):
    """What the server and its parsers hold together. A library that several of them map is in memory only once."""
    anonymous = 0
    files = Counter()
    for pid in [server.child.pid, *workers(server.child.pid)]:
        mapped = Counter()
        with suppress(OSError):
            for path, resident, own in _MAPPING.findall(Path(f"/proc/{pid}/smaps").read_text()):
                anonymous += int(own)
                mapped[path] += int(resident) - int(own)
        files |= mapped
    return (anonymous + files.total()) / 1024


def text_kept():
    with Rig(providers=()) as rig:
        server = rig.rest()
        words = server.json("scrape", url=rig.publish("deep", nested("<div>", 5000)))["content"].split()
        rows = [figure("Nested 5,000 deep: levels", sum(word.startswith("level") for word in words), exactly=5000)]
        for language, sentence in LANGUAGES.items():
            text = server.json("scrape", url=rig.publish(language, article(f"<p>{sentence}</p>" * 40)))["content"]
            rows.append(figure(f"{language}: paragraphs", text.count(sentence), exactly=40))
    return Table("Text kept", rows)


def manuals():
    rows = []
    for manual in MANUALS:
        counts = [lost_headings(manual, file) for file in manual.files()]
        if counts:
            name = f"{manual.package}: headings lost, of {sum(total for _, total in counts):,}"
            rows.append(figure(name, sum(len(lost) for lost, _ in counts), exactly=0))
    return Table("Debian's HTML manuals", rows, "Every file of each package that is installed.")


TABLES = (labelled, stated, manuals, large_pages, text_kept)
