"""Starting and ending the Chromium process.

- It has no network. What we do not answer for it goes to a proxy whose name, like every other
  name and address, fails to resolve.
- It opens no port, and sees none of our variables that could hold a key.
- It exits when its pipe closes, so it cannot outlive us, however we end.
"""

import asyncio
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import weakref
from contextlib import suppress
from pathlib import Path
from typing import Self

from webseam.web import WebError

from ._devtools import Connection
from ._executable import find_executable, how_to_install

_NO_NETWORK = (
    "--proxy-server=http://dead.invalid:1",
    "--proxy-bypass-list=<-loopback>",  # Or loopback would be reached directly.
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--host-resolver-rules=MAP * ~NOTFOUND",  # A lookup alone can carry data out.
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)
_FLAGS = (
    "--headless",
    "--remote-debugging-pipe",
    "--no-startup-window",
    "--no-first-run",
    "--disable-gpu",
    "--disable-extensions",
    "--disable-component-extensions-with-background-pages",
    "--disable-breakpad",
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--force-prefers-reduced-motion",
    "--mute-audio",
    "--password-store=basic",
    "--use-mock-keychain",
    # Processes that each new window would start for nothing, at half of a page's CPU time.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess",
    "--js-flags=--max-old-space-size=512",
)
_KEPT_VARIABLES = ("PATH", "HOME", "LANG", "TZ", "LD_LIBRARY_PATH", "CHROME_DEVEL_SANDBOX")
_MAX_PROCESS_KIB = 1536 * 1024  # Typed arrays and the DOM lie outside the JavaScript heap's limit.
_MAX_COMPLAINT_CHARS = 300
_MAX_TEMPORARY_PATH = 40

# The shell does what `subprocess` safely cannot: it limits memory, puts the pipe on descriptors 3
# and 4, and removes the profile ($0) even if we were killed.
_LAUNCHER = f"""
ulimit -d {_MAX_PROCESS_KIB} 2>/dev/null
"$@" 3<&0 4<&0 </dev/null
rm -rf -- "$0"
"""

_pipes = weakref.WeakSet[socket.socket]()


def _close_inherited_pipes() -> None:
    """Close the pipes in a forked child, where they would keep the parent's browser alive."""
    for pipe in _pipes:
        pipe.close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_close_inherited_pipes)


class Chromium:
    """One running browser, and the connection to it."""

    def __init__(
        self, process: subprocess.Popen[bytes], profile: Path, connection: Connection
    ) -> None:
        self._process = process
        self._profile = profile
        self.connection = connection

    @classmethod
    async def start(cls, named: str) -> Self:
        """A browser that answers, or a `WebError` with its last words."""
        executable = find_executable(named)
        if executable is None:
            raise WebError(how_to_install(named), "WEB_PROVIDER_CONFIGURED_UNAVAILABLE")
        profile = Path(tempfile.mkdtemp(prefix="webseam-", dir=_short_temporary_folder()))
        ours, theirs = socket.socketpair()
        _pipes.add(ours)
        with theirs, (profile / "log").open("w+b") as log:
            process = subprocess.Popen(
                ["/bin/sh", "-c", _LAUNCHER, str(profile), executable, *_flags(profile)],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=log,
                env=_environment(profile),
                start_new_session=True,
            )
            theirs.close()
            _, connection = await asyncio.get_running_loop().create_connection(
                Connection, sock=ours
            )
            chromium = cls(process, profile, connection)
            try:
                await connection.browser.send("Browser.getVersion")
            except BaseException as error:
                await chromium.stop()
                if isinstance(error, WebError):
                    log.seek(0)
                    raise _did_not_start(executable, log.read()) from None
                raise
        return chromium

    async def stop(self) -> None:
        """Kill all its processes. Nothing of theirs is worth a graceful end."""
        self.connection.close()
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        await asyncio.to_thread(self._process.wait)
        await asyncio.to_thread(shutil.rmtree, self._profile, ignore_errors=True)


def _short_temporary_folder() -> str | None:
    """A folder short enough for the socket that Chromium keeps two levels below it."""
    folders = (tempfile.gettempdir(), "/tmp", "/var/tmp")
    short = (folder for folder in folders if len(os.fsencode(folder)) <= _MAX_TEMPORARY_PATH)
    return next((folder for folder in short if os.access(folder, os.W_OK)), None)


def _flags(profile: Path) -> list[str]:
    # Chromium refuses to run as root with its sandbox on.
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    return [*_FLAGS, *_NO_NETWORK, *as_root, f"--user-data-dir={profile}"]


def _environment(profile: Path) -> dict[str, str]:
    kept = {name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ}
    return kept | dict.fromkeys(("TMPDIR", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"), str(profile))


def _did_not_start(executable: str, log: bytes) -> WebError:
    lines = log.decode(errors="replace").strip().splitlines() or ["it said nothing"]
    fatal = next((line for line in lines if "FATAL" in line or "sandbox" in line), lines[-1])
    complaint = fatal.rpartition("] ")[2][:_MAX_COMPLAINT_CHARS]
    return WebError(
        f"The browser {executable} did not start ({complaint}). Check that it runs for this user, "
        "or name another as [browser] executable.",
        "WEB_BROWSER_FAILED",
    )
