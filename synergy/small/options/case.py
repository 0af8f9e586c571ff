"""A choice among options as code works it out, and the words for it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from synergy.desk import Desk
from synergy.records import Source
from synergy.small.options.obstacles import grounds_against
from synergy.small.options.ranking import UNNAMED, Ranking, Score, rank
from synergy.small.options.remarks import Evidence, Remark, gather
from synergy.tables.results import figure
from synergy.team.boss.barring import speaker
from synergy.text.sentences import paragraph, sentences


class Line(NamedTuple):
    text: str
    sources: Sequence[Source] = ()


@dataclass(frozen=True)
class Case:
    barred: Mapping[str, Sequence[Remark]]
    """Each option that is ruled out, with the words that do so."""
    ranking: Ranking | None
    names: Mapping[str, str]

    def left(self, offered: Sequence[str]) -> list[str]:
        """Best first, if there is a ranking. If all are barred, none is."""
        order = self.ranking.best_first() if self.ranking else offered
        return [o for o in order if o in offered and o not in self.barred] or list(offered)

    def choice(self, offered: Sequence[str]) -> str | None:
        """None if the figures do not settle it."""
        best, *rest = self.left(offered)
        if not self.ranking or best in self.barred or best not in self.ranking.scores:
            return None
        scores = self.ranking.scores
        return None if rest and scores[best].value == scores[rest[0]].value else best

    def lead(self, option: str, offered: Sequence[str]) -> list[Line]:
        assert self.ranking
        ranking, (_, *rest) = self.ranking, self.left(offered)
        score, way = ranking.scores[option], "lowest" if ranking.is_lower_better else "highest"
        among = " of the options that are left" * (len(rest) + 1 < len(ranking.scores))
        text = f"{self.names[option]} has the {way} {ranking.measure}{among}: {_amount(score)}"
        text += "".join(
            f", against {_amount(ranking.scores[o])} for {self.names[o]}" for o in rest[:1]
        )
        cited = (s for own in (option, *rest[:1]) for s in _sources(ranking.scores[own]))
        goal = Line(_quoted(ranking.goal.source, [ranking.goal.text]), [ranking.goal.source])
        return [*[goal] * (ranking.measure == UNNAMED), Line(f"{text}.", [*goal.sources, *cited])]

    def figure_of(self, option: str) -> Line:
        assert self.ranking
        score = self.ranking.scores[option]
        parts = [p.amount.written + f" × {times:g}" * (times != 1) for p, times in score.parts]
        working = f" ({' + '.join(parts)})" * (parts != [score.parts[0][0].amount.written])
        text = f"For {self.names[option]}, the {self.ranking.measure} is {_amount(score)}{working}."
        if option in self.barred:
            text = f"{text[:-1]}, but it is ruled out."
        return Line(text, _sources(score))

    def figures(self) -> list[Line]:
        order = self.ranking.best_first() if self.ranking else []
        return [*map(self.figure_of, sorted(order, key=self.barred.__contains__))]

    def bar_on(self, option: str) -> list[Line]:
        by_source = groupby(self.barred.get(option, ()), lambda remark: remark.source)
        quoted = [
            Line(_quoted(source, [r.text for r in own]), [source]) for source, own in by_source
        ]
        cited = [source for line in quoted for source in line.sources]
        return [Line(f"{self.names[option]} is ruled out.", cited), *quoted] if quoted else []

    def warnings(self) -> list[Line]:
        """What is ruled out, and what was corrected."""
        found = [line for option in self.barred for line in self.bar_on(option)]
        for option, score in self.ranking.scores.items() if self.ranking else ():
            for new, old in ((part.amount, part.replaced) for part, _ in score.parts):
                if old:
                    per = {"month": " a month", "year": " a year"}.get(new.basis or "", "")
                    text = (
                        f"The figure for {self.names[option]} was corrected from {old.written} to "
                    )
                    cited = [old.remark.source, new.remark.source]
                    found.append(Line(f"{text}{new.written}{per}.", cited))
        return found

    def steps(self, option: str) -> list[Line]:
        found = [Line(f"Confirm the figures for {self.names[option]} before you commit to it.")]
        order = self.ranking.best_first() if self.ranking else [option]
        ahead = order[: order.index(option)]
        return found + [
            Line(f"If what bars {self.names[own]} is lifted, decide again.") for own in ahead[:1]
        ]


async def work_out(desk: Desk) -> Case:
    """Empty where the scenario's options stand for verdicts, and so name no things."""
    decision = desk.history.scenario.decision
    if decision.verdicts or not desk.history.scenario.decides or desk.history.study.design:
        return Case({}, None, {})
    return from_evidence(
        list(decision.options), await gather({o: o for o in decision.options}, desk)
    )


def from_evidence(options: Sequence[str], evidence: Evidence) -> Case:
    barred = {o: grounds for o in options if (grounds := grounds_against(o, evidence))}
    return Case(barred, rank(options, list(barred), evidence), evidence.names)


def worded(lines: Sequence[Line], desk: Desk) -> str:
    """Each sentence with the ids of its sources, as any member would cite them."""
    desk.consult({source.id: source for line in lines for source in line.sources}.values())
    said = [(sentence, line.sources) for line in lines for sentence in sentences(line.text)]
    desk.vouch(sentence for sentence, sources in said if sources)
    tagged = ((s, ", ".join(dict.fromkeys(source.label for source in own))) for s, own in said)
    return paragraph(f"{s[:-1]} [{tags}]." if tags else s for s, tags in tagged)


def _quoted(source: Source, said: Sequence[str]) -> str:
    return " ".join(f"{speaker(source)}: “{text.rstrip('.')}”." for text in said)


def _amount(score: Score) -> str:
    return figure(
        score.value, next((p.amount.unit for p, _ in score.parts if p.amount.unit), ""), 2
    )


def _sources(score: Score) -> list[Source]:
    return [part.amount.remark.source for part, _ in score.parts]
