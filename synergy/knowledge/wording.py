"""Verdicts and proofs in plain words. Code writes them, so nothing can be added on the way."""

import re
from collections.abc import Sequence

from synergy.logic.notation import Literal, Statement
from synergy.logic.proof import Outcome
from synergy.records import USER, Claim, ProofStep, Verdict


def premise(claim: Claim) -> ProofStep:
    logic = "; ".join(claim.logic)
    return ProofStep(text=claim.text, logic=logic, claim=claim.id, by=claim.by, status=claim.status)


def proof(outcome: Outcome, stated: Sequence[tuple[Claim, Statement]]) -> tuple[ProofStep, ...]:
    steps: list[ProofStep] = []
    position: dict[Literal, int] = {}
    originals = " ".join(claim.text for claim, _ in stated)
    for step in outcome.steps:
        quoted_claim = premise(stated[step.statement][0])
        if quoted_claim not in steps:
            steps.append(quoted_claim)
        position[step.literal] = steps.index(quoted_claim)
        if step.premises:
            uses = sorted({position[step.literal], *(position[p] for p in step.premises)})
            text = _recased(step.literal.in_words(), originals)
            steps.append(
                ProofStep(text=f"So {text}.", logic=str(step.literal), premises=tuple(uses))
            )
            position[step.literal] = len(steps) - 1
    return tuple(steps)


def quoted(steps: Sequence[ProofStep]) -> str:
    return " ".join(
        step.text if step.by in (USER, None) else f"{step.text} ({step.by}, {step.status})"
        for step in steps
    )


def verdict(
    value: Verdict,
    query: Sequence[Literal],
    names: Sequence[str],
    steps: Sequence[ProofStep],
    question: str,
) -> str:
    originals = " ".join([question, *(step.text for step in steps)])
    if value == "unknown":
        asked = " and ".join(literal.in_words() for literal in query)
        asked = re.sub(r"\b[A-Z]\b", "anything", asked)
        return f"Unknown. Nothing known shows whether {_recased(asked, originals)}."
    head = {"true": "Yes.", "false": "No.", "conflict": "The claims contradict each other."}[value]
    if names and value == "true":
        head = _recased(", ".join(names).replace("_", " "), originals) + "."
    return f"{head} {quoted(steps)}"


def _recased(text: str, originals: str) -> str:
    """Give names their capitals back. A word that is ever written in lower case is no name."""
    spellings = set(re.findall(r"\w+", originals))
    names = {word.lower(): word for word in sorted(spellings) if word.lower() not in spellings}
    return re.sub(
        r"\w+", lambda m: m[0] if m[0] in ("is", "the", "it") else names.get(m[0], m[0]), text
    )
