"""Tell the lines that close a text: a signature belongs to it, and a colophon does not."""

import re

import numpy as np

from webseam.extract._patterns import lazy_pattern
from webseam.extract._scoring.arrays import Flags
from webseam.extract._scoring.survey import PARAGRAPH_LENGTH
from webseam.extract._scoring.texts import Mark
from webseam.extract._selection import clutter
from webseam.extract._selection.evidence import Evidence
from webseam.extract._selection.roles import Role

MAX_COLOPHON_LINES, MAX_COLOPHON_LENGTH = 8, 500
MAX_SIGNATURE_LINES = 4

_LABELS = (
    r"(?:[责責]任|值班|本文|[执執]行)?(?:[编編][辑輯集审]|[责責主][编編])|[审審]核|校[对對]|[监監][制製]"
    r"|(?:文章|本文|稿件)?[来來]源|供稿|原[标標][题題]|(?:免[责責]|版[权權]|特[别別]|[郑鄭]重)?[声聲]明"
    r"|分享[到至]?|[标標][签籤]|[关關][键鍵][词詞字]|[上下]一[篇条]|편집"
    r"|редактор|источник|теги|поделиться|źródło|tagi|πηγή|redaktion|schlagw\w+"
    r"|editors?|disclaimer|tags|filed under|share(?: this\b.{0,10})?"
)
_COLOPHON = lazy_pattern(
    rf"^\W*(?:(?:{_LABELS})\s*[:：|｜丨/】\]]|(?:editing|edited|reporting) by )"
    r"|^[【\[]\D{2,6}[】\]]$|all rights reserved|все права защищены|無断転載|무단 ?전재"
    r"|版[权權]所有|(?:不得|禁止|[谢謝][绝絕])[转轉][载載]|[转轉][载載][请請][注註]明"
    r"|不代表本[站网網]|[仅僅]代表作者",
    re.I,
)


def colophon(page: Evidence, kept: Flags) -> Flags:
    """The editors, disclaimers and labels of nothing after a text's last paragraph."""
    survey, found = page.survey, np.zeros_like(kept)
    # <p>kept</p><p>(Editing by Ada Reed)</p><p>Share this:</p>
    is_last = True
    for index in kept.nonzero()[0][:0:-1][:MAX_COLOPHON_LINES].tolist():
        length = survey.length[index]
        is_label = survey.characters.last[index] == Mark.COLON and length < PARAGRAPH_LENGTH
        is_credit = length < MAX_COLOPHON_LENGTH and _COLOPHON.search(survey.blocks[index].text)
        if (is_credit and not page.is_source[index]) or (is_label and is_last):
            found[index] = True
        elif length > PARAGRAPH_LENGTH:
            break
        else:
            is_last = False
    return found


def signature(page: Evidence, body: Flags) -> Flags:
    """The short lines right after the text, if they are named or written as a signature."""
    survey, roles = page.survey, page.roles
    # <p>kept</p><div><p>Yours sincerely,</p><p>Ada Reed</p></div>
    found, last = np.zeros_like(body), page.ends(body)[1]
    is_named = roles.part(Role.CLUTTER & ~Role.FRAME)
    is_other = page.is_link | survey.is_heading | is_named | clutter.forms(page, body)
    is_line = (survey.length < PARAGRAPH_LENGTH) & ~is_other
    lines = slice(last + 1, last + 1 + MAX_SIGNATURE_LINES)
    found[lines] = np.logical_and.accumulate(is_line[lines])
    if not found.any():
        return found
    found &= (survey.flow == survey.flow[last + 1]) & (survey.flow > 0) | (survey.index == last + 1)
    first = survey.blocks[last + 1]
    is_farewell = Mark.COMMA in survey.characters.last[last : last + 2] or first.text[0] in "—–"
    alignment = f"{first.box.attributes.get('align')} {first.box.attributes.get('style')}"
    is_set_so = first.box.tag == "address" or "right" in alignment
    is_signed = (found & roles.line(Role.SIGNATURE)).any()
    is_beside = survey.is_small and survey.tree.blocks_of(page.box_around(body))[last + 1]
    return found & bool(is_farewell or is_set_so or is_signed or is_beside)
