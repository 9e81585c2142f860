"""The `X-Robots-Tag` header."""

import re

from searchport.util.user_agent import PRODUCT

# A name before a colon is a robot's, unless it is one of the rules that take a value.
_ROBOT = re.compile(r"(?!max-|unavailable_after)([a-z][\w-]*)\s*:(.*)")


def says_nofollow(header: str) -> bool:
    """Whether it asks us not to follow the page's links. A rule is for the robot last named before it, or for all."""
    robot = PRODUCT
    for rule in header.lower().split(","):
        named = _ROBOT.fullmatch(rule.strip())
        if named:
            robot, rule = named.groups()
        words = rule.replace(";", " ").split()
        if robot == PRODUCT and ("nofollow" in words or words == ["none"]):
            return True
    return False
