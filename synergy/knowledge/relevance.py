"""The part of the graph that bears on some literals. Nothing else reaches the solver."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence

from synergy.knowledge.graph import ClaimGraph
from synergy.knowledge.rule_index import RuleIndex
from synergy.knowledge.stores.store import ORDER, Fact, filed_under
from synergy.logic import meanings
from synergy.logic.missing import unify
from synergy.logic.names import is_variable
from synergy.logic.statements import OUTRANKS, AspRule, Literal, Relation, Statement

MAX_FACTS = 5000

_PER_SUBJECT = 200
# A rule that merely uses a literal can still rule it out. Following those never ends in a large
# graph, so they get this many look-ups, and only those count that find few facts.
_SPARE_LOOK_UPS = 40
_FEW = 25


class Relevant:
    """Works back from the goals through the rules that conclude them, binding names as it goes."""

    def __init__(self, graph: ClaimGraph, index: RuleIndex, viewer: str) -> None:
        self.claims: dict[str, None] = {}
        self.links: dict[Statement, None] = {}
        """What the words themselves say."""
        self.cut = False
        self._graph, self._index, self._viewer = graph, index, viewer
        self._seen: set[tuple[str, tuple[str, ...]]] = set()
        self._subjects: dict[str, list[Fact]] = {}
        self._programs: set[str] = set()
        self._asked: set[Relation] = set()
        self._needed: deque[Literal] = deque()
        self._aside: deque[tuple[str, Statement, dict[str, str]]] = deque()
        self._look_ups = 0

    def gather(self, goals: Sequence[Literal], together: bool = False) -> None:
        """`together` means that only names which fit all the goals matter."""
        self._asked = {goal.relation for goal in goals}
        self._needed += self._instances(Statement((), tuple(goals)), {}) if together else goals
        self._aside.append(("", Statement((), tuple(goals)), {}))
        while self._needed:
            self._follow(self._needed.popleft(), is_needed=True)
        cut, last = self.cut, self._look_ups + _SPARE_LOOK_UPS
        while self._aside and self._look_ups < last:
            id, rule, binding = self._aside.popleft()
            if id or rule.conclusions:
                self._take(id, rule)
            for literal in rule.literals:
                self._follow(literal.bound(binding), is_needed=False)
        self.cut = cut
        stated = (part for id in self.claims for part in self._index.premise(id))
        literals = [lit for part in stated if isinstance(part, Statement) for lit in part.literals]
        for subject in dict.fromkeys(n for lit in (*goals, *literals) for n in lit.things[:1]):
            for kind in () if is_variable(subject) else self._index.vocabulary.kinds(subject):
                self.links[Statement((kind,))] = None

    def facts(self, literal: Literal, most: int = MAX_FACTS) -> list[Fact]:
        """What is stated of the literal's predicate and names, for it or against it."""
        graph, predicate, keys = self._graph, filed_under(literal), literal.keys
        named = [place for place, name in enumerate(keys) if not is_variable(name)]
        if literal.is_order:
            names = (keys[place] for place in named if not keys[place].lstrip("-").isdecimal())
            return [f for name in names for f in graph.about(name, None, ORDER, self._viewer, most)]
        if named[:1] == [0] and keys[0] not in self._subjects:
            self._look_ups += 1
            self._subjects[keys[0]] = graph.about(keys[0], 0, None, self._viewer, _PER_SUBJECT)
        if named[:1] == [0] and len(self._subjects[keys[0]]) < _PER_SUBJECT:
            found = [fact for fact in self._subjects[keys[0]] if fact.predicate == predicate]
        else:
            self._look_ups += 1
            found = (
                graph.about(keys[named[-1]], named[-1], predicate, self._viewer, most)
                if named
                else graph.stating(predicate, self._viewer, most)
            )
            self.cut |= len(found) >= most
        return [fact for fact in found if unify(keys, fact.args) is not None]

    def _follow(self, literal: Literal, is_needed: bool) -> None:
        predicate = filed_under(literal)
        pattern = tuple("" if is_variable(name) else name for name in literal.keys)
        if (predicate, pattern) in self._seen or (predicate, ("",) * len(pattern)) in self._seen:
            return
        if (room := MAX_FACTS + len(self._programs) - len(self.claims)) <= 0:
            self.cut = True
            return
        self._seen.add((predicate, pattern))
        facts = self.facts(literal, room if is_needed else _FEW)
        if not is_needed and len(facts) >= _FEW:
            return
        for fact in facts:
            self.claims[fact.claim] = None
            if fact.predicate == ORDER:  # An order reaches everything that it names.
                self._needed += (Literal(OUTRANKS, (name, "Y", "Z")) for name in fact.args)
        for id, rule in self._index.mentioning(literal, self._viewer):
            if isinstance(rule, AspRule):
                self._needed += self._program(id, rule) if is_needed else ()
                continue
            for own in (own for own in rule.literals if filed_under(own) == predicate):
                binding = {} if own.is_order else unify(own.args, literal.args)
                if binding is None:
                    continue
                self._aside.append((id, rule, binding))
                if is_needed and (own in rule.conclusions or not rule.conclusions):
                    self._take(id, rule)
                    self._needed += self._instances(rule, binding)

    def _program(self, id: str, rule: AspRule) -> Iterable[Literal]:
        """A .lp rule can count and can use `not`, so it needs all of its predicates whole."""
        if id in self._programs:
            return ()
        if not self._programs:
            self.claims |= dict.fromkeys(d for d, _ in self._index.definitions(self._viewer))
        self._programs.add(id)
        self.claims[id] = None
        return rule.patterns

    def _instances(self, rule: Statement, binding: dict[str, str]) -> Iterator[Literal]:
        literals = [literal.bound(binding) for literal in rule.literals]
        joins = [
            literal
            for literal in literals[: len(rule.conditions)]
            if 0 < len(literal.variables) < len(literal.args)
            and not self._index.decides(literal, self._viewer)
            and not self._deed(literal)
        ]
        if not joins:
            yield from literals
            return
        yield from (literal for literal in literals if not literal.variables)
        for fact in self.facts(joins[0]):
            found = unify(joins[0].keys, fact.args) or {}
            yield from self._instances(rule, binding | found)

    def _take(self, id: str, rule: Statement) -> None:
        if id:
            self.claims[id] = None
        else:
            self.links[rule] = None
        for condition in rule.conditions if id else ():
            if deed := self._deed(condition):
                self.links[Statement((condition,), (deed,))] = None
                self._needed.append(deed)

    def _deed(self, condition: Literal) -> Literal | None:
        """A rule on whoever "signs" reaches those who signed. A sum of money may be a rate."""
        is_money = condition.comparison and condition.comparison.unit in ("$", "€", "£")
        if is_money or condition.is_order or condition.relation in self._asked:
            return None
        past = self._index.vocabulary.in_the_past(condition)
        if past is None:
            return None
        said = [self._index.vocabulary.predicates[past.relation], *past.args[1:]]
        phrase = " ".join("it" if is_variable(word) else word for word in said)
        return past if meanings.is_deed(phrase.replace("_", " ")) else None
