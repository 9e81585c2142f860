"""Goes once its callers have moved."""

from searchport.util.untrusted import framed as untrusted

__all__ = ["untrusted"]
