import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from searchport.pages.document import MAX_CHARACTERS
from searchport.pages.formats.table import extract

CLEAN = 'port,height,note\nCafé Quay,7.2,"calm, clear"\nOban,4,\n'
TABLE = "| port | height | note |\n| --- | --- | --- |\n| Café Quay | 7.2 | calm, clear |\n| Oban | 4 |  |"


def read(text, encoding="utf-8"):
    return extract(text.encode(encoding), "text/csv", "https://example.com/export")


@pytest.mark.parametrize(
    ("content_type", "path"),
    [("text/csv", "a"), ("application/vnd.ms-excel", "a"), ("text/plain", "a.CSV?v=2"), ("", "a.tsv")],
)
def test_csv_is_known_by_its_type_or_its_address(content_type, path):
    assert extract(CLEAN.encode(), content_type, f"https://example.com/{path}").markdown == TABLE


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_csv_is_read_as_spreadsheets_save_it(encoding):
    assert read(CLEAN, encoding).markdown == TABLE


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\r\r\n"),
        CLEAN.replace("\n", ",,\n") + ",,,,\n\x1a",
        CLEAN.replace("calm, ", "calm,\n"),
        CLEAN.replace("7.2", "\x1b[32m7.2\x1b[0m"),
        "port;height;note\nCafé Quay;7.2;calm, clear\nOban;4;",
        "sep=;\nport;height;note\nCafé Quay;7.2;calm, clear\nOban;4",
        "port\theight\tnote\nCafé Quay\t7.2\tcalm, clear\nOban\t4\t",
        'port , height , note\nCafé Quay , 7.2 , "calm, clear" \nOban , 4 , ',
    ],
)
def test_other_spellings_give_the_same_table(text):
    assert read(text).markdown == TABLE


def test_decimal_commas_are_not_delimiters():
    assert read("1,5;2,5\n3,5;4,5").markdown == "| 1,5 | 2,5 |\n| --- | --- |\n| 3,5 | 4,5 |"
    assert read("height\n7,2\n4\n3,5\n").markdown == "height\n7,2\n4\n3,5"


def test_lines_above_the_header_stay_above_the_table():
    assert read(f"# Tides\nExported,2024-02-01\n{CLEAN}").markdown == f"\\# Tides\n\nExported 2024-02-01\n\n{TABLE}"


def test_a_header_with_an_empty_corner_is_a_header():
    assert read(",height\nOban,4").markdown == "|  | height |\n| --- | --- |\n| Oban | 4 |"


def test_a_row_longer_than_the_header_keeps_its_cells():
    assert read("a,b\n1,2\n3,4,5").markdown == "| a | b |  |\n| --- | --- | --- |\n| 1 | 2 |  |\n| 3 | 4 | 5 |"


def test_an_unclosed_quote_does_not_swallow_the_rows_after_it():
    text = 'port,note\nBrest,"calm\nOban,rough\nWick,calm'
    page = read(text)
    assert page.markdown == text
    assert "quotation mark" in page.notes[0]


def test_an_error_page_at_a_csv_address_is_read_as_what_it_is():
    body = b"<!doctype html><title>Gone</title><p>This export has moved, sorry.</p>"
    assert extract(body, "text/plain", "https://example.com/a.csv").markdown == "This export has moved, sorry."


def test_a_vast_table_is_cut_between_rows():
    page = read("name,total\n" + f"{'Oban ' * 100},123456\n" * 11_000)
    assert MAX_CHARACTERS - 1000 < len(page.markdown) <= MAX_CHARACTERS
    assert page.markdown.endswith("| 123456 |")
    assert "the later ones were left out" in page.notes[0]


CELL = st.text('ab1 ,;"\n', max_size=6).map(lambda text: f"x{text}x")


@given(st.lists(st.tuples(CELL, CELL), min_size=1, max_size=6), st.sampled_from(",;\t"))
def test_every_cell_that_was_written_is_read(rows, delimiter):
    written = io.StringIO()
    csv.writer(written, delimiter=delimiter).writerows([("name", "value"), *rows])
    expected = [f"| {' '.join(name.split())} | {' '.join(value.split())} |" for name, value in rows]
    assert read(written.getvalue()).markdown.split("\n")[2:] == expected


@pytest.mark.parametrize(
    ("top", "header"),
    [
        ("Port,Ships,,Boats,\n,In,Out,In,Out", "Port | Ships In | Ships Out | Boats In | Boats Out"),
        (",Ships,,Boats\nPort,2023,2024,2023,2024", "Port | Ships 2023 | Ships 2024 | Boats 2023 | Boats 2024"),
        ("Port,Ships,,Total,Rank\n,In,Out,,", "Port | Ships In | Ships Out | Total | Rank"),
    ],
)
def test_a_header_of_two_rows_becomes_one(top, header):
    lines = read(f"{top}\nOban,1,2,3,4").markdown.split("\n")
    assert (lines[0], lines[2:]) == (f"| {header} |", ["| Oban | 1 | 2 | 3 | 4 |"])


def test_a_header_of_two_rows_needs_no_column_of_names():
    assert read("Ships,,Boats,\nIn,Out,In,Out\n1,2,3,4").markdown.startswith("| Ships In | Ships Out | Boats In |")


@pytest.mark.parametrize("first", ["Wick,none,none", "Wick,,", ",5,6"])
def test_a_first_row_of_data_is_not_joined_to_the_header(first):
    assert read(f"Port,Ships,,Note\n{first}\nOban,1,2").markdown.startswith("| Port | Ships |  | Note |\n")
