"""Recover the TeX of a formula, which pages often hold three times over."""

from selectolax.lexbor import LexborNode

from webseam.extract._dom.builder import Builder
from webseam.extract._dom.layout import Run, Style
from webseam.text.invisible import one_line

MAX_DEPTH = 40
MAX_NODES_TO_SOURCE = 4

# Wrappers that hold a formula's source beside its glyphs or picture.
MATH_TAGS = frozenset({"math", "mjx-container", "script"})
MATH_CLASSES = frozenset({
    "katex", "katex-display", "mwe-math-element", "MathJax", "MathJax_Display", "MathJax_Preview",
    "MathJax_SVG", "MathJax_SVG_Display", "MathJax_CHTML", "MJXc-display", "latex", "tex", "math",
})  # fmt: skip

_SOURCE_ATTRIBUTES = ("data-latex", "data-tex", "data-math")
_TEMPLATES = {
    "mfrac": r"\frac{{{}}}{{{}}}",
    "mroot": r"\sqrt[{1}]{{{0}}}",
    "msup": "{}^{{{}}}",
    "msub": "{}_{{{}}}",
    "msubsup": "{}_{{{}}}^{{{}}}",
    "munder": "{}_{{{}}}",
    "mover": r"\overset{{{1}}}{{{0}}}",
    "munderover": "{}_{{{}}}^{{{}}}",
}
_ROWS = {
    "msqrt": (r"\sqrt{", "", "}"),
    "mfenced": ("(", ", ", ")"),
    "mtable": (r"\begin{matrix}", r" \\ ", r"\end{matrix}"),
    "mtr": ("", " & ", ""),
}


def add_formula(builder: Builder, node: LexborNode) -> bool:
    """False if the element is no formula, and is to be read like any other."""
    runs = _read_formula(node)
    builder.runs += runs or ()
    return runs is not None


def _read_formula(node: LexborNode) -> list[Run] | None:
    """The formula as one run; no run if a neighbour holds its source; None if it is no formula."""
    attributes = node.attributes
    classes = attributes.get("class") or ""
    if node.tag == "script":
        return _run(node.text(), display="mode=display" in (attributes.get("type") or ""))
    if tex := next(filter(None, map(attributes.get, _SOURCE_ATTRIBUTES)), None):
        return _run(tex, display=node.tag == "div" or "display" in classes)
    if node.tag == "img":
        return _run(attributes.get("alt") or "", display=False) or None
    is_mathjax = "MathJax" in classes or "MJXc" in classes
    if is_mathjax and _source_follows(node):
        return []
    holds_mathml = is_mathjax or node.tag in MATH_TAGS or "katex" in classes or "mwe" in classes
    math = node.css_first("math") if holds_mathml else None
    if math is None:
        return None
    annotation = math.css_first('annotation[encoding*="tex" i]')
    tex = annotation.text() if annotation else math.attrs.get("alttext") or _from_mathml(math, 0)
    return _run(tex, display=math.attrs.get("display") == "block" or "katex-display" in classes)


def _run(tex: str, *, display: bool) -> list[Run]:
    tex = one_line(tex)
    if tex.startswith(r"{\displaystyle ") and tex.endswith("}"):
        tex = tex.removeprefix(r"{\displaystyle ")[:-1].strip()
    return [(tex, Style.DISPLAY_MATH if display else Style.MATH, None)] if tex else []


def _source_follows(node: LexborNode) -> bool:
    following = node.next
    for _ in range(MAX_NODES_TO_SOURCE):
        if following is None or following.tag == "script":
            break
        following = following.next
    return following is not None and following.tag == "script"


def _from_mathml(node: LexborNode, depth: int) -> str:
    tag = node.tag or ""
    if tag in ("annotation", "annotation-xml", "mphantom"):
        return ""
    children = [child for child in node.iter() if child.is_element_node]
    if not children or depth == MAX_DEPTH:
        text = one_line(node.text())
        return rf"\text{{{text}}}" if tag == "mtext" and text else text
    parts = [_from_mathml(child, depth + 1) for child in children]
    if tag in _TEMPLATES and len(parts) == (3 if tag in ("msubsup", "munderover") else 2):
        return _TEMPLATES[tag].format(*parts)
    opening, separator, closing = _ROWS.get(tag, ("", "", ""))
    return opening + separator.join(parts) + closing
