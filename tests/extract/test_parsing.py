"""The tree is the one that a browser would end up with."""

# ruff: noqa: E501 - a case is one row

import pytest

from tests.extract.sample_site import table
from webseam.extract import extract

XHTML = '<html xmlns="http://www.w3.org/1999/xhtml">'


def waiting(name):
    return f'<!--$?--><template id="{name}"></template><p>Loading</p><!--/$-->'


def segment(name, html):
    return f'<div hidden id="{name}">{html}</div>'


PAGES = {
    "segments out of order": (f"<div>{waiting('B:0')}<p>two</p>{waiting('B:1')}</div>{segment('S:1', '<p>three</p>')}{segment('S:0', '<p>one</p>')}", "one two three"),
    "segment within a segment": (f"<div>{waiting('B:0')}<p>three</p></div>{segment('S:1', '<p>two</p>')}{segment('S:0', '<p>one</p>' + waiting('B:1'))}", "one two three"),
    "segments paired by a script": (f"<div>{waiting('B:0')}{waiting('B:1')}</div>{segment('S:0', '<p>two</p>')}{segment('S:1', '<p>one</p>')}<script>$RC('B:1','S:0');$RC('B:0','S:1')</script>", "one two"),
    "streamed row": ('<table><tbody><template id="P:1"></template><tr><td>two</table><table hidden><tbody id="S:1"><tr><td>one</table>', "one two"),
    "segment for an ordinary box": (f"<div id=slot>Loading</div><p>two</p>{segment('late', '<p>one</p>')}<script>swap('slot', 'late')</script>", "one two"),
    "segment in a template": ("<div id=slot></div><p>two</p><template id=late><p>one</p></template><script>$('#slot').replaceWith($('#late'))</script>", "one two"),
    "segment with no place": (f"<p>one</p>{segment('S:0', '<p>two</p>')}", "one two"),
    "self-closed elements": (f'{XHTML}<head><title/></head><body><p>one</p><iframe src=""/><textarea/><p>two</p>', "one two"),
    "self-closed after a space": (f"{XHTML}<body><p>one</p><script /><p>two</p>", "one two"),
    "character data": (f"{XHTML}<body><pre><![CDATA[a <b> c]]></pre>", "a <b> c"),
}  # fmt: skip


@pytest.mark.parametrize(("html", "words"), **table(PAGES))
def test_text_comes_in_its_order(html, words):
    assert extract(html, full=True).text.split() == words.split()
