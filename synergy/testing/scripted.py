"""A model that follows a script, on a loopback port, so that the real client is used."""

import json
import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from synergy.errors import InputError
from synergy.settings import Settings

Schema = dict[str, Any]
Reply = str | dict[str, Any] | Callable[[str, Schema | None], Any]


def placeholder(prompt: str, schema: Schema | None) -> Any:
    """A reply of the right shape that says nothing.

    Args:
        prompt: What the model was asked.
        schema: The JSON schema of the reply, or None for prose.
    """
    return _example(schema, schema) if schema else "This is a placeholder."


class ScriptedModel:
    """A model that gives the replies that you script. Use it in a `with` block.

    Leaving the block raises AssertionError for a call too many or a step left over.

    Args:
        *steps: Each is a reply, or a pair of text that the prompt must hold and a reply.
        otherwise: The reply to a call that is not the next step's.
    """

    def __init__(self, *steps: Reply | tuple[str, Reply], otherwise: Reply | None = None) -> None:
        self._steps = [step if isinstance(step, tuple) else ("", step) for step in steps]
        self._otherwise = otherwise
        self._faults: list[str] = []
        self._settings: Settings | None = None
        self.prompts: list[str] = []

    @property
    def settings(self) -> Settings:
        """This model, a workspace that goes with it, and no service of your environment."""
        if not self._settings:
            raise InputError("Use the model in a `with` block.")
        return self._settings

    def __enter__(self) -> Self:
        self._home = TemporaryDirectory(ignore_cleanup_errors=True)
        self._server = HTTPServer(("127.0.0.1", 0), _handler(self._answer))
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        self._settings = Settings(
            home=Path(self._home.name),
            model="openai:scripted",
            model_dir=Settings.load().model_dir,
            openai_base_url=f"http://127.0.0.1:{self._server.server_port}/v1",
        )
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        self._server.shutdown()
        self._server.server_close()
        self._home.cleanup()
        self._settings = None
        if self._faults:
            raise AssertionError(self._faults[0]) from error
        if self._steps and not error:
            raise AssertionError(f"{len(self._steps)} of the steps were not used: {self._steps!r}")

    def _answer(self, request: dict[str, Any]) -> str | None:
        prompt = "\n".join(message["content"] or "" for message in request["messages"])
        self.prompts.append(prompt)
        if self._steps and self._steps[0][0] in prompt:
            reply = self._steps.pop(0)[1]
        elif self._otherwise is not None:
            reply = self._otherwise
        else:
            wanted = f"lacks {self._steps[0][0]!r}" if self._steps else "is not in the script"
            self._faults.append(f"Call {len(self.prompts)} {wanted}:\n{prompt}")
            return None
        schema = request.get("response_format", {}).get("json_schema", {}).get("schema")
        try:
            value = reply(prompt, schema) if callable(reply) else reply
            return value if isinstance(value, str) else json.dumps(value)
        except Exception as error:
            self._faults.append(f"The step for call {len(self.prompts)} raised {error!r}")
            return None


def _handler(answer: Callable[[dict[str, Any]], str | None]) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            text = answer(json.loads(self.rfile.read(int(self.headers["content-length"]))))
            message: dict[str, Any] = {"role": "assistant", "content": text}
            if text and text.startswith('{"tool_calls"'):
                message |= {"content": None, "tool_calls": _calls(json.loads(text)["tool_calls"])}
            reply: object = {"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}
            if text is None:
                reply = {"error": {"message": "The script has no step for this call"}}
            body = json.dumps(reply).encode()
            self.send_response(400 if text is None else 200)
            self.send_header("content-type", "application/json")
            self.send_header("content-length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: Any) -> None:
            pass

    return Handler


def _calls(wanted: list[dict[str, Any]]) -> list[dict[str, Any]]:
    said = ({"name": c["name"], "arguments": json.dumps(c.get("arguments", {}))} for c in wanted)
    return [{"id": f"call_{n}", "type": "function", "function": f} for n, f in enumerate(said)]


def _example(schema: Schema, root: Schema) -> Any:
    if "$ref" in schema:
        return _example(root["$defs"][schema["$ref"].rpartition("/")[2]], root)
    if "anyOf" in schema:
        return _example(schema["anyOf"][-1], root)
    if "enum" in schema:
        return schema["enum"][0]
    kind = schema.get("type")
    match kind[-1] if isinstance(kind, list) else kind:
        case "object":
            return {key: _example(part, root) for key, part in schema["properties"].items()}
        case "array":
            return [_example(schema["items"], root)] * schema.get("minItems", 1)
        case "integer" | "number":
            return schema.get("minimum", 1)
        case "boolean":
            return False
        case "null":
            return None
    return "placeholder"
