"""A program once it is parsed. Nothing here changes, so agents can share it."""

from dataclasses import dataclass, field

from synergy.bdi.agentspeak.values import TRUE, Struct, Value


@dataclass(frozen=True)
class Place:
    file: str
    line: int = 0

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


class ProgramError(Exception):
    """The text is not AgentSpeak that can be run here."""

    def __init__(self, line: int, reason: str) -> None:
        super().__init__(" ".join(reason.split()).rstrip("."))
        self.line = line


@dataclass(frozen=True)
class Step:
    """Blocks are flattened into jumps, so that a place in a plan is a number that can be saved."""

    kind: str
    """The sign before a formula ("" for an action), or if, goto, enter, while, for or next."""
    line: int
    term: Value = TRUE
    jump: int = 0


@dataclass(frozen=True, eq=False)
class Plan:
    label: Struct | None
    sign: str
    """The start of its trigger: +, -, +!, -!, +? or -?."""
    head: Struct
    context: Value
    steps: tuple[Step, ...]
    place: Place
    text: str
    words: tuple[str, ...]
    """Its tokens, which identify it however it is laid out."""

    @property
    def is_atomic(self) -> bool:
        return self.label is not None and Struct("atomic") in self.label.annots


@dataclass(frozen=True)
class Rule:
    head: Struct
    body: Value
    place: Place


@dataclass
class Program:
    file: str
    beliefs: list[tuple[Struct, Place]] = field(default_factory=list)
    goals: list[tuple[Struct, Place]] = field(default_factory=list)
    rules: list[Rule] = field(default_factory=list)
    plans: list[Plan] = field(default_factory=list)
