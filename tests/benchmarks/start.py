"""The cold start's figures beside their targets. Needs sam."""

from tests.benchmarks.cold_start import RUNS, measure
from tests.benchmarks.report import Table, figure, ratio
from tests.support.emulator import ARCHITECTURE, built


def cold_start():
    times = measure()
    rows = [figure(name.capitalize(), taken, "{:,.0f} ms") for name, taken in times.items()]
    checks = [
        ratio(f"Built artifact against {name}", times["built artifact"] / times[name], most=limit)
        for name, limit in (("sam's pip builder", 0.5), ("bare import", 1.15))
    ]
    title = "CPU from a new process to the first authenticated `tools/list`"
    return Table(title, rows, f"Medians of {RUNS}.", checks=checks)


def layer():
    size = sum(file.stat().st_size for file in (built() / "SharedLayer").rglob("*") if file.is_file())
    return Table("The layer", [figure(f"Unzipped, for {ARCHITECTURE}", size / 1e6, "{:.0f} MB", most=200)])


TABLES = (cold_start, layer)
