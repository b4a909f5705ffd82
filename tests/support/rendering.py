"""Pages for a real browser."""

from tests.support.servers import reply
from webseam.extract import extract_any

PROSE = (
    "The harbour office publishes the height of every tide, and the hours at which the lock "
    "gates open for boats that draw more than a metre."
)


def page(body="", script="", **options):
    """A route for a page with enough text to be no placeholder. `say(text)` adds a paragraph."""
    say = (
        "const say = (text) => document.querySelector('main')"
        ".append(Object.assign(document.createElement('p'), {textContent: text}));"
    )
    html = f"<!doctype html><title>Tides</title><main><p>{PROSE}</p>{body}</main>"
    return reply(f"{html}<script>{say}{script}</script>", **options)


def script(source):
    return reply(source, type="text/javascript")


def text_of(download):
    """All that the extractor lets a reader see."""
    return extract_any(
        download.content, content_type=download.content_type, url=download.url, full=True
    ).markdown
