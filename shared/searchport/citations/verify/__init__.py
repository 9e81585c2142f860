"""Checking claims, figures and quotations against a source."""
