"""GitHub's page for a file is an application that draws it. The file itself is at another address."""

import re

from searchport.pages.fetch.guard import carries_secret

_FILE_PAGE = re.compile(
    r"https?://(?:www\.)?github\.com/(?P<repository>[^/?]+/[^/?]+)/blob/(?P<revision_and_path>[^/?]+/[^?]+)(?:\?.*)?"
)


def raw_file_url(url: str) -> str | None:
    """The address of the file that a cleaned URL shows, or None if it is not GitHub's page for a file."""
    match = _FILE_PAGE.fullmatch(url)
    if match is None or carries_secret(url):
        return None
    return f"https://raw.githubusercontent.com/{match['repository']}/{match['revision_and_path']}"
