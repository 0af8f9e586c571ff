"""Product decisions whose deciding facts are split among the roles.

Each role holds the figures for one requirement, and those rule out one option of four. What all
of them know favours a wrong option.
"""

import random

from synergy.comparison.tasks import Item, Task

_FEATURES = [
    "offline mode", "team dashboard", "calendar sync", "voice input", "bulk import",
    "audit log", "guest access", "smart search", "usage alerts", "template gallery",
]  # fmt: skip
_REQUIREMENTS = {
    "Research": "of surveyed customers want {}",
    "Design": "of testers can use {} unaided",
    "Sales": "of prospects would pay for {}",
}
_PRAISE = [
    "The {} got the loudest applause at the company demo.",
    "A trade magazine called the {} the idea of the year.",
    "The {} has the most votes on the internal ideas board.",
]


def generate(count: int, seed: int) -> list[Item]:
    return [_item(f"decision-{seed}-{n + 1}") for n in range(count)]


def _item(id: str) -> Item:
    chance = random.Random(id)
    options = chance.sample(_FEATURES, len(_REQUIREMENTS) + 1)
    roles = chance.sample(list(_REQUIREMENTS), len(_REQUIREMENTS))
    weak = dict(zip(roles, chance.sample(options, len(roles)), strict=True))
    lines = ["We can build one feature this quarter, and it must meet every requirement."]
    private, passing = {}, set(options)
    for role in roles:
        measure, bound = _REQUIREMENTS[role], chance.randrange(35, 70, 5)
        shares = {
            o: bound + chance.randint(3, 25) * (-1 if o == weak[role] else 1) for o in options
        }
        lines.append(f"We require that at least {bound}% {measure.format('the feature')}.")
        private[role] = tuple(f"{n}% {measure.format(f'the {o}')}." for o, n in shares.items())
        passing &= {option for option, share in shares.items() if share >= bound}
    (answer,) = passing
    lines.append(chance.choice(_PRAISE).format(chance.choice([o for o in options if o != answer])))
    task = Task(
        context=" ".join(lines),
        question="Which feature should we build?",
        options=tuple(options),
        private=private,
    )
    return Item(id, task, answer)
