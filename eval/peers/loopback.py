"""The chat server that every system talks to. It counts what it is sent."""

import json
import threading
import time
from collections import Counter
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from actor import Actor
from call import Call, Json


@dataclass
class Session:
    """One run's model and its counts, by purpose."""

    actor: Actor
    latency: float = 0
    calls: Counter[str] = field(default_factory=Counter)
    characters: Counter[str] = field(default_factory=Counter)
    largest: int = 0
    faults: list[str] = field(default_factory=list)
    """A system may work around a call that the stand-in failed, so the benchmark must be told."""
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def complete(self, call: Call) -> Json:
        size = call.characters
        with self._lock:
            self.calls[call.purpose] += 1
            self.characters[call.purpose] += size
            self.largest = max(self.largest, size)
            message = self.actor.answer(call)
        time.sleep(self.latency)
        usage = {"prompt_tokens": size // 4, "completion_tokens": len(json.dumps(message)) // 4}
        choice = {
            "index": 0,
            "message": {"role": "assistant", **message},
            "finish_reason": "tool_calls" if "tool_calls" in message else "stop",
        }
        return {
            "id": "stand-in",
            "object": "chat.completion",
            "created": 0,
            "model": call.body["model"],
            "choices": [choice],
            "usage": usage | {"total_tokens": sum(usage.values())},
        }


class StandIn(ThreadingHTTPServer):
    request_queue_size = 64
    session: Session

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, daemon=True).start()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True  # It would add 40 ms to each call on a kept connection.
    server: StandIn

    def do_POST(self) -> None:
        session, sent = self.server.session, self.rfile.read(int(self.headers["content-length"]))
        try:
            status, body = 200, session.complete(Call(json.loads(sent)))
        except Exception as error:
            session.faults.append(repr(error))
            status, body = 400, {"error": {"message": "The stand-in failed."}}
        data = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, format: str, *args: object) -> None:
        pass
