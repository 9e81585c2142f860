"""How likely each small unit is to hold the answer: its words, and what is known about where answers stand."""

import re

from searchport.passages.bm25 import WordMatch
from searchport.passages.pool import Pool
from searchport.passages.terms import Question

W = {"own": 3.0, "prev": 0.5, "next": 0.5, "cover": 2.0, "rank": 2.0, "pos": 2.0, "kind": 2.0, "q": 0.6}


def evidence_scores(pool: Pool, question: Question, words: WordMatch, relevance: dict[int, float]) -> dict[int, float]:
    best = max(relevance.values(), default=0.0) or 1.0
    total = sum(words.weights.values()) or 1.0
    scores = {}
    for position in sorted({near for each in relevance for near in (each, *pool.neighbours(each))}):
        unit = pool.units[position]
        around = pool.neighbours(position)
        score = W["own"] * relevance.get(position, 0.0) / best
        score += sum(W["prev"] * relevance.get(near, 0.0) / best for near in around)
        covered = {term for near in (position, *around) for term in words.terms.get(near, ())}
        score += W["cover"] * sum(words.weights[term] for term in sorted(covered)) / total
        score += W["rank"] / (1 + pool.source_of(position).rank) + W["pos"] / (1 + unit.number / 4)
        if re.search(r"[?？]$", unit.text):
            score -= W["q"]
        scores[position] = score
    return scores
