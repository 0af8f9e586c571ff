"""The plan library: those of the file, less the removed, and then the learned."""

from contextlib import suppress

from synergy.bdi.agentspeak.program import Place, Plan, ProgramError
from synergy.bdi.agentspeak.syntax import read_plans
from synergy.bdi.agentspeak.values import PlanError, Struct, Var, show, substitute, unify
from synergy.bdi.mind import SELF


class Plans:
    def __init__(self, written: list[Plan]) -> None:
        self.written = written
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
        wanted = _parsed(trigger, Place(""))[0]
        head = substitute(wanted.head, lambda variable: Var(f"{variable.name}#asked"))
        return [p.text for p in self.like(wanted.sign, wanted.head) if unify(p.head, head, {})]

    def learn(self, source: str, teacher: str) -> None:
        """A plan replaces the one that the same teacher gave the same label."""
        place = Place("an added plan" if teacher == SELF else f"a plan from {teacher}", 1)
        for plan in _parsed(source, place):
            if plan.label:
                self.remove(plan.label.name, teacher)
            if all(plan.words != known.words for known in self.all()):
                self.learned.append((plan, teacher))

    def remove(self, which: str, teacher: str | None = None) -> bool:
        """By label or by text. A teacher can take back only what it taught."""
        label, texts = which.strip().removeprefix("@"), []
        with suppress(PlanError):
            texts = [plan.words for plan in _parsed(which, Place(""))]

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


def _parsed(source: str, place: Place) -> list[Plan]:
    try:
        return read_plans(source, place)
    except ProgramError as error:
        raise PlanError(f"{source!r:.80} is not a plan: {error}") from None
