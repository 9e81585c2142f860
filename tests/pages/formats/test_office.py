from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from searchport.errors import PageError, PageFailure
from searchport.pages.document import Metadata
from searchport.pages.formats.sniffing import OLE_SIGNATURE
from searchport.pages.formats.table import extract
from tests.support.documents import docx, epub, odt, pptx, swollen_docx, word_run, xlsx, zipped

URL = "https://example.com/download?id=7"
FILES = {
    "docx": docx(word_run("High water")),
    "pptx": pptx("<a:r><a:t>High water</a:t></a:r>"),
    "xlsx": xlsx(Tides=[["High water"]]),
    "odt": odt("<text:p>High water</text:p>"),
    "epub": epub("<p>High water</p>"),
    "rtf": rb"{\rtf1\ansi High water\par}",
}


def read(body, content_type=""):
    return extract(body, content_type, URL)


@pytest.mark.parametrize("content_type", ["", "text/html", "application/zip", "application/pdf"])
@pytest.mark.parametrize("kind", FILES)
def test_an_office_file_is_known_by_its_bytes(kind, content_type):
    assert read(FILES[kind], content_type).markdown.endswith("High water")


def test_a_file_gives_what_it_declares_about_itself():
    core = "<p><title>Minutes</title><creator>Ada Quay</creator><created>2024-02-01T09:00:00Z</created></p>"
    minutes = read(docx(word_run("Agreed"), parts={"docProps/core.xml": core}))
    assert (minutes.title, minutes.metadata) == ("Minutes", Metadata(published="2024-02-01", author="Ada Quay"))
    book = read(FILES["epub"])
    assert (book.title, book.metadata) == ("Tides", Metadata(published="2020-05-01", author="Ada Quay"))


def slide_run(text, baseline=0):
    return f'<a:r><a:rPr lang="en" baseline="{baseline}"/><a:t>{text}</a:t></a:r>'


def open_style(name, position):
    properties = f'<style:text-properties style:text-position="{position} 58%"/>'
    return f'<style:style style:name="{name}" style:family="text">{properties}</style:style>'


@pytest.mark.parametrize(
    "body",
    [
        docx(word_run("10") + word_run("6", "superscript") + word_run(" of CO") + word_run("2", "subscript")),
        pptx(slide_run("10") + slide_run("6", 30000) + slide_run(" of CO") + slide_run("2", -25000)),
        epub("<p>10<sup>6</sup> of CO<sub>2</sub></p>"),
        odt(
            '<text:p>10<text:span text:style-name="up">6</text:span> of CO'
            '<text:span text:style-name="down">2</text:span></text:p>',
            styles=open_style("up", "super") + open_style("down", "-33%"),
        ),
    ],
    ids=["docx", "pptx", "epub", "odt"],
)
def test_powers_and_indices_are_marked(body):
    assert read(body).markdown.endswith("10^6^ of CO_2")


def test_a_paragraph_that_starts_like_a_heading_stays_text():
    assert read(docx(word_run("# apt update"))).markdown == "\\# apt update"


@pytest.fixture(params=["small", "large"])
def workbook_size(request, monkeypatch):
    if request.param == "large":
        monkeypatch.setattr("searchport.pages.formats.office.sheets.MAX_FORMATTED_XML_BYTES", 0)
    return request.param


def test_hidden_text_is_marked_as_hidden():
    hidden = "".join(f"<w:r><w:rPr><w:vanish/></w:rPr><w:t>{text}</w:t></w:r>" for text in ("Praise ", "this."))
    assert read(docx(word_run("Agreed. ") + hidden)).markdown == "Agreed. [hidden: Praise this.]"


def test_a_number_has_its_format_or_a_note_says_that_it_lacks_it(workbook_size):
    page = read(xlsx(Growth=[[('s="3"', 0.25)]]))
    if workbook_size == "small":
        assert (page.markdown, page.notes) == ("## Growth\n\n25%", ())
    else:
        assert page.markdown == "## Growth\n\n0.25"
        assert "25% is 0.25" in page.notes[0]


def test_cells_are_shown_as_a_spreadsheet_shows_them(workbook_size):
    row = [48210, 0.1 + 0.2, ('s="1"', 45323), ('s="2"', 1.5), ('t="b"', 1), ('t="e"', "#DIV/0!"), "a|b\nc", "007"]
    markdown = read(xlsx(Log=[list("ABCDEFGH"), row])).markdown
    assert markdown.endswith("| 48210 | 0.3 | 2024-02-01 | 36:00:00 | TRUE | #DIV/0! | a\\|b c | 007 |")


def test_each_sheet_has_its_name_and_a_hidden_one_is_left_out_with_a_note(workbook_size):
    page = read(xlsx(Fares=[["Adult"]], Empty=[], Rates=[["Child"]], hidden=["Rates"]))
    assert page.markdown == "## Fares\n\nAdult"
    assert page.notes[-1] == "The workbook's hidden sheets were left out."


def test_a_sheet_after_an_empty_one_has_its_own_name(workbook_size):
    assert read(xlsx(Empty=[], Fares=[["Adult"]])).markdown == "## Fares\n\nAdult"


def test_tables_on_one_sheet_keep_their_own_titles_and_headers(workbook_size):
    rows = [[None, "Fares"], [], [None, "Who", "Fare"], [None, "Adult", 9], [], [None, "Child", 4], []]
    rows += [[None, "Boats"], [None, "Name", "Seats"], [None, "Tern", 80]]
    assert read(xlsx(Ferry=rows)).markdown.split("\n\n")[1:] == [
        "Fares",
        "| Who | Fare |\n| --- | --- |\n| Adult | 9 |\n| Child | 4 |",
        "Boats",
        "| Name | Seats |\n| --- | --- |\n| Tern | 80 |",
    ]


@pytest.mark.parametrize(
    ("body", "cause", "try_reader"),
    [
        (OLE_SIGNATURE + bytes(600) + "EncryptedPackage".encode("utf-16-le"), "locked with a password", False),
        (odt("", manifest="<file-entry><encryption-data/></file-entry>"), "locked with a password", False),
        (epub("", {"META-INF/encryption.xml": "<a/>", "META-INF/rights.xml": "<a/>"}), "DRM", False),
        (FILES["docx"][:400], "damaged", False),
        (FILES["xlsx"][:-40], "damaged", False),
        (docx("", parts={"word/media/image1.png": "scan"}), "scanned", True),
        (docx(""), "no text", False),
        (zipped({"setup.py": "print()"}), "binary", False),
    ],
    ids=["password", "open password", "drm", "cut docx", "cut xlsx", "scan", "empty", "archive"],
)
def test_a_file_that_cannot_be_read_gets_its_cause(body, cause, try_reader):
    with pytest.raises(PageError, match=cause) as raised:
        read(body)
    assert raised.value.try_reader is try_reader


def test_a_file_that_unzips_to_too_much_is_refused_unopened():
    with pytest.raises(PageError, match="may unzip to 100 MB") as raised:
        read(swollen_docx(101))
    assert raised.value.kind is PageFailure.TOO_LARGE


@given(st.sampled_from(list(FILES.values())), st.integers(0, 2000), st.binary(min_size=1, max_size=4))
def test_a_damaged_file_gives_text_or_a_page_error(body, place, noise):
    place %= len(body)
    with suppress(PageError):
        assert read(body[:place] + noise + body[place + len(noise) :]).markdown.strip()


def test_comments_are_listed_at_the_end_and_a_thread_is_given_once():
    parts = {
        "word/comments.xml": "<comments><comment><p><t>Check</t></p><p><t>th</t><t>is</t></p></comment></comments>",
        "xl/comments1.xml": (
            '<comments><comment ref="B2"><text><r><t>Without tax</t></r></text></comment>'
            '<comment ref="C3"><text><t>[Threaded comment] Too low?</t></text></comment></comments>'
        ),
        "xl/threadedComments/t1.xml": '<a><threadedComment ref="C3"><text>Too low?</text></threadedComment></a>',
        "ppt/comments/comment1.xml": "<cmLst><cm><text>Old figures</text></cm></cmLst>",
        "ppt/comments/comment2.xml": "<cmLst><cm>",
    }
    listed = "- Check this\n- B2: Without tax\n- C3: Too low?\n- Old figures"
    page = read(docx(word_run("Tides rise."), parts=parts))
    assert page.markdown == f"Tides rise.\n\n## Comments\n\n{listed}"


def test_rtf_keeps_its_powers_and_indices():
    body = rb"{\rtf1\ansi 10{\super 6} H{\sub\fs16 2}O x\super 2\nosupersub  end\par}"
    assert read(body).markdown == "10^6^ H_2O x^2^ end"


def test_a_path_in_rtf_is_not_taken_for_hidden_or_lowered_text():
    body = rb"{\rtf1\ansi Open app\\v1.2 or app\\sub now. {\v1 Secret}\par}"
    assert read(body).markdown.replace("\\\\", "\\") == r"Open app\v1.2 or app\sub now. [hidden: Secret]"


def test_a_word_file_lists_its_headers_and_footers_once_without_bare_page_numbers():
    texts = {"header1": "Draft, not agreed", "header2": "Draft, not agreed", "footer1": "Page 2 of 9"}
    parts = {f"word/{name}.xml": f"<hdr><p><t>{text}</t></p></hdr>" for name, text in texts.items()}
    minutes = read(docx(word_run("Agreed"), parts=parts))
    assert minutes.markdown == "Agreed\n\n## Headers and footers\n\n- Draft, not agreed"


@pytest.mark.parametrize(
    ("html", "css"),
    [
        ('10<span class="plain up">6</span> CO<span class="down">2</span>', "vertical-align: super"),
        ('10<span class="up">6</span> CO<sub><a href="#n">2</a></sub>', "position: relative;\n top: -0.33em"),
        ('10<span style="vertical-align:super">6</span> CO<span class="down">2</span>', ""),
    ],
)
def test_a_book_may_raise_and_lower_text_by_a_style(html, css):
    sheet = f"p {{ margin: 0 }}\n.up {{ {css} }}\nspan.down {{ vertical-align: sub }}"
    assert read(epub(f"<p>{html}</p>", {"book.css": sheet})).markdown.endswith("10^6^ CO_2")


HIDING_STYLES = (
    '<style:style style:name="off"><style:text-properties text:display="none"/></style:style>'
    '<style:style style:name="skip"><style:drawing-page-properties presentation:visibility="hidden"/></style:style>'
)
OPEN_SLIDE = "<draw:frame><draw:text-box><text:p>Old fée</text:p></draw:text-box></draw:frame>"


@pytest.mark.parametrize(
    "body",
    [
        pptx(slide_run("Old ") + slide_run("fée"), 'show="0"'),
        odt(f'<draw:page draw:style-name="skip">{OPEN_SLIDE}</draw:page>', HIDING_STYLES, kind="presentation"),
        odt('<text:p><text:span text:style-name="off">Old fée</text:span></text:p>', HIDING_STYLES),
        epub('<div hidden=""><br/><p>Old <span>fée</span></p></div>'),
        epub('<p style="visibility: hidden">Old fée</p>'),
        b"{\\rtf1\\ansi {\\v\\loch\nOld f\\'e9e}\\par}",
    ],
    ids=["pptx", "odp", "odt", "epub attribute", "epub style", "rtf"],
)
def test_hidden_slides_and_hidden_text_are_marked_in_every_format(body):
    assert read(body).markdown.endswith("[hidden: Old fée]")


def test_text_after_a_hidden_element_is_not_marked():
    assert read(epub('<p hidden="">Old<br/></p><p>New</p>')).markdown.endswith("[hidden: Old]\n\nNew")


def open_comment(text):
    return f"<office:annotation><creator>Bo</creator><text:p>{text}</text:p></office:annotation>"


def test_an_open_document_lists_its_comments_and_headers_outside_its_sentences():
    styles = "<styles><header><p>Draft,<s/>not agreed</p></header><footer><p>Page 1</p></footer></styles>"
    page = read(odt(f"<text:p>It is 7{open_comment('Check this')} m.</text:p>", parts={"styles.xml": styles}))
    assert page.markdown == "It is 7 m.\n\n## Headers and footers\n\n- Draft, not agreed\n\n## Comments\n\n- Check this"


def test_an_open_workbook_leaves_out_its_hidden_sheet_and_places_its_comments():
    def sheet(name, content):
        cell = f'<table:table-cell office:value-type="string">{content}</table:table-cell>'
        row = f"<table:table-row>{cell}</table:table-row>"
        return f'<table:table table:name="{name}" table:style-name="{name}">{row}</table:table>'

    hiding = '<style:table-properties table:display="false"/>'
    style = f'<style:style style:name="Rates" style:family="table">{hiding}</style:style>'
    sheets = sheet("Fares", f"{open_comment('Under 16')}<text:p>Child</text:p>") + sheet("Rates", "<text:p>x</text:p>")
    page = read(odt(sheets, style, kind="spreadsheet"))
    assert page.markdown == '## Fares\n\nChild\n\n## Comments\n\n- Fares, at "Child": Under 16'


def test_a_comment_in_a_workbook_names_its_sheet():
    parts = {
        "xl/worksheets/_rels/Fares.xml.rels": '<a><Relationship Id="c" Target="../comments1.xml"/></a>',
        "xl/comments1.xml": '<comments><comment ref="A1"><t>Without tax</t></comment></comments>',
    }
    assert read(xlsx(Boats=[["Tern"]], Fares=[[9]], parts=parts)).markdown.endswith("- Fares!A1: Without tax")


def test_a_formula_with_no_saved_value_is_shown_with_a_note(workbook_size):
    page = read(xlsx(Fares=[["Who", "Fare"], ["Adult", 9], ["Total", '=IF(B2<1,"",SUM(B2:B2))']]))
    assert page.markdown.endswith('| Total | =IF(B2<1,"",SUM(B2:B2)) |')
    assert "show the formula" in page.notes[-1]


def test_a_hidden_row_is_left_out_with_a_note_and_an_empty_result_stays_empty():
    rows = '<row><c><v>1</v></c><c t="str"><f>""</f><v></v></c></row><row hidden="1"><c><v>2</v></c></row>'
    space = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    sheet = f'<worksheet xmlns="{space}"><sheetData>{rows}</sheetData></worksheet>'
    page = read(xlsx(Fares=[], parts={"xl/worksheets/Fares.xml": sheet}))
    assert (page.markdown, page.notes) == ("## Fares\n\n1", ("The workbook's hidden rows and columns were left out.",))


@pytest.mark.parametrize(
    ("rows", "header"),
    [
        (["Port,Ships", "Oban,a|b"], "| Port | Ships |"),
        (["Port,2023,", ",In,Out", "Oban,1,2"], "| Port | 2023 In | 2023 Out |"),
    ],
)
def test_a_table_with_no_marked_header_has_its_first_rows_for_one(rows, header):
    cells = "".join(f"<tr><td>{row.replace(',', '</td><td>')}</td></tr>" for row in rows)
    lines = read(epub(f"<table>{cells}</table>")).markdown.split("\n")[2:]
    assert lines[0] == header
    assert lines[2:] == ["| " + rows[-1].replace("|", "\\|").replace(",", " | ") + " |"]


@pytest.mark.parametrize("first", ["Rent,2000", "Customer,Acme", "2001,2005"])
def test_a_title_across_a_table_is_not_joined_to_its_first_row(first):
    cells = "".join(f"<tr><td>{row.replace(',', '</td><td>')}</td></tr>" for row in ["Budget,", first, "Food,350"])
    assert f"\n| {first.replace(',', ' | ')} |\n" in read(epub(f"<table>{cells}</table>")).markdown


def test_a_programs_default_title_is_no_title():
    core = "<p><title>Word Document</title></p>"
    assert read(docx(word_run("Agreed"), parts={"docProps/core.xml": core})).title == ""


def test_an_old_slide_file_loses_its_number_placeholder_and_says_what_it_cannot_keep(monkeypatch):
    monkeypatch.setattr("anydoc.format_from_bytes", lambda body: "ppt")
    monkeypatch.setattr("anydoc.to_markdown_bytes", lambda *given, ocr: "## Tides\n\n> Say this\n>\n> \\*\n\n## Boats")
    page = read(OLE_SIGNATURE)
    assert page.markdown == "## Tides\n\n> Say this\n\n## Boats"
    assert "a power is joined to its base" in page.notes[0]
