"""Find a page's title: the heading that its stated titles repeat, or else the best of those.

A stated title is often several *segments*, such as "Rye bread | Recipes | Weir Trust".
"""

import re
from html import unescape
from urllib.parse import unquote

from webseam.extract._dom.layout import HEADINGS, Block, Box, Layout
from webseam.extract._metadata.structured import stated_title
from webseam.extract._metadata.tags import MAX_TITLE_LENGTH, Metadata
from webseam.extract._patterns import lazy_pattern
from webseam.text.invisible import one_line

MAX_CANDIDATES = 20
MAX_OPENING_BLOCKS = 100
MAX_BLOCKS_BEFORE_TEXT = 10
MAX_SECTION_WORDS = 8  # In a segment that may be the name of a site or of one of its sections.
LEAST_PARAGRAPH_LENGTH = 20
LEAST_FIRST_SEGMENT = 0.6  # Of the longest. A shorter one may be the site's name, or a label.

# A heading's score is its likeness to a stated title, from 0 to 1, with these added.
FOR_H1 = 0.5
FOR_LOWER_HEADING = -0.25
FOR_LOGO_OR_CARD = -1.0
LEAST_SCORE = 0.45
UNRELATED = 0.3  # A likeness below this.
LOOSELY_RELATED = 0.6
SURE_SCORE = 1.2
EXACT_SCORE = 1.4

# Chinese and Japanese are compared by the character.
_WORD = lazy_pattern(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")
_SEPARATOR = lazy_pattern(
    r"(\s+(?:[-–—|·•»«›‹~/]|::|>>?|--)\s+|\s*[|｜]\s*|:\s+"
    r"|(?<=[\u3001-\u9fff\uac00-\ud7af！？）”]) ?(?:_|--?|——?) ?| ?(?:_|--)(?=[\u3040-\u9fff]))"
)
_HOME_PAGE = lazy_pattern(r"(?:(?:https?:)?//[^/]+)?/?(?:index\.\w+)?|\./")
_LOGO_NAME = lazy_pattern(r"logo|brand|site[-_]?(?:name|title)", re.I)
_TITLE_NAME = lazy_pattern(r"(?<!sub)(?<!sub[-_])(?:title|headline|(?<![a-z])(?:tit|bt)\b)", re.I)


def page_title(layout: Layout, headline: int | None, metadata: Metadata) -> str | None:
    """The headline's text, or else the best of the stated titles without the site's name."""
    if headline is None:
        return _best_stated_title(metadata) or None
    block = layout.blocks[headline]
    is_stated = block.text in metadata.social_title or block.text in metadata.title
    if metadata.social_title and not is_stated and _is_slogan(block.text, metadata):
        return _best_stated_title(metadata)
    return _without_labels(block, metadata)


def without_mastheads(
    layout: Layout, shown: list[int], headline: int | None, title: str | None, metadata: Metadata
) -> list[int]:
    """The blocks shown, less an early `h1` that repeats the title or is the site's name."""

    def is_masthead(index: int) -> bool:
        block = layout.blocks[index]
        if block.box.tag != "h1" or index == headline:
            return False
        if headline is None or index > headline:
            return block.text == title
        is_logo = _LOGO_NAME.search(block.box.names) is not None
        return is_logo or block.text == title or _names_the_site(block, metadata)

    opening = [index for index in shown[:MAX_BLOCKS_BEFORE_TEXT] if not is_masthead(index)]
    return opening + shown[MAX_BLOCKS_BEFORE_TEXT:]


def _best_stated_title(metadata: Metadata) -> str:
    title, social = (
        _without_site(text, metadata) for text in (metadata.title, metadata.social_title)
    )
    if len(social) > len(title) / 3 and social in title and not metadata.is_site_name(social):
        return _without_trail(social)
    named = _tidied(stated_title(metadata.records), metadata) or _stated_headline(metadata)
    return named or _without_trail(title or social)


def _is_slogan(headline: str, metadata: Metadata) -> bool:
    """Whether the stated title is another than the headline, and the page's address sides with it.

    The address is asked because many sites state one title for all their pages.
    """
    if metadata.is_dated_work or not (metadata.canonical_url or metadata.base):
        return False
    if _likeness(headline, _stated_titles(metadata, "")) >= LOOSELY_RELATED:
        return False
    stated = _best_stated_title(metadata)
    said, shown = _words(stated), _words(headline)
    if len(said) < 2 or shown <= said or metadata.is_site_name(stated):
        return False
    in_path = _words_of_path(metadata)
    return not in_path or len(in_path & said) >= max(1, len(in_path & shown))


def _words_of_path(metadata: Metadata) -> set[str]:
    path = "".join((metadata.canonical_url or metadata.base or "").split("/", 3)[3:])
    return _words(unquote(path).replace("_", " "))


def _without_labels(headline: Block, metadata: Metadata) -> str:
    """A headline less the date, category or button beside it that the stated title leaves out."""
    if len(headline.runs) > 1:
        stated = _best_stated_title(metadata)
        is_most = len(stated) > len(headline.text) / 2
        if is_most and any(one_line(text) == stated for text, _, _ in headline.runs):
            return stated
    return headline.text


def find_headline(layout: Layout, metadata: Metadata) -> int | None:
    """The index of the block that is the page's own title."""
    work_title = _stated_headline(metadata)
    titles = _stated_titles(metadata, work_title)
    # An article that states its headline does not show a wholly different one.
    must_resemble = bool(titles and work_title and metadata.is_article)
    best, best_score = None, LEAST_SCORE
    boxes = [box for box in layout.boxes if box.tag in HEADINGS and box.end > box.start]
    for box in boxes[:MAX_CANDIDATES] + [box for box in boxes if box.tag == "h1"][:MAX_CANDIDATES]:
        if box.tag != "h1" and best_score >= SURE_SCORE:
            continue
        index = _main_block(layout, box)
        block = layout.blocks[index]
        if not 0 < len(block.text) <= MAX_TITLE_LENGTH:
            continue
        likeness = _likeness(block.text, titles)
        score = likeness + (FOR_H1 if box.tag == "h1" else FOR_LOWER_HEADING)
        if score <= best_score or (must_resemble and likeness == 0):
            continue
        is_logo = likeness < LOOSELY_RELATED and _LOGO_NAME.search(box.names + block.inlines)
        is_site = titles and (is_logo or _names_the_site(block, metadata))
        if is_site or _leads_elsewhere(block, likeness):
            score += FOR_LOGO_OR_CARD
        if score > best_score:
            best, best_score = index, score
    if best is None:
        plain = _plain_headline(layout, metadata, MAX_OPENING_BLOCKS)
        return _named_headline(layout, metadata) if plain is None else plain
    # Where each section has an `h1`, the title may be a plain line above the first.
    is_section = best_score < EXACT_SCORE and sum(box.tag == "h1" for box in boxes) > 1
    plain = _plain_headline(layout, metadata, min(best, MAX_OPENING_BLOCKS)) if is_section else None
    return best if plain is None else plain


def _stated_titles(metadata: Metadata, work_title: str) -> list[set[str]]:
    """The words of each stated title: of the whole, its longest segment, and all but its last."""
    stated = (metadata.title, metadata.social_title, work_title)
    titles = [_without_site(title, metadata) for title in stated if title]
    for pieces in [_SEPARATOR.split(title) for title in titles]:
        if len(pieces) > 1:
            titles += [max(pieces, key=len), "".join(pieces[:-2])]
    return [_words(title) for title in dict.fromkeys(titles) if not metadata.is_site_name(title)]


def _likeness(text: str, titles: list[set[str]]) -> float:
    words = _words(text)
    return max((2 * len(words & t) / (len(words) + len(t) or 1) for t in titles), default=0)


def _leads_elsewhere(heading: Block, likeness: float) -> bool:
    """Whether a heading is a logo's link home or a card's link away. A post may link to itself."""
    links = [link for _, _, link in heading.runs if link and link[0] != "#"]
    is_linked = bool(links) and heading.linked > len(heading.text) / 2
    return is_linked and (likeness < UNRELATED or any(map(_HOME_PAGE.fullmatch, links)))


def _names_the_site(heading: Block, metadata: Metadata) -> bool:
    """Whether a heading is the site's name, or ends a title that has something else before it."""
    text = heading.text
    if metadata.is_site_name(text):
        return True
    segments = _SEPARATOR.split(metadata.title)
    last = segments[-1].lower().removesuffix("官网").removesuffix("官方网站")
    if len(segments) == 1 or last != text.lower() or segments[-2].strip() == ":":
        return False
    return not (metadata.is_site_name(segments[0]) or _is_addressed(heading, metadata))


def _is_addressed(heading: Block, metadata: Metadata) -> bool:
    """Whether its anchor or the page's file is named after a heading, as none is after a logo."""
    path = (metadata.canonical_url or metadata.base or "").split("/")[3:]
    file = unquote(path[-1]).partition(".")[0] if path else ""
    names = (file, heading.box.attributes.get("id") or "")
    return _words(heading.text) in map(_words, filter(None, names))


def _without_site(title: str, metadata: Metadata) -> str:
    """A title less the segment that is known to be the site's, or the one after its last bar."""
    pieces = _SEPARATOR.split(title)  # Segments, with the separators between them.
    for place in range(2, len(pieces), 2):
        if any(map(metadata.is_site_name, (pieces[place], "".join(pieces[place:])))):
            return "".join(pieces[: place - 1])
    if len(pieces) > 1 and metadata.is_site_name(pieces[0]):
        return "".join(pieces[2:])
    is_barred = len(pieces) > 1 and "|" in pieces[-2] and len(pieces[-1]) < len(title) / 2
    return "".join(pieces[:-2]) if is_barred else title


def _without_trail(title: str) -> str:
    """A title's first segment, if the others may be the sections and the site that it is in."""
    pieces = _SEPARATOR.split(title)
    for place in range(1, len(pieces), 2):
        first, sign, rest = "".join(pieces[:place]), pieces[place].strip(), pieces[place + 1 :: 2]
        goes_on = sign in (":", "/", "——") or (sign not in "|_" and rest[0][:1].islower())
        is_ample = len(first) > LEAST_FIRST_SEGMENT * max(map(len, rest))
        if first and not goes_on and (is_ample or sign == "_"):
            return first
    return title


def _stated_headline(metadata: Metadata) -> str:
    headlines = (record.get("headline") for record in metadata.works)
    return _tidied(next((text for text in headlines if isinstance(text, str)), ""), metadata)


def _tidied(title: str, metadata: Metadata) -> str:
    return title and _without_site(one_line(unescape(title[:MAX_TITLE_LENGTH])), metadata)


def _main_block(layout: Layout, heading: Box) -> int:
    """The longest of a heading's first lines, which may also hold a kicker or a date."""
    return max(range(heading.start, heading.end)[:3], key=lambda i: len(layout.blocks[i].text))


def _plain_headline(layout: Layout, metadata: Metadata, end: int) -> int | None:
    """The first unlinked line before block `end` that most of the title repeats."""
    title = _without_site(metadata.title, metadata)
    opening = _without_trail(title) or None
    for index, block in enumerate(layout.blocks[:end]):
        is_most = len(block.text) > len(title) / 2 and block.text in title
        if (is_most or block.text == opening) and not block.linked:
            return index
    return None


def _named_headline(layout: Layout, metadata: Metadata) -> int | None:
    """The line named as a title above the text, where the stated one may just name a section."""
    segments = _SEPARATOR.split(metadata.title)[::2]
    is_vague = len(segments) > 1 or not metadata.title or metadata.is_site_name(metadata.title)
    opening = _words(segments[0])
    is_specific = len(opening) > MAX_SECTION_WORDS or opening & _words_of_path(metadata)
    if not is_vague or is_specific or metadata.social_title:
        return None
    found = None
    for index, block in enumerate(layout.blocks[:MAX_OPENING_BLOCKS]):
        if block.linked or not block.text:
            continue
        if len(block.text) >= LEAST_PARAGRAPH_LENGTH and block.text.endswith((".", "。")):
            return found if found is not None and index - found <= MAX_BLOCKS_BEFORE_TEXT else None
        is_fuller = len(segments[0]) < len(block.text) <= MAX_TITLE_LENGTH
        is_first = found is None or index - found > MAX_BLOCKS_BEFORE_TEXT
        if is_first and is_fuller and _TITLE_NAME.search(block.box.names):
            found = None if _LOGO_NAME.search(block.box.names) else index
    return None


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.lower()))
