"""Read examples and tables out of the gateway's documentation."""

import re
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"


def sections(page):
    parts = re.split(r"^##+ (.*)\n", (DOCS / page).read_text(encoding="utf-8"), flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def examples(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def example(page, heading, language="toml"):
    return examples(sections(page)[heading], language)[0]


def table(page, heading):
    """Map each row's first cell to its second, without their backticks."""
    return dict(re.findall(r"^\| `(\w+)` \| `?(.*?)`? ?\|", sections(page)[heading], re.MULTILINE))
