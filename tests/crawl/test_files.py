"""Writing a crawl's pages as files."""

import json
import re
import tempfile
import unicodedata
from pathlib import Path
from urllib.parse import quote

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from searchport.api.results.crawl import CrawledText
from searchport.cli.crawl_files import ChunkFile, MarkdownFolder
from searchport.errors import BadInput


def crawled(path, content="# Title\n\nText.", title="Title", **metadata):
    return CrawledText(
        url=f"https://site.example{path}",
        title=title,
        fetched_at="2027-01-15T08:00:00Z",
        metadata=metadata,
        content=content,
        continues=False,
        notes=[],
    )


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("/", "index.md"),
        ("/library/os.path.html", "library/os.path.md"),
        ("/guide/", "guide/index.md"),
        ("/caf%C3%A9/menu.pdf?day=1", "café/menu.pdf-day-1.md"),
        ("/%2e%2e/..%2f..%2fetc/.ssh/x", "_/etc/ssh/x.md"),
        ("/C:%5Cwin/con.txt", "C--win/_con.txt.md"),
    ],
)
def test_a_files_name_follows_its_address(tmp_path, path, name):
    assert MarkdownFolder(tmp_path).write(crawled(path)) == tmp_path / name


def test_a_file_has_its_address_and_metadata_at_the_top_and_then_the_text(tmp_path):
    title = 'A: "b"\n---\nurl: other'
    text = MarkdownFolder(tmp_path).write(crawled("/a", title=title, author="Zoë")).read_text()
    front, content = re.fullmatch(r"---\n(.*?)\n---\n\n(.*)\n", text, re.DOTALL).groups()
    assert yaml.safe_load(front).items() >= {"url": "https://site.example/a", "title": title, "author": "Zoë"}.items()
    assert content == "# Title\n\nText."


segments = st.sampled_from(
    ["..", ".", "", "a", "A", "a.md", "a.html", "index", "/", "\\", "\0", "nul", "界" * 200, "?a"]
)


@settings(max_examples=40)
@given(st.lists(st.lists(segments, max_size=12), max_size=12))
def test_every_address_gets_its_own_file_inside_the_folder_and_finds_it_again(addresses):
    paths = {"/" + "/".join(quote(each, safe="?") for each in address) for address in addresses}
    with tempfile.TemporaryDirectory() as parent:
        root = Path(parent, "out")
        files = {path: MarkdownFolder(root).write(crawled(path)) for path in sorted(paths)}
        assert {path: MarkdownFolder(root).write(crawled(path)) for path in sorted(paths, reverse=True)} == files
        assert sorted(each for each in Path(parent).rglob("*") if each.is_file()) == sorted(files.values())
        assert all(each.resolve().is_relative_to(root.resolve()) for each in files.values())


def test_a_file_that_is_not_ours_or_was_edited_is_left_alone(tmp_path):
    folder = MarkdownFolder(tmp_path)
    (tmp_path / "README.md").write_text("Mine.")
    edited = folder.write(crawled("/a"))
    edited.write_text(edited.read_text() + "My note.\n")
    before = {path: path.read_text() for path in tmp_path.iterdir()}
    written = [folder.write(crawled(path, "New text.")) for path in ("/README", "/a")]
    assert {path: path.read_text() for path in before} == before
    assert all("New text." in path.read_text() for path in written)


def test_no_two_names_differ_only_in_case_or_in_how_an_accent_is_encoded(tmp_path):
    paths = ["/Map", "/map", "/API/x", "/api/x", "/caf%C3%A9", "/cafe%CC%81"]
    files = {path: MarkdownFolder(tmp_path).write(crawled(path)) for path in paths}
    assert len({unicodedata.normalize("NFC", str(file)).lower() for file in files.values()}) == len(paths)
    assert {path: MarkdownFolder(tmp_path).write(crawled(path)) for path in reversed(paths)} == files


def test_no_link_in_the_folder_is_followed(tmp_path):
    outside = tmp_path / "outside"
    ours = MarkdownFolder(outside).write(crawled("/a"))
    root = tmp_path / "out"
    root.mkdir()
    (root / "docs").symlink_to(outside)
    (root / "a.md").symlink_to(ours)
    (root / "b.md").symlink_to(outside / "new.md")
    for path in ("/docs/x", "/a", "/b"):
        assert MarkdownFolder(root).write(crawled(path, "New text.")).resolve().is_relative_to(root)
    assert list(outside.iterdir()) == [ours] and "New text." not in ours.read_text()


def test_chunks_replace_only_an_earlier_file_of_chunks(tmp_path):
    path = tmp_path / "chunks.jsonl"
    for _ in range(2):
        file = ChunkFile(path, 50)
        file.write(crawled("/a", "One more sentence of the text. " * 15, published="2024-05-01T10:00:00Z"))
        file.write(crawled("/b"))
        file.close()
    rows = [json.loads(line) for line in path.read_text().splitlines()]
    assert [(row["chunk_index"], row["source_index"]) for row in rows] == [(0, 1), (1, 1), (2, 2)]
    assert (rows[0]["date"], rows[0]["domain"]) == ("2024-05-01", "site.example")

    ChunkFile(path, 50).close()
    assert len(path.read_text().splitlines()) == 3
    for foreign in ("notes\n", '{"text": "mine"}\n', json.dumps(rows[0] | {"embedding": [1.0]})):
        path.write_text(foreign)
        with pytest.raises(BadInput, match="not a file of searchport's chunks"):
            ChunkFile(path, 50)
