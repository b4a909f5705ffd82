"""A real Valkey or Redis server on loopback, which a test may stop, freeze and start again."""

import shutil
import signal
import socket
import subprocess

import pytest

from tests.support.servers import eventually

PROGRAM = shutil.which("valkey-server") or shutil.which("redis-server")


class ValkeyServer:
    """It keeps nothing on disk, so it starts empty each time, on the same port."""

    password = "open-sesame"

    def __init__(self, certificate_file=None):
        """With a file that holds a key and its certificate, the server speaks only TLS."""
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self._options = {"bind": "127.0.0.1", "port": self.port, "requirepass": self.password}
        if certificate_file:
            self._options |= {"port": 0, "tls-port": self.port, "tls-auth-clients": "no"}
            self._options |= dict.fromkeys(["tls-cert-file", "tls-key-file"], certificate_file)
        scheme = "valkeys" if certificate_file else "valkey"
        self.url = f"{scheme}://:{self.password}@127.0.0.1:{self.port}/0"

    def start(self):
        options = {**self._options, "save": ""}
        arguments = [text for name, value in options.items() for text in (f"--{name}", str(value))]
        self._process = subprocess.Popen([PROGRAM, *arguments], stdout=subprocess.DEVNULL)
        assert eventually(self._listens, 30), "The server did not start."

    def stop(self):
        self._process.kill()
        self._process.wait()

    def freeze(self):
        """Accept connections and answer nothing, until `thaw`."""
        self._process.send_signal(signal.SIGSTOP)

    def thaw(self):
        self._process.send_signal(signal.SIGCONT)

    def client(self):
        """A plain client, to look at what is stored or to spoil it."""
        import valkey

        return valkey.Valkey.from_url(self.url)

    def _listens(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()


@pytest.fixture
def valkey_server():
    if PROGRAM is None:
        pytest.skip("Neither valkey-server nor redis-server is on the PATH.")
    with ValkeyServer() as server:
        yield server
