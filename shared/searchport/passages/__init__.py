"""Cutting text into passages, ranking them against a question and filling a token budget."""
