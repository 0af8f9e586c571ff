"""A proof from sentences is only as sure as their reading. One that is not sure gives unknown.

A proof gives way if unread text speaks of its conclusion, denies a step or sets a condition; if it
rests on a sentence that may mean only some, or drops a time; or if a narrower rule says otherwise
and is not known not to apply.
"""

from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import suppress
from itertools import islice, pairwise

from synergy.errors import LogicError
from synergy.journal.events import Formalised
from synergy.journal.policies import Compiled
from synergy.journal.views import ClaimLog
from synergy.knowledge.reasoning import Reasoner
from synergy.logic import meanings
from synergy.logic.missing import unify
from synergy.logic.names import PREPOSITIONS, predicate_key
from synergy.logic.notation import parse
from synergy.logic.plain_words import in_words
from synergy.logic.programs import statements_of
from synergy.logic.statements import Literal, Query, Statement
from synergy.models.embedder import similarity
from synergy.models.entailer import entailment
from synergy.records import Answer, Claim
from synergy.text.sentences import sentences
from synergy.text.words import content_words, terms, words

_NAMED = 3


class Doubts:
    """What the solver cannot see about one answer."""

    def __init__(self, answer: Answer, history: ClaimLog, viewer: str) -> None:
        self._answer, self._history, self._viewer = answer, history, viewer
        self._compiled = {id for compiled in history.all(Compiled) for id in compiled.sources}
        self._used = {s.claim: history.claims[s.claim] for s in answer.proof if s.claim}
        said = [part for claim in self._used.values() for part in statements_of(claim.logic)]
        self._stated = [lit for part in said if part.is_fact for lit in part.conclusions]
        self._derived = [
            (literal, [self._used[id] for n in step.premises if (id := answer.proof[n].claim)])
            for step in answer.proof
            for literal in (() if step.claim else _literals(step.logic))
        ]
        self._concluded = [lit for lit, claims in self._derived if any(map(_has_rule, claims))]

    async def weighed(self, reasoner: Reasoner) -> Answer:
        """The answer, or unknown with the reason."""
        answer = self._answer
        # Built-in rules, such as those on hypotheses, have their own readers.
        is_own = any(claim.internal and claim.is_backed for claim in self._used.values())
        if is_own or answer.verdict not in ("true", "false"):
            return answer
        reasons = [*self._misread(), *[reason async for reason in self._excepted(reasoner)]]
        notes = [] if reasons else list(islice(self._unheeded(), _NAMED))
        if not reasons and not notes:
            return answer
        text = " ".join(["Unknown.", *dict.fromkeys(reasons or notes)])
        changes = {"answer": text, "verdict": "unknown", "notes": (*answer.notes, *notes)}
        return answer.model_copy(update=changes | {"names": (), "proof": (), "sources": ()})

    def _misread(self) -> Iterator[str]:
        if words(self._answer.question)[:1] == ["will"] and not self._derived:
            yield "What is stated does not say what will be."
        for claim in filter(self._is_sentence, self._used.values()):
            if self._drops_a_time(claim):
                yield f'This may not hold now: "{claim.text}"'
        for literal, claim, rule in self._applications():
            if _is_a_report(rule) and not meanings.is_of_all(claim.text):
                yield f'This may be about only some of them: "{claim.text}"'
            ends = {_sense(end) for end in rule.conclusions}
            is_backwards = rule.conclusions and _sense(literal) not in ends
            # "Only members can park" is there to be used backwards.
            is_meant = "only" in words(claim.text) or literal.predicate.startswith("can_")
            if is_backwards and not is_meant and _sense(literal.opposite()) in _needs(rule):
                is_clash = any(_sense(lit.opposite()) in ends for lit in self._concluded)
                if is_clash or meanings.is_norm(claim.text):
                    yield f'It follows only if this has no exception and is kept: "{claim.text}"'

    def _drops_a_time(self, claim: Claim) -> bool:
        """In "a member until June", the time was cut off as a fact that nothing here asks for."""
        asked = [self._answer.logic, *(str(rule) for _, _, rule in self._applications())]
        said = (lit for part in statements_of(claim.logic) if part.is_fact for lit in part.literals)
        cut = {lit.predicate for lit in said if lit.predicate in PREPOSITIONS}
        return bool(cut - {"since", *words(" ".join(asked))}) and meanings.names_a_time(claim.text)

    async def _excepted(self, reasoner: Reasoner) -> AsyncIterator[str]:
        """A narrower rule that says otherwise must be known not to apply."""
        others = [(c, part) for c in self._sentences() for part in statements_of(c.logic)]
        for literal, claim, rule in self._applications():
            for other, narrower in others if _needs(rule) else ():
                end = _against(literal, rule, narrower)
                if end is None or (binding := unify(end.args, literal.args)) is None:
                    continue
                case = Query(tuple(need.bound(binding) for need in narrower.conditions))
                without = await reasoner.solve(
                    "",
                    case,
                    self._viewer,
                    lambda c, id=claim.id: c.id != id,  # type: ignore[misc]
                )
                if without.verdict != "false":
                    yield f'This may be an exception: "{other.text}"'

    def _unheeded(self) -> Iterator[str]:
        """Sentences that the solver did not see, or whose logic does not meet the proof's."""
        proved = set(map(_timeless, self._concluded or self._stated))
        applied = {claim.id for _, claim, _ in self._applications()}
        for claim in self._provisos():
            yield f'This may be a condition of the rule before it: "{claim.text}"'
        for claim in self._sentences():
            done = self._history.find(Formalised, f"logic/{claim.id}")
            said = [lit for part in statements_of(claim.logic) for lit in part.literals]
            unread = claim.text * (not said)
            if said and done and done.reason:  # The reason quotes the sentences that failed.
                later = sentences(claim.text)[claim.id in self._used :]
                unread = " ".join(s for s in later if s.partition(" ")[2] in done.reason)
            is_apart = (
                said and claim.id not in self._used and proved.isdisjoint(map(_timeless, said))
            )
            if unread and (claim.id in applied or self._bears(unread, claim)):
                yield f'This was not read, and could change the answer: "{claim.text}"'
            elif is_apart and self._bears(claim.text, claim, read=said):
                yield f'This could change the answer, but is in other words: "{claim.text}"'

    def _provisos(self) -> Iterator[Claim]:
        """Each follows a rule that grants something, and is no rule for a known kind of its own."""
        given = [claim for claim in self._sentences() if claim.status == "given"]
        granting = {claim.id for lit, claim, _ in self._applications() if _is_granted(lit)}
        for before, claim in pairwise(given):
            if before.id not in granting or claim.id in self._used:
                continue
            own = list(statements_of(claim.logic))
            others = (part for c in given if c != claim for part in statements_of(c.logic))
            known = {lit.relation for part in others for lit in part.literals}
            is_own_rule = any(need.relation in known for part in own for need in part.conditions)
            if not is_own_rule and meanings.sets_a_condition(claim.text):
                yield claim

    def _bears(self, text: str, claim: Claim, read: Sequence[Literal] = ()) -> bool:
        """It has a step's words and was not read, or denies a step, or sets other text aside."""
        own, is_given = terms(text), claim.status == "given"
        # A brief tells a story, so one word in common with a conclusion makes no exception.
        is_brief = (
            is_given and getattr(self._history.sources.get(claim.id), "kind", "") == "problem"
        )
        needs = {_sense(need.opposite()) for need in read if need.variables}
        is_open = is_given and needs.isdisjoint(map(_sense, self._stated))
        subjects = terms(" ".join(lit.args[0] for lit in read if lit.args))
        for literal in (lit for lit in (*self._concluded, *self._stated) if lit.args):
            anyone, is_near = literal.bound({literal.args[0]: "someone"}), own & _topic(literal)
            is_named = claim.id in self._used or _is_named(literal.args[0], text)
            is_general = bool(not read or needs or is_near & subjects)
            is_ruled = is_open and is_general and literal in self._concluded
            is_touched = is_named or (is_ruled and not is_brief) or literal.comparison
            if is_given and is_near and not read and is_touched:
                return True
            denials = [_said(literal.opposite())] * is_named + [_said(anyone.opposite())] * is_ruled
            denials += [f"{_said(anyone)} only on a condition"] * (is_ruled and not anyone.negated)
            is_close = is_near or (not read and (is_named or similarity(text, _said(anyone)) > 0.3))
            if is_close and any(entailment(text, f"{d}.") > 1.5 * bool(read) for d in denials):
                return True
        is_new = {lit.relation for lit in read}.isdisjoint(lit.relation for lit in self._stated)
        return is_given and is_new and meanings.overrules(text, plainly=bool(read))

    def _applications(self) -> Iterator[tuple[Literal, Claim, Statement]]:
        """Each conclusion, with the rules that gave it. One in the notation means what it says."""
        for literal, claims in self._derived:
            for claim in filter(self._is_sentence, claims):
                rules = (part for part in statements_of(claim.logic) if part.conditions)
                yield from ((literal, claim, rule) for rule in rules)

    def _sentences(self) -> Iterator[Claim]:
        """Those that stand, and that the viewer may see. A guess overturns nothing."""
        history = self._history
        for claim in filter(self._is_sentence, history.claims.values()):
            stands = claim.id not in history.withdrawn and history.is_sourced(claim.id)
            if stands and claim.is_open_to(self._viewer):
                yield claim

    def _is_sentence(self, claim: Claim) -> bool:
        """It is read by itself: it is not in the notation, and no rulebook has it."""
        is_tried = self._history.find(Formalised, f"logic/{claim.id}") is not None
        is_waiting = not claim.logic and claim.status == "given"
        return (is_tried or is_waiting) and claim.id not in self._compiled


def _against(literal: Literal, rule: Statement, other: Statement) -> Literal | None:
    """What the other rule concludes in the literal's place, if it is about some of the same."""
    wide, narrow = (terms(" ".join(_about(n) for n in r.conditions)) for r in (rule, other))
    if other.conditions == rule.conditions or not wide <= narrow or not other.conditions:
        return None
    is_tier = wide == narrow and any(map(_is_stricter, other.conditions, rule.conditions))
    for end in (end for end in other.conclusions if len(end.args) == len(literal.args)):
        if end.relation == literal.relation:
            if end.negated != literal.negated or end.comparison != literal.comparison:
                return end
        elif is_tier:
            said = _said(end.bound({end.args[0]: literal.args[0]}))
            if entailment(said, _said(literal.opposite())) > 0:
                return end
    return None


def _is_granted(literal: Literal) -> bool:
    return not (literal.negated or literal.predicate.startswith("must_"))


def _is_a_report(rule: Statement) -> bool:
    """It tells what a kind of thing once did, as "Customers complained" does."""

    def is_over(literal: Literal) -> bool:
        said = predicate_key(literal.predicate, len(literal.args))
        is_passive = said.rpartition("_")[2] in PREPOSITIONS  # As in "are approved by".
        return said.startswith("was_") or (said.startswith("did_") and not is_passive)

    (kind, *more), ends = rule.conditions, rule.conclusions
    return not (more or is_over(kind) or kind.comparison) and any(map(is_over, ends))


def _has_rule(claim: Claim) -> bool:
    said = statements_of(claim.logic)
    return not said or not all(part.is_fact for part in said)


def _is_named(name: str, text: str) -> bool:
    """Its label is enough for order B30, but the Cedar file is not the Alder file."""
    last = name.rpartition("_")[2]
    return set(words(name if last.isalpha() else last)) <= set(words(text))


def _is_stricter(one: Literal, other: Literal) -> bool:
    a, b = one.comparison, other.comparison
    return bool(a and b and a.op[0] == b.op[0] and (a.number > b.number) == (a.op[0] == ">"))


def _literals(logic: str) -> Sequence[Literal]:
    with suppress(LogicError):
        return parse(logic)[0].conclusions
    return ()


def _timeless(literal: Literal) -> str:
    return predicate_key(literal.predicate, 2).removeprefix("was_").removeprefix("did_")


def _sense(literal: Literal) -> tuple[object, bool]:
    return literal.relation, literal.negated


def _needs(rule: Statement) -> set[tuple[object, bool]]:
    return set(map(_sense, rule.conditions))


def _about(literal: Literal) -> str:
    objects = (name for name in literal.args[1:] if name not in literal.variables)
    return " ".join([literal.predicate, *objects])


def _topic(literal: Literal) -> frozenset[str]:
    """The last word of what it says, and its unit."""
    unit = literal.comparison.unit if literal.comparison else ""
    return terms(" ".join([*content_words(_about(literal))[-1:], unit]))


def _said(literal: Literal) -> str:
    """The entailer follows "does not" better than "it is not the case"."""
    said = in_words(literal)
    if said.startswith("it is not the case"):
        said = f"{literal.args[0]} does not {_about(literal)}"
    return said.replace("_", " ")
