import json
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from conftest import SYNERGY
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from synergy import Settings, tracing

KEYS = set()


@pytest.fixture
def collector(monkeypatch):
    received = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            received.append((self.path, self.rfile.read(int(self.headers["content-length"]))))
            KEYS.add(self.headers["x-key"])
            self.send_response(200)
            self.end_headers()

        def log_message(self, *args):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        yield received
        server.shutdown()


def run(file):
    done = subprocess.run([*SYNERGY, "run", file, "--json"], capture_output=True, check=True)
    return json.loads(done.stdout)


def test_headers_in_dotenv_are_sent(collector, write):
    write(".env", "OTEL_EXPORTER_OTLP_HEADERS=x-key=Basic%20abc,other=1")
    with tracing.span(Settings.load(), "run", {}):
        pass
    tracing.flush()
    assert "Basic abc" in KEYS


def test_turns_and_calls_go_out_as_one_trace_without_their_text(server, team_file, collector):
    result = run(team_file({"members": "ann"}))
    sent = [ExportTraceServiceRequest.FromString(body) for _, body in collector]
    spans = [s for one in sent for r in one.resource_spans for c in r.scope_spans for s in c.spans]
    names = {span.span_id: span.name for span in spans}
    assert {(names.get(span.parent_span_id), span.name) for span in spans} == {
        (None, "run team"),
        ("run team", "turn Ann"),
        ("run team", "chat openai:stand-in"),
        ("turn Ann", "chat openai:stand-in"),
    }
    used = [a for span in spans for a in span.attributes if a.key == "gen_ai.usage.input_tokens"]
    assert sum(a.value.int_value for a in used) == result["usage"]["prompt_tokens"]
    assert all(path == "/v1/traces" and b"ferry" not in body for path, body in collector)


def test_a_collector_that_is_down_does_not_fail_the_run(server, team_file, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", address)
        assert run(team_file({"members": "ann"}))["status"] == "finished"


def test_no_exporter_is_loaded_without_an_endpoint(server, team_file):
    code = (
        "import sys, synergy; print(synergy.load_team(sys.argv[1]).start().wait().status,"
        "any(name.startswith('opentelemetry.exporter.otlp.proto.http') for name in sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", code, team_file({})], capture_output=True)
    assert done.stdout.split() == [b"finished", b"False"]
