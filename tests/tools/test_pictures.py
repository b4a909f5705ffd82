"""`web_fetch` shows pictures, draws a PDF's pages, and reads a scan as far as it is asked to."""

import pytest

from tests.extract.composed import lines, pdf
from tests.support.pictures import needs_tesseract, opened, saved, scan, sign
from tests.support.servers import reply
from webseam.read import WebPage

pytestmark = pytest.mark.usefixtures("shared_workers")

CHART = "1 0 0 rg 0 0 595 842 re f "
REPORT = reply(pdf(lines("The tides of the year"), CHART), type="application/pdf")
SCAN = reply(scan("The weir is shut", "The sluice is open", "High water at noon"), type=None)


@pytest.fixture(autouse=True)
def _english(monkeypatch):
    monkeypatch.setenv("WEBSEAM_READ_OCR_LANGUAGES", "eng")


@pytest.fixture
def fetch(tools, site):
    site.routes |= {"/report": REPORT, "/scan": SCAN, "/page": reply("<p>Twice a day.")}
    return lambda path, **more: tools.call("web_fetch", {"url": site.url + path, **more})


async def test_a_picture_comes_with_text_and_outlives_json(read):
    result = await read(reply(saved(sign()), type="image/png"))
    (picture,) = result.images
    assert (picture.media_type, opened(picture.data).size) == ("image/png", (480, 90))
    assert "This is a picture of 480 by 90 pixels." in result.text
    assert WebPage.from_json(result.part.page.to_json()).images == result.images


async def test_a_picture_of_another_format_is_refused_with_those_that_work(read):
    result = await read(reply(b"\0\0\0\x18ftypheic\0\0\0\0", type="image/heic"))
    assert result.error.code == "WEB_UNSUPPORTED_CONTENT_TYPE" and "PNG, JPEG" in result.text


async def test_image_draws_the_page_that_is_named_from_one_download(fetch, site):
    first, chart = await fetch("/report", image=True), await fetch("/report#page=2", image=True)
    assert "The tides of the year" in first.text and "add #page=N" in first.text
    assert "The picture is of PDF page 2. PDF page 2 gave no text." in chart.text
    image = opened(chart.images[0].data)
    assert (image.height, image.getpixel((9, 9))) == (2000, (255, 0, 0))
    assert not (await fetch("/report#page=2")).images and len(site.heard) == 1


async def test_image_works_on_a_pdf_that_was_read_before(fetch):
    await fetch("/report")
    assert (await fetch("/report#page=1", image=True)).images


@pytest.mark.parametrize("number", [0, 3])
async def test_a_page_that_the_pdf_lacks_is_not_drawn(number, fetch):
    result = await fetch(f"/report#page={number}", image=True)
    assert result.error.code == "WEB_INVALID_ARGUMENTS" and "from 1 to 2" in result.text


async def test_image_on_a_web_page_gives_the_text_and_says_why(fetch):
    result = await fetch("/page", image=True)
    assert not result.images and "Twice a day." in result.text and "no picture" in result.text


@needs_tesseract
async def test_a_scan_is_read_by_the_page_and_find_reads_the_rest(fetch, site):
    second = await fetch("/scan#page=2")
    assert "The sluice is open" in second.text and "pages 1, 3 remain unread" in second.text
    assert "pages 1, 3 remain" in (await fetch("/scan", offset=1)).text
    found = await fetch("/scan", find="high water")
    assert "Page 3, recognised by OCR" in found.text and "High water at noon" in found.text
    assert "remain" not in found.text and len(site.heard) == 1


@needs_tesseract
async def test_another_fetch_goes_on_with_the_pages_that_remain(fetch):
    await fetch("/scan#page=3")
    assert "The weir is shut" in (await fetch("/scan")).text


@needs_tesseract
async def test_find_reaches_the_words_of_a_picture(read):
    result = await read(reply(saved(sign("High water at noon")), type="image/png"), find="noon")
    assert "High water at noon" in result.data["content"] and "OCR" in result.text
