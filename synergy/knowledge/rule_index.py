"""A run's rules by predicate, and its vocabulary. Facts are many, and stay in the graph."""

from collections import defaultdict
from collections.abc import Iterator

from synergy.journal.events import Formalised
from synergy.journal.views import ClaimLog
from synergy.knowledge.stores.store import filed_under
from synergy.logic.names import constant_name, is_variable
from synergy.logic.programs import PREFIX, read_program, statements_of
from synergy.logic.sandbox import Sandbox
from synergy.logic.statements import AspRule, Literal, Premise, Statement
from synergy.logic.vocabulary import Vocabulary
from synergy.records import Claim
from synergy.text.words import terms

Entry = tuple[str, Statement | AspRule]
"""A claim's id, or nothing for what the words themselves say, and one of its rules."""


def words_of(literal: Literal) -> frozenset[str]:
    """A sentence that states it has one of these: its predicate's or, for "has", its names'."""
    named = " ".join(name for name in literal.args if not is_variable(name))
    return terms(literal.predicate.replace("_", " ")) or terms(named.replace("_", " "))


class RuleIndex:
    def __init__(self, history: ClaimLog, sandbox: Sandbox) -> None:
        self._history = history
        self._sandbox = sandbox
        self._vocabulary = Vocabulary()
        self._rules: dict[str, list[Entry]] = defaultdict(list)
        self._programs: dict[str, AspRule] = {}
        self._words: set[str] = set()
        self._read: set[str] = set()
        self._seen = 0

    @property
    def vocabulary(self) -> Vocabulary:
        self._catch_up()
        return self._vocabulary

    @property
    def has_rules(self) -> bool:
        """Beside the built-in ones, which no member's words reach."""
        self._catch_up()
        claims = self._history.claims
        return any(not claims[id].internal for rules in self._rules.values() for id, _ in rules)

    def can_use(self, text: str) -> bool:
        """Whether it has a word of a given rule's predicates. Logic is made of a text's words."""
        self._catch_up()
        return not self._words.isdisjoint(terms(text))

    def premise(self, id: str) -> Premise:
        self._catch_up()
        if id in self._programs:
            return (self._programs[id],)
        return statements_of(self._history.claims[id].logic)

    def mentioning(self, literal: Literal, viewer: str) -> Iterator[Entry]:
        self._catch_up()
        yield from self._standing(filed_under(literal), viewer)
        yield from (("", link) for link in self._vocabulary.links(literal.relation))

    def definitions(self, viewer: str) -> Iterator[Entry]:
        """The #const lines, which any rule may use."""
        return self._standing("", viewer)

    def decides(self, literal: Literal, viewer: str) -> bool:
        """Whether a rule can conclude or forbid something of this predicate."""
        return literal.is_order or any(
            isinstance(rule, AspRule)
            or not rule.conclusions
            or any(end.relation == literal.relation for end in rule.conclusions)
            for _, rule in self.mentioning(literal, viewer)
        )

    def _standing(self, predicate: str, viewer: str) -> Iterator[Entry]:
        for id, rule in self._rules.get(predicate, ()):
            if id not in self._history.withdrawn and self._history.claims[id].is_open_to(viewer):
                yield id, rule

    def _file(self, predicate: str, claim: Claim, rule: Statement | AspRule) -> None:
        self._rules[predicate].append((claim.id, rule))
        if claim.turn == 0 and not claim.internal:
            literals = rule.patterns if isinstance(rule, AspRule) else rule.literals
            self._words.update(*map(words_of, literals))

    def _catch_up(self) -> None:
        history = self._history
        changed = [history.claims[id] for id in dict.fromkeys(history.changes[self._seen :])]
        secret = self._vocabulary.secret
        if not self._seen:  # Private facts are there from the start.
            secret.update(*(terms(claim.text) for claim in changed if claim.audience))
        secret.difference_update(*(terms(c.text) for c in changed if secret and not c.audience))
        claims = [claim for claim in changed if claim.logic and claim.id not in self._read]
        programs = [claim for claim in claims if claim.logic[0].startswith(PREFIX)]
        text = "\n".join(claim.logic[0].removeprefix(PREFIX) for claim in programs)
        for claim, rule in zip(
            programs, read_program(text, self._sandbox) if text else (), strict=True
        ):
            self._programs[claim.id] = rule
            self._vocabulary.add(Literal(name, ("X",) * n) for name, n in rule.signatures)
            self._vocabulary.add_names(map(constant_name, rule.constants))
            for predicate in set(map(filed_under, rule.patterns)) or [""]:
                self._file(predicate, claim, rule)
        for claim in claims:
            if self._history.find(Formalised, f"logic/{claim.id}"):
                self._vocabulary.read(claim.text)
            for statement in statements_of(claim.logic):
                self._vocabulary.add(statement.literals)
                for predicate in (
                    () if statement.is_fact else set(map(filed_under, statement.literals))
                ):
                    self._file(predicate, claim, statement)
        self._read.update(claim.id for claim in claims)
        self._seen = len(history.changes)
