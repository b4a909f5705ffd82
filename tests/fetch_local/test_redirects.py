import pytest

from tests.support.servers import raw, redirect, reply
from webseam.web import WebService
from webseam.web.robots import rules_in

RULES = {
    # from                  to                        same-origin, default, any
    "same origin":  ("http://site.test",     "/end",                     (1, 1, 1)),
    "to https":     ("http://site.test",     "https://site.test/end",    (0, 1, 1)),
    "adding www":   ("https://site.test",    "//www.site.test/end",      (0, 1, 1)),
    "both at once": ("http://www.site.test", "https://site.test/end",    (0, 1, 1)),
    "to http":      ("https://site.test",    "http://site.test/end",     (0, 0, 1)),
    "other port":   ("http://site.test",     "http://site.test:81/end",  (0, 0, 1)),
    "subdomain":    ("http://site.test",     "http://sub.site.test/end", (0, 0, 1)),
    "other host":   ("http://site.test",     "http://other.test/end?a=1", (0, 0, 1)),
}  # fmt: skip


def refresh(target, delay=0):
    return reply(f'<meta http-equiv="Refresh" content="{delay}; url={target}"><p>Moved')


def refresh_header(target, delay=0):
    return reply(refresh=f"{delay}; url={target}")


@pytest.mark.parametrize("how", [redirect, refresh, refresh_header])
@pytest.mark.parametrize(("origin", "target", "followed"), RULES.values(), ids=list(RULES))
async def test_redirects_follow_the_rule(how, origin, target, followed, fetch, public, fails):
    public.routes.update({"/": how(target), "/end": reply("arrived")})
    for rule, follows in zip(("same-origin", None, "any"), followed, strict=True):
        if follows:
            page = await fetch(origin, redirects=rule)
            assert page.body.content == "arrived"
            assert page.url.endswith(target)
        else:
            with fails("WEB_REDIRECT_BLOCKED", target):
                await fetch(origin, redirects=rule)


async def test_five_redirects_are_followed_and_no_more(fetch, public, fails):
    public.routes.update({f"/{n}": redirect(f"/{n + 1}") for n in range(6)})
    assert (await fetch("http://site.test/1")).url == "http://site.test/6"
    with fails("WEB_REDIRECT_BLOCKED", "5 redirects", "http://site.test/6"):
        await fetch("http://site.test/0")


@pytest.mark.parametrize(
    ("location", "code"),
    [
        ("file:///etc/passwd", "WEB_REDIRECT_BLOCKED"),
        ("mailto:a@site.test", "WEB_REDIRECT_BLOCKED"),
        ("http://[bad", "WEB_REDIRECT_BLOCKED"),
        ("http://me:pw@site.test/", "WEB_BLOCKED_URL"),
        ("/" + "a" * 9000, "WEB_INVALID_URL"),
    ],
    ids=lambda value: value[:20],
)
async def test_a_bad_location_is_a_coded_error(location, code, fetch, public, fails):
    public.add("/", redirect(location))
    with fails(code):
        await fetch("http://site.test/", redirects="any")


@pytest.mark.parametrize(
    "route",
    [
        refresh("/end", delay=30),
        refresh_header("/end", delay=30),
        reply('<meta http-equiv="refresh" content="0; url=/end">', type="text/plain"),
        refresh("/#top"),
        refresh("app://open"),
        reply('<noscript><meta http-equiv="refresh" content="0; url=/end"></noscript>'),
        reply(status=302),
    ],
)
async def test_what_leads_nowhere_at_once_is_the_result(route, fetch, public):
    public.add("/", route)
    assert (await fetch("http://site.test/")).url == "http://site.test/"


@pytest.mark.parametrize("header", [b"302 Found\r\nlocation: ", b"200 OK\r\nrefresh: 0;url="])
@pytest.mark.parametrize(
    ("sent", "path"),
    [("/café".encode(), "/caf%C3%A9"), (b"/caf%C3%A9", "/caf%C3%A9"), (b"/caf\xe9", "/caf%E9")],
)
async def test_a_location_is_followed_by_its_own_bytes(header, sent, path, fetch, public):
    public.add("/", raw(b"HTTP/1.1 " + header + sent + b"\r\nx-other: \xe9\r\n\r\n"))
    assert (await fetch("http://site.test/")).url == f"http://site.test{path}"


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
async def test_a_meta_refresh_is_found_in_any_encoding(encoding, fetch, public):
    page = '<meta charset=cp1252><META HTTP-EQUIV = Refresh content="0;/café">'
    public.add("/", reply(page.encode(encoding), type="text/html"))
    assert (await fetch("http://site.test/")).url == "http://site.test/caf%C3%A9"


async def test_a_cookie_goes_back_byte_for_byte_and_a_doubled_location_is_one(fetch, public):
    public.add("/", redirect("/end\r\nlocation: /end", set_cookie="name=café"))
    assert (await fetch("http://site.test/")).url == "http://site.test/end"
    assert public.heard[1].headers["cookie"].encode("latin-1") == "name=café".encode()


async def test_cookies_live_for_one_fetch_and_stay_with_their_host(fetch, public):
    public.add("/", redirect("/a", set_cookie="consent=yes"))
    public.add("/a", redirect("http://other.test/b"))
    await fetch("http://site.test/", redirects="any")
    await fetch("http://site.test/b")
    assert [each.headers.get("cookie") for each in public.heard] == [
        None,
        "consent=yes",
        None,
        None,
    ]


@pytest.mark.parametrize("where", ["call", "settings"])
async def test_domain_lists_bind_every_hop(where, fetch, public, fails):
    public.routes.update({"/": redirect("http://other.test/a"), "/a": redirect("//site.test/b")})
    rule = {"blocked_domains": ["other.test"]}
    with fails("WEB_BLOCKED_URL", "other.test"):
        await fetch(
            "http://site.test/", redirects="any", **({"call": rule} if where == "call" else rule)
        )
    assert len(public.heard) == 1


@pytest.mark.parametrize("target", ["/secret/..%2Fdocs", "/docs/..;/secret"])
async def test_every_reading_of_a_hop_is_judged(target, fetch, public, fails):
    public.add("/docs", redirect(target))
    with fails("WEB_BLOCKED_URL"):
        await fetch("http://site.test/docs", {"allowed_domains": ["site.test/docs"]})
    assert len(public.heard) == 1


async def test_robots_txt_itself_is_always_allowed(fetch, public):
    public.add("/robots.txt", reply(status=503))
    assert (await fetch("http://site.test/robots.txt", respect_robots=True)).status_code == 503


async def test_robots_txt_cannot_redirect_to_a_blocked_host(fetch, public, fails):
    public.add("/robots.txt", redirect("http://other.test/robots.txt"))
    with fails("WEB_BLOCKED_URL", "other.test"):
        await fetch("http://site.test/", respect_robots=True, blocked_domains=["other.test"])
    assert len(public.heard) == 1


ROBOTS = {
    "disallowed": (reply("User-agent: *\nDisallow: /private", type="text/plain"), False),
    "us by name": (reply("\ufeffUser-agent: webseam\nDisallow: /", type="text/plain"), False),
    "others only": (reply("User-agent: otherbot\nDisallow: /", type="text/plain"), True),
    "moved": (redirect("/rules.txt"), False),
    "absent": (reply("Disallow: /", 404), True),
    "busy": (reply(status=429), False),
    "unreachable": (reply(status=503), False),
}


@pytest.mark.parametrize(("robots", "allowed"), ROBOTS.values(), ids=list(ROBOTS))
async def test_robots_are_respected_on_every_hop_when_asked(robots, allowed, fetch, public, fails):
    public.routes.update({"/robots.txt": robots, "/": redirect("/private/page")})
    public.add("/rules.txt", ROBOTS["disallowed"][0])
    await fetch("http://site.test/")
    assert [each.path for each in public.heard] == ["/", "/private/page"]
    if allowed:
        await fetch("http://site.test/", respect_robots=True)
        assert [each.path for each in public.heard[2:]] == ["/robots.txt", "/", "/private/page"]
    else:
        with fails("WEB_BLOCKED_URL", "robots.txt"):
            await fetch("http://site.test/", respect_robots=True)


async def test_a_cookie_check_on_a_second_host_ends_at_the_page(read, public):
    def page(handler):
        is_checked = handler.heard.headers.get("cookie") == "checked=1"
        check = redirect("http://other.test/check", set_cookie="checked=1")
        (reply("The page") if is_checked else check)(handler)

    public.routes.update({"/": page, "/check": redirect("http://site.test/")})
    assert (await read("http://site.test/")).content == b"The page"
    assert "cookie" not in public.heard[1].headers


@pytest.mark.parametrize(
    ("target", "local", "code"),
    [
        ("http://other.test/", {"redirects": "same-site"}, "WEB_REDIRECT_BLOCKED"),
        ("http://other.test/", {"blocked_domains": ["other.test"]}, "WEB_BLOCKED_URL"),
        ("http://inside.test/", {}, "WEB_BLOCKED_URL"),
    ],
)
async def test_leaving_the_site_opens_no_guard(target, local, code, read, public, network, fails):
    network.names["inside.test"] = ["10.0.0.1"]
    with fails(code):
        public.add("/", redirect(target))
        await read("http://site.test/", **local)
    assert network.connections == ["93.184.216.34"]


@pytest.mark.parametrize(
    ("asked", "location", "fragment"),
    [
        ("", "/new#s3", "#s3"),
        ("#s1", "/new#s3", "#s3"),
        ("#s1", "/new", "#s1"),
        ("", "/on#s3", "#s3"),
    ],
)
async def test_the_last_fragment_on_the_way_holds(asked, location, fragment, fetch, public):
    public.routes.update({"/old": redirect(location), "/on": redirect("/new")})
    assert (await fetch(f"http://site.test/old{asked}")).url == f"http://site.test/new{fragment}"
    assert public.heard[-1].target == "/new"


async def test_all_of_a_robots_txt_on_another_host_counts_and_is_asked_for_once(public, fails):
    text = "User-agent: *\nCrawl-delay: 2\nDisallow: /docs/a\nSitemap: http://site.test/map.xml"
    public.routes.update({"/robots.txt": redirect("http://other.test/r"), "/r": reply(text)})
    local = {"respect_robots": True, "redirects": "same-origin"}
    async with WebService.load(local=local, allowed_domains="site.test/docs,other.test") as web:
        rules = await rules_in(await web.download_robots("http://site.test/docs/"), "webseam")
        with fails("WEB_BLOCKED_URL", "disallows"):
            await web.fetch("http://site.test/docs/a")
    assert (rules.delay, rules.sitemaps) == (2, ("http://site.test/map.xml",))
    assert len(public.heard) == 2
