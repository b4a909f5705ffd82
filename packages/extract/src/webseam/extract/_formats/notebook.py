"""Jupyter notebooks: their prose, their code, and what the code printed."""

import json
import re
from collections.abc import Iterator
from typing import Any

import attrs

from webseam.extract._document import Document, ExtractError
from webseam.extract._formats.markdown import markdown_document
from webseam.extract._formats.source import Source
from webseam.text.escaping import code_block
from webseam.text.invisible import visible, without_colours
from webseam.text.markdown import blocks, closing_fence

MAX_OUTPUT_CHARACTERS = 4_000

# A progress bar draws itself again after each carriage return.
_OVERWRITTEN = re.compile(r"^[^\n]*\r(?=[^\r\n])", re.MULTILINE)
_INLINE_DATA = re.compile(r"(data:[\w/+.-]{1,100};base64,)[\w+/=\s]{100,}")
_LANGUAGE = re.compile(r"[\w+#.-]{1,30}")


def convert_notebook(source: Source) -> Document:
    try:
        notebook = json.loads(source.whole_text())
        language = _language(notebook.get("metadata", {}))
        pieces = [piece for cell in _cells(notebook) for piece in _cell(cell, language)]
    except (ValueError, RecursionError, LookupError, TypeError, AttributeError) as error:
        raise ExtractError(
            "This notebook is over the size limit. Look for a copy without its outputs."
            if source.truncated
            else "This notebook is damaged or incomplete. Look for another copy."
        ) from error
    document = markdown_document(
        "\n\n".join(piece.markdown for piece in pieces),
        text="\n\n".join(piece.text for piece in pieces),
        url=source.url,
    )
    notice = f"Outputs of over {MAX_OUTPUT_CHARACTERS:,} characters are shortened."
    return attrs.evolve(document, notice=notice if any(p.is_shortened for p in pieces) else None)


@attrs.frozen
class _Piece:
    markdown: str
    text: str
    is_shortened: bool = False


def _cells(notebook: Any) -> list[Any]:
    if "worksheets" in notebook:  # As saved before 2015.
        return [cell for sheet in notebook["worksheets"] for cell in sheet["cells"]]
    return list(notebook["cells"])


def _language(metadata: Any) -> str:
    name = metadata.get("language_info", {}).get("name")
    name = name or metadata.get("kernelspec", {}).get("language")
    if not name:
        return "python"
    return name.lower() if _LANGUAGE.fullmatch(name) else ""


def _cell(cell: Any, language: str) -> Iterator[_Piece]:
    source = _text(cell.get("source") or cell.get("input") or "")
    if source and cell["cell_type"] == "markdown":
        yield _Piece(_closed(source), source)
    elif source:
        yield _Piece(code_block(source, language if cell["cell_type"] == "code" else ""), source)
    for output in cell.get("outputs") or ():
        if text := _output(output):
            shown = _shortened(text)
            yield _Piece(f"Output:\n\n{code_block(shown, '')}", shown, shown != text)


def _output(output: Any) -> str:
    if "ename" in output:
        error = f"{output['ename']}: {output.get('evalue', '')}"
        traceback = _text("\n".join(output.get("traceback") or ()))
        return traceback if _text(error) in traceback else _text(f"{traceback}\n{error}")
    forms = output.get("data") or {}
    return _text(output.get("text") or forms.get("text/markdown") or forms.get("text/plain") or "")


def _text(value: str | list[str]) -> str:
    text = _OVERWRITTEN.sub("", without_colours("".join(value)))
    return visible(_INLINE_DATA.sub(r"\1…", text)).strip("\n").rstrip()


def _shortened(text: str) -> str:
    """The start of a text and its end, which is where a log or a traceback has its result."""
    if len(text) <= MAX_OUTPUT_CHARACTERS:
        return text
    half = MAX_OUTPUT_CHARACTERS // 2
    return f"{text[:half]}\n[{len(text) - 2 * half:,} characters left out]\n{text[-half:]}"


def _closed(markdown: str) -> str:
    """A cell's Markdown, with any fence that it leaves open closed."""
    unclosed = [b for b in blocks(markdown) if b.kind == "block" and b.inner[1] == len(markdown)]
    return "\n".join([markdown, *(closing_fence(markdown, block) for block in unclosed)])
