"""Options ruled out by kb/options.lp or by the user's own rules, on sourced claims only."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from synergy.journal.events import Learned
from synergy.journal.history import History
from synergy.knowledge.measurements import BOUNDS, threshold_of
from synergy.knowledge.questions import Knowledge
from synergy.knowledge.rule_files import load_library
from synergy.logic.statements import OPPOSITE_OPS, Comparison, Literal, Query, Statement
from synergy.models.gateway import Gateway
from synergy.records import USER, Answer, Claim, content_id
from synergy.small.grammar.tokens import comparison_in
from synergy.text.figures import Figure, figures, topic
from synergy.text.words import has_phrase, is_negated, terms, words

LIBRARY = "options.lp"

_RULED_OUT = "ruled_out"
_FORBIDS = re.compile(r"\b(must not|mustn['’]t|must never|may not|cannot|can['’]t)\b", re.I)
# "Passengers have to wait an hour" and "It requires an hour" may be complaints.
_REQUIRES = re.compile(r"\b(must|we (require|need)|it (needs|has) to)\b", re.I)
_NOT_NOW = frozenset("used was were had did will would could might may should if when".split())
_QUALIFIED = re.compile(r"\b(if|unless|except|either|when|or(?! (more|less|fewer)))\b", re.I)
_ANY_OPTION = terms("option choice chosen choose pick")


@dataclass(frozen=True)
class _Requirement:
    claim: Claim
    op: str
    bound: Figure
    measure: frozenset[str]


async def ruled_out(
    question: str,
    options: Sequence[str],
    history: History,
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
    if readings := tuple(_readings(question, options, list(standing.values())[::-1], history)):
        load_library(LIBRARY, history, knowledge.sandbox)
        history.record(Learned(claims=readings), f"readings/{content_id(readings)}")
    found = {}
    for option in filter(words, options):
        literal = Literal(_RULED_OUT, (_name(option),))
        if knowledge.knows_of(literal):
            asked = f"Is {option} ruled out?"
            await knowledge.formaliser.formalise_around(asked, model, USER, translations)
            found[option] = await knowledge.reasoner.solve(asked, Query((literal,)), USER, counts)
    return {option: answer for option, answer in found.items() if answer.verdict == "true"}


def _readings(
    question: str, options: Sequence[str], claims: Sequence[Claim], history: History
) -> Iterator[Claim]:
    """Each requirement and each figure that answers it, in the words of kb/options.lp."""

    def formal(claim: Claim, *literals: Literal) -> Claim:
        logic = str(Statement(literals))
        changes = {"id": content_id(claim.id, logic), "logic": (logic,), "premises": (claim.id,)}
        return history.as_made(claim.id).model_copy(update=changes | {"internal": True})

    general = [claim for claim in claims if not _named(claim.text, options)]
    for requirement in filter(None, (_requirement(claim, question) for claim in general)):
        name = f"requirement_{history.place(requirement.claim.id)}"
        found = list(_figures(requirement, question, options, claims))
        if found:
            yield formal(
                requirement.claim,
                Literal(f"required_{BOUNDS[requirement.op]}", (name,)),
                _amount("required_figure", name, requirement.bound),
            )
        for claim, option, figure in found:
            own = f"figure_{history.place(claim.id)}"
            on = Literal("figure_on", (own, _name(option), name))
            yield formal(claim, on, _amount("option_figure", own, figure))


def _requirement(claim: Claim, question: str) -> _Requirement | None:
    """A sentence that sets one bound for every option, with no condition."""
    text, forbids = _FORBIDS.subn("must", claim.text)
    if not _REQUIRES.search(text) or _QUALIFIED.search(text):
        return None
    (op, bare), bound = comparison_in(text), threshold_of(text)
    if op not in BOUNDS or not bound or is_negated(bare) or len(figures(text)) > 1:
        return None
    measure = topic(_REQUIRES.sub(" ", bare)) - terms(question) - _ANY_OPTION
    return _Requirement(claim, OPPOSITE_OPS[op] if forbids else op, bound, measure)


def _figures(
    requirement: _Requirement, question: str, options: Sequence[str], claims: Sequence[Claim]
) -> Iterator[tuple[Claim, str, Figure]]:
    """As with hypotheses, a paraphrase is missed on purpose: it must not cost a good option."""
    measure, bound = requirement.measure, requirement.bound
    for claim in claims if measure else ():
        text, named = claim.text, _named(claim.text, options)
        if len(named) != 1 or is_negated(text) or comparison_in(text)[0]:
            continue
        if _NOT_NOW.intersection(words(text)) - set(words(requirement.claim.text)):
            continue
        allowed = terms(requirement.claim.text) | terms(named[0]) | terms(question)
        found = figures(re.sub(re.escape(named[0]), "", text, flags=re.I))
        # Any other word or figure may be a condition, a date or another measure.
        if len(found) == 1 and found[0].unit == bound.unit and measure <= topic(text) <= allowed:
            yield claim, named[0], found[0]


def _named(text: str, options: Sequence[str]) -> list[str]:
    named = [option for option in options if terms(option) and has_phrase(text, option)]
    return [a for a in named if not any(a != b and has_phrase(b, a) for b in named)]


def _name(option: str) -> str:
    return "_".join(words(option))


def _amount(predicate: str, name: str, figure: Figure) -> Literal:
    return Literal(predicate, (name,), comparison=Comparison("=", figure.value, figure.unit))
