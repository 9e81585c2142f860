"""Reaching any place in a page, and reading several pages at once."""

import json
import re

import httpx
import pytest

from searchport.pages.document import Document
from searchport.pages.find import Finder
from searchport.pages.outline import Outline
from tests.support.pdfs import pdf
from tests.support.product import notes
from tests.support.web import article, html

URL = "https://manual.example/guide"
FILLER = "".join(f"<p>Filler sentence {n} about nothing much at all, at some length.</p>" for n in range(450))
MANUAL = f"""<html><head><title>Guide</title></head><body>
<nav><a href="/sponsor">Our sponsor</a></nav>
<main><h1>Guide</h1>
<p>Pass <code>--follow</code> or <code>--follow-tags</code> as <a href="/ref">the reference</a> says.</p>{FILLER}
<h2 id="expansion">3.5 Expansion</h2><p>Words are expanded in order.</p>
<h3 id="ex1">Examples</h3><p>The first examples.</p>
<h3 id="params">3.5.3 Parameters</h3><p>Use <code>$?</code> for the status, and it’s never empty.</p>
<pre>cat &lt;&lt;&lt; word\n# not a heading</pre>
<h2 id="options">4 Options</h2>
<dl><dt>--follow-tags</dt><dd>Pushes the tags too.</dd>
<dt id="opt-follow">-f</dt><dt>--follow</dt><dd>Goes on past renames.</dd>
<dt id="os.makedirs">os.makedirs(name, mode)</dt><dd>Makes every folder on the way.</dd></dl>
<h3 id="ex2">Examples</h3><p>The second examples.</p>
</main><footer><p>Registered number 99887766.</p></footer></body></html>"""


@pytest.fixture
def product(start, web):
    web.on("manual.example", MANUAL)
    return start()


@pytest.mark.parametrize(
    "name",
    ["3.5.3", "section 3.5.3", "§3.5.3.", "Parameters", "### 3.5.3 Parameters", "#params", "params", '"parameters"'],
)
async def test_a_section_is_named_by_its_number_its_heading_or_its_anchor(product, name):
    page = await product.json("scrape", url=URL, section=name)
    assert page["content"].startswith("### 3.5.3 Parameters") and "# not a heading" in page["content"]
    assert "Options" not in page["content"] and page["next_offset"] is None


async def test_a_section_comes_with_its_subsections_and_in_parts_if_it_must(product):
    whole = (await product.json("scrape", url=URL, section="3.5"))["content"]
    assert "first examples" in whole and "never empty" in whole and "Options" not in whole
    joined, offset = "", 0
    while offset is not None:
        part = await product.json("scrape", url=URL, section="3.5", max_chars=40, offset=offset)
        joined, offset = joined + part["content"], part["next_offset"]
    assert joined == whole


async def test_an_ambiguous_section_lists_the_candidates_and_an_unknown_one_the_closest(product):
    page = await product.json("scrape", url=URL, section="Examples")
    assert [entry["anchor"] for entry in page["outline"]] == ["ex1", "ex2"] and "content" not in page
    assert "second" in (await product.json("scrape", url=URL, section="4 Options > Examples"))["content"]
    assert "'4 Options'" in await product.error("scrape", url=URL, section="4 Optons")


@pytest.mark.parametrize("name", ["os.makedirs", "makedirs()", "#os.makedirs"])
async def test_a_term_is_a_section_too(product, name):
    content = (await product.json("scrape", url=URL, section=name))["content"]
    assert "every folder" in content and "renames" not in content and "Examples" not in content


async def test_a_fragment_chooses_the_place_only_in_a_page_that_does_not_fit(product, web):
    page = await product.json("scrape", url=f"{URL}#opt-follow")
    assert "past renames" in page["content"] and len(page["content"]) < 100 and "#opt-follow" in notes(page)
    assert "names nothing" in notes(await product.json("scrape", url=f"{URL}#nowhere"))
    assert "Filler" in (await product.json("scrape", url=f"{URL}#options", offset=500))["content"]
    assert (await product.json("scrape", url=f"{URL}#options", max_chars=40_000))["content"].startswith("# Guide")
    assert len(web.requests) == 1


async def test_an_anchor_just_above_a_heading_gives_that_section(product, web):
    section = '<div id="tides"><p>Next: Moons, Up: Contents</p><h2>Tides</h2><p>Twice a day.</p></div><h2>Moons</h2>'
    web.on("pages", article("Guide", FILLER, section, "One."))
    assert (await product.json("scrape", url="https://a.example/#tides"))["content"].endswith("Twice a day.\n\n")


async def test_the_first_part_of_a_long_page_offers_the_outline_whose_offsets_lead_there(product):
    assert "outline=true" in await product.text("scrape", url=URL)
    outline = (await product.json("scrape", url=URL, outline=True))["outline"]
    assert [(entry["level"], entry["anchor"]) for entry in outline[1:4]] == [
        (2, "expansion"),
        (3, "ex1"),
        (3, "params"),
    ]
    for entry in outline:
        part = await product.json("scrape", url=URL, offset=entry["offset"], inline_links=False)
        assert part["content"].startswith(f"{'#' * entry['level']} {entry['title']}")


async def test_a_long_outline_drops_its_deepest_level_and_then_comes_in_parts(product, web):
    chapters = "".join(f"<h2>Chapter {n}</h2><p>Text {n}.</p><h3>Detail {n}</h3><p>More.</p>" for n in range(300))
    web.on("pages", article("Book", chapters))
    titles, offset = [], 0
    while offset is not None:
        part = await product.json("scrape", url="https://a.example/", outline=True, max_chars=2000, offset=offset)
        titles, offset = titles + [entry["title"] for entry in part["outline"]], part["next_offset"]
    assert [title for title in titles if "Chapter" in title] == [f"Chapter {n}" for n in range(300)]
    inside = await product.json("scrape", url="https://a.example/", outline=True, section="Chapter 7")
    assert [entry["title"] for entry in inside["outline"]] == ["Chapter 7", "Detail 7"]


async def test_find_puts_a_terms_own_entry_first_and_says_when_a_string_is_absent(product):
    own, absent = (await product.json("scrape", url=URL, find=["--follow", "--lead"]))["matches"]
    assert own["count"] == 4 and "past renames" in own["passages"][0]["text"]
    assert own["passages"][0]["section_path"] == ["Guide", "4 Options"] and "#" in own["passages"][0]["link"]
    assert absent == {"find": "--lead", "count": 0, "passages": []}
    assert '"--lead" is not on the page' in await product.text("scrape", url=URL, find="--lead")


@pytest.mark.parametrize(
    ("string", "shown"),
    [
        ("<<<", "cat <<< word"),
        ("use $? FOR  the", "for the status"),
        ("it's never", "never empty"),
        ("as the reference says", "the reference says"),
        ("`--follow-tags` as", "the reference"),
        ("**Words** are", "expanded"),
        ("9988 7766", "Registered number"),
    ],
)
async def test_find_ignores_case_spacing_and_marks_and_searches_what_was_trimmed(product, string, shown):
    (match,) = (await product.json("scrape", url=URL, find=[string]))["matches"]
    assert match["count"] == 1 and shown in match["passages"][0]["text"] and "](" not in match["passages"][0]["text"]


def test_find_shows_trimmed_text_only_where_it_adds_to_the_main_text():
    trimmed = "Path.mkdir()\nmkdir is slow on a network drive"
    document = Document("", "Call `Path.mkdir(mode)` to make a folder.", trimmed=trimmed)
    excerpts = Finder(document, Outline(document)).find("mkdir", 5).excerpts
    assert [trimmed[each.start : each.end] for each in excerpts if each.trimmed] == ["mkdir is slow on a network drive"]


async def test_a_passage_says_where_to_read_on(product):
    (answer,) = (await product.json("scrape", url=URL, questions="How are words expanded?"))["answers"]
    best = answer["passages"][0]
    assert best["link"] == f"{URL}#expansion"
    assert (await product.json("scrape", url=URL, offset=best["offset"]))["content"].startswith(best["text"][:12])


async def test_a_claims_figures_that_the_page_lacks_are_listed(product):
    claim = "The registered number is 99887766, since 1874."
    assert (await product.json("scrape", url=URL, prompt=claim))["answers"][0]["not_on_page"] == ["1874"]
    assert "Not on the page: 1874" in await product.text("scrape", url=URL, query=claim)


async def test_without_inline_links_a_part_that_begins_in_code_keeps_the_code(product, web):
    text = (
        "See [the docs](https://a.example/d).\n\n```\n"
        + "handlers[name](event)\n" * 50
        + "```\n\n[End](https://a.example/e)"
    )
    web.on("pages", httpx.Response(200, text=text, headers={"content-type": "text/markdown"}))
    joined, offset = "", 0
    while offset is not None:
        part = await product.json("scrape", url="https://a.example/", inline_links=False, max_chars=300, offset=offset)
        joined, offset = joined + part["content"], part["next_offset"]
    assert joined == re.sub(r"\[([^\]]+)\]\(https\S+\)", r"\1", text)


async def test_links_are_labelled_content_first_and_all_reachable(product, web):
    links = "".join(f"<p>See <a href='/page/{n}'>topic {n}</a> for more on it.</p>" for n in range(700))
    web.on("pages", f"<html><body><nav><a href='/sponsor'>Sponsor</a></nav><main><h1>Index</h1>{links}</main></html>")
    found, labels, more = [], {}, ["0"]
    while more:
        page = await product.json("scrape", url="https://a.example/", include_links=True, links_offset=more[0])
        found, labels = found + page["links"], labels | page["link_labels"]
        more = re.findall(r"links_offset=(\d+)", notes(page))
        assert ("content" in page) == (len(found) == len(page["links"]))
    assert [labels[url] for url in found] == [*(f"topic {n}" for n in range(700)), "Sponsor"]


async def test_several_pages_share_the_reply_and_one_failure_costs_only_itself(product, web):
    web.on("pages", article("Short", "The moon causes tides."))
    web.on("gone.example", html("", 404))
    addresses = [URL, "https://gone.example/", "https://a.example/"]
    for arguments in ({"urls": addresses}, {"url": addresses}, {"url": ", ".join(addresses)}):
        long, gone, short = (await product.json("scrape", **arguments))["pages"]
        assert gone == {"url": addresses[1], "error": "the site answered HTTP 404 Not Found"}
        assert short["next_offset"] is None and 18_000 < long["next_offset"] <= 20_000 - short["total_chars"]


async def test_questions_are_ranked_across_all_the_pages(product, web):
    web.on("pages", article("Short", "The moon causes tides."))
    arguments = {"urls": [URL, "https://a.example/"], "questions": "What causes tides?", "max_passages": 1}
    manual, short = (await product.json("scrape", **arguments))["pages"]
    assert manual["answers"][0]["passages"] == [] and "moon" in short["answers"][0]["passages"][0]["text"]


@pytest.mark.parametrize("pages", ["0", "9-3", "1,2", "first"])
async def test_pdf_pages_that_make_no_range_are_refused(product, pages):
    assert (await product.error("scrape", url=URL, pdf_pages=pages)).startswith("pdf_pages: ")


async def test_rag_pages_to_every_chunk_with_the_most_relevant_first(start, web):
    paragraphs = [f"Paragraph {n} goes on about very little. " * 12 for n in range(300)]
    web.on("pages", article("Long", *paragraphs, "The moon causes tides."))
    product = start("serper")
    replies, offset = [], 0
    while offset is not None:
        replies.append(json.loads(await product.text("search_rag_context", query="moon tides", read=1, offset=offset)))
        offset = replies[-1]["next_offset"]
    indexes = sorted(chunk["chunk_index"] for reply in replies for chunk in reply["chunks"])
    assert len(replies) > 2 and indexes == list(range(len(indexes)))
    assert any("moon causes" in chunk["text"] for chunk in replies[0]["chunks"])
    assert len((await product.runtime.search_rag_context("moon tides", read=1)).chunks) == len(indexes)


async def test_a_number_nests_a_section_whose_heading_has_its_parents_level(product, web):
    titles = ["3.1 Quoting", "3.1.1 Escapes", "3.1.2 Quotes", "3.10 Comments"]
    web.on("manual.example", article("Shell", *(f"<h2>{title}</h2><p>On {title[4:]}.</p>" for title in titles)))
    content = (await product.json("scrape", url=URL, section="3.1"))["content"]
    assert "Escapes" in content and "Quotes" in content and "Comments" not in content
    assert "Quotes" not in (await product.json("scrape", url=URL, section="3.1.1"))["content"]
    outline = (await product.json("scrape", url=URL, outline=True))["outline"]
    assert [entry["level"] for entry in outline[-4:]] == [2, 3, 3, 2]


async def test_a_term_names_its_own_entry_and_not_an_example_that_uses_it(product, web):
    entries = "<dt>git log --follow a.c</dt><dd>An example.</dd><dt>-f, --follow</dt><dd>Goes past renames.</dd>"
    web.on("manual.example", article("Log", f"<dl>{entries}</dl>"))
    content = (await product.json("scrape", url=URL, section="--follow"))["content"]
    assert "past renames" in content and "example" not in content


async def test_a_misspelt_term_is_answered_with_the_closest(product):
    assert "'os.makedirs'" in await product.error("scrape", url=URL, section="makedir")


async def test_a_match_does_not_pass_for_whole_when_it_is_cut_after_an_abbreviation(product, web):
    web.on("manual.example", article("Log", "The needle has limits, i.e. " + "it cannot go on and on " * 40))
    (match,) = (await product.json("scrape", url=URL, find="needle"))["matches"]
    assert "cannot" in match["passages"][0]["text"] and match["passages"][0]["text"].endswith("…")


async def test_the_footer_names_what_the_next_part_must_repeat(product):
    assert (await product.text("scrape", url=URL, section="3.5", max_chars=40)).endswith(" and the same section")
    assert (await product.text("scrape", url=URL, max_chars=40))[-1].isdigit()


async def test_questions_and_find_keep_to_the_section_that_is_named(product):
    whole = (await product.json("scrape", url=URL, max_chars=40_000))["content"]
    page = await product.json("scrape", url=URL, section="4", questions="Which examples?", find="examples.")
    (match,) = page["matches"]
    passages = page["answers"][0]["passages"] + match["passages"]
    assert match["count"] == 1 and page["notes"] == [] and page["total_chars"] == len(whole)
    assert not any("first examples" in passage["text"] for passage in passages)
    for best in (passages[0], passages[-1]):
        assert "second examples" in best["text"] and best["link"] == f"{URL}#ex2"
        assert best["offset"] >= whole.rindex("### Examples")
    assert '"status" is not in that section' in await product.text("scrape", url=URL, section="4", find="status")


@pytest.mark.parametrize(("name", "count"), [("Examples", 2), ("Tides", 0)])
async def test_find_searches_the_whole_page_when_the_section_is_not_one_place(product, name, count):
    page = await product.json("scrape", url=URL, section=name, find="examples.")
    assert page["matches"][0]["count"] == 2
    assert page["notes"] == [f"section names {count} places, so the whole page was searched"]


async def test_what_is_not_found_in_part_of_a_pdf_is_not_said_to_be_missing_from_all_of_it(start, web):
    body = pdf("The tide follows the moon.", "Boats wait in the harbour.")
    web.on("manual.example", httpx.Response(200, content=body, headers={"content-type": "application/pdf"}))
    product = start()
    assert "is not in the pages that were read" in await product.text("scrape", url=URL, pdf_pages=1, find="Boats")
    assert "of the PDF's 2" in await product.error("scrape", url=URL, pdf_pages=1, section="Boats")
    assert "is not on the page" in await product.text("scrape", url=URL, find="Ships")


async def test_pdf_pages_on_another_kind_of_page_gets_a_note(product):
    assert "pdf_pages applies only to a PDF" in notes(await product.json("scrape", url=URL, pdf_pages=2))
