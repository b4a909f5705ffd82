"""No connection escapes the guard. Every attempt is aimed at a listener of ours on loopback."""

import asyncio
import select
import socket

import httpx
import pytest

from tests.support.rendering import PROSE, page, script, text_of
from tests.support.servers import redirect, reply
from tests.support.services import service
from webseam.web import WebService

pytestmark = pytest.mark.browser

# Each is run by a page at 127.0.0.1, and TARGET is at 127.0.0.2, which the settings do not allow.
WAYS_OUT = {
    "fetch":          "fetch('http://TARGET/')",
    "keepalive":      "fetch('http://TARGET/', {keepalive: true, method: 'POST', body: 'x'})",
    "redirect":       "fetch('/redirect')",
    "beacon":         "navigator.sendBeacon('http://TARGET/', 'x')",
    "event source":   "new EventSource('http://TARGET/')",
    "WebSocket":      "new WebSocket('ws://TARGET/')",
    "WebTransport":   "new WebTransport('https://TARGET/').ready",
    "image":          "new Image().src = 'http://TARGET/'",
    "module":         "import('http://TARGET/')",
    "style sheet":    "add('link', {rel: 'stylesheet', href: 'http://TARGET/'})",
    "prefetch":       "add('link', {rel: 'prefetch', href: 'http://TARGET/'})",
    "preconnect":     "add('link', {rel: 'preconnect', href: 'http://TARGET/'})",
    "frame":          "add('iframe', {src: 'http://TARGET/'})",
    "own frame":      "add('iframe', {src: '/frame'})",
    "sandboxed":      "add('iframe', {src: '/frame', sandbox: 'allow-scripts'})",
    "object":         "add('object', {data: 'http://TARGET/'})",
    "worker":         "new Worker('/attempts.js')",
    "shared worker":  "new SharedWorker('/attempts.js')",
    "service worker": "navigator.serviceWorker.register('/attempts.js')",
    "popup":          "open('http://TARGET/')",
    "form":           "add('form', {action: 'http://TARGET/', target: '_blank'}).submit()",
    "download":       "add('a', {href: '/redirect', download: 'file'}).click()",
    "speculation":    "add('script', {type: 'speculationrules', text: JSON.stringify({"
                      "prefetch: [{urls: ['http://TARGET/']}], prerender: [{urls: ['/frame']}]})})",
    "STUN":           "call('stun:TARGET')",
    "TURN":           "call('turn:TARGET?transport=tcp')",
    "navigation":     "setTimeout(() => location = 'http://TARGET/', 1000)",
}  # fmt: skip
HELPERS = """
const add = (tag, fields) =>
  document.body.appendChild(Object.assign(document.createElement(tag), fields));
function call(urls) {
  const peer = new RTCPeerConnection({iceServers: [{urls, username: 'a', credential: 'b'}]});
  peer.createDataChannel('x');
  peer.setLocalDescription();
}
"""


@pytest.fixture
def forbidden():
    """The address of a port that listens on TCP and UDP, and a function for what has arrived."""
    with socket.socket() as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
        try:
            tcp.bind(("127.0.0.2", 0))
        except OSError:
            pytest.skip("This system has no second loopback address.")
        tcp.listen()
        udp.bind(tcp.getsockname())
        yield "{}:{}".format(*tcp.getsockname()), lambda: select.select([tcp, udp], [], [], 0)[0]


async def test_no_way_out_of_a_page_reaches_a_forbidden_address(render, site, forbidden):
    target, arrivals = forbidden
    site.add("/redirect", redirect(f"http://{target}/"))
    site.add("/attempts.js", script(f"fetch('http://{target}/'); new WebSocket('ws://{target}/')"))
    site.add("/frame", reply("<script src=/attempts.js></script>"))
    attempts = "".join(f"{code}; say('Tried {name}.');" for name, code in WAYS_OUT.items())
    url = site.add("/", page(script=HELPERS + attempts.replace("TARGET", target)))

    text = text_of(await render(url))

    assert [name for name in WAYS_OUT if f"Tried {name}." not in text] == []
    assert arrivals() == []


async def test_the_page_itself_and_its_redirects_are_guarded(render, site, forbidden, fails):
    target, arrivals = forbidden
    for url in (f"http://{target}/", site.add("/", redirect(f"http://{target}/"))):
        with fails("WEB_BLOCKED_URL", "not on the public internet"):
            await render(url, redirects="any")
    assert arrivals() == []


async def test_each_caller_s_domain_rules_bind_every_request_of_its_page(browser, site):
    site.add("/hop", redirect("/drafts/by-redirect"))
    site.add("/worker.js", script("fetch('/drafts/by-worker').finally(() => postMessage(''))"))
    site.add("*", reply("A draft.", type="text/plain"))
    loads = """
        for (const path of ['/drafts/a', '/hop']) fetch(path).then((r) => r.text()).then(say);
        new Worker('/worker.js');"""
    url = site.add("/", page("<iframe src=/drafts/frame></iframe>", loads))
    web = WebService()
    web.register_fetch(browser())

    bound = await web.download(url, provider="browser", blocked_domains=["127.0.0.1/drafts"])
    assert "A draft." not in bound.content
    assert [heard.path for heard in site.heard if "drafts" in heard.path] == []

    bound, free = await asyncio.gather(
        web.download(url, provider="browser", blocked_domains=["127.0.0.1/drafts"]),
        web.download(url, provider="browser"),
    )
    assert (bound.content.count("A draft."), free.content.count("A draft.")) == (0, 3)


async def test_the_lists_of_the_page_that_started_the_browser_bind_no_later_one(browser, site):
    site.add("/app.js", script("say('Loaded.')"))
    url = site.add("/docs/", page("<script defer src=/app.js></script>"))
    web = WebService()
    web.register_fetch(browser(own=True))
    first = await web.download(url, provider="browser", allowed_domains=["127.0.0.1/docs"])
    second = await web.download(url, provider="browser")
    assert ("Loaded." in first.content, "Loaded." in second.content) == (False, True)


async def test_no_file_is_read(render, site, tmp_path, fails):
    file = tmp_path / "notes.html"
    file.write_text("Private notes.")
    with fails("WEB_INVALID_URL"):
        await render(file.as_uri())
    with fails("WEB_REDIRECT_BLOCKED"):
        await render(site.add("/redirect", redirect(file.as_uri())))
    jumps = page(f"<iframe src='{file.as_uri()}'></iframe>", f"location = '{file.as_uri()}'")
    text = text_of(await render(site.add("/", jumps)))
    assert (PROSE in text, "Private" in text) == (True, False)


@pytest.mark.parametrize(
    "leaving",
    [
        redirect,
        lambda url: reply(f"<meta http-equiv=refresh content='0; url={url}'>Redirecting..."),
        lambda url: reply(f"<script>location = '{url}'</script>"),
    ],
    ids=["status", "meta refresh", "script"],
)
async def test_the_redirect_rule_binds_every_way_of_leaving(render, sites, fails, leaving):
    here, elsewhere = sites(), sites()
    target = elsewhere.add("/", page())
    url = here.add("/", leaving(target))
    with fails("WEB_REDIRECT_BLOCKED", target):
        await render(url)
    assert elsewhere.heard == []
    assert (await render(url, redirects="any")).url == target


async def test_a_page_that_keeps_leaving_is_given_up(render, site, fails):
    url = site.add("/", reply("<script>location.search = Math.random()</script>"))
    with fails("WEB_REDIRECT_BLOCKED", "max_redirects"):
        await render(url, max_redirects=2)
    assert len(site.heard) == 3


async def test_robots_txt_is_obeyed_when_asked(render, site, fails):
    site.add("/robots.txt", reply("User-agent: *\nDisallow: /", type="text/plain"))
    with fails("WEB_BLOCKED_URL", "robots.txt"):
        await render(site.add("/", page()), respect_robots=True)


async def test_a_login_goes_only_to_its_origin_and_only_for_its_pages(render, sites, monkeypatch):
    wiki, stranger = sites(), sites()
    wiki.add("/out", redirect(stranger.add("/back", redirect(f"{wiki.url}/returned"))))
    load = "for (const url of {}) fetch(url, {{mode: 'no-cors'}})".format
    wiki.add("/echo", lambda handler: reply(handler.heard.headers["x-token"])(handler))
    echo = "fetch('/echo').then((reply) => reply.text()).then(say);"
    wiki.add("/", page(script=echo + load(["/out", f"{stranger.url}/script"])))
    stranger.add("/", page(script=load([f"{wiki.url}/forged"])))
    settings = {"headers": {wiki.url: {"X-Token": "open-sesame"}}}

    own, _ = await asyncio.gather(render(wiki.url, **settings), render(stranger.url, **settings))

    assert "<p>[secret]</p>" in own.content
    with_login = {heard.path: "x-token" in heard.headers for heard in wiki.heard}
    assert with_login == {
        "/": True, "/echo": True, "/out": True, "/returned": False, "/forged": False,
    }  # fmt: skip
    assert not any("x-token" in heard.headers for heard in stranger.heard)


async def test_cookies_and_storage_last_for_one_page(render, site):
    visits = "say(`Seen: ${document.cookie}, ${localStorage.seen}.`); localStorage.seen = 'yes';"
    site.add("/home", page(script=visits + "fetch('/data', {method: 'POST', body: 'café'})"))
    url = site.add("/", redirect("/home", set_cookie="a=1", Set_Cookie="b=2"))

    assert "Seen: a=1; b=2, undefined." in text_of(await render(url))
    posted = site.heard[-1]
    assert (posted.headers["cookie"], posted.body.decode()) == ("a=1; b=2", "café")
    assert posted.headers["user-agent"].startswith("webseam/")
    assert "Seen: , undefined." in text_of(await render(f"{site.url}/home"))


async def test_every_request_of_a_page_goes_through_the_wrapped_transport(browser, site):
    seen = []

    def answer(request):
        seen.append(request.url.path)
        page = '<p id="p"></p><script src="/a.js"></script>'
        script = "p.textContent = 'Written by a script'"
        return (
            httpx.Response(200, html=page) if len(seen) == 1 else httpx.Response(200, text=script)
        )

    web = service(browser(), wrap_transport=lambda _: httpx.MockTransport(answer))
    page = await web.download(site.url, provider="browser")
    assert (seen, site.heard) == (["/", "/a.js"], [])
    assert "Written by a script</p>" in page.content
