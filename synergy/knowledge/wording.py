"""Verdicts and proofs in plain words. Code writes them, so nothing can be added on the way."""

import re
import typing
from collections.abc import Sequence

from synergy.logic.phrases import Phrases
from synergy.logic.plain_words import measure_in_words
from synergy.logic.programs import PREFIX
from synergy.logic.proof import Outcome
from synergy.logic.statements import Literal, Query
from synergy.records import USER, Answer, Claim, ProofStep

_SPOKEN_STEPS = 40
_BY_NAME = Phrases()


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
    in_words: Phrases = _BY_NAME,
) -> Answer:
    programs = (line for claim in claims for line in claim.logic if claim.internal and ":-" in line)
    spell = _Spelling([question, *(claim.text for claim in claims), *programs])
    steps = _proof(outcome, claims, spell, in_words)
    names, disputed = (
        [spell(n) for n in found] for found in (outcome.names, outcome.disputed_names)
    )
    wanted = [f"whether {spell(in_words(literal))}" for literal in lacking]
    if outcome.verdict == "unknown":
        joint = " and " if query.joint == "&" else " or "
        asked = f"whether {spell(joint.join(map(in_words, query.literals)))}"
        if query.wants == "value":
            wanted = [asked := spell(measure_in_words(query.literals[0]))]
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
    return spell(
        measure_in_words(literal) if literal.comparison else f"whether {_BY_NAME(literal)}"
    )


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


def _proof(
    outcome: Outcome, claims: Sequence[Claim], spell: _Spelling, in_words: Phrases
) -> tuple[ProofStep, ...]:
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
