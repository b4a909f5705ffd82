"""Running the real command, and installing plugins for it."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

from tests.support.servers import NOWHERE

ROOT = Path(__file__).parents[2]
WEBSEAM = str(Path(sys.executable).with_name("webseam"))


def environment(**environ):
    # A search that falls back by mistake still stays on loopback.
    return {"WEBSEAM_TAVILY_BASE_URL": f"http://{NOWHERE}", **os.environ, **environ}


def webseam(*args, input=None, program=WEBSEAM, cwd=None, **environ):
    environ = environment(**environ)
    done = subprocess.run(
        [program, *map(str, args)], input=input or b"", capture_output=True, env=environ, cwd=cwd
    )
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert "Traceback" not in done.stderr
    return done


def write_plugin(folder, name, source):
    """Lay a distribution with one entry point in `folder`, as an installer would."""
    info = folder / f"{name}-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(f"[webseam]\n{name} = {name}\n")
    (folder / f"{name}.py").write_text(textwrap.dedent(source))
