"""The queries that are made of a question when there is no model."""

import pytest

from searchport.research.queries import from_question, key_words, on_topic

QUESTIONS = {
    "How does the U.S. rate compare vs. the ECB rate?": ["How does the U.S. rate compare vs. the ECB rate?"],
    "What is QUIC, and how does it handle packet loss?": [
        "What is QUIC, and how does it handle packet loss?",
        "What is QUIC",
        "QUIC how does it handle packet loss?",
    ],
    "Hello there. I'm building a booking app on DynamoDB and I keep running into trouble with my data model. "
    "How should I model many-to-many relationships? What do transactions cost? Please be thorough.": [
        "DynamoDB How should I model many-to-many relationships?",
        "DynamoDB What do transactions cost?",
    ],
    "My mother is 78 and was just prescribed apixaban. She also takes ibuprofen for her knees. "
    "Is that combination dangerous? What should she take instead? Thanks a lot for this!": [
        "mother prescribed apixaban ibuprofen Is that combination dangerous?",
        "mother prescribed apixaban ibuprofen What should she take instead?",
    ],
    "Research:\n- EU AI Act deadlines\n- US state AI laws": ["EU AI Act deadlines", "US state AI laws"],
    "Tell me about Kubernetes:\n1. pod security\n2. autoscaling": ["Kubernetes pod security", "Kubernetes autoscaling"],
    "My setup:\n- Debian 12\n- ZFS\n\nWhy are writes slow?": ["My setup: Debian 12 ZFS Why are writes slow?"],
    "潮汐是如何形成的？为什么每天有两次涨潮？": [
        "潮汐是如何形成的？为什么每天有两次涨潮？",
        "潮汐是如何形成的？",
        "为什么每天有两次涨潮？",
    ],
}


@pytest.mark.parametrize("question", QUESTIONS)
def test_each_thing_that_is_asked_becomes_a_whole_query(question):
    assert from_question(question) == QUESTIONS[question]


def test_a_sentence_too_long_to_search_for_keeps_its_names_from_the_very_end():
    question = (
        "What are the most important things that a small team with very little time and almost no money should think "
        "about before they decide to move all of their old services over to Kubernetes in 2027?"
    )
    queries = from_question(question)
    assert all("Kubernetes" in query and len(query.split()) <= 12 for query in queries)
    assert all(word in " ".join(queries) for word in ("small team", "money", "old services", "2027"))


def test_an_acronym_is_not_taken_for_a_pronoun():
    assert key_words("Tell us about US tariffs on IT goods") == ["US", "tariffs", "IT", "goods"]


def test_only_suggestions_on_the_subject_are_followed():
    assert on_topic(["spring tides", "tide pods recall 2018", "moon"], "What causes ocean tides?") == ["spring tides"]
