"""The readings of a question, or of a statement that is to be checked."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal

from synergy.errors import LogicError
from synergy.logic.notation import parse_query
from synergy.logic.statements import Comparison, Query
from synergy.small.grammar import degrees, formulas
from synergy.small.grammar.clauses import ANY, Clause, check_joints, clauses, combined
from synergy.small.grammar.formulas import TRUE, Formula, both, renamed
from synergy.small.grammar.predicates import ASKED, MOST, PRONOUN, SUBJECT, nominal, predicate
from synergy.small.grammar.tokens import AUXILIARIES, DO, HAVE, Word, Words, tokens

_SOME_NUMBER = Word("0", amount=Comparison("=", Decimal(0), "x"))


def readings(question: str) -> list[Query]:
    counts = question.lower().startswith("how many ")
    # A statement may say more than its logic does. A question must not ask more.
    if adverb := re.search(r"\b(always|never|automatically|regardless|at all times)\b", question):
        raise LogicError(f"The logic cannot express '{adverb[0]}' here.")
    words = tokens("Which" + question[8:] if counts else question)
    check_joints(words)
    if not words:
        return []
    if words[0].among(("who", "whom", "what", "which")):
        found = [_query(formula, "count" if counts else "") for formula in _asked(words[1:])]
        found += _values(words[1:]) if counts or words[0].text == "what" else []
    elif words[0].among(("how",)):
        found = list(_values(words[1 + (words[1:2] == (Word("much"),)) :]))
    else:
        said = list(_inverted(words) if words[0].among(AUXILIARIES | HAVE) else clauses(words))
        said = [clause for clause in said if clause.kind == TRUE] or said
        said = [clause for clause in said if clause.faults == min(c.faults for c in said)]
        found = [_query(formula) for clause in said for formula in _ground(clause)]
        if words[1:] and words[1].text.startswith(("any", "some")):  # One example settles it.
            found = [
                _query(renamed(both(c.kind, c.says), dict.fromkeys(c.subjects, "X"))) for c in said
            ]
    asked = (replace(q, literals=degrees.after(q.literals, words, ">=")) for q in found if q)
    return list(dict.fromkeys(asked))[:MOST]


def _inverted(words: Words, *more: Word) -> Iterator[Clause]:
    """The verb goes back behind each possible subject."""
    for n in range(2, len(words) + bool(more)):
        yield from combined(words[1:n], (words[0], *words[n:], *more), general=False)


def _ground(clause: Clause) -> Iterator[Formula]:
    """What holds for a contractor of whom nothing else is known holds for every contractor."""
    terms = {arg for literal in formulas.literals(clause.says) for arg in literal.args}
    general = [term for term in terms if term.startswith(ANY)]
    plain_kind = len(general) == 1 and len(formulas.literals(clause.kind)) == 1
    if not clause.mode and PRONOUN not in terms and (not general or plain_kind):
        yield renamed(clause.says, {term: f"any_{term.removeprefix(ANY)}" for term in general})


def _asked(words: Words) -> Iterator[Formula]:
    for n in range(len(words)):
        kinds = [kind for _, kind in nominal(words[:n])] if n else [TRUE]
        rest = words[n:]
        said = list(predicate(rest))
        if rest[0].among(AUXILIARIES):
            as_object = [c.says for c in _inverted(rest, Word(ASKED)) if c.kind == TRUE]
            denies = rest[1:] and rest[1].among(("not",))
            said = as_object + (said if not rest[0].among(DO) or denies else [])
        if n and rest == (Word("are"), Word("there")):
            said = [TRUE]
        for kind in kinds:
            for formula in said:
                yield renamed(both(kind, formula), {SUBJECT: "X", ASKED: "X"})


def _values(words: Words) -> Iterator[Query | None]:
    """The sentence that would answer the question, with any number in it, names the measure."""
    for n in (n for n, word in enumerate(words) if word.among(AUXILIARIES)):
        for clause in _inverted(words[n:], _SOME_NUMBER, *words[:n]):
            first, *others = formulas.literals(clause.says)
            if first.comparison == _SOME_NUMBER.amount and not others and clause.kind == TRUE:
                yield _query(((replace(first, comparison=None),),), "value")


def _query(formula: Formula, wants: str = "") -> Query | None:
    joint = "&" if len(formula) == 1 else "|"
    if joint == "&" or all(len(case) == 1 for case in formula):
        text = f" {joint} ".join(map(str, formulas.literals(formula)))
        with suppress(LogicError):
            return parse_query(f"{wants}: {text}" if wants else text) if "?" not in text else None
    return None
