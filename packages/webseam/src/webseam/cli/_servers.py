"""`webseam mcp` and `webseam serve`, each of which needs its extra."""

from argparse import Namespace

from webseam.web import SettingsError

from ._loading import quick_imports
from ._running import load_settings, require_extra


def mcp(args: Namespace) -> None:
    require_extra("mcp")
    with quick_imports():
        from webseam.mcp import serve

    if not args.http and (args.host or args.port is not None):
        raise SettingsError("--host and --port apply only to HTTP. Add --http.")
    serve(load_settings(args, mcp={"host": args.host, "port": args.port}), http=args.http)


def gateway(args: Namespace) -> None:
    require_extra("gateway")
    with quick_imports():
        from webseam.gateway import serve

    flags = {name: getattr(args, name) for name in ("upstream", "tool_mode", "host", "port")}
    serve(load_settings(args, gateway=flags))
