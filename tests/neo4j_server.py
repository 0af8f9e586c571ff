"""The real Neo4j on a free loopback port, started by the project's script."""

import os
import secrets
import socket
import subprocess
import time
from pathlib import Path

import neo4j

SCRIPT = Path(__file__).parents[1] / "scripts" / "neo4j"
# The optimising compiler takes more time than it can win back in a few tests.
BRIEF_LIFE = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"


class Neo4jServer:
    def __init__(self, folder):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]
        self.uri = f"bolt://127.0.0.1:{self._port}"
        self.password = secrets.token_hex(8)
        self._folder = folder
        self._process = None

    def start(self):
        if self._process:
            return
        self._process = subprocess.Popen(
            [SCRIPT, self._folder, str(self._port)],
            env=os.environ | {"NEO4J_PASSWORD": self.password, "JDK_JAVA_OPTIONS": BRIEF_LIFE},
            stdout=subprocess.DEVNULL,
        )
        while self._process.poll() is None:
            try:
                return self.query("RETURN 1")
            except (neo4j.exceptions.DriverError, neo4j.exceptions.TransientError):
                time.sleep(0.5)
        raise RuntimeError("Neo4j did not start.")

    def kill(self):
        if self._process:
            self._process.kill()
            self._process.wait()
            self._process = None

    def query(self, cypher, **values):
        login = ("neo4j", self.password)
        with (
            neo4j.GraphDatabase.driver(self.uri, auth=login, telemetry_disabled=True) as driver,
            driver.session() as session,
        ):
            return session.run(cypher, values).values()
