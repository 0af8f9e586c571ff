"""Whether a translation says what its sentence says, and nothing else."""

import re
from collections.abc import Sequence

from synergy.errors import LogicError
from synergy.language.figures import figures
from synergy.language.words import NEGATIONS, content_words, stem, words
from synergy.logic.notation import Literal, Statement, is_variable, key

# What variables and comparisons stand for.
PLACEHOLDERS = frozenset(
    """something someone somebody anything anyone anybody everything everyone everybody thing things
    person people true always""".split()
)
_COMPARING = {
    ">=": r"at least|or more|no less than|no fewer than",
    "<=": r"at most|or less|or fewer|no more than|up to",
    ">": r"more than|greater than|higher than|over|above|exceeds?",
    "<": r"less than|fewer than|lower than|under|below",
}
_GENERAL = re.compile(
    r"^(no|nobody)\b|\b(if|when|whenever|every\w*|all|each|any\w*|whoever)\b"
    r"(?! (day|week|month|year))"
    r"|^(?!the |our |these )([a-z]+ )?[a-z]+[^s\W]s (are|can|cannot|must|do not)\b",
    re.I,
)
CONDITION = re.compile(r"(?<=\w)\s+(?:if|when|whenever)\b", re.I)
# The logic cannot say these. Leaving one out would claim more than the sentence does.
_UNSAYABLE = frozenset("or only unless except some might could would".split())


def comparison_in(text: str) -> tuple[str | None, str]:
    """The first comparison that the text makes with a number, and the text without its words."""
    for op, phrases in _COMPARING.items():
        pattern = rf"\b({phrases})\s+(?=[$€£-]?\d)|(?<=[\d%])\s+(?=or)({phrases})\b"
        if re.search(pattern, text, re.I):
            return op, re.sub(pattern, " ", text, flags=re.I)
    return None, text


def is_general(sentence: str) -> bool:
    """Whether its wording shows that it is a rule."""
    return _GENERAL.search(_plain(sentence)[1]) is not None


def check_sayable(sentence: str) -> None:
    if found := _UNSAYABLE.intersection(words(_plain(sentence)[1])):
        raise LogicError(f"The logic cannot express '{min(found)}'.")


def check_statement(sentence: str, statement: Statement) -> None:
    if is_general(sentence) and not statement.conditions:
        raise LogicError("The sentence is a rule. Write it as conditions -> result.")
    has_variables = all(literal.variables for literal in statement.literals)
    if statement.conditions and not is_general(sentence) and not has_variables:
        raise LogicError("The sentence is a plain fact. Write it without '->'.")
    check_literals(sentence, statement.literals)
    _check_direction(sentence, statement)


def check_literals(sentence: str, literals: Sequence[Literal]) -> None:
    ops, text = _plain(sentence)
    names = [n for lit in literals for n in (lit.predicate, *lit.args) if not is_variable(n)]
    used = [word for name in names for word in words(name)]
    allowed = {_root(word) for word in words(text)} | {"is", "have"}
    if invented := [word for word in used if _root(word) not in allowed]:
        raise LogicError(f"'{invented[0]}' is not in the sentence.")
    covered = set(map(_root, used))
    compared = [lit.comparison for lit in literals if lit.comparison]
    for figure in reversed(figures(text)):
        if any((c.number, c.unit) == (figure.value, figure.unit) for c in compared):
            text = text[: figure.start] + text[figure.end :]
        elif not set(map(_root, words(figure.text))) <= covered:
            raise LogicError(f"{figure.text} is left out.")
    if {(c.number, c.unit) for c in compared} - {(f.value, f.unit) for f in figures(sentence)}:
        raise LogicError("A number differs from the sentence.")
    if {c.op for c in compared} - {"="} != ops:
        raise LogicError(f"Compare with {' and '.join(sorted(ops)) or '='}.")
    missing = [w for w in content_words(text) if w not in PLACEHOLDERS and _root(w) not in covered]
    if missing:
        raise LogicError(f"'{missing[0]}' is left out.")
    negations = sum(word in NEGATIONS for word in words(text))
    if sum(lit.negated for lit in literals) != negations or NEGATIONS.intersection(used):
        raise LogicError(f"Write 'not' before exactly {negations} of the parts.")
    _check_places(text, literals)


def _check_places(sentence: str, literals: Sequence[Literal]) -> None:
    """Word order tells who does what to whom, and what a "not" belongs to."""
    said = words(sentence)
    for literal in literals:
        names = [_places(arg, said) for arg in literal.args if not is_variable(arg)]
        if len(names) == 2 and all(names) and min(names[0]) > max(names[1]):
            raise LogicError(f"The names in {literal} are in the wrong order.")
    for place, word in enumerate(said):
        following = [
            (found, literal.negated)
            for literal in literals
            for found in _places(literal.predicate.split("_")[-1], said)
            if found > place
        ]
        # An opening "No" denies the end of the sentence; any other negation, what comes next.
        if (
            word in NEGATIONS
            and place > 0
            and following
            and (min(following)[0], True) not in following
        ):
            raise LogicError("The 'not' is on the wrong part.")


def _check_direction(sentence: str, statement: Statement) -> None:
    """Conditions come first in a sentence, unless they follow an "if" in its middle."""
    said = words(sentence)
    starts = [min(p) for lit in statement.conditions if (p := _places(lit.predicate, said))]
    ends = [p for lit in statement.conclusions if (p := _places(lit.predicate, said))]
    if middle := CONDITION.search(sentence):
        wrong = any(min(places) > len(words(sentence[: middle.start()])) for places in ends)
    else:
        wrong = any(start > max(places) for start in starts for places in ends)
    if wrong:
        raise LogicError("A condition and a result are the wrong way round.")


def _places(name: str, said: list[str]) -> list[int]:
    roots = set(map(_root, content_words(name)))
    return [place for place, word in enumerate(said) if _root(word) in roots]


def _plain(sentence: str) -> tuple[set[str], str]:
    """The comparisons, and the sentence without them, so that "no more than" is no negation."""
    ops = set()
    while (found := comparison_in(sentence))[0]:
        ops.add(found[0] or "")
        sentence = found[1]
    return ops, sentence


def _root(word: str) -> str:
    return stem(key(word))
