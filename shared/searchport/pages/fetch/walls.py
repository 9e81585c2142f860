"""Telling a bot wall from the page that was asked for."""

import re

from searchport.util.text import from_markdown, word_count

BLOCKED = "blocked: the site answered with a check for robots"

# A wall says little. The more a page says, the more signs it takes.
_MOST_WORDS = {1: 50, 2: 200, 3: 350}
_MOST_CHARACTERS = 10_000

# Markup that only a challenge page carries. Captcha widgets and the vendors' sensor scripts sit on ordinary pages too.
CHALLENGE_MARKUP = (
    "#challenge-error-text, #challenge-running, #cf-challenge-running, .cf-browser-verification, #px-captcha, "
    "#sec-if-cpt-container, #sec-cpt-if, #anubis_challenge, form[action*='__cf_chl'], "
    "iframe[src*='captcha-delivery.com'], script[src*='captcha-delivery.com'], iframe[src*='_Incapsula_Resource']"
)
# These give a wall away only when the page has next to nothing else.
SENSOR_MARKUP = (
    "script[src*='awswaf.com'], script[src*='_Incapsula_Resource'], script[src*='px-cdn.net'], "
    "script[src*='/cdn-cgi/challenge-platform/'][src*='orchestrate'], meta[http-equiv=refresh i][content*='bm-verify']"
)

_TITLE = re.compile(
    r"(?:just a moment|one moment,? please|attention required!? \| cloudflare|access denied|robot check|ddos-guard"
    r"|access to this page has been denied|pardon our interruption|(?:human|bot) verification|security checkpoint"
    r"|vercel security checkpoint|are you a (?:robot|human)|robot or human|client challenge|checking your browser"
    r"|making sure you['’]re not a bot|verifying your (?:request|browser)|request rejected"
    r"|.{0,4}安全验证|人机验证|访问验证|验证码拦截|вы не робот)[\s.…!?]*",
    re.IGNORECASE,
)
_UNQUOTED = r"(?<![\"“‘'«`])\b"
# Walls say these, and so do forms and articles about walls.
_HINT = re.compile(
    rf"{_UNQUOTED}(?:(?:verify(?:ing)?|confirm|prove|mak(?:e|ing) sure) (?:that )?you(?: are|['’]re) (?:a |not a )?"
    r"(?:human|robot|bot)\b|verifying your (?:request|browser)|checking your browser)"
    r"|拖动.{0,4}滑块|подтвердите, что вы не робот",
    re.IGNORECASE,
)
# Hardly anything but a wall says these.
_DEMAND = re.compile(
    rf"{_UNQUOTED}(?:checking if the site connection is secure|enable javascript and cookies to continue"
    r"|needs to review the security of your connection|enable js and disable any ad ?blocker"
    r"|press (?:&|and) hold to confirm|incapsula incident id|unusual traffic from your computer"
    r"|sorry, you have been blocked|made us think you were a bot|uses a security service to protect"
    r"|(?:solve|complete) the (?:following )?(?:challenge|security check)(?: below)? to (?:continue|confirm|access)"
    r"|protected by anubis|blocked by network security|the requested url was rejected"
    r"|you don['’]t have permission to access .{0,300} on this server\.? reference)"
    r"|访问过于频繁|需要您协助验证|请完成(?:下方|安全)验证|подтвердите, что запросы отправляли вы",
    re.IGNORECASE,
)


def is_wall(title: str, text: str, *, challenge_markup: bool = False) -> bool:
    """Whether a page with this title and text (plain or Markdown) is a challenge or a refusal aimed at robots."""
    if len(text) > _MOST_CHARACTERS:
        return False
    plain = " ".join(from_markdown(text).split())
    titled = _TITLE.fullmatch(" ".join(title.split())) is not None
    signs = titled + bool(_HINT.search(plain)) + 2 * bool(_DEMAND.search(plain)) + 3 * challenge_markup
    return signs > 0 and word_count(plain) <= _MOST_WORDS[min(signs, 3)]
