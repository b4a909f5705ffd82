"""A real PostgreSQL server on loopback. With --postgres, the tests of `site` keep indexes in it."""

import itertools
import os
import shutil
import signal
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.support.servers import eventually


class PostgresServer:
    """Its programs are on the PATH. It runs as `nobody` in place of root, which it refuses."""

    password = "open-sesame"

    def __init__(self, **settings):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self._settings = {"listen_addresses": "127.0.0.1", "port": self.port, "fsync": "off"}
        self._settings |= {"unix_socket_directories": "", "max_connections": 300} | settings
        self._numbers = itertools.count()

    def url(self, database="postgres"):
        return f"postgresql://webseam:{self.password}@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        name = f"index_{next(self._numbers)}"
        self.run(self.url(), f"CREATE DATABASE {name}")
        return self.url(name)

    @staticmethod
    def run(url, statement):
        import psycopg

        with psycopg.connect(url, autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def start(self):
        settings = [f"--{name}={value}" for name, value in self._settings.items()]
        self.process = self._spawn("postgres", "-D", "data", *settings)
        assert eventually(self._answers, 120), "The server did not start."

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        self.process.wait()

    def _answers(self):
        import psycopg

        try:
            return self.run(self.url(), "SELECT 1")
        except psycopg.OperationalError:
            return False

    def _spawn(self, program, *arguments):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        command = [shutil.which(program), *arguments]
        return subprocess.Popen(command, cwd=self._folder, user=self._user, **quiet)

    def __enter__(self):
        assert shutil.which("initdb"), "PostgreSQL is not on the PATH; see `make test-postgres`."
        self._folder = Path(tempfile.mkdtemp())
        self._user = "nobody" if os.geteuid() == 0 else None
        (self._folder / "password").write_text(self.password)
        if self._user:
            shutil.chown(self._folder, self._user)
        login = ["--username=webseam", "--pwfile=password", "--auth=scram-sha-256"]
        made = self._spawn("initdb", "data", "--no-sync", "--encoding=UTF8", "--locale=C", *login)
        assert made.wait() == 0, "initdb failed."
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._folder)


def pytest_addoption(parser):
    parser.addoption("--postgres", action="store_true", help="keep every index in PostgreSQL")


def pytest_runtest_setup(item):
    if item.config.getoption("postgres") and item.get_closest_marker("sqlite"):
        pytest.skip("It is about the index as a file.")


@pytest.fixture(scope="session")
def postgres_server():
    with PostgresServer() as server:
        yield server


class _Databases:
    """A database for each path of an index. They are used again, as each is hundreds of files."""

    def __init__(self, server):
        self._server = server
        self._spare = []
        self.urls = {}

    def index_at(self, file):
        from webseam.site_postgres._index import PostgresIndex

        if file not in self.urls:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.touch()  # With no `url`, the provider is usable only if its file is there.
            self.urls[file] = self._spare.pop() if self._spare else self._server.new_database()
        return PostgresIndex(self.urls[file])

    def clear(self, file):
        self._server.run(self.urls[file], "DROP SCHEMA IF EXISTS webseam CASCADE")
        self._spare.append(self.urls.pop(file))


@pytest.fixture(scope="session", autouse=True)
def _databases(request):
    if not request.config.getoption("postgres"):
        yield None
        return
    databases = _Databases(request.getfixturevalue("postgres_server"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("webseam.site._index.places.FileIndex", databases.index_at)
        yield databases


@pytest.fixture(autouse=True)
def _cleared_databases(_databases):
    of_wider_fixtures = set(_databases.urls) if _databases else set()
    yield
    for file in set(_databases.urls) - of_wider_fixtures if _databases else ():
        _databases.clear(file)
