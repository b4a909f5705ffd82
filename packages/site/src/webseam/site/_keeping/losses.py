"""What a run would cost a stored site, and how much is too much."""

from collections import Counter
from collections.abc import Iterable
from itertools import accumulate

import attrs

from webseam.web import WebError

from .._crawling.report import MAX_EXAMPLES

# A loss is much once it reaches both the weight and the share of any one pair. A removed page
# weighs 1, and a replaced one 2: sites drop pages on purpose far more often than they blank them.
MUCH_OF_A_SITE = ((2, 1 / 2), (4, 1 / 4), (20, 1 / 10))
MUCH_OF_A_FOLDER = ((5, 3 / 4), (20, 1 / 2))
# The user may leave out more than that, but a pattern that takes most of a site is often a slip.
MUCH_TO_LEAVE_OUT = ((4, 3 / 4), (20, 1 / 2))

TOO_NARROW = "more than the patterns allow for"
_IF_CHANGED = "Try again later, or if it has really changed so much"


class RunRefused(WebError):
    """The run would have lost much of the site, and has lost none of it."""


@attrs.frozen(kw_only=True)
class Losses:
    """The addresses of stored pages. A page that the run learnt nothing about is in no set."""

    sound: set[str]
    """They are as they were, or edited, or their text is now at another address."""
    removed: set[str]
    replaced: set[str] = attrs.Factory(set)
    """By a notice, or by next to nothing."""
    left_out: set[str] = attrs.Factory(set)
    """By `--exclude` or .gitignore."""

    def folder_in_trouble(self, site: str) -> str | None:
        """The site, or else a folder in it, of which much would be lost."""
        lost = self.removed | self.replaced
        leaving = len(lost | self.left_out)
        if leaving and not self.sound:
            return site
        share = leaving / (leaving + len(self.sound) or 1)
        if self.left_out and _reaches(MUCH_TO_LEAVE_OUT, leaving, share):
            return site
        sizes = Counter(folder for url in lost | self.sound for folder in _folders(url, site))
        counts = Counter(folder for url in lost for folder in _folders(url, site))
        weights = counts + Counter(each for url in self.replaced for each in _folders(url, site))
        for folder in sorted(counts):
            bounds = MUCH_OF_A_SITE if folder == site else MUCH_OF_A_FOLDER
            if _reaches(bounds, weights[folder], counts[folder] / sizes[folder]):
                return folder
        return None

    def refuse_if_much(
        self, site: str, stored: int, kinds: dict[str, set[str]], guess: str, spared: str
    ) -> None:
        """Raise `RunRefused` if a folder is in trouble.

        `kinds` has the lost pages by what became of them, `guess` is a likely trouble, and `spared`
        what the run has not done.
        """
        if (folder := self.folder_in_trouble(site)) is None:
            return
        counts = " and ".join(f"{len(urls):,} {kind}" for kind, urls in kinds.items() if urls)
        lost = sorted(self.removed | self.replaced | self.left_out)
        if len(self.left_out) > len(lost) / 2:
            guess = TOO_NARROW
        examples = ([url for url in lost if url.startswith(folder)] or lost)[:MAX_EXAMPLES]
        advice = "Mend them, or if that is meant" if guess == TOO_NARROW else _IF_CHANGED
        raise RunRefused(
            f"Nothing was {spared}: of {stored:,} stored pages, this run found {counts}, such as "
            f"{', '.join(examples)}. So {folder} may be {guess}. {advice}, add --force "
            "(force=True in Python).",
            "WEB_SITE_CHANGED",
        )


def _reaches(bounds: Iterable[tuple[int, float]], weight: int, share: float) -> bool:
    return any(weight >= least and share >= least_share for least, least_share in bounds)


def _folders(url: str, site: str) -> list[str]:
    """The site, and each folder in it that leads to the page."""
    names = url.partition("?")[0].removeprefix(site).split("/")[:-1] if url.startswith(site) else []
    return list(accumulate((f"{name}/" for name in names), initial=site))
