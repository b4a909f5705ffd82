"""Recognise pages that hold no content: bot challenges and shells that need a script.

Both are nearly empty, which is what sets them apart from articles about them.
"""

import re

from selectolax.lexbor import LexborHTMLParser

from webseam.extract._document import Problem
from webseam.extract._metadata.shells import MAX_SHELL_LENGTH, is_placeholder, is_shell
from webseam.extract._metadata.tags import Metadata
from webseam.extract._patterns import lazy_pattern

MAX_CHALLENGE_LENGTH = 900
MAX_CHALLENGE_PAGE_SIZE = 20_000

_CHALLENGE_TITLE = lazy_pattern(
    r"\W*(?:just a moment|one moment,? please|attention required|access denied|robot check"
    r"|security check|human verification|bot verification|checking your browser|client challenge"
    r"|are you a (?:robot|human)|pardon our interruption|access to this page has been denied"
    r"|making sure you.re not a bot|vercel security checkpoint|ddos-guard|captcha|robot or human"
    r"|(?:\w{1,4}(?=\w{4}$))?(?:安全|人机|人機|访问)[验驗][证證]|验证码(?:拦截)?"
    r"|[请請]稍[候等]|[环環]境[异異]常"
    r"|访问异常|しばらくお待ちください|セキュリティ(?:チェック|確認)"
    r"|잠시만 기다\w+(?: \w+)?|보안 (?:확인|검사)"
    r"|вы не робот|проверка (?:браузера|безопасности)|доступ ограничен"
    r"|(?:один момент|nur einen moment|un instant|u[nm] momento) ?(?:…|\.\.\.))"
    r"\W*(?:[|–—:_-].*)?",
    re.I,
)
_CHALLENGE_REQUEST = lazy_pattern(
    r"(?:verify(?:ing)?|confirm|prove|mak(?:e|ing) sure|know) (?:that )?you(?: are|.re) "
    r"(?:a )?(?:human|not a (?:ro)?bot)|checking (?:your browser|if the site connection)"
    r"|enable javascript and cookies to continue|unusual traffic from your|press (?:&|and) hold"
    r"|(?:complete|solve) the (?:security check|captcha|challenge)|you have been blocked"
    r"|(?:enter|type) the characters you see|made us think you were a bot|incapsula incident"
    r"|enable js and disable any ad blocker|are you a robot\?"
    r"|[请請]完成.{0,6}[验驗][证證]|滑块.{0,6}(?:验证|拼图)|[验驗][证證][后後].{0,4}[继繼][续續][访訪]"
    r"|(?:[确確][认認]|[验驗][证證])[您你](?:是真人|是人[类類]|不是[机機]器人)|正在(?:检查|验证)您的浏览器"
    r"|(?:ロボットでは?ない|人間である)ことを(?:確認|証明)|私はロボットではありません|ブラウザー?を確認して"
    r"|로봇이 아[님닙]|사람인지 확인|브라우저를 확인하"
    r"|что вы не (?:ро)?бот|(?:подтверд|убеди|провер|докаж)\w+, что вы человек"
    r"|запросы отправляли вы|проверяем ваш браузер|похожи на автоматические"
    r"|(?:访问|请求)过于频繁|网络(?:环境)?存在异常|通常と異なるトラフィック"
    r"|비정상적인 (?:접근|트래픽)"
    r"|dass sie (?:ein mensch|kein roboter)|que vous (?:êtes (?:un )?humain|n.êtes pas un robot)"
    r"|(?:verifi|confirm|compr|dem[ou])\w+ que (?:usted )?(?:eres|es) (?:un (?:ser )?)?humano"
    r"|que no (?:eres|es) un robot",
    re.I,
)
_CHALLENGE_MARKUP = lazy_pattern(
    r"_cf_chl_opt|cf-browser-verification|challenge-form|captcha-delivery\.|px-captcha|cf-turnstile"
    r"|_Incapsula_Resource|awsWafCookie|anubis_challenge|validateCaptcha|[gh]-(?:re)?captcha"
)
_WIDE = lazy_pattern("[\u3040-\u9fff\uac00-\ud7af]")  # Each says as much as two letters or more.


def diagnose(html: str, tree: LexborHTMLParser, metadata: Metadata, content: str) -> Problem | None:
    """Why the page has nothing to read, if so. `content` is its text outside the furniture."""
    if len(content) > MAX_CHALLENGE_LENGTH:
        return None
    if _is_challenge(html, metadata, content):
        return "bot-challenge"
    awaits_script = metadata.has_scripts and is_shell(html, tree, content)
    return "script-shell" if awaits_script or is_placeholder(tree, content) else None


def _is_challenge(html: str, metadata: Metadata, content: str) -> bool:
    """Whether a page has two of a challenge's title, request and markup, or one if it is bare."""
    titled = bool(_CHALLENGE_TITLE.fullmatch(metadata.title)) and not _is_refusal(metadata, html)
    asks = bool(_CHALLENGE_REQUEST.search(content))
    if titled or asks:
        is_bare = len(content) + len(_WIDE.findall(content)) < MAX_SHELL_LENGTH
        return (titled and asks) or is_bare or bool(_CHALLENGE_MARKUP.search(html))
    is_empty = not content and len(html) < MAX_CHALLENGE_PAGE_SIZE
    return is_empty and bool(_CHALLENGE_MARKUP.search(html))


def _is_refusal(metadata: Metadata, html: str) -> bool:
    """Whether the page is a bare "Access denied", which is as often about permissions."""
    return metadata.title.lower() == "access denied" and "Reference" not in html
