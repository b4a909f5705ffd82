"""People's questions, as answered by webseam and by plain BM25: `make bench-answers`.

    python -m tests.benchmarks.answers QUESTIONS MANUALS [PART...] [--limit 100] [--only polic]

QUESTIONS is a folder of the sets that `questions.py` describes. Debian's manual of Python is
unpacked into MANUALS. Ranking is by meaning too if the models are downloaded.
"""

import argparse
import asyncio
from pathlib import Path

from . import pages, sites
from .questions import Sets

PARTS = {"pages": pages.rows, "sites": sites.rows}


async def main(sets, parts):
    print("| Search | Set | Questions | Measure | Ours, % | Plain BM25, % | Our CPU a query, ms |")
    print("| --- | --- | ---: | --- | ---: | ---: | ---: |")
    for part in parts:
        async for row in PARTS[part](sets):
            print(row, flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("questions", type=Path)
    parser.add_argument("manuals", type=Path)
    parser.add_argument("parts", nargs="*", default=PARTS)
    parser.add_argument("--limit", type=int, default=200, help="the most questions of a set")
    parser.add_argument("--only", default="", help="a pattern for the names of sets")
    args = parser.parse_args()
    asyncio.run(main(Sets(args.questions, args.manuals, args.limit, args.only), args.parts))
