"""The labelled PDFs and office files of the reference folder, and their scores."""

import gzip
import json
import runpy
import tempfile
import zlib
from pathlib import Path

from searchport.pages.formats.table import extract

# The set of files, the scorer's measure, and its least and greatest allowed values.
TARGETS = [
    ("pages", "order", 0.92, 1),
    ("pages", "headings", 0.75, 1),
    ("pages", "cells", 0.83, 1),
    ("pages", "invented", 0, 0.08),
    ("pages", "empty", 0, 0),
    ("tables", "cells", 0.78, 1),
    ("tables", "empty", 0, 0),
    ("office", "order", 0.90, 1),
    ("office", "empty", 0, 0),
]


def labelled_files(bench):
    """Each file's labels and bytes."""
    folder = bench / "documents"
    for truth in json.loads((folder / "truth.json").read_text("utf-8")):
        yield truth, gzip.decompress((folder / truth["file"]).read_bytes())


def half_of(truth):
    """Rules are tuned on one half only. Pages of one source document stay together."""
    return "held out" if zlib.crc32(truth["document"].encode()) % 2 else "tuning"


def read_file(truth, body):
    return extract(body, "", f"https://files.example/{truth['file'].removesuffix('.gz')}")


def scores(bench, truths, predictions):
    """The reference scorer's report on these files, by set."""
    scorer = runpy.run_path(str(bench / "score_documents.py"))
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "truth.json").write_text(json.dumps(truths), "utf-8")
        return scorer["score_documents"](Path(folder), predictions)
