"""The real service on a free loopback port, with a client for it."""

import json
import threading

import requests

import synergy


class Served:
    def __init__(self, **options):
        from synergy.web.server import Server

        self._server = Server(synergy.Settings.load(), **options)
        self.url = self._server.url
        self.port = int(self.url.rpartition(":")[2])
        self._thread = threading.Thread(target=self._server.serve_forever, daemon=True)
        self._thread.start()

    def close(self):
        self._server.should_exit = True
        self._thread.join(60)

    def send(self, method, path, **options):
        with requests.Session() as session:
            session.trust_env = False
            return session.request(method, self.url + path, timeout=120, **options)

    def get(self, path, **params):
        return _checked(self.send("GET", f"/api/{path}", params=params))

    def post(self, path, **body):
        return _checked(self.send("POST", f"/api/{path}", json=body))

    def refusal(self, path, **body):
        response = self.send("POST", f"/api/{path}", json=body)
        return response.status_code, response.json().get("error")

    def start(self, **body):
        return self.post("runs", **{"scenario": "team", "id": "r"} | body)

    def updates(self, id="r", **options):
        with self.send("GET", f"/api/runs/{id}/stream", stream=True, **options) as response:
            for line in response.iter_lines(chunk_size=None):
                if line.startswith(b"data: "):
                    yield json.loads(line[6:])

    def wait(self, id="r"):
        """Where the run stands once it is no longer running."""
        return next(u["run"] for u in self.updates(id) if u["run"]["status"] != "running")


def _checked(response):
    assert response.ok, response.text
    return response.json()
