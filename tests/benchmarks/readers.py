"""Reading the same files with `scrape` and with other people's readers, in turns so that all meet the same load."""

from dataclasses import dataclass, field
from functools import partial

from searchport.errors import PageError
from searchport.pages.formats.table import extract
from tests.benchmarks.report import ratio
from tests.benchmarks.rig import Rig
from tests.benchmarks.servers import CallFailed

OURS = "searchport"
WARM_UP = 3
# A score this little below ours is within the noise of these sets, so its reader counts as being as faithful.
NOISE = 0.03


@dataclass(frozen=True)
class File:
    id: str
    url: str
    body: bytes
    extension: str

    @property
    def content_type(self):
        return "text/html; charset=utf-8" if self.extension == ".html" else "application/octet-stream"


@dataclass
class Reading:
    """One reader's Markdown and CPU seconds, by file id."""

    markdown: dict = field(default_factory=dict)
    cpu: dict = field(default_factory=dict)


def leads_elsewhere(file):
    """Whether `scrape` would follow a saved page's refresh or frame, and so off loopback."""
    try:
        return file.extension == ".html" and bool(extract(file.body, file.content_type, file.url).redirect)
    except PageError:
        return False


def _scrape(rig, server, url, body, extension):
    """Through REST, which gives a page whole. The CPU includes the fetch, the cache and the reply."""
    file = File("", url, body, extension)
    address = rig.publish(f"file{len(rig.answers)}", (200, body, {"content-type": file.content_type})) + extension
    before = server.cpu()
    try:
        markdown = server.json("scrape", url=address)["content"]
    except CallFailed:
        markdown = ""
    return markdown, server.cpu() - before


def read_all(files, peers):
    """A `Reading` for ours and for each of `peers`, which are functions of `libraries` by name."""
    assert not any(map(leads_elsewhere, files))
    with Rig(providers=()) as rig:
        readers = {OURS: partial(_scrape, rig, rig.rest())} | {name: start(rig).read for name, start in peers.items()}
        readings = {name: Reading() for name in readers}
        # The first few are read twice, and their second reading is the one kept.
        for file in files[:WARM_UP] + files:
            for name, read in readers.items():
                reading = readings[name]
                reading.markdown[file.id], reading.cpu[file.id] = read(file.url, file.body, file.extension)
    return readings


def cpu_checks(label, cpu, scores):
    """Ours should take half the CPU of any reader that is as faithful. Both arguments are by reader."""
    checks = []
    for name in [name for name in cpu if name != OURS]:
        as_faithful = scores[name] >= scores[OURS] - NOISE
        checks.append(ratio(f"{label} against {name}'s", cpu[OURS] / cpu[name], most=0.5 if as_faithful else None))
    return checks
