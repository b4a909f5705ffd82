"""Find a PDF's reading order, tables, lists and headings with liteparse.

Its own Markdown is not used: that leaves `<`, `[` and `>` unescaped, and sets whole papers in
bold. Its blocks are taken as plain text instead. It can also lose a page without a word, so a
page has structure only if its blocks hold nearly all the letters that PDFium found.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import attrs
import liteparse
from liteparse.types import AnnotationRect, FormField, LayoutBlock, LayoutCell, ParsedPage

from webseam.extract._formats.limits import Budget
from webseam.extract._formats.pdf.blocks import Block, Kind, Pages, Style
from webseam.extract._formats.pdf.plain import PlainPage
from webseam.extract._formats.pdf.signs import with_signs
from webseam.text.invisible import one_line, visible
from webseam.text.markdown import replaced
from webseam.text.words import letters

# Reading 2,000 pages at once takes 800 MB.
BATCH_PAGES = 50
# Structure takes up to this many times as long as plain text.
COST_RATIO = 5
MIN_LETTERS_KEPT = 0.8
MIN_LETTERS_KEPT_WITH_OCR = 0.99  # It drops unpainted text from a page that has other text.

_KINDS: dict[str, Kind] = {"heading": "heading", "list_item": "item"}
_EMPHASIS = re.compile(r"\\([\\*_])|\*+")
_ESCAPED = re.compile(r"[\\*_]")
_CODE = re.compile(r"(?<!`)(`++)(.+?)(?<!`)\1(?!`)")
_STRUCK = re.compile(r"~~(.+?)~~(?!~)")
_BUT_WORDS_AND_BACKTICKS = re.compile(r"[^\w`]")
_SPACING = re.compile(r"[\s\\]")  # With the backslashes that may be escapes.
_IGNORED = (_BUT_WORDS_AND_BACKTICKS, _SPACING)
# So many characters from a backtick or a tilde on tell whether the page itself shows it.
_TELLING_CHARACTERS = 5
_NUMBER_MARKER = re.compile(r"\d{1,4}[.)]")
_NEGATIVE = re.compile(r"(?<!\w)−([\d.]*\d)")
_DASHED = re.compile(r"[-−–]\s?([\d.]*\d)")
# liteparse has a table of its own for the control codes that TeX's bitmap fonts give ligatures.
_MISREAD_AS = {"ffi": "ffi", "ffl": "fl", "ff": "ft", "fl": "Th"}
_LIGATURE = re.compile("|".join(_MISREAD_AS))
_WORD = re.compile(r"[^\W\d_]+")
_FRACTION_OF_SCRAPS = re.compile(r"\\frac\{\w\w?\}\{\w\w?\}")
_PROSE_WORD = re.compile(r"(?<!\S)[a-z]{3,}(?=[\s.,])")
_PASSWORD_FLAG = 1 << 13

_Shown = dict[re.Pattern[str], str]
"""The text of a page that shows a backtick, less what each pattern of `_IGNORED` matches."""


def read_structure(
    data: bytes, plain: Sequence[PlainPage], budget: Budget
) -> tuple[Pages, int | None]:
    """The pages whose structure can be trusted, and the first that there was no time for."""
    pages: dict[int, list[Block]] = {}
    for start in range(0, len(plain), BATCH_PAGES):
        batch = {page.number: page for page in plain[start : start + BATCH_PAGES]}
        if not budget.allows(COST_RATIO * sum(page.seconds for page in batch.values())):
            return pages, start + 1
        for parsed in _parse(data, list(batch.values())):
            page = batch[parsed.page_num]
            if page.signs:
                _add_signs(parsed, page)
            blocks = list(_blocks(parsed, page.text))
            text = "\n".join(block.plain_text for block in blocks)
            if _is_faithful(text, page):
                pages[parsed.page_num] = [*blocks, *_form_values(parsed.form_fields or [], text)]
    return pages, None


def _is_faithful(text: str, page: PlainPage) -> bool:
    """Whether a page's structure has its words and minus signs, and none of its hidden words."""
    share = MIN_LETTERS_KEPT_WITH_OCR if page.has_ocr else MIN_LETTERS_KEPT
    if page.is_spoilt or len(letters(text)) < share * len(letters(page.text)):
        return False
    if _has_prose_in_a_fraction(text, page):
        return False
    if page.signs and not set(_NEGATIVE.findall(page.text)) <= set(_DASHED.findall(text)):
        return False
    if page.signs and _has_a_misreading_that_is_a_word(text, page):
        return False
    return not any(word in text and word not in page.text for word in page.hidden_words)


def _has_prose_in_a_fraction(text: str, page: PlainPage) -> bool:
    """Whether an underline has passed for a fraction's bar, which tears the words around it."""
    if "\\frac" not in text:
        return False
    found = letters(_FRACTION_OF_SCRAPS.sub("0", text))  # Its letters mend no word beside it.
    return any(word not in found for word in _PROSE_WORD.findall(page.text))


def _misreadings(words: Iterable[str]) -> dict[str, str]:
    """Words by what liteparse may make of them, such as `differ` by `difter`."""
    pairs = ((_LIGATURE.sub(lambda each: _MISREAD_AS[each[0]], word), word) for word in words)
    return {wrong: word for wrong, word in pairs if wrong != word}


def _has_a_misreading_that_is_a_word(text: str, page: PlainPage) -> bool:
    """Whether a word such as `flat` has become one that the page also has, such as `That`."""
    words, found = set(_WORD.findall(page.text)), set(_WORD.findall(text))
    return any(wrong in words and word not in found for wrong, word in _misreadings(words).items())


def _add_signs(parsed: ParsedPage, page: PlainPage) -> None:
    words = set(_WORD.findall(page.text))
    right = {wrong: word for wrong, word in _misreadings(words).items() if wrong not in words}

    def mended(text: str) -> str:
        return _WORD.sub(lambda word: right.get(word[0], word[0]), with_signs(text, page.signs))

    for block in parsed.blocks or ():
        block.text = block.text and mended(block.text)
        block.lines = block.lines and [mended(line) for line in block.lines]
        for cell in chain(block.header or (), *(block.rows or ())):
            cell.text = mended(cell.text)


def _parse(data: bytes, batch: Sequence[PlainPage]) -> list[ParsedPage]:
    parser = liteparse.LiteParse(
        target_pages=f"{batch[0].number}-{batch[-1].number}",
        max_pages=batch[-1].number,
        page_orientation_corrections=[(p.number, p.turned_by) for p in batch if p.turned_by],
        output_format="markdown",
        extract_blocks=True,
        extract_links=False,  # It links all the text that is drawn along with a label.
        extract_form_fields=True,
        image_mode="off",
        ocr_enabled=False,
        continue_on_page_error=True,
        keep_headers_footers=True,  # Its test for them takes real text too.
        quiet=True,
    )
    try:
        # It tells formats by their first bytes, and hands all but PDFs to LibreOffice.
        return list(parser.parse(data[data.index(b"%PDF-") :]).pages)
    except liteparse.ParseError:
        return []


def _blocks(page: ParsedPage, text: str) -> Iterator[Block]:
    shown = {each: each.sub("", text) if "`" in text else "" for each in _IGNORED}
    for found in page.blocks or ():
        found.text = found.text and _without_strikes(found.text, text)
        if found.kind == "table":
            yield from _table(found, page)
        elif code := visible("\n".join(found.lines or ())).strip("\n"):
            yield Block("code", code, style=_style(found.bbox, page))
        elif (block := _text_block(found, shown)).text:
            yield attrs.evolve(block, style=_style(found.bbox, page))


def _text_block(found: LayoutBlock, shown: _Shown) -> Block:
    kind = _KINDS.get(found.kind, "paragraph")
    text = found.text or ""
    text = one_line(text) if kind == "heading" else _unmarked(_without_code(text, shown))
    marker = found.marker or ""
    if found.ordered and not _NUMBER_MARKER.fullmatch(marker):  # Markdown has no `(a)` or `iv.`
        text = f"{marker} {text}"
    return Block(
        kind,
        text,
        level=found.level or 0,
        marker=marker if _NUMBER_MARKER.fullmatch(marker) else "-",
    )


def _without_strikes(markdown: str, shown: str) -> str:
    """Take off liteparse's marks, which it puts around any whole line that a path crosses."""

    def unmarked(line: re.Match[str]) -> str:
        return line[0] if line[0][:_TELLING_CHARACTERS] in shown else line[1]

    return _STRUCK.sub(unmarked, markdown)


def _without_code(markdown: str, shown: _Shown) -> str:
    """Turn liteparse's inline code into text like the rest. A backtick that is `shown` stays."""
    texts, position = [], 0
    while code := _CODE.search(markdown, position):
        # Its words tell where it is on the page, or its signs if it has none.
        ignored = _BUT_WORDS_AND_BACKTICKS if re.search(r"\w", code[0]) else _SPACING
        if ignored.sub("", code[0])[:_TELLING_CHARACTERS] in shown[ignored]:
            position = code.end(1)
        else:
            texts.append((*code.span(), _ESCAPED.sub(r"\\\g<0>", code[2])))
            position = code.end()
    return replaced(markdown, texts)


def _unmarked(markdown: str) -> str:
    return one_line(_EMPHASIS.sub(r"\1", markdown))


def _style(box: AnnotationRect | None, page: ParsedPage) -> Style | None:
    if box is None:
        return None
    counts: Counter[Style] = Counter()
    for item in page.text_items:
        is_level = box.y <= item.y + item.height / 2 <= box.y + box.height
        if is_level and box.x <= item.x + item.width / 2 <= box.x + box.width:
            counts[Style(item.font_name or "", round(item.font_size or 0, 1))] += len(item.text)
    return counts.most_common(1)[0][0] if counts else None


def _table(found: LayoutBlock, page: ParsedPage) -> Iterator[Block]:
    """A table, or paragraphs where boxed examples and the text between them passed for one."""
    all_rows = [found.header or [], *(found.rows or [])]
    rows = [row for row in all_rows if any(one_line(cell.text) for cell in row)]
    width = max(map(len, rows), default=0)
    if width > 1 and not _is_prose(rows):
        texts = [[one_line(cell.text) for cell in row] + [""] * (width - len(row)) for row in rows]
        yield Block("table", rows=texts)
        return
    for row in rows:
        text = one_line(" ".join(cell.text for cell in row))
        yield Block("paragraph", text, style=_style(row[-1].bbox, page))


def _is_prose(cells: Sequence[Sequence[LayoutCell]]) -> bool:
    """Whether most rows are whole lines that were cut at a guess, which leaves cells no width."""
    guessed = sum(
        all(not (cell.bbox and cell.bbox.width) for cell in row) for row in cells if len(row) == 2
    )
    return guessed > len(cells) / 2


def _form_values(fields: Sequence[FormField], drawn: str) -> Iterator[Block]:
    """What was filled in, unless the page already shows it."""
    for field in fields:
        value = one_line(field.value or "")
        if field.type in ("checkbox", "radio"):
            is_wanted = bool(field.checked)
        else:
            is_wanted = value not in drawn and not field.field_flags & _PASSWORD_FLAG
        if is_wanted:
            yield Block("item", f"{one_line(field.alternate_name or field.name or '')}: {value}")
