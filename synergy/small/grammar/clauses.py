"""Subjects, and the clauses that they make with a predicate."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import dropwhile, islice, pairwise, product

from synergy.errors import LogicError
from synergy.logic.names import PREPOSITIONS, ends_in_s, is_past
from synergy.logic.statements import Literal
from synergy.logic.units import is_time
from synergy.small.grammar.formulas import (
    TRUE,
    Formula,
    both,
    either,
    literals,
    negation,
    only,
    renamed,
)
from synergy.small.grammar.predicates import (
    ASKED,
    MOST,
    PRONOUN,
    SEPARATORS,
    SUBJECT,
    modifiers,
    nominal,
    predicate,
)
from synergy.small.grammar.tokens import (
    ANYONE,
    ARTICLES,
    AUXILIARIES,
    COPULAS,
    HAVE,
    MODALS,
    NO_ONE,
    POSSESSIVES,
    PRONOUNS,
    QUANTIFIERS,
    RELATIVES,
    SPEAKERS,
    Word,
    Words,
    joined,
    name,
    split,
)

_JOINTS = 7

ANY = "?any:"
"""Starts a term that stands for anything of a kind. The noun follows."""


@dataclass(frozen=True)
class Subject:
    terms: tuple[str, ...]
    kind: Formula = TRUE
    """What anything must be to be meant."""
    aside: Formula = TRUE
    """What is said of it in passing: "the invoice Q7" is an invoice."""
    owned: str = ""
    mode: str = ""
    """One of "no", "only", "or" and "nor", or nothing."""


@dataclass(frozen=True)
class Clause:
    says: Formula
    kind: Formula = TRUE
    aside: Formula = TRUE
    subjects: tuple[str, ...] = ()
    mode: str = ""
    faults: int = 0
    """Against agreement and the shape of names. Only the readings with the fewest are kept."""


def check_joints(words: Words) -> None:
    """Each one multiplies the readings, and the time that it takes to list them."""
    if sum(word.among((*SEPARATORS, *RELATIVES, "with", "without")) for word in words) > _JOINTS:
        raise LogicError("It joins too many parts. Split it into shorter sentences.")


@lru_cache(maxsize=4096)
def clauses(words: Words) -> tuple[Clause, ...]:
    """One clause, or several joined by "and" or by "or"."""
    found = list(_clause(words))
    opening = words[0].text if words and words[0].among(("either",)) else ""
    for n, word in enumerate(words):
        if len(found) >= MOST:
            break
        if word.among(SEPARATORS[:-1]) and n and not words[n - 1].among(SEPARATORS):
            rest = words[n + 1 :]
            joint = rest[0].text if rest and rest[0].among(SEPARATORS) else word.text
            rest = rest[joint != word.text :]
            if joint == "," and not any(w.among(("and",)) for w in rest):
                continue
            for a, b in islice(product(_clause(words[bool(opening) : n]), clauses(rest)), MOST):
                says = either(a.says, b.says) if joint == "or" else both(a.says, b.says)
                kind, aside = both(a.kind, b.kind), both(a.aside, b.aside)
                if not a.mode and not b.mode:
                    subjects = a.subjects + b.subjects
                    found.append(Clause(says, kind, aside, subjects, faults=a.faults + b.faults))
    return tuple(dict.fromkeys(found))[:MOST]


def with_general_object(words: Words) -> Iterator[Clause]:
    """As in "covers every van that is insured" or "is open only to members"."""
    for n in range(2, len(words) - 1):
        opening, quantifier, noun = words[:n], words[n], words[n + 1 :]
        is_denied = any(word.among(("not", "no")) for word in opening)
        if words[n].among(("only",)) and noun[0].among(PREPOSITIONS):
            opening, noun = (*opening, noun[0]), noun[1:]
        elif (
            ends_in_s(words[n].text)
            and words[n].is_plain
            and noun[0].among(("that", "who", "with", "on"))
        ):
            # "Kim owns vans that are red" is not every red van.
            is_offer = opening[-1].among(("to", "for")) and any(w.among(COPULAS) for w in opening)
            if not is_denied and not is_offer:
                continue
            quantifier, noun = Word("any"), words[n:]
        elif words[n].among(("anyone", "anybody", "anything")):
            quantifier, noun = Word("any"), (Word("one"), *noun)
        elif not words[n].among(("every", "each", "all", "any")) or is_time(noun[0].text):
            continue
        if quantifier.text == "any":  # By itself, "any order" is part of what is said.
            if all(word.is_content for word in noun):
                continue
        elif is_denied:  # "Not every" says nothing of any one.
            continue
        if not noun or noun[0].proper:
            continue
        objects = subjects((quantifier, *noun))
        for clause, what in product(_clause((*opening, Word(ASKED))), objects):
            says, kind = renamed(clause.says, {ASKED: what.terms[0]}), clause.kind
            if what.mode == "only":
                says, kind = both(kind, says), TRUE
            if not clause.mode and what.kind != TRUE and says != clause.says:
                yield replace(clause, says=says, kind=both(kind, what.kind), mode=what.mode)


def _clause(words: Words) -> Iterator[Clause]:
    for n in range(1, len(words)):
        if _can_open_predicate(words, n):
            yield from islice(combined(words[:n], words[n:]), MOST)
    if (share := words[0].amount if words[3:] else None) and words[1].among(("of",)):
        # "40% of users churn" measures the users.
        for n in range(3, len(words)):
            rest = tuple(word for word in words[n:] if not word.among(AUXILIARIES))
            plain = not any(word.among((*SEPARATORS, "not", "no")) or word.amount for word in rest)
            if (group := name(words[2:n])) and rest and plain and _can_open_predicate(words, n):
                measure = Literal(f"share_that_{joined(rest)}", (group,), comparison=share)
                yield Clause(only(measure))


def _can_open_predicate(words: Words, n: int) -> bool:
    """A subject does not end in a function word, and an auxiliary right after it is its verb."""
    word, last = words[n], words[n - 1]
    if word.among(AUXILIARIES | HAVE | {"not", "either", "neither"}):
        return True
    exceeds = bool(word.amount and word.amount.op != "=" and n == len(words) - 1)
    followed = words[n + 1 :] and words[n + 1].among(AUXILIARIES | {"of", "'s"})
    ends_subject = last.is_content or last.among(PRONOUNS | SPEAKERS | ANYONE | NO_ONE)
    return (word.is_plain or exceeds) and ends_subject and not followed


def combined(subject: Words, rest: Words, general: bool = True) -> Iterator[Clause]:
    is_quantified = any(word.among(QUANTIFIERS | RELATIVES | {"a", "an"}) for word in subject)
    for who in subjects(subject, general):
        if general and not _agrees(who, subject, rest):
            continue
        for formula in predicate(rest, who.owned):
            if (
                who.kind != TRUE
                and not is_quantified
                and any(p.is_order for p in literals(formula))
            ):
                continue  # One thing has the place, not each of a kind.
            if who.terms[1:] and not who.mode and any(p.comparison for p in literals(formula)):
                continue  # "Ann and Bo paid $500" may be their sum.
            each = [renamed(formula, {SUBJECT: term}) for term in who.terms]
            says = either(*each) if who.mode in ("or", "nor") else both(*each)
            says = negation(says) if who.mode in ("no", "nor") else says
            mode, faults = "only" * (who.mode == "only"), _faults(who, subject, rest[0], general)
            yield Clause(says, who.kind, who.aside, who.terms, mode, faults)


def _faults(who: Subject, subject: Words, verb: Word, is_statement: bool) -> int:
    noun, first = who.terms[0].removeprefix(ANY), subject[0]
    is_plural = ends_in_s(noun) or noun.endswith(("staff", "personnel", "men", "children"))
    is_bare = first.is_content
    if who.terms[0].startswith(ANY):
        is_plural = is_plural if noun else not first.among(ANYONE | NO_ONE)
        has_tense = verb.is_plain and not is_past(verb.text)
        return (
            (has_tense and is_plural == ends_in_s(verb.text))
            + (is_bare and not is_plural)
            + (first.among(("the",)) and any(word.proper for word in subject[1:2]))
        )
    if who.terms[1:] or not subject[1:] or who.owned:
        return 0
    runs_on = any((a.proper or a.amount) and b.is_plain for a, b in pairwise(subject))
    is_kind = is_statement and is_plural and all(word.is_plain for word in subject)
    return (is_bare and runs_on) + is_kind + (subject[-1].is_plain and is_past(subject[-1].text))


def _agrees(who: Subject, subject: Words, rest: Words) -> bool:
    """A bare plural is a kind, and a bare singular a name. "The pump" is one, but for a modal."""
    is_noun = all(word.is_plain for word in subject[1:])
    if who.kind == TRUE:
        is_bare = subject[0].is_plain and is_noun
        return not (is_bare and rest[0].among(("are", "do", "have")))
    if subject[0].is_plain and all(word.is_content for word in subject):
        is_label = bool(subject[-1].amount and subject[-1].text.isdigit())
        return not is_label and not rest[0].among(("is", "was", "has", "does"))
    return not (is_noun and subject[0].among(("the",)) and not rest[0].among(MODALS))


@lru_cache(maxsize=4096)
def subjects(words: Words, general: bool = True) -> tuple[Subject, ...]:
    """Without `general`, a noun is read as one thing unless a quantifier stands before it."""
    if not words:
        return ()
    first, found = words[0], list(_one_thing(words))
    if first.among(QUANTIFIERS):
        mode = first.text if first.text in ("no", "only") else ""
        rest = tuple(dropwhile(lambda word: word.among(ARTICLES | {"of"}), words[1:]))
        found = [replace(who, mode=mode) for who in _anything(rest)]
    elif first.among(ANYONE | NO_ONE):
        mode = "no" * first.among(NO_ONE)
        found = [
            Subject((ANY,), renamed(kind, {SUBJECT: ANY}), mode=mode)
            for kind in modifiers(words[1:])
        ]
    elif (
        general
        and first.among(("neither",))
        and all(w.is_plain or w.text == "nor" for w in words[1:])
    ):
        return tuple(replace(who, mode="no") for who in _anything(words[1:]))
    elif general and not (first.proper or (first.among(("the",)) and words[-1].proper)):
        found += _anything(words[first.among(ARTICLES) :])
    return tuple(dict.fromkeys([*found, *_named_list(words)]))


def _anything(words: Words) -> Iterator[Subject]:
    for noun, kind in nominal(words):
        yield Subject((ANY + noun,), renamed(kind, {SUBJECT: ANY + noun}))
    items = split(words, SEPARATORS)
    if items[1:] and items[-1][1:] and not any(i[1:] or ends_in_s(i[0].text) for i in items[:-1]):
        items[:-1] = [(*item, items[-1][-1]) for item in items[:-1]]  # "red and blue vans"
    are_kinds = all(
        name(item) and (not item[-1].proper or ends_in_s(item[-1].text)) for item in items
    )
    if any(word.among(("and", "or", "nor")) for word in words) and are_kinds:
        # "admins and owners" are those who are either.
        yield Subject((ANY,), either(*(only(Literal(name(item), (ANY,))) for item in items)))


def _one_thing(words: Words) -> Iterator[Subject]:
    first, last = words[0], words[-1]
    if len(words) == 1 and first.among(PRONOUNS):
        yield Subject((PRONOUN,))
    elif len(words) == 1 and first.among(SPEAKERS):
        yield Subject((first.text,))
    elif first.among(POSSESSIVES - {"our", "your"}):
        yield from (Subject((PRONOUN,), owned=owned) for owned in [name(words[1:])] if owned)
    elif whole := name(words[first.among(("that", "this")) :]):
        bare = words[first.among(ARTICLES) :]
        for n, word in enumerate(bare):
            if word.among(("'s",)):
                yield Subject((name(bare[:n]),), owned=name(bare[n + 1 :]))
                return
            if word.among(("of",)) and first.among(("the",)) and not bare[0].proper:
                yield Subject((name(bare[n + 1 :]),), owned=name(bare[:n]))
                return
        labelled = len(bare) > 1 and last.proper and len(last.text) > 1 and not bare[-2].proper
        if labelled and (first.among(("the",)) or re.search(r"\d", last.text)):
            # Invoice B30 is not order B30.
            term = joined(bare[-2:]) if re.search(r"\d", last.text) else last.text
            yield Subject((term,), aside=only(Literal(joined(bare[:-1]), (term,))))
        else:
            yield Subject((whole,))


def _named_list(words: Words) -> Iterator[Subject]:
    texts = [word.text for word in words if not word.proper]
    words = words[words[0].among(("either", "neither")) :]
    items = split(words, SEPARATORS)
    joints = {"and", "or", "nor"}.intersection(texts)
    if len(joints) == 1 and len(items) > 1 and all(map(name, items)):
        yield Subject(tuple(map(name, items)), mode=joints.pop().replace("and", ""))
