"""Synergy's own agents on loopback: on a thread, or as a process."""

import json
import subprocess
import sys
import threading
import time
from functools import cached_property

import synergy


class OnThread:
    def __init__(self, file, role, settings=None, token=None, kind=None, **notice):
        from synergy.api.hosting import Host, Notice
        from synergy.web.agent import AgentServer

        settings = settings or synergy.Settings.load()
        scenario = synergy.load_team(file, settings).scenario
        agent = (kind or Host)(scenario, role, Notice(**notice), settings)
        self._server, ready = AgentServer(agent, token), threading.Event()
        self.url, self.address = self._server.url, agent.key.address
        self._thread = threading.Thread(
            target=self._server.serve_forever, args=(ready.set,), daemon=True
        )
        self._thread.start()
        eventually(lambda: ready.is_set() or not self._thread.is_alive())
        assert ready.is_set()

    def close(self):
        self._server.should_exit = True
        self._thread.join(60)


class InProcess:
    """`synergy host`, `serve` or `worker`. It is ready once `said` has been read."""

    def __init__(self, *args, **options):
        command = [sys.executable, "-m", "synergy", *map(str, args), "--json"]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, **options)

    @cached_property
    def said(self):
        return json.loads(self.process.stdout.readline())

    @property
    def url(self):
        return self.said["url"]

    def close(self):
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()


def eventually(found, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := found()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return value
