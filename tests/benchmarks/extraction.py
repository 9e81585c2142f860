"""Reading pages through `scrape`, beside Readability + jsdom + Turndown."""

import json
import os
import subprocess
from functools import partial
from pathlib import Path
from statistics import median, quantiles

from searchport.errors import PageError
from searchport.pages.formats.table import extract
from tests.benchmarks.report import Table, figure, milliseconds, seconds
from tests.benchmarks.rig import Rig
from tests.benchmarks.servers import CallFailed
from tests.support.documents_heavy import cpu_seconds, megabytes, sampling, workers
from tests.support.extraction_scores import MANUALS, labelled_pages, lost_headings, scores, stated_shares
from tests.support.html_pages import LANGUAGES, PROSE, article, nested
from tests.support.packages import from_npm
from tests.support.reference import reference

PEER_PACKAGES = ("@mozilla/readability@0.6.0", "jsdom@29.1.1", "turndown@7.2.5")
LARGE_PAGE = 5_000_000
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


def whole_page(server, url):
    """Every part, joined. A page that the tool refuses counts as empty."""
    content, offset = "", 0
    try:
        while offset is not None:
            part = server.json("scrape", url=url, offset=offset)
            content, offset = content + part["content"], part["next_offset"]
    except CallFailed:
        return ""
    return content


def run_ours(pages):
    """For each page: its id, its Markdown and the CPU seconds."""
    with Rig(providers=()) as rig:
        server = rig.stdio()
        for page_id, _, html in pages[:5]:
            whole_page(server, rig.publish(f"warm-up{page_id}", html))
        for page_id, _, html in pages:
            before = _workers_cpu(server)
            markdown, cost = server.measure(partial(whole_page, server, rig.publish(page_id, html)))
            yield page_id, markdown, cost.cpu + _workers_cpu(server) - before


def _workers_cpu(server):
    return sum(map(cpu_seconds, workers(server.child.pid)))


def _leads_elsewhere(url, html):
    try:
        return bool(extract(html, "text/html; charset=utf-8", url).redirect)
    except PageError:
        return False


def first_replies(pages):
    """The text reply that a model gets for each page, by its id."""
    with Rig(providers=()) as rig:
        server = rig.stdio()
        for page_id, _, html in pages:
            try:
                yield page_id, server.text("scrape", url=rig.publish(page_id, html))
            except CallFailed:
                yield page_id, ""


def run_peer(pages):
    done = subprocess.run(
        ["node", Path(__file__).with_name("extraction_peer.cjs")],
        input=json.dumps([(page_id, url, html.decode(errors="replace")) for page_id, url, html in pages]).encode(),
        env={"PATH": os.environ["PATH"], "NODE_PATH": str(from_npm("readability", *PEER_PACKAGES))},
        stdout=subprocess.PIPE,
        check=True,
    )
    return json.loads(done.stdout)


def _quality(name, results, *, targets=False):
    score = scores(reference("bench"), {page_id: markdown for page_id, markdown, _ in results})
    return [
        figure(f"{name}: F1", score["f1"], "{:.3f}", least=0.85 if targets else None),
        figure(f"{name}: code blocks intact", score["code"], "{:.1%}", least=0.95 if targets else None),
        figure(f"{name}: table rows intact", score["rows"], "{:.1%}", least=0.95 if targets else None),
    ]


def labelled():
    pages = list(labelled_pages(reference("bench")))
    assert not any(_leads_elsewhere(url, html) for _, url, html in pages), "a saved page would be followed off loopback"
    ours, peer = list(run_ours(pages)), run_peer(pages)
    rows = _quality("searchport", ours, targets=True)
    rows += [_quality("searchport, even pages", ours[::2])[0], _quality("searchport, odd pages", ours[1::2])[0]]
    rows += [figure("searchport: pages refused or empty", sum(not markdown for _, markdown, _ in ours))]
    stated = stated_shares(reference("bench"), dict(first_replies(pages)))
    rows.append(figure("searchport: labelled date in the reply", stated["date"], "{:.1%}", least=0.8))
    rows.append(figure("searchport: labelled author in the reply", stated["author"], "{:.1%}", least=0.77))
    rows += _quality("Readability", peer)
    cpu = {"searchport": [each[2] for each in ours], "Readability": [each[2] for each in peer]}
    for name, times in cpu.items():
        rows.append(milliseconds(f"{name}: median CPU a page", median(times)))
        rows.append(milliseconds(f"{name}: p95 CPU a page", quantiles(times, n=20)[-1]))
    share = median(cpu["searchport"]) / median(cpu["Readability"])
    rows.append(figure("Median CPU as a share of Readability's", share, "{:.3f}", most=0.2))
    note = (
        "searchport's F1 is a tuning score: the rules were tuned on the even pages, and a few faults that lost text "
        "were then found on the odd ones, so expect the odd pages' score or less on others. searchport's CPU is the "
        "stdio server's and its workers', with the fetch, the cache and every part's reply; that of Readability + "
        "jsdom + Turndown is for extraction alone. Turndown has no table plugin here."
    )
    return Table(f"{len(pages)} labelled pages", rows, note)


def large_pages():
    rows = []
    for shape, (start, unit, end) in SHAPES.items():
        with Rig(providers=()) as rig:
            html = f"<!doctype html><title>Tides</title>{start}{unit * (LARGE_PAGE // len(unit))}{end}"
            server = rig.stdio()
            with sampling(partial(_tree_megabytes, server)) as sizes:
                reply, cost = server.measure(partial(server.json, "scrape", url=rig.publish("large", html)))
            cpu = cost.cpu + _workers_cpu(server)
            rows.append(seconds(f"{shape} ({reply['total_chars']:,} characters out): CPU", cpu, most=3))
            rows.append(figure(f"{shape}: peak memory", max(sizes), "{:.0f} MB", most=300))
    return Table("A 5 MB page", rows, "The first call of a new stdio server, with its workers.")


def _tree_megabytes(server):
    return sum(map(megabytes, [server.child.pid, *workers(server.child.pid)]))


def text_kept():
    with Rig(providers=()) as rig:
        server = rig.stdio()
        words = whole_page(server, rig.publish("deep", nested("<div>", 5000))).split()
        rows = [figure("Nested 5,000 deep: levels", sum(word.startswith("level") for word in words), exactly=5000)]
        for language, sentence in LANGUAGES.items():
            text = whole_page(server, rig.publish(language, article(f"<p>{sentence}</p>" * 40)))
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


TABLES = (labelled, manuals, large_pages, text_kept)
