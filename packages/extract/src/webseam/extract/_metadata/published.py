"""Find when a page was published, and when it was last changed."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

from webseam.extract._dom.layout import names
from webseam.extract._metadata.dates import (
    date_in_address,
    dates_in,
    may_hold_date,
    month_in_address,
    stated_date,
)
from webseam.extract._metadata.tags import Metadata
from webseam.extract._metadata.vicinity import Vicinity
from webseam.extract._patterns import lazy_pattern
from webseam.text.invisible import one_line

MAX_MARKED = 12
MAX_FIELD_LENGTH = 100
MAX_WORDS_BESIDE = 12  # A line with more words than these beside its date is a sentence.
MAX_WORDS_IN_LABEL = 4
LABEL_REACH = 30
DATELINE_REACH = 60
DAY = len("2026-05-03")

_PUBLISHED_META = (
    "article:published_time", "datepublished", "og:published_time", "og:article:published_time",
    "article:published", "citation_publication_date", "citation_date", "citation_online_date",
    "dc.date.issued", "dcterms.issued", "parsely-pub-date", "sailthru.date", "pubdate",
    "publishdate", "publish-date", "publish_date", "published_date", "published-date",
    "publication_date", "published_time", "published_at", "published", "article.published",
    "article:publish_date", "cxenseparse:recs:publishtime", "og:pubdate", "originalpublicationdate",
    "dc.date.created", "dcterms.created", "datecreated", "created",
)  # fmt: skip
# Some systems put the day of the last change in these, or today's.
_VAGUE_META = ("date", "dc.date", "dcterms.date")
_CHANGED_META = (
    "article:modified_time", "datemodified", "og:updated_time", "dcterms.modified",
    "dc.date.modified", "last-modified", "lastmod", "revised",
)  # fmt: skip
_MARKED = "time, [itemprop^=date], abbr[title], [data-time]"
_PUBLISHED = lazy_pattern(
    r"publi(?:[séz]|ca[dct]|ce)|posted|written|created|veröffentlich|erschienen|erstellt|verfasst"
    r"|geschrieben|gepostet|eingestellt|datum|\bdate ?:|mitteilung vom|meldung vom|pubblicat"
    r"|geplaatst|опубликован|发布|發[布佈]|发表|公開|投稿|입력",
    re.I,
)
_CHANGED = lazy_pattern(
    r"updat|modif|edited|revised|reviewed|aktualis|geändert|änderung|bearbeitet|zuletzt|\bstand\b"
    r"|mis à jour|actualiz|atualiz|aggiorna|bijgewerkt|aktualiz|[ou]p?pdater|päivitet|güncellen"
    r"|обновл[её]н|измен[её]н|редактирован|оновлен|ενημ[εέ]ρ|تحديث|cập nhật|更新|修改|修[订訂]|수정"
    r"|generated|\bbuilt\b|\bbuild date|generiert|erzeugt|généré|generado|生成",
    re.I,
)
_DATE_NAME = lazy_pattern(r"(?:post|entry|article|news|blog|pub)\w*[-_]+(?:date|meta)|datum", re.I)
_OUTSIDE_PATH = lazy_pattern(r"^[^/?#]*//[^/?#]*|[?#].*")
# Generators stamp a manual with the moment of its build.
_BUILD_TIME = lazy_pattern(r" \d\d:\d\d:\d\d UTC\)?$")
_SIGN_OFF = lazy_pattern(r"(?:this (?:entry|post|article|page) was|diese\w* \w+ wurde)\b", re.I)
_END_OF_DATELINE = lazy_pattern(r"\s*(?:[-–—:)/|(]|\.\s)")
_OF_SOMETHING_ELSE = lazy_pattern(
    r"joined|regist|until|deadline|expires|geboren|termin|accessed|retrieved|abgerufen|today|heute"
    r"|\b(?:since|born|ends|seit|bis|ab)\b|截止|注册|今天|締切|마감",
    re.I,
)


def find_dates(
    tree: LexborHTMLParser, metadata: Metadata, vicinity: Vicinity
) -> tuple[str | None, str | None]:
    """The date of publication, and that of the last change. Neither stands in for the other."""
    published = _stated(metadata, ("datePublished", "dateCreated", "uploadDate"), _PUBLISHED_META)
    changed = _stated(metadata, ("dateModified",), _CHANGED_META)
    for iso, is_change in () if published else _candidates(tree, metadata, vicinity):
        if iso and not is_change:
            published = iso
            break
        changed = changed or iso
    changed = changed or _change_by_headline(vicinity, metadata.language)
    is_too_early = published and changed and changed[:DAY] < published[:DAY]
    return published, None if is_too_early else changed


def _change_by_headline(vicinity: Vicinity, language: str | None) -> str | None:
    dates = (found for line in vicinity.near for found in _in_line(line.text, language))
    return next((iso for iso, is_change in dates if is_change), None)


# A date if there is one, and whether it is that of a change.
_Candidate = tuple[str | None, bool]


def _stated(metadata: Metadata, keys: tuple[str, ...], metas: tuple[str, ...]) -> str | None:
    dates = (stated_date(field, metadata.language) for field in _fields(metadata, keys, metas))
    return next(filter(None, dates), None)


def _candidates(
    tree: LexborHTMLParser, metadata: Metadata, vicinity: Vicinity
) -> Iterator[_Candidate]:
    """The other dates that a page gives for itself, from the most exact source to the least."""
    language = metadata.language
    marked = _marked(tree, vicinity, language)
    yield from (candidate for is_near, candidate in marked if is_near)
    for line in vicinity.near:
        yield from _in_line(line.text, language)
    yield _stated(metadata, (), _VAGUE_META), False
    paths = [_OUTSIDE_PATH.sub("", url) for url in (metadata.canonical_url, metadata.base) if url]
    yield from ((date_in_address(path), False) for path in paths)
    yield from (candidate for is_near, candidate in marked if not is_near)
    yield from _in_line(vicinity.opening[:DATELINE_REACH], language, is_cut=True)
    yield from _further_down(vicinity, language, month_in_address(" ".join(paths)))
    for text in filter(_CHANGED.search, metadata.footer):
        yield from _in_line(text, language)


def _further_down(
    vicinity: Vicinity, language: str | None, month: str | None
) -> Iterator[_Candidate]:
    """The dates far from the headline that are labelled, in the address's month, or alone."""
    others = set()
    for line in vicinity.beyond:
        found = list(_in_line(line.text, language)) if may_hold_date(line.text) else None
        if not found or not vicinity.is_own(line):
            continue
        block = vicinity.blocks[line.place]
        is_named = _DATE_NAME.search(block.box.names + block.inlines)
        is_in_month = month and (found[0][0] or "").startswith(month)
        if is_named or is_in_month or _PUBLISHED.search(line.text) or _CHANGED.search(line.text):
            yield from found
        elif block.box.tag not in ("td", "li"):
            others.update(found)
    if len(others) == 1:
        yield others.pop()


def _fields(metadata: Metadata, keys: tuple[str, ...], metas: tuple[str, ...]) -> Iterator[str]:
    for record in metadata.works:
        yield from (str(record[key])[:MAX_FIELD_LENGTH] for key in keys if key in record)
    for name in metas:
        yield from (field[:MAX_FIELD_LENGTH] for field in metadata.meta.get(name, ())[:1])


def _marked(
    tree: LexborHTMLParser, vicinity: Vicinity, language: str | None
) -> list[tuple[bool, _Candidate]]:
    """The dates that elements hold for machines, nearest first, each with whether it is near."""
    ranked = []
    for element in tree.css(_MARKED)[:MAX_MARKED]:
        text = one_line(element.text())[:MAX_FIELD_LENGTH]
        iso = stated_date(_machine_value(element) or text, language) or stated_date(text, language)
        if iso and (rank := _rank(element, text, vicinity)) is not None:
            ranked.append((rank, (iso, _is_change(element, text))))
    ranked.sort(key=lambda entry: entry[0])
    return [(rank < len(vicinity.near), candidate) for rank, candidate in ranked]


def _rank(element: LexborNode, text: str, vicinity: Vicinity) -> int | None:
    if text:
        return vicinity.rank(text)
    # It is for machines alone, or a script is to write it out.
    return -1 if "date" in (element.attrs.get("itemprop") or "") else len(vicinity.near)


def _machine_value(element: LexborNode) -> str | None:
    values = map(element.attrs.get, ("datetime", "content", "data-time", "title"))
    return next((value[:MAX_FIELD_LENGTH] for value in values if value), None)


def _is_change(element: LexborNode, text: str) -> bool:
    own_names = names(element.attributes)
    if "publish" in own_names.lower():
        return False
    before = element.prev.text()[-LABEL_REACH:] if element.prev else ""
    return bool(_CHANGED.search(f"{own_names} {before} {text}"))


def _is_clause(text: str) -> bool:
    """Whether it has a word that is neither a name nor a particle, and is no byline."""
    first, *rest = text.split() or [""]
    is_byline = first.lower() in ("by", "von", "par", "por")
    return not is_byline and any(len(word) > 3 and word.islower() for word in rest)


def _in_line(line: str, language: str | None, *, is_cut: bool = False) -> Iterator[_Candidate]:
    """The page's own dates in a line. One in a sentence about something else is an event's."""
    start = 0
    for found in dates_in(line, language):
        before = line[max(start, found.start - LABEL_REACH) : found.start]
        start = found.end
        words_beside = len(line.split()) - len(line[found.start : found.end].split())
        is_wordy = words_beside > MAX_WORDS_IN_LABEL or _is_clause(line[: found.start])
        is_closed = "。" in line or (is_wordy and line.endswith((".", "!", "?")))
        is_sentence = is_cut or is_closed or words_beside > MAX_WORDS_BESIDE
        is_labelled = _PUBLISHED.search(before) or _CHANGED.search(before)
        leads = len(line[: found.start].split()) <= MAX_WORDS_IN_LABEL
        is_dateline = leads and (is_labelled or _END_OF_DATELINE.match(line, found.end))
        is_own = not is_sentence or is_dateline or _SIGN_OFF.match(line)
        if is_own and not _OF_SOMETHING_ELSE.search(before):
            is_build = not is_labelled and _BUILD_TIME.match(line, found.end)
            yield found.iso, bool(is_build or _CHANGED.search(before))
