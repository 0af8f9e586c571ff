"""Whether a translation that a model wrote freely says what its sentence says, and no more."""

import re
from collections.abc import Sequence

from synergy.errors import LogicError
from synergy.logic.names import is_variable, noun_key
from synergy.logic.statements import OPPOSITE_OPS, Comparison, Literal, Query, Statement
from synergy.small.grammar.tokens import ANYONE, EMPTY_NOUNS, comparison_in
from synergy.text.figures import figures
from synergy.text.words import NEGATIONS, content_words, stem, words

# What variables, connectives and comparisons stand for.
_IMPLIED = ANYONE | EMPTY_NOUNS | frozenset(
    """true always still either only unless exactly many much once provided long more less most
    least between until""".split()
)  # fmt: skip
_AUXILIARY = frozenset(map(stem, "is be was did have has had can value".split()))
_GENERAL = re.compile(
    r"^(no|nobody|only)\b|\b(if|when|whenever|unless|every\w*|all|each|any\w*|whoever)\b"
    r"(?! (day|week|month|year))"
    r"|^(?!the |our |these )([a-z]+ )?[a-z]+[^s\W]s (are|can|cannot|must|do not)\b",
    re.I,
)
_CONDITION = re.compile(r"(?<=\w),?\s+(?:if|when|whenever|unless)\b", re.I)


def is_general(sentence: str) -> bool:
    """Whether its wording shows that it is a rule."""
    return _GENERAL.search(_plain(sentence)[1]) is not None


def check_statements(sentence: str, statements: Sequence[Statement]) -> None:
    rules = [statement for statement in statements if statement.conditions]
    if is_general(sentence) and not rules:
        raise LogicError("The sentence is a rule. Write it as conditions -> result.")
    if not is_general(sentence) and not all(lit.variables for r in rules for lit in r.literals):
        raise LogicError("The sentence is a plain fact. Write it without '->'.")
    said = words(_plain(sentence)[1])
    has_choice = any(statement.joint != "&" for statement in statements)
    has_cases = len({rule.conclusions for rule in rules}) < len(rules)
    if "or" in said and not (has_choice or has_cases or NEGATIONS.intersection(said)):
        raise LogicError("The sentence says 'or'. Join the choices with |.")
    if has_choice and not {"or", "one"}.intersection(said):
        raise LogicError("The sentence offers no choice. Join with &.")
    if any(s.joint == "^" for s in statements) != bool(re.search(r"not both|ly one\b", sentence)):
        raise LogicError("Use ^ if, and only if, the sentence says 'exactly one' or 'not both'.")
    literals = list(dict.fromkeys(lit for statement in statements for lit in statement.literals))
    constraints = sum(not statement.conclusions for statement in statements)
    _check_literals(sentence.replace("not both", ""), literals, min(constraints, 1))
    for rule in () if "and only if" in sentence else rules:
        _check_direction(sentence, rule)


def check_query(question: str, query: Query) -> None:
    opening = words(question)[:2]
    asks_who = opening[0] in ("who", "which", "what") or opening == ["how", "many"]
    if query.wants != "value" and bool(query.variables) != asks_who:
        raise LogicError("Use X for what is asked." if asks_who else "Use names, not X.")
    if bool(query.wants) != (opening[0] == "how") and opening[0] != "what":
        raise LogicError("Start with count: or value: for 'how many', and for nothing else.")
    if ("or" in words(_plain(question)[1])) != (query.joint != "&"):
        raise LogicError("Join with | for 'or', and with & for 'and'.")
    _check_literals(question, query.literals, 0)


def _check_literals(sentence: str, literals: Sequence[Literal], denials: int) -> None:
    if any(literal.is_order for literal in literals):
        raise LogicError("An order must be worded with the sentence's own scale and direction.")
    ops, text = _plain(sentence)
    names = [n for lit in literals for n in (lit.predicate, *lit.args) if not is_variable(n)]
    used = [word for name in names for word in words(name)]
    allowed = {_root(word) for word in words(text)} | _AUXILIARY
    if invented := [word for word in used if _root(word) not in allowed]:
        raise LogicError(f"'{invented[0]}' is not in the sentence.")
    compared = [lit.comparison for lit in literals if lit.comparison]
    covered = set(map(_root, [*used, *(c.unit for c in compared if c.unit)]))
    stated = set[Comparison]()
    for figure in reversed(figures(text)):
        units = {figure.unit, *(w for w in words(text[figure.end :])[:1] if not figure.unit)}
        if same := {c for c in compared if c.number == figure.value and c.unit in units}:
            text, stated = text[: figure.start] + text[figure.end :], stated | same
        elif not figure.spelled and not set(map(_root, words(figure.text))) <= covered:
            raise LogicError(f"{figure.text} is left out.")
    if set(compared) - stated:
        raise LogicError("A number differs from the sentence.")
    missing = [w for w in content_words(text) if w not in _IMPLIED and _root(w) not in covered]
    if missing:
        raise LogicError(f"'{missing[0]}' is left out.")
    said = words(text)
    negations = sum(word in NEGATIONS or word == "unless" for word in said) - denials
    signs = {c.op for c in compared} - {"="}
    if negations and signs != ops and signs <= {OPPOSITE_OPS[op] for op in [*ops, "="]}:
        negations, signs = negations - 1, ops  # The "not" has gone into the comparison.
    if signs != ops and "between" not in said:
        raise LogicError(f"Compare with {' and '.join(sorted(ops)) or '='}.")
    negated = sum(lit.negated for lit in literals)
    # One "not" covers a whole list of "or".
    is_right = negated >= negations > 0 if "or" in said and negations else negated == negations
    if not is_right or NEGATIONS.intersection(used):
        raise LogicError(f"Write 'not' before exactly {max(negations, 0)} of the parts.")
    _check_places(text, literals, bool(negated))


def _check_places(sentence: str, literals: Sequence[Literal], denies: bool) -> None:
    """Word order tells who does what to whom, and what a "not" belongs to."""
    said = words(sentence)
    for literal in literals:
        names = [_places(arg, said) for arg in literal.args if not is_variable(arg)]
        if len(names) == 2 and all(names) and min(names[0]) > max(names[1]):
            raise LogicError(f"The names in {literal} are in the wrong order.")
    # An opening "No" denies the end of the sentence; any other negation, what comes next.
    for place in (n for n, word in enumerate(said) if denies and n and word in NEGATIONS):
        following = [
            (found, literal.negated)
            for literal in literals
            for name in (literal.predicate.split("_")[-1], *literal.args[1:])
            for found in ([] if is_variable(name) else _places(name, said))
            if found > place
        ]
        if following and (min(following)[0], True) not in following:
            raise LogicError("The 'not' is on the wrong part.")


def _check_direction(sentence: str, rule: Statement) -> None:
    """Conditions come first, unless they follow an "if" in the middle. "Only" turns that round."""
    said = words(sentence)
    conditions = [p for lit in rule.conditions if (p := _places(lit.predicate, said))]
    results = [p for lit in rule.conclusions if (p := _places(lit.predicate, said))]
    middle = _CONDITION.search(sentence)
    cut = len(words(sentence[: middle.start()])) if middle else 0
    if "only" in said:
        only = said.index("only")
        wrong = not all(max(p) > only for p in results) or (
            not middle and any(min(r) > max(c) for r in results for c in conditions)
        )
    elif middle:
        wrong = any(min(places) > cut for places in results)
    else:
        wrong = any(min(c) > max(r) for c in conditions for r in results)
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
    return stem(noun_key(word))
