"""A loopback HTTP server that stands in for a chat model and for Tavily."""

import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PROSE = [
    "Setup is the weak point of the product.",
    "Buyers in cold regions need a different message.",
    "The rival's launch says little about demand.",
    "Automation has to explain itself before people trust it.",
    "A pilot with a utility would open a cheap channel.",
    "Reliability should be watched but is no emergency.",
    "Pricing has not been tested at all.",
]
# A script gives only some of their fields.
VARYING = (
    "Reflection",
    "Sharing",
    "Memo",
    "ExperimentDesign",
    "ProposedQuery",
    "Decision",
    "Agenda",
    "Attack",
)


@dataclass
class Raw:
    """An HTTP response as it is, for faults."""

    status: int = 200
    body: object = ""
    cut: bool = False
    headers: dict = field(default_factory=dict)


def refusal(status, message):
    return Raw(status, {"error": {"message": message}})


@dataclass
class Call:
    path: str
    body: dict
    headers: dict

    @property
    def schema(self):
        return self.body.get("response_format", {}).get("json_schema", {}).get("schema")

    @property
    def shape(self):
        """The title of the schema, or "prose"."""
        return self.schema["title"] if self.schema else "prose"

    @property
    def text(self):
        return "\n".join(message["content"] or "" for message in self.body.get("messages", []))

    @property
    def sentences(self):
        """What it asks to have translated."""
        asked = self.body["messages"][1]["content"]
        return re.findall(r"^\d+\. (.*)", asked, re.M) if self.shape == "Translations" else [asked]

    @property
    def claims(self):
        """What it asks to have judged, each with its first source."""
        sources = dict(re.findall(r"^\[(\w+)\] “(.*?)”", self.text, re.M))
        found = re.findall(r"^\d+\. “(.*)” Its sources: (?:\[(\w+)\])?", self.text, re.M)
        return [(claim, sources.get(number, "")) for claim, number in found]

    @property
    def member(self):
        found = re.search(r"You are (.+?)[,.] ", self.text)
        return found[1] if found else None

    @property
    def tools(self):
        return [tool["function"]["name"] for tool in self.body.get("tools", [])]

    @property
    def results(self):
        """What its tools have returned so far."""
        return [m["content"] for m in self.body.get("messages", []) if m["role"] == "tool"]

    @property
    def is_response(self):
        return self.shape == "prose" and "concrete recommendation" in self.text


def completion(text, prompt_tokens, finish_reason="stop"):
    message = {"role": "assistant", "content": text}
    usage = {"prompt_tokens": prompt_tokens, "completion_tokens": len(text) // 4}
    return {
        "id": "1",
        "object": "chat.completion",
        "model": "stand-in",
        "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
        "usage": usage | {"total_tokens": sum(usage.values())},
    }


def calling(*calls):
    """A reply that calls tools. Each is a name and its arguments."""
    body = completion("", 100, "tool_calls")
    body["choices"][0]["message"]["tool_calls"] = [
        {
            "id": f"call_{n}",
            "type": "function",
            "function": {"name": name, "arguments": a if isinstance(a, str) else json.dumps(a)},
        }
        for n, (name, a) in enumerate(calls)
    ]
    return Raw(body=body)


def example(schema, root, name="text"):
    if "$ref" in schema:
        return example(root["$defs"][schema["$ref"].split("/")[-1]], root)
    if "anyOf" in schema:
        return example(schema["anyOf"][0], root, name)
    if "enum" in schema:
        return schema["enum"][0]
    if schema["type"] == "object":
        return {key: example(value, root, key) for key, value in schema["properties"].items()}
    if schema["type"] == "array":
        return [example(schema["items"], root) for _ in range(schema.get("minItems", 0))]
    return {"integer": 40, "boolean": True}.get(
        str(schema["type"])
    ) or f"some {name.lower().replace('_', ' ')}"


def agreeing(source):
    """A verdict that takes any claim with a source for supported."""
    kind, facts = ("fact", "supported") if source else ("inference", "none stated")
    return {"kind": kind, "quotations": [source] * bool(source), "reason": "", "facts": facts}


class StandIn:
    """`script(call)` returns text, a dict for JSON, a Raw, or None for a valid default."""

    def __init__(self):
        self.calls = []
        self.script = lambda call: None
        self.logic = {}  # Each sentence's translation. Any other is declined.
        standin = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                sent = self.rfile.read(int(self.headers.get("content-length", 0)))
                raw = standin._answer(Call(self.path, json.loads(sent or "{}"), dict(self.headers)))
                data = (raw.body if isinstance(raw.body, str) else json.dumps(raw.body)).encode()
                self.send_response(raw.status)
                headers = {"content-type": "application/json", "content-length": len(data)}
                for name, value in (headers | raw.headers).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(data[: len(data) // 2] if raw.cut else data)

            do_GET = do_HEAD = do_POST

            def log_message(self, *args):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.socket.listen(512)
        self._server.handle_error = lambda *args: None  # Clients are killed on purpose.
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def shaped(self, shape):
        return [call for call in self.calls if call.shape == shape]

    @property
    def responses(self):
        return [call for call in self.calls if call.is_response]

    def _answer(self, call):
        self.calls.append(call)
        reply = self.script(call)
        if reply is None and "high tide at Oban today" in call.text:  # These two are `doctor`'s.
            reply = calling(("tide", {"port": "Oban"}))
        elif reply is None and call.text.startswith("The code is "):
            reply = call.text.splitlines()[0]
        if isinstance(reply, Raw):
            return reply
        if reply is None and call.shape == "Lookup":
            reply = {"question": "What do we know about support tickets?"}
        elif reply is None and call.shape.startswith("Translation"):
            logic = [self.logic.get(sentence, "") for sentence in call.sentences]
            reply = {"logic": logic if call.shape == "Translations" else logic[0]}
        elif reply is None and call.shape == "SentenceMeaning":
            act = "question" if call.text.endswith("?”") else "fact"
            reply = example(call.schema, call.schema) | {"act": act, "negated": False}
        elif reply is None and call.shape == "Judgements":
            reply = {"pairs": [{"difference": "", "same": True}] * call.text.count("Reading: ")}
        elif reply is None and call.shape == "Verdicts":
            reply = {"verdicts": [agreeing(source) for _, source in call.claims]}
        elif reply is None and call.shape == "Instructions":
            reply = {"numbers": [int(n) for n in re.findall(r"^(\d+)\. Answer ", call.text, re.M)]}
        elif reply is None and call.shape == "Memo":
            reply = example(call.schema, call.schema) | {"objection": ""}
        elif reply is None and call.schema:
            reply = example(call.schema, call.schema)
        elif isinstance(reply, dict) and call.shape in VARYING:
            reply = example(call.schema, call.schema) | reply
        elif reply is None:
            reply = PROSE[len(self.responses) % len(PROSE)]
        text = reply if isinstance(reply, str) else json.dumps(reply)
        return Raw(body=completion(text, len(call.text) // 4))
