"""Questions put to the entailment encoder. Each threshold is in log odds.

Asked only whether a source entails a claim, it passes one that drops a condition or joins two
facts into a cause. So it is asked about those too. docs/evaluation.md says how well that works.
"""

from synergy.models.entailer import entailment
from synergy.text.words import words

SAYS = 1.4
_NARROWER = -3.0
_DENIES = 2.0
_PLAINLY = 2.5
# A claim with one condition hides that its source has a second.
_SECOND_CONDITION, _CONDITIONAL = 1.8, -4.5
_ONE_PERSON = "This is about one particular person or event."
# The longer a claim, the more any source seems to narrow it.
_SHORT, _PER_WORD = 18, 0.7
_AN_EFFECT = 1.0
_MORE_CAUSAL = 2.5
_A_CAUSE = "This text says that one thing causes or affects another."


def is_narrower(source: str, claim: str, slack: float = 0) -> bool:
    """Whether what the source says beyond the claim is a condition on it, and no mere detail."""
    if entailment(claim, source) > 0:
        return False
    # A claim about all of them does not survive this, and one about a group is told as such.
    survives = entailment(f"{source} That is not so for the rest.", claim)
    of_a_group = f"For a specific group or case, {_within(claim)}"
    lead = entailment(source, of_a_group) - entailment(claim, of_a_group) - survives
    slack += _PER_WORD * max(len(words(claim)) - _SHORT, 0)
    if 0 <= _NARROWER + slack - lead < _SECOND_CONDITION:
        return entailment(claim, "This holds only if a condition is met.") > _CONDITIONAL
    # One person is no group that could be narrowed.
    return lead > _NARROWER + slack and entailment(claim, _ONE_PERSON) < _PLAINLY


def denies(source: str, claim: str) -> bool:
    return denial(source, claim) >= _DENIES


def denial(source: str, claim: str) -> float:
    return entailment(source, f"It is false that {_within(claim)}")


def adds_a_cause(source: str, claim: str) -> bool:
    """The claim speaks of a cause where the source has things that only go together."""
    causal = entailment(claim, _A_CAUSE)
    return causal > 0 and causal - entailment(source, _A_CAUSE) > _MORE_CAUSAL


def states_an_effect(claim: str) -> bool:
    return entailment(claim, "Something has an effect.") >= _AN_EFFECT


def _within(sentence: str) -> str:
    return sentence[:1].lower() + sentence[1:]
