"""What rules an option out: a plain statement, a rule that it breaks, or a limit that it passes.

The thresholds are in the entailer's log odds. eval/option_reading.py measures the result.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from synergy.models.embedder import similarity
from synergy.models.entailer import entailment
from synergy.small.options.amounts import MONTHS, Amount, amounts, standing
from synergy.small.options.remarks import NAME, Evidence, Remark

_STOPS = (
    f"We cannot use {NAME}.",
    f"There is a serious legal or business obstacle to {NAME}.",
    f"Choosing {NAME} would cause a serious problem.",
)
_AT_MOST = ("More than {} is not acceptable.", "We can spend at most {}.")
_AT_LEAST = ("Less than {} is not acceptable.",)
_A_RULE = ("Something is forbidden or required.", "This is a rule or a policy.")
_MOST_REMARKS = 12
_NEAREST_RULES = 3
# Cosine similarity under MiniLM.
_MAY_APPLY = 0.27
_SAME_MEASURE = 0.4


@dataclass(frozen=True)
class Limit:
    amount: Amount
    is_most: bool

    def is_on(self, other: Amount) -> bool:
        own = self.amount
        if own.unit and other.unit != own.unit and (other.unit or not other.remark.column):
            return False
        if self.is_most and own.is_money and other.is_money:
            return own.basis == other.basis or {own.basis, other.basis} == {*MONTHS}
        is_alike = own.unit == other.unit or not other.unit
        return is_alike and similarity(own.label, other.label) >= _SAME_MEASURE

    def is_passed_by(self, other: Amount) -> bool:
        limit, value = self.amount.value, other.value
        if self.amount.basis in MONTHS and other.basis in MONTHS:
            limit, value = limit * MONTHS[other.basis], value * MONTHS[self.amount.basis]
        return value > limit if self.is_most else value < limit


def grounds_against(option: str, evidence: Evidence) -> list[Remark]:
    """The words that rule it out, with the rule last. Empty if there are none."""
    said = [r for r in evidence.on(option) if r.neutral and not r.is_implied]
    said = sorted(said, key=lambda remark: remark.source.kind != "fact")[:_MOST_REMARKS]
    for remark in said:
        if _stops(remark):
            return [remark]
    rules = list(evidence.general)
    for limit in limits(evidence.general):
        own = [amount for amount in amounts(evidence.on(option)) if limit.is_on(amount)]
        if (last := standing(own)) and limit.is_passed_by(last.amount):
            return [*_with_its_opening(last.amount.remark, said), limit.amount.remark]
        if own:  # Code has compared the figures.
            rules = [rule for rule in rules if rule != limit.amount.remark]
    broken = {
        (remark, rule): _breaks(remark, rule)
        for remark in said
        for rule in _rules_near(remark, rules)
    }
    worst = max(broken, key=broken.__getitem__, default=None)
    return list(worst) if worst and broken[worst] > 0 else []


def _with_its_opening(remark: Remark, said: Sequence[Remark]) -> list[Remark]:
    """A sentence such as "It is now $900" needs the one that names the option."""
    opening = next((own for own in said if own.paragraph == remark.paragraph), remark)
    return list(dict.fromkeys([opening, remark])) if remark.paragraph else [remark]


def _stops(remark: Remark) -> bool:
    if entailment(remark.neutral, _STOPS[0]) < -7:
        return False
    odds = [entailment(remark.neutral, claim) for claim in _STOPS]
    return max(odds) + sum(odds) / 6 > -3


def _nearness(remark: Remark, rule: Remark) -> float:
    return similarity(rule.text, remark.neutral.replace(NAME, "It"))


def _rules_near(remark: Remark, general: Sequence[Remark]) -> list[Remark]:
    """But for one whose figure is in the remark's own unit: code compares those."""
    units = {amount.unit for amount in amounts([remark])} - {""}
    general = [rule for rule in general if all(a.unit not in units for a in amounts([rule]))]
    near = sorted(general, key=lambda rule: -_nearness(remark, rule))[: 2 * _NEAREST_RULES]
    rules = (r for r in near if _nearness(remark, r) >= _MAY_APPLY and _binding(r) > -4.5)
    return list(rules)[:_NEAREST_RULES]


def _binding(rule: Remark) -> float:
    return sum(entailment(rule.text, claim) for claim in _A_RULE)


def _breaks(remark: Remark, rule: Remark) -> float:
    """Above 0 if the rule is on the same matter, and the option goes against it."""
    plain, headed = f"{rule.text} {remark.neutral}", f"Policy: {rule.text} Fact: {remark.neutral}"
    against = (
        entailment(plain, f"{NAME} breaks the rule.")
        - entailment(plain, f"{NAME} meets the rule.")
        + entailment(headed, f"{NAME} violates the policy.")
        - entailment(headed, f"{NAME} complies with the policy.")
    )
    named = entailment(rule.text, f"It is not allowed that {remark.neutral.replace(NAME, 'it')}")
    votes = 0.5 * against + 0.3 * (named + _binding(rule)) + max(named, 0)
    return 12 * min(_nearness(remark, rule), 0.55) + votes - 2.5


def limits(general: Sequence[Remark]) -> Iterator[Limit]:
    for amount in amounts(general):
        most, least = (
            max(entailment(amount.remark.text, claim.format(amount.written)) for claim in claims)
            for claims in (_AT_MOST, _AT_LEAST)
        )
        if max(most, least) > 0 and abs(most - least) > 2:
            yield Limit(amount, most > least)
