"""How searchport names itself to the sites and providers that it calls."""

from urllib.parse import quote

from searchport import __version__

# The name that a robots.txt file uses for us.
PRODUCT = "searchport"
# What a URL or an e-mail address may hold. Anything else could end the header or its comment, so it is escaped.
_CONTACT_CHARACTERS = "%/:@!$&'*+,;=?#[] "


def user_agent(contact: str | None) -> str:
    """The User-Agent header, with the owner's `SEARCH_CONTACT` if it is set. Some sites refuse a client without one."""
    name = f"{PRODUCT}/{__version__}"
    contact = (contact or "").strip()
    if not contact:
        return name
    return f"{name} ({quote(contact, safe=_CONTACT_CHARACTERS)})"
