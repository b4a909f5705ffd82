from tests.extract import composed
from webseam.web._runtime.install import install_hint


async def test_a_document_that_needs_the_extra_says_how_to_add_it(tools, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['anydoc'] = None")
    monkeypatch.syspath_prepend(tmp_path)  # A new worker inherits the path.
    result = await tools.convert(composed.docx(composed.paragraph(composed.run("Tides"))))
    assert result.error.code == "WEB_UNSUPPORTED_CONTENT_TYPE"
    assert result.text.endswith(f"needs the `documents` extra. {install_hint('documents')}")
