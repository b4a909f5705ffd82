"""What a body is, and the text that it holds."""

import pytest

from webseam.text.decoding import decode
from webseam.text.sniffing import BINARY, HTML, JSON, PDF, PLAIN, XML, sniff

WORDS = "Le café est très apprécié à Noël"
SAVED = {
    "UTF-8":                  (None, WORDS.encode()),
    "UTF-8 with a mark":      (None, WORDS.encode("utf-8-sig")),
    "UTF-16":                 ("text/plain", WORDS.encode("utf-16")),
    "JSON in UTF-16":         ("application/json", WORDS.encode("utf-16")),
    "Markdown in cp1252":     ("text/markdown", WORDS.encode("cp1252")),
    "JSON that names cp1252": ("application/json; charset=latin1", WORDS.encode("cp1252")),
}  # fmt: skip


@pytest.mark.parametrize(("content_type", "data"), SAVED.values(), ids=list(SAVED))
def test_text_is_read_as_it_was_saved(content_type, data):
    assert decode(data, content_type) == WORDS


@pytest.mark.parametrize("content_type", ["application/json", "Application/LD+JSON; profile=x"])
def test_a_stray_byte_in_json_spoils_only_itself(content_type):
    assert decode('["café", "'.encode() + b'\xff"]', content_type) == '["café", "\ufffd"]'


KINDS = {
    "XHTML":                   ("application/xhtml+xml", b"<html/>", HTML),
    "a claim to be text":      ("Text/Plain ; charset=utf-8", b"<html>", PLAIN),
    "a PDF served as HTML":    ("text/html", b"\xef\xbb\xbf\n%PDF-1.7", PDF),
    "a PDF after a warning":   (None, b"Warning: x\n%PDF-1.7", PDF),
    "text that quotes a PDF":  ("text/plain", b"As in:\n%PDF-1.7", PLAIN),
    "a damaged PDF":           ("application/x-pdf", b"\0\1\2", PDF),
    "a login page for a PDF":  ("application/pdf", b"<!DOCTYPE html>Sign in", HTML),
    "a zip served as CSV":     ("text/csv", b"PK\3\4", BINARY),
    "a zip served as a PDF":   ("application/pdf", b"PK\3\4\0\0\0", BINARY),
    "a picture":               (None, b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", BINARY),
    "HTML in UTF-16":          ("binary/octet-stream", "\n<html>".encode("utf-16"), HTML),
    "decoded HTML":            (None, "<p>Hi", HTML),
    "a feed":                  ("*/*", b"<?xml version='1.0'?><rss/>", XML),
    "JSON":                    (None, b'{"a": 1}', JSON),
    "text with a bell":        (None, b"Done\a\n", PLAIN),
    "text that opens with <":  (None, b"<stdio.h> is a header", PLAIN),
    "nothing":                 ("", b"", PLAIN),
}  # fmt: skip


@pytest.mark.parametrize(("content_type", "content", "kind"), KINDS.values(), ids=list(KINDS))
def test_the_kind_comes_from_the_first_bytes_and_the_claim(content_type, content, kind):
    assert sniff(content_type, content) == kind
