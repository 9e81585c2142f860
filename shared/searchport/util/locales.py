"""Countries and languages as people and models write them, reduced to one code each."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache

# Names in common use that ISO 3166 does not list.
_COUNTRY_NAMES = {
    "GB": "uk, britain, great britain, england, scotland, wales, northern ireland",
    "US": "america",
    "KR": "korea",
    "RU": "russia",
    "TR": "turkey",
    "AE": "uae",
    "NL": "holland",
    "DE": "deutschland",
    "ES": "espana",
    "BR": "brasil",
    "CN": "中国",
    "JP": "日本",
    "CI": "ivory coast",
    "CD": "drc, dr congo, democratic republic of the congo",
    "MO": "macau",
    "MM": "burma",
    "BN": "brunei",
    "PS": "palestine",
    "CV": "cape verde",
    "SZ": "swaziland",
    "VA": "vatican, vatican city",
    "XK": "xk, kosovo",
}
_LANGUAGE_NAMES = {
    "zh": "cn, chi, mandarin, simplified chinese, chinese simplified, 中文",
    "zh-TW": "traditional chinese, chinese traditional",
    "ja": "jp, 日本語",
    "he": "iw",
    "el": "greek",
    "fa": "farsi",
    "ms": "malay",
    "sw": "swahili",
    "ne": "nepali",
    "pa": "punjabi",
    "tl": "fil, filipino",
    "de": "deutsch",
    "es": "espanol",
    "fr": "francais",
    "pt-BR": "brazilian portuguese",
}
# A language, then perhaps a script, a region and an encoding, as in zh-hant-tw or en_us.utf-8.
_LOCALE = re.compile(r"([a-z]{2,3})(?:[-_]([a-z]{4}))?(?:[-_]([a-z]{2}|\d{3}))?(?:\.[\w-]+)?")


def _fold(name: str) -> str:
    """The name without its case, accents, punctuation and article, so that its spellings compare equal."""
    letters = unicodedata.normalize("NFKD", name.casefold().strip().removeprefix("the "))
    return "".join(filter(str.isalnum, letters))


def _by_name(names: dict[str, str]) -> dict[str, str]:
    """Each code under every one of its folded names."""
    return {_fold(name): code for code, listed in names.items() for name in listed.split(", ")}


@cache
def _countries() -> dict[str, str]:
    import pycountry

    listed = {
        _fold(name): country.alpha_2
        for country in pycountry.countries
        for field, name in country
        if field not in ("flag", "numeric")
    }
    return listed | _by_name(_COUNTRY_NAMES)


def country_code(text: str) -> str:
    """The ISO 3166 code for a code, a name or a locale such as en-GB."""
    locale = _LOCALE.fullmatch(text.strip().lower())
    if locale and locale[3]:
        text = locale[3]
    code = _countries().get(_fold(text))
    if not code:
        raise ValueError("not a country; use a code such as US or a name such as Germany")
    return code


def country_name(code: str) -> str:
    """The everyday English name."""
    import pycountry

    # Kosovo's is the one code that we accept and ISO does not list.
    fields = dict(pycountry.countries.get(alpha_2=code) or {"name": "Kosovo"})
    return str(fields.get("common_name") or fields["name"])


@dataclass(frozen=True)
class Language:
    """An ISO 639-1 code, with a region where one was given."""

    code: str
    # A country code, or a UN area such as 419. Chinese in traditional script always has one.
    region: str | None = None

    @property
    def traditional(self) -> bool:
        return self.code == "zh" and self.region in ("TW", "HK", "MO")

    def __str__(self) -> str:
        return f"{self.code}-{self.region}" if self.region else self.code


@lru_cache(maxsize=256)
def language(text: str) -> Language:
    """The language for an ISO 639 code, an English name or a locale such as zh-Hant or en_US."""
    text = _by_name(_LANGUAGE_NAMES).get(_fold(text), text).strip().lower()
    locale = _LOCALE.fullmatch(text)
    if not locale:
        return Language(_language_code(text))
    name, script, region = locale.groups()
    code = _language_code(name)
    if code == "zh" and script:
        # Providers tell the scripts apart only by region, so the script wins where the two disagree.
        traditional = script == "hant"
        if traditional != Language(code, (region or "").upper()).traditional:
            region = "tw" if traditional else "cn"
    if region and not region.isdigit():
        region = country_code(region)
    return Language(code, region)


def _language_code(name: str) -> str:
    import pycountry

    field = {2: "alpha_2", 3: "alpha_3"}.get(len(name), "name")
    code = getattr(pycountry.languages.get(**{field: name}), "alpha_2", None)
    if not code:
        raise ValueError("not a language; use a code such as en or zh-TW, or a name such as German")
    return str(code)
