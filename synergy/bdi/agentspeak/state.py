"""All that a running program has: its facts, plans and intentions. Nothing here proves or runs."""

from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from random import Random
from typing import Any, TypeVar, cast

from synergy.bdi.agentspeak.program import Place, Plan, Program, ProgramError
from synergy.bdi.agentspeak.values import (
    FALSE,
    Bindings,
    PlanError,
    Struct,
    Value,
    Var,
    brief,
    show,
    substitute,
    to_content,
    unify,
    variables,
)
from synergy.bdi.mind import SELF, Alone, Goal, Mind, Reach
from synergy.records import USER
from synergy.records.turns import Act, Message

T = TypeVar("T", bound=Value)
PlanReader = Callable[[str, Place], list[Plan]]


class Facts:
    """The belief base. A fact is held once, with the annotations of everyone who stated it."""

    def __init__(self) -> None:
        self._held: dict[Struct, Struct] = {}
        self._alike: dict[tuple[str, int], list[Struct]] = {}
        self.initial: set[Struct] = set()

    def __iter__(self) -> Iterator[Struct]:
        """Oldest first."""
        return iter(self._held.values())

    def like(self, pattern: Struct) -> list[Struct]:
        """In Jason's order: the newest first, and then those of the file from the top."""
        return [self._held[bare] for bare in self._alike.get(pattern.key, ())]

    def add(self, belief: Struct, is_initial: bool = False) -> bool:
        """Whether anything changed."""
        old = self._held.get(bare := belief.bare)
        if old is None:
            alike = self._alike.setdefault(bare.key, [])
            alike.insert(len(alike) if is_initial else 0, bare)
            if is_initial:
                self.initial.add(bare)
        self._held[bare] = (old or bare).noting(*belief.annots)
        return self._held[bare] != old

    def remove(self, belief: Struct) -> bool:
        """Takes away its annotations, and with its last source the fact."""
        if (old := self._held.get(bare := belief.bare)) is None:
            return False
        left = bare.noting(*(annot for annot in old.annots if annot not in belief.annots))
        if left.sources:
            self._held[bare] = left
        else:
            del self._held[bare]
            self._alike[bare.key].remove(bare)
            self.initial.discard(bare)
        return left != old


class Plans:
    """The plan library: those of the file, less the removed, and then the learned."""

    def __init__(self, written: list[Plan], read: PlanReader) -> None:
        self.written, self._read = written, read
        self.removed: set[tuple[str, ...]] = set()
        self.learned: list[tuple[Plan, str]] = []
        """Each with its teacher."""

    def all(self) -> list[Plan]:
        kept = [p for p in self.written if not self.removed or p.words not in self.removed]
        return kept + [plan for plan, _ in self.learned]

    def like(self, sign: str, event: Struct) -> list[Plan]:
        return [plan for plan in self.all() if plan.sign == sign and plan.head.key == event.key]

    def offers(self, trigger: str) -> list[str]:
        """The source of each plan for a trigger such as `+!buy(X)`."""
        wanted = self._parsed(trigger, Place(""))[0]
        head = substitute(wanted.head, lambda variable: Var(f"{variable.name}#asked"))
        return [p.text for p in self.like(wanted.sign, wanted.head) if unify(p.head, head, {})]

    def learn(self, source: str, teacher: str) -> None:
        """A plan replaces the one that the same teacher gave the same label."""
        place = Place("an added plan" if teacher == SELF else f"a plan from {teacher}", 1)
        for plan in self._parsed(source, place):
            if plan.label:
                self.remove(plan.label.name, teacher)
            if all(plan.words != known.words for known in self.all()):
                self.learned.append((plan, teacher))

    def remove(self, which: str, teacher: str | None = None) -> bool:
        """By label or by text. A teacher can take back only what it taught."""
        label, texts = which.strip().removeprefix("@"), []
        with suppress(PlanError):
            texts = [plan.words for plan in self._parsed(which, Place(""))]

        def is_meant(plan: Plan) -> bool:
            labels = (plan.label.name, show(plan.label.bare)) if plan.label else ()
            return label in labels or plan.words in texts

        before = len(self.all())
        self.learned = [
            (plan, by)
            for plan, by in self.learned
            if teacher not in (None, by) or not is_meant(plan)
        ]
        if teacher is None:
            self.removed |= {plan.words for plan in self.written if is_meant(plan)}
        return len(self.all()) < before

    def _parsed(self, source: str, place: Place) -> list[Plan]:
        try:
            return self._read(source, place)
        except ProgramError as error:
            raise PlanError(f"{source!r:.80} is not a plan: {error}") from None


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
    """What an agent is in the middle of, as plain data that can be saved."""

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


class AgentState:
    def __init__(self, program: Program, steps: int, name: str, read: PlanReader) -> None:
        self.program, self.steps, self.name = program, steps, name
        self.desk: Reach = Alone()
        self.peers: Mapping[str, Mind] = {}
        self.facts = Facts()
        self.plans = Plans(program.plans, read)
        self.percepts: dict[str, Struct] = {}
        self.published: dict[tuple[str, int], Goal] = {}
        self.inbox: deque[Message] = deque()
        self.intentions: dict[Intention, None] = {}
        """In the order of their turns."""
        self.counts: Counter[str] = Counter()
        self.actions: list[Any] = []
        self.tried: Plan | None = None
        """The last plan whose context was tested, to blame if the steps run out."""

    def fresh(self, value: T) -> T:
        """A copy that shares no variable with anything else."""
        copies = {v: Var(f"{v.shown}#{self.next('copy')}") for v in variables(value)}
        return cast(T, substitute(value, copies.__getitem__)) if copies else value

    def reply(self, question: Message, found: list[Value]) -> None:
        """Someone who waits gets exactly one message, whatever was found."""
        act: Act = "tellHow" if question.act == "askHow" else "tell"
        if question.thread:
            contents = [
                to_content((*found, FALSE)[0] if question.act == "askOne" else tuple(found))
            ]
        else:
            contents = [one if isinstance(one, str) else to_content(one) for one in found]
        self.actions += [
            Message(sender(question), act, c, thread=question.thread) for c in contents
        ]

    def next(self, series: str) -> int:
        self.counts[series] += 1
        return self.counts[series]

    def random(self) -> float:
        return Random(f"{self.name}/{self.next('random')}").random()

    def post(self, sign: str, event: Struct, origin: Place) -> Intention:
        intention = Intention([Frame(sign, self.fresh(event), origin)])
        self.intentions[intention] = None
        return intention

    def end(self, intention: Intention, result: "Value | None" = None) -> None:
        if intention in self.intentions:
            if intention.owed:
                self.reply(intention.owed, [] if result is None else [result])
            del self.intentions[intention]

    def drop_goal(self, goal: Value) -> None:
        pattern = self.fresh(goal)
        for intention in list(self.intentions):
            if any(unify(pattern, one, {}) for one in intention.goals()):
                self.end(intention)

    def believe(self, belief: Struct, is_initial: bool = False) -> None:
        if self.facts.add(belief, is_initial):
            self._changed("+", belief)

    def forget(self, belief: Struct) -> None:
        if self.facts.remove(belief):
            self._changed("-", belief)

    def _changed(self, sign: str, belief: Struct) -> None:
        for intention in self.intentions:
            intention.until = ""
        if self.plans.like(sign, belief):
            self.post(sign, belief, Place(self.program.file))


def sender(message: Message) -> str:
    return message.sender or USER
