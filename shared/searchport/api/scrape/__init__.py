"""`scrape`: pages that the caller names, whole or in the parts that it asks for."""

from searchport.api.scrape.tool import fetch, scrape

__all__ = ["fetch", "scrape"]
