"""The labelled PDFs and office files of the reference folder, and their scores."""

import gzip
import json
import runpy
import tempfile
import zlib
from pathlib import Path

from searchport.errors import PageError
from searchport.pages.formats.table import extract


def labelled_files(bench):
    """Each file's labels and bytes."""
    folder = bench / "documents"
    for truth in json.loads((folder / "truth.json").read_text("utf-8")):
        yield truth, gzip.decompress((folder / truth["file"]).read_bytes())


def half_of(truth):
    """Rules are tuned on one half only. Pages of one source document stay together."""
    return "held out" if zlib.crc32(truth["document"].encode()) % 2 else "tuning"


def read_file(truth, body):
    """The file's document, or None if it cannot be read."""
    try:
        return extract(body, "", f"https://files.example/{truth['file'].removesuffix('.gz')}")
    except PageError:
        return None


def scores(bench, truths, predictions):
    """The reference scorer's report on these files, by set."""
    scorer = runpy.run_path(str(bench / "score_documents.py"))
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "truth.json").write_text(json.dumps(truths), "utf-8")
        return scorer["score_documents"](Path(folder), predictions)
