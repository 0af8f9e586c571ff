"""The graph of one run, kept in step with its journal."""

from collections.abc import Callable, Collection, Sequence
from contextlib import closing
from itertools import combinations, islice

from synergy.journal.relations import Merged, Related
from synergy.journal.views import ClaimLog
from synergy.knowledge.entities import paths
from synergy.knowledge.entities.network import Network
from synergy.knowledge.stores import allowed, edges
from synergy.knowledge.stores.embedded import embedded_store
from synergy.knowledge.stores.store import Fact, GraphStore
from synergy.records import Claim, Table
from synergy.settings import Settings
from synergy.text.words import terms

MAX_ROWS = 1000
MAX_SECONDS = 5

_PER_TERM = 100


def server_store(history: ClaimLog, settings: Settings) -> GraphStore | None:
    """The run's part of the Neo4j database, if one is set and the run is a stored one."""
    if not settings.neo4j_uri or not history.scope:
        return None
    from synergy.knowledge.stores.server import Server

    engine = Server(settings)
    try:
        return GraphStore(engine, history.scope)
    except BaseException:
        engine.close()
        raise


class ClaimGraph:
    """Only the run's owner writes to a server. Anyone else keeps what it lacks in memory."""

    def __init__(self, history: ClaimLog, settings: Settings) -> None:
        self._history = history
        self._server = server_store(history, settings)
        self._embedded: GraphStore | None = None
        self._seen = 0
        self._linked: object = None
        self._edges: set[str] = set()

    def close(self) -> None:
        for store in self._stores:
            store.engine.close()

    def publish(self) -> None:
        """Bring a server up to date. The embedded store is filled only once it is asked."""
        if self._server:
            self.catch_up()

    def catch_up(self) -> None:
        history = self._history
        claims = [history.claims[id] for id in dict.fromkeys(history.changes[self._seen :])]
        if self._server and history.is_stored:
            self._server.put(claims, history.sources)
            self._link(self._server, claims)
        elif lacking := [c for c in claims if not (self._server and self._server.holds(c))]:
            self._embedded = self._embedded or embedded_store(len(lacking))
            self._embedded.put(lacking, history.sources)
        self._seen = len(history.changes)

    def mentioning(self, wanted: Collection[str], viewer: str, most: int) -> list[Claim]:
        """The claims that mention most of these terms. An empty viewer sees everything."""
        self.catch_up()
        ids: set[str] = set()
        for store in self._stores:
            found = {term: store.mentioning(term, viewer, _PER_TERM) for term in sorted(wanted)}
            ids.update(*found.values())
            # A common word's claims are a mere sample, so with no rarer word they are paired up.
            common = [term for term in found if len(found[term]) >= _PER_TERM]
            if not any(0 < len(some) < _PER_TERM for some in found.values()):
                for a, b in islice(combinations(common, 2), 3):
                    ids.update(store.mentioning_both(a, b, viewer, _PER_TERM))
        claims = [self._history.claims[id] for id in ids if self._stands(id)]
        claims.sort(key=lambda c: (-len(terms(c.text).intersection(wanted)), c.turn, c.text, c.id))
        return claims[:most]

    def stating(self, predicate: str, viewer: str, most: int) -> list[Fact]:
        return self._facts(lambda store: store.stating(predicate, viewer, most))

    def about(
        self, name: str, place: int | None, predicate: str | None, viewer: str, most: int
    ) -> list[Fact]:
        return self._facts(lambda store: store.about(name, place, predicate, viewer, most))

    def walk(self, path: paths.Path, network: Network) -> list[list[edges.Edge]]:
        """The edges of each way along the path. Only those of this network are walked."""
        query, values = paths.cypher(path)
        query = query.replace("{id:", "{synergy_run: $scope, id:", 1)
        if server := self._server_with(network):
            rows = server.engine.rows(query, values | {"scope": server.scope})
        else:
            types = {type for hop in path.hops for type in (*hop.forward, *hop.backward)}
            typed = [edge for edge in network.edges.values() if edge.relation.type in types]
            store = embedded_store(len(typed))
            with closing(store.engine):
                edges.add(store, typed)
                rows = store.engine.rows(query, values | {"scope": store.scope})
        return [[network.edges[id] for id in row[:-1]] for row in rows]

    def cypher(self, query: str, viewer: str = "") -> Table:
        """Read-only Cypher from a user or a model, on what the viewer may see."""
        from synergy.knowledge.stores import isolated

        query, everything = allowed.checked(query), self._history.claims.values()
        claims = [claim for claim in everything if claim.is_open_to(viewer)]
        network = Network(self._history, viewer)
        server = self._server_with(network) if len(claims) == len(everything) else None
        if server and not self._embedded:
            values = {"scope": server.scope}
            return server.engine.table(allowed.scoped(query), values, MAX_ROWS, MAX_SECONDS)
        links = list(network.edges.values())
        return isolated.run(claims, self._history.sources, links, query, MAX_ROWS, MAX_SECONDS)

    def _link(self, server: GraphStore, changed: Sequence[Claim]) -> None:
        """Bring its edges up to date. New claims alone, with no merge, only add their own."""
        history = self._history
        state = (history.last(Related), merged := history.last(Merged), len(history.withdrawn))
        if state != self._linked or (merged and changed):
            wanted, self._edges = Network(history).edges, edges.held(server)
            if gone := self._edges - wanted.keys():
                edges.remove(server, gone)
                self._edges -= gone
        else:
            wanted = Network(history, only=changed).edges if changed else {}
        edges.add(server, [edge for id, edge in wanted.items() if id not in self._edges])
        self._edges.update(wanted)
        self._linked = state

    def _server_with(self, network: Network) -> GraphStore | None:
        """The server, if it holds just these edges."""
        if not self._server:
            return None
        self.catch_up()
        return self._server if edges.held(self._server) == network.edges.keys() else None

    def _facts(self, query: Callable[[GraphStore], list[Fact]]) -> list[Fact]:
        self.catch_up()
        facts = {
            fact for store in self._stores for fact in query(store) if self._stands(fact.claim)
        }
        return sorted(
            facts, key=lambda fact: (self._history.place(fact.claim), fact.predicate, fact.args)
        )

    def _stands(self, id: str) -> bool:
        """A server may be ahead of this reader's journal, or behind it."""
        return id in self._history.claims and id not in self._history.withdrawn

    @property
    def _stores(self) -> list[GraphStore]:
        return [store for store in (self._server, self._embedded) if store]
