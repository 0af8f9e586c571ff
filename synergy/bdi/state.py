"""What changes in a Python agent, and is saved with each of its replies."""

import copy
import json
from collections.abc import Mapping
from dataclasses import astuple, dataclass, field
from typing import Any, Self

from synergy.bdi.mind import SELF
from synergy.bdi.plans import Intention
from synergy.bdi.terms import Term, as_term, matches
from synergy.errors import PluginError
from synergy.records.turns import Message

_FORMAT = 1


@dataclass
class State:
    beliefs: dict[str, Any]
    sources: dict[str, tuple[str, Any]] = field(default_factory=dict)
    """Who gave each belief, and the value that they gave."""
    adopted: list[Intention] = field(default_factory=list)
    learned: list[tuple[str, str]] = field(default_factory=list)
    """The teacher and the text of each plan that it was told."""
    inbox: list[Message] = field(default_factory=list)

    def source(self, key: str) -> str:
        source, value = self.sources.get(key, (SELF, None))
        return source if key in self.beliefs and self.beliefs[key] == value else SELF

    def believe(self, accepted: Mapping[str, Any], source: str) -> None:
        for key, value in accepted.items():
            own = copy.deepcopy(value) if isinstance(value, list | dict | set) else value
            self.beliefs[key], self.sources[key] = own, (source, own)

    def adopt(self, intention: Intention) -> None:
        if intention not in self.adopted:
            self.adopted.append(intention)

    def terms(self) -> dict[str, Term]:
        """Each belief by its key. A key that starts with _ is the agent's own business."""
        beliefs = json.loads(self.to_json())["beliefs"]
        return {key: as_term(key, value) for key, value in beliefs.items() if key[:1] != "_"}

    def answers(self, question: Term) -> list[Term]:
        return [term for term in self.terms().values() if matches(question, term)]

    def to_dict(self) -> dict[str, Any]:
        return {
            "format": _FORMAT,
            "beliefs": self.beliefs,
            "sources": {key: self.source(key) for key in self.beliefs},
            "goals": list(map(astuple, self.adopted)),
            "learned": self.learned,
            "inbox": [message.model_dump() for message in self.inbox],
        }

    def to_json(self) -> str:
        try:
            return json.dumps(self.to_dict(), allow_nan=False)
        except (TypeError, ValueError) as error:
            raise PluginError(
                f"Its beliefs must be JSON, so that they can be kept: {error}."
            ) from error

    @classmethod
    def from_dict(cls, saved: Any) -> Self:
        saved = copy.deepcopy(saved)
        if saved.get("format") != _FORMAT or "beliefs" not in saved:
            raise PluginError("Its state is from another kind of member, or a newer Synergy.")
        return cls(
            beliefs := saved["beliefs"],
            {key: (by, beliefs[key]) for key, by in saved.get("sources", {}).items()},
            [Intention(goal, tuple(args), by) for goal, args, by in saved.get("goals", ())],
            [(teacher, text) for teacher, text in saved.get("learned", ())],
            [Message(**message) for message in saved.get("inbox", ())],
        )
