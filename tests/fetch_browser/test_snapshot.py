"""What is read from a rendered page, and what comes back for other replies."""

import gzip
import re

import pytest

from tests.support.rendering import PROSE, page, text_of
from tests.support.servers import redirect, reply
from webseam.fetch.local import LocalFetch
from webseam.web import HtmlBody, WebFetchRequest

pytestmark = pytest.mark.browser


async def test_shadow_roots_slots_and_frames_are_read_in_their_places(render, site):
    site.add("/inner/frame", reply("<p>Five, <a href=next>six</a>.</p>"))
    body = """
        <div id=card><b slot=last>four.</b><b slot=first>two,</b><b slot=none>Unslotted</b></div>
        <iframe src=/inner/frame></iframe><iframe srcdoc="<p>Seven."></iframe>
        <iframe srcdoc="<p>Tracker" width=0 height=0></iframe>"""
    shadow = """
        const root = card.attachShadow({mode: 'closed'});
        root.innerHTML = 'One, <slot name=first></slot> <span></span> <slot name=last></slot>';
        root.children[1].attachShadow({mode: 'open'}).innerHTML = '<slot>three,</slot>';"""
    text = text_of(await render(site.add("/", page(body, shadow)))).replace("*", "")
    assert text.split("\n\n")[-3:] == [
        "One, two, three, four.",
        f"Five, [six]({site.url}/inner/next).",
        "Seven.",
    ]


async def test_a_reversed_column_is_read_as_shown_only_if_it_is_a_list(render, site):
    body = """<style>.up { display: flex; flex-direction: column-reverse }</style>
        <div class=up><p>#3<p>#2<p>#1</div>
        <div class=up style="overflow: auto"><p>#5<p>#4</div>
        <div class=up><h2>#6</h2><p>#7</p><div>#8</div></div>
        <div class=up><p style="order: 2">#9<p style="order: 1">#10<p>#11</div>
        <ol class=up><li>#12<li>#13<li>#14</ol>"""
    rendered = await render(site.add("/", page(body)))
    assert re.findall(r"#(\d+)", rendered.content) == [str(n) for n in range(1, 15)]


# The style is in a linked sheet, under class names that say nothing.
HIDDEN = {
    "undisplayed": "display: none",
    "invisible":   "visibility: hidden",
    "clear":       "opacity: 0",
    "tiny":        "font-size: 0",
    "off left":    "position: absolute; left: -400px; width: 300px",
    "off right":   "position: absolute; left: 20000px",
    "indented":    "text-indent: -9999px",
    "clipped":     "position: absolute; clip: rect(0 0 0 0)",
    "flat":        "height: 0; overflow: hidden",
    "shrunk":      "transform: scale(0)",
    "white":       "color: #fefefe",
    "same colour": "color: navy; background: navy",
}  # fmt: skip
SEEN = {
    "accordion": "<button aria-expanded=false>Why?</button><div class=gone>TEXT</div>",
    "details":   "<details><summary>Why?</summary><p>TEXT</p></details>",
    "resized":   "<div class=tiny><p style='font-size: 16px'>TEXT</p></div>",
    "reshown":   "<div class=unseen><p style='visibility: visible'>TEXT</p></div>",
    "on dark":   "<div style='background: navy'><p class=white>TEXT</p></div>",
    "on photo":  "<div style='position: relative'><p class=white>TEXT</p><div style='position: "
                 "absolute; inset: 0; z-index: -1; background: navy'></div></div>",
    "slid away": "<div style='transform: translateX(-1400px)'>"
                 "<p style='position: absolute; left: 0'>TEXT</p></div>",
    "fading in": "<p style='opacity: 0; animation: appear 1s 600s forwards'>TEXT</p>",
}  # fmt: skip


async def test_computed_style_is_judged_by_the_extractor_s_rule(render, site):
    sheet = "".join(f".c{n} {{ {style} }}" for n, style in enumerate(HIDDEN.values()))
    sheet += """.gone { display: none } .tiny { font-size: 0 } .unseen { visibility: hidden }
        .white { color: white } @keyframes appear { to { opacity: 1 } }"""
    site.add("/sheet.css", reply(sheet, type="text/css"))
    body = "<link rel=stylesheet href=/sheet.css>"
    body += "".join(f"<p class=c{n}>Planted, {name}.</p>" for n, name in enumerate(HIDDEN))
    body += "".join(html.replace("TEXT", f"Shown, {name}.") for name, html in SEEN.items())
    body += "<p id=wrapper class=gone></p>"
    nested = "wrapper.append(Object.assign(document.createElement('div'), {innerText: 'Planted'}))"

    rendered = await render(site.add("/", page(body, nested)))

    text = text_of(rendered)
    assert rendered.content.count(">Planted") == len(HIDDEN) + 1
    assert [line for line in text.splitlines() if "Planted" in line] == []
    assert [name for name in SEEN if f"Shown, {name}." not in text] == []


async def test_a_page_cannot_break_the_snapshot_or_write_markup_into_it(render, site):
    body = "<form><input name=childNodes><input name=localName><input name=attributes></form>"
    meddling = r"""
        say('</p><h1>Not a heading</h1> \ud800');
        Object.defineProperty(Node.prototype, 'childNodes', {get() { throw 1 }});
        Array.prototype.join = JSON.stringify = window.getComputedStyle = null;"""
    rendered = await render(site.add("/", page(body, meddling)))
    assert "&lt;/p&gt;&lt;h1&gt;Not a heading&lt;/h1&gt; \ufffd" in rendered.content


async def test_metadata_and_formulas_stay_and_other_scripts_go(render, site):
    body = """
        <script type=application/ld+json>{"author": "Ada"}</script><noscript>Enable it</noscript>
        <span style="position: absolute; clip: rect(0 0 0 0)"><math><mi>x</mi></math></span>
        <div style="display: flex"><span>Price</span><span>Weight</span></div>"""
    rendered = await render(site.add("/", page(body, "document.title = 'Set by a script'")))
    assert rendered.content.count("<script") == 1
    assert '{"author": "Ada"}' in rendered.content
    assert "<title>Set by a script</title>" in rendered.content
    assert "Enable it" not in rendered.content
    assert "<span><math>" in rendered.content
    assert "Price Weight" in text_of(rendered)


async def test_the_address_status_and_encoding_are_the_page_s(browser, tls_site):
    html = f"<p>{PROSE} Café<script>document.write(location.hash); history.pushState(0, '', 'b')"
    body = gzip.compress(f"{html}</script>".encode("cp1252"))
    headers = {"type": "text/html; charset=windows-1252", "content_encoding": "gzip"}
    tls_site.add("/app/a", reply(body, 404, content_disposition="attachment", **headers))
    url = tls_site.add("/", redirect("/app/a"))

    result = await browser().fetch(WebFetchRequest(f"{url}#/route"))

    assert (result.url, result.status_code) == (f"{tls_site.url}/app/b", 404)
    assert isinstance(result.body, HtmlBody)
    assert "Café#/route" in result.body.content


async def test_a_long_page_is_cut_at_max_chars(render, site):
    url = site.add("/", page(script="for (let n = 0; n < 1000; n++) say('More.')"))
    rendered = await render(url, max_chars=2000)
    assert (len(rendered.content), rendered.truncated) == (2000, True)


NOT_RENDERED = {
    "PDF":         reply(b"%PDF-1.7\n\x00\xff", type="application/pdf"),
    "Office":      reply(b"PK\x03\x04\x00", type="application/octet-stream"),
    "JSON":        reply({"tide": "high"}),
    "empty":       reply(status=404),
    "a challenge": page(script="say('Passed.')", status=429, retry_after=7),
}  # fmt: skip


@pytest.mark.parametrize("route", NOT_RENDERED.values(), ids=list(NOT_RENDERED))
async def test_what_is_no_page_comes_back_as_from_local(render, site, route):
    site.add("/file", route)
    url = site.add("/", redirect("/file"))
    local = LocalFetch(allow_private=True)
    assert await render(url) == await local.download(WebFetchRequest(url))
    await local.aclose()


async def test_a_script_leads_to_a_file_only_from_a_page_with_nothing_to_read(render, site):
    site.add("/file", NOT_RENDERED["PDF"])
    stub = site.add("/stub", reply("Downloading...<script>location = '/file'</script>"))
    article = site.add("/article", page(script="location = '/file'"))
    assert (await render(stub)).content_type == "application/pdf"
    assert PROSE in (await render(article)).content
