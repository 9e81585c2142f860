"""How well documents are read beside markitdown, whether a ruinous one is contained, and what the sandbox costs."""

import time
from collections import defaultdict
from contextlib import suppress
from functools import cache
from pathlib import Path
from statistics import mean, median

from searchport.call import LIMIT_SECONDS
from searchport.errors import PageError
from searchport.pages.formats.table import extract
from tests.benchmarks import libraries
from tests.benchmarks.readers import OURS, File, cpu_checks, read_all
from tests.benchmarks.report import MISSED, Table, figure, milliseconds, ratio
from tests.benchmarks.rig import RELEASED, Rig, released
from tests.benchmarks.servers import median_cost
from tests.support.documents_bench import TARGETS, half_of, labelled_files, read_file, scores
from tests.support.documents_heavy import HEAVY_FILES, megabytes, sampling, workers
from tests.support.extraction_scores import labelled_pages
from tests.support.reference import ROOT, reference
from tests.support.web import article

MAX_TREE_MEGABYTES = 900
STARTS = 7
ORDINARY_PAGES = 60
MARKITDOWN = f"markitdown {libraries.MARKITDOWN}"
SETS = {"pages": "DP-Bench", "tables": "ICDAR 2013", "office": "Office files"}
MEASURES = {
    "order": "Words in order",
    "headings": "Headings, F1",
    "cells": "Table cells, F1",
    "invented": "Share of pages given a false table",
    "empty": "Files that gave nothing",
}


@cache
def _labelled():
    """The labels of every file, and each reader's `Reading`."""
    labelled = list(labelled_files(reference("bench")))
    files = []
    for truth, body in labelled:
        name = Path(truth["file"].removesuffix(".gz"))
        files.append(File(truth["id"], f"https://files.example/{name}", body, name.suffix))
    return [truth for truth, _ in labelled], read_all(files, {MARKITDOWN: libraries.markitdown})


def _scores(reader, half=None):
    truths, readings = _labelled()
    chosen = [truth for truth in truths if half in (None, half_of(truth))]
    return scores(reference("bench"), chosen, readings[reader].markdown)


def quality():
    columns = {OURS: _scores(OURS), "Its held-out half": _scores(OURS, "held out"), MARKITDOWN: _scores(MARKITDOWN)}
    rows = []
    checks = []
    for group, measure, least, most in TARGETS:
        form = "{:.0f}" if measure == "empty" else "{:.3f}"
        rows.append([SETS[group], MEASURES[measure], *(form.format(each[group][measure]) for each in columns.values())])
        bound = {"least": least} if least else {"most": most}
        checks.append(figure(f"{SETS[group]}: {measure}", columns[OURS][group][measure], form, **bound))
    return Table("Labelled documents", rows, header=("Set", "Measure", *columns), checks=checks)


def cpu():
    truths, readings = _labelled()
    scored = {reader: _scores(reader) for reader in readings}
    rows = []
    checks = []
    for group, name in SETS.items():
        ids = [truth["id"] for truth in truths if truth["set"] == group]
        medians = {reader: median(reading.cpu[each] for each in ids) for reader, reading in readings.items()}
        rows.append([name, *(f"{taken * 1000:,.1f} ms" for taken in medians.values())])
        measure = "cells" if group == "tables" else "order"
        checks += cpu_checks(f"{name}: CPU", medians, {reader: each[group][measure] for reader, each in scored.items()})
    return Table("Median CPU a file", rows, header=("Set", *readings), checks=checks)


def speed():
    pdfs = [(truth, body) for truth, body in labelled_files(reference("bench")) if truth["set"] != "office"]
    read_file(*pdfs[0])
    began = time.process_time()
    pages = sum(read_file(*each).page_count for each in pdfs)
    return Table("PDF speed", [milliseconds("CPU a page", (time.process_time() - began) / pages, most=10)])


def containment():
    bodies = {name: (content_type, build()) for name, (content_type, build) in HEAVY_FILES.items()}
    trials = {name: [name] for name in bodies}
    trials["four that want too much memory"] = ["a scatter plot", "a Word file that unzips to 90 MB"] * 2
    trials["three at once"] = ["a PDF of slow pages", "a scatter plot", "a Word file that unzips to 90 MB"]
    trials["four large ones"] = [
        "a Chinese page of 9 MB",
        "a Russian page of 9 MB",
        "a scatter plot",
        "unclosed fences",
    ]
    rows = [[name, *_search_among([bodies[each] for each in names])] for name, names in trials.items()]
    header = ("Among five results", "Good pages", "Seconds", "Peak MB", "CPU after, ms", "Next page, ms", "Verdict")
    return Table("A search with read=5", rows, header=header)


def _search_among(heavy):
    """One row of figures for a new server whose search finds these files first, and then good pages."""
    good = range(len(heavy), 5)
    with Rig() as rig:
        links = []
        for number, (content_type, body) in enumerate(heavy):
            links.append(rig.publish(f"heavy{number}", (200, body, {"content-type": content_type})))
        for number in good:
            text = f"Spring tides at berth {number} reach {number}.25 metres."
            links.append(rig.publish(f"good{number}", article("Tides", text)))
        results = [{"title": f"Result {link}", "link": link, "snippet": "Tides."} for link in links]
        rig.answers["serper"] = lambda request: {"organic": results, "credits": 1}
        server = rig.stdio()
        pid = server.child.pid

        began = time.perf_counter()
        with sampling(lambda: sum(map(megabytes, [pid, *workers(pid)]))) as sizes:
            reply = server.text("search", query="spring tides", read=5)
        seconds = time.perf_counter() - began
        before = server.cpu()
        time.sleep(1)
        cpu_after = server.cpu() - before
        next_page = server.cost("scrape", url=f"{rig.pages_url}/5kb/next").wall

    found = sum(f"reach {number}.25 metres" in reply for number in good)
    met = found == len(good) and seconds < LIMIT_SECONDS and max(sizes) < MAX_TREE_MEGABYTES
    met = met and cpu_after < 0.05 and next_page < 0.1
    figures = [f"{seconds:.1f}", f"{max(sizes):.0f}", f"{cpu_after * 1000:.0f}", f"{next_page * 1000:.0f}"]
    return [f"{found} of {len(good)}", *figures, "met" if met else MISSED]


def cost():
    """Beside the released commit, which parsed in the server's own process."""
    pages = _ordinary_pages()
    roots = (ROOT, released())
    firsts = defaultdict(list)
    later = defaultdict(list)
    for start in range(STARTS):
        with Rig() as ours, Rig(root=roots[1]) as theirs:
            servers = {ours: ours.stdio(), theirs: theirs.stdio()}
            # In turns, so that both meet the same load.
            for root, (rig, server) in zip(roots, servers.items(), strict=True):
                server.text("search", query="tides")
                firsts[root].append(server.cost("scrape", url=f"{rig.pages_url}/5kb/first"))
            for number, body in enumerate(pages if start == 0 else ()):
                for root, (rig, server) in zip(roots, servers.items(), strict=True):
                    later[root].append(server.cost("scrape", url=rig.publish(f"page{number}", body)).cpu)

    first, released_first = (median_cost(firsts[root]) for root in roots)
    ordinary, released_ordinary = (mean(later[root]) for root in roots)
    rows = [milliseconds("Time", first.wall), milliseconds("CPU, with the parser process's start", first.cpu)]
    checks = [
        milliseconds(f"First page: time over {RELEASED}'s", first.wall - released_first.wall, most=150),
        milliseconds(f"First page: CPU over {RELEASED}'s", first.cpu - released_first.cpu, most=150),
        ratio(f"An ordinary page: CPU against {RELEASED}'s", ordinary / released_ordinary, most=1.3),
    ]
    return Table("A server's first page", rows, checks=checks)


def _ordinary_pages():
    """Saved pages that can be read, and that lead nowhere else."""
    pages = []
    for _, url, body in labelled_pages(reference("bench")):
        with suppress(PageError):
            document = extract(body, "text/html; charset=utf-8", url)
            if not document.redirect and not document.thin:
                pages.append(body)
        if len(pages) == ORDINARY_PAGES:
            break
    return pages


TABLES = (quality, cpu, speed, cost, containment)
