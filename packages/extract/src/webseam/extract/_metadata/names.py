"""Get the authors' names out of a byline or a field, without what surrounds them."""

import re
from html import unescape

from webseam.extract._metadata.credits import before_other_roles, credited_writers
from webseam.extract._metadata.dates import dates_in
from webseam.extract._patterns import lazy_pattern
from webseam.text.invisible import one_line

MAX_FIELD_LENGTH = 300
MAX_NAME_LENGTH = 60
MAX_NAME_WORDS = 6
MAX_FACTS = 4

_FIRST_IDEOGRAPH = "\u2e80"  # From here on, a whole name has no spaces and no capitals.
_VERB = (
    r"written|posted|published|authored|created|submitted|reported|words|recipe|story|article|text|started"
    r"|geschrieben|verfasst|erstellt|veröffentlicht|gepostet|publiziert|eingestellt|(?:ein )?\w*"
    r"(?:beitrag|artikel|kommentar|bericht|interview|analyse|kolumne|reportage|rezension)"
    r"|écrit|rédigé|publié|posté|escrito|publicado|scritto|pubblicato|geschreven|skrevet|skriven"
)
_BY = r"by|von|par|por|di|door|av|af|przez"
_TITLE = (
    r"authors?|autor(?:in|en|innen|\(in\)|a|e|es)?|auteure?|verfasser(?:in)?|redakteur(?:in)?"
    r"|автор(?:ы|ка)?|корреспондент|作者|författare|forfatter|yazar"
)
# What announces a name. A bare "by" does so only at the start of a line or of one of its parts.
_LABEL = lazy_pattern(
    rf"(?:\b(?:{_VERB})\s+(?:{_BY})\b|(?:^|(?<=[|·•/–—,\d-])|(?<=uhr))\s*(?:{_BY})\b"
    rf"|(?:^|(?<!\w))(?:{_TITLE}|text|текст|tekst)\s*[:：/])\s*:?\s*",
    re.I,
)
_MAY_BE_LABELLED = lazy_pattern(rf"(?:{_BY})\b|[:：/]")  # Quicker to rule out.
_ANY_BY = lazy_pattern(r" (?<!reviewed )(?<!edited )(?<!photo )(?:by|von) (?=\w)", re.I)
_LEADING_LABEL = lazy_pattern(
    rf"^\W*(?:(?:about the|über den|über die|post|article) )?(?:{_TITLE})\b[\s:：]*"
    r"|^(?:(?:view )?(?:all |more )?(?:posts|articles)"
    r"|alle (?:beiträge|artikel)|mehr) (?:by|from|von) ",
    re.I,
)
_END_OF_NAMES = lazy_pattern(
    r"\s*[|·•(\[<@©»]|\s[-–—/]\s|[–—]|\s\d|[,:]\s*\d|(?<=\w{4})(?<!Prof)\.(?:\s|$)|:\s"
    r"|\s(?:on|in|In|at|am|um|im|op|from|aus|is|ist|unter|under|vom)(?:\s|$)"
    r"|\s(?:le|el|il)(?:\s(?![A-Z]\w+$)|$)"  # Before a day, but not in "John le Carré".
    r"|\s(?i:updated|published|posted|last|follow|reviewed|edited|share|aktualisiert|stand|datum"
    r"|veröffentlicht|kommentare?|comments?|fotos?|photos?|lesezeit|leave|keine|date"
    r"|фото|редактор|источник|опубликовано|обновлено)\b"
)
_BETWEEN_NAMES = lazy_pattern(r"\s*(?:[,;、，]|\s(?:and|und|et|y|e|en|och|og|и|&)\s)\s*")
_BETWEEN_FACTS = lazy_pattern(r"\s*[|·•]\s*|\s[-–—/]\s|,\s(?!\d{4}\b)")
_ROLE = lazy_pattern(
    r"\b(?:editor|writer|reporter|correspondent|contributor|journalist|manager|director|founder|ceo"
    r"|cto|analyst|engineer|specialist|expert|head|lead|senior|president|officer|strategist"
    r"|redakteur(?:in)?|korrespondent(?:in)?|m\.?d|ph\.?d)\b",
    re.I,
)
_PARTICLES = frozenset({
    "von", "van", "de", "der", "den", "del", "della", "di", "da", "dos", "du", "la", "le", "zu",
    "ten", "ter", "bin", "al", "el", "the", "of", "für",
})  # fmt: skip
_NOBODY = lazy_pattern(
    r"(?:site|wp|web|super|blog)?[ _-]?(?:admin\w*|webmaster|root|user\d*)|unknown|unbekannt"
    r"|anonym\w*|guest|gast|author|autor(?:in)?|none|null|undefined|n/?a|default|test|name|by|von"
    r"|super user|wordpress|about|home|profile?|login|follow|share|me|you|us|mir|uns"
    r"|discuz!.*|佚名|匿名|未知|不详|本站\w*|管理[员員者人]|관리자|익명|админ\w*|аноним\w*|гость",
    re.I,
)
# What stands beside a name in the same markup.
_CAPTION = lazy_pattern(
    r"\b(?:min(?:ute)?s? read|posts|comments|admin|more|bio|from|the author|topic author|ago)\b"
    r"|^(?:contributing|staff|senior|freelance) (?:writer|editor|reporter)$|[?!”]$|\d\d.* "
    r"|^(?:get|view|see|sign|log|register|read|contact|facebook|twitter|linkedin|instagram)\b"
    r"|更多|查看|[关關]注|分享|简介|私信|シェア|フォロー|もっと見る|一覧|더 ?보기|구독|공유"
    r"|^(?:подробнее|подписаться|поделиться|читать|все|редактор|фото)\b",
    re.I,
)
_ADDRESS = lazy_pattern(r"https?:|www\.|[{}<>=$]|\w@\w|^/|^[\d\W]+$|^[0-9a-f-]{16,}$")
_GROUP = lazy_pattern(
    r"redaktion|\bteam\b|\bstaff\b|editors|editorial|newsroom|gmbh|\binc\b|\bltd\b", re.I
)


def names_in_field(field: str) -> list[str]:
    """The names in a field or element that is known to hold authors."""
    text = one_line(unescape(field[:MAX_FIELD_LENGTH]))
    if _ADDRESS.match(text):
        return []
    if label := _LABEL.search(text):
        is_prefix = label.start() == 0 or not text[: label.start()].strip().istitle()
        text = text[label.end() :] if is_prefix or dates_in(text, None) else text
    return credited(text) or _split(_LEADING_LABEL.sub("", before_other_roles(text)))


def credited(line: str, *, is_japanese: bool = False) -> list[str]:
    """The writers that a Chinese, Japanese or Korean line names by their role."""
    names = credited_writers(line, is_japanese=is_japanese)
    return [name for name in names if name >= _FIRST_IDEOGRAPH and _is_name(name)]


def names_after_label(line: str) -> list[str]:
    """The names in a line that might be anything. They must look like those of people."""
    if not _MAY_BE_LABELLED.search(line.lower()):
        return []
    is_dated = bool(dates_in(line, "en"))
    label = _LABEL.search(line) or (_ANY_BY.search(line) if is_dated else None)
    if label is None:
        return []
    names = _split(before_other_roles(line[label.end() :]))
    is_bare = label[0].strip().lower() in _BY.split("|") and not is_dated
    if is_bare:  # "Von Berlin nach Rom" and "By Appointment" start like bylines.
        return names if all(map(is_full_name, names)) else []
    return [name for name in names if is_full_name(name) or " " not in name]


def name_beside_date(line: str) -> list[str]:
    """The name in a line such as "Ada Miller | 3 May 2026", which has no label."""
    parts = _BETWEEN_FACTS.split(line)
    if not 1 < len(parts) <= MAX_FACTS or not dates_in(line, "en"):
        return []
    names = [part for part in parts if is_full_name(part) and _is_name(part)]
    is_one_name = len(names) == 1 and names[0].istitle()
    return names if is_one_name and not re.search(r"[\d:&]|^By ", names[0]) else []


def is_full_name(name: str) -> bool:
    """Whether a name is written as a person's is: a few words, each with a capital."""
    words = [word for word in name.split() if word not in _PARTICLES]
    return 2 <= len(words) <= 4 and all(w[0].isupper() for w in words) and not _GROUP.search(name)


def _split(text: str) -> list[str]:
    """The names that a text opens with, up to the date, post or other fact after them."""
    if dates := dates_in(text, "en"):
        text = text[: dates[0].start] or text[dates[0].end :]
    text = _END_OF_NAMES.split(text.lstrip("@|·•-–—: "), maxsplit=1)[0]
    parts = [part.strip(" ,:-") for part in _BETWEEN_NAMES.split(text)]
    first, *others = [part.removeprefix("and ") for part in parts]
    if not _is_name(first):
        return []
    is_one_word = " " not in first and first < _FIRST_IDEOGRAPH
    if is_one_word and len(others) == 1 and 0 < len(others[0].split()) <= 2:
        # "Miller, Ada" is one name turned round, and "Rye & Oats" one name as it stands.
        return [f"{others[0]} {first}" if "," in text and others[0][:1].isupper() else text]
    # After a comma comes another author, or else a degree, a post or a town.
    names = [first]
    for other in others:
        if _ROLE.search(other) and " " in other:
            break
        if _is_name(other) and (is_full_name(other) or other >= _FIRST_IDEOGRAPH):
            names.append(other)
    return names


def _is_name(text: str) -> bool:
    return (
        2 <= len(text) <= MAX_NAME_LENGTH
        and len(text.split()) <= MAX_NAME_WORDS
        and not _NOBODY.fullmatch(text.rstrip("."))
        and not _ADDRESS.search(text)
        and not _CAPTION.search(text)
    )
