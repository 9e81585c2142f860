import base64
import gettext
import inspect
import json
import random
from pathlib import Path

import pytest

from searchport.passages.tokens import estimate_tokens
from tests.support import tokens

RANDOM = random.Random(1)
SAMPLES = {
    "prose": inspect.getdoc(json)[:1500],
    "code": inspect.getsource(json.decoder)[-2500:],
    "table": "\n".join(f"| {RANDOM.randrange(10**5)} | {RANDOM.random():.3f} | North |" for _ in range(30)),
    "urls": "\n".join(f"https://www.site{n}.example/2026/03/otters-return-to-the-river?id={n**5}" for n in range(20)),
    "base64": base64.b64encode(RANDOM.randbytes(600)).decode(),
    "emoji": " ".join(chr(RANDOM.randrange(0x1F600, 0x1F640)) + " good" for _ in range(100)),
}
LANGUAGES = ["de", "fi", "pl", "tr", "vi", "ru", "uk", "el", "ar", "he", "hi", "th", "zh_CN", "zh_TW", "ja", "ko"]


def ratios(samples):
    counts = tokens.count(samples.values())
    return {name: count / estimate_tokens(text) for (name, text), count in zip(samples.items(), counts, strict=True)}


def translated(language):
    """The longer messages of the programs on this machine."""
    messages = []
    for path in sorted(Path("/usr/share/locale", language).glob("LC_MESSAGES/[a-h]*.mo")):
        with path.open("rb") as file:
            catalog = gettext.GNUTranslations(file)._catalog
        messages += [text for english, text in catalog.items() if english and len(text) > 25 and "%" not in text]
    return " ".join(" ".join(messages[::3]).split())[:2000]


@pytest.mark.toolchain
def test_the_estimate_is_close_for_prose_code_tables_and_addresses():
    assert {name: ratio for name, ratio in ratios(SAMPLES).items() if not 0.7 <= ratio <= 1.1} == {}


@pytest.mark.toolchain
def test_the_estimate_is_close_in_any_script():
    samples = {language: text for language in LANGUAGES if len(text := translated(language)) > 500}
    if not samples:
        pytest.skip("needs the translations in /usr/share/locale")
    assert {name: ratio for name, ratio in ratios(samples).items() if not 0.7 <= ratio <= 1.1} == {}


def test_nothing_costs_nothing_and_any_character_costs_something():
    assert estimate_tokens("") == 0
    assert all(estimate_tokens(character * 40) > 0 for character in "a A1-\n\0\ud800𐐀")
