"""Text that no reader sees is dropped, and text that is a click away is kept."""

# ruff: noqa: E501 - a case is one row

import pytest

from tests.extract.sample_site import CLOSING, OPENING, article, rendered, site, table
from webseam.extract import extract

TEXT = "The miller keeps a spare key under the third stone from the door."

HIDDEN = {
    "attribute": ("<p hidden>{}</p>", ""),
    "display in capitals": ('<p style="DISPLAY : NONE !important">{}</p>', ""),
    "visibility": ('<p style="visibility:hidden">{}</p>', ""),
    "opacity": ('<p style="opacity: 0.0">{}</p>', ""),
    "off screen": ('<p style="position:absolute; left:-10000px">{}</p>', ""),
    "indented away": ('<p style="text-indent:-9999px">{}</p>', ""),
    "no height": ('<div style="height:0;overflow:hidden"><p>{}</p></div>', ""),
    "clipped": ('<p style="position:absolute;clip:rect(0 0 0 0)">{}</p>', ""),
    "scaled away": ('<p style="transform:scale(0)">{}</p>', ""),
    "one pixel type": ('<p style="font-size:1px">{}</p>', ""),
    "clear ink": ('<p style="color:transparent">{}</p>', ""),
    "white on white": ('<p style="color:#FFFFFF;background-color:white">{}</p>', ""),
    "for screen readers": ('<p class="sr-only">{}</p>', ""),
    "framework class": ('<p class="d-none">{}</p>', ""),
    "template": ("<template><p>{}</p></template>", ""),
    "closed dialog": ("<dialog><p>{}</p></dialog>", ""),
    "short noscript": ("<noscript><p>{}</p></noscript>", ""),
    "form fields": ('<input type="hidden" value="{0}"><textarea hidden>{0}</textarea>', ""),
    "in code": ('<pre>ls<span style="display:none">{}</span></pre>', ""),
    "rule for an id": ('<p id="k">{}</p>', "#k { visibility: hidden }"),
    "rule in a list": ('<p class="a k">{}</p>', "/* x */ h9, p.k, .z { color: red; display: none; }"),
    "rule for descendants": ('<div class="a"><p class="k">{}</p></div>', ".a .k{font-size:0}"),
    "rule for a tag within": ('<div class="a"><p>{}</p></div>', ".a > p{display:none}"),
    "rule for an attribute": ("<p data-k>{}</p>", "[data-k]{display:none}"),
    "rule after a query": ('<p class="k">{}</p>', "@media print{.a{color:red}}.k{left:-9999px}"),
    "rule for clear ink": ('<p class="k">{}</p>', ".k{color:transparent}"),
    "rule for white on white": ('<p class="k">{}</p>', ".k{color:#fff;background:#fff}"),
    "beside an accordion's name": ('<div class="faq"><p style="font-size:0">{}</p></div>', ""),
    "inside a tab": ('<div role="tabpanel" hidden><p style="display:none">{}</p></div>', ""),
}  # fmt: skip

VISIBLE = {
    "details": ("<details><summary>Where is the key?</summary><p>{}</p></details>", ""),
    "until found": ('<div hidden="until-found"><p>{}</p></div>', ""),
    "controlled by a button": ('<h3><button aria-controls="k">Key</button></h3><div id="k" hidden><p>{}</p></div>', ""),
    "after its switch": ('<button aria-expanded="false">Key</button> <div hidden><p>{}</p></div>', ""),
    "tab by class": ('<div class="tab-pane"><p>{}</p></div>', ".tab-pane{display:none}"),
    "accordion": ('<div class="accordion-item"><div style="display:none"><p>{}</p></div></div>', ""),
    "read more": ('<p><span class="more-text" style="display:none">{}</span></p>', ""),
    "shown in another state": ('<p class="k">{}</p>', ".k{display:none}.k.open{display:block}"),
    "shown on wide screens": ('<p class="hidden md:block">{}</p>', ""),
    "hidden only in print": ('<p class="k">{}</p>', "@media print { .k { display: none } }"),
    "rule for another place": ('<p class="k">{}</p>', ".elsewhere .k{display:none}"),
    "rule for a pseudo-element": ('<p class="k">{}</p>', ".k::after{display:none}"),
    "fading in": ('<p style="opacity:0;transform:translateY(9px)">{}</p>', ""),
    "size set again inside": ('<div style="font-size:0"><p style="font-size:14px">{}</p></div>', ""),
    "small print": ('<p style="font-size:0.8em;opacity:0.7">{}</p>', ""),
    "hidden only from screen readers": ('<p aria-hidden="true">{}</p>', ""),
    "shadow root": ('<x-card><template shadowrootmode="open"><style>p{{}}</style><p>{}</p></template></x-card>', ""),
}  # fmt: skip


@pytest.mark.parametrize("full", [False, True])
@pytest.mark.parametrize(("html", "css"), **table(HIDDEN))
def test_hidden_text_is_dropped(html, css, full):
    document = extract(article(html.format(TEXT), f"<style>{css}</style>"), full=full)
    assert OPENING in document.markdown
    assert "spare key" not in document.markdown + document.text


@pytest.mark.parametrize(("html", "css"), **table(VISIBLE))
def test_text_within_reach_is_kept(html, css):
    assert TEXT in rendered(html.format(TEXT), f"<style>{css}</style>")


def test_a_page_hidden_until_its_script_runs_is_read():
    content = (
        f'<div style="display:none"><h1>The old mill</h1><p>{OPENING}</p><p>{CLOSING}</p></div>'
    )
    assert f"{OPENING}\n\n{CLOSING}" in extract(site(content)).text


def test_an_unclosed_frame_in_noscript_does_not_swallow_the_page():
    assert CLOSING in extract(article('<noscript><iframe src="/t"/></noscript>')).text
