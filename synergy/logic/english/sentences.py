"""The readings of a statement."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, product

from synergy.errors import LogicError
from synergy.logic.english import formulas
from synergy.logic.english.clauses import ANY, Clause, check_joints, clauses, with_general_object
from synergy.logic.english.formulas import TRUE, Formula, both, negation, only, renamed
from synergy.logic.english.predicates import MOST, PRONOUN, SEPARATORS
from synergy.logic.english.tokens import Words, name, split, tokens
from synergy.logic.names import is_variable, key
from synergy.logic.notation import parse, written
from synergy.logic.statements import GROUP, Literal, Statement

Reading = tuple[Statement, ...]

# The logic has no time, and these facts do not hold now.
_NOT_NOW = re.compile(r"\b(will|won.t|(was|were) an?|(?<!has )(?<!have )had \d+|used to)\b", re.I)
_EXACTLY_ONE = re.compile(r",? but not both\b|\b(?:exactly|only|just) one of(?: these)?:? ", re.I)


def readings(sentence: str) -> list[Reading]:
    marker = _EXACTLY_ONE.search(sentence)
    if marker:
        listed = re.sub(r"\band\b", "or", sentence[marker.end() :], count=1)
        sentence = sentence[: marker.start()] + listed
    parts = [
        list(islice(_part(words, bool(marker)), MOST)) for words in split(tokens(sentence), (";",))
    ]
    found = []
    for reading in product(*parts[:3]) if 0 < len(parts) <= 3 else ():
        with suppress(LogicError):
            found.append(parse(written([statement for part in reading for statement in part])))
    if _NOT_NOW.search(sentence) and not all(part.conditions for r in found for part in r):
        return []
    return list(dict.fromkeys(found))[:MOST]


def _part(words: Words, exclusive: bool) -> Iterator[Reading]:
    if group := _group(words):
        yield group
        return
    check_joints(words)
    for condition, result, both_ways in _rules(words):
        for conditions, conclusion in _resolved(condition, result, words):
            reading = _statements(conditions, conclusion, exclusive)
            if both_ways and condition:
                for swapped in _resolved(result, condition, words):
                    yield reading + _statements(*swapped, exclusive)
            elif reading:
                yield reading


def _rules(words: Words) -> Iterator[tuple[Clause | None, Clause, bool]]:
    """The condition if there is one, the result, and whether each gives the other."""
    signs = [n for n, word in enumerate(words) if word.among(("if", "iff", "unless"))]
    if not signs:
        found = (*clauses(words), *with_general_object(words))
        yield from ((None, clause, False) for clause in found)
    if len(signs) != 1:
        return
    at = signs[0]
    sign, is_only = words[at].text, at > 0 and words[at - 1].among(("only",))
    cuts = [(words[at + 1 :], words[: at - is_only])]
    if at == is_only:
        marks = [n for n, word in enumerate(words) if word.among(("then",))]
        marks = marks or [n for n, word in enumerate(words) if word.among((",",))]
        cuts = [(words[at + 1 : n], words[n + 1 :]) for n in marks]
        cuts = cuts or [(words[at + 1 : n], words[n:]) for n in range(at + 3, len(words) - 1)]
    for before, after in cuts:
        for condition, result in product(clauses(_trimmed(before)), clauses(_trimmed(after))):
            if sign == "unless":
                condition = Clause(
                    negation(condition.says), condition.kind, condition.aside, condition.subjects
                )
            opening, noun = (condition, before) if at == is_only else (result, after)
            if noun[0].among(("a", "an")) and opening.kind == TRUE and not opening.subjects[1:]:
                continue  # A rule that opens with "a pump" is about any pump.
            later, noun = (result, after) if at == is_only else (condition, before)
            is_concluded = sign != "if" or is_only != (at == is_only)
            if is_concluded and noun[0].among(("a", "an", "any")) and later.kind != TRUE:
                continue  # "then a manager signs it" is not every manager.
            if not condition.mode and not result.mode:
                pair = (result, condition) if is_only else (condition, result)
                yield (*pair, sign == "iff")


def _trimmed(words: Words) -> Words:
    return words[:-1] if words and words[-1].among((",",)) else words


def _resolved(
    condition: Clause | None, result: Clause, words: Words
) -> Iterator[tuple[Formula, Formula]]:
    """Conditions and conclusion, with variables in place of nouns and pronouns."""
    first = condition or Clause(TRUE)
    kinds = both(first.kind, result.kind)
    conditions, conclusion = both(kinds, first.says), result.says
    if result.mode == "only":
        conditions, conclusion = result.says, result.kind
    elif kinds == TRUE and not condition:
        conclusion = both(result.aside, conclusion)
    said = formulas.literals(conditions) + formulas.literals(conclusion)
    terms = list(dict.fromkeys(arg for literal in said for arg in literal.things))
    general = [term for term in terms if term.startswith(ANY)]
    # "owns a project ... the project" is any project.
    text = "_".join(word.text for word in words)
    for term in terms if condition else ():
        again = re.search(
            rf"(^|_)(an?|any)_{re.escape(term)}_.*(the|that)_{re.escape(term)}(_|$)", text
        )
        if again and ANY + term not in general:
            general.append(ANY + term)
            conditions = both(only(Literal(term, (term,))), conditions)
    if len(general) > 3 or (general and not condition and len(result.subjects) > 1):
        return
    names = dict(zip(general, "XYZ", strict=False))
    for term, noun in product(terms, general):
        if not term.startswith("?") and f"_{key(noun.removeprefix(ANY) or '?')}".endswith(
            f"_{key(term)}"
        ):
            names[term] = names[noun]
    subjects = [names.get(term, term) for term in first.subjects + result.subjects]
    meant = [term for term in dict.fromkeys(subjects) if term != PRONOUN]
    for referent in meant if PRONOUN in terms else [""]:
        mapping = names | {PRONOUN: referent}
        pair = renamed(conditions, mapping), renamed(conclusion, mapping)
        if _hangs_together(*pair):
            yield pair


def _hangs_together(conditions: Formula, conclusion: Formula) -> bool:
    """Variables that nothing relates would tie every refund to every order."""
    said = formulas.literals(conditions) + formulas.literals(conclusion)
    groups = [literal.variables for literal in said if literal.variables]
    linked = set(groups[0]) if groups else set()
    for _ in groups:
        linked.update(*(group for group in groups if group & linked))
    return all(group <= linked for group in groups)


def _statements(conditions: Formula, conclusion: Formula, exclusive: bool) -> Reading:
    groups = formulas.clauses(conclusion)
    certain = tuple(group[0] for group in groups if len(group) == 1)
    found = []
    for case in conditions:
        bound = {arg for literal in case for arg in literal.args if is_variable(arg)}
        if any(literal.variables - bound for literal in formulas.literals(conclusion)):
            # "Nobody can sign" binds no variable, so its opposite is ruled out.
            found += [Statement((), case + denied) for denied in negation(conclusion)]
            continue
        found += [Statement(certain, case)] if certain else []
        found += [Statement(g, case, "^" if exclusive else "|") for g in groups if len(g) > 1]
    return tuple(found)


def _group(words: Words) -> Reading:
    """A count, a colon and as many names: these are all there are."""
    parts = split(words, (":",))
    if len(parts) != 2:
        return ()
    members = tuple(map(name, split(parts[1], SEPARATORS[:2])))
    counts = [n for n, w in enumerate(parts[0]) if w.amount and w.amount.op == "="]
    sized = [n for n in counts if getattr(parts[0][n].amount, "number", 0) == len(members)]
    if not sized or not all(members) or any(word.among(("not", "if")) for word in parts[0]):
        return ()
    noun = name(parts[0][sized[-1] + 1 :])
    kinds = [Literal(noun, (member,)) for member in members if noun]
    return (Statement((Literal(GROUP, members), *kinds)),)
