"""Recognise a page that is waiting for its script to bring the content.

Length cannot tell: "Closed today." is as short as "Loading…". So a short page is a shell only if
its words or its markup show that something is still to come.
"""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from webseam.extract._dom.layout import names
from webseam.extract._patterns import lazy_pattern

MAX_SHELL_LENGTH = 200
MAX_NOTICE_LENGTH = 150
MAX_LEAD_LENGTH = 120  # A heading and a sentence, above what is yet to come.
MAX_LABEL_LENGTH = 40
MAX_PICTURE_PAGE_SIZE = 5_000
MAX_CONTAINERS = 500
MAX_MAIN_ELEMENTS = 5

_WAITING = lazy_pattern(
    r"\b(?:enable|turn on|activate|requires?|needs?|without) javascript|javascript (?:is|must)"
    r"|javascript.{0,40}(?:aktivier|erforderlich|benötigt)|(?:aktivier|activ|habilit).{0,20}javascript"
    r"|^\W*loading\b|please wait|wird geladen|bitte warten|^\W*(?:cargando|carregando|chargement"
    r"|caricamento|загрузка)\b|加载中|読み込み中|로딩|[启开][用启] ?javascript",
    re.I,
)
# A line that says nothing else, unlike "Loading bay" or "Loading more…".
_LOADING = lazy_pattern(
    r"\W*(?:(?:loading|please wait|wird geladen|cargando|carregando|chargement|caricamento|загрузка"
    r"|(?:正在|页面|数据)?加载中?|載入中|読み込み中|로딩 ?중?|불러오는 중)"
    r"(?:(?! more)[\w ,，]{0,30}(?:\.\.\.|…))?\W*)",
    re.I,
)
_MOUNTS = "#app, #root, #__next, #__nuxt, app-root"
_MAIN = f"main, [role=main], #content, #main, {_MOUNTS}"
_EMPTY_MOUNT = f":is({_MOUNTS}):not(:has(img, video, canvas, iframe))"
_UNFINISHED = lazy_pattern(r"(?:\w+ ){0,2}\w+ ?(?:\.\.\.|…)")  # In any language: "Redirecting…"
_ANNOUNCEMENT = lazy_pattern(r"soon|bald|kürze|próximamente|bientôt|more|mehr|continued", re.I)
_TEMPLATE = lazy_pattern(r"\{\{[^{}]{1,100}\}\}")
_MOUNT_ID = r"(?:root|app|__next|__nuxt|___gatsby|svelte|mount)[\w-]{0,12}"
_APPLICATION = lazy_pattern(
    rf"""<(?:div|main)\b[^<>]{{0,200}}\bid=["']?{_MOUNT_ID}["'\s>]|<app-root|\sng-app"""
    r"|\sdata-reactroot"
)
_CONTAINERS = "div, section, main, ul, ol, tbody, table, app-root, router-view, router-outlet"
_AWAITS_CONTENT = lazy_pattern(
    r"(?<![a-z])(?:(?<!fb-)(?<!modal-)(?<!portal-)root|app|mount|outlet|view|main|content|results?"
    r"|list|items|posts|products|feed|grid|spinner|loader|loading|skeleton)(?![a-z])"
)
_REQUEST = lazy_pattern(r"\bfetch\(|XMLHttpRequest|\.(?:ajax|getJSON|load)\(|axios")


def is_placeholder(tree: LexborHTMLParser, content: str) -> bool:
    """Whether the page only says that it is loading, as it may even after its scripts have run."""
    places = [element.text(separator="\n") for element in tree.css(_MAIN)[:MAX_MAIN_ELEMENTS]]
    texts = [text for text in map(str.strip, places) if text]
    if not content and not texts and tree.css_first(_EMPTY_MOUNT):
        return True
    return _only_loads(content) or (bool(texts) and all(map(_only_loads, texts)))


def _only_loads(text: str) -> bool:
    """Whether a short text says so. A word that does not trail off may head what follows it."""
    if not text or len(" ".join(text.split())) > MAX_LEAD_LENGTH:
        return False
    *earlier, last = map(str.strip, text.split("\n"))
    trailing_off = [line for line in earlier if line.endswith(("...", "…"))]
    return any(map(_LOADING.fullmatch, [*trailing_off, last]))


def is_shell(html: str, tree: LexborHTMLParser, content: str) -> bool:
    """Whether a page with scripts awaits them. `content` is its text outside the furniture."""
    if len(content) > MAX_SHELL_LENGTH:
        return False
    if not content:
        is_picture = "<img" in html and "<noscript" not in html
        if not is_picture or len(html) >= MAX_PICTURE_PAGE_SIZE:
            return True
    is_label = len(content) < MAX_LABEL_LENGTH and "." not in content
    containers = tree.css(_CONTAINERS)[:MAX_CONTAINERS] if len(content) <= MAX_LEAD_LENGTH else []
    return (
        any(map(_says_to_wait, content.split("\n")))
        or (is_label and _APPLICATION.search(html) is not None)
        or (_TEMPLATE.search(content) is not None and tree.css_first("code, pre") is None)
        or any(_is_to_be_filled(container, html) for container in containers)
    )


def _says_to_wait(line: str) -> bool:
    if _UNFINISHED.fullmatch(line) and not _ANNOUNCEMENT.search(line):
        return True
    return len(line) < MAX_NOTICE_LENGTH and _WAITING.search(line) is not None


def _is_to_be_filled(container: LexborNode, html: str) -> bool:
    """Whether a container is empty, and meant for content by its tag, its name or a request."""
    child = container.first_child
    while child is not None and (child.is_comment_node or child.is_empty_text_node):
        child = child.next
    if container.tag == "table":  # It may have its headings already.
        return child is None or (bool(container.css_first("th")) and not container.css_first("td"))
    if child is not None:
        return False
    if container.tag not in ("div", "section"):
        return container.tag not in ("ul", "ol") or len(container.attrs) > 0
    if _AWAITS_CONTENT.search(names(container.attributes).lower()):
        return True
    return bool(container.id and html.count(container.id) > 1 and _REQUEST.search(html))
