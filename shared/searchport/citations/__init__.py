"""The check of a report's citations, addresses, quotations and figures against what was retrieved."""

from searchport.citations.checking import Checked, check
from searchport.citations.drafts import Flag, Source

__all__ = ["Checked", "Flag", "Source", "check"]
