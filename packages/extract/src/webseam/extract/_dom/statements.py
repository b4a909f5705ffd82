"""Tell a heading that states something from one that only names what follows."""

from webseam.extract._patterns import lazy_pattern

# Authors also use headings for large type: a price, a telephone number, hours, or a sentence.
STATEMENT = lazy_pattern(
    r"[$€£¥₹￥₽₩] ?\d|\d ?[€₽元円원]|\d(?:[ ()-]{0,2}\d){6}|\d[:.]\d\d|[:：] ?\d|[^.][.。]$"
)
