"""Find the link to the next page of a listing or thread, which usually sits in a menu."""

import re

from selectolax.lexbor import LexborNode

from webseam.extract._dom.page import Page
from webseam.extract._patterns import lazy_pattern

MAX_PAGERS = 20

NEXT_LABEL = lazy_pattern(
    r"\b(?:next|older|more results|weiter|nächste|suivante?|siguiente|próxima|successiva|далее)\b"
    r"|下一页|下一頁|次へ|次のページ|다음|(?:^|\d)\s*[›>→»]\s*$",
    re.I,
)
# Blogs also mark the following post as next; a following page has a number or a cursor.
_PAGED = lazy_pattern(r"[?&][\w.\[\]%-]+=|page|[/_-]p?\d{1,4}(?:/|\.\w+)?(?:#.*)?$", re.I)


def find_next_page(page: Page) -> str | None:
    menus = [menu for menu in page.by_tag["nav"] if "pag" in str(menu.attributes).lower()]
    for pager in (page.by_relation["next"] + menus)[:MAX_PAGERS]:
        for link in [pager] if pager.tag in ("a", "link") else pager.css("a")[-4:]:
            reference = link.attrs.get("href") or ""
            if not reference.startswith("#") and _PAGED.search(reference) and _leads_on(link):
                return reference
    return None


def _leads_on(link: LexborNode) -> bool:
    labels = [link.attrs.get(name) for name in ("rel", "class", "aria-label", "title")]
    return any(NEXT_LABEL.search(label[:100]) for label in (*labels, link.text()) if label)
