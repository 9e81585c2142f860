"""python -m tests.benchmarks.documents [quality | containment | cost CHECKOUT]

How well documents are read, whether a ruinous one is contained, and what the sandbox costs beside another checkout of
the project. Needs Linux.
"""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path
from statistics import median

from searchport.call import LIMIT_SECONDS
from searchport.errors import PageError
from searchport.pages.formats.table import extract
from tests.benchmarks.report import Table, figure, milliseconds
from tests.benchmarks.rig import Rig
from tests.benchmarks.servers import Stdio
from tests.support.documents_bench import TARGETS, half_of, labelled_files, read_file, scores
from tests.support.documents_heavy import HEAVY_FILES, cpu_seconds, megabytes, sampling, workers
from tests.support.extraction_scores import labelled_pages
from tests.support.reference import ROOT, reference
from tests.support.web import article

MAX_TREE_MEGABYTES = 900
STARTS = 9
ORDINARY_PAGES = 60


def quality():
    bench = reference("bench")
    files = list(labelled_files(bench))
    predictions = {truth["id"]: read_file(truth, body).markdown for truth, body in files}
    truths = [truth for truth, _ in files]
    whole = scores(bench, truths, predictions)
    halves = [
        scores(bench, [truth for truth in truths if half_of(truth) == half], predictions)
        for half in ("tuning", "held out")
    ]

    rows = []
    for group, measure, least, most in TARGETS:
        bound = {"least": least} if least else {"most": most}
        label, *verdict = figure(f"{group}: {measure}", whole[group][measure], "{:.3g}", **bound)
        rows.append([label, *(f"{half[group][measure]:.3g}" for half in halves), *verdict])
    return Table("Labelled documents", rows, header=("Measure", "Tuning half", "Held out", "All", "Target", "Verdict"))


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
        before = _tree_cpu(pid)
        time.sleep(1)
        cpu_after = _tree_cpu(pid) - before
        next_page = server.cost("scrape", url=f"{rig.pages_url}/5kb/next").wall

    found = sum(f"reach {number}.25 metres" in reply for number in good)
    met = found == len(good) and seconds < LIMIT_SECONDS and max(sizes) < MAX_TREE_MEGABYTES
    met = met and cpu_after < 0.05 and next_page < 0.1
    figures = [f"{seconds:.1f}", f"{max(sizes):.0f}", f"{cpu_after * 1000:.0f}", f"{next_page * 1000:.0f}"]
    return [f"{found} of {len(good)}", *figures, "met" if met else "MISSED"]


def cost(checkout):
    pages = _ordinary_pages()
    firsts = {ROOT: [], checkout: []}
    later = {ROOT: [], checkout: []}
    # In turns, so that both meet the same load.
    for start in range(STARTS):
        for root in firsts:
            with Rig() as rig:
                server = _server_of(rig, root)
                server.text("search", query="tides")
                firsts[root].append(_scrape_cost(server, f"{rig.pages_url}/5kb/first"))
                if start % 3 == 0:
                    urls = [rig.publish(f"page{number}", (200, body)) for number, body in enumerate(pages)]
                    later[root].append(sum(_scrape_cost(server, url)[1] for url in urls) / len(urls))

    def added(place):
        ours, theirs = (median(each[place] for each in firsts[root]) for root in (ROOT, checkout))
        return ours - theirs

    rows = [
        milliseconds("First page: added time", added(0), most=150),
        milliseconds("First page: added CPU, worker included", added(1), most=150),
        milliseconds("An ordinary page: CPU, worker included", median(later[ROOT])),
        milliseconds("An ordinary page: the other checkout's CPU", median(later[checkout])),
        figure("An ordinary page: ratio", median(later[ROOT]) / median(later[checkout]), "{:.2f}", most=1.3),
    ]
    return Table(f"Beside {checkout.name}", rows)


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


def _server_of(rig, root):
    path = os.pathsep.join([str(root / "shared"), rig.variables["PYTHONPATH"]])
    command = [sys.executable, "-c", "from searchport.cli.main import main; main()", "serve", "--transport", "stdio"]
    return rig.start(Stdio(rig.variables | {"PYTHONPATH": path}, command))


def _scrape_cost(server, url):
    """The seconds that pass, and the CPU seconds of the server and its workers."""
    cpu = _tree_cpu(server.child.pid)
    wall = server.cost("scrape", url=url).wall
    return wall, _tree_cpu(server.child.pid) - cpu


def _tree_cpu(pid):
    return sum(map(cpu_seconds, [pid, *workers(pid)]))


TABLES = (quality, speed, containment)

if __name__ == "__main__":
    match sys.argv[1:]:
        case []:
            tables = [measure() for measure in TABLES]
        case ["quality"]:
            tables = [quality(), speed()]
        case ["containment"]:
            tables = [containment()]
        case ["cost", other]:
            tables = [cost(Path(other))]
        case _:
            sys.exit(__doc__)
    print(*tables, sep="\n")
    sys.exit(any(table.missed for table in tables))
