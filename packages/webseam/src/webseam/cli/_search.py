"""`webseam search`: what `web_search` finds, laid out for a person."""

from argparse import Namespace

from webseam.tools import WebTools

from ._running import load_settings, run_tool, warn_before
from ._terminal import write_json
from ._views import show_search


def search(args: Namespace) -> None:
    table = {"search": True, "fetch": True, "max_results": args.max_results}
    tools = WebTools.from_settings(load_settings(args, tools=table))
    warn_before(tools.web, "search", args.provider)
    arguments = {"query": " ".join(args.query), "recency": args.recency}
    call = tools.call(
        "web_search",
        arguments,
        provider=args.provider,
        published_after=args.after,
        published_before=args.before,
        language=args.language,
        country=args.country,
        read=args.read or 0,
    )
    result = run_tool("Searching", tools, call)
    if args.json:
        write_json(result.data)
    elif result.search:
        show_search(result.search, result.passages)
