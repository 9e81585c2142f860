"""Turning a question into search queries when no model plans them."""

import math
import re
from collections.abc import Iterable

from searchport.passages.terms import terms_of
from searchport.providers.query import shortened
from searchport.util.text import one_line

MAX_QUERY_CHARS = 200
_MAX_QUERY_WORDS = 25
# Engines want every word to match, so a query made of key words must be shorter than a sentence may be.
_MAX_KEY_WORDS = 12
_MAX_BORROWED_WORDS = 4

# A full stop after a short word, as in "vs." or "U.S.", seldom ends a sentence.
_SENTENCE_END = re.compile(
    r"(?<=[?!;])\s+|(?:(?<=[^\s.]{4}\.)|(?<=[a-z]{3}\.))\s+(?=[^a-z])|(?<=[。？！；])|\s+\(?\d\)\s+"
)
_QUESTION_WORD = r"(?:how|what|why|which|when|where|who|whether)"
# Where a sentence goes on to ask something else: "What is X, and how does it work?"
_NEXT_QUESTION = re.compile(
    rf"(?:,? (?:and|but)(?: also)? (?={_QUESTION_WORD} )|, and (?=(?:is|are|does|do|can|should) )"
    r"|[,:] (?=(?:how|what|why|whether) )|,? including )",
    re.IGNORECASE,
)
_ASKS = re.compile(
    rf"[?？]$|^(?:please )?(?:{_QUESTION_WORD}|compare|explain|describe|find|list|research|focus|tell|give"
    r"|i(?:'d| would)? (?:want|need|like))\b",
    re.IGNORECASE,
)
_PREAMBLE = re.compile(
    r"^(?:(?:please|also|and|then|finally|(?:can|could|would) you|i(?:'d| would)? (?:want|need|like) to (?:know|learn)"
    r"|tell me(?: about)?|find out|research(?= the)|focus on"
    r"|(?:give me|write|i (?:need|want)) an? (?:\w+ )?(?:overview|summary|comparison|report) (?:of|on)),? )+",
    re.IGNORECASE,
)
_REFERS_BACK = re.compile(
    r"\b(?:it|its|they|them|their|these|those|he|she|his|her|each)\b|^(?:what|how) about\b|^\w+ (?:this|that)\b",
    re.IGNORECASE,
)
_LIST_ITEM = re.compile(r"^[ \t]*+(?:[-*•]|\d{1,2}[.)])[ \t]+(.+)", re.MULTILINE)
_LIST_PREAMBLE = re.compile(r"^(?:please )?research\b|\bfollowing\b", re.IGNORECASE)
_WORD = re.compile(r"[^\s`,;:!?()\[\]\"“”，、。？！；：]+")
_WEEKDAY = re.compile(r"(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day")
_VERSION = re.compile(r"v?\d+(?:\.\d+)+")
_CONTRACTION = re.compile(r"(?:['’](?:m|d|s|re|ve|ll)|n['’]t)$")
# Words that address the researcher, and say nothing of the subject.
_FILLER = frozenset(
    terms_of(
        "hello hi thanks thank please kindly summarise summarize summary compare comparison explain describe read "
        "review tell give show write say want need like know understand wonder thorough detailed brief briefly "
        "answer cite sources page pages article articles link links also really very just both each other between "
        "differences two three main key points am im we our us so but than then not no some any all he she his her "
        "them more most pros cons"
    )
)


def as_query(text: str) -> str:
    """One line within every provider's limits."""
    return shortened(one_line(text), MAX_QUERY_CHARS, _MAX_QUERY_WORDS)[0]


def query_key(query: str) -> str:
    """The same text for two queries that differ only in letter case or their last mark."""
    return query.casefold().strip("?. ")


def new_queries(queries: Iterable[str], used: Iterable[str] = ()) -> list[str]:
    """The queries that repeat neither each other nor one that has been used."""
    seen = set(map(query_key, used))
    kept = []
    for query in queries:
        if query_key(query) not in seen and any(map(str.isalnum, query)):
            seen.add(query_key(query))
            kept.append(query)
    return kept


def key_words(text: str) -> list[str]:
    """The words that say what a text is about, as written and each once."""
    words: dict[str, str] = {}
    shouted = text.isupper() and " " in text
    for match in _WORD.finditer(text):
        word = match[0].rstrip(".")
        # "US" and "IT" are no pronouns.
        is_acronym = len(word) > 1 and word.isupper() and not shouted
        if is_acronym or not _FILLER.issuperset(terms_of(_CONTRACTION.sub("", word))):
            words.setdefault(word.casefold(), word)
    return list(words.values())


def list_items(text: str) -> list[str]:
    """The lines of a bulleted or numbered list, without their markers."""
    return _LIST_ITEM.findall(text)


def from_question(question: str, earlier_question: str = "") -> list[str]:
    """Each thing that the question asks, in a list or in sentences, as a query that stands by itself."""
    items = [one_line(item) for item in list_items(question) if key_words(item)]
    lead_in = one_line(_LIST_ITEM.sub("", question))
    # Beside a question mark, a list is more often background, such as the asker's equipment.
    if len(items) < 2 or "?" in lead_in:
        return _from_sentences(one_line(_LIST_ITEM.sub(r"\1", question)), earlier_question)
    subject = _subject(f"{earlier_question} {_LIST_PREAMBLE.sub('', lead_in)}")
    return new_queries(query for item in items for query in _whole_queries(item, subject))


def _from_sentences(question: str, earlier_question: str) -> list[str]:
    """The question if it is short, then each of its clauses that asks something."""
    sentences = [sentence.strip() for sentence in _SENTENCE_END.split(question) if key_words(sentence)]
    asking = [sentence for sentence in sentences if _ASKS.search(sentence)] or sentences
    background = " ".join(sentence for sentence in sentences if sentence not in asking)

    parts = []
    # What a pronoun in the next clause would stand for.
    subject = _subject(earlier_question or background)
    for sentence in asking:
        clauses = [_PREAMBLE.sub("", clause).rstrip(",;") for clause in _NEXT_QUESTION.split(sentence)]
        for position, clause in enumerate(filter(key_words, clauses)):
            continues_a_sentence = position > 0 and not _names(clause)
            if subject and (earlier_question or continues_a_sentence or _needs_a_subject(clause)):
                parts += _whole_queries(clause, subject)
                continue
            borrowed = [] if _names(clause) else _names(background)[:_MAX_BORROWED_WORDS]
            parts += _whole_queries(clause, borrowed)
            subject = _subject(" ".join([*borrowed, clause]))

    if earlier_question or not _fits(question):
        return new_queries(parts)
    if len(parts) <= 1:
        return [question]
    return new_queries([question, *parts])


def on_topic(suggestions: Iterable[str], question: str) -> list[str]:
    """Those of an engine's suggestions that are at least half made of the question's words."""
    wanted = set(terms_of(question))
    kept = []
    for suggestion in suggestions:
        terms = set(terms_of(suggestion))
        if terms and 2 * len(terms & wanted) >= len(terms) and _fits(suggestion):
            kept.append(suggestion)
    return kept


def _fits(text: str) -> bool:
    return as_query(text) == text


def _whole_queries(clause: str, borrowed: list[str]) -> list[str]:
    """The clause, led by the borrowed words that it lacks. One that is too long becomes queries of its key words."""
    present = set(terms_of(clause))
    lacking = [word for word in borrowed if not present.issuperset(terms_of(word))]
    query = " ".join([*lacking, clause])
    if _fits(query):
        return [query]

    words = key_words(query)
    # Each query has the names, or failing those the first key words, and its own stretch of the rest.
    names = (_names(query) or words)[:_MAX_BORROWED_WORDS]
    others = [word for word in words if word not in names]
    count = max(1, math.ceil(len(others) / (_MAX_KEY_WORDS - len(names))))
    size = max(1, math.ceil(len(others) / count))
    groups = [{*names, *others[index * size : (index + 1) * size]} for index in range(count)]
    return [as_query(" ".join(word for word in words if word in group)) for group in groups]


def _needs_a_subject(clause: str) -> bool:
    return bool(_REFERS_BACK.search(clause)) or len(terms_of(clause)) < 2


def _subject(text: str) -> list[str]:
    """A few words for what the text is about: its names, then its longest words, which tend to be the rarest."""
    words = key_words(text)
    names = _names(text)
    ranked = sorted(words, key=lambda word: (word not in names, -len(word)))
    return [word for word in words if word in ranked[:_MAX_BORROWED_WORDS]]


def _names(text: str) -> list[str]:
    """The key words with a capital that the start of a sentence does not explain, and versions such as 3.13."""
    openings = {sentence.split()[0].rstrip(",:") for sentence in _SENTENCE_END.split(text) if sentence.strip()}
    names = []
    for word in key_words(text):
        letters = word[1:] if word in openings else word
        is_capitalised = any(map(str.isupper, letters)) and not _WEEKDAY.fullmatch(word)
        if is_capitalised or _VERSION.fullmatch(word):
            names.append(word)
    return names
