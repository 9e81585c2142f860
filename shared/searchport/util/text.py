"""Making outside text safe to show, and measuring it."""

import html
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable
from functools import cache
from itertools import accumulate

# For a character class: the scripts that put no spaces between words, which are kana and Chinese characters.
CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003134f"

_LINE_BREAK = re.compile("[\r\x0b\x0c\x85\u2028\u2029](?:(?<=\r)\n)?")

# Terminal controls, lone surrogates, and all that Unicode calls "default ignorable": zero-width characters,
# direction marks, fillers, variation selectors and tags. A model reads these, but a person does not see them.
_INVISIBLE = (
    "[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f"
    "\u202a-\u202e\u2060-\u206f\u3164\ud800-\udfff\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffb"
    "\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)
# Written out twice, since `re` scans for a leading character class much faster than for a leading repeat.
_INVISIBLE_RUN = re.compile(f"{_INVISIBLE}{_INVISIBLE}*")

_EMOJI = "[\xa9\xae\u203c\u2049\u2122\u2139\u2194-\u2bff\u3030\u303d\u3297\u3299\U0001f000-\U0001faff]"
# Arabic, Syriac, N'Ko, the scripts of India, Tibetan, Myanmar, Khmer and Mongolian.
_JOINING_SCRIPT = "[\u0600-\u0dff\u0f00-\u109f\u1780-\u18af\ufb50-\ufdff\ufe70-\ufefc]"
# England, Scotland and Wales, whose flags are a black flag and then a region's code in tag characters.
_FLAG_TAGS = "|".join("".join(chr(0xE0000 + ord(each)) for each in f"gb{code}\x7f") for code in ("eng", "sct", "wls"))
# The invisible characters that change how their visible neighbours look. None leaves room to spell anything.
_MEANINGFUL = (
    f"(?<={_EMOJI})\ufe0f?\u200d(?={_INVISIBLE}*+{_EMOJI})"  # joins two emoji into one
    f"|(?<=\U0001f3f4)(?:{_FLAG_TAGS})"
    f"|(?<={_EMOJI})[\ufe0e\ufe0f]"  # chooses between a symbol and its emoji
    f"|(?<=[0-9#*])\ufe0f(?={_INVISIBLE}*+\u20e3)"  # makes a keycap
    f"|(?<={_JOINING_SCRIPT})[\u200c\u200d]"  # joins letters or keeps them apart, as in Persian
    "|(?<=[\u1820-\u18aa])[\u180b-\u180f]"  # chooses the form of a Mongolian letter
)

# Whatever could be read as a tag of the frame in `util/untrusted.py`: an angle bracket, and then the tag's name with
# any spacing or punctuation. A letter from outside ASCII may be a look-alike, which `_escape_frame_tag` judges.
_BRACKETS = "<\u02c2\u1438\u2039\u2329\u276c\u276e\u27e8\u3008\ufe64\uff1c"
_FRAME_NAME = "untrustedpage"
_FIRST_WORD = len("untrusted")
_MIN_PLAIN_LETTERS = 4
_GAP = rf"(?:[^\w{_BRACKETS}]|_)*+"
_FRAME_LETTERS = [rf"{_GAP}([{letter}{letter.upper()}]|[^\W\x00-\x7f])" for letter in _FRAME_NAME]
_FRAME_TAG = rf"[{_BRACKETS}](?={''.join(_FRAME_LETTERS[:_FIRST_WORD])}(?:{''.join(_FRAME_LETTERS[_FIRST_WORD:])})?)"
_BRACKET = re.compile(f"[{_BRACKETS}]")

_HIGHLIGHT = re.compile(r"</?(?:strong|b|em|mark)>")
_WORD = rf"[{CJK}]{{1,2}}|[^\s{CJK}]+"


def safe(text: str) -> str:
    """Outside text with plain newlines, no terminal command, no invisible text and nothing like the frame's tags.

    Emoji and scripts such as Persian keep their joiners. Text that is already safe comes back unchanged.
    """
    text = printable(text)
    if _BRACKET.search(text):
        text = _compiled(_FRAME_TAG).sub(_escape_frame_tag, text)
    return text


def printable(text: str) -> str:
    """As `safe`, but for a whole reply, whose frames are our own and must stay."""
    text = _LINE_BREAK.sub("\n", text)
    return _INVISIBLE_RUN.sub(_meaningful_part, text)


def one_line(text: str) -> str:
    """Safe text with all its white space reduced to single spaces."""
    is_plain = text.isascii() and text.isprintable() and "<" not in text
    if not is_plain:
        text = safe(text)
    return " ".join(text.split())


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    """For a pattern that takes milliseconds to compile, and that most calls never need."""
    return re.compile(pattern)


def _meaningful_part(run: re.Match[str]) -> str:
    """What to keep of a run of invisible characters."""
    meaningful = _compiled(_MEANINGFUL).match(run.string, run.start())
    return meaningful[0] if meaningful else ""


def _escape_frame_tag(bracket: re.Match[str]) -> str:
    """The bracket, escaped if it does begin something like one of the frame's tags."""
    letters = [letter for letter in bracket.groups() if letter]
    # `Tainted<Untrusted>` is code, and must stay as it is. A closing tag needs only the first word to mislead.
    before_name = bracket.string[bracket.end() : bracket.start(1)]
    is_closing = any(slash in before_name for slash in "/\u2044\u2215\uff0f")
    if len(letters) < len(_FRAME_NAME) and not is_closing:
        return bracket[0]
    # Full-width, bold and accented letters reduce to plain ones. Ordinary Russian or Chinese words do not.
    plain = [unicodedata.normalize("NFKD", letter)[0].lower() for letter in letters]
    same = sum(found == wanted for found, wanted in zip(plain, _FRAME_NAME, strict=False))
    return "&lt;" if same >= _MIN_PLAIN_LETTERS else bracket[0]


def from_html(text: str) -> str:
    """A snippet without the highlight tags and entities that a provider added."""
    return html.unescape(_HIGHLIGHT.sub("", text))


def folded(name: str) -> str:
    """A name without its letter case and punctuation, so that its spellings compare equal."""
    return re.sub(r"[\W_]", "", name.lower())


def bare_id(typed: str) -> str:
    """One of our ids, without the quotes or full stop that it was copied with."""
    return typed.strip("`'\" .").lower()


def counted(number: int, noun: str) -> str:
    """As in "1 result" and "2 searches"."""
    if number == 1:
        return f"1 {noun}"
    ending = "es" if noun.endswith("ch") else "s"
    return f"{number} {noun}{ending}"


def clip(text: str, limit: int) -> str:
    """At most `limit` characters, ending at a word where one is near, and then in an ellipsis."""
    if len(text) <= limit:
        return text
    space = text.rfind(" ", limit * 3 // 4, limit)
    end = space if space > 0 else limit - 1
    return text[:end].rstrip(" ,;:.") + "…"


def word_count(text: str) -> int:
    """Words, where two Chinese or Japanese characters count as one."""
    if text.isascii():
        return len(text.split())
    return len(_compiled(_WORD).findall(text))


def _tenths_of_a_token(byte: int) -> int:
    """What a byte of UTF-8 costs. A character is charged to its first byte, which also tells its script.

    A script that tokenizers have seen little of costs up to a token a byte.
    """
    if byte < 0x80:
        # Words merge into few tokens. Digits, capitals and punctuation may each be one.
        return 3 if chr(byte).islower() or chr(byte) == " " else 10
    if byte < 0xC0:  # not a first byte
        return 0
    if byte < 0xDC:  # accented Latin, Greek, Cyrillic, Hebrew and Arabic
        return 10
    if byte <= 0xE0 or 0xE5 <= byte <= 0xE9:  # Syriac to Thai; the common Chinese characters
        return 20
    if 0xEB <= byte <= 0xED:  # Korean
        return 25
    if byte < 0xF0:
        return 30
    return 40


_WEIGHTS = bytes(map(_tenths_of_a_token, range(256)))
# Punctuation and kana share their first byte with rare characters, and cost half as much.
_COMMON_PREFIXES = (b"\xe2\x80", b"\xe3\x80", b"\xe3\x81", b"\xe3\x82", b"\xe3\x83", b"\xef\xbc")
_COMMON_DISCOUNT = 15


def tokens(text: str) -> int:
    """A deliberately high estimate of the text's tokens in any script, with no tokenizer to load."""
    data = text.encode(errors="replace")
    tenths = sum(data.translate(_WEIGHTS))
    if not text.isascii():
        tenths -= _COMMON_DISCOUNT * sum(data.count(prefix) for prefix in _COMMON_PREFIXES)
    return tenths // 10


def count_within(texts: Iterable[str], max_tokens: int) -> int:
    """How many of the leading texts stay within `max_tokens` together."""
    return sum(total <= max_tokens for total in accumulate(map(tokens, texts)))


def chars_within(text: str, max_tokens: int) -> int:
    """How many leading characters stay within `max_tokens`, as `tokens` counts them."""
    return bisect_right(range(len(text) + 1), max_tokens, key=lambda size: tokens(text[:size])) - 1
