"""Turning a question into search queries when no model plans them."""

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
_SENTENCE_END = re.compile(r"(?<=[?!;])\s+|(?<=[^\s.]{4}\.)\s+(?=[^a-z])|(?<=[。？！；])|\s+\(?\d\)\s+")
_QUESTION_WORD = r"(?:how|what|why|which|when|where|who|whether)"
# Where a sentence goes on to ask something else: "What is X, and how does it work?"
_NEXT_QUESTION = re.compile(
    rf"(?:,? (?:and|but)(?: also)? (?={_QUESTION_WORD} )|, and (?=(?:is|are|does|do|can|should) )"
    r"|, (?=(?:how|what|why|whether) ))",
    re.IGNORECASE,
)
_ASKS = re.compile(rf"[?？]$|^(?:{_QUESTION_WORD}|compare|explain|describe|find|list|research)\b", re.IGNORECASE)
_PREAMBLE = re.compile(
    r"^(?:(?:please|also|and|then|finally|(?:can|could|would) you|i(?:'d| would)? (?:want|need|like) to (?:know|learn)"
    r"|tell me(?: about)?|find out),? )+",
    re.IGNORECASE,
)
_PRONOUN = re.compile(r"\b(?:it|its|they|them|their|these|those|he|she|his|her)\b|^(?:what|how) about\b", re.IGNORECASE)
_WORD = re.compile(r"[^\s,;:!?()\[\]\"“”，、。？！；：]+")
_CONTRACTION = re.compile(r"(?:['’](?:m|d|s|re|ve|ll)|n['’]t)$")
# Words that address the researcher, and say nothing of the subject.
_FILLER = frozenset(
    terms_of(
        "hello hi thanks thank please kindly summarise summarize summary compare comparison explain describe read "
        "review tell give show write say want need like know understand wonder thorough detailed brief briefly "
        "answer cite sources page pages article articles link links also really very just both each other between "
        "differences two three main key points am im we our us so but than then not no some any all he she his her "
        "them more most"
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
    for match in _WORD.finditer(text):
        word = match[0].rstrip(".")
        if not _FILLER.issuperset(terms_of(_CONTRACTION.sub("", word))):
            words.setdefault(word.casefold(), word)
    return list(words.values())


def from_question(question: str, earlier_question: str = "") -> list[str]:
    """The question if it is short, then each thing that it asks, as a query that stands by itself."""
    sentences = [sentence.strip() for sentence in _SENTENCE_END.split(question) if key_words(sentence)]
    asking = [sentence for sentence in sentences if _ASKS.search(_PREAMBLE.sub("", sentence))]
    clauses = [clause for sentence in asking or sentences for clause in _NEXT_QUESTION.split(sentence)]
    clauses = [_PREAMBLE.sub("", clause).rstrip(",;") for clause in clauses if key_words(clause)]

    if earlier_question:
        subject = _subject(earlier_question)
        return new_queries(_with_words(_fitted(clause), subject) for clause in clauses or [question])

    queries = []
    if _fits(question):
        queries.append(question)
        if len(clauses) <= 1:
            return queries
    background = " ".join(sentence for sentence in sentences if sentence not in asking)
    for position, clause in enumerate(clauses):
        borrowed = []
        if _needs_a_subject(clause):
            borrowed = _subject(clauses[0] if position > 0 else background)
        elif not _names(clause):
            borrowed = _names(background)[:_MAX_BORROWED_WORDS]
        queries.append(_with_words(_fitted(clause), borrowed))
    return new_queries(queries)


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


def _fitted(clause: str) -> str:
    """The clause whole, or if it is too long its key words, with its names and numbers kept first."""
    if _fits(clause):
        return clause
    words = key_words(clause)
    names = _names(clause)
    kept = sorted(words, key=lambda word: word not in names)[:_MAX_KEY_WORDS]
    return " ".join(word for word in words if word in kept)


def _needs_a_subject(clause: str) -> bool:
    return (bool(_PRONOUN.search(clause)) and not _names(clause)) or len(terms_of(clause)) < 2


def _subject(text: str) -> list[str]:
    """A few words for what the text is about: its names, and then its first key words."""
    words = key_words(text)
    names = _names(text)
    kept = sorted(words, key=lambda word: word not in names)[:_MAX_BORROWED_WORDS]
    return [word for word in words if word in kept]


def _names(text: str) -> list[str]:
    """The key words that have a digit, or a capital that the start of a sentence does not explain."""
    openings = {sentence.split()[0].rstrip(",:") for sentence in _SENTENCE_END.split(text) if sentence.strip()}
    names = []
    for word in key_words(text):
        letters = word[1:] if word in openings else word
        if any(letter.isupper() or letter.isdigit() for letter in letters):
            names.append(word)
    return names


def _with_words(query: str, words: list[str]) -> str:
    """The query, led by those of the words that it lacks."""
    present = set(terms_of(query))
    lacking = [word for word in words if not present.issuperset(terms_of(word))]
    whole = " ".join([*lacking, query])
    return as_query(_fitted(whole))
