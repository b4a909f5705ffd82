"""What a run would cost a stored site, and how much is too much."""

from collections import Counter
from collections.abc import Iterator

import attrs

# A loss is much once it reaches both the weight and the share of any one pair. A removed page
# weighs 1, and a replaced one 2: sites drop pages on purpose far more often than they blank them.
MUCH_OF_A_SITE = ((2, 1 / 2), (4, 1 / 4), (20, 1 / 10))
MUCH_OF_A_FOLDER = ((5, 3 / 4), (20, 1 / 2))


@attrs.frozen(kw_only=True)
class Losses:
    """The addresses of stored pages. A page that the run learnt nothing about is in no set."""

    sound: set[str]
    """They are as they were, or edited, or their text is now at another address."""
    removed: set[str]
    replaced: set[str]
    """By a notice, or by next to nothing."""

    def folder_in_trouble(self, site: str) -> str | None:
        """The site, or else a folder in it, of which much would be lost."""
        lost = self.removed | self.replaced
        weights = {url: 2 if url in self.replaced else 1 for url in lost}
        share = len(lost) / max(len(lost | self.sound), 1)
        if share == 1 or _is_much(sum(weights.values()), share, MUCH_OF_A_SITE):
            return site
        sizes = Counter(folder for url in lost | self.sound for folder in _folders(url))
        counts = Counter(folder for url in lost for folder in _folders(url))
        weight = Counter(f for url in lost for f in _folders(url) for _ in range(weights[url]))
        for folder in sorted(counts):
            if _is_much(weight[folder], counts[folder] / sizes[folder], MUCH_OF_A_FOLDER):
                return folder
        return None


def _is_much(weight: int, share: float, bounds: tuple[tuple[int, float], ...]) -> bool:
    return any(weight >= least and share >= least_share for least, least_share in bounds)


def _folders(url: str) -> Iterator[str]:
    path = url.partition("?")[0]
    end = path.index("//") + 1
    while (end := path.find("/", end + 1)) > 0:
        yield path[: end + 1]
