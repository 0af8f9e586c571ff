"""What the stand-in model says in one run, as a member, a round-robin manager or a translator."""

import json
import re
from collections import defaultdict

from call import Call, Json
from cast import MEMBER_MARK, MEMBERS
from report import BY_WORDS
from writer import Writer

_AUTOGEN_SELECTS = "select the next role"
_HANDOFF = "transfer_to_"
_NAMES = [member.name for member in MEMBERS]
_BELIEFS = re.compile(
    r'"(main_conclusion|next_task|choice|\w+ believes that|result_\d+|contradicted|my_claim)"'
)
_SAID = re.compile(r"^- (\w+) said: (.*)", re.M)


def _logic(sentence: str) -> str:
    """Empty, which declines, for all but the report's statements."""
    return BY_WORDS[sentence].logic if sentence in BY_WORDS else ""


def _verdict(claim: str) -> Json:
    if stated := BY_WORDS.get(claim):
        return {"kind": "fact", "quotations": [stated.written], "reason": "", "facts": "supported"}
    return {"kind": "inference", "quotations": [], "reason": "", "facts": "none stated"}


class Actor:
    def __init__(self, turns: int, seed: int, *, cites: bool = True) -> None:
        """Without `cites` it only makes proposals, which need no check."""
        self._turns = turns
        self._writer = Writer(seed, cites=cites)
        self._picked: dict[str, list[str]] = defaultdict(list)
        self.member_replies: list[str] = []

    def answer(self, call: Call) -> Json:
        """The fields of the assistant's message."""
        if call.schema:
            return {"content": json.dumps(self._structured(call, call.schema))}
        # A member of Synergy is offered tools too. Like a peer's member, it answers without them.
        handoffs = [tool for tool in call.tools if tool.startswith(_HANDOFF)]
        if handoffs and len(self.member_replies) < self._turns:
            return {"content": None, "tool_calls": [self._handoff(handoffs)]}
        text = "\n".join(call.contents)
        if _AUTOGEN_SELECTS in text:
            return {"content": self._next(_NAMES, "speaker")}
        reply = self._writer.reply(text)
        if MEMBER_MARK in text:
            self.member_replies.append(reply)
        if keys := _BELIEFS.findall(text):
            reply += f"\n{json.dumps(self._beliefs(keys, text))}"
        return {"content": reply}

    def _beliefs(self, keys: list[str], prompt: str) -> Json:
        """It retells each colleague rightly, contradicts none, and finishes no backlog item."""
        said = {f"{name} believes that": view for name, view in _SAID.findall(prompt)}
        said |= {"main_conclusion": self._writer.sentence(), "next_task": self._writer.task()}
        said |= {"contradicted": "nobody", "my_claim": "stands"}
        said["choice"] = "".join(re.findall(r"you favour: (\w+)", prompt))
        return {key: said.get(key, "") for key in keys}

    def _handoff(self, tools: list[str]) -> Json:
        function = {"name": self._next(tools, "handoff"), "arguments": "{}"}
        return {"id": f"call_{len(self.member_replies)}", "type": "function", "function": function}

    def _next(self, options: list[str], purpose: str) -> str:
        """The one that has waited longest. A counter would not do, as the options change."""
        picked = self._picked[purpose]
        choice = min(options, key=lambda option: picked.index(option) if option in picked else -1)
        picked[:] = [*(option for option in picked if option != choice), choice]
        return choice

    def _structured(self, call: Call, schema: Json) -> object:
        text = "\n".join(call.contents)
        match call.shape:
            case "Translation":
                return {"logic": _logic(call.contents[1])}
            case "Translations":
                return {"logic": [*map(_logic, re.findall(r"^\d+\. (.*)", call.contents[1], re.M))]}
            case "Judgements":
                return {"pairs": [{"difference": "", "same": True}] * text.count("Reading: ")}
            case "Verdicts":
                return {"verdicts": [*map(_verdict, re.findall(r"^\d+\. “(.*?)”", text, re.M))]}
            case "Reflection":
                return self._beliefs(list(schema["properties"]), text)
        return self._value(schema, "", schema)

    def _value(self, schema: Json, field: str, root: Json) -> object:
        match schema:
            case {"$ref": reference}:
                return self._value(root["$defs"][reference.split("/")[-1]], field, root)
            case {"anyOf": choices}:
                return self._value(next(c for c in choices if c.get("type") != "null"), field, root)
            case {"const": value}:
                return value
            case {"enum": names} if field == "member":
                return self._next([name for name in names if name != "nobody"], root["title"])
            case {"enum": values}:
                return values[0]
            case {"type": "object"}:
                fields = schema.get("properties", {})
                return {name: self._value(part, name, root) for name, part in fields.items()}
            case {"type": "array"}:
                count = schema.get("minItems", 0)
                return [self._value(schema["items"], field, root) for _ in range(count)]
            case {"type": "boolean"}:
                return False
            case {"type": "integer" | "number"}:
                return schema.get("minimum", 1)
            case {"type": "string"}:
                writers = {"question": self._writer.question, "task": self._writer.task}
                text = writers.get(field, self._writer.sentence)()
                return text[: schema.get("maxLength")]
        raise ValueError(f"The stand-in cannot fill {field!r} of {root['title']}: {schema}")
