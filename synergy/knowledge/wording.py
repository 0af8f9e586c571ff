"""Verdicts and proofs in plain words. Code writes them, so nothing can be added on the way."""

import re
import typing
from collections.abc import Sequence

from synergy.logic.english.degrees import SEQUENCE
from synergy.logic.names import PREPOSITIONS, ends_in_s, is_past, is_variable
from synergy.logic.programs import PREFIX
from synergy.logic.proof import Outcome
from synergy.logic.statements import OUTRANKS, RANKED, Literal, Query
from synergy.records import USER, Answer, Claim, ProofStep

_COMPARISONS = {
    "=": "is", "!=": "is not", ">": "is above", ">=": "is at least", "<": "is below",
    "<=": "is at most",
}  # fmt: skip
_SPOKEN_STEPS = 40


def premise(claim: Claim) -> ProofStep:
    logic = "; ".join(claim.logic).removeprefix(PREFIX)
    return ProofStep(text=claim.text, logic=logic, claim=claim.id, by=claim.by, status=claim.status)


def answer(
    question: str,
    query: Query,
    outcome: Outcome,
    claims: Sequence[Claim],
    lacking: Sequence[Literal],
    route: typing.Literal["graph", "solver"],
) -> Answer:
    programs = (line for claim in claims for line in claim.logic if claim.internal and ":-" in line)
    spell = _Spelling([question, *(claim.text for claim in claims), *programs])
    steps = _proof(outcome, claims, spell)
    names, disputed = (
        [spell(n) for n in found] for found in (outcome.names, outcome.disputed_names)
    )
    wanted = [f"whether {spell(in_words(literal))}" for literal in lacking]
    if outcome.verdict == "unknown":
        joint = " and " if query.joint == "&" else " or "
        asked = f"whether {spell(joint.join(map(in_words, query.literals)))}"
        if query.wants == "value":
            wanted = [asked := spell(_measure(query.literals[0]))]
        positive = [in_words(lit.opposite() if lit.negated else lit) for lit in query.literals]
        helps = [
            w for w, lit in zip(wanted, lacking, strict=False) if in_words(lit) not in positive
        ]
        head = f"Unknown. Nothing known shows {asked}."
        head += f" It would help to know {'; '.join(helps)}." if helps else ""
    elif outcome.verdict == "conflict":
        head = "The claims contradict each other."
    elif query.wants == "count":
        head = f"{len(names)} known: {', '.join(names)}."
    else:
        head = f"{', '.join(names)}." if names else "Yes." if outcome.verdict == "true" else "No."
    if names and disputed:
        head += f" In dispute: {', '.join(disputed)}."
    spoken = quoted(steps) if len(steps) <= _SPOKEN_STEPS else f"The proof has {len(steps)} steps."
    return Answer(
        question=question,
        answer=f"{head} {spoken}".strip(),
        verdict=outcome.verdict,
        route=route,
        logic=str(query),
        names=tuple(names),
        missing=tuple(wanted),
        proof=steps,
    )


def quoted(steps: Sequence[ProofStep]) -> str:
    return " ".join(
        step.text if step.by in (USER, None) else f"{step.text} ({step.by}, {step.status})"
        for step in steps
    )


def subject(literal: Literal | None, claims: Sequence[Claim]) -> str:
    """What a conflict is about."""
    spell = _Spelling([claim.text for claim in claims])
    if literal is None:
        return "a broken constraint"
    return spell(_measure(literal) if literal.comparison else f"whether {in_words(literal)}")


def in_words(literal: Literal) -> str:
    first, *others = ["anything" if is_variable(arg) else arg for arg in literal.args] or ["it"]
    verb, *rest = literal.predicate.split("_")
    no = " not" * literal.negated
    if compared := literal.comparison:
        return f"{_measure(literal)} {_COMPARISONS[compared.op]} {compared.quantity}"
    if literal.is_order and literal.predicate in (OUTRANKS, RANKED):
        scale = others[literal.predicate == OUTRANKS]
        where = "in order" if scale == SEQUENCE else f'on the scale "{scale}"'
        if literal.predicate == OUTRANKS:
            return f"{first} is{no} ahead of {others[0]} {where}"
        place = others[1].lstrip("-") + " from the end" * others[1].startswith("-")
        return f"{first} is{no} number {place} {where}"
    if others[1:] or not literal.args:
        return f"{literal.opposite() if literal.negated else literal} does{no} hold".replace(
            "does hold", "holds"
        )
    if verb in ("is", "are", "can", "may", "must", "will"):
        return " ".join([first, verb + no, *rest, *others]).replace("can not", "cannot")
    if not others and verb == "has" and rest:
        return " ".join([first, "does not have" if no else verb, *rest])
    if not others and ends_in_s(literal.predicate) and not ends_in_s(verb * bool(rest)):
        return " ".join([first, f"is{no} among the", verb, *rest])
    is_passive = literal.predicate.rpartition("_")[2] in PREPOSITIONS and not verb.endswith("s")
    if others and not (is_passive and re.search(r"(ed|en|t|d|le|er)$|^(in|on|at|from)$", verb)):
        text = " ".join([first, _agreeing(verb, first), *rest, *others])
        return f"it is not the case that {text}" if literal.negated else text
    return " ".join([first, f"is{no}", verb, *rest, *others])


def _agreeing(verb: str, subject: str) -> str:
    """A rule about customers says "get", and one customer gets."""
    if verb in PREPOSITIONS or verb.endswith("ing"):
        return f"is {verb}"
    if ends_in_s(verb) or is_past(verb) or subject in ("we", "you") or not verb.isalpha():
        return verb
    return (
        "has"
        if verb == "have"
        else re.sub(r"(?<=[^aeiou])y$", "ie", verb)
        + ("es" if verb.endswith(("s", "sh", "ch", "x", "o")) else "s")
    )


def _measure(literal: Literal) -> str:
    names = " and ".join("anything" if is_variable(arg) else arg for arg in literal.args)
    return f'the figure "{literal.predicate}" for {names}'


class _Spelling:
    """Gives names their capitals back. A word that is ever written in lower case is no name."""

    def __init__(self, originals: Sequence[str]) -> None:
        seen = set(re.findall(r"[^\W_]+", " ".join(originals)))
        self._names = {word.lower(): word for word in sorted(seen) if word.lower() not in seen}

    def __call__(self, text: str) -> str:
        own = ("is", "the", "it", "not", "for", "on", "anything", "can", "must", "a")
        return re.sub(
            r"among the [^\W_]+|[^\W_]+",
            lambda match: match[0] if match[0] in own else self._names.get(match[0], match[0]),
            text if "(" in text else text.replace("_", " "),
        )


def _proof(outcome: Outcome, claims: Sequence[Claim], spell: _Spelling) -> tuple[ProofStep, ...]:
    steps: list[ProofStep] = []
    quoted_at: dict[int, int] = {}
    places: list[int] = []
    for step in outcome.steps:
        origins = [origin for origin in step.origins if origin < len(claims)]
        for origin in (origin for origin in origins if origin not in quoted_at):
            quoted_at[origin] = len(steps)
            steps.append(premise(claims[origin]))
        if step.stated and origins:
            places.append(quoted_at[origins[0]])
            continue
        said = " or ".join(map(in_words, step.literals)) or "these cannot all hold"
        unproved = " or that ".join(map(in_words, step.absent))
        lead = f"Nothing shows that {unproved}, so" if unproved else "So"
        lead = "By its name," if step.stated else lead
        uses = {*(quoted_at[origin] for origin in origins), *(places[n] for n in step.uses)}
        places.append(len(steps))
        steps.append(
            ProofStep(
                text=spell(f"{lead} {said}."),
                logic=" | ".join(map(str, step.literals)) or "false",
                premises=tuple(sorted(uses)),
            )
        )
    return tuple(steps)
