"""The typed logic and its one-line notation.

task(login_page) & assigned_to(login_page, alice)
task(X) & assigned_to(X, alice) -> completed(X)
seats(X) > 50 -> not small(X)
"""

import re
from dataclasses import dataclass
from decimal import Decimal

from synergy.errors import LogicError

MAX_LITERALS = 12

_LITERAL = re.compile(
    r"""\s*(?P<negated>not\s+)?(?P<predicate>\w+)\(\s*(?P<args>\w+(?:\s*,\s*\w+){0,2})\s*\)
    (?:\s*(?P<op>[<>]=?|=)\s*(?P<number>-?[0-9]+(?:\.[0-9]+)?)\s*(?P<unit>[%$€£]|[a-z]+)?)?\s*""",
    re.VERBOSE,
)
_FILLER = frozenset({"the", "a", "an", "is", "are", "be"})
_COMPARISONS = {
    "=": "is",
    ">": "is above",
    ">=": "is at least",
    "<": "is below",
    "<=": "is at most",
}


def is_variable(term: str) -> bool:
    return re.fullmatch("[A-Z]", term) is not None


def key(name: str) -> str:
    """The form in which names meet, so that "the_sensor" is "Sensors" and "needs" is "need"."""
    if is_variable(name):
        return name
    first, *rest = name.lower().split("_")
    parts = rest if first in _FILLER and rest else [first, *rest]
    return "_".join(map(_singular, parts))


def _singular(word: str) -> str:
    if word == "has":
        return "have"
    if len(word) < 4 or word.endswith(("ss", "us", "is")):
        return word
    return re.sub(r"ies$", "y", re.sub(r"(?<=ss|sh|ch)es$|(?<=x)es$|(?<!ie)s$", "", word))


@dataclass(frozen=True)
class Comparison:
    op: str
    number: Decimal
    unit: str = ""

    @property
    def quantity(self) -> str:
        return f"{self.number:f}{self.unit}"


@dataclass(frozen=True)
class Literal:
    predicate: str
    args: tuple[str, ...]
    negated: bool = False
    comparison: Comparison | None = None

    def __str__(self) -> str:
        text = f"{'not ' * self.negated}{self.predicate}({', '.join(self.args)})"
        return (
            f"{text} {self.comparison.op} {self.comparison.quantity}" if self.comparison else text
        )

    @property
    def variables(self) -> set[str]:
        return set(filter(is_variable, self.args))

    def in_words(self) -> str:
        subject, *objects = (arg.replace("_", " ") for arg in self.args)
        predicate = self.predicate.replace("_", " ")
        if self.comparison:
            relation = _COMPARISONS[self.comparison.op]
            return f"the {predicate} of {subject} {relation} {self.comparison.quantity}"
        verb = re.match(r"(is|are|has|have|can|may|must|will)\b|\w+[^su]s\b", predicate)
        if verb or (objects and " " not in predicate):
            text = " ".join([subject, predicate, *objects])
            return f"it is not the case that {text}" if self.negated else text
        return " ".join([subject, "is not" if self.negated else "is", predicate, *objects])


@dataclass(frozen=True)
class Statement:
    """Facts if there are no conditions, else a rule. `not` means known to be false."""

    conclusions: tuple[Literal, ...]
    conditions: tuple[Literal, ...] = ()

    def __str__(self) -> str:
        sides = filter(None, (self.conditions, self.conclusions))
        return " -> ".join(" & ".join(map(str, side)) for side in sides)

    @property
    def literals(self) -> tuple[Literal, ...]:
        return self.conditions + self.conclusions


def parse_statement(text: str) -> Statement:
    before, arrow, after = text.rpartition("->")
    if arrow and (name := re.search(r"[(,]\s*([A-Z]\w+)", before)) and name[1] in after:
        raise LogicError(f"Write {name[1]} as one capital letter for a variable, or in lower case.")
    statement = Statement(_literals(after), _literals(before) if arrow else ())
    bound = {name for literal in statement.conditions for name in literal.variables}
    for literal in statement.conclusions:
        if loose := literal.variables - bound:
            raise LogicError(f"{min(loose)} must be a name, or appear before '->'.")
        if literal.comparison and literal.comparison.op != "=":
            raise LogicError("A fact can only give a value, with '='.")
        if literal in statement.conditions:
            raise LogicError(f"{literal} stands on both sides of '->'.")
    return statement


def parse_query(text: str) -> tuple[Literal, ...]:
    """Literals that must all hold. A variable asks who or which."""
    literals = _literals(text)
    if len({name for literal in literals for name in literal.variables}) > 1:
        raise LogicError("A question can have one variable at most.")
    return literals


def _literals(text: str) -> tuple[Literal, ...]:
    found = []
    text = re.sub(r"(?<=\d),(?=\d{3}\b(?![^(]*\)))", "", text)
    for part in re.sub(r"([$€£])([0-9]+(?:\.[0-9]+)?)", r"\2\1", text).split("&"):
        match = _LITERAL.fullmatch(part)
        if not match:
            raise LogicError(
                f"{part.strip()[:80]!r} is not of the form property(thing). Join with & and ->."
            )
        if match["op"] and match["negated"]:
            raise LogicError("Use the opposite comparison in place of 'not'.")
        found.append(
            Literal(
                predicate=match["predicate"].lower(),
                args=tuple(
                    a if is_variable(a) else a.lower() for a in re.findall(r"\w+", match["args"])
                ),
                negated=bool(match["negated"]),
                comparison=Comparison(match["op"], Decimal(match["number"]), match["unit"] or "")
                if match["op"]
                else None,
            )
        )
    if len(found) > MAX_LITERALS:
        raise LogicError(f"A statement can join {MAX_LITERALS} parts at most.")
    return tuple(dict.fromkeys(found))
