"""Telling a bot wall or a consent page from the page that was asked for."""

import re

from searchport.util.markdown import from_markdown
from searchport.util.text import word_count

BLOCKED = "blocked: the site answered with a check for robots"
CONSENT = "blocked: the site answered with a page that asks for consent to cookies"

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

_COOKIES = re.compile(
    r"cookie|personal data|tracking|données personnelles|einwilligung|куки|eväste|çerez|kakor", re.IGNORECASE
)
_CONSENT_BUTTON = re.compile(
    r"(?:(?:yes,? )?(?:i )?(?:accept|agree|allow|consent|reject)"
    r"|(?:alle[sn]? )?(?:akzeptieren|zustimmen|ablehnen|accepteren)|einverstanden|akkoord"
    r"|(?:tout |j['’])?(?:accepter?|refuser)|aceptar|accett[ao]|acepto|aceit(?:ar|o)|concordo|принять|согласен"
    r"|godkänn|acceptera|accepter|godta|hyväksy|(?:za)?akceptuj[eę]?|zgadzam się|souhlasím|přijmout|elfogadom"
    r"|kabul et|(?:すべて)?同意(?:する)?|接受|동의)\b.{0,30}",
    re.IGNORECASE,
)
_CONSENT_TITLE = re.compile(
    r"(?:before you continue|bevor (?:sie|du) |avant d['’]accéder|avant de continuer|antes de (?:ir|continuar)"
    r"|prima di continuare|voordat je |we (?:value|care about|respect) your privacy|we use cookies"
    r"|your privacy(?: choices| matters| settings)?$|privacy (?:gate|settings|choices|preferences)$"
    r"|(?:cookie|privacy) ?(?:consent|wall|settings|preferences)$|consent(?: required)?$)",
    re.IGNORECASE,
)
# Text that is about nothing but consent speaks of it in most of its sentences.
_ABOUT_CONSENT = re.compile(
    r"cookie|consent|partner|privacy|personali[sz]|\bads?\b|advertis|\bdata\b|accept|reject|agree|tracking|daten|werbung"
    r"|einwillig|zustimm|données|publicit|datos|dati\b|toestemming|partenaire|privée|priva[ct]|prywat"
    r"|reklam|eväste|çerez|kakor|куки",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"[.!?。]\s|\n")
_MOST_CONSENT_WORDS = 600


def is_wall(title: str, text: str, *, challenge_markup: bool = False) -> bool:
    """Whether a page with this title and text (plain or Markdown) is a challenge or a refusal aimed at robots."""
    if len(text) > _MOST_CHARACTERS:
        return False
    plain = " ".join(from_markdown(text).split())
    signs = 0
    if _TITLE.fullmatch(" ".join(title.split())):
        signs += 1
    if _HINT.search(plain):
        signs += 1
    if _DEMAND.search(plain):
        signs += 2
    if challenge_markup:
        signs += 3
    return signs > 0 and word_count(plain) <= _MOST_WORDS[min(signs, 3)]


def is_consent_button(label: str) -> bool:
    return _CONSENT_BUTTON.fullmatch(" ".join(label[:200].split())) is not None


def is_consent_page(title: str, content: str) -> bool:
    """Whether the main content of a page that has a consent button is only the request for consent.

    An article under a cookie banner is not, and neither is a site's cookie policy.
    """
    if len(content) > _MOST_CHARACTERS or not _COOKIES.search(content):
        return False
    plain = from_markdown(content).strip()
    if word_count(plain) > _MOST_CONSENT_WORDS:
        return False
    first_line = plain.partition("\n")[0]
    if _CONSENT_TITLE.match(title.strip()) or _CONSENT_TITLE.match(first_line):
        return True
    # Under a banner the button is outside the main content. Here it is part of it.
    has_button = any(map(is_consent_button, plain.splitlines()))
    sentences = [sentence for sentence in _SENTENCE_END.split(plain) if word_count(sentence) > 5]
    on_topic = [sentence for sentence in sentences if _ABOUT_CONSENT.search(sentence)]
    return has_button and len(on_topic) > 0.7 * len(sentences)
