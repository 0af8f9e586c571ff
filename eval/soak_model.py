"""The soak's stand-in model: it works through tool loops, fails, and notes what it was asked."""

import random
import re
import secrets
import time
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

from rig import from_tests

STANDIN = from_tests("standin")
TIMEOUT = 10


def fee_of(ferry: int) -> int:
    return 400 + ferry % 10


def has_table(ferry: int) -> bool:
    return ferry % 5 == 0


def books(ferry: int) -> bool:
    return ferry % 4 == 1


@dataclass(frozen=True)
class Request:
    """For the next reply of a loop."""

    at: float
    key: str
    """Each worker has its own."""
    member: str
    replies: list[list[str]]
    """The ids of the calls in each earlier reply that it holds."""
    results: dict[str, str]


class Model:
    """A tenth of the calls go wrong. In one run of 25, a call in mid-loop fails until
    the run has failed."""

    def __init__(self, seed: int) -> None:
        self._dice, self.failed = random.Random(seed), set[int]()
        self.counts, self.requests = Counter[str](), defaultdict[int, list[Request]](list)

    def __call__(self, call: Any) -> object:
        key = {k.lower(): v for k, v in call.headers.items()}["authorization"].split()[-1]
        kind = self._dice.choices(["good", "failed", "stalled", "nonsense"], [27, 1, 1, 1])[0]
        reply, statuses = None, [429, 500, 503]
        if call.is_response:
            ferry, request = int(re.findall(r"ferry (\d+)", call.text)[0]), _request(call, key)
            self.requests[ferry].append(request)
            reply = _next_step(ferry, request)
            is_down = ferry % 25 == 2 and (request.member, len(request.replies)) == ("Bo", 2)
            if is_down and ferry not in self.failed:
                kind, statuses = "failed", [500]
        self.counts[kind] += 1
        if kind == "stalled":
            time.sleep(TIMEOUT + 1)
        if kind == "failed":  # Some servers echo the key.
            return STANDIN["refusal"](self._dice.choice(statuses), f"No: {key}")
        if kind == "nonsense":
            cut = STANDIN["Raw"](body=STANDIN["completion"]("Half.", 1), cut=True)
            return self._dice.choice(["", "{]\0", '{"a": 1}', STANDIN["Raw"](body="<p>"), cut])
        return reply


def _request(call: Any, key: str) -> Request:
    messages = call.body["messages"]
    replies = [m.get("tool_calls") or [] for m in messages if m["role"] == "assistant"]
    return Request(
        at=time.time(),
        key=key,
        member=re.findall(r"You are (\w+), the analyst", call.text)[-1],
        replies=[[one["id"] for one in calls] for calls in replies],
        results={m["tool_call_id"]: m["content"] for m in messages if m["role"] == "tool"},
    )


def _next_step(ferry: int, request: Request) -> object:
    """No two replies make the same calls, so one that is asked for twice shows."""
    fee, own = fee_of(ferry), {"reference": secrets.token_hex(6)}
    look: tuple[str, object] = ("read", {"document": "fees"})
    if has_table(ferry):
        look = ("sql", {"query": "SELECT max(fee) AS fee FROM fees"})
    days = 7 if request.member == "Ann" else 30
    last = "book" if request.member == "Bo" and books(ferry) else "quote"
    steps: list[list[tuple[str, object]]] = [
        [look],
        [("calculate", {"expression": f"{fee} * {days}"}), ("quote", own)],
        [(last, own)],
    ]
    if (step := len(request.replies)) >= len(steps):
        ids = re.findall(r"^\[(\w+)\]", "\n".join(request.results.values()), re.M)
        return f"It costs {fee * days} in all [{ids[1]}]." if ids[1:] else "It is not known."
    reply = STANDIN["calling"](*steps[step])
    for one in reply.body["choices"][0]["message"]["tool_calls"]:
        one["id"] = f"call_{secrets.token_hex(6)}"
    return reply
