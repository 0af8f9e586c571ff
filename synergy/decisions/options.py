"""Options ruled out by kb/options.lp or by the user's own rules, on sourced claims only."""

from collections.abc import Iterator, Sequence

from synergy.decisions.targets import BOUNDS, Requirement, TargetReader
from synergy.journal.events import Learned
from synergy.journal.views import ClaimLog
from synergy.knowledge.doubts import Doubts
from synergy.knowledge.questions import Knowledge
from synergy.knowledge.rule_files import load_library
from synergy.logic.statements import Comparison, Literal, Query, Statement
from synergy.models.gateway import Gateway
from synergy.records import USER, Answer, Claim, content_id
from synergy.text.figures import Figure
from synergy.text.words import words

LIBRARY = "options.lp"

_RULED_OUT = "ruled_out"


async def ruled_out(
    question: str,
    options: Sequence[str],
    history: ClaimLog,
    knowledge: Knowledge,
    model: Gateway,
    translations: int,
) -> dict[str, Answer]:
    """Each option that is ruled out, with the proof."""

    def counts(claim: Claim) -> bool:
        return history.is_sourced(claim.id)

    said = (c for c in history.claims.values() if not (c.internal or c.audience) and counts(c))
    # Of two claims in the same words, the first is kept.
    standing = {c.text: c for c in reversed(list(said)) if c.id not in history.withdrawn}
    required = model.part(TargetReader).requirements(question, options, [*standing.values()][::-1])
    if readings := tuple(_readings(required, history)):
        load_library(LIBRARY, history, knowledge.sandbox)
        history.record(Learned(claims=readings), f"readings/{content_id(readings)}")
    found = {}
    for option in filter(words, options):
        literal = Literal(_RULED_OUT, (_name(option),))
        if knowledge.knows_of(literal):
            asked = f"Is {option} ruled out?"
            await knowledge.formaliser.formalise_around(asked, model, USER, translations)
            answer = await knowledge.reasoner.solve(asked, Query((literal,)), USER, counts)
            found[option] = await Doubts(answer, history, USER).weighed(knowledge.reasoner)
    return {option: answer for option, answer in found.items() if answer.verdict == "true"}


def _readings(required: Sequence[Requirement], history: ClaimLog) -> Iterator[Claim]:
    """Each requirement and each figure that answers it, in the words of kb/options.lp."""

    def formal(claim: Claim, *literals: Literal) -> Claim:
        logic = str(Statement(literals))
        changes = {"id": content_id(claim.id, logic), "logic": (logic,), "premises": (claim.id,)}
        return history.as_made(claim.id).model_copy(update=changes | {"internal": True})

    for stated, (op, bound, _), found in required:
        name = f"requirement_{history.place(stated.id)}"
        if found:
            kind = Literal(f"required_{BOUNDS[op]}", (name,))
            yield formal(stated, kind, _amount("required_figure", name, bound))
        for claim, option, figure in found:
            own = f"figure_{history.place(claim.id)}"
            on = Literal("figure_on", (own, _name(option), name))
            yield formal(claim, on, _amount("option_figure", own, figure))


def _name(option: str) -> str:
    return "_".join(words(option))


def _amount(predicate: str, name: str, figure: Figure) -> Literal:
    return Literal(predicate, (name,), comparison=Comparison("=", figure.value, figure.unit))
