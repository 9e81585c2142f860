"""Fetching a page directly, behind the address guard."""
