"""Questions on a product's policy, whose answer lies a set number of rules deep.

Every policy has one chain of rules to "yes" and an equally long one to "no", and states a fact
that could start each. So the rules alone never give the answer away.
"""

import random
from dataclasses import dataclass

from synergy.comparison.tasks import Item, Task
from synergy.errors import InputError

DEPTH = 3
MAX_DEPTH = 8

_CUSTOMERS = "Acme Borealis Corvid Dunmore Everly Fenwick Garnet Halden Isling Juniper".split()
_STATES = """verified prepaid audited certified insured sponsored registered escalated prioritised
    invoiced migrated onboarded reviewed flagged licensed discounted featured monitored""".split()
_GOALS = ["refundable", "renewable", "transferable", "billable", "upgradable"]
_MEASURES = ["seats", "projects", "devices", "integrations", "workspaces"]
_WORDINGS = [
    "If an account {when}, then it {then}.",
    "Every account that {when} {then}.",
    "Any account that {when} {then}.",
    "An account {then} if it {when}.",
]


@dataclass(frozen=True)
class _Rule:
    when: str
    then: str


def generate(count: int, seed: int, depth: int) -> list[Item]:
    if not 1 <= depth <= MAX_DEPTH:
        raise InputError(f"The depth must be from 1 to {MAX_DEPTH}.")
    return [_item(f"policy-{seed}-{depth}-{n + 1}", depth) for n in range(count)]


def _item(id: str, depth: int) -> Item:
    chance = random.Random(id)
    customer, other = chance.sample(_CUSTOMERS, 2)
    goal, states = chance.choice(_GOALS), chance.sample(_STATES, 2 * depth)
    ends = {"Yes": f"is {goal}", "No": f"is not {goal}"}
    started = chance.choice([*ends, None])
    facts = [f"{name} is an account." for name in (customer, other)]
    rules: list[_Rule] = []
    holds: set[str] = set()
    for (side, end), measure in zip(ends.items(), chance.sample(_MEASURES, 2), strict=True):
        chain = [*(f"is {states.pop()}" for _ in range(depth)), end]
        if chance.random() < 0.5:
            bound = chance.randrange(20, 200, 10)
            amount = bound + chance.randint(1, 15) * (1 if side == started else -1)
            chain[0] = f"has more than {bound} {measure}"
            facts.append(f"{customer} has {amount} {measure}.")
            holds |= {chain[0]} if amount > bound else set()
        else:
            subject = customer if side == started else other
            facts.append(f"{subject} {chain[0]}.")
            holds |= {chain[0]} if subject == customer else set()
        rules += map(_Rule, chain, chain[1:])
    while follows := {rule.then for rule in rules if rule.when in holds} - holds:
        holds |= follows
    lines = [chance.choice(_WORDINGS).format(when=rule.when, then=rule.then) for rule in rules]
    chance.shuffle(lines)
    chance.shuffle(facts)
    task = Task(
        context=" ".join([*lines, *facts]),
        question=f"Is {customer} {goal}? Answer Unknown if the policy does not settle it.",
        options=(*ends, "Unknown"),
    )
    return Item(id, task, next((side for side, end in ends.items() if end in holds), "Unknown"))
