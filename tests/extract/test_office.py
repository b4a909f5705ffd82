"""Word, Excel, PowerPoint and EPUB files read as their authors see them."""

import sys

import pytest

from tests.extract.composed import archive, docx, epub, paragraph, pptx, run, shape, xlsx
from webseam.extract import ExtractError, UnsupportedFormat, extract_any
from webseam.extract._formats import grid
from webseam.extract._formats.office import sheet


def item(text, numbering):
    properties = f'<w:numPr><w:ilvl w:val="0"/><w:numId w:val="{numbering}"/></w:numPr>'
    return paragraph(run(text), properties=properties)


def word_row(*texts):
    return "<w:tr>" + "".join(f"<w:tc>{paragraph(run(text))}</w:tc>" for text in texts) + "</w:tr>"


FRACTION = "<m:f><m:num><m:r><m:t>a</m:t></m:r></m:num><m:den><m:r><m:t>b</m:t></m:r></m:den></m:f>"
RAISED = '<w:vertAlign w:val="superscript"/>'
ONCE_HIDDEN = "<w:rPrChange><w:rPr><w:vanish/></w:rPr></w:rPrChange>"
WORD = {
    "heading": (paragraph(run("Fees"), properties='<w:pStyle w:val="H2"/>'), "## Fees"),
    "numbers": (item("a", 1) + item("b", 1), "4. a\n5. b"),
    "Roman numbers": (item("a", 2) + item("b", 2), "- iv. a\n- v. b"),
    "letters": (item("a", 3), "- D. a"),
    "tracked changes": (
        paragraph(f"<w:ins>{run('new')}</w:ins><w:del><w:r><w:delText>old</w:delText></w:r></w:del>"),
        "new",
    ),
    "footnote": (
        paragraph(run("Tide"), '<w:r><w:footnoteReference w:id="2"/></w:r>'),
        "Tide[^1]\n\n[^1]: At noon.",
    ),
    "table": (
        f"<w:tbl>{word_row('a|b', 'c')}{word_row('d', 'e')}</w:tbl>",
        "| a\\|b | c |\n| --- | --- |\n| d | e |",
    ),
    "equation": (paragraph(run("So "), f"<m:oMath>{FRACTION}</m:oMath>"), "So $\\frac{a}{b}$"),
    "raised": (paragraph(run("10"), run("3", RAISED), run(" x"), run("n", RAISED)), "10³ x^n"),
    "hidden": (paragraph(run("a"), run("b", "<w:vanish/>")), "a"),
    "shown again": (paragraph(run("a", '<w:vanish w:val="0"/>')), "a"),
    "hidden by a style": (paragraph(run("a"), run("b", '<w:rStyle w:val="Unseen"/>')), "a"),
    "once hidden": (paragraph(run("a", ONCE_HIDDEN)), "a"),
    "emphasis": (paragraph(run("No "), run("do", "<w:b/>"), run("gs ", "<w:b/>")), "No **dogs**"),
    "markup": (paragraph(run("# &lt;b&gt; [a](b)")), "\\# \\<b> \\[a\\](b)"),
    "link": (paragraph(f'<w:hyperlink r:id="r0">{run("a")}</w:hyperlink>'), "[a](https://e.org/)"),
    "script as a link": (paragraph(f'<w:hyperlink r:id="r1">{run("a")}</w:hyperlink>'), "a"),
}  # fmt: skip


@pytest.mark.parametrize(("body", "markdown"), WORD.values(), ids=list(WORD))
def test_a_word_file_reads_as_it_is_shown(body, markdown):
    assert extract_any(docx(body)).markdown == markdown


def text_cell(reference, text):
    return f'<c r="{reference}" t="inlineStr"><is><t>{text}</t></is></c>'


def rows(*cells, before="", after=""):
    return (
        f"{before}<sheetData>{''.join(f'<row>{each}</row>' for each in cells)}</sheetData>{after}"
    )


HEADER = text_cell("A1", "Name") + text_cell("B1", "Value")
STRINGS = [
    "<t>a|b_x000A_c</t>",
    '<r><t>m</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>2</t></r><rPh><t>x</t></rPh>',
]
CELLS = {
    "percent":                  ('<c s="1"><v>0.075</v></c>', "7.5%"),
    "currency":                 ('<c s="2"><v>1234.5</v></c>', "$1,234.50"),
    "leading zeros":            ('<c s="3"><v>42</v></c>', "00042"),
    "date":                     ('<c s="4"><v>45352</v></c>', "2024-03-01"),
    "a format that hides":      ('<c s="5"><v>7</v></c>', ""),
    "float noise":              ("<c><v>0.30000000000000004</v></c>", "0.3"),
    "zero":                     ("<c><v>0</v></c>", "0"),
    "truth":                    ('<c t="b"><v>0</v></c>', "FALSE"),
    "error":                    ('<c t="e"><v>#DIV/0!</v></c>', "#DIV/0!"),
    "a formula's result":       ("<c><f>1+2</f><v>3</v></c>", "3"),
    "a formula with no result": ("<c><f>SUM(A1)</f><v/></c>", "=SUM(A1)"),
    "a pipe and two lines":     ('<c t="s"><v>0</v></c>', "a\\|b<br>c"),
    "rich text":                ('<c t="s"><v>1</v></c>', "m²"),
}  # fmt: skip


@pytest.mark.parametrize(("cell", "shown"), CELLS.values(), ids=list(CELLS))
def test_a_cell_has_the_value_that_excel_shows(cell, shown):
    workbook = xlsx({"Fees": rows(HEADER, text_cell("A2", "x") + cell)}, strings=STRINGS)
    assert extract_any(workbook).markdown == (
        f"## Fees\n\n| Name | Value |\n| --- | --- |\n| x | {shown} |"
    )


SHEETS = {
    "a title above the header": (
        xlsx({"S": rows(text_cell("A1", "Fees"), "", HEADER)}),
        "## S\n\nFees\n\n| Name | Value |\n| --- | --- |",
    ),
    "merged cells": (xlsx({"S": rows(HEADER, text_cell("B2", "x"))}), "|  | x |"),
    "a stray far cell": (xlsx({"S": rows(HEADER, text_cell("XFD1048576", "x"))}), "|  |  | x |"),
    "backslashes in the zip": (xlsx({"S": rows(HEADER)}, separator="\\"), "| Name | Value |"),
    "a link": (
        xlsx({"S": rows(HEADER, after='<hyperlinks><hyperlink ref="B1" r:id="r0"/></hyperlinks>')}),
        "| Name | [Value](https://e.org/) |",
    ),
    "dates from 1904": (
        xlsx({"S": rows('<c s="4"><v>43890</v></c>')}, properties='<workbookPr date1904="1"/>'),
        "2024-03-01",
    ),
}


@pytest.mark.parametrize(("workbook", "markdown"), SHEETS.values(), ids=list(SHEETS))
def test_a_sheet_keeps_its_shape(workbook, markdown):
    assert markdown in extract_any(workbook).markdown


def test_what_a_workbook_hides_is_left_out_and_named():
    shown = rows(HEADER, before='<cols><col min="2" max="2" hidden="1"/></cols>')
    document = extract_any(xlsx({"Open": shown, "Shut": rows(HEADER)}, hidden=["Shut"]))
    assert document.markdown == "## Open\n\n| Name |\n| --- |"
    assert document.notice == (
        'Hidden rows or columns of "Open" are left out. The hidden sheet "Shut" is left out.'
    )


def test_a_long_sheet_is_read_in_batches_and_says_where_it_ends(monkeypatch):
    monkeypatch.setattr(sheet, "BATCH_CELLS", 70)
    monkeypatch.setattr(grid, "MAX_CELLS", 200)
    document = extract_any(xlsx({"S": rows(*(f"<c><v>{n}</v></c>" for n in range(300)))}))
    assert document.text.split() == ["S", *map(str, range(200))]
    assert (document.truncated, 'after 200 rows of "S"' in document.notice) == (True, True)


def test_slides_come_in_order_under_their_numbers():
    first = shape("Low", y=900_000) + shape("High") + shape("Mill", role="title", y=2_000_000)
    last = "<p:grpSp>" + shape("2", run_keys='baseline="30000"') + "</p:grpSp>"
    document = extract_any(pptx(first, shape("Draft"), last, hidden=[2], notes="Speak up."))
    assert document.markdown == (
        "## Slide 1: Mill\n\nHigh\n\nLow\n\nSpeaker notes:\n\n> Speak up.\n\n## Slide 3\n\n²"
    )
    assert document.notice == "Hidden slides are left out: 2."
    anchor = next(each for each in document.anchors if each.name == "page=3")
    assert document.markdown[anchor.start : anchor.end] == "## Slide 3\n\n²"


def test_a_book_follows_its_spine():
    book = epub(
        {"z one.xhtml": "<h1>Mill</h1><p>First.</p>", "a.xhtml": "<h2>Weir</h2><p>Last.</p>"}
    )
    document = extract_any(book)
    assert document.markdown == "# Mill\n\nFirst.\n\n## Weir\n\nLast."
    assert (document.title, document.text) == ("Mill", "Mill\n\nFirst.\n\nWeir\n\nLast.")


FILES = {
    "docx": docx(paragraph(run("Value"))),
    "xlsx": xlsx({"S": rows(HEADER)}),
    "pptx": pptx(shape("Value")),
    "epub": epub({"a.xhtml": "<p>Value</p>"}),
    "rtf": b"{\\rtf1 Value}",
}
each_file = pytest.mark.parametrize("data", FILES.values(), ids=list(FILES))


@each_file
@pytest.mark.parametrize("content_type", [None, "application/zip", "text/html", "application/pdf"])
def test_a_file_is_read_whatever_its_server_claims(data, content_type):
    assert "Value" in extract_any(data, content_type=content_type, url="http://e.org/a.csv").text


@each_file
def test_without_the_extra_the_error_names_it(data, monkeypatch):
    monkeypatch.setitem(sys.modules, "anydoc", None)
    with pytest.raises(UnsupportedFormat, match=r"webseam\[documents\]"):
        extract_any(data)


REFUSED = {
    "cut short":       (lambda: FILES["docx"][:-200], "damaged"),
    "a corrupt sheet": (lambda: xlsx({"S": "<sheetData><row>"}), "damaged"),
    "a corrupt slide": (lambda: pptx("<p:sp>"), "damaged"),
    "a corrupt text":  (lambda: docx("<w:p"), "damaged"),
    "a bomb":          (lambda: docx(" " * 41_000_000), "over the limit of 40 MB"),
    "a plain zip":     (lambda: archive({"a.txt": "a"}), "an archive"),
}  # fmt: skip


@pytest.mark.parametrize(("make", "cause"), REFUSED.values(), ids=list(REFUSED))
def test_an_unreadable_file_names_the_cause(make, cause):
    with pytest.raises(ExtractError, match=cause):
        extract_any(make())
