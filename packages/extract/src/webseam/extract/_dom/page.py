"""A parsed page, with the elements that several stages ask for listed once.

Each search reads the whole tree, so one for a dozen tags is far cheaper than a dozen searches.
"""

import re
from collections import defaultdict

from selectolax.lexbor import LexborHTMLParser, LexborNode

_LISTED_TAGS = (
    "a", "area", "base", "footer", "frame", "iframe", "link", "meta", "nav", "script", "style",
    "template",
)  # fmt: skip
_RELATION = re.compile(r"[\w-]+")


class Page:
    """A `tree`, and its elements as they stand before the walk removes any.

    `by_tag` has those of the listed tags, and `by_relation` those that have each word in `rel`.
    """

    def __init__(self, tree: LexborHTMLParser) -> None:
        self.tree = tree
        self.by_tag: dict[str | None, list[LexborNode]] = {tag: [] for tag in _LISTED_TAGS}
        for element in tree.css(", ".join(_LISTED_TAGS)):
            self.by_tag[element.tag].append(element)
        self.by_relation: dict[str, list[LexborNode]] = defaultdict(list)
        for element in tree.css("[rel]"):
            for relation in set(_RELATION.findall((element.attrs["rel"] or "").lower())):
                self.by_relation[relation].append(element)
