"""CSV files become tables, and notebooks prose and code, with every value as it was written."""

import json

import pytest

from webseam.extract import ExtractError, extract_any

TABLE = "| Café | Fee |\n| --- | --- |\n| 007 | 1,50 |\n| x | 2,25 |"
SAVED = {
    "commas":           'Café,Fee\n007,"1,50"\nx,"2,25"\n'.encode(),
    "spaces after":     'Café, Fee\n007, "1,50"\nx, "2,25"'.encode(),
    "semicolons":       "Café;Fee\r\n007;1,50\r\nx;2,25\r\n".encode("utf-8-sig"),
    "tabs in UTF-16":   "Café\tFee\r\n007\t1,50\r\nx\t2,25\r\n".encode("utf-16"),
    "Windows-1252":     "Café;Fee\r007;1,50\rx;2,25\r".encode("cp1252"),
    "Excel's hint":     "sep=:\nCafé:Fee\n007:1,50\nx:2,25".encode(),
    "a stray NUL":      "Café;Fee\n007\0;1,50\nx;2,25".encode(),
    "empty rows":       "\nCafé;Fee;\n;;\n007;1,50;\n\nx;2,25;\n".encode(),
}  # fmt: skip


@pytest.mark.parametrize("data", SAVED.values(), ids=list(SAVED))
def test_a_table_is_the_same_however_it_was_saved(data):
    assert extract_any(data, name="fees.csv").markdown == TABLE


CLAIMS = [
    ("text/csv", "/fees"),
    ("application/vnd.ms-excel", "/fees.csv?v=2"),
    ("text/plain", "/fees.CSV"),
    ("text/html", "/fees.csv"),
    ("application/octet-stream", "/download"),
]


@pytest.mark.parametrize(("content_type", "path"), CLAIMS)
def test_a_table_is_read_whatever_its_server_claims(content_type, path):
    document = extract_any(
        SAVED["semicolons"], content_type=content_type, url=f"http://e.org{path}"
    )
    assert document.markdown == TABLE


def test_sentences_with_commas_are_no_table():
    assert not extract_any(b"Well, it turns.\nYes, it does.\nNo, not now.\n").is_markdown


SHAPES = {
    "lines and pipes": ('a,b\n"1\n2",<i>|\n', "| a | b |\n| --- | --- |\n| 1<br>2 | \\<i>\\| |"),
    "ragged rows":     ("a,b\n1,2,3\n", "| a | b |  |\n| --- | --- | --- |\n| 1 | 2 | 3 |"),
    "a title":         ("# Fees\n\na;b\n1;2\n", "\\# Fees\n\n| a | b |\n| --- | --- |\n| 1 | 2 |"),
    "an unnamed index": (",b\n0,2\n", "|  | b |\n| --- | --- |\n| 0 | 2 |"),
    "one column":      ("a\n1\n", "| a |\n| --- |\n| 1 |"),
    "decimal commas":  ("a\n1,5\n2\n-1.000,2 €", "| a |\n| --- |\n| 1,5 |\n| 2 |\n| -1.000,2 € |"),
    "two of integers": ("a,b\n1,50\n", "| a | b |\n| --- | --- |\n| 1 | 50 |"),
    "nothing":         ("", ""),
}  # fmt: skip


@pytest.mark.parametrize(("text", "markdown"), SHAPES.values(), ids=list(SHAPES))
def test_no_value_is_lost_or_shifted(text, markdown):
    assert extract_any(text, content_type="text/csv").markdown == markdown


@pytest.mark.parametrize("text", ["a,b\n1,2\n3,456\n", "a,b\r1,2\r3,456\r"])
def test_a_cut_table_ends_with_a_whole_row(text):
    document = extract_any(text, content_type="text/csv", max_chars=11)
    assert (document.text, document.truncated) == ("a\tb\n1\t2", True)
    assert "first 2 rows" in document.notice


@pytest.mark.parametrize("header", ["a,b", '"a" side,b'])
def test_a_quote_that_never_closes_is_named(header):
    assert "Line 2" in extract_any(f'{header}\n1,"2\n3,4\n', content_type="text/csv").notice


def notebook(*cells):
    return json.dumps(
        {"cells": cells, "metadata": {"kernelspec": {"language": "R"}}, "nbformat": 4}
    )


def code(source, *outputs):
    return {"cell_type": "code", "source": source, "outputs": outputs}


def printed(text):
    return f"```r\nx\n```\n\nOutput:\n\n```\n{text}\n```"


CELLS = {
    "prose": ({"cell_type": "markdown", "source": ["# Tides\n", "*High*"]}, "# Tides\n*High*"),
    "an open fence": ({"cell_type": "markdown", "source": "```\nx"}, "```\nx\n```"),
    "a pasted image": (
        {"cell_type": "markdown", "source": f"![map](data:image/png;base64,{'A' * 200})"},
        "![map](data:image/png;base64,…)",
    ),
    "code with a fence inside": (code("'```'"), "````r\n'```'\n````"),
    "a stream": (code("x", {"text": ["1%\r", "100%\n", "done\n"]}), printed("100%\ndone")),
    "a figure": (code("x", {"data": {"image/png": "AAAA", "text/plain": "Map"}}), printed("Map")),
    "an error": (
        code("x", {"ename": "Error", "evalue": "no x", "traceback": ["\x1b[0;31mline 1\x1b[0m"]}),
        printed("line 1\nError: no x"),
    ),
}  # fmt: skip


@pytest.mark.parametrize(("cell", "markdown"), CELLS.values(), ids=list(CELLS))
def test_a_notebook_gives_its_prose_code_and_printed_output(cell, markdown):
    assert extract_any(notebook(cell), content_type="text/plain").markdown == markdown


def test_a_long_output_keeps_its_two_ends():
    document = extract_any(notebook(code("x", {"text": f"first {'.' * 9_000} last"})))
    assert "first" in document.markdown
    assert document.markdown.endswith("last\n```")
    assert (len(document.markdown) < 4_100, "shortened" in document.notice) == (True, True)


@pytest.mark.parametrize("text", [notebook(code("x"))[:-9], notebook(code(7))])
def test_a_broken_notebook_says_so(text):
    with pytest.raises(ExtractError, match="damaged"):
        extract_any(text)


def test_other_json_with_cells_stays_as_it_is():
    text = '{"cells": [{"cell_type": "neuron", "count": 3}]}'
    assert extract_any(text, content_type="application/json").markdown == text
