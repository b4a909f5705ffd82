"""Recognise pages that hold no content: bot challenges and shells that need a script.

Both are nearly empty, which is what sets them apart from articles about them.
"""

import re

from selectolax.lexbor import LexborHTMLParser

from webseam.extract._document import Problem
from webseam.extract._metadata.shells import MAX_SHELL_LENGTH, is_shell
from webseam.extract._metadata.tags import Metadata
from webseam.extract._patterns import lazy_pattern

MAX_CHALLENGE_LENGTH = 900
MAX_CHALLENGE_PAGE_SIZE = 20_000

_CHALLENGE_TITLE = lazy_pattern(
    r"\W*(?:just a moment|one moment,? please|attention required|access denied|robot check"
    r"|security check|human verification|bot verification|checking your browser|client challenge"
    r"|are you a (?:robot|human)|pardon our interruption|access to this page has been denied"
    r"|making sure you.re not a bot|vercel security checkpoint|ddos-guard|captcha|robot or human"
    r"|安全验证|人机验证|请稍候)\W*(?:[|–-].*)?",
    re.I,
)
_CHALLENGE_REQUEST = lazy_pattern(
    r"(?:verify(?:ing)?|confirm|prove|mak(?:e|ing) sure|know) (?:that )?you(?: are|.re) "
    r"(?:a )?(?:human|not a (?:ro)?bot)|checking (?:your browser|if the site connection)"
    r"|enable javascript and cookies to continue|unusual traffic from your|press (?:&|and) hold"
    r"|(?:complete|solve) the (?:security check|captcha|challenge)|you have been blocked"
    r"|(?:enter|type) the characters you see|made us think you were a bot|incapsula incident"
    r"|enable js and disable any ad blocker|are you a robot\?|请完成.{0,6}验证|滑块.{0,6}验证",
    re.I,
)
_CHALLENGE_MARKUP = lazy_pattern(
    r"_cf_chl_opt|cf-browser-verification|challenge-form|captcha-delivery\.|px-captcha|cf-turnstile"
    r"|_Incapsula_Resource|awsWafCookie|anubis_challenge|validateCaptcha|[gh]-(?:re)?captcha"
)


def diagnose(html: str, tree: LexborHTMLParser, metadata: Metadata, content: str) -> Problem | None:
    """Why the page has nothing to read, if so. `content` is its text outside the furniture."""
    if len(content) > MAX_CHALLENGE_LENGTH:
        return None
    if _is_challenge(html, metadata, content):
        return "bot-challenge"
    return "script-shell" if metadata.has_scripts and is_shell(html, tree, content) else None


def _is_challenge(html: str, metadata: Metadata, content: str) -> bool:
    """Whether a page has two of a challenge's title, request and markup, or one if it is bare."""
    titled = bool(_CHALLENGE_TITLE.fullmatch(metadata.title)) and not _is_refusal(metadata, html)
    asks = bool(_CHALLENGE_REQUEST.search(content))
    if titled or asks:
        is_bare = len(content) < MAX_SHELL_LENGTH
        return (titled and asks) or is_bare or bool(_CHALLENGE_MARKUP.search(html))
    is_empty = not content and len(html) < MAX_CHALLENGE_PAGE_SIZE
    return is_empty and bool(_CHALLENGE_MARKUP.search(html))


def _is_refusal(metadata: Metadata, html: str) -> bool:
    """Whether the page is a bare "Access denied", which is as often about permissions."""
    return metadata.title.lower() == "access denied" and "Reference" not in html
