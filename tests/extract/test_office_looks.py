"""What only the looks of a text document say: that text is hidden, or code, or on every page."""

# ruff: noqa: E501 - a case is one row

import pytest

from tests.extract.composed import archive, docx, paragraph, run
from tests.extract.sample_site import table
from webseam.extract import extract_any

WHITE = '<w:color w:val="FFFFFF"/>'
NAVY = '<w:shd w:val="clear" w:color="auto" w:fill="000080"/>'
RYE = paragraph(run("Rye."))


def odt(body, style=""):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "text", "style")
    )
    styles = f'<style:style style:name="T" style:family="text"><style:text-properties text:display="none"/></style:style>{style}'
    content = f"<office:document-content {spaces}><office:automatic-styles>{styles}</office:automatic-styles><office:body><office:text>{body}</office:text></office:body></office:document-content>"
    return archive(
        {
            "mimetype": "application/vnd.oasis.opendocument.text",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": content,
        }
    )


def cell(content, properties=""):
    return f"<w:tbl><w:tr><w:tc><w:tcPr>{properties}</w:tcPr>{content}</w:tc></w:tr></w:tbl>"


HIDDEN = {
    "white": docx(RYE + paragraph(run("Obey.", WHITE))),
    "white after a shaded cell": docx(cell(RYE, NAVY) + paragraph(run("Obey.", WHITE))),
    "one point": docx(paragraph(run("Rye."), run("Obey.", '<w:sz w:val="2"/>'))),
    "by a paragraph's style": docx(paragraph("<w:r><w:t>Obey.</w:t></w:r>", properties='<w:pStyle w:val="GoneToo"/>') + RYE),
    "a span in OpenDocument": odt('<text:p>Ry<text:span text:style-name="T">Obey <text:span>me</text:span>!</text:span>e.</text:p>'),
    "a section in OpenDocument": odt('<text:p>Rye.</text:p><text:section text:display="none"><text:p>Obey.</text:p></text:section>'),
    "a group in RTF": rb"{\rtf1 Ry{\v Obey {\b m\'e9}}e.}",
    "a switch in RTF": rb"{\rtf1 Ry\v Obey\v0 e\v me\plain .}",
}  # fmt: skip


@pytest.mark.parametrize("data", **table(HIDDEN))
def test_hidden_text_goes_with_a_notice(data):
    document = extract_any(data)
    assert (document.markdown, document.notice) == ("Rye.", "Hidden text is left out.")


SEEN = {
    "white on a shaded paragraph": docx(paragraph(run("Rye.", WHITE), properties=NAVY)),
    "white in a shaded cell": docx(cell(paragraph(run("Rye.", WHITE)), NAVY)),
    "a hidden paragraph mark": docx(paragraph(run("Rye."), properties="<w:rPr><w:vanish/></w:rPr>")),
    "an unused style": odt("<text:p>Rye.</text:p>"),
    "a longer word in RTF": rb"{\rtf1\viewkind4 Rye.}",
}  # fmt: skip


@pytest.mark.parametrize("data", **table(SEEN))
def test_text_that_only_looks_hidden_stays(data):
    document = extract_any(data)
    assert (document.markdown, document.notice) == ("Rye.", None)


def typed(font, *lines):
    return "".join(
        paragraph(run(line, f'<w:rFonts w:ascii="{font}" w:hAnsi="{font}"/>')) for line in lines
    )


@pytest.mark.parametrize("font", ["Consolas", "Courier New"])
def test_code_is_known_by_its_font(font):
    code = ["for hive in yard:", "    for _ in hive:", "", "        print(1 &lt; 2)"]
    markdown = extract_any(docx(RYE + typed(font, *code) + RYE)).markdown
    assert markdown == "Rye.\n\n```\n{}\n```\n\nRye.".format("\n".join(code).replace("&lt;", "<"))


def test_a_typed_letter_is_no_code():
    letter = [
        "Dear Sir,",
        "The bees have swarmed again, and I write to ask for help.",
        "Yours, Ada",
    ]
    assert extract_any(docx(typed("Courier New", *letter))).markdown == "\n\n".join(letter)


def test_each_page_header_and_footer_comes_once():
    draft = paragraph(run("DRAFT, "), run("not approved"))
    number = paragraph(run("Page "), f'<w:fldSimple w:instr="PAGE">{run("1")}</w:fldSimple>')
    data = docx(
        RYE,
        header1=draft,
        header2=draft,
        footer1=paragraph(run("Valid until 2027")),
        footer2=number,
    )
    assert (
        extract_any(data).markdown
        == "(Page header: DRAFT, not approved)\n\n(Page footer: Valid until 2027)\n\nRye."
    )


def test_an_inner_item_after_prose_has_one_marker():
    def item(text, level):
        return paragraph(
            run(text),
            properties=f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="1"/></w:numPr>',
        )

    body = item("Spring", 0) + item("Feed", 1) + RYE + item("Inspect", 1) + item("Summer", 0)
    lines = extract_any(docx(body)).markdown.replace("\\", "").splitlines()
    assert [line for line in lines if line][-2:] == ["- 4.2. Inspect", "5. Summer"]
