"""One chat completion request, as the stand-in reads it."""

import json
from dataclasses import dataclass
from typing import Any

from cast import MEMBER_MARK

Json = dict[str, Any]


@dataclass(frozen=True)
class Call:
    body: Json

    @property
    def contents(self) -> list[str]:
        return [_text(message.get("content") or "") for message in self.body["messages"]]

    @property
    def schema(self) -> Json | None:
        schema: Json | None = (
            self.body.get("response_format", {}).get("json_schema", {}).get("schema")
        )
        return schema

    @property
    def shape(self) -> str:
        return self.schema["title"] if self.schema else "prose"

    @property
    def purpose(self) -> str:
        """The title of its schema or, for prose, who writes it."""
        if self.schema:
            return self.shape
        return "member" if any(MEMBER_MARK in text for text in self.contents) else "manager"

    @property
    def tools(self) -> list[str]:
        return [tool["function"]["name"] for tool in self.body.get("tools", [])]

    @property
    def characters(self) -> int:
        """All that a model would read: contents, speakers' names, tool calls and schemas."""
        messages = self.body["messages"]
        names = [message.get("name", "") for message in messages]
        data = [self.schema, self.body.get("tools"), *(m.get("tool_calls") for m in messages)]
        written = [json.dumps(d, ensure_ascii=False, separators=(",", ":")) for d in data if d]
        return sum(map(len, [*self.contents, *names, *written]))


def _text(content: str | list[Json]) -> str:
    return content if isinstance(content, str) else "".join(part["text"] for part in content)
