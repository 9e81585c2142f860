"""The text forms of searches and pages. They are in the core because `max_tokens` is measured on them."""
