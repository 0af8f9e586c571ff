"""What an agent is in the middle of, as plain data that can be saved."""

from dataclasses import dataclass, field

from synergy.bdi.agentspeak.program import Place, Plan
from synergy.bdi.agentspeak.values import Bindings, Struct, Value, brief
from synergy.records import Message


@dataclass
class Loop:
    size: int
    """How many bindings there were before it. Each round starts from those."""
    variables: Value = ()
    rest: list[Value] = field(default_factory=list)
    """For a `for`, the values that the variables have yet to take, last first."""


@dataclass
class Frame:
    """An event, and how far its plan has got once there is one."""

    sign: str
    event: Struct
    origin: Place
    plan: Plan | None = None
    at: int = 0
    bound: Bindings = field(default_factory=dict)
    loops: list[Loop] = field(default_factory=list)
    is_atomic: bool = False

    @property
    def place(self) -> Place:
        if self.plan and self.at < len(self.plan.steps):
            return Place(self.plan.place.file, self.plan.steps[self.at].line)
        return self.origin


@dataclass
class Question:
    to: str
    content: str
    thread: str
    answer: str | None = None


@dataclass(eq=False)
class Intention:
    frames: list[Frame]
    """The sub-goal that is being pursued comes last."""
    questions: list[Question] = field(default_factory=list)
    until: str = ""
    """The condition of the `.wait` that it is stopped at."""
    owed: Message | None = None
    """The askOne that it is to answer."""

    @property
    def is_ready(self) -> bool:
        return not self.until and all(q.answer is not None for q in self.questions)

    def goals(self) -> list[Struct]:
        return [frame.event for frame in self.frames if frame.sign in ("+!", "-!")]

    def __str__(self) -> str:
        root = self.frames[0]
        verb = {"+!": "Achieve ", "-!": "Recover from ", "+?": "Find out "}.get(root.sign)
        waits = [f"{q.to} answers {q.content}" for q in self.questions if q.answer is None]
        once = f"{self.until} holds" if self.until else " and ".join(waits)
        what = f"{verb or f'React to {root.sign}'}{brief(root.event.bare)}"
        return f"{what}, once {once}." if once else f"{what}."
