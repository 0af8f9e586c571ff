"""The readings of a statement."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice, product

from synergy.errors import LogicError
from synergy.logic.names import ends_in_s, noun_key
from synergy.logic.notation import parse, written
from synergy.logic.statements import Literal, Reading, Statement
from synergy.small.grammar import degrees, formulas, lists
from synergy.small.grammar.clauses import ANY, Clause, check_joints, clauses, with_general_object
from synergy.small.grammar.formulas import TRUE, Formula, both, negation, only, renamed
from synergy.small.grammar.predicates import MOST, PRONOUN
from synergy.small.grammar.tokens import POSSESSIVES, PRONOUNS, Word, Words, split, tokens
from synergy.small.translation.referring import EARLIER, resolved

# These facts do not hold now.
_NOT_NOW = re.compile(r"\b(will|won.t|used to)\b", re.I)
_EXACTLY_ONE = re.compile(r",? but not both\b|\b(?:exactly|only|just) one of(?: these)?:? ", re.I)


def readings(sentence: str) -> list[Reading]:
    marker = _EXACTLY_ONE.search(sentence)
    if marker:
        listed = re.sub(r"\band\b", "or", sentence[marker.end() :], count=1)
        sentence = sentence[: marker.start()] + listed
    words = tokens(lists.spelled_out(sentence))
    found = _whole(split(words, (";",)), bool(marker))
    for n in range(1, len(words) - 1):
        # Two rules in one sentence. A condition in the first might govern the second too.
        is_apart = words[n + 2 : n + 3] == (Word("if"),) or not _signs(words[:n])
        if not found and words[n].among((",",)) and words[n + 1].among(("and", "but")) and is_apart:
            found = _whole([words[:n], words[n + 2 :]], bool(marker))
    if _NOT_NOW.search(sentence) and not all(part.conditions for r in found for part in r):
        return []
    return found


def _whole(parts: list[Words], exclusive: bool) -> list[Reading]:
    if not 0 < len(parts) <= 3:
        return []
    if _signs(parts[0]) == [0] and not all(_signs(p) or _refers_back(p) for p in parts[1:]):
        return []  # The opening condition may govern the later parts too.
    found = []
    for first, *more in product(*(_best(words, exclusive) for words in parts)):
        with suppress(LogicError):
            said = list(first)
            for words, part in zip(parts[1:], more, strict=True):
                said += resolved(words[0].text, part, first) if _refers_back(words) else part
            found.append(parse(written(said)))
    return list(dict.fromkeys(found))[:MOST]


def _best(words: Words, exclusive: bool) -> list[Reading]:
    if groups := list(lists.groups(words)):
        return [(group,) for group in groups]
    check_joints(words)
    found = list(islice(_part(words, exclusive), 4 * MOST))
    fewest = min((faults for faults, _ in found), default=0)
    return [reading for faults, reading in found if faults == fewest][:MOST]


def _part(words: Words, exclusive: bool) -> Iterator[tuple[int, Reading]]:
    for condition, result, both_ways in _rules(words):
        faults = result.faults + (condition.faults if condition else 0)
        for conditions, conclusion in _resolved(condition, result, words):
            reading = _statements(conditions, conclusion, exclusive)
            if both_ways and condition:
                for swapped in _resolved(result, condition, words):
                    yield faults, reading + _statements(*swapped, exclusive)
            elif reading:
                each = (s for part in reading for s in degrees.for_each_object(part, words))
                yield faults, (*(degrees.as_stated(part, words) for part in reading), *each)


def _refers_back(words: Words) -> bool:
    return words[0].among(PRONOUNS | POSSESSIVES - {"our", "your"})


def _signs(words: Words) -> list[int]:
    return [n for n, word in enumerate(words) if word.among(("if", "iff", "unless"))]


def _with_proviso(words: Words, at: int) -> Iterator[tuple[Clause, Clause, bool]]:
    """A rule that ends in a second condition, as in "unless it is on sale"."""
    rule, is_exception = _trimmed(words[:at]), words[at].text == "unless"
    for (condition, result, _), more in product(_rules(rule), clauses(words[at + 1 :])):
        if condition and not more.mode and more.kind == TRUE:
            says = both(condition.says, negation(more.says) if is_exception else more.says)
            yield (
                replace(condition, says=says, faults=condition.faults + more.faults),
                result,
                False,
            )


def _rules(words: Words) -> Iterator[tuple[Clause | None, Clause, bool]]:
    """The condition if there is one, the result, and whether each gives the other."""
    signs = _signs(words)
    said = [words[n].text for n in signs]
    if said in (["if", "if"], ["if", "unless"]) and Word("only") not in words:
        yield from _with_proviso(words, signs[1])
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
                condition = replace(condition, says=negation(condition.says))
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
        if not term.startswith("?") and f"_{noun_key(noun.removeprefix(ANY) or '?')}".endswith(
            f"_{noun_key(term)}"
        ):
            names[term] = names[noun]
    subjects = [names.get(term, term) for term in first.subjects + result.subjects]
    meant = [term for term in dict.fromkeys(subjects) if term != PRONOUN]
    if PRONOUN in first.subjects[1:] and _signs(words) == [0]:  # It does not refer ahead.
        meant = [term for term in meant if term in subjects[: first.subjects.index(PRONOUN)]]
    if {"someone", "they"} <= {word.text for word in words} and ANY in names:
        meant = [term for term in meant if term == names[ANY] or ends_in_s(term)]
    if _refers_back(words) or (not meant and _signs(words) == [0]):
        meant = [EARLIER]
    for referent in meant if PRONOUN in terms else [""]:
        mapping = names | {PRONOUN: referent}
        pair = renamed(conditions, mapping), renamed(conclusion, mapping)
        # In "admins can delete it", "it" is not the admin.
        is_reflexive = any(
            PRONOUN in lit.things and len(set(lit.bound(mapping).things)) < len(set(lit.things))
            for lit in said
        )
        if _hangs_together(*pair) and not is_reflexive:
            if referent and referent != EARLIER and _object_fits(said, words):
                raise LogicError("It is not clear what its pronoun refers to.")
            yield pair[0], tuple(tuple(_for_whom(lit, general) for lit in case) for case in pair[1])


def _object_fits(said: list[Literal], words: Words) -> bool:
    """In "if a clerk signs a lease, it is valid", an object stands before the pronoun and fits."""
    pronouns = PRONOUNS | POSSESSIVES - {"our", "your"}
    at = next(n for n, word in enumerate(words) if word.among(pronouns))
    before, pronoun = {word.text for word in words[:at]}, words[at].text
    objects = {name.rpartition("_")[2] for literal in said for name in literal.things[1:]}
    if "something" in before and before.isdisjoint({"a", "an"}):
        return False  # "It" is all that "something" can be called again.
    is_plural = pronoun in ("they", "them", "their")
    may_be_one = not is_plural or sum(word.among(("a", "an")) for word in words[:at]) > 1
    return any(is_plural if ends_in_s(name) else may_be_one for name in objects & before)


def _for_whom(literal: Literal, general: list[str]) -> Literal:
    """In "if a firm is new, we waive the fee", it is waived for that firm."""
    if (
        len(general) == 1
        and literal.args[0] == "we"
        and len(literal.args) == 2
        and not literal.variables
    ):
        return replace(
            literal, predicate=f"{literal.predicate}_{literal.args[1]}_for", args=("we", "X")
        )
    return literal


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
        bound = {name for literal in case for name in literal.variables}
        if any(literal.variables - bound for literal in formulas.literals(conclusion)):
            # "Nobody can sign" binds no variable, so its opposite is ruled out.
            found += [Statement((), case + denied) for denied in negation(conclusion)]
            continue
        found += [Statement(certain, case)] if certain else []
        found += [Statement(g, case, "^" if exclusive else "|") for g in groups if len(g) > 1]
    return tuple(found)
