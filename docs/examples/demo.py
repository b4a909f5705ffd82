"""Index, search and read a sample site on loopback with the real `webseam` command."""

import functools
import os
import subprocess
import sys
import tempfile
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

SITE = Path(__file__).with_name("site")
LIVE = """
For the live web, run these. With no key set, searches go to Tavily's keyless service.

  source .venv/bin/activate
  webseam search "how do tides work"
  webseam fetch https://en.wikipedia.org/wiki/Tide
  webseam providers
"""


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


def main() -> None:
    server = ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(QuietHandler, directory=SITE))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    origin = f"http://127.0.0.1:{server.server_port}"
    with tempfile.TemporaryDirectory() as folder:
        # Your own settings, index and proxy stay out of it.
        environ = {k: v for k, v in os.environ.items() if not k.startswith("WEBSEAM_")}
        environ |= {"WEBSEAM_CONFIG": os.devnull, "no_proxy": "*"}
        environ["WEBSEAM_SEMANTIC_ENABLED"] = "false"  # The demo needs no model.
        environ["WEBSEAM_SITE_PATH"] = str(Path(folder, "sites.db"))
        for arguments in (
            ["index", f"{origin}/", "--allow-private"],
            ["search", "when are tides largest?", "--provider", "site"],
            ["fetch", f"{origin}/tides.html", "--allow-private"],
        ):
            print(f"\n$ webseam {subprocess.list2cmdline(arguments)}", flush=True)
            command = [Path(sys.executable).with_name("webseam"), *arguments]
            subprocess.run(command, env=environ, check=True)
    print(LIVE)


if __name__ == "__main__":
    main()
