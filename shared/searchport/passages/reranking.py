"""A second opinion on the best units, from a model that reads each together with the question."""

from collections.abc import Sequence
from heapq import nlargest
from math import log
from statistics import median

from searchport.call import Call
from searchport.passages.pool import Pool, Scores
from searchport.providers.rerank import Reranker
from searchport.routing.route import Policy, Route
from searchport.routing.router import Router

POLICY = Policy("rerank", timeout=4)
# Vendors bill one search for up to 100 texts of up to 500 tokens each, counting the question.
SHORTLIST = 30
_TEXT_CHARS = 1500
_QUESTION_CHARS = 400
_LEAST_PROBABILITY = 1e-5
# The model rewards shared words too. The scores have counted those, so this much is taken off for the best match.
_LOGITS_FROM_WORDS = 5.0


class Reranking:
    def __init__(self, rerankers: Sequence[Reranker], router: Router) -> None:
        self._rerankers = rerankers
        self._router = router

    async def rescored(
        self, call: Call, pool: Pool, question: str, scores: Scores, relevance: Scores, *, weight: float
    ) -> Scores:
        """The scores, with the best raised by as much as the model prefers them. Raises `SearchportError` on a failure.

        `weight` is what one of the model's logits is worth in these scores. A private unit is not sent, and is raised
        as much as the median one.
        """
        best = nlargest(SHORTLIST, scores, key=scores.__getitem__)
        sent = [position for position in best if pool.source_of(position).shareable]
        if len(sent) < 2:
            return scores
        question = question[:_QUESTION_CHARS]
        texts = [pool.under_heading(position)[:_TEXT_CHARS] for position in sent]
        routes = [Route(reranker, [reranker.rerank(question, texts)]) for reranker in self._rerankers]
        answer = await self._router.first(call, POLICY, routes, question)

        # A model may be far off in a language that it does not know, so it adds to the scores and never replaces them.
        most_relevant = max(relevance.values(), default=0.0) or 1.0
        opinions = {
            position: logit - _LOGITS_FROM_WORDS * relevance.get(position, 0.0) / most_relevant
            for position, logit in zip(sent, _as_logits(answer.values[0]), strict=True)
        }
        lowest = min(opinions.values())
        gains = {position: weight * (opinion - lowest) for position, opinion in opinions.items()}
        usual_gain = median(gains.values())
        return scores | {position: scores[position] + gains.get(position, usual_gain) for position in best}


def _as_logits(scores: list[float]) -> list[float]:
    """Some servers give a model's logits, and others the probabilities that those stand for."""
    if not all(0 <= score <= 1 for score in scores):
        return scores
    return [log((score + _LEAST_PROBABILITY) / (1 - score + _LEAST_PROBABILITY)) for score in scores]
