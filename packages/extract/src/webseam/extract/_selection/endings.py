"""Tell the lines that close a text: a signature belongs to it, and a colophon does not."""

import re

import numpy as np

from webseam.extract._dom.layout import Layout
from webseam.extract._patterns import lazy_pattern
from webseam.extract._scoring.arrays import Flags
from webseam.extract._scoring.survey import PARAGRAPH_LENGTH, Survey, is_one_of
from webseam.extract._scoring.texts import Link, Mark
from webseam.extract._selection import clutter
from webseam.extract._selection.evidence import Evidence
from webseam.extract._selection.headings import PROMOTION
from webseam.extract._selection.roles import Role

MAX_COLOPHON_LINES, MAX_CREDIT_LENGTH, MAX_NOTICE_LENGTH = 8, 100, 500
MAX_SIGNATURE_LINES = 4

_LABELS = (
    r"(?:[责責]任|值班|本文|[执執]行)?(?:[编編][辑輯集审]|[责責主][编編])|[审審]核|校[对對]|[监監][制製]"
    r"|(?:文章|本文|稿件)?[来來]源|供稿|原[标標][题題]|分享[到至]?|[标標][签籤]|[上下]一[篇条]|편집"
    r"|редактор|источник|теги|поделиться|źródło|tagi|πηγή|redaktion|schlagw\w+"
    r"|editors?|tags|filed under|share(?: this\b.{0,10})?"
)
_BUTTONS = r"[纠糾][错錯]|打印|列印|[关關][闭閉]|收藏|返回|[评評][论論]"
_CREDIT = lazy_pattern(
    rf"\W*(?:(?:{_LABELS})\s*[:：|｜丨/】\]](?!\s*[$€£]?\d)|(?:editing|reporting) by )"
    rf"|[【\[]\w{{0,2}}(?:{_BUTTONS})\w{{0,3}}[】\]]$",
    re.I,
)
# A notice opens as one and has a set phrase. An author's own disclaimer has only the opening, and
# a paragraph about copyright only the phrase.
_NOTICE_OPENINGS = (
    r"\w{0,2}[声聲]明[:：]|本[文站网網]|未[经經]|disclaimer:|[©ⓒ]|copyright\W+\d*|저작권자"
)
_SET_PHRASES = (
    r"all rights reserved|(?:views|opinions) expressed|все права защищены|無断転載|무단 ?전재"
    r"|版[权權]所有\b|(?:不得|禁止|[谢謝][绝絕])[转轉][载載]|[转轉][载載][请請][注註]明"
    r"|不代表.{0,12}(?:[观觀][点點]|立[场場])|[仅僅]代表作者|[赞贊]同其[观觀][点點]|[仅僅]提供信息"
)
_NOTICE = lazy_pattern(rf"\W*(?:(?:{_NOTICE_OPENINGS}).*)?(?:{_SET_PHRASES})", re.I)
# Under such a title, the notices are the content.
_LEGAL_TITLE = lazy_pattern(
    r"\b(?:legal|terms|copyright|disclaimers?|licen[cs]e|imprint|impressum|правов\w+|условия"
    r"|соглашение)\b|[声聲]明|版[权權]|[条條]款|[协協][议議]|著作権|免責|規約|저작권|약관",
    re.I,
)


def colophon(layout: Layout, page: Evidence, kept: Flags) -> Flags:
    """The editors, notices and labels of nothing after a text's last paragraph."""
    survey, found = page.survey, np.zeros_like(kept)
    # <p>kept</p><p>(Editing by Ada Reed)</p><p>Share this:</p>
    is_quoted_or_listed = is_one_of(survey.tag, "pre li td dd blockquote")
    is_last = True
    for index in kept.nonzero()[0][:0:-1][:MAX_COLOPHON_LINES].tolist():
        if is_quoted_or_listed[index] or _is_clause(survey, kept, index):
            break
        if _is_credit(page, index) or (is_last and _labels_nothing(layout, survey, index)):
            found[index] = True
        elif survey.length[index] > PARAGRAPH_LENGTH or survey.characters.counts[Mark.COLON, index]:
            break  # Above "Price: £30", "Editor: Ada Reed" is one more fact.
        else:
            is_last = False
    return found


def _is_clause(survey: Survey, kept: Flags, index: int) -> bool:
    """Whether a sentence belongs to a legal page, or to a legal section of its text."""
    headings = {survey.headline, survey.heading[index] if kept[survey.heading[index]] else None}
    titles = [survey.blocks[heading].text for heading in headings if heading is not None]
    return bool(survey.is_sentence[index] and _LEGAL_TITLE.search(" ".join(titles) or survey.title))


def _is_credit(page: Evidence, index: int) -> bool:
    """Whether a line is a set notice, or a label with names and neither a sentence nor a source."""
    survey = page.survey
    text, length = survey.blocks[index].text, survey.length[index]
    if length < MAX_NOTICE_LENGTH and _NOTICE.match(text):
        return True
    is_more = survey.characters.last[index] == Mark.STOP or survey.link[index] == Link.ELSEWHERE
    return bool(length < MAX_CREDIT_LENGTH and not is_more and _CREDIT.match(text))


def _labels_nothing(layout: Layout, survey: Survey, index: int) -> bool:
    """Whether a short line announces teasers, or ends in a colon with no picture after it."""
    if survey.length[index] > PARAGRAPH_LENGTH:
        return False
    if survey.characters.last[index] != Mark.COLON:
        return bool(PROMOTION.match(survey.blocks[index].text)) and not survey.is_sentence[index]
    return not any(block.images for block in layout.blocks[survey.in_layout[index] :][:2])


def signature(page: Evidence, body: Flags) -> Flags:
    """The short lines right after the text, if they are named or written as a signature."""
    survey, roles = page.survey, page.roles
    # <p>kept</p><div><p>Yours sincerely,</p><p>Ada Reed</p></div>
    found, last = np.zeros_like(body), page.ends(body)[1]
    if last + 1 == len(body) or survey.length[last + 1] >= PARAGRAPH_LENGTH:
        return found
    lines = slice(last + 1, last + 1 + MAX_SIGNATURE_LINES)
    if not (_opens_signature(page, body, last + 1) or roles.line(Role.SIGNATURE)[lines].any()):
        return found
    is_named = roles.part(Role.CLUTTER & ~Role.FRAME)
    is_other = page.is_link | survey.is_heading | is_named | clutter.forms(page, body)
    is_line = (survey.length < PARAGRAPH_LENGTH) & ~is_other
    found[lines] = np.logical_and.accumulate(is_line[lines])
    is_with_first = (survey.flow == survey.flow[last + 1]) & (survey.flow > 0)
    found &= is_with_first | (survey.index == last + 1)
    return found


def _opens_signature(page: Evidence, body: Flags, index: int) -> bool:
    """Whether a line is a farewell or follows one, is set as a signature, or ends a small page."""
    survey, line = page.survey, page.survey.blocks[index]
    if Mark.COMMA in survey.characters.last[index - 1 : index + 1] or line.text[0] in "—–":
        return True
    alignment = f"{line.box.attributes.get('align')} {line.box.attributes.get('style')}"
    if line.box.tag == "address" or "right" in alignment:
        return True
    return bool(survey.is_small and index < survey.tree.end[page.box_around(body)])
