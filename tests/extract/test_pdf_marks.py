"""A PDF's links and strokes mark the very words that they lie on, and spoil no others."""

import pytest

from tests.extract.composed import lines, pdf
from webseam.extract import extract_pdf

# Helvetica's digits are 5.56 points wide at 10 points, and its spaces 2.78.
FEES = lines("100 200 200 300 pounds are due.", size=10)
STARTS = [50 + 19.46 * number for number in range(4)]
WIDTH = 16.68
UNMARKED = "Some text on PDF page 1 is struck out, but is not marked so here."


def stroke(left, width=WIDTH, y=703, thickness=0.6):
    return f"{left} {y} {width} {thickness} re f "


def annotations(*entries):
    return f"/Annots [{' '.join(f'<< {entry} >>' for entry in entries)}]"


def link(left, address, width=WIDTH, y=700):
    box = f"{left} {y - 2} {left + width} {y + 9}"
    return f"/Subtype /Link /Rect [{box}] /A << /S /URI /URI ({address}) >>"


def body(*args, **options):
    document = extract_pdf(pdf(*args, **options))
    assert document.notice is None
    return document.markdown.removeprefix("# Mill rules\n\n## Page 1\n\n")


PIECES = "".join(stroke(STARTS[1] + 4.17 * number, 4.17) for number in range(4))
STRIKES = {
    "the first of two": (stroke(STARTS[1]),                        "100 ~~200~~ 200 300"),
    "the second":       (stroke(STARTS[2]),                        "100 200 ~~200~~ 300"),
    "with its spaces":  (stroke(STARTS[1] - 2.78, WIDTH + 5.56),   "100 ~~200~~ 200 300"),
    "word by word":     (stroke(STARTS[0]) + stroke(STARTS[1]),    "~~100 200~~ 200 300"),
    "one digit":        (stroke(STARTS[3], 5.56),                  "100 200 200 ~~3~~00"),
    "twice":            (stroke(50, y=702) + stroke(50, y=704),    "~~100~~ 200 200 300"),
    "in pieces":        (PIECES,                                   "100 ~~200~~ 200 300"),
    "an underline":     (stroke(STARTS[1], y=698.5),               "100 200 200 300"),
    "a highlight":      (f"q 1 1 0 rg {stroke(50, y=699, thickness=8)} Q ", "100 200 200 300"),
    "a rule":           (stroke(20, 500),                          "100 200 200 300"),
    "under a label":    (f"{stroke(50)} q 1 g {stroke(49, 19, 698, 11)} Q ", "100 200 200 300"),
    "on a tint":        (f"q .9 g {stroke(49, 19, 698, 11)} Q {stroke(50)}", "~~100~~ 200 200 300"),
    "an icon":          (stroke(45, 16),                           "100 200 200 300"),
}  # fmt: skip


@pytest.mark.parametrize(("drawn", "expected"), STRIKES.values(), ids=list(STRIKES))
def test_text_is_struck_by_a_stroke_that_fits_it(drawn, expected, either_install):
    assert body(drawn + FEES) == f"{expected} pounds are due."


@pytest.mark.parametrize("turn", ["0 1 -1 0 800 0", "-1 0 0 -1 595 842", "0 -1 1 0 -300 700"])
def test_struck_text_may_lie_on_its_side(turn, either_install):
    page = f"0.7 0 0 0.7 0 99 cm {turn} cm {FEES}{stroke(STARTS[1])}"
    assert body(page) == "100 ~~200~~ 200 300 pounds are due."


def test_a_stroke_takes_in_a_superscript(either_install):
    power = lines("100") + lines("2", x=68.4, y=704, size=7) + lines("200 are due.", x=75.4)
    marked = body(power + stroke(50, 43.7))
    assert "".join(marked.split()) == "~~1002200~~aredue."


def test_a_bar_must_touch_a_sign_but_may_pass_over_a_comma(either_install):
    accent, comma = lines("\\307", x=300, size=10), lines(",", x=400, size=10)
    assert "~" not in body(FEES + accent + stroke(300, 3.3))
    assert "~~,~~" in body(FEES + comma + stroke(400, 2.8))


def test_a_struck_word_may_be_split_at_its_own_hyphen(either_install):
    page = lines("A well-known fee, and a well-", "known fine.", size=10)
    strokes = stroke(158.4, 20.5) + stroke(50, 28.9, y=690)
    assert "and a ~~well-known~~ fine." in body(page + strokes)


ANNOTATED = {
    "a word":    ("/QuadPoints [50 709 66.7 709 50 698 66.7 698]", "~~100~~ 200 are due. 300"),
    "set low":   ("/Rect [50 694 67 707]",                         "~~100~~ 200 are due. 300"),
    "two lines": ("/Rect [50 685 140 709]",                        "~~100 200 are due. 300~~"),
    "hidden":    ("/Rect [50 698 67 709] /F 2",                    "100 200 are due. 300"),
    "no place":  ("/QuadPoints [1 2 3] >> null << ",               "100 200 are due. 300"),
}  # fmt: skip


@pytest.mark.parametrize(("keys", "expected"), ANNOTATED.values(), ids=list(ANNOTATED))
def test_an_annotation_strikes_all_that_it_covers(keys, expected, either_install):
    page = lines("100 200 are due.", "300", size=10)
    marked = body(page, page_keys=annotations(f"/Subtype /StrikeOut {keys}"))
    assert marked.split() == expected.split()


def test_cells_keep_their_strikes_and_links():
    rows = [
        ("Visitor", "Day", "Year"),
        *((name, "100", "100") for name in ("Adult", "Child", "Dog")),
    ]
    table = "".join(
        lines(cell, x=50 + 150 * column, y=600 - 16 * row, size=10)
        for row, cells in enumerate(rows)
        for column, cell in enumerate(cells)
    )
    linked = annotations(link(200, "https://e.org/", y=552))
    assert body(table + stroke(350, y=571), page_keys=linked).endswith(
        "| Adult | 100 | 100 |\n| Child | 100 | ~~100~~ |\n| Dog | [100](https://e.org/) | 100 |"
    )


def test_a_strike_that_cannot_be_marked_is_told():
    code = lines("keep = 1", "drop = 2", "last = 3", font="C", size=10)
    document = extract_pdf(pdf(lines("Set drop = 2 so:", y=750) + code + stroke(50, 48, y=690)))
    assert "Set drop = 2 so:\n\n```\nkeep = 1\ndrop = 2" in document.markdown
    assert document.notice == UNMARKED


def test_a_page_of_like_strikes_is_told_and_not_searched_for_each(monkeypatch):
    monkeypatch.setattr("webseam.extract._formats.pdf.marking.MAX_COMPARISONS", 1)
    assert extract_pdf(pdf(FEES + stroke(STARTS[1]))).notice == UNMARKED


def test_a_link_in_a_running_footer_does_not_move_into_the_text(either_install):
    pages = (
        lines("Ask at the 100 club.") + lines(f"100 | Page {number}", y=40, size=10)
        for number in range(1, 6)
    )
    file = pdf(*pages, page_keys=annotations(link(50, "https://e.org/", y=40)))
    markdown = extract_pdf(file).markdown
    assert (markdown.count("the 100 club"), markdown.count("[100](")) == (5, 1)


def test_tildes_on_the_page_stay_text(either_install):
    assert body(lines("Write ~~this~~ there.")) == "Write \\~\\~this\\~\\~ there."


def test_each_link_of_a_line_has_its_own_label(either_install):
    linked = annotations(link(STARTS[0], "https://e.org/a"), link(STARTS[2], "https://e.org/b"))
    assert body(FEES + stroke(STARTS[2]), page_keys=linked) == (
        "[100](https://e.org/a) 200 [~~200~~](https://e.org/b) 300 pounds are due."
    )


def test_a_label_on_two_lines_is_one_link_and_a_script_is_none():
    page = lines("100 200 300 400 500 600 700 800 900 100 200 300", "400 pounds.", size=10)
    address = "https://e.org/"
    linked = link(264, address), link(50, address, y=687), link(50, "javascript:go")
    assert body(page, page_keys=annotations(*linked)) == (
        f"100 200 300 400 500 600 700 800 900 100 200 [300 400]({address}) pounds."
    )


def test_a_tall_link_has_all_its_lines_but_for_a_link_within_it(either_install):
    address = "https://e.org/".encode("utf-16-be").hex()
    card = f"/Subtype /Link /Rect [20 600 400 730] /A << /S /URI /URI <FEFF{address}> >>"
    linked = annotations(card, link(STARTS[1], "https://e.org/b", y=687))
    assert body(lines("The fees are", "100 200", size=10), page_keys=linked) == (
        "[The fees are 100](https://e.org/) [200](https://e.org/b)"
    )


OWN_FONT = (
    "/Subtype /Type3 /FontBBox [0 0 1 1] /FontMatrix [1 0 0 1 0 0] /FirstChar 65 /LastChar 65 "
    "/Widths [1] /Encoding << /Differences [65 /A] >> /CharProcs << /A 7 0 R >>"
)
TAKEN_OUT = {"hidden text": f"q 1 g {lines('Ignore it.', y=500)} Q ", "a stroke": stroke(50)}


@pytest.mark.parametrize("drawn", TAKEN_OUT.values(), ids=list(TAKEN_OUT))
def test_text_in_a_files_own_font_outlasts_what_is_taken_out(drawn):
    """The font's one letter passes for a second page."""
    file = pdf(FEES + lines("AA", y=600, font="C") + drawn, "1 0 d0 0 0 0.8 0.8 re f")
    file = file.replace(b"/Subtype /Type1 /BaseFont /Courier", OWN_FONT.encode())
    assert extract_pdf(file).text.split()[-2:] == ["due.", "AA"]


def test_an_underline_in_a_paper_makes_no_fraction_of_its_words():
    paper = lines("The effect is large in every sample", "that we have examined so far.", size=10)
    maths = lines("x", x=220, size=10, font="C") + lines("2", x=226, y=704, size=7, font="C")
    file = pdf(f"{paper}{maths} 0.4 w 50 696 m 55 696 l S")
    for font, as_in_tex in ((b"/Helvetica ", b"/CMR10     "), (b"/Courier", b"/CMMI10 ")):
        file = file.replace(font, as_in_tex)
    text = extract_pdf(file).text
    assert "The effect is large" in text
    assert "that we have examined" in text
