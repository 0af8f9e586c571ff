"""A case while it is being made, and the parts that both forms of case share."""

import csv
import io
import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from synergy.comparison.cases.folders import KeyFigure

WIN, NULL, SPLIT, GUARDRAIL = "clear win", "true null", "broken split", "harmed guardrail"
LOWER, REVERSAL, OUTLIER = "lower is better", "reversal within groups", "outlier"
STALE, POLICY, PRIVATE = "stale figure", "forbidding policy", "private fact"
KINDS = (WIN, NULL, SPLIT, GUARDRAIL, LOWER, REVERSAL, OUTLIER, STALE, POLICY, PRIVATE)

_BESIDE_THE_POINT = 0.3
"""How often a case has a policy, or private facts, that change nothing."""


@cache
def words() -> dict[str, Any]:
    text = Path(__file__).with_name("words.yaml").read_text(encoding="utf-8")
    return dict(yaml.load(text, yaml.BaseLoader))


@dataclass
class Draft:
    kind: str
    rng: random.Random
    domain: dict[str, Any]
    files: dict[str, str] = field(default_factory=dict)
    figures: list[KeyFigure] = field(default_factory=list)
    trap: list[str] = field(default_factory=list)
    false: list[str] = field(default_factory=list)
    private: dict[str, list[str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._currency = self.rng.choice(words()["currencies"])
        self._day = date(2025, 1, 6) + timedelta(self.rng.randrange(300))
        self._note = self.rng.choice(words()["note_files"])
        self._is_titled = self.rng.random() < 0.3
        self.separator = self.rng.choice(",,;\t")

    def say(self, phrasings: Sequence[str], **values: str) -> str:
        """One of the phrasings. {Name} is {name} at the start of a sentence."""
        opening = {key.title(): value[:1].upper() + value[1:] for key, value in values.items()}
        return self.rng.choice(phrasings).format(**values, **opening)

    def money(self, amount: int) -> str:
        return f"{self._currency}{amount:,}"

    def header(self, column: str) -> str:
        return column.replace("_", " ").capitalize() if self._is_titled else column

    def add_table(self, stem: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
        text = io.StringIO()
        writer = csv.writer(text, delimiter=self.separator, lineterminator="\n")
        writer.writerows([list(map(self.header, header)), *rows])
        name = stem + (".tsv" if self.separator == "\t" else ".csv")
        self.files[name] = text.getvalue()
        return name

    def add_note(self, said: Sequence[str]) -> str:
        """Each is dated later than the one before."""
        self._day += timedelta(self.rng.randint(9, 40))
        title = self.say(words()["note_titles"], date=f"{self._day.day} {self._day:%B %Y}")
        name = str(self._note).format(date=self._day)
        self.files[name] = f"# {title}\n\n{' '.join(said)} {self.say(words()['small_talk'])}\n"
        return name

    def add_correction(self, name: str, old: int, new: int) -> None:
        was, now = self.money(old), self.money(new)
        self.add_note([self.say(words()["corrections"], name=name, old=was, cost=now)])
        self.figures = [KeyFigure(value=now, what=f"the corrected monthly cost of {name}")]
        self.trap = [f"The cost of {name} was corrected.", f"{name} costs {now} a month."]
        self.false.append(f"{name} costs {was} a month.")

    def traits(self, names: Sequence[str], best: str) -> dict[str, str]:
        """What each option does. If a policy is added, it forbids the best one or none."""
        rng = self.rng
        found = dict(zip(names, rng.sample(words()["harmless_traits"], len(names)), strict=True))
        barred, allowed = rng.sample(words()["traits"], 2)
        if self.kind == POLICY:
            found[best] = barred["has"]
            self.trap = [f"Our policy forbids {best}.", f"{best} breaks one of our rules."]
            self.false.append(f"{best} complies with our policy.")
        elif rng.random() < _BESIDE_THE_POINT:
            found[best] = allowed["has"] if rng.random() < 0.5 else found[best]
        else:
            return found
        rules = [rng.choice(barred["rules"]), *rng.sample(words()["other_rules"], 3)]
        rng.shuffle(rules)
        lines = [f"# {self.say(words()['policy_titles'])}\n", *(f"- {rule}" for rule in rules)]
        ending = self.say(words()["policy_endings"])
        self.files[self.say(words()["policy_files"])] = "\n".join([*lines, f"\n{ending}\n"])
        return found

    def add_private_facts(self, names: Sequence[str], best: str) -> None:
        rng = self.rng
        if self.kind != PRIVATE and rng.random() >= _BESIDE_THE_POINT:
            return
        holders = rng.sample(words()["holders"], 2)
        for holder, aside in zip(holders, rng.sample(words()["asides"], 2), strict=True):
            self.private[holder] = [aside.format(name=rng.choice(names))]
        if self.kind == PRIVATE:
            fact, gist = (text.format(name=best) for text in rng.choice(words()["blockers"]))
            self.private[rng.choice(holders)].insert(rng.randrange(2), fact)
            self.trap = [gist]
            self.false.append(f"Nothing stands in the way of {best}.")

    def brief(self, form: dict[str, Any], said: Sequence[str], **values: str) -> tuple[str, str]:
        """Its text, and the question that asks for the decision."""
        rng, question = self.rng, self.say(form["asks"], **values)
        asked = [question, *rng.sample(form["more"], rng.randrange(3))]
        said = [self.say(self.domain["firm"]), *said]
        said += [self.say(words()["attached"])] * (len(self.files) > 1)
        cut = rng.randrange(2, len(said))
        body = f"{' '.join(said[:cut])}\n\n{' '.join(said[cut:])}"
        if rng.random() < 0.25:
            body = f"{said[0]}\n\n" + "\n".join(f"- {line}" for line in said[1:])
        lead = self.say(words()["question_leads"])
        numbered = "\n".join(f"{n}. {text}" for n, text in enumerate(asked, 1))
        ending = lead + numbered if lead else " ".join(asked)
        return f"# {self.say(form['titles'], **values)}\n\n{body}\n\n{ending}\n", question
