"""Cut style sheets into rules, without parsing any.

Pages carry hundreds of rules, of which a handful bear on what is seen, and tinycss2 would take
longer over them all than the rest of the extractor takes over the page. So a sheet is only split
at its closing braces, into *chunks*. A chunk becomes rules when a search for a name or a value
finds it, and tinycss2 reads just the declarations that are then asked for.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise

import attrs

from webseam.extract._visibility.css.media import Applies, media_applies, support_applies
from webseam.extract._visibility.css.selectors import split_list, unescape
from webseam.extract._visibility.css.values import Declaration, declared, stem_of

MAX_BLOCK_LENGTH = 10_000
MAX_LIST_LENGTH = 10_000
MAX_STRING_LENGTH = 100
ESCAPED_LETTER = r"\\(?:0*[4-7][0-9a-f]|[g-z])"  # With which any name or keyword can be disguised.
UNLAYERED = 1_000_000  # Rules outside any `@layer` come after all layers.

# Whatever may hold a brace or a semicolon that is no syntax.
_OPAQUE = re.compile(
    r"""/\*.*?(?:\*/|\Z)
      | "[^"\\\n]*(?:\\.[^"\\\n]*)*"?
      | '[^'\\\n]*(?:\\.[^'\\\n]*)*'?
      | \((?<=url\()\s*[^\s"')][^)]*\)?
      | \\[{};"'/]""",
    re.VERBOSE | re.DOTALL,
)
_SYNTAX = re.compile(r"[{};\\]")
_AT_RULE = re.compile(r"@([\w-]*)(.*)", re.DOTALL)
# What follows a name in the last compound of a selector.
_END_OF_SUBJECT = re.compile(
    r"(?![\w-])(?:[^\s>+~,{(\[]{1,100}+|\([^{})]{0,200}+\)|\[[^\]{}]{0,200}+\]){0,20}+\s*[,{]"
)
# The start of a last compound that has no tag and no name.
_ANY_SUBJECT = re.compile(
    r"[*:\[](?<![^\s>+~,{].)(?:(?<=\*)|(?<=:)(?:root|is|where|not|has|nth|first-[co]|last|only)"
    rf"|(?<=\[)(?:class|id|style)[^\]]*\])[\w-]*+{_END_OF_SUBJECT.pattern}"
)
_LAYER_NAMES = re.compile(r"@layer\s+([^{};]+)")


@attrs.define(eq=False)
class Rule:
    """Selectors, with their declarations as one lower-case `block`. `order` rises with each."""

    selectors: list[str]
    block: str
    applies: Applies
    layer: int
    order: tuple[int, int]
    _declarations: dict[str, Declaration | None] = attrs.field(factory=dict, init=False)

    def declaration(self, name: str) -> Declaration | None:
        if name not in self._declarations:
            self._declarations[name] = declared(self.block, name)
        return self._declarations[name]


@attrs.define(eq=False)
class _Nesting:
    """What the open braces around a place say of the declarations there."""

    outer: "_Nesting | None"
    applies: Applies
    layer: int = UNLAYERED
    selectors: str = ""


class Sheets:
    """All the sheets of one document or shadow root, each given with when it applies."""

    def __init__(self, sheets: Iterable[tuple[str, Applies]]) -> None:
        self._chunks: list[str] = []
        self._nestings: list[_Nesting] = []  # The nesting in which each chunk starts.
        self._layers: dict[str, int] = {}
        self._rules: dict[int, list[Rule]] = {}  # By chunk.
        self._chunks_by_key: dict[str, list[int]] = {}
        self._mentioned: dict[str, bool] = {}
        for css, applies in sheets:
            self._add(simplify(css), _Nesting(None, applies))
        self.text = squeeze("}".join(self._chunks))

    def rules_with(self, *patterns: re.Pattern[str]) -> list[Rule]:
        """The rules in which, or near which, some pattern finds something in `text`."""
        positions = [found.start() for pattern in patterns for found in pattern.finditer(self.text)]
        return [rule for at in _chunks_at(self.text, sorted(positions)) for rule in self._read(at)]

    def may_set(self, name: str) -> bool:
        """Whether any rule may set the property."""
        return self._mentions(re.escape(stem_of(name)))

    def may_insist_on(self, name: str) -> bool:
        """Whether any rule may set the property with `!important`."""
        return self._mentions(re.escape(stem_of(name)) + "[^;}]{0,200}!important")

    def rules_for(self, key: str, name: str) -> list[Rule]:
        """The rules that set a property, on a subject that may have `key` as its tag or a name.

        The key `*` stands for subjects that have neither.
        """
        if key not in self._chunks_by_key:
            self._chunks_by_key[key] = _chunks_at(self._heads, _subjects_with(key, self._heads))
        stem = "" if self._is_disguised else stem_of(name)
        chunks = [at for at in self._chunks_by_key[key] if stem in self._chunks[at].lower()]
        return [rule for at in chunks for rule in self._read(at) if rule.declaration(name)]

    def _mentions(self, pattern: str) -> bool:
        if pattern not in self._mentioned:
            self._mentioned[pattern] = self._is_disguised or bool(re.search(pattern, self.text))
        return self._mentioned[pattern]

    @cached_property
    def _is_disguised(self) -> bool:
        return re.search(ESCAPED_LETTER, self.text) is not None

    @cached_property
    def _heads(self) -> str:
        """The selectors of all chunks, with those of the rules that they are nested in."""
        heads = [
            f"{nesting.selectors},{chunk.rpartition('{')[0]},"
            for nesting, chunk in zip(self._nestings, self._chunks, strict=True)
        ]
        plain = (unescape(head).replace("}", "") if "\\" in head else head for head in heads)
        return "}".join(plain).lower()

    def _add(self, css: str, nesting: _Nesting) -> None:
        if "@layer" in css:
            for name in ",".join(_LAYER_NAMES.findall(css)).split(","):
                self._layers.setdefault(name.strip(), len(self._layers))
        for chunk in css.split("}"):
            self._chunks.append(chunk)
            self._nestings.append(nesting)
            if chunk.count("{") != 1:  # Otherwise it closes just what it opens.
                for head in chunk.split("{")[:-1]:
                    nesting = self._enter(nesting, head)
                nesting = nesting.outer or nesting

    def _read(self, index: int) -> list[Rule]:
        if index not in self._rules:
            self._rules[index] = list(self._rules_in(index))
        return self._rules[index]

    def _rules_in(self, index: int) -> Iterator[Rule]:
        nesting = self._nestings[index]
        *heads, last = self._chunks[index].split("{")
        blocks = []
        for head in heads:
            blocks.append((nesting, head.rpartition(";")[0]))  # What precedes a nested rule.
            nesting = self._enter(nesting, head)
        for place, (owner, block) in enumerate([*blocks, (nesting, last)]):
            if block and owner.selectors and owner.applies is not Applies.NEVER:
                block = block[:MAX_BLOCK_LENGTH].lower()
                selectors = split_list(owner.selectors)
                yield Rule(selectors, block, owner.applies, owner.layer, (index, place))

    def _enter(self, outer: _Nesting, head: str) -> _Nesting:
        """The nesting that a brace opens after `head`."""
        prelude = head.rpartition(";")[2].strip().removeprefix("<!--").lstrip()
        nesting = _Nesting(outer, outer.applies, outer.layer, outer.selectors)
        at_rule = _AT_RULE.match(prelude)
        if at_rule is None:
            nesting.selectors = _nested(prelude, outer.selectors)
            if len(nesting.selectors) > MAX_LIST_LENGTH:
                nesting.selectors = nesting.selectors[:MAX_LIST_LENGTH].rpartition(",")[0]
        elif at_rule[1] == "layer":
            nesting.layer = self._layers.get(at_rule[2].strip(), len(self._layers))
        else:
            nesting.applies = min(outer.applies, _condition_applies(at_rule[1].lower(), at_rule[2]))
        return nesting


def simplify(css: str) -> str:
    """`css` without comments, addresses and long strings. Each brace that is left is syntax."""
    return _OPAQUE.sub(_stand_in, css)


def squeeze(css: str) -> str:
    """`css` in lower case and without white space, so that a search need know one spelling."""
    return css.lower().replace(" ", "").replace("\n", "").replace("\t", "").replace("\f", "")


def occurrences(name: str, css: str) -> Iterator[int]:
    """Each position of a name. A pattern for each name would take longer to compile than to use."""
    position = -1
    while (position := css.find(name, position + 1)) >= 0:
        yield position


def _chunks_at(text: str, positions: list[int]) -> list[int]:
    """The chunks at some ascending positions in a text with a `}` after each chunk."""
    passed = (text.count("}", start, end) for start, end in pairwise([0, *positions]))
    return list(dict.fromkeys(accumulate(passed)))


def _subjects_with(key: str, heads: str) -> list[int]:
    """The positions at which a name or a bare tag ends a selector."""
    if key == "*":
        return [found.start() for found in _ANY_SUBJECT.finditer(heads)]
    if key[0] not in ".#[":
        return [found.start() for found in _bare_tag(key).finditer(heads)]
    return [at for at in occurrences(key, heads) if _END_OF_SUBJECT.match(heads, at + len(key))]


@lru_cache(maxsize=256)
def _bare_tag(tag: str) -> re.Pattern[str]:
    """A tag that ends a selector. One with a class or id is found by that name."""
    name = re.escape(tag)
    return re.compile(rf"{name}(?<![\w.#-]{name})(?![.#]){_END_OF_SUBJECT.pattern}")


def _stand_in(opaque: re.Match[str]) -> str:
    text = opaque[0]
    match text[0]:
        case "/":
            return " "
        case "(":
            return "()"
        case "\\":
            return f"\\{ord(text[1]):x} "
    return '""' if len(text) > MAX_STRING_LENGTH or _SYNTAX.search(text) else text


def _condition_applies(keyword: str, condition: str) -> Applies:
    if keyword == "media":
        return media_applies(condition)
    if keyword == "supports":
        return support_applies(condition)
    # The other at-rules, such as `@keyframes`, hold no rules for elements.
    return Applies.SOMETIMES if keyword in ("container", "scope") else Applies.NEVER


def _nested(selectors: str, outer: str) -> str:
    if not outer:
        return selectors
    parent = f":is({outer})" if "," in outer else outer
    if len(parent) * (selectors.count("&") + selectors.count(",") + 1) > MAX_LIST_LENGTH:
        return ""
    if "&" in selectors:
        return selectors.replace("&", parent)
    return ",".join(f"{parent} {selector}" for selector in selectors.split(","))
