import subprocess
import sys
from ipaddress import ip_address

import pytest
from hypothesis import given
from hypothesis import strategies as st

from searchport.errors import BadInput
from searchport.pages.fetch.guard import carries_secret, clean_url, is_public, system_resolver


@pytest.mark.parametrize(
    "typed",
    [
        "  https://example.com/a%20b\n",
        '"https://example.com/a b"',
        "“https://example.com/a b”",
        "`<https://example.com/a b>`",
        "[The [1] page](https://example.com/a%20b)",
        '[page](<https://example.com/a b> "Title")',
        "example.com/a b",
        "//example.com/a b",
        "example.com:443/a b",
        "HTTPS://EXAMPLE.COM./a b#part",
        "https:/example.com\\a b",
        "\ufeffhttps://ｅｘａｍｐｌｅ。com/a b\u200b",
    ],
)
def test_a_url_as_models_type_it_becomes_the_clean_one(typed):
    assert clean_url(typed) == "https://example.com/a%20b"


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("example.com", "https://example.com/"),
        ("localhost:8080", "https://localhost:8080/"),
        ("http://faß.example/中?q=é", "http://xn--fa-hia.example/%E4%B8%AD?q=%C3%A9"),
        ("[page](https://example.com/Go_(game))", "https://example.com/Go_(game)"),
        ("example.com/web/http://a.example//b?c=%2F", "https://example.com/web/http://a.example//b?c=%2F"),
        ("http://u:p@ss@[0:0::1]:81", "http://u:p%40ss@[::1]:81/"),
        ("http://a.example\\@b.example/", "http://a.example/@b.example/"),
        *((f"http://{host}", "http://127.0.0.1/") for host in ("2130706433", "0x7f.1", "0177.0.0.1", "127.1", "①②⑦.1")),
    ],
)
def test_a_url_has_one_spelling(typed, clean):
    assert clean_url(typed) == clean


@pytest.mark.parametrize(
    "typed",
    [
        *("file:///notes.txt", "ftp://example.com", "javascript:go()", "mailto:a@example.com", "me:hunter2@a.example"),
        *("", "https://", "/docs/page", "what is rust", "http://a..example", "http://[::1", "http://a.example:99999"),
        "https://example.com/" + "a" * 8000,
    ],
    ids=lambda typed: typed[:30],
)
def test_an_unusable_url_is_refused_by_name_and_not_echoed(typed):
    with pytest.raises(BadInput, match=r"^url ") as refusal:
        clean_url(typed)
    assert "hunter2" not in str(refusal.value)


@given(st.sampled_from(["", "http://", "http://a.example", "http://a.example/"]), st.text())
def test_cleaning_gives_plain_ascii_that_cleans_to_itself(start, rest):
    try:
        url = clean_url(start + rest)
    except BadInput:
        return
    assert all("!" <= character <= "~" for character in url)
    assert clean_url(url) == url


@pytest.mark.parametrize(
    "name", ["X-Amz-Signature", "X-Goog-Credential", "sig", "token", "access_token", "api_key", "apiKey", "%74oken"]
)
def test_a_signed_or_keyed_url_carries_a_secret(name):
    assert carries_secret(f"https://example.com/?a=1&{name}=abc")


def test_secrets_are_found_outside_the_query_too():
    assert carries_secret("https://me@example.com/")
    assert carries_secret("https://example.com/a;jsessionid=abc")
    assert carries_secret("https://example.com/?next=%2Fa%3Ftoken%3Dabc")


@pytest.mark.parametrize(
    "rest",
    [
        "",
        "@me/token",
        "?q=api+key&keywords=a&page=2",
        "?code=US",
        "?token=",
        "?design=a",
        "?sortKey=date&hockey=1",
        f"?srsltid={'a1' * 25}",
    ],
)
def test_an_ordinary_url_carries_none(rest):
    assert not carries_secret(f"https://example.com/{rest}")


NOT_PUBLIC = """
    0.0.0.0 10.0.0.1 100.64.0.1 127.0.0.1 169.254.1.1 172.16.0.1 192.0.0.100 192.168.0.1 198.18.0.1 224.0.1.1 240.0.0.1
    255.255.255.255 :: ::1 ::10.0.0.1 ::ffff:10.0.0.1 ::ffff:100.64.0.1 ::ffff:0:a00:1 64:ff9b::a00:1 64:ff9b:1::1
    2002:a00:1:: 2001:0:5db8:d822::1 2001:db8::1 fd00::1 fe80::1%eth0 fec0::1 ff0e::1
"""


@pytest.mark.parametrize("address", NOT_PUBLIC.split())
def test_an_internal_address_is_not_public_in_any_wrapping(address):
    assert not is_public(ip_address(address))


@pytest.mark.parametrize("address", ["93.184.216.34", "2606:2800::1", "::ffff:93.184.216.34", "64:ff9b::5db8:d822"])
def test_an_ordinary_address_is_public(address):
    assert is_public(ip_address(address))


@pytest.mark.real_time
async def test_the_system_resolver_gives_addresses():
    assert "127.0.0.1" in await system_resolver("localhost", 80)


def test_the_guard_loads_no_http_library():
    check = "import sys, searchport.pages.fetch.guard; sys.exit('httpx' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


@pytest.mark.parametrize(
    "rest",
    [
        f"?ex=1&hm={'a1' * 32}",
        "?md5=abc&expires=2000000000",
        "?token[access]=a",
        "?token2=a",
        "?sid=a",
        "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.abc",
    ],
)
def test_a_signature_is_known_by_its_shape_under_any_name(rest):
    assert carries_secret(f"https://example.com/{rest}")
