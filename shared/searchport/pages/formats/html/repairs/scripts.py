"""What a page's own scripts would do to it as it loads."""

import re

from turbohtml import Element, Text

from searchport.pages.formats.html.parsing import bound_depth
from searchport.pages.formats.html.tree import LITTLE_TEXT, REVEALED, size, text_size

_MASKED_LINK = "/cdn-cgi/l/email-protection#"
_MASK = re.compile(r"(?:[0-9a-fA-F]{2}){2,500}")
_MOST_TEMPLATE_LEVELS = 10


def place_streamed_parts(body: Element) -> None:
    """React sends slow parts last and hidden, for a script to swap with the placeholder of the same number."""
    slots = {slot.attr("id"): slot for slot in body.select("template:is([id*='B:'], [id*='P:'])")}
    if not slots:
        return
    for part in body.select("[hidden][id*='S:']"):
        name = part.attr("id") or ""
        slot = slots.pop(name.replace("S:", "B:"), None) or slots.pop(name.replace("S:", "P:"), None)
        if slot is not None and part not in slot.ancestors:
            slot.replace_with(*part.children)
    bound_depth(body)


def open_templates(body: Element) -> None:
    """A shadow root is part of the page, as is what a button opens. Any template is, when the page has nothing else."""
    if body.select_one("template") is None:
        return
    is_empty = text_size(body.to_text()) < LITTLE_TEXT
    wanted = "template" if is_empty else "template:is([shadowrootmode], button + [x-if])"
    for _ in range(_MOST_TEMPLATE_LEVELS):
        templates = body.select(f"{wanted}:not(template *)")
        if not templates:
            break
        for template in templates:
            content = Element("div", None, [node for fragment in template.children for node in fragment.children])
            if is_empty and "shadowrootmode" not in template.attrs and size(content):
                content.attrs[REVEALED] = ""
            template.replace_with(content)
        bound_depth(body)
    body.remove("template")


def unmask_addresses(body: Element) -> None:
    """A CDN hides whatever looks like an e-mail address, `package@1.2.3` included, until its script restores it."""
    for masked in body.select("[data-cfemail]"):
        if address := _unmasked(masked.attr("data-cfemail") or ""):
            masked.replace_with(Text(address))
    for link in body.select(f"a[href*='{_MASKED_LINK}']"):
        address = _unmasked((link.attr("href") or "").partition(_MASKED_LINK)[2])
        link.attrs["href"] = f"mailto:{address}" if address else ""
        if address and link.text.split() == ["[email", "protected]"]:
            link.text = address


def _unmasked(digits: str) -> str:
    """The first byte is a key, with which each of the others has been XORed."""
    if not _MASK.fullmatch(digits):
        return ""
    key, *masked = bytes.fromhex(digits)
    return bytes(byte ^ key for byte in masked).decode(errors="replace")
