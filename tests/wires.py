"""A loopback server that speaks each provider's own protocol, whole and as a stream."""

import json
import struct
import threading
import zlib
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from standin import Raw, example

KEY = "sk-not-a-real-key"
THOUGHT, SIGNATURE = "SECRETDRAFT, perhaps.", "c2lnbmVk"
MODELS = {
    "anthropic": "anthropic:claude-sonnet-4-5",
    "gemini": "gemini:gemini-2.5-flash",
    "ollama": "ollama:qwen3:8b",
    "azure": "azure:gpt-4o",
    "bedrock": "bedrock:us.anthropic.claude-sonnet-4-5-20250929-v1:0",
}


def environment(url):
    return {
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": KEY,
        "GOOGLE_GEMINI_BASE_URL": url,
        "GEMINI_API_KEY": KEY,
        "OLLAMA_HOST": url.removeprefix("http://"),
        "AZURE_OPENAI_ENDPOINT": url,
        "AZURE_OPENAI_API_KEY": KEY,
        "OPENAI_BASE_URL": f"{url}/v1",
        "AWS_ENDPOINT_URL": url,
        "AWS_REGION": "us-east-1",
        "AWS_ACCESS_KEY_ID": "AKIANOTREAL",
        "AWS_SECRET_ACCESS_KEY": KEY,
        "AWS_EC2_METADATA_DISABLED": "true",
    }


@dataclass
class Reply:
    """Each comes after thought. It reads 20,000 tokens, 15,000 from the cache, and writes 300."""

    text: str = ""
    call: tuple | None = None
    cut: bool = False

    @property
    def pieces(self):
        return [self.text[n : n + 5] for n in range(0, len(self.text), 5)]


@dataclass
class Sent:
    path: str
    body: dict
    headers: dict

    def find(self, *keys):
        """The first value under one of these keys, at any depth."""
        left = [self.body]
        for part in left:
            if isinstance(part, dict):
                if found := [part[key] for key in keys if part.get(key) is not None]:
                    return found[0]
                left += part.values()
            elif isinstance(part, list):
                left += part

    @property
    def schema(self):
        found = self.body.get("format") or self.find("schema", "responseJsonSchema")
        return json.loads(found) if isinstance(found, str) else found

    @property
    def cap(self):
        names = ("max_tokens", "max_completion_tokens", "maxOutputTokens", "maxTokens")
        return self.find(*names, "num_predict")

    @property
    def text(self):
        return json.dumps(self.body)

    @property
    def streams(self):
        return self.body.get("stream") or "stream" in self.path


def events(items, named=False):
    lines = (f"event: {i.get('type')}\n" * named + f"data: {json.dumps(i)}\n\n" for i in items)
    return Raw(body="".join(lines), headers={"content-type": "text/event-stream"})


def anthropic(sent, reply):
    thinking = {"type": "thinking", "thinking": THOUGHT, "signature": SIGNATURE}
    block = {"type": "text", "text": reply.text}
    deltas = [{"type": "text_delta", "text": piece} for piece in reply.pieces]
    if reply.call:
        block = {"type": "tool_use", "id": "t1", "name": reply.call[0], "input": reply.call[1]}
        deltas = [{"type": "input_json_delta", "partial_json": json.dumps(reply.call[1])}]
    usage = {"input_tokens": 5000, "cache_read_input_tokens": 15000, "output_tokens": 300}
    end = {"stop_reason": "max_tokens" if reply.cut else "tool_use" if reply.call else "end_turn"}
    head = {"id": "m", "type": "message", "role": "assistant", "model": "claude", "usage": usage}
    if not sent.streams:
        return Raw(body=head | end | {"content": [thinking, block]})
    thinks = [
        {"type": "thinking_delta", "thinking": THOUGHT},
        {"type": "signature_delta", "signature": SIGNATURE},
    ]
    empty = block | ({"input": {}} if reply.call else {"text": ""})
    items = [{"type": "message_start", "message": head | {"content": []}}]
    blocks = [(thinking | {"thinking": "", "signature": ""}, thinks), (empty, deltas)]
    for n, (start, more) in enumerate(blocks):
        items += [{"type": "content_block_start", "index": n, "content_block": start}]
        items += [{"type": "content_block_delta", "index": n, "delta": delta} for delta in more]
        items += [{"type": "content_block_stop", "index": n}]
    items += [{"type": "message_delta", "delta": end, "usage": usage}, {"type": "message_stop"}]
    return events(items, named=True)


def gemini(sent, reply):
    parts = [{"text": piece} for piece in (reply.pieces if sent.streams else [reply.text])]
    if reply.call:
        call = {"name": reply.call[0], "args": reply.call[1]}
        parts = [{"functionCall": call, "thoughtSignature": SIGNATURE}]
    parts = [{"text": THOUGHT, "thought": True}, *parts]
    usage = {"promptTokenCount": 20000, "cachedContentTokenCount": 15000, "totalTokenCount": 20300}
    usage |= {"candidatesTokenCount": 100, "thoughtsTokenCount": 200}

    def body(parts, **end):
        candidate = {"content": {"role": "model", "parts": parts}, **end}
        return {"candidates": [candidate], "usageMetadata": usage, "modelVersion": "gemini"}

    end = "MAX_TOKENS" if reply.cut else "STOP"
    if not sent.streams:
        return Raw(body=body(parts, finishReason=end))
    return events([*(body([part]) for part in parts[:-1]), body(parts[-1:], finishReason=end)])


def ollama(sent, reply):
    said = [{"thinking": THOUGHT}, *({"content": piece} for piece in reply.pieces)]
    if reply.call:
        said += [
            {"tool_calls": [{"function": {"name": reply.call[0], "arguments": reply.call[1]}}]}
        ]
    lines = [{"message": {"role": "assistant", "content": ""} | part} for part in [*said, {}]]
    lines[-1] |= {"done": True, "done_reason": "length" if reply.cut else "stop"}
    lines[-1] |= {"prompt_eval_count": 20000, "eval_count": 300}
    return Raw(body="\n".join(json.dumps({"model": "qwen3"} | line) for line in lines))


def openai(sent, reply):
    usage = {"prompt_tokens": 20000, "completion_tokens": 300, "total_tokens": 20300}
    usage["prompt_tokens_details"] = {"cached_tokens": 15000}
    message = {"role": "assistant", "content": reply.text}
    if reply.call:
        function = {"name": reply.call[0], "arguments": json.dumps(reply.call[1])}
        message["tool_calls"] = [{"index": 0, "id": "t1", "type": "function", "function": function}]
    end = {"index": 0, "finish_reason": "length" if reply.cut else "stop"}
    if not sent.streams:
        return Raw(body={"model": "gpt", "choices": [end | {"message": message}], "usage": usage})
    deltas = [message | {"content": ""}, *({"content": piece} for piece in reply.pieces)]
    items = [{"choices": [{"index": 0, "delta": delta}]} for delta in deltas]
    return events([*items, {"choices": [end | {"delta": {}}]}, {"choices": [], "usage": usage}])


def bedrock(sent, reply):
    thinking = {"reasoningContent": {"reasoningText": {"text": THOUGHT, "signature": SIGNATURE}}}
    use = {"toolUseId": "t1", "name": reply.call[0]} if reply.call else None
    block = {"toolUse": use | {"input": reply.call[1]}} if use else {"text": reply.text}
    usage = {"inputTokens": 5000, "cacheReadInputTokens": 15000, "outputTokens": 300}
    used = {"usage": usage | {"totalTokens": 20300}, "metrics": {"latencyMs": 1}}
    end = {"stopReason": "max_tokens" if reply.cut else "tool_use" if use else "end_turn"}
    if not sent.streams:
        message = {"role": "assistant", "content": [thinking, block]}
        return Raw(body={"output": {"message": message}} | end | used)

    def deltas(n, parts):
        each = [("contentBlockDelta", {"contentBlockIndex": n, "delta": part}) for part in parts]
        return [*each, ("contentBlockStop", {"contentBlockIndex": n})]

    thinks = [{"reasoningContent": part} for part in ({"text": THOUGHT}, {"signature": SIGNATURE})]
    items = [("messageStart", {"role": "assistant"}), *deltas(0, thinks)]
    if use:
        items += [("contentBlockStart", {"contentBlockIndex": 1, "start": {"toolUse": use}})]
        items += deltas(1, [{"toolUse": {"input": json.dumps(reply.call[1])}}])
    else:
        items += deltas(1, [{"text": piece} for piece in reply.pieces])
    items += [("messageStop", end), ("metadata", used)]
    return Raw(body=b"".join(frame(*item) for item in items))


def frame(kind, payload):
    """One message of AWS's event stream."""
    headers, data = b"", json.dumps(payload).encode()
    for name, value in ((b":event-type", kind.encode()), (b":message-type", b"event")):
        headers += bytes([len(name)]) + name + struct.pack(">BH", 7, len(value)) + value
    sizes = struct.pack(">II", 16 + len(headers) + len(data), len(headers))
    message = sizes + struct.pack(">I", zlib.crc32(sizes)) + headers + data
    return message + struct.pack(">I", zlib.crc32(message))


ROUTES = {
    "/v1/messages": anthropic,
    "enerateContent": gemini,
    "/api/chat": ollama,
    "/chat/completions": openai,
    "/converse": bedrock,
}


class Wires:
    """`script(sent)` returns a Reply, a Raw, or None for a valid default."""

    def __init__(self):
        self.sent, self.script = [], lambda sent: None
        wires = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["content-length"])))
                raw = wires._answer(Sent(self.path, body, dict(self.headers)))
                data = raw.body if isinstance(raw.body, str | bytes) else json.dumps(raw.body)
                data = data.encode() if isinstance(data, str) else data
                self.send_response(raw.status)
                headers = {"content-type": "application/json", "content-length": len(data)}
                for name, value in (headers | raw.headers).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(data)

            def log_message(self, *args):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def _answer(self, sent):
        self.sent.append(sent)
        if isinstance(reply := self.script(sent), Raw):
            return reply
        if reply is None:
            schema = sent.schema
            reply = Reply(json.dumps(example(schema, schema)) if schema else "Oban is the port.")
        return next(speak for route, speak in ROUTES.items() if route in sent.path)(sent, reply)
