"""A page is read once its content is there, and no later than it must be."""

import itertools

import pytest

from tests.support.rendering import PROSE, page, script, text_of
from tests.support.servers import after, drip, reply

pytestmark = pytest.mark.browser

LOAD = "fetch('/late').then((reply) => reply.text()).then(say)"
WHEN_SEEN = f"new IntersectionObserver(([it]) => it.isIntersecting && {LOAD}).observe(end)"
TALL = "<div style='height: 9000px'></div><p id=end>End</p>"
PANE = f"<div style='height: 900px; overflow: auto'>{TALL}</div>"
STEPS = "let n = 0; const t = setInterval(() => ++n < 4 ? say('Step.') : clearInterval(t) || "
LATE_CONTENT = {
    "a slow request":      page(script=LOAD.replace("/late", "/slow")),
    "a timer":             page(script=f"setTimeout(() => {LOAD}, 900)"),
    "steps in a rhythm":   page(script=f"{STEPS}{LOAD}, 400)"),
    "a chain of requests": page(script=f"fetch('/a').then(() => fetch('/b')).then(() => {LOAD})"),
    "a module":            page(script="import('/module.js')"),
    "a dialog first":      page(script=f"alert('Hello'); confirm('Sure?'); {LOAD}"),
    "scrolling":           page(TALL, WHEN_SEEN),
    "scrolling a pane":    page(PANE, WHEN_SEEN),
    "a worker":            page(script="new Worker('/worker.js').onmessage = (it) => say(it.data)"),
}  # fmt: skip


@pytest.mark.parametrize("route", LATE_CONTENT.values(), ids=list(LATE_CONTENT))
async def test_content_is_waited_for(render, site, route):
    late = reply("High water.", type="text/plain")
    site.routes |= {"/late": late, "/slow": after(0.8, late)}
    site.add("/module.js", script("say('High water.')"))
    site.add("/worker.js", script("setTimeout(() => postMessage('High water.'), 400)"))
    rendered = await render(site.add("/", route))
    assert ("High water." in text_of(rendered), rendered.truncated) == (True, False)


async def test_a_clock_a_poll_and_a_stream_do_not_keep_a_page_from_settling(render, site):
    site.add("/stream", drip())
    restless = """
        setInterval(() => clock.textContent = Date.now(), 30);
        setInterval(() => fetch('/poll?at=' + Date.now()), 100);
        new EventSource('/stream');
        setTimeout(() => say('Waited in vain.'), 30000);"""
    text = text_of(await render(site.add("/", page("<p id=clock></p>", restless))))
    assert PROSE in text
    assert "Waited in vain." not in text


async def test_an_endless_feed_ends(render, site):
    feed = """
        new IntersectionObserver(([it]) => it.isIntersecting && fetch('/more').then(() => {
            end.insertAdjacentHTML('beforebegin', '<p style="height: 3000px">Another post.</p>');
        })).observe(end)"""
    text = text_of(await render(site.add("/", page(TALL, feed))))
    assert 2 <= text.count("Another post.") <= 50


async def test_a_page_that_never_settles_gives_what_it_has(render, site):
    growing = page(script="setInterval(() => say('More.'), 10)")
    assert PROSE in text_of(await render(site.add("/", growing), max_wait=0.5))


async def test_a_long_page_that_forbids_scripts_settles(render, site):
    url = site.add("/", page(TALL, content_security_policy="sandbox"))
    assert PROSE in text_of(await render(url))


async def test_requests_and_bytes_are_bounded_and_the_cut_is_told(render, site):
    numbers = itertools.count()
    site.add("/data", lambda handler: reply(f"{next(numbers):1000}")(handler))
    url = site.add("/", page(script="for (let n = 0; n < 12; n++) fetch('/data')"))

    assert (await render(url, max_requests=5)).truncated
    assert next(numbers) == 4
    assert (await render(url, max_total_bytes=10_000)).truncated


async def test_pictures_fonts_and_foreign_frames_are_not_loaded(render, sites):
    site, other = sites(), sites()
    extras = f"""<img src=/a.png><video src=/a.mp4></video><iframe src={other.url}></iframe>
        <style>@font-face {{ font-family: A; src: url(/a.woff) }} p {{ font-family: A }}</style>"""
    await render(site.add("/", page(extras)))
    assert [heard.path for heard in site.heard + other.heard] == ["/"]
