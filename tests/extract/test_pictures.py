"""A picture comes fit for a model, and a scan gives its words or says why not."""

import random
import time

import pytest
from PIL import Image

from tests.extract.composed import lines, pdf
from tests.support.pictures import needs_tesseract, opened, saved, scan, sign
from webseam.extract import ExtractError, Ocr, Scan, extract_any
from webseam.extract._formats.pictures import tesseract
from webseam.extract._formats.pictures.rules import Row, in_rows, without_rules
from webseam.extract._formats.pictures.tilt import straightened
from webseam.extract._formats.pictures.words import parse, runs_by_doubt, text_of

ENGLISH = Ocr(languages=("eng",))
RED, WHITE, BLACK = (255, 0, 0), (255, 255, 255), (0, 0, 0)


@pytest.fixture
def no_tesseract(monkeypatch):
    monkeypatch.setenv("PATH", "")


def shown(data, **claims):
    (picture,) = extract_any(data, **claims).images
    image = opened(picture.data)
    assert Image.MIME[image.format] == picture.media_type
    return image


@pytest.mark.parametrize("format", ["PNG", "JPEG", "GIF", "WEBP", "AVIF", "TIFF", "BMP"])
def test_a_picture_is_known_by_its_content_whatever_is_claimed(format, no_tesseract):
    image = shown(saved(sign("Tides"), format), content_type="text/html", name="tides.txt")
    assert (image.size, image.format) == ((480, 90), "JPEG" if format == "JPEG" else "PNG")


@pytest.mark.parametrize("text", ["BMW makes cars.", "GIF89a is how such a file starts."])
def test_text_that_starts_as_a_picture_does_is_text(text):
    assert extract_any(text.encode()).markdown == text


def test_a_large_picture_is_scaled_and_says_so(no_tesseract):
    document = extract_any(saved(Image.new("1", (5000, 100))))
    assert opened(document.images[0].data).size == (2000, 40)
    assert "5000 by 100 pixels, scaled to 2000 by 40" in document.notice
    assert "apt install tesseract-ocr" in document.notice


def test_a_picture_that_does_not_compress_becomes_a_jpeg_of_a_megabyte_at_most(no_tesseract):
    noise = Image.frombytes("RGB", (1200, 1000), random.Random(0).randbytes(3_600_000))
    (picture,) = extract_any(saved(noise, "BMP")).images
    assert picture.media_type == "image/jpeg" and len(picture.data) <= 1_000_000


def test_a_photograph_is_turned_as_its_camera_says(no_tesseract):
    exif = Image.Exif()
    exif[0x0112] = 6
    assert shown(saved(sign(), "JPEG", exif=exif)).size == (90, 480)


CORNERS = {
    "dark on nothing":  (sign("A", mode="RGBA", ground=(0, 0, 0, 0)), "PNG", WHITE),
    "white on nothing": (sign("A", mode="RGBA", ground=(0, 0, 0, 0), ink="white"), "PNG", BLACK),
    "16 bits of grey":  (Image.new("I;16", (9, 9), 0x8080), "PNG", (128, 128, 128)),
    "printer's inks":   (Image.new("CMYK", (9, 9), (0, 255, 255, 0)), "TIFF", RED),
}  # fmt: skip


@pytest.mark.parametrize(("image", "format", "colour"), CORNERS.values(), ids=list(CORNERS))
def test_colours_come_as_a_person_would_see_them(image, format, colour, no_tesseract):
    assert shown(saved(image, format)).getpixel((0, 0)) == colour


def test_further_frames_are_named(no_tesseract):
    pages = saved(sign("One"), "TIFF", save_all=True, append_images=[sign("Two")])
    assert "only the first" in extract_any(pages).notice


@pytest.mark.parametrize("side", [8001, 60_000])
def test_too_many_pixels_are_refused_from_the_header_alone(side):
    data = bytearray(saved(sign(), "BMP")[:60])
    data[18:26] = side.to_bytes(4, "little") * 2
    with pytest.raises(ExtractError, match="over 64,000,000 pixels"):
        extract_any(bytes(data))


@pytest.mark.parametrize("format", ["PNG", "JPEG", "GIF", "WEBP", "AVIF", "TIFF", "BMP"])
@pytest.mark.parametrize("share", [0.05, 0.6])
def test_a_picture_that_was_cut_short_is_refused(format, share, no_tesseract):
    data = saved(sign("High water is at noon."), format)
    with pytest.raises(ExtractError, match="damaged or incomplete"):
        extract_any(data[: int(share * len(data))])


@needs_tesseract
def test_a_picture_gives_its_words_marked_and_as_text():
    document = extract_any(saved(sign("# High water <b>at noon")), ocr=ENGLISH)
    assert document.markdown == (
        "(Words in the picture, recognised by OCR)\n\n\\# High water \\<b>at noon"
    )


@needs_tesseract
def test_a_scan_gives_the_page_that_is_asked_for_and_names_the_rest():
    ocr = Ocr(languages=("eng",), page=3, earlier=(Scan(1, "From before"),))
    document = extract_any(scan("Weir", "Sluice", "High water", "Lock"), ocr=ocr)
    assert document.markdown == (
        "## Page 1, recognised by OCR\n\nFrom before\n\n## Page 3, recognised by OCR\n\nHigh water"
    )
    assert "PDF pages 2, 4 remain unread" in document.notice
    assert (document.problem, document.truncated) == (None, True)


@needs_tesseract
def test_with_no_time_a_scan_says_what_remains():
    document = extract_any(scan("Weir", "Lock"), ocr=Ocr(until=time.time()))
    assert document.scans == (Scan(1), Scan(2)) and "1-2 remain unread" in document.notice


@needs_tesseract
def test_a_page_that_is_upside_down_is_turned():
    text = "\n".join(["The wheel turns whenever the sluice is open"] * 6)
    image = sign(text, size=(700, 300)).rotate(180)
    assert extract_any(saved(image), ocr=ENGLISH).text.count("the sluice is open") == 6


@needs_tesseract
def test_a_missing_language_is_named_with_its_package():
    document = extract_any(scan("Weir"), ocr=Ocr(languages=("eng", "aze_cyrl")))
    assert document.problem == "scanned-pdf" and "tesseract-ocr-aze-cyrl" in document.notice


@pytest.mark.parametrize(("y", "problem"), [(20, "scanned-pdf"), (400, None)])
def test_a_stamp_in_the_margin_does_not_hide_a_scan(y, problem, no_tesseract):
    whole_page = "q 595 0 0 842 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q "
    document = extract_any(pdf(whole_page + lines("Scanned with the harbour's own app", y=y)))
    assert document.problem == problem


def test_of_many_installed_languages_the_commonest_are_used(monkeypatch):
    monkeypatch.setattr(tesseract.shutil, "which", lambda name: name)
    present = ["afr", "amh", "ara", "asm", "aze", "chi_sim", "eng", "fra"]
    monkeypatch.setattr(tesseract, "_languages_of", lambda _: present)
    assert tesseract.installed(()).language_list == "eng+chi_sim+fra+afr+amh+ara"


def test_a_ruled_table_is_read_row_by_row_without_its_lines():
    image = Image.new("L", (600, 200), "white")
    for y in (10, 60, 110):
        image.paste(0, (10, y, 590, y + 2))
    image.paste(0, (10, 59, 300, 60))  # The edge of a line, which is too faint further on.
    image.paste(0, (10, 150, 590, 190))  # A dark band, which may hold light letters.
    erased, rows = without_rules(image)
    assert (erased.getpixel((300, 60)), erased.getpixel((300, 170))) == (255, 0)
    cells = [("Weir", 20, 20), ("Lock", 20, 70), ("8", 400, 20), ("4", 400, 70)]
    words = [
        word._replace(box=(x, y, x + 50, y + 30))
        for text, x, y in cells
        for word in reported((90, text))
    ]
    assert text_of(in_rows(words, rows)) == "Weir 8\nLock 4"


def test_a_row_is_read_cell_by_cell_when_one_has_two_lines():
    boxes = {"Shut": (300, 10, 380, 30), "Weir": (20, 25, 90, 45), "today": (300, 40, 390, 60)}
    words = [word._replace(box=boxes[word.text]) for word in reported((90, " ".join(boxes)))]
    assert text_of(in_rows(words, [Row(0, 0, 0, 600, 70)])) == "Weir Shut today"


def ruled_page(paper=255):
    image = sign("\n".join(["The wheel turns whenever the sluice is open"] * 6), (700, 330), "L")
    for y in (270, 320):
        image.paste(0, (20, y, 680, y + 2))
    return image.point(lambda grey: grey * paper / 255)


@pytest.mark.parametrize("degrees", [0.6, -1.2, 7])
def test_a_tilted_page_is_straightened_so_that_its_rows_are_found(degrees):
    tilted = ruled_page().rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=255)
    erased, (row,) = without_rules(straightened(tilted))
    assert row.bottom - row.top == pytest.approx(50, abs=2)
    assert erased.crop((row.left + 5, row.top, row.right - 5, row.bottom)).getextrema()[0] > 150


LEVEL = {
    "a level page": ruled_page(),
    "grey paper":   ruled_page(paper=170),
    "one word":     sign("Weir", mode="L"),
    "noise":        Image.frombytes("L", (300, 300), random.Random(0).randbytes(90_000)),
    "one pixel":    Image.new("L", (1, 1)),
}  # fmt: skip


@pytest.mark.parametrize("image", LEVEL.values(), ids=list(LEVEL))
def test_what_has_no_tilted_lines_is_not_turned(image):
    assert straightened(image) is image


def reported(*lines):
    """Words as tesseract reports them, from lines that are each a confidence and a text."""
    rows = (
        f"5\t1\t1\t1\t{number}\t1\t0\t0\t9\t9\t{confidence}\t{word}"
        for number, (confidence, text) in enumerate(lines)
        for word in text.split()
    )
    return list(parse("\n".join(["header", *rows])))


TEXTS = {
    "a split word":     ([(90, "the har-"), (90, "bour wall")], "the harbour wall"),
    "short lines":      ([(90, "Weir 8"), (90, "Lock 4")], "Weir 8\nLock 4"),
    "Chinese":          ([(90, "大 潮 将 至 at noon")], "大潮将至 at noon"),
    "a full line":      ([(90, "潮" * 30), (90, "水")], "潮" * 30 + "水"),
    "noise":            ([(20, "ee Wes ae oS"), (90, "Exit")], "Exit"),
    "one smudged line": ([(95, "High water is at noon today"), (40, "6.2")],
                         "High water is at noon today\n6.2"),
}  # fmt: skip


@pytest.mark.parametrize(("lines", "text"), TEXTS.values(), ids=list(TEXTS))
def test_words_become_text(lines, text):
    assert text_of(reported(*lines)) == text


@pytest.mark.parametrize(("other", "doubted"), [("大潮", ["RADE."]), ("tide", [])])
def test_doubtful_capitals_among_chinese_get_a_second_look(other, doubted):
    runs = runs_by_doubt(reported((90, f"{other} GNU"), (30, "RADE. dif")))
    assert [word.text for in_doubt, run in runs if in_doubt for word in run] == doubted
