"""Routes for the pages of a small site."""

from tests.support.servers import reply


def page(title, *links, head="", body=None, **headers):
    menu = "".join(f'<a href="{link}">Link</a> ' for link in links)
    body = body or f"<p>All that a visitor needs to know about the {title} is on this page.</p>"
    return reply(
        f"<!doctype html><head><title>{title}</title>{head}</head><nav>{menu}</nav>"
        f"<main><h1>{title}</h1>{body}</main>",
        **headers,
    )


def text(content):
    return reply(content, type="text/plain")


def requested(site):
    return [heard.target for heard in site.heard]
