"""Vendors' APIs, one file each."""
