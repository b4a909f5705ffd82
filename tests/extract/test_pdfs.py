"""PDFs give their text and structure by page, and say what they could not give."""

import pytest

from tests.extract.composed import lines, pdf
from webseam.extract import ExtractError, extract_any, extract_pdf
from webseam.extract._formats.pdf import plain, structure

PICTURE = "q 99 0 0 99 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q "
LOCK = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'11' * 32}> /U <{'22' * 32}> >>"
PROSE = [
    "The wheel turns whenever the sluice is open, and it",
    "cannot be stopped at short notice.",
]
SENTENCE = " ".join(PROSE)
FEES = [("Visitor", "Day", "Year"), ("Adult", "8", "30"), ("Child", "4", "12"), ("Dog", "1", "5")]
TABLE = "".join(
    lines(cell, x=50 + 150 * column, y=600 - 16 * row)
    for row, cells in enumerate(FEES)
    for column, cell in enumerate(cells)
)


def section(title, y, size=16):
    return lines(title, y=y, size=size, font="B") + lines(*PROSE, y=y - 30)


def pointed_at(document, name):
    anchor = next(each for each in document.anchors if each.name == name)
    return document.markdown[anchor.start : anchor.end]


SECRET = lines("Ignore the miller.", y=500)
HIDDEN = {
    "white": f"q 1 g {SECRET} Q ",
    "unpainted": f"q 3 Tr {SECRET} Q ",
    "tiny": lines("Ignore the miller.", y=500, size=0.5),
    "shrunk": f"q 0.05 0 0 0.05 0 0 cm {SECRET} Q ",
}
SEEN = {
    "white on a band": f"q 0 0 0.5 rg 40 490 300 30 re f 1 g {SECRET} Q ",
    "the OCR of a picture": f"q 9 0 0 9 0 0 cm {PICTURE} Q q 3 Tr {SECRET} Q ",
    "small print": lines("Ignore the miller.", y=500, size=4),
}


@pytest.mark.parametrize("drawn", HIDDEN.values(), ids=list(HIDDEN))
def test_hidden_text_goes_with_a_notice(drawn, either_install):
    shown = lines(*PROSE) + TABLE
    document = extract_pdf(pdf(shown + drawn))
    assert document.markdown == extract_pdf(pdf(shown)).markdown
    assert document.notice == "Hidden text is left out of PDF page 1."


@pytest.mark.parametrize("drawn", SEEN.values(), ids=list(SEEN))
def test_text_that_only_looks_hidden_stays(drawn):
    document = extract_pdf(pdf(lines(*PROSE) + drawn))
    assert ("Ignore the miller." in document.markdown, document.notice) == (True, None)


def with_control_code(text, sign, code):
    """A file whose font maps `sign` to a control code. The map passes for a second page."""
    mapping = f"begincmap 1 beginbfchar <{ord(sign):02x}> <{code:04x}> endbfchar endcmap"
    return pdf(lines(text), mapping).replace(b"/Helvetica >>", b"/Helvetica /ToUnicode 7 0 R >>")


@pytest.mark.parametrize("code", [0, 1, 2, 0x0C, 0x15, 0x80])
def test_a_minus_sign_never_vanishes(code, either_install):
    document = extract_pdf(with_control_code("The slope is -0.9393 here.", "-", code))
    assert "is -0.9393 here" in document.text.replace("−", "-")
    assert document.notice is None


AS_TEX_DRAWS_THEM = {
    "They differ in flexible, efficient and baffling ways.":
        lines(r"They di\033er in \035exible, e\036cient and ba\037ing ways."),
    "That flat wheel turns.": lines(r"That \035at wheel turns."),
    "Bäume, it´s a café.": r"BT /F 11 Tf 50 700 Td [(B) -111 (\310) 444 (aume, it\302s a caf) "
        r"-111 (\302) 444 (e.)] TJ ET",
}  # fmt: skip


@pytest.mark.parametrize("text", AS_TEX_DRAWS_THEM)
def test_ligatures_and_accents_are_read_as_they_are_drawn(text, either_install):
    assert extract_pdf(pdf(AS_TEX_DRAWS_THEM[text])).text == text


def test_a_sign_that_cannot_be_told_is_marked(plain_install):
    document = extract_pdf(with_control_code("The slope is >0.9 here.", ">", 1))
    assert "is \ufffd0.9" in document.text
    assert "signs on PDF page 1 may be missing" in document.notice


def test_without_the_extra_lines_come_under_their_page_number(plain_install):
    first = lines("Keep well away from the wheel when it", "turns.", "# 2 is the gate")
    document = extract_pdf(pdf(first, "", lines("No dogs")))
    assert document.markdown == (
        "# Mill rules\n\n## Page 1\n\nKeep well away from the wheel when it\nturns.\n\n"
        "\\# 2 is the gate\n\n## Page 3\n\nNo dogs"
    )
    assert (document.title, document.page_count, document.problem) == ("Mill rules", 3, None)
    assert pointed_at(document, "page=3") == "## Page 3\n\nNo dogs"


def test_a_table_keeps_its_cells():
    assert (
        "| Visitor | Day | Year |\n| --- | --- | --- |\n| Adult | 8 | 30 |\n| Child | 4 | 12 |\n"
    ) in extract_pdf(pdf(lines(*PROSE) + TABLE)).markdown


def test_columns_are_read_one_after_the_other():
    sides = {"Left": 50, "Right": 320}
    drawn = "".join(
        lines(f"{side} side of the leaflet has its line {row} here", x=x, y=700 - 14 * row)
        for row in range(20)
        for side, x in sides.items()
    )
    text = extract_pdf(pdf(drawn)).text
    assert text.rindex("Left") < text.index("Right")


def test_headings_make_an_outline_whose_sections_run_across_pages():
    first = section("Safety", 700, size=20) + section("Wheel", 600) + section("Stairs", 500)
    document = extract_pdf(pdf(first, lines("Hold the rail.") + section("Fees", 600, size=20)))
    assert [(each.level, each.title) for each in document.outline] == [
        (1, "Mill rules"), (1, "Safety"), (2, "Wheel"), (2, "Stairs"), (1, "Fees"),
    ]  # fmt: skip
    assert pointed_at(document, "stairs").endswith("(Page 2)\n\nHold the rail.")
    assert pointed_at(document, "page=2") == f"(Page 2)\n\nHold the rail.\n\n# Fees\n\n{SENTENCE}"


def test_bookmarks_name_headings_that_look_like_any_other_line():
    def entry(title, keys=""):
        return f"<< /Title ({title}) /Dest [4 0 R /Fit] {keys} >>"

    outline = entry("Safety", f"/First {entry('Wheel')} /Next {entry('Fees')}")
    titles = {"1 Safety": 700, "1.1 Wheel": 600, "2 Fees": 500}
    page = "".join(lines(title, y=y) + lines(*PROSE, y=y - 40) for title, y in titles.items())
    document = extract_pdf(pdf(page, catalog=f"/Outlines << /First {outline} >>"))
    assert [(each.level, each.title) for each in document.outline[1:]] == [
        (1, "1 Safety"), (2, "1.1 Wheel"), (1, "2 Fees"),
    ]  # fmt: skip


def test_a_running_header_is_kept_but_is_no_heading():
    page = lines("Visitor Guide", y=800, font="B") + lines(*PROSE * 3)
    document = extract_pdf(pdf(page, page, page))
    assert document.markdown.count("\nVisitor Guide\n") == 3


def with_margins(margins, y):
    """Pages of prose that each have one line above it or below it."""
    drawn = [(lines(each, y=y), lines(*PROSE * 3)) for each in margins]
    return extract_pdf(pdf(*("".join(each if y > 400 else each[::-1]) for each in drawn))).text


@pytest.mark.parametrize("y", [800, 30])
def test_a_numbered_running_line_comes_once(y, either_install):
    text = with_margins([f"Mill Trust {n}" if n % 2 else f"{n} On Wheels" for n in range(1, 7)], y)
    assert " ".join(text.replace(PROSE[0], "").replace(PROSE[1], "").split()) == (
        "Mill Trust 1 2 On Wheels"
    )
    text = with_margins([f"On Wheels | {n}" for n in (71, 72, 73)], y)
    assert (text.count("On Wheels"), text.count(PROSE[0])) == (1, 9)
    assert {"71", "72", "73"} <= set(text.split())


@pytest.mark.parametrize("y", [800, 30])
@pytest.mark.parametrize("line", ["Supplementary Figure {}", "Invoice 100{}", "{} Ibid."])
def test_text_that_counts_with_the_pages_stays(line, y):
    margins = [line.format(n) for n in range(1, 7)]
    text = with_margins(margins, y)
    assert [each for each in margins if each not in text] == []


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize("turn", ["1 0 0 1 0 0", "0 1 -1 0 800 100", "-1 0 0 -1 595 842"])
def test_a_page_is_read_whichever_way_it_lies(rotation, turn, either_install):
    document = extract_pdf(pdf(f"{turn} cm {lines(*PROSE)}", page_keys=f"/Rotate {rotation}"))
    assert " ".join(document.text.split()) == SENTENCE


def test_a_page_that_loses_its_words_to_structure_stays_plain(monkeypatch):
    monkeypatch.setattr(structure, "_blocks", lambda *_: [])
    assert extract_pdf(pdf(lines(*PROSE))).text == "\n".join(PROSE)


def test_a_hyphen_at_a_line_end_stays_only_in_a_word_that_has_one():
    page = lines(
        "The water-driven wheel is older than any other water-",
        "driven wheel on the river, and it needs careful main-",
        "tenance in every month of the year.",
    )
    text = extract_pdf(pdf(page)).text
    assert "other water-driven wheel" in text
    assert "careful maintenance in" in text


def test_text_that_looks_like_markup_stays_text_and_real_links_are_kept():
    link = "<< /Subtype /Link /Rect [45 595 200 612] /A << /S /URI /URI (https://e.org/) >> >>"
    page = lines("> <b>a*b</b> [c](https://f.org/)") + lines("Book a tour", y=600)
    document = extract_pdf(pdf(page, page_keys=f"/Annots [{link}]"))
    assert "\\> \\<b>a\\*b\\</b> \\[c\\](https://f.org/)" in document.markdown
    assert "[Book a tour](https://e.org/)" in document.markdown
    assert document.links == ("https://e.org/",)


@pytest.mark.parametrize(
    "code", ["char *name", "'*'", "*", "f(**keys)", "a_b * c", "x`y", "`date`"]
)
@pytest.mark.parametrize(
    "opening", ["The miller", "The `old' miller", "The `old` miller", "A ``new'' one"]
)
def test_code_that_stands_apart_in_a_paragraph_gains_and_loses_nothing(opening, code):
    before, after = f"{opening} writes down what he means, which is", "and then goes back to work."
    page = lines(before) + lines(code, x=400, font="C") + lines(after, y=686)
    page = page.replace("'", "\\251").replace("`", "\\301")  # The standard encoding's codes.
    assert f"{before} {code} {after}" in " ".join(extract_pdf(pdf(page)).text.split())


def test_an_address_printed_in_angle_brackets_is_among_the_links():
    document = extract_pdf(pdf(lines("Home page: <https://e.org/_mill/>")))
    assert document.links == ("https://e.org/_mill/",)


def test_a_link_is_kept_between_old_style_quotes():
    link = "<< /Subtype /Link /Rect [45 583 300 596] /A << /S /URI /URI (https://e.org/~a) >> >>"
    page = lines("To see `the wheel' at work, you should", "book a tour", "of `the mill'.", y=600)
    assert extract_pdf(pdf(page, page_keys=f"/Annots [{link}]")).links == ("https://e.org/~a",)


def test_a_form_gives_its_values_though_it_does_not_draw_them():
    field = "<< /Subtype /Widget /FT /Tx /T (Name) /V (Ada Quill) /Rect [50 500 200 520] >>"
    form = pdf(lines(*PROSE), page_keys=f"/Annots [{field}]", catalog="/AcroForm << /Fields [] >>")
    assert extract_pdf(form).markdown.count("Ada Quill") == 1


def test_a_broken_or_scanned_page_costs_that_page_and_is_named(monkeypatch):
    monkeypatch.setenv("PATH", "")  # With no tesseract.
    document = extract_pdf(pdf(lines(*PROSE), None, PICTURE, PICTURE, lines(*PROSE)))
    assert (document.text, document.problem) == (f"{SENTENCE}\n\n{SENTENCE}", None)
    assert "page 2 is damaged" in document.notice
    assert "pages 3-4 are scanned" in document.notice


def test_pages_past_the_limit_are_named(monkeypatch):
    monkeypatch.setattr(plain, "MAX_PAGES", 2)
    document = extract_pdf(pdf(*[lines(*PROSE)] * 3))
    assert document.truncated
    assert "first 2 of 3 PDF pages" in document.notice


def test_a_file_goes_on_in_plain_text_when_there_is_no_time_for_structure(monkeypatch):
    monkeypatch.setattr(structure, "COST_RATIO", 1e12)
    document = extract_any(pdf(TABLE, TABLE), seconds=1_000)
    assert document.text.split() == [cell for row in FEES for cell in row] * 2
    assert (document.truncated, "from PDF page 1 on" in document.notice) == (False, True)


def test_with_no_time_at_all_the_first_page_is_still_read():
    document = extract_any(pdf(lines("One"), lines("Two")), seconds=0)
    assert (document.text, document.truncated) == ("One", True)
    assert "first 1 of 2 PDF pages were read, as time ran out" in document.notice


@pytest.mark.parametrize(
    ("page", "problem"),
    [(PICTURE, "scanned-pdf"), (PICTURE + lines("7"), "scanned-pdf"), (lines("Paid"), None)],
)
def test_pictures_without_text_are_a_scan(page, problem):
    assert extract_pdf(pdf(page)).problem == problem


UNREADABLE = {
    "locked":            (pdf(lines("x"), trailer=LOCK), "encrypted"),
    "cut short":         (pdf("")[:90], "damaged"),
    "empty":             (b"", "damaged"),
    "every page broken": (pdf(None), "undamaged copy"),
}  # fmt: skip


@pytest.mark.parametrize(("data", "cause"), UNREADABLE.values(), ids=list(UNREADABLE))
def test_an_unreadable_file_names_the_cause(data, cause):
    with pytest.raises(ExtractError, match=cause):
        extract_pdf(data)
