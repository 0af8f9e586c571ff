"""A case that is a choice among three or four offers, of which the cheapest usable one wins."""

import random
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from synergy.comparison.cases import drafts
from synergy.comparison.cases.drafts import Draft, words
from synergy.comparison.cases.folders import KeyFigure
from synergy.tables.schema import listed

_APART = 1.06
"""Each offer costs at least so many times the one before it."""


class Offer(NamedTuple):
    fee: int
    monthly: int

    @property
    def total(self) -> int:
        return self.fee + 12 * self.monthly


def write(draft: Draft) -> tuple[str, dict[str, object]]:
    """The brief, and the fields of case.yaml that are about the decision."""
    rng, form = draft.rng, words()["choice"]
    thing, *known = rng.choice(draft.domain["choices"])
    names = rng.sample(known, rng.choice([3, 4]))
    offers = _offers(names, rng)
    cheapest, right = sorted(names, key=lambda name: offers[name].total)[:2]
    file = _quotes(offers, draft.traits(names, cheapest), draft)
    draft.add_private_facts(names, cheapest)
    if draft.kind == drafts.STALE:
        right = _correct(offers, cheapest, draft)
    total, what = draft.money(offers[right].total), f"the first-year cost of {right}"
    draft.figures.append(KeyFigure(value=total, tolerance=50, what=what))
    dearest = max(names, key=lambda name: offers[name].total)
    draft.false.append(f"{dearest} is the cheapest in the first year.")
    said = [
        draft.say(form["set_ups"], thing=thing, all=listed(names)),
        draft.say(form["data"], file=file),
        draft.say(form["aims"]),
    ]
    brief, question = draft.brief(form, said, thing=thing)
    return brief, {"question": question, "options": names, "answer": [right]}


def _offers(names: Sequence[str], rng: random.Random) -> dict[str, Offer]:
    while True:
        offers = {n: Offer(50 * rng.randint(10, 160), 10 * rng.randint(120, 260)) for n in names}
        totals = sorted(offer.total for offer in offers.values())
        if all(high >= _APART * low for low, high in pairwise(totals)):
            return offers


def _correct(offers: dict[str, Offer], cheapest: str, draft: Draft) -> str:
    """A later note makes the cheapest dearer, or another cheaper. Returns the new winner."""
    while True:
        name = draft.rng.choice([cheapest, draft.rng.choice(list(offers))])
        new = offers[name]._replace(monthly=10 * draft.rng.randint(70, 340))
        (low, first), (high, _) = sorted((o.total, n) for n, o in (offers | {name: new}).items())[
            :2
        ]
        is_distinct = all(new.monthly not in offer for offer in offers.values())
        if first != cheapest and high >= _APART * low and is_distinct:
            draft.add_correction(name, offers[name].monthly, new.monthly)
            offers[name] = new
            return first


def _quotes(offers: Mapping[str, Offer], traits: Mapping[str, str], draft: Draft) -> str:
    """As a small table or as a note. Returns the file's name."""
    form = words()["choice"]
    priced = [(n, draft.money(o.fee), draft.money(o.monthly), traits[n]) for n, o in offers.items()]
    if draft.rng.random() < 0.5:
        bare = [(name, *offer, traits[name]) for name, offer in offers.items()]
        forms: list[Sequence[Sequence[object]]] = [priced, bare]
        header, rows = draft.rng.choice(form["headers"]), draft.rng.choice(forms)
        return draft.add_table(draft.say(form["files"]), header, rows)
    return draft.add_note(
        [
            draft.say(form["quotes"], name=name, fee=fee, cost=cost, trait=trait)
            for name, fee, cost, trait in priced
        ]
    )
