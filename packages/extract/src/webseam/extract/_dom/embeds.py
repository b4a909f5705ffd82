"""Add what a page shows from elsewhere: pictures, players and frames."""

import re

from selectolax.lexbor import LexborNode

from webseam.extract._dom.builder import Builder
from webseam.extract._dom.icons import add_icon, is_icon
from webseam.extract._dom.layout import Attributes, Style

LEAST_PIXELS = 20

EMBED_KINDS = {
    **dict.fromkeys(("video", "amp-video"), "Video"),
    **dict.fromkeys(("audio", "amp-audio"), "Audio"),
    **dict.fromkeys(("iframe", "amp-iframe", "embed", "object"), "Embedded"),
}

_SOURCES = ("data-src", "data-lazy-src", "src", "data")
_MACHINERY = re.compile(
    r"(?<![a-z])(?:ads?|advert\w*|analytics|beacon|pixel|tracking|tracker|(?:re|h)?captcha|consent"
    r"|(?:like|share)[_.-]?(?:button|php)|ns\.html)(?![a-z])"
)
_SMALL_STYLE = re.compile(r"(?<![\w-])(?:width|height)\s*:\s*[01](?:px)?\s*(?:;|$)")


def add_image(builder: Builder, image: LexborNode, attributes: Attributes) -> None:
    if is_icon(attributes):
        add_icon(builder, image, attributes)
        return
    before = image.prev
    if before is not None and before.is_text_node:
        before = before.prev
    if before is not None and before.tag == "source":  # In a `picture`, that offers the addresses.
        offers = before.attributes
        attributes = {"srcset": offers.get("srcset") or offers.get("data-srcset"), **attributes}
    builder.add_target(attributes.get("id"))
    builder.add_image(attributes)


def add_embed(builder: Builder, node: LexborNode, attributes: Attributes) -> None:
    """Add a player or frame that is there to be seen, with its label as `alt`."""
    address = _address(attributes)
    if address is None and (source := node.css_first("source")) is not None:
        address = _address(source.attributes)
    kind = EMBED_KINDS[node.tag or ""]
    is_backdrop = "autoplay" in attributes and "loop" in attributes and "controls" not in attributes
    if address is None or is_backdrop:
        return
    if kind == "Embedded" and _is_machinery(attributes, address):
        return
    title = attributes.get("title") or attributes.get("aria-label")
    builder.add_image({"src": address, "alt": f"{kind}: {title}" if title else kind}, Style.EMBED)


def add_frames(builder: Builder, frames: list[LexborNode]) -> None:
    """A frameset has no text of its own, so give a link to each frame."""
    for attributes in (frame.attributes for frame in frames):
        name = attributes.get("title") or attributes.get("name")
        builder.link = attributes.get("src")
        if builder.link:
            builder.add_text(f"Frame: {name}" if name else "Frame")
            builder.end_block()


def _address(attributes: Attributes) -> str | None:
    addresses = filter(None, map(attributes.get, _SOURCES))
    return next((a for a in addresses if not a.startswith(("about:", "blob:", "data:"))), None)


def _is_machinery(attributes: Attributes, address: str) -> bool:
    """Whether it counts visits, shows advertisements or is a button."""
    sizes = [attributes.get(name) or "" for name in ("width", "height")]
    if any(size.isdecimal() and len(size) < 3 and int(size) < LEAST_PIXELS for size in sizes):
        return True
    style = attributes.get("style") or ""
    if attributes.get("aria-hidden") == "true" or _SMALL_STYLE.search(style):
        return True
    names = f"{attributes.get('id')} {attributes.get('class')} {address.partition('?')[0]}"
    return _MACHINERY.search(names.lower()) is not None
