"""The premises of a proof, once the suppositions have taken the place of what they contradict."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from itertools import product

from synergy.errors import LogicError
from synergy.journal.events import Formalised
from synergy.journal.views import ClaimLog
from synergy.knowledge.rule_index import RuleIndex
from synergy.logic.missing import unify
from synergy.logic.names import constant_name, key
from synergy.logic.notation import parse
from synergy.logic.plain_words import in_words
from synergy.logic.programs import read_program
from synergy.logic.proof import contradictions
from synergy.logic.sandbox import POOL
from synergy.logic.statements import (
    OUTRANKS,
    AspRule,
    Comparison,
    Literal,
    Premise,
    Query,
    Statement,
)
from synergy.logic.units import in_base_unit
from synergy.records import SUPPOSED, Answer, Claim

IN_PART = " (partly replaced)"

_HEAD = re.compile(r"(?P<sign>-?)(?P<name>[a-z]\w*)\(.*\)")


def supposed(history: ClaimLog) -> list[Claim]:
    return [claim for claim in history.claims.values() if claim.by == SUPPOSED]


def not_applied(question: str, reason: str) -> Answer:
    return Answer(question=question, answer=f"Unknown. {reason}", verdict="unknown", route="solver")


def unusable(history: ClaimLog, index: RuleIndex, query: Query) -> str:
    """Why a supposition cannot be applied, if so. A word that meets nothing may be a synonym."""
    for claim in supposed(history):
        done = history.find(Formalised, f"logic/{claim.id}")
        if not claim.logic or (done and done.reason):
            reason = done.reason if done else ""
            return f'The supposition "{claim.text}" could not be read. {reason}'.strip()
        others = [part for id in history.claims if id != claim.id for part in index.premise(id)]
        ruled = {lit.relation for p in others if isinstance(p, AspRule) for lit in p.patterns}
        known = {
            lit.relation
            for p in (*others, query)
            if not isinstance(p, AspRule)
            for lit in p.literals
        }
        for literal in _facts(index.premise(claim.id)):
            said = f'The supposition "{claim.text}" was read as {literal}'
            links = index.vocabulary.links(literal.relation)
            meant = {
                lit.relation for lit in (literal, *(o for link in links for o in link.literals))
            }
            if meant.isdisjoint(known | ruled) and not literal.is_order:
                return f"{said}, and no fact or rule speaks of that. Say it in their words."
            valued = Literal(literal.predicate, (*literal.args, "X")).relation
            if literal.comparison and valued in ruled and not _is_whole(literal.comparison):
                return f"{said}, but a .lp file takes only an exact whole number with no unit."
    return ""


class Overruled:
    """`premises` has each claim's own at its position, and may have more after those."""

    def __init__(self, claims: Sequence[Claim], premises: Sequence[Premise]) -> None:
        own = [n for n, claim in enumerate(claims) if claim.by == SUPPOSED]
        self._supposed = [(lit, claims[n]) for n in own for lit in _facts(premises[n])]
        rules = (part for premise in premises for part in premise if isinstance(part, AspRule))
        self._constants = {constant for rule in rules for constant in rule.constants}
        self.claims, self.premises = list(claims), list(premises)
        self.notes = [f'Supposed: "{claims[n].text}", read as {claims[n].logic[0]}' for n in own]
        for n in (n for n in range(len(premises)) if own and n not in own):
            if n < len(claims) and claims[n].status == "derived":  # From facts as they were.
                self.premises[n] = ()
                continue
            self.premises[n] = tuple(kept for part in premises[n] for kept in self._kept(part))
            if self.premises[n] == premises[n] or n >= len(claims):
                continue
            text, left = claims[n].text, _facts(self.premises[n])
            gone = " and ".join(in_words(lit) for lit in _facts(premises[n]) if lit not in left)
            if gone and self.premises[n]:
                self.notes.append(f'Replaced: that {gone}. The rest of "{text}" stands.')
                self.claims[n] = claims[n].model_copy(update={"text": text + IN_PART})
            else:
                self.notes.append(
                    f'{"Replaced" if gone else "The supposition wins over"}: "{text}"'
                )

    def doubt(self, answer: Answer) -> str:
        """A second plan or owner may be meant to replace the first, or to stand beside it."""
        used = {step.claim for step in answer.proof}
        pairs = zip(self.claims, self.premises, strict=False)
        stated = [lit for c, p in pairs if c.id in used and c.by != SUPPOSED for lit in _facts(p)]
        kept = {(lit.relation, lit.keys) for lit, _ in self._supposed}
        stated = [lit for lit in stated if (lit.relation, lit.keys) not in kept]
        for (new, claim), old in product(self._supposed, stated):
            is_like = (new.relation, new.keys[0]) == (old.relation, old.keys[0])
            is_other = new.keys != old.keys and not (new.negated or old.negated or new.comparison)
            if is_like and is_other and claim.id not in used:
                return (
                    f'It depends on whether {in_words(old)} as well. Suppose "{old.opposite()}" '
                    f'too, or "{old}".'
                )
        return ""

    def _kept(self, part: Statement | AspRule) -> Iterator[Statement | AspRule]:
        if isinstance(part, AspRule):
            if not (facts := _facts((part,))):
                yield self._guarded(part)
            elif not self._exceptions(facts[0]):
                yield part
        elif part.joint != "&" or not any(map(self._exceptions, part.conclusions)):
            yield part
        else:
            for literal in part.conclusions:
                if () not in (unless := self._exceptions(literal)):
                    yield Statement((literal,), part.conditions, unless=unless)

    def _exceptions(self, literal: Literal) -> tuple[tuple[tuple[str, str], ...], ...]:
        """Each binding of its variables under which a supposition contradicts it."""
        found = []
        for new, _ in self._supposed:
            old = literal
            if _measure(new).comparison and _measure(old).comparison:
                new, old = _measure(new), _measure(old)
            if new.predicate == OUTRANKS and new.is_order and not (new.negated or old.negated):
                new = replace(new, args=(new.args[1], new.args[0], new.args[2]), negated=True)
            binding = unify(old.keys, new.keys) if old.relation == new.relation else None
            if binding is not None and _excludes(new, replace(old, args=new.args)):
                found.append(tuple((v, new.args[old.args.index(v)]) for v in old.variables))
        return tuple(found)

    def _guarded(self, rule: AspRule) -> AspRule:
        """With its head's arguments named, so that the supposed case can be kept out."""
        head, _, body = rule.text.removesuffix(".").partition(" :- ")
        if not (atom := _HEAD.fullmatch(head)):
            return rule
        for arity in (arity for name, arity in rule.signatures if name == atom["name"]):
            terms = tuple(f"Head_{n}" for n in range(arity))
            guards = [
                f"({','.join(terms[: len(names)])},) != ({','.join(names)},)"
                for new in self._against(Literal(atom["name"], terms, bool(atom["sign"])))
                for names in product(*map(self._spellings, new.args))
            ]
            if guards and _is_one_atom(head, arity):
                named = f"{atom['name']}({','.join(terms)})"
                parts = filter(None, [f"{named} = {head.lstrip('-')}", *guards, body])
                (read,) = read_program(f"{atom['sign']}{named} :- {'; '.join(parts)}.", POOL)
                return replace(rule, traced=read.traced)
        return rule

    def _against(self, head: Literal) -> Iterator[Literal]:
        valued = replace(head, args=head.args[:1]) if len(head.args) == 2 else None
        for new, _ in self._supposed:
            measure = _measure(new)
            if measure.comparison and valued and measure.relation == valued.relation:
                yield from [measure] * (not head.negated)
            elif (new.relation, new.negated) == (head.relation, not head.negated):
                yield new

    def _spellings(self, name: str) -> list[str]:
        """As a .lp file may write it."""
        plain = re.fullmatch(r"(?!not$)[a-z][a-z0-9_]*|-?[0-9]{1,9}", name)
        exact = [c for c in self._constants if constant_name(c) == name]
        alike = [c for c in self._constants if key(constant_name(c)) == key(name)]
        return sorted(exact or alike) or [name if plain else json.dumps(name, ensure_ascii=False)]


def _is_one_atom(head: str, arity: int) -> bool:
    """It is no disjunction, and has that many arguments."""
    bare = re.sub(r'"(?:[^"\\]|\\.)*"', "x", head).partition("(")[2][:-1]
    while (flat := re.sub(r"\([^()]*\)", "", bare)) != bare:
        bare = flat
    return ")" not in bare and all(pool.count(",") == arity - 1 for pool in bare.split(";"))


def _facts(premise: Premise) -> list[Literal]:
    """A plain fact of a .lp file is also a line of the notation."""
    found: list[Literal] = []
    for part in premise:
        if isinstance(part, Statement):
            found += part.conclusions * part.is_fact
        elif ":-" not in part.text and ".." not in part.text:
            with suppress(LogicError):
                found += _facts(parse(part.text.removesuffix(".")))
    return found


def _measure(literal: Literal) -> Literal:
    """`age(ann, 3)` is how a .lp file says `age(ann) = 3`."""
    *things, last = literal.args
    if len(things) != 1 or literal.negated or literal.comparison or not last.isdecimal():
        return literal
    return Literal(literal.predicate, tuple(things), comparison=Comparison("=", Decimal(last)))


def _excludes(new: Literal, old: Literal) -> bool:
    """Both are about the same thing."""
    if not (new.comparison and old.comparison):
        return not (new.comparison or old.comparison) and new.negated != old.negated
    units = {in_base_unit(c.number, c.unit)[0] for c in (new.comparison, old.comparison)}
    return len(units) > 1 or bool(contradictions([(Statement((new, old)),)], POOL))


def _is_whole(value: Comparison) -> bool:
    unit, number = in_base_unit(value.number, value.unit)
    return value.op == "=" and unit in ("", "%", "$", "€", "£") and number.denominator == 1
