"""Finding a crawl's question in links and pages."""

from collections import Counter
from urllib.parse import unquote

from searchport.passages.terms import Question, normalised


class Topic:
    """The terms of a question, as the passage ranker reads them. With no question, nothing matches."""

    def __init__(self, question: str) -> None:
        self._question = Question.parse(question)
        self.terms = frozenset(self._question.terms)

    def counts(self, text: str) -> Counter[str]:
        """How often the text has each term."""
        if not self.terms or not text:
            return Counter()
        words = " " + normalised(text).replace("\n", " ")
        return Counter(term for _, term in self._question.find_terms(words))

    def terms_in(self, text: str) -> tuple[str, ...]:
        return tuple(sorted(self.counts(text)))

    def terms_in_link(self, url: str, label: str) -> tuple[str, ...]:
        """The terms in a link's label, and in its address after the host."""
        if not self.terms:
            return ()
        after_host = url.partition("://")[2].partition("/")[2]
        return self.terms_in(f"{label} {unquote(after_host)}")
