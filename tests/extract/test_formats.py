"""One table tells what a body is, whatever its server claims."""

import subprocess
import sys

import pytest

from tests.support.command import ROOT
from webseam.extract import ExtractError, UnsupportedFormat, extract_any

PDF = (ROOT / "tests/extract/pages/pdf-two-pages/page").read_bytes()
PAGE = b"<!doctype html><h1>Tides</h1><p>High at <b>noon</b> today."
FEED = b"<rss><channel><title>Tides</title><item><title>Noon</title></item></channel></rss>"
AS_PAGE, AS_FEED = "# Tides\n\nHigh at **noon** today.", "# Tides\n\n## Noon"

CHOICES = {
    "HTML":                     (PAGE, {"content_type": "text/html; charset=utf-8"}, AS_PAGE),
    "HTML with no type":        (PAGE, {}, AS_PAGE),
    "HTML in UTF-16":           (PAGE.decode().encode("utf-16"), {"name": "saved"}, AS_PAGE),
    "decoded HTML":             (PAGE.decode(), {"content_type": "text/html"}, AS_PAGE),
    "an error page as a PDF":   (PAGE, {"content_type": "application/pdf"}, AS_PAGE),
    "an error page at a .md":   (PAGE, {"url": "https://e.org/a.md"}, AS_PAGE),
    "a saved fragment":         (b"High at <b>noon</b>.", {"name": "-"}, "High at **noon**."),
    "HTML served as text":      (PAGE, {"content_type": "text/plain"}, PAGE.decode()),
    "a feed":                   (FEED, {"content_type": "application/rss+xml"}, AS_FEED),
    "a feed served as HTML":    (FEED, {"content_type": "text/html"}, AS_FEED),
    "a feed with no type":      (FEED, {}, AS_FEED),
    "other XML":                (b"<a><b/></a>", {"content_type": "text/xml"}, "<a><b/></a>"),
    "JSON that quotes HTML":    (b'{"a":  "<b>c</b>"}', {"name": "-"}, '{"a":  "<b>c</b>"}'),
    "text":                     (b" a_b\r\n\r\n```\n", {}, " a_b\r\n\r\n```\n"),
    "text that hides a tag":    ("a\U000e0041b", {"content_type": "text/plain"}, "ab"),
    "a log in colours":         (b"\x1b[1;32mok\x1b[0m", {"name": "ci.log"}, "ok"),
    "text that quotes a PDF":   (b"As:\n%PDF-", {"content_type": "text/plain"}, "As:\n%PDF-"),
}  # fmt: skip


@pytest.mark.parametrize(("content", "claims", "markdown"), CHOICES.values(), ids=list(CHOICES))
def test_a_body_goes_to_the_converter_for_its_format(content, claims, markdown):
    assert extract_any(content, **claims).markdown == markdown


@pytest.mark.parametrize("content_type", [None, "application/pdf", "text/html", "text/plain"])
def test_a_pdf_is_read_under_any_type(content_type):
    assert extract_any(PDF, content_type=content_type).page_count == 2


@pytest.mark.parametrize(
    "claims", [{"content_type": "text/markdown"}, {"name": "A.MD"}, {"url": "http://e.org/a.md?x"}]
)
def test_markdown_stays_as_written_and_is_indexed(claims):
    written = "# Tides\n\n## High *water*\n\n[Next](/b) ![map](/c.png) <https://f.org/>\n"
    document = extract_any(
        written, **{"content_type": "text/plain", "url": "http://e.org/"} | claims
    )
    assert (document.markdown, document.title, document.is_markdown) == (written, "Tides", True)
    assert [anchor.name for anchor in document.anchors] == ["tides", "high-water"]
    assert document.links == ("http://e.org/b", "https://f.org/")


META, DECLARATION = '<meta charset="koi8-r">', '<?xml version="1.0" encoding="koi8-r"?>'
ENCODINGS = {
    "HTML obeys a meta":             ("text/html", f"{META}<p>Прилив", "koi8-r"),
    "XML obeys its declaration":     ("text/xml", f"{DECLARATION}<a>Прилив</a>", "koi8-r"),
    "XML only quotes a meta":        ("text/xml", f"<a>{META}Прилив</a>", "utf-8"),
    "text only quotes a meta":       ("text/plain", f"{META} Прилив", "utf-8"),
    "text only quotes a declaration": ("text/plain", f"{DECLARATION} Прилив", "utf-8"),
    "Markdown only quotes a meta":   ("text/markdown", f"`{META}` Прилив", "utf-8"),
    "CSV only quotes a meta":        ("text/csv", f"{META},Прилив", "utf-8"),
    "old text only quotes a meta":   ("text/plain", f"{META} Прилив и отлив на море", "cp1251"),
    "untyped HTML obeys a meta":     (None, f"{META}<p>Прилив", "koi8-r"),
    "untyped text quotes a meta":    (None, f"Write {META} Прилив", "utf-8"),
    "JSON only quotes a meta":       ("application/json", f"{META} Прилив", "utf-8"),
    "the header beats a quoted meta": ("text/plain; charset=utf-8", f"{META} Прилив", "utf-8"),
    "text obeys the header":         ("text/plain; charset=cp866", "Прилив", "cp866"),
    "text obeys a byte order mark":  ("text/plain; charset=cp866", "Прилив", "utf-16"),
}  # fmt: skip


@pytest.mark.parametrize(("type", "text", "encoding"), ENCODINGS.values(), ids=list(ENCODINGS))
def test_only_a_real_statement_of_the_encoding_counts(type, text, encoding):
    assert "Прилив" in extract_any(text.encode(encoding), content_type=type).markdown


@pytest.mark.parametrize(("limit", "kept", "truncated"), [(3, "abc", True), (4, "abcd", False)])
def test_text_is_cut_at_the_limit(limit, kept, truncated):
    document = extract_any(b"abcd", max_chars=limit)
    assert (document.markdown, document.truncated) == (kept, truncated)


@pytest.mark.parametrize(
    ("content", "claims"), [(b"\x7fELF\x02\x01\x00", {}), (b"From: a\n\n<p>b", {"name": "a.mhtml"})]
)
def test_binary_data_and_archives_are_refused(content, claims):
    with pytest.raises(UnsupportedFormat, match="binary data"):
        extract_any(content, **claims)


def test_binary_data_served_as_a_pdf_is_a_damaged_one():
    with pytest.raises(ExtractError, match="damaged"):
        extract_any(b"\x00\x01\x02", content_type="application/pdf")


def test_text_formats_load_no_heavy_library():
    script = """import sys
from webseam.extract import extract_any
for name in ("a.txt", "a.csv", "a.md"):
    extract_any(b"a,b <i hidden>c</i>", name=name)
print(*sorted({"numpy", "pypdfium2", "anydoc", "liteparse"} & set(sys.modules)))"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == []
