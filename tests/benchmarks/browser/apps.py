"""Five real applications, built from their npm packages, that all show the same harbours."""

import json
import mimetypes
import shutil
import subprocess
from pathlib import Path

from tests.support.command import ROOT
from tests.support.servers import after, reply

FOLDER = ROOT / ".tools" / "browser-apps"
DATA_SECONDS = 0.1  # What a server takes to answer a request for data.

HARBOURS = [
    {"name": f"Harbour {n}", "note": f"The lock of harbour {n} opens two hours before high water."}
    for n in range(1, 41)
]
LAST_WORDS = HARBOURS[-1]["note"]

_SWAGGER = "node_modules/swagger-ui-dist/swagger-ui"
_BODIES = {
    "React": "<script src=built/react.js></script>",
    "Vue": "<script src=built/vue.js></script>",
    "Lit": "<script src=built/lit.js></script>",
    "Docsify": """<link rel=stylesheet href=node_modules/docsify/dist/themes/core.min.css>
        <script>$docsify = {basePath: "/", homepage: "harbours.md"}</script>
        <script src=node_modules/docsify/dist/docsify.min.js></script>""",
    "Swagger UI": f"""<link rel=stylesheet href={_SWAGGER}.css>
        <script src={_SWAGGER}-bundle.js></script>
        <script>SwaggerUIBundle({{url: "api.json", dom_id: "#app"}})</script>""",
}


def build():
    shutil.copytree(Path(__file__).with_name("sources"), FOLDER, dirs_exist_ok=True)
    for command in ("install --no-fund --no-audit --ignore-scripts", "run build"):
        subprocess.run(["npm", "--silent", *command.split()], cwd=FOLDER, check=True)


def serve(site):
    """Put the applications on a loopback site, and give each one's URL by name."""
    markdown = "# Harbours\n" + "".join(f"\n## {it['name']}\n\n{it['note']}\n" for it in HARBOURS)
    paths = {f"/{n}": {"get": {"summary": it["note"]}} for n, it in enumerate(HARBOURS)}
    api = {"openapi": "3.0.0", "info": {"title": "Harbours", "version": "1"}, "paths": paths}
    data = {"harbours.json": json.dumps(HARBOURS), "harbours.md": markdown, "api.json": api}
    for name, content in data.items():
        site.add(f"/{name}", after(DATA_SECONDS, reply(content, type=_type_of(name))))
    site.add("*", _file)
    shell = "<!doctype html><title>Harbours</title><body><div id=app></div>"
    return {
        name: site.add(f"/{name.split()[0].lower()}", reply(shell + body))
        for name, body in _BODIES.items()
    }


def _file(handler):
    path = FOLDER / handler.heard.path.lstrip("/")
    route = reply(path.read_bytes(), type=_type_of(path)) if path.is_file() else reply(status=404)
    route(handler)


def _type_of(name):
    return f"{mimetypes.guess_type(name)[0] or 'text/plain'}; charset=utf-8"
