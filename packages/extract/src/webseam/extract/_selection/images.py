"""Choose the images that go with the chosen text."""

from webseam.extract._dom.layout import Attributes, Block, Box, Layout
from webseam.extract._scoring.arrays import Flags, running
from webseam.extract._selection.evidence import Evidence
from webseam.extract._selection.kinds import Kind
from webseam.extract._urls import Resolver

MAX_WRAPPERS = 8


def with_images(layout: Layout, page: Evidence, shown: Flags) -> list[int]:
    """The indices in the layout of the blocks shown, and of the images among them."""
    survey = page.survey
    chosen: list[int] = survey.in_layout[shown].tolist()
    if len(survey.blocks) == len(layout.blocks):
        return chosen
    rank = survey.rank
    has_text = rank[1:] > rank[:-1]
    totals = running(shown | (survey.index == survey.headline))
    is_by_shown = totals.take(rank[:-1] + 1, mode="clip") > totals.take(rank[:-1] - 1, mode="clip")
    ranks, shown_before = rank.tolist(), totals.tolist()
    # In a text, the description of a missing picture is worth its words. On a card it is not.
    has_thumbnails = page.kind not in (Kind.ARTICLE, Kind.MANUAL) and not survey.is_small
    for index in (is_by_shown & ~has_text).nonzero()[0].tolist():
        if has_thumbnails and _is_placeholder(layout.blocks[index]):
            continue
        start, end = _text_around(layout.blocks[index].box, ranks)
        before, after = max(start, ranks[index] - 1), min(end, ranks[index] + 1)
        shown_beside = shown_before[after] - shown_before[before]
        is_between_shown = shown_beside == after - before
        is_box_mostly_shown = shown_before[end] - shown_before[start] > (end - start) / 2
        if shown_beside and (is_between_shown or is_box_mostly_shown):
            chosen.append(index)
    return sorted(chosen)


def _is_placeholder(block: Block) -> bool:
    """Whether the page gives no address for any of a block's images."""
    return all(_is_inline(image) and Resolver(None).image(image) is None for image in block.images)


def _is_inline(image: Attributes) -> bool:
    return (image.get("src") or "data:").startswith("data:")


def _text_around(box: Box, ranks: list[int]) -> tuple[int, int]:
    """The range of text blocks in the nearest box that has any."""
    for _ in range(MAX_WRAPPERS):
        if box.parent is None or ranks[box.start] < ranks[box.end]:
            break
        box = box.parent
    return ranks[box.start], ranks[box.end]
