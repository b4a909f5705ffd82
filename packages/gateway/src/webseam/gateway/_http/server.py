"""Run the gateway on uvicorn until a signal stops it."""

import gc
import logging
import signal
import sys
import threading
from contextlib import suppress

import uvicorn

from webseam.web import Settings
from webseam.web._policy.access import url_host
from webseam.web._runtime.listening import listen

from .._settings import GatewaySettings
from .app import create_app
from .deliver import MAX_REQUEST_SECONDS
from .log import logger
from .parser import BoundedHttp

_OPEN_FILES = 10_240  # Two for each stream. macOS allows no more, and starts at 256.
_IDLE_CONNECTION_SECONDS = 75  # Longer than load balancers keep theirs, so that they close first.


def serve(settings: Settings) -> None:
    """Serve until SIGTERM or Ctrl-C, then let open streams finish. A second Ctrl-C ends them."""
    options = settings.table("gateway", GatewaySettings)
    config = uvicorn.Config(
        create_app(settings),
        http=BoundedHttp,
        ws="none",
        lifespan="on",
        log_config=None,
        log_level="error",
        access_log=False,
        server_header=False,
        proxy_headers=False,
        timeout_keep_alive=_IDLE_CONNECTION_SECONDS,
        timeout_graceful_shutdown=MAX_REQUEST_SECONDS,
    )
    _log_to_stderr()
    _allow_many_sockets()
    gc.freeze()  # What has been loaded by now is never garbage, so no collection need look at it.
    # uvicorn raises the signal again once it has shut down, which would make a clean exit a crash.
    if threading.current_thread() is threading.main_thread():
        for stop in uvicorn.server.HANDLED_SIGNALS:  # On Windows, Ctrl-Break is one.
            signal.signal(stop, signal.default_int_handler)
    with listen(options.host, options.port) as listener, suppress(KeyboardInterrupt):
        logger.info(
            "Listening on http://%s:%d/v1", url_host(options.host), listener.getsockname()[1]
        )
        uvicorn.Server(config).run([listener])


def _log_to_stderr() -> None:
    """Show our lines, the store's, and every warning. A handler that is there already serves."""
    everything = logging.getLogger("webseam")
    if not logger.hasHandlers():
        handler = logging.StreamHandler()
        handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
        everything.addHandler(handler)
    for each in (logger, logging.getLogger("webseam.store")):
        if each.level == logging.NOTSET:
            each.setLevel(logging.INFO)


def _allow_many_sockets() -> None:
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _OPEN_FILES)
        if 0 <= soft < wanted:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
