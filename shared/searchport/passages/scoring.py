"""How likely each unit is to hold the answer: by its words, and by what is known of where answers stand."""

from collections import defaultdict
from collections.abc import Iterable
from heapq import nlargest, nsmallest
from math import fsum, log

from searchport.passages.answer_kinds import AnswerKind, is_claim
from searchport.passages.bm25 import WordMatch
from searchport.passages.entries import entry_match
from searchport.passages.pool import Pool, Scores
from searchport.passages.recency import staleness
from searchport.passages.terms import Question, terms_of
from searchport.passages.units import Wrapper

# What each signal adds to a unit's score, which is roughly the logarithm of its odds of holding the answer. Most of
# these come from a logistic fit to the tuning half of the evidence benchmark.
WEIGHTS = {
    "relevance": 2.7,  # its match with the question, as a share of the best unit's
    "relevance_before": 0.2,  # the same for its neighbours
    "relevance_after": 0.3,
    "answers_lead_in": 0.6,  # the relevance of the unit before, if that ends in a colon or a question mark
    "coverage": 1.8,  # the share of the question that is in it or its neighbours
    "paragraph": 0.7,  # the best relevance in the rest of its paragraph
    "beyond_title": 0.8,  # the share of the question that it has and its page's title lacks
    "best_in_source": -1.3,  # the best relevance in its source: each page words the answer in its own way
    "behind_in_reference": -1.2,  # how far it is behind that best, in a page of many sections or entries
    "best_in_entry": 1.0,  # the best relevance in the entry that it opens, which says what the rest is about
    "row_relevance": 1.1,  # its relevance again if it is a table's row, which has few words to match
    "no_own_words": -0.9,  # it has none of the question's words, though its headings may
    "search_rank": 1.8,
    "staleness": -3.5,  # how far its source's date is behind the newest
    "near_the_top": 0.3,
    "depth": -0.38,  # the logarithm of how many units of prose come before it
    "opens_section": 0.5,
    "in_snippet": 0.9,  # how much of the search engine's snippet was taken from it
    "is_loose": -0.5,  # a snippet is cut short, so the page's own words are better
    "is_featured": 6.0,
    "has_answer_kind": 1.3,  # it has a date, a number or a name, and the question asks for one
    "candidates": 0.4,  # the logarithm of how many such things it has
    "agreement": 0.35,  # other relevant units have one of them too
    "is_question": -0.9,
    "length": 0.4,  # the logarithm of its length
    "entry": 4.6,  # it is in the entry of a term that the question names
    "links": -1.5,  # it is mostly links
}
# The evidence for a claim is a few sentences that may stand anywhere, so their place says less.
_FOR_A_CLAIM = {"paragraph": 0.0, "near_the_top": 0.0, "depth": -0.15}
# Only so many of the most relevant units are scored, with their neighbours and the start of each text.
_SHORTLIST = 300
# Past this many units, a place further down a page is no less likely.
_DEEPEST = 100
# A page with so many sections and entries counts wholly as a reference, and one with fewer in part.
_PLACES_IN_A_REFERENCE = 30
_STUB_WORDS = 3
_SNIPPET_CHARS = 320
_STRETCH_CHARS = 10
# The most relevant units, among which a name, date or number that recurs is likelier to be the answer.
_VOTERS = 12
# A term's own entry gains this many times the best word score, which puts it above every mention.
_ENTRY_BONUS = 2
# A unit's links count fully against it when they are this few words apart, as in a table of contents.
_WORDS_A_LINK = 5


def passage_scores(pool: Pool, question: Question, words: WordMatch, relevance: Scores) -> Scores:
    """For passages long enough to be judged by their own words. A term's own entry comes before its mentions."""
    best = max(relevance.values(), default=0.0)
    scores = dict(relevance)
    for position in nlargest(_SHORTLIST, relevance, key=relevance.__getitem__):
        unit = pool.units[position]
        scores[position] *= 1 - _link_share(unit.links, unit.words) ** 2 / 2
        if unit.defines:
            scores[position] += _ENTRY_BONUS * best * entry_match(unit, question, words.weights)
    return scores


def unit_scores(pool: Pool, question: Question, words: WordMatch, relevance: Scores) -> Scores:
    """For small units, which are also judged by what stands around them. A source with nothing relevant gets none."""
    signals = Signals(pool, question, words, relevance)
    weights = WEIGHTS | _FOR_A_CLAIM if is_claim(question.text) else WEIGHTS
    return {
        position: sum(weights[name] * value for name, value in signals.of(position).items())
        for position in signals.shortlist()
    }


class Signals:
    """The evidence about each unit of a pool, for one question. Most signals run from 0 to 1."""

    def __init__(self, pool: Pool, question: Question, words: WordMatch, relevance: Scores) -> None:
        self._pool = pool
        self._question = question
        self._words = words
        self._total_weight = sum(words.weights.values()) or 1.0
        best = max(relevance.values(), default=0.0) or 1.0
        self._relevance = {position: score / best for position, score in relevance.items()}
        self._most_relevant = nlargest(_SHORTLIST, relevance, key=relevance.__getitem__)
        self._kind = AnswerKind.of(question.text)
        self._is_about_code = any("_" in symbol or symbol.startswith("-") for symbol in question.symbols)
        self._voters = self._most_relevant[:_VOTERS]
        self._votes: dict[str, float] = defaultdict(float)
        for position in self._voters:
            for candidate in self._kind.candidates(pool.units[position].text):
                self._votes[candidate] += self._relevance[position] ** 2
        self._most_votes = max(self._votes.values(), default=0.0) or 1.0
        self._snippets = [_stretches(" ".join(source.loose)) for source in pool.sources]
        self._entries = self._entry_matches()
        self._staleness = staleness(question.text, pool.sources)
        self._title_terms = [set(terms_of(source.title)) for source in pool.sources]
        self._best_in_source: dict[int, float] = defaultdict(float)
        self._best_in_entry: dict[tuple[int, Wrapper], float] = defaultdict(float)
        for position, relevance_share in self._relevance.items():
            source = pool.texts[position].source
            self._best_in_source[source] = max(self._best_in_source[source], relevance_share)
            if term := pool.units[position].term:
                self._best_in_entry[source, term] = max(self._best_in_entry[source, term], relevance_share)

    def shortlist(self) -> list[int]:
        pool = self._pool
        relevant_sources = {pool.texts[position].source for position in self._relevance}
        positions = {near for position in self._most_relevant for near in (position, *pool.neighbours(position))}
        others = [position for position, text in enumerate(pool.texts) if text.source in relevant_sources]
        positions.update(nsmallest(_SHORTLIST, others, key=lambda position: pool.units[position].number))
        positions.update(position for position, text in enumerate(pool.texts) if text.is_featured)
        return sorted(position for position in positions | self._entries.keys() if not self._is_stub(position))

    def of(self, position: int) -> dict[str, float]:
        unit = self._pool.units[position]
        return {
            **self._of_words(position),
            **self._of_structure(position),
            **self._of_place(position),
            **self._of_answers(position),
            "is_question": unit.text.endswith(("?", "？")),
            "length": log(min(unit.words, 75) / 35),
            "entry": self._entries.get(position, 0.0),
            "links": _link_share(unit.links, unit.words) ** 2,
        }

    def _is_stub(self, position: int) -> bool:
        """Whether a unit only introduces something, as "See also" does, and has none of the question's words."""
        unit = self._pool.units[position]
        if unit.words > _STUB_WORDS or self._pool.texts[position].is_loose:
            return False
        if not unit.text.strip("> \n"):
            # The blank line of a quotation.
            return True
        introduces = unit.text.endswith((":", "：")) or unit.text in unit.defines.split("\n")
        return introduces and set(self._question.terms).isdisjoint(terms_of(unit.text))

    def _of_words(self, position: int) -> dict[str, float]:
        relevance = self._relevance
        neighbours = self._pool.neighbours(position)
        before = relevance.get(position - 1, 0.0) if position - 1 in neighbours else 0.0
        after = relevance.get(position + 1, 0.0) if position + 1 in neighbours else 0.0
        is_led_into = self._pool.units[position - 1].text.endswith((":", "：", "?", "？"))
        covered = {term for near in (position, *neighbours) for term in self._words.terms.get(near, ())}
        source = self._pool.texts[position].source
        beyond_title = (term for term in self._words.terms.get(position, ()) if term not in self._title_terms[source])
        return {
            "relevance": relevance.get(position, 0.0),
            "relevance_before": before,
            "relevance_after": after,
            "answers_lead_in": before if is_led_into else 0.0,
            "coverage": self._share_of_question(covered),
            "paragraph": max((relevance.get(near, 0.0) for near in self._pool.same_paragraph(position)), default=0.0),
            "beyond_title": self._share_of_question(beyond_title),
            "best_in_source": self._best_in_source[source],
            "no_own_words": position not in self._words.in_own_text,
        }

    def _of_structure(self, position: int) -> dict[str, float]:
        """A story has its answer near the top, but a manual has it wherever the question's words are."""
        unit, text = self._pool.units[position], self._pool.texts[position]
        relevance = self._relevance.get(position, 0.0)
        is_reference = min(1.0, log(text.index.places, _PLACES_IN_A_REFERENCE))
        signals = {"behind_in_reference": is_reference * (self._best_in_source[text.source] - relevance)}
        if unit.term and unit.defines:
            signals["best_in_entry"] = self._best_in_entry[text.source, unit.term]
        if unit.is_row:
            signals["row_relevance"] = relevance
        return signals

    def _share_of_question(self, terms: Iterable[str]) -> float:
        return fsum(map(self._words.weights.__getitem__, terms)) / self._total_weight

    def _of_place(self, position: int) -> dict[str, float]:
        pool = self._pool
        unit, text = pool.units[position], pool.texts[position]
        signals = {"search_rank": 1 / (1 + pool.source_of(position).rank), "staleness": self._staleness[text.source]}
        if text.is_loose:
            return signals | {"is_loose": True, "is_featured": text.is_featured}
        signals["near_the_top"] = 1 / (1 + unit.depth / 4)
        signals["depth"] = log(1 + min(unit.depth, _DEEPEST))
        continues_section = pool.follows(position, position - 1) and pool.units[position - 1].path == unit.path
        signals["opens_section"] = not continues_section
        if snippet := self._snippets[text.source]:
            signals["in_snippet"] = sum(stretch in unit.text for stretch in snippet) / len(snippet)
        return signals

    def _of_answers(self, position: int) -> dict[str, float]:
        if self._is_about_code and not self._kind.is_asked_for:
            # Names are only a guess at what is wanted, and a poor one in a manual.
            return {}
        candidates = self._kind.candidates(self._pool.units[position].text)
        if not candidates:
            return {}
        own_vote = self._relevance[position] ** 2 if position in self._voters else 0.0
        return {
            "has_answer_kind": self._kind.is_asked_for,
            "candidates": log(1 + min(len(candidates), 8)),
            "agreement": (max(self._votes[each] for each in candidates) - own_vote) / self._most_votes,
        }

    def _entry_matches(self) -> Scores:
        """The units of the entries that the question names. An entry's later units count for less and less."""
        units = self._pool.units
        matches: Scores = {}
        for start in self._most_relevant:
            first = units[start]
            match = entry_match(first, self._question, self._words.weights) if first.defines else 0.0
            position = start
            while match > 0.1:
                matches[position] = max(match, matches.get(position, 0.0))
                position += 1
                match *= 0.7
                if not self._pool.follows(position, position - 1):
                    break
                if (units[position].path, units[position].term) != (first.path, first.term):
                    break
        return matches


def _stretches(snippet: str) -> list[str]:
    """The start of a snippet in short stretches, by which the unit that it was taken from is known in any script."""
    starts = range(0, min(len(snippet), _SNIPPET_CHARS) - _STRETCH_CHARS + 1, _STRETCH_CHARS)
    return [snippet[start : start + _STRETCH_CHARS] for start in starts]


def _link_share(links: int, words: int) -> float:
    return min(1.0, links * _WORDS_A_LINK / words)
