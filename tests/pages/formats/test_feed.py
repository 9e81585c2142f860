import builtins

import pytest

from searchport.pages.formats.source import Supervision
from searchport.pages.formats.table import extract

URL = "https://courier.example/feed"
RSS = """<?xml version="1.0" encoding="{}"?>
<rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/"><channel><title>Café news</title>
<item><title>Tide &amp; time</title><link>/s/1</link><pubDate>Mon, 02 Mar 2026 23:00:00 -0500</pubDate>
<description>The pier</description>
<content:encoded><![CDATA[<p>The pier is <a href="/open">open</a>.</p><h1>Fares</h1><p>Low.</p>]]></content:encoded>
</item><item><title>Podcast</title><enclosure url="https://courier.example/a.mp3" type="audio/mpeg"/></item>
</channel></rss>"""
MARKDOWN = """# Café news

## [Tide & time](https://courier.example/s/1)

2026-03-03 04:00 UTC

The pier is [open](https://courier.example/open).

### Fares

Low.

## Podcast

[Attachment](https://courier.example/a.mp3)"""


@pytest.mark.parametrize("encoding", ["utf-8", "iso-8859-1", "utf-16"])
@pytest.mark.parametrize("content_type", ["application/rss+xml", "text/xml", "text/html", ""])
def test_a_feed_gives_each_entry_with_its_address_time_and_text(content_type, encoding):
    page = extract(RSS.format(encoding).encode(encoding), content_type, URL)
    assert (page.title, page.markdown, page.notes) == ("Café news", MARKDOWN, ())
    assert page.link_labels["https://courier.example/s/1"] == "Tide & time"


def test_plain_text_in_an_atom_feed_stays_text():
    body = b"""<feed xmlns="http://www.w3.org/2005/Atom"><title>Log</title><updated>2026-01-02T03:04:05Z</updated>
    <entry><title>a &lt;b&gt; c</title><author><name>Ada</name></author><summary># ls</summary></entry></feed>"""
    page = extract(body, "application/atom+xml", URL)
    assert page.markdown == "# Log\n\n## a <b> c\n\nAda\n\n\\# ls"
    assert page.metadata.modified == "2026-01-02"


def test_a_feed_that_is_cut_short_gives_its_entries_and_a_note():
    page = extract(RSS.format("utf-8").partition("<item><title>Podcast")[0].encode(), "text/xml", URL)
    assert "Tide & time" in page.markdown
    assert page.notes == ("The feed is damaged, so entries may be missing.",)


def test_a_feed_makes_the_reader_open_no_file(tmp_path, monkeypatch):
    secret = tmp_path / "secret.txt"
    secret.write_text("canary")
    body = f'<!DOCTYPE rss [<!ENTITY e SYSTEM "{secret.as_uri()}">]><rss><channel><item><title>&e;</title></item>'
    extract(RSS.format("utf-8").encode(), "text/xml", URL)
    monkeypatch.setattr(builtins, "open", lambda *args, **kwargs: pytest.fail(f"opened {args[0]!r}"))
    assert "canary" not in extract(f"{body}</channel></rss>".encode(), "application/rss+xml", URL).markdown
    assert extract(str(secret).encode(), "application/rss+xml", URL).markdown == str(secret)
    assert extract(RSS.format("utf-8").encode(), "text/xml", URL).markdown == MARKDOWN


def numbered_feed(count):
    entries = "".join(f"<item><title>Tide {number}</title></item>" for number in range(1, count + 1))
    return f"<rss><channel>{entries}<title>Tides</title></channel></rss>".encode()


@pytest.mark.parametrize("count", [5000, 5001, 50_000])
def test_a_feed_is_read_to_entry_5000_and_says_when_there_were_more(count):
    page = extract(numbered_feed(count), "", "https://a.example/feed")
    assert page.title == "Tides" and page.markdown.endswith("Tide 5000")
    assert (f"first 5,000 of the feed's {count:,} entries" in " ".join(page.notes)) == (count > 5000)


def test_a_feed_that_runs_out_of_time_gives_the_entries_read_so_far():
    page = extract(numbered_feed(3), "", "https://a.example/feed", supervision=Supervision(stop_at=0))
    assert page.markdown.endswith("Tide 1") and "first 1 of the feed's 3 entries" in page.notes[0]


def test_a_reference_to_no_character_does_not_fail_the_feed():
    body = b"<rss><channel><item><title>Hi &#55357;&#56832; &#99999999999; &#xE9;</title></item></channel></rss>"
    assert extract(body, "", "https://example.com/feed").markdown == "## Hi \U0001f600 \ufffd é"
