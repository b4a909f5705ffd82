"""Small pages for the tests to put their cases in."""

from webseam.extract import extract

URL = "https://site.example/guide/page.html"
OPENING = (
    "The mill wheel turns whenever the sluice is open, and it drives two pairs of stones on the "
    "floor above. Volunteers grind about forty sacks of wheat in a good month."
)
CLOSING = (
    "Visitors may climb to the top floor on open days, where the grain is hoisted and stored. "
    "The stairs are steep, so children must be held by the hand."
)
MENU = "".join(f'<li><a href="/{name}">Menu {name}</a></li>' for name in ("one", "two", "three"))


def site(content, head="", title="The old mill - Weir Trust"):
    """A page with a header, a menu and a footer around `content`."""
    return (
        f"<!DOCTYPE html><html><head><title>{title}</title>{head}</head><body>"
        f'<header><a href="/">Weir Trust</a><nav><ul>{MENU}</ul></nav></header>{content}'
        "<footer><p>© 2026 Weir Trust. All rights reserved.</p></footer></body></html>"
    )


def article(middle, head=""):
    """A short article with `middle` between its two paragraphs."""
    return site(f"<main><h1>The old mill</h1><p>{OPENING}</p>{middle}<p>{CLOSING}</p></main>", head)


def rendered(middle, head=""):
    """The Markdown that `middle` becomes in an article, at default settings."""
    markdown = extract(article(middle, head), url=URL).markdown
    before, after = f"# The old mill\n\n{OPENING}\n", f"\n{CLOSING}"
    assert markdown.startswith(before)
    assert markdown.endswith(after)
    return markdown[len(before) : -len(after)].strip("\n")


def table(cases):
    """Arguments for `parametrize` from a dictionary of named rows."""
    return {"argvalues": list(cases.values()), "ids": list(cases)}


def each(template, rows):
    """The template filled with each row in turn."""
    return "".join(template.format(*row if isinstance(row, tuple) else (row,)) for row in rows)
