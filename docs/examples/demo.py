"""Search and read a sample site on loopback with the real `webseam` command."""

import functools
import json
import os
import re
import subprocess
import sys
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


class SampleSite(SimpleHTTPRequestHandler):
    """Serves the pages, and searches them at `POST /search` in Tavily's format."""

    def do_POST(self) -> None:
        query = json.loads(self.rfile.read(int(self.headers["content-length"])))["query"]
        hits = []
        for page in SITE.glob("*.html"):
            html = page.read_text(encoding="utf-8")
            title, lead = re.findall(r"<h1>(.*?)</h1>\s*<p>(.*?\.)", html, re.S)[0]
            score = sum(html.lower().count(word) for word in query.lower().split())
            url = f"http://{self.headers['host']}/{page.name}"
            hits.append({"url": url, "title": title, "content": lead, "score": score})
        hits.sort(key=lambda hit: -hit["score"])
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"results": [hit for hit in hits if hit["score"]]}).encode())

    def log_message(self, *_: object) -> None:
        pass


def main() -> None:
    server = ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(SampleSite, directory=SITE))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    origin = f"http://127.0.0.1:{server.server_port}"
    # Your own settings, keys and proxy stay out of it.
    environ = {k: v for k, v in os.environ.items() if not re.match("WEBSEAM_|.*_API_KEY$", k)}
    environ |= {"WEBSEAM_CONFIG": os.devnull, "WEBSEAM_TAVILY_BASE_URL": origin, "no_proxy": "*"}
    for arguments in (
        ["search", "how tides work"],
        ["fetch", f"{origin}/tides.html", "--allow-private"],
    ):
        print(f"\n$ webseam {subprocess.list2cmdline(arguments)}", flush=True)
        command = [Path(sys.executable).with_name("webseam"), *arguments]
        subprocess.run(command, env=environ, check=True)
    print(LIVE)


if __name__ == "__main__":
    main()
