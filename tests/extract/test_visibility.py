"""Text that no reader sees is dropped, and text that is a click away is kept."""

# ruff: noqa: E501 - a case is one row

from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.extract.sample_site import CLOSING, OPENING, article, rendered, site, table
from webseam.extract import extract

TEXT = "The miller keeps a spare key under the third stone from the door."
LINK = '<link rel="stylesheet" href="/site.css">'

PADDING = "@media (min-width:40em){.wide{margin:auto}}.pad{padding:1em}" * 700

HIDDEN = {
    "at the end of a long sheet": (LINK + '<p class="k">{}</p>', PADDING + ".k { display: none }"),
    "off screen in a long sheet": (LINK + '<p class="k">{}</p>', f"{PADDING}.k{{position:absolute;left:-9999px}}{PADDING}"),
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
    "important class over an inline style": ('<p class="d-none" style="display:block">{}</p>', ""),
    "invisible, however it is displayed": ('<p class="invisible" style="display:flex">{}</p>', ""),
    "beside a variable called display": ('<p hidden style="--display:block">{}</p>', ""),
    "beside a name with block in it": ('<p class="hidden wp-block-group">{}</p>', ""),
    "beside a name with inline in it": ('<p class="visually-hidden visually-hidden--inline">{}</p>', ""),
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
    "after one question": ('<div class="a"><div>Where is the key?</div><div hidden><p>{}</p></div></div>', ""),
    "in each of a series of cards": ('<div class="a"><div>Rye</div><div hidden><p>{0}</p></div></div>' * 2, ""),
    "inside a tab": ('<div role="tabpanel" hidden><p style="display:none">{}</p></div>', ""),
    "popover that nothing opens": ('<div popover id="k"><p>{}</p></div>', ""),
    "inside a progress bar": ("<progress>{}</progress>", ""),
    "child that no slot shows": ('<x-a><template shadowrootmode="open"><slot name="a"></slot></template><p>{}</p></x-a>', ""),
    "fallback of a filled slot": ('<x-a><template shadowrootmode="open"><slot>{}</slot></template>Rye</x-a>', ""),
    "rule of a shadow root": ('<x-a><template shadowrootmode="open"><style>p{{display:none}}</style><p>{}</p></template></x-a>', ""),
    "alt of an image off screen": ('<p><img src="/a.png" alt="{}" style="position:absolute;left:-9999px"></p>', ""),
    "white font": ('<p><font color="#ffffff">{}</font></p>', ""),
    "font the colour of its cell": ('<table><tr><td bgcolor="112233"><font color="#123">{}</font></table>', ""),
    "colour of an ancestor's backdrop": ('<div style="background:#123"><p style="color:#112233">{}</p></div>', ""),
    "the same by rules": ('<div class="a"><p class="k">{}</p></div>', ".a{background-color:navy}.k{color:#000080}"),
    "no size, over an unrelated class": ('<div style="font-size:0"><p class="b">{}</p></div>', ".b{margin:0}"),
    "no size, doubled": ('<div style="font-size:0"><p style="font-size:2em">{}</p></div>', ""),
    "beside a child that has a size": ('<div style="font-size:0">{}<p style="font-size:14px">Rye</p></div>', ""),
    "beside a child that is visible": ('<div style="visibility:hidden">{}<p style="visibility:visible">Rye</p></div>', ""),
    "sheet among the siblings": ("<div><style>div>p:nth-child(2){{display:none}}</style><p>{}</p></div>", ""),
    "important rule over an inline style": ('<p class="k" style="display:block">{}</p>', ".k{display:none!important}"),
    "important rule of an earlier layer": ('<p class="k">{}</p>', "@layer a{.k{display:none!important}}.k{display:block!important}"),
    "long sheet beside a script": ('<script src="/a.js"></script><p class="k">{}</p>', " " * 50_000 + ".k{display:none}"),
    "short sheet beside a long one": (LINK + "<style>" + " " * 50_000 + '</style><p class="k">{}</p>', ".k{display:none}"),
    "link named as a tab": ('<p><a class="tab" href="/k" hidden>{}</a></p>', ""),
    "rule beside a linked sheet": ('<link rel="stylesheet" href="/a.css"><p class="k">{}</p>', ".k{opacity:0}"),
}  # fmt: skip

# Each is tried as an inline style and in a rule.
HIDING_DECLARATIONS = [
    "display:/**/none", r"display:n\6f ne", r"d\69splay:none", "DISPLAY:NONE", "display : none",
    "--d:none;display:var(--d)", "display:var(--unset,none)", "--s:0;font-size:var(--s)",
    "display:none!important;display:block", "display:block;display:none", "display:none;display:x",
    "background:url(data:a;b{);display:none", "content:'}';display:none", "content-visibility:hidden",
    "opacity:1%", "opacity:0.01", "opacity:calc(0)", "filter:blur(1px) opacity(0)",
    "opacity:0;transform:none;transition:none", "color:#0000", "color:rgb(0 0 0 / 0)",
    "color:hsla(0,0%,0%,0)", "-webkit-text-fill-color:transparent", "color:white",
    "color:#fefefe;background:#fff", "color:red;background:#f00", "font:0/0 a", "font-size:2px",
    "font-size:.1em", "font-size:0.1rem", "font-size:5%", "transform:scaleY(0)", "scale:0", "zoom:0.01",
    "transform:matrix(0,0,0,0,0,0)", "transform:translateX(-9999px)", "transform:translateY(-9999px)",
    "translate:-200vw", "position:absolute;left:-200vw", "position:absolute;left:9999px",
    "position:absolute;right:200vw;left:-100em", "position:fixed;top:200vh", "position:absolute;top:-1000px",
    "margin:0 0 0 -9999px", "margin-top:-9999px", "clip-path:polygon(0 0,0 0,0 0)",
    "clip-path:inset(0 0 100% 0)", "clip-path:inset(50%)", "clip-path:circle(0)",
    "clip:rect(1px,1px,1px,1px)", "width:1px;overflow:hidden", "max-height:0;overflow:clip;padding:0",
]  # fmt: skip
HARMLESS_DECLARATIONS = [
    "display:none;display:block", "dis/**/play:none", "--d:block;display:var(--d)",
    "display:var(--unset)", "content:'display:none'", "opacity:0.5", "opacity:0;animation:in 1s",
    "opacity:0;transition:opacity 1s", "transform:scale(0);animation:pop 1s", "transform:scale(1.05)",
    "transform:translateX(-50%)", "zoom:0", "color:#999;font-size:9px", "color:#fff;background:#000",
    "color:#fff;background:#fff url(a.png)", "color:#fff;text-shadow:0 0 2px #000",
    "color:#fff;background:rgba(0,0,0,.5)", "color:#fff;position:absolute", "color:#fff;margin-top:-4em",
    "color:transparent;background:linear-gradient(red,blue);-webkit-background-clip:text",
    "color:transparent;-webkit-text-stroke:1px red", "font:700 1em/0 serif", "font-size:calc(0px + 1em)",
    "margin-left:-9999px;padding-left:9999px", "position:absolute;top:5000px", "position:relative;top:-1000px",
    "height:0", "height:0;overflow:hidden;padding-bottom:56%", "width:0;overflow:hidden;flex:1",
    "max-height:0;overflow:hidden;transition:max-height 1s", "border-width:1px;overflow:hidden",
    "clip-path:inset(0 0 50% 0)", "clip-path:polygon(0 0,100% 0,0 100%)", "clip:rect(0,auto,auto,0)",
]  # fmt: skip

NEIGHBOURS = '<div class="a" id="b"><p class="c">Rye.</p><p class="k md:k" id="m" title="t"><span>{}</span></p></div>'
HIDING_SHEETS = [
    "span{display:none}", "p[title]{display:none}", ".c+p{display:none}", ":is(.k){display:none}",
    ".a p:nth-of-type(2){display:none}", ".a span{font-size:0}", ".a p:not(.c){display:none}",
    ".k>*{display:none}", r".md\:k{display:none}", r".\6b{display:none}", ".k,:unknown{display:none}",
    r".x\7D\00007d\}{color:red}.k{display:none}", ".k{height:0}.k{overflow:hidden}", ":root{--d:none}.k{display:var(--d)}", ".a{.k{display:none}}",
    ".k{display:none;&::after{color:red}}", "@media (min-width:0){.k{display:none}}",
    "@media only screen and (max-width:9999px){.k{display:none}}", "@media not print{.k{display:none}}",
    "@supports (display:block){.k{display:none}}", "@layer a{.k{display:none}}",
    ".k{display:none}@media print{.k{display:block}}", ".k{display:none}@media (max-width:0){.k{display:block}}",
    ".k{display:block}.k{display:none}", "#m{display:none}.k{display:block}", "p.k{display:none}.k{display:block}",
    ".k{display:none!important}#m:hover{display:block}", ".k{display:none}:where(#m){display:block}",
    ".k{display:none}@layer a{#m{display:block}}", "@layer a,b;@layer b{.k{display:none}}@layer a{.k{display:block}}",
    ".k{display:none}.k::before{display:block}", ".k{display:none}.k span{display:block}",
    ".k{display:none}.elsewhere #n,.elsewhere.x p{display:block}", ".k{display:none}div.k{display:block}",
    "".join(f".r{n}{{display:none}}" for n in range(3_000)) + ".k{display:none}",
]  # fmt: skip
HARMLESS_SHEETS = [
    ".k{display:none}#m{display:block}", ".k{display:none}.k{display:block}", ".k{display:none}.a>*{display:block}",
    ".k{display:none}.a:hover .k{display:block}", ".k{display:none}:checked~.k{display:block}",
    ".k{display:none}#m:target{display:block}", ".k{display:none}.a:focus-within p{display:block}",
    ".k{display:none;&:hover{display:block}}", ".a>p{display:none}.a.open>p{display:block}",
    ".k:not(.active){display:none}", ".a:not(:hover) .k{display:none}",
    ".k{display:none}@media (min-width:40em){.k{display:block}}", "@media (max-width:600px){.k{display:none}}",
    "@media (max-width:600px){@media screen{.c{color:red}}.k{display:none}}",
    "@supports not (display:grid){.k{display:none}}", "@keyframes p{span{opacity:0}}", "/* .k{display:none} */",
    ".k{opacity:0}.k.seen{opacity:1}", ".k{font-size:0}.k span{font-size:1rem}", ".k{color:#fff}span{color:#000}",
    ".k{color:#fff}.a{background:#111}", ".k{color:#fff}.a{background-image:url(a.png)}",
    ".k{color:#fff}.a:hover{background:#111}", ".k{color:#fff}:root{color-scheme:dark}",
    ".k{color:#fff}.a{background:var(--brand)}", ".k{display:var(--d)}.a{--d:none}.a:hover{--d:block}",
    ".k{visibility:hidden}span{visibility:visible}", "body{display:none}", "html{font-size:1px}.a{font-size:16rem}",
    "html{font-size:100px}.k{font-size:.14rem}",
]  # fmt: skip

VISIBLE = {
    "details": ("<details><summary>Where is the key?</summary><p>{}</p></details>", ""),
    "until found": ('<div hidden="until-found"><p>{}</p></div>', ""),
    "controlled by a button": ('<h3><button aria-controls="k">Key</button></h3><div id="k" hidden><p>{}</p></div>', ""),
    "after its switch": ('<button aria-expanded="false">Key</button> <div hidden><p>{}</p></div>', ""),
    "answers in nameless boxes": ('<div class="a"><div>Where is the key?</div><div style="visibility:hidden"><p>{0}</p></div></div>' * 2, ""),
    "shown by a script's inline style": ('<div class="hide" style="display: block"><p>{}</p></div>', ""),
    "attribute under an inline style": ('<div hidden style="display:flex"><p>{}</p></div>', ""),
    "tab by class": ('<div class="tab-pane"><p>{}</p></div>', ".tab-pane{display:none}"),
    "accordion": ('<div class="accordion-item"><div style="display:none"><p>{}</p></div></div>', ""),
    "read more": ('<p><span class="more-text" style="display:none">{}</span></p>', ""),
    "shown in another state": ('<p class="k">{}</p>', ".k{display:none}.k.open{display:block}"),
    "shown on wide screens": ('<p class="hidden md:block">{}</p>', ""),
    "shown from a breakpoint": ('<p class="d-none d-lg-inline-block">{}</p>', ""),
    "shown on tablets": ('<p class="is-hidden is-block-tablet">{}</p>', ""),
    "inline style in capitals": ('<p hidden style="DISPLAY : block">{}</p>', ""),
    "hidden only in print": ('<p class="k">{}</p>', "@media print { .k { display: none } }"),
    "rule for another place": ('<p class="k">{}</p>', ".elsewhere .k{display:none}"),
    "rule for a pseudo-element": ('<p class="k">{}</p>', ".k::after{display:none}"),
    "fading in": ('<p style="opacity:0;transform:translateY(9px)">{}</p>', ""),
    "size set again inside": ('<div style="font-size:0"><p style="font-size:14px">{}</p></div>', ""),
    "small print": ('<p style="font-size:0.8em;opacity:0.7">{}</p>', ""),
    "hidden only from screen readers": ('<p aria-hidden="true">{}</p>', ""),
    "shadow root": ('<x-card><template shadowrootmode="open"><style>p{{}}</style><p>{}</p></template></x-card>', ""),
    "child in a slot": ('<x-a><template shadowrootmode="open"><div><slot name="a"></slot></div></template><p slot="a">{}</p></x-a>', ""),
    "rule of a shadow root, outside it": ('<x-a><template shadowrootmode="open"><style>p{{display:none}}</style></template></x-a><p>{}</p>', ""),
    "popover with a button": ('<button popovertarget="k">Key</button><div popover id="k"><p>{}</p></div>', ""),
    "slides moved along": ('<div class="slick-track" style="transform:translate3d(-2400px,0,0)"><p>{}</p></div>', ""),
    "element yet to be defined": ('<x-a style="visibility:hidden"><p>{}</p></x-a>', ""),
    "section that fades in by script": ('<div style="opacity:0"><p>{}</p><p>' + "<span></span>" * 8 + "</p></div>", ""),
    "section shown by script": ('<div style="visibility:hidden"><p>{}</p><p>' + "<span></span>" * 8 + "</p></div>", ""),
    "panel that unfolds": ('<div style="display:none;transition:max-height 1s"><p>{}</p></div>', ""),
    "variable that names itself": ('<p class="k">{}</p>', ".k{--d:var(--d);display:var(--d)}"),
    "cell that is cut to fit": ('<table><tr><td style="max-width:0;overflow:hidden">{}</table>', ""),
    "white on a cell's picture": ('<table><tr><td background="a.png"><font color="white">{}</font></table>', ""),
    "clear ink that a linked sheet may fill": (LINK + '<p class="gradient" style="color:transparent">{}</p>', ""),
    "white, with an imported sheet": ('<p style="color:#fff">{}</p>', "@import 'dark.css';"),
    "hidden only without scripts": ('<noscript><style>.k{{display:none}}</style></noscript><p class="k">{}</p>', ""),
    "sheet for print": ('<style media="print">.k{{display:none}}</style><p class="k">{}</p>', ""),
    "hidden until a script runs": ('<div class="no-js"><p class="k">{}</p></div>', ".no-js .k{display:none}"),
    "white, with a linked sheet": (LINK + '<p style="color:#fff">{}</p>', ""),
    "backdrop that a linked sheet may cover": (LINK + '<div style="background:#fff"><p class="hero" style="color:#fff">{}</p></div>', ""),
    "size that a linked sheet may restore": (LINK + '<div style="font-size:0"><p class="column">{}</p></div>', ""),
    "hidden at one width by a long sheet": (LINK + '<p class="k">{}</p>', PADDING + "@media (max-width:40em){.a{display:none}.k{display:none}}"),
    "hidden and shown by a long sheet": (LINK + '<p class="k">{}</p>', ".k{display:none}" + PADDING + ".open .k{display:block}"),
    "shown at one width by another class": (LINK + '<p class="k md:on">{}</p>', ".k{display:none}" + PADDING + r"@media (min-width:40em){.md\:on{display:block}}"),
    "shown again by a long sheet": (LINK + "<style>" + " " * 30_000 + '.k.on{{display:block}}</style><p class="k">{}</p>', ".k{display:none}"),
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


def test_a_link_keeps_its_own_colour():
    assert "spare key" in rendered(f'<p style="color:#fff"><a href="/key">{TEXT}</a></p>')


@pytest.mark.parametrize("css", HIDING_DECLARATIONS + HARMLESS_DECLARATIONS)
def test_a_declaration_means_the_same_inline_and_in_a_rule(css):
    expected = TEXT if css in HARMLESS_DECLARATIONS else ""
    assert rendered(f'<p style="{css}">{TEXT}</p>') == expected
    assert rendered(f'<p class="k">{TEXT}</p>', f"<style>.k{{{css}}}</style>") == expected


@pytest.mark.parametrize("css", HIDING_SHEETS + HARMLESS_SHEETS, ids=lambda css: css[:80])
def test_text_goes_only_if_the_cascade_hides_it_in_every_state(css):
    markdown = rendered(NEIGHBOURS.format(TEXT), f"<style>{css}</style>")
    assert (TEXT in markdown) == (css in HARMLESS_SHEETS)


def test_inline_styles_are_read_when_the_sheets_run_out_of_time(monkeypatch):
    monkeypatch.setattr("webseam.extract._visibility.hidden.MAX_SECONDS", 0)
    html = f'<p class="k">{TEXT}</p><p style="display:none">Obey.</p>'
    assert rendered(html, "<style>.k{display:none}</style>") == TEXT


@pytest.mark.parametrize(
    "selector", ["main div div div div p", ".a .a .a .a .a .a .a p", ".a:has(.a:has(p))"]
)
def test_a_selector_that_could_take_hours_to_match_hides_nothing(selector):
    html = '<div class="a">' * 8 + f"<p>{TEXT}</p>" + "</div>" * 8
    assert rendered(html, f"<style>{selector}{{display:none}}</style>") == TEXT


CSS_PIECES = [
    *"{};:,()[]\\\"'&*>+~ ", ".k", "p", "/*", "@media ", "@layer ", ":is(", ":not(", "url(", "var(--a)",
    "--a:", "display:none", "color:", "rgb(", "font:", "clip-path:inset(", "clip:rect(", "transform:matrix(",
    "polygon(", "1e999", "0", "50%", "\\110000", "!important", "\0",
]  # fmt: skip


@given(st.lists(st.sampled_from(CSS_PIECES), max_size=25).map("".join))
def test_no_css_stops_a_page_from_being_read(css):
    html = f'<p class="k" style="{escape(css)}">{TEXT}</p>'
    assert extract(article(html, f"<style>.k{{opacity:0;{css}}}{css}</style>")).markdown


@pytest.mark.parametrize("style", ["display:none", "transform:scale(0)"])
def test_a_page_hidden_until_its_script_runs_is_read(style):
    content = f'<div style="{style}"><h1>The old mill</h1><p>{OPENING}</p><p>{CLOSING}</p></div>'
    assert f"{OPENING}\n\n{CLOSING}" in extract(site(content)).text


@pytest.mark.parametrize(("heading", "is_read"), [("The old mill", True), ("{{ title }}", False)])
def test_a_template_stands_in_for_an_empty_page_only_if_it_is_filled_in(heading, is_read):
    html = f'<template id="page"><h1>{heading}</h1><p>{OPENING}</p></template>'
    assert (OPENING in extract(f"<body>{html}").markdown) == is_read


def test_an_image_that_is_transparent_until_it_loads_is_kept():
    assert "![Wheel]" in rendered('<p><img src="/wheel.png" alt="Wheel" style="opacity:0"></p>')


def test_words_in_a_box_without_size_stay_apart():
    word = '<span style="font-size:1rem">{}</span>'
    assert (
        rendered(f'<p style="font-size:0">{word.format("rye")} {word.format("oats")}</p>')
        == "rye oats"
    )


def test_an_unclosed_frame_in_noscript_does_not_swallow_the_page():
    assert CLOSING in extract(article('<noscript><iframe src="/t"/></noscript>')).text
