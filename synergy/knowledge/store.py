"""The claim graph in embedded ladybug. Every query is fixed Cypher with parameters."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from synergy.files import bundled
from synergy.language.words import terms
from synergy.logic.notation import key, parse_statement
from synergy.records import Claim, Source

_VISIBLE = "c.run = $run AND ($viewer = '' OR size(c.audience) = 0 OR $viewer IN c.audience)"


@dataclass(frozen=True)
class Stated:
    """A claim that concludes something about a predicate."""

    claim: str
    args: tuple[str, ...]
    negated: bool
    ruled: bool


class GraphStore:
    """In memory and built from the journal, because a file would take only one writing process."""

    def __init__(self) -> None:
        # Left to itself, ladybug loads this with RTLD_GLOBAL, and llama.cpp, loaded later, then
        # binds to its C++ symbols and aborts the process.
        import_module("ladybug._lbug")
        import ladybug

        self._database = ladybug.Database(
            ":memory:", buffer_pool_size=2**29, max_num_threads=1, max_db_size=2**33
        )
        self._connection = ladybug.Connection(self._database)
        self._connection.execute((bundled("kb") / "schema.cypher").read_text("utf-8"))

    def close(self) -> None:
        self._connection.close()
        self._database.close()

    def add(self, claims: Sequence[Claim], sources: Sequence[Source]) -> None:
        self._each(
            [s.model_dump(mode="json", exclude={"text"}) for s in sources],
            """MERGE (s:Source {id: row.id})
            SET s.run = row.run, s.kind = row.kind, s.source = row.source,
            s.audience = row.audience""",
        )
        rows = [
            c.model_dump(mode="json", include={"id", "run", "text", "turn", "audience"})
            for c in claims
        ]
        self._each(
            rows,
            """CREATE (:Claim {id: row.id, run: row.run, text: row.text, turn: row.turn,
            audience: row.audience})""",
        )
        self._link("Member", "name", "<-[:ASSERTED]-", [(c.id, c.by) for c in claims])
        self._link("Source", "id", "-[:CITES]->", [(c.id, s) for c in claims for s in c.sources])
        # A claim that was born as logic is reached through its predicates alone.
        mentions = [(c.id, term) for c in claims if not c.logic for term in terms(c.text)]
        self._link("Entity", "name", "-[:MENTIONS]->", mentions)

    def add_logic(self, claims: Sequence[Claim]) -> None:
        rows = [
            {
                "claim": claim.id,
                "name": key(literal.predicate),
                "args": ",".join(map(key, literal.args)),
                "negated": literal.negated,
                "ruled": bool(statement.conditions),
            }
            for claim in claims
            for statement in map(parse_statement, claim.logic)
            for literal in statement.conclusions
        ]
        self._each(
            [{"name": n} for n in {row["name"] for row in rows}], "MERGE (:Entity {name: row.name})"
        )
        self._each(
            rows,
            """MATCH (c:Claim {id: row.claim}), (e:Entity {name: row.name})
            CREATE (c)-[:STATES {args: row.args, negated: row.negated, ruled: row.ruled}]->(e)""",
        )

    def mentioning(self, wanted: Collection[str], run: str, viewer: str, limit: int) -> list[str]:
        """Ids of the claims that mention most of these terms. An empty viewer sees everything."""
        if not wanted:
            return []
        rows = self._rows(
            f"""MATCH (c:Claim)-[:MENTIONS]->(e:Entity) WHERE e.name IN $wanted AND {_VISIBLE}
            RETURN c.id AS id, c.turn AS turn, c.text AS text, count(e) AS shared
            ORDER BY shared DESC, turn, text LIMIT $most""",
            wanted=sorted(wanted), run=run, viewer=viewer, most=limit,
        )  # fmt: skip
        return [row[0] for row in rows]

    def stating(self, predicate: str, run: str, viewer: str) -> list[Stated]:
        rows = self._rows(
            f"""MATCH (c:Claim)-[s:STATES]->(:Entity {{name: $name}}) WHERE {_VISIBLE}
            RETURN c.id, s.args, s.negated, s.ruled ORDER BY c.turn, c.text""",
            name=key(predicate), run=run, viewer=viewer,
        )  # fmt: skip
        return [Stated(claim, tuple(args.split(",")), *flags) for claim, args, *flags in rows]

    def _link(self, label: str, field: str, edge: str, pairs: list[tuple[str, str]]) -> None:
        names = [{"name": name} for name in {name for _, name in pairs}]
        self._each(names, f"MERGE (:{label} {{{field}: row.name}})")
        self._each(
            [{"claim": claim, "name": name} for claim, name in pairs],
            f"MATCH (c:Claim {{id: row.claim}}), (n:{label} {{{field}: row.name}}) "
            f"CREATE (c){edge}(n)",
        )

    def _each(self, rows: Sequence[object], cypher: str) -> None:
        if rows:  # ladybug refuses to unwind an empty list.
            self._rows(f"UNWIND $rows AS row {cypher}", rows=rows)

    def _rows(self, cypher: str, **values: object) -> list[Any]:
        result = self._connection.execute(cypher, values)
        assert not isinstance(result, list)
        return result.get_all()
