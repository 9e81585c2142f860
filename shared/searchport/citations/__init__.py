"""Checking a report, or a single claim, against what was retrieved.

`checking.check` is for a model's report, and `verify.page.not_on_page` for a claim.
"""
