"""A page is read once its content is there, and no later than it must be."""

import asyncio
import itertools
import re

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
    rendered = await render(site.add("/", page(TALL, feed)))
    assert 2 <= text_of(rendered).count("Another post.") <= 50
    assert "not scrolled to its end" in rendered.notice


async def test_a_placeholder_under_a_menu_is_waited_for(render, site):
    menu = "".join(f"<a href=/{n}>Department number {n}</a> " for n in range(8))
    html = f"""<div>{menu}</div><div id=app>Loading...</div><footer>{PROSE}</footer>
        <script>setTimeout(() => app.textContent = 'High water.', 3100)</script>"""
    assert "High water." in text_of(await render(site.add("/", reply(html))))


def virtual_list(count, height, box_style, draw):
    """A list in the window or in a box, with `draw` to show the rows `numbers` in `list`."""
    return reply(f"""<!doctype html><h1>Tides</h1><div id=box style="{box_style}">
        <div id=list style="position: relative; height: {count * height}px"></div></div><script>
        const row = (n) => `<div style="position: absolute; top: ${{n * {height}}}px">Row ${{n}}.`
            + `<div>Ebb</div><div>Flood</div><div>Slack</div></div>`;
        function draw() {{
            const first = Math.floor((box.scrollTop || scrollY) / {height});
            const shown = Math.min(box.clientHeight, innerHeight) / {height} + 1;
            const numbers = [...Array({count}).keys()].slice(first, first + shown);
            {draw}
        }}
        draw(); addEventListener('scroll', draw, true)</script>""")


BOX = "height: 500px; overflow: auto"
REDRAW = "list.innerHTML = numbers.map(row).join('')"
RECYCLE = f"""if (!list.children.length) {REDRAW};
    for (const n of numbers) {{
        const node = list.children[n % list.children.length];
        node.firstChild.data = `Row ${{n}}.`; node.style.top = `${{n * 100}}px`;
    }}"""
LATE = f"clearTimeout(window.t); window.t = setTimeout(() => {REDRAW}, 60)"
# At the end it shows earlier rows again, as libraries do once scrolling stops.
BACK = f"""{REDRAW}; clearTimeout(window.t);
    window.t = setTimeout(() => first > 1 && (list.innerHTML += row(first - 2)), 99)"""
WIDE = """list.innerHTML = [...Array(40).keys()]
    .filter((n) => n > first - 25 && n < first + 30).map(row).join('')"""
TOTAL = "list.innerHTML = [...new Set([...numbers, 40])].map(row).join('')"
TALL_ROWS = """list.innerHTML = [...Array(8).keys()].filter((n) => first ? n >= first - 2 : n < 3)
    .filter((n) => n < 3 || n * 700 < box.scrollTop + 500).map(row).join('');
    for (const each of list.children) each.style.height = '700px'"""
PUSHED_DOWN = f"""if (first > 1) numbers.unshift(first - 2, first - 1);
    if (first) box.style.paddingTop = '200px'; {REDRAW}"""
COMPONENTS = f"""{REDRAW};
    for (const it of list.children) it.attachShadow({{mode: 'open'}}).append(...it.childNodes)"""
VIRTUAL_LISTS = {
    "mostly drawn":     (40, 100, BOX, WIDE),
    "with a margin":    (30, 100, BOX, BACK),
    "in the window":    (60, 200, "", REDRAW),
    "in a box":         (40, 100, BOX, REDRAW),
    "recycled":         (40, 100, BOX, RECYCLE),
    "drawn late":       (30, 100, BOX, LATE),
    "in a new wrapper": (40, 100, BOX, "list.innerHTML = `<div>${numbers.map(row).join('')}`"),
    "above a total":    (41, 100, BOX, TOTAL),
    "taller than view": (8,  700, BOX, TALL_ROWS),
    "pushed down":      (40, 100, BOX, PUSHED_DOWN),
    "of components":    (40, 100, BOX, COMPONENTS),
}  # fmt: skip


@pytest.mark.parametrize("kind", VIRTUAL_LISTS.values(), ids=list(VIRTUAL_LISTS))
async def test_a_virtual_list_comes_whole(render, site, kind):
    rendered = await render(site.add("/", virtual_list(*kind)))
    assert re.findall(r"Row (\d+)", rendered.content) == [str(n) for n in range(kind[0])]
    assert (rendered.truncated, rendered.notice) == (False, None)


FADING = f"{REDRAW}; for (const each of list.children) each.animate({{opacity: [0, 0, 1]}}, 900)"
IN_A_COMPONENT = f"""if (!box.shadowRoot) {{
        window.list = list;
        const host = box.appendChild(document.createElement('div'));
        host.attachShadow({{mode: 'open'}}).append(list);
        box.attachShadow({{mode: 'open'}}).innerHTML = '<slot></slot>';
    }}
    {REDRAW} + '<p style="position: absolute; color: black">Planted.</p>'"""
SIDE_BY_SIDE = f"""{REDRAW};
    window.twin ??= box.appendChild(document.createElement('div'));
    twin.style = 'position: absolute; top: 80px; left: 50%; width: 40%';
    twin.innerHTML = list.innerHTML"""
DARK = f"{BOX}; background: black; color: white"
LOOKS = {
    "fading in":      (BOX,  FADING,         1),
    "in a component": (DARK, IN_A_COMPONENT, 1),
    "side by side":   ("",   SIDE_BY_SIDE,   2),
}  # fmt: skip


@pytest.mark.parametrize(("style", "draw", "lists"), LOOKS.values(), ids=list(LOOKS))
async def test_virtual_rows_are_read_as_a_person_sees_them(render, site, style, draw, lists):
    text = text_of(await render(site.add("/", virtual_list(40, 100, style, draw))))
    assert re.findall(r"Row (\d+)", text) == [str(n) for n in range(40)] * lists
    assert "Planted" not in text


AT_END = "if (!window.opened) opened = box.scrollTop = 1e6;"
REVERSED = f"{BOX}; display: flex; flex-direction: column-reverse"
FROM_BELOW = """list.style.flex = 'none'; const top = 15 + Math.floor(box.scrollTop / 100);
    list.innerHTML = [...Array(20).keys()].slice(top, top + 6).map(row).join('')"""
FLIPPED = """list.innerHTML = numbers.map(row).join('').replace(/(?<=Row )\\d+/g, (n) => 19 - n);
    for (const each of [box, ...list.children]) each.style.transform = 'scaleY(-1)'"""
NO_BOXES = "list.innerHTML = numbers.map((n) => `<div style='display: contents'>${row(n)}</div>`)"
# After a long step it is further on than one would think.
GUESSED = f"""if (first === 5 && window.before === 0) numbers.splice(0, 3);
    before = first; {REDRAW}"""
ALL_ALIKE = RECYCLE.replace("`Row ${n}.`", "'Row 7.'")
IN_TURN = f"{REDRAW}.replace(/(?<=Row )\\d+/g, (n) => n % 3)"
IN_LONG_TURN = f"{REDRAW}.replace(/(?<=Row )\\d+/g, (n) => n % 5)"
KEEPS_FIRST = f"numbers.unshift(...[0, 1, 2].filter((n) => n < first)); {LATE}"
KEEPS_ONE = "list.innerHTML = [...new Set([...numbers, 17])].map(row).join('')"
ALL_BUT_ONE = "list.innerHTML = [...Array(first ? 8 : 7).keys()].map(row).join('')"
UNDER_A_HEADER = f"""{REDRAW}; window.bar ??= document.querySelector('h1');
    bar.style = 'position: sticky; top: 0; height: 130px'; bar.nextSibling.after(window.foot ??=
        Object.assign(document.createElement('p'), {{textContent: 'Foot'}}))"""
PICTURE = """list.innerHTML = [...Array(20).keys()].filter((n) => n >= first && n < first + 12)
    .filter((n) => n < 8 || n > 14).map(row).join('')
    + (first < 15 ? '<img src=a.png style="position: absolute; top: 800px; height: 700px">' : '')"""
FOLLOWING = page(
    f"<ul id=bar style='position: absolute; top: 0'>{'<li>Row 7.' * 4}</ul>{TALL}",
    "onscroll = () => bar.style.top = `${scrollY}px`",
)
STICKY = f"<ul style='position: sticky; top: 0'>{'<li>Row 7.' * 9}</ul>{TALL}"


def chat(style, oldest):
    """A box that opens at its end, and at its top loads ten earlier rows, as far as `oldest`."""
    load = f"""let next = 19;
        function load() {{
            const [top, height] = [box.scrollTop, box.scrollHeight];
            const isReversed = box.style.flexDirection;
            for (const end = next - 10; next > end && next >= {oldest}; next--) {{
                const row = `<p style="flex: none; height: 99px">Row ${{next}}.</p>`;
                box.insertAdjacentHTML(isReversed ? 'beforeend' : 'afterbegin', row);
            }}
            if (!isReversed) box.scrollTop = top + box.scrollHeight - height;
        }}
        const isAtTop = () => [0, 500 - box.scrollHeight][+!!box.style.display] == box.scrollTop;
        load(); box.onscroll = () => isAtTop() && fetch('/earlier').then(load)"""
    return page(f"<div id=box style='{style}'></div>", load)


ODD_LISTS = {
    "opened at its end": (virtual_list(20, 100, BOX, AT_END + REDRAW), range(20)),
    "reversed":          (virtual_list(20, 100, REVERSED, FROM_BELOW), range(20)),
    "flipped":           (virtual_list(20, 100, BOX, FLIPPED),         range(20)),
    "without boxes":     (virtual_list(20, 100, BOX, NO_BOXES),        range(20)),
    "guessed heights":   (virtual_list(20, 100, BOX, GUESSED),         range(20)),
    "all alike":         (virtual_list(20, 100, BOX, ALL_ALIKE),       [7] * 20),
    "repeating":         (virtual_list(21, 100, BOX, IN_TURN),         [0, 1, 2] * 7),
    "repeating slowly":  (virtual_list(20, 100, BOX, IN_LONG_TURN),    [0, 1, 2, 3, 4] * 4),
    "keeping its first": (virtual_list(20, 100, BOX, KEEPS_FIRST),     range(20)),
    "keeping a far row": (virtual_list(20, 100, BOX, KEEPS_ONE),       range(20)),
    "all but one drawn": (virtual_list(8,  100, BOX, ALL_BUT_ONE),     range(8)),
    "under a header":    (virtual_list(20, 200, "", UNDER_A_HEADER),   range(20)),
    "around a picture":  (virtual_list(20, 100, BOX, PICTURE),         [*range(8), *range(15, 20)]),
    "alike, following":  (FOLLOWING,                                   [7] * 4),
    "alike and sticky":  (page(STICKY),                                [7] * 9),
    "a chat":            (chat(BOX, oldest=0),                         range(20)),
    "a reversed chat":   (chat(REVERSED, oldest=0),                    range(20)),
}  # fmt: skip


async def test_lists_come_whole_however_they_open_and_whatever_their_rows(render, site):
    async def read(number, route):
        rendered = await render(site.add(f"/{number}", route))
        return [int(n) for n in re.findall(r"Row (\d+)", rendered.content)], rendered.notice

    # Together, since each mostly waits.
    routes = [route for route, _ in ODD_LISTS.values()]
    found = await asyncio.gather(*itertools.starmap(read, enumerate(routes)))
    expected = {name: (list(rows), None) for name, (_, rows) in ODD_LISTS.items()}
    assert dict(zip(ODD_LISTS, found, strict=True)) == expected


async def test_a_long_list_that_is_read_whole_has_no_notice(render, site):
    wordy_end = f"{REDRAW}.replace('Row 239.', 'Row 239, which has more to say than the rest.')"
    rendered = await render(site.add("/", virtual_list(240, 100, BOX, wordy_end)))
    assert re.findall(r"Row (\d+)", rendered.content) == [str(n) for n in range(240)]
    assert (rendered.truncated, rendered.notice) == (False, None)


async def test_what_is_out_of_reach_is_told(render, site):
    leaping = virtual_list(20, 100, BOX, f"if (first && first < 9) numbers.splice(0, 5); {REDRAW}")
    stuck = virtual_list(20, 100, BOX, f"if (first < 7 || first > 12) {REDRAW}")
    blank = virtual_list(20, 100, BOX, PICTURE.replace("<img src=a.png", "<video"))
    far_down = page(TALL.replace("9000", "90000"), WHEN_SEEN)
    site.add("/late", reply("High water.", type="text/plain"))
    routes = enumerate([chat(BOX, oldest=-999), leaping, stuck, blank, far_down])
    pages = await asyncio.gather(*(render(site.add(f"/{n}", route)) for n, route in routes))
    assert ["not scrolled to its end" in (each.notice or "") for each in pages] == [True] * 5


async def test_a_virtual_list_that_is_cut_short_says_so(render, site):
    rendered = await render(site.add("/", virtual_list(20_000, 100, BOX, REDRAW)), max_wait=2)
    numbers = re.findall(r"Row (\d+)", rendered.content)
    assert numbers == [str(n) for n in range(len(numbers))]
    assert rendered.truncated
    assert "not scrolled to its end" in rendered.notice


async def test_a_page_that_never_settles_gives_what_it_has_and_says_so(render, site):
    growing = page(script="setInterval(() => say('More.'), 10)")
    rendered = await render(site.add("/", growing), max_wait=0.5)
    assert PROSE in text_of(rendered)
    assert "still loading" in rendered.notice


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
