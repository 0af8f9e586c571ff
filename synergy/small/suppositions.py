"""Suppositions read by the encoder. One counts only if it says a known change, and no more."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

from synergy.citations.meaning import SAYS
from synergy.decisions.measuring import measurements
from synergy.decisions.supposing.reading import OVERALL, Change, Item, SuppositionReader
from synergy.models.embedder import similarity
from synergy.models.entailer import entailment
from synergy.models.gateway import Gateway
from synergy.records import SUPPOSITION, Claim, Source
from synergy.text.figures import Figure, bound_on, figures, with_shares
from synergy.text.words import is_negated, words

T = TypeVar("T")

_MOST_READ = 24
_LEAD = 1.0
"""In log odds, over the next reading."""
_STILL = -2.0
"""A "still" or a "now" keeps a question from following from its plain form."""
_NEAR = 0.7
_OVERALL = (
    OVERALL,
    "What is the recommendation?",
    "What should we do?",
    "What would change?",
    "Which hypotheses are validated?",
)


class EncoderSuppositionReader(SuppositionReader):
    async def changes(self, said: Claim, items: Sequence[Item], model: Gateway) -> list[Change]:
        source, text = Source.of("fact", SUPPOSITION, said.text), with_shares(said.text)
        found = [
            Change(item, one.figure)
            for item in items
            for one in (measurements(item.target, [source]) if item.target else ())
        ]
        named = {f.text for i in items if i.arm for f in figures(f"{i.label} {i.called}")}
        stated = [figure for figure in figures(text) if figure.text not in named]
        read = [change.figure for change in found if change.figure]
        units = {figure.unit for figure in read}
        if any(f.unit in units or f.unit for f in stated if not any(map(f.equals, read))):
            found = []
        if stated[1:] or any(bound_on(figure, text) for figure in stated):
            return found
        figure = stated[0] if stated else None
        worded = {Change(item, figure): _wordings(item, figure, items) for item in items}
        return found + _meant(text, worded)

    async def question(self, asked: str, known: Sequence[str], model: Gateway) -> str | None:
        """A doubt gives the overall question, whose answer has no yes or no to get wrong."""
        near = {other: similarity(asked, other) for other in (*_OVERALL, *known)}
        names = {word for word in words(asked) if any(map(str.isdigit, word))}
        fitting = [q for q in near if names == {w for w in words(q) if any(map(str.isdigit, w))}]
        for other in sorted(fitting, key=lambda other: -near[other])[:2]:
            is_same = entailment(asked, other) > SAYS and entailment(other, asked) > _STILL
            if is_same and near[other] > 0.5 and not is_negated(asked):
                return OVERALL if other in _OVERALL else other
        return OVERALL if (names and fitting) or max(near.values()) > _NEAR else None


def _wordings(item: Item, figure: Figure | None, items: Sequence[Item]) -> list[str]:
    alike = [i for i in items if i.kind == item.kind and i.role != "control"]
    label, arms = item.label.replace("_", " "), [item.called]
    is_alone = len({i.arm for i in alike}) == 1
    arms += ["the control"] if item.role == "control" else ["the treatment"] * is_alone
    if figure:
        forms = (
            "With {0}, {1} is {2}.",
            "The {1} rate of the {0} arm is {2}.",
            "{2} of users in the {0} arm {1}.",
            "{0} has a {1} of {2}.",
        )
        worded = (form.format(arm, label, figure.text) for form in forms for arm in arms)
        return [text.replace("the the ", "the ") for text in worded] * (item.kind == "level")
    if item.kind == "sound":
        return [f"The {label} was fine.", f"There was no problem with the {label}."]
    names = [label] + ["The guardrail"] * ([i for i in alike if i.role == "guardrail"] == [item])
    ends = [f" with {item.called}", *[""] * is_alone]
    ways = ("was not harmed", "did not get worse")
    return [f"{n} {way}{end}." for n in names for way in ways for end in ends] * (
        item.kind == "harmless"
    )


def _meant(text: str, worded: Mapping[T, Sequence[str]]) -> list[T]:
    """The one reading that the text says, and that says the text."""
    pairs = [(reading, other) for reading, others in worded.items() for other in others]
    scores: dict[T, float] = {}
    for reading, other in sorted(pairs, key=lambda pair: -similarity(text, pair[1]))[:_MOST_READ]:
        if (score := entailment(text, other)) > SAYS:
            scores[reading] = max(scores.get(reading, 0), min(score, entailment(other, text)))
    best, second, *_ = [*sorted(scores.values(), reverse=True), 0, 0]
    return [r for r in scores if scores[r] == best and best > max(SAYS, second + _LEAD)]
