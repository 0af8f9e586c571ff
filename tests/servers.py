"""Real Postgres and Chroma servers on free loopback ports."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
import psycopg
import requests


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


class Server:
    process = None

    def start(self):
        if self.process:
            return
        self.process = self._launch()
        while not self._answers():
            assert self.process.poll() is None, f"{type(self).__name__} did not start."
            time.sleep(0.05)

    def kill(self):
        if self.process:
            (parent := psutil.Process(self.process.pid)).suspend()
            for process in (family := [*parent.children(recursive=True), parent]):
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            self.process.wait()
            psutil.wait_procs(family[:-1], 10)
            self.process = None

    def close(self):
        self.kill()
        shutil.rmtree(self.folder)


class Postgres(Server):
    """Debian's. It refuses to run as root, so it gets a folder that its own user can reach."""

    def __init__(self):
        self._programs = max(Path("/usr/lib/postgresql").glob("*/bin"))
        self._user = "postgres" if os.geteuid() == 0 else None
        self.folder, self.port = Path(tempfile.mkdtemp()), free_port()
        self.password = secrets.token_hex(8)
        (self.folder / "password").write_text(self.password)
        if self._user:
            shutil.chown(self.folder, self._user)
        login = ["-U", "synergy", "--pwfile", "password", "--auth", "scram-sha-256"]
        assert self._run("initdb", *login, "--no-sync", "--encoding", "UTF8").wait() == 0

    def url(self, name="postgres"):
        return f"postgresql://synergy:{self.password}@127.0.0.1:{self.port}/{name}"

    def new_database(self):
        self.start()
        query(self.url(), f"CREATE DATABASE {(name := f'test_{secrets.token_hex(4)}')}")
        return self.url(name)

    def dump(self, url):
        return subprocess.check_output([self._programs / "pg_dump", url])

    def restore(self, url, file):
        command = [self._programs / "psql", "--set", "ON_ERROR_STOP=1", "--file", file, url]
        subprocess.check_output(command)

    def _run(self, program, *args):
        command = [self._programs / program, "-D", "data", *args]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return subprocess.Popen(command, cwd=self.folder, user=self._user, **quiet)

    def _launch(self):
        return self._run("postgres", "-h", "127.0.0.1", "-p", str(self.port), "-k", "")

    def _answers(self):
        with suppress(psycopg.OperationalError):
            return query(self.url(), "SELECT 1")


class Chroma(Server):
    def __init__(self):
        self.folder, self.port = Path(tempfile.mkdtemp()), free_port()
        self.url = f"http://127.0.0.1:{self.port}"

    def _launch(self):
        where = ["--path", self.folder, "--host", "127.0.0.1", "--port", str(self.port)]
        command = [Path(sys.executable).with_name("chroma"), "run", *where]
        return subprocess.Popen(command, stdout=subprocess.DEVNULL)

    def _answers(self):
        with suppress(requests.ConnectionError), requests.Session() as session:
            session.trust_env = False
            return session.get(f"{self.url}/api/v2/heartbeat").ok


def query(url, text, *values):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(text, values or None)
        return cursor.fetchall() if cursor.description else []
