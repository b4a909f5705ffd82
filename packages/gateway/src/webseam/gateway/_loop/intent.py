"""Guess whether a message asks for the web, in English or Chinese.

A guess only ever adds a tool, so a false match costs a few tokens and a miss costs an answer.
"""

import re

_EDGE = 4_000  # A request stands at the start or the end of a long paste.

_LOOK = r"(?:search(?:ing)?|find|look(?:ing)? (?:\w+ )?up|look(?:ing)? for|check|browse|research)"
_WEB = r"(?:the (?:web|net)(?![ -](?:app|server|socket|worker|ui|page|view))|internet|online|news)"
_ENGLISH = (
    r"(?:web|internet|online)[ _-]?search(?:es)?",
    r"google (?:it|this|that|for|the|search|wh\w+|how|me)|(?:^|please |you |just )\s*google",
    rf"{_LOOK}\b.{{0,80}}?\b{_WEB}",
    r"(?:search|look) (?:\w+ )?up|search for (?:info\w*|articles?|reports?)",
    r"(?:latest|breaking|recent|today['’]?s) (?:\w+ )?(?:news|headlines|version|release|price)s?",
    r"(?:weather|news|price|scores?|exchange rate)\b.{0,40}?\b(?:today|tomorrow|tonight|right now)",
)
_CHINESE = (
    r"上网|上網|联网|聯網|(?:谷歌|百度|必应|google|搜|搜索)一下|(?:谷歌|百度|网络|网页|在线)搜索|搜一搜",
    r"(?:搜|查|找).{0,30}?(?:网上|互联网|新闻|新聞|报道|资讯|最新)",
    r"(?:网上|互联网|网络上).{0,10}?(?:搜|查|找)",
    r"(?:最新|今天|今日|明天).{0,12}?(?:新闻|新聞|消息|天气|股价|汇率|价格|版本)",
)
_FLAGS = re.IGNORECASE | re.ASCII  # So that a word ends where Chinese begins.
_WISH = rf"\b(?:{'|'.join(_ENGLISH)})\b|{'|'.join(_CHINESE)}|(?<!\S)/search\b"
_REFUSAL = (
    r"\b(?:do ?n['’]?o?t|never|without|no|avoid|stop|not to|instead of"
    r"|(?:should|must|need) ?n['’]?o?t)\b"
    r"(?! (?:know|forget|hesitate|idea|remember|understand|sure))(?: \S+){0,4} ?$"
    r"|(?:不要|不用|不必|不需要?|不准|不许|无需|无须|毋须|禁止|(?<![特分区类识级个])别|勿)(?!忘).{0,6}$|不$"
)
_CLAUSE_END = r"[.,](?:\s|$)|[;!?\n。，；！？]|\bbut\b|但是?"


def wants_search(message: str) -> bool:
    if len(message) > 2 * _EDGE:
        message = f"{message[:_EDGE]}\n{message[-_EDGE:]}"
    return any(_asks(clause) for clause in re.split(_CLAUSE_END, message, flags=_FLAGS))


def _asks(clause: str) -> bool:
    wish = re.search(_WISH, clause, _FLAGS)
    return wish is not None and not re.search(_REFUSAL, clause[: wish.start()], _FLAGS)
