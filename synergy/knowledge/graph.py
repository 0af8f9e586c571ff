"""The graph of one run, kept in step with its journal."""

from collections.abc import Collection, Sequence

from synergy.journal.history import History
from synergy.knowledge.store import GraphStore, Stated
from synergy.language.words import terms
from synergy.logic.notation import Literal, key, parse_statement
from synergy.records import Claim


class ClaimGraph:
    def __init__(self, history: History) -> None:
        self._history = history
        self._store = GraphStore()
        self._stored: set[str] = set()
        self._formal: set[str] = set()

    def close(self) -> None:
        self._store.close()

    def catch_up(self) -> None:
        claims = self._history.claims.values()
        new = [claim for claim in claims if claim.id not in self._stored]
        cited = {source for claim in new for source in claim.sources}
        self._store.add(new, [self._history.sources[source] for source in cited])
        self._stored.update(claim.id for claim in new)
        formal = [claim for claim in claims if claim.logic and claim.id not in self._formal]
        self._store.add_logic(formal)
        self._formal.update(claim.id for claim in formal)

    def mentioning(self, wanted: Collection[str], viewer: str, limit: int) -> list[Claim]:
        self.catch_up()
        found = self._store.mentioning(wanted, self._history.run, viewer, limit)
        return [self._history.claims[claim] for claim in found]

    def stating(self, predicate: str, viewer: str) -> list[Stated]:
        self.catch_up()
        return self._store.stating(predicate, self._history.run, viewer)

    def around(self, question: str, viewer: str, limit: int) -> list[Claim]:
        """Claims joined to the question by a chain of shared words, nearest first."""
        found: dict[str, Claim] = {}
        seen: set[str] = set()
        wanted = set(terms(question))
        while wanted and len(found) < limit:
            found |= {claim.id: claim for claim in self.mentioning(wanted, viewer, limit)}
            seen |= wanted
            wanted = {term for claim in found.values() for term in terms(claim.text)} - seen
        return list(found.values())[:limit]

    def behind(self, query: Sequence[Literal], viewer: str) -> list[Claim]:
        """The facts and rules that can take part in proving or refuting the query."""
        found: dict[str, Claim] = {}
        predicates = {key(literal.predicate): literal.predicate for literal in query}
        waiting = list(predicates.values())
        while waiting:
            for row in self.stating(waiting.pop(), viewer):
                claim = found[row.claim] = self._history.claims[row.claim]
                for statement in map(parse_statement, claim.logic):
                    for literal in statement.conditions:
                        if key(literal.predicate) not in predicates:
                            predicates[key(literal.predicate)] = literal.predicate
                            waiting.append(literal.predicate)
        return list(found.values())
