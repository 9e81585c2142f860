"""The processes that run the parsers, so that no page can take more than its share of time and memory.

This limits cost and is no security boundary: a worker runs as the same user as its parent.
"""
