"""One suite for both graph engines. `make test-neo4j` runs its other half."""

import asyncio
import secrets
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st
from strategies import NAMES, facts, literals, plain_rules

import synergy
from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.knowledge import graph as graphs
from synergy.knowledge.graph import ClaimGraph
from synergy.knowledge.questions import Knowledge
from synergy.knowledge.relevance import Relevant
from synergy.knowledge.rule_index import RuleIndex
from synergy.logic.notation import parse_query
from synergy.logic.proof import contradictions, prove
from synergy.logic.statements import Query
from synergy.records import Claim, Limits, Source

HOSTILE = 'Kites fly\'}) DETACH DELETE c // "東京" \\u0027'


def owned(*claims):
    history = History("r")
    blank = dict.fromkeys(["problem", "questions", "given", "hypotheses", "docs", "stages"], ())
    uid = secrets.token_hex(8)
    history.record(ev.Started(scenario={}, title="", model="", limits=Limits(), uid=uid, **blank))
    history.is_stored = True
    history.record(ev.Learned(claims=claims))
    return history


def claim(id, logic=None, text=HOSTILE, **fields):
    said = {"run": "r", "by": "O'Neil", "turn": 1, "status": "assumed"} | fields
    return Claim(id=id, text=text, logic=(logic,) if logic else (), **said)


def opened(history):
    return closing(ClaimGraph(history, synergy.Settings.load()))


def test_audience_and_retraction_hold_and_text_stays_text(engine):
    history = owned(claim("open", "flies(kite)"), claim("private", "flies(kite)", audience=["Ann"]))
    with opened(history) as graph:

        def seen(viewer):
            ids = {c.id for c in graph.mentioning(["kite"], viewer, 9)}
            assert ids == {fact.claim for fact in graph.about("kite", 0, None, viewer, 9)}
            return ids

        assert (seen("Ann"), seen("Bob")) == ({"open", "private"}, {"open"})
        assert graph.cypher("MATCH (c:Claim) RETURN c.text", "Bob").rows == ((HOSTILE,),)
        history.record(ev.Retracted(claim="open", by="user"))
        assert seen("Ann") == {"private"}
        rows = graph.cypher(
            "MATCH (m:Member)-[:ASSERTED]->(c {id: 'open'}) RETURN m, c.status"
        ).rows
        assert rows == (({"name": "O'Neil"}, "retracted"),)


def test_one_large_batch_after_another_is_stored_whole(engine):
    history = owned()
    with opened(history) as graph:
        for batch in range(4):
            claims = [claim(f"c{batch}_{n}", f"big(a{batch}_{n})") for n in range(250)]
            history.record(ev.Learned(claims=claims))
            assert len(graph.stating("big/1", "", 5000)) == 250 * (batch + 1)


def test_runs_of_one_id_stay_apart_and_late_logic_is_found(engine):
    one, other = owned(claim("a")), owned(claim("a"), claim("b"))
    with opened(one) as first, opened(other) as second:
        counts = [g.cypher("MATCH (c:Claim) RETURN count(c)").rows[0][0] for g in (first, second)]
        one.record(ev.Formalised(claim="a", logic=('flies("O\'Neil")',)))
        assert counts == [1, 2]
        assert [len(g.about("o'neil", 0, None, "", 9)) for g in (first, second)] == [1, 0]


def test_edges_follow_the_claims_as_they_come_and_go(engine):
    history = owned(claim("a", "owns(ann, kite)"))
    with opened(history) as graph:

        def owners(viewer=""):
            query = "MATCH (a:Entity)-[:RELATED]->(:Entity {name: 'kite'}) RETURN a.name"
            return sorted(name for (name,) in graph.cypher(query, viewer).rows)

        assert owners() == ["ann"]
        many = [claim(f"c{n}", f"owns(p{n}, boat)") for n in range(250)]
        history.record(ev.Learned(claims=(*many, claim("b", audience=["Ann"]))))
        graph.catch_up()
        history.record(ev.Formalised(claim="b", logic=("owns(bo, kite)",)))
        assert (owners(), owners("Cy")) == (["ann", "bo"], ["ann"])
        history.record(ev.Retracted(claim="a", by="user"))
        assert owners() == ["bo"]
        assert graph.cypher("MATCH (e:Entity {kind: ''}) RETURN count(e)").rows == ((253,),)


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(facts, min_size=2, max_size=6), st.lists(plain_rules, max_size=4), literals(NAMES))
def test_each_engine_gives_the_verdict_of_the_whole_theory(engine, sandbox, stated, rules, goal):
    theory = stated + rules
    assume(not contradictions([(statement,) for statement in theory], sandbox))
    history = owned(*(claim(str(n), str(statement)) for n, statement in enumerate(theory)))
    with opened(history) as graph:
        relevant = Relevant(graph, RuleIndex(history, sandbox), "")
        relevant.gather([goal])
    part = [(theory[n],) for n in sorted(map(int, relevant.claims))]
    whole = prove([(statement,) for statement in theory], Query((goal,)), sandbox)
    assert prove(part, Query((goal,)), sandbox).verdict == whole.verdict


def test_only_the_relevant_part_reaches_the_solver(engine, sandbox):
    lines = ["assigned_to(X, Y) & away(Y) -> blocked(X)", "away(ann)", "blue(t7)"]
    lines += [f"assigned_to(t{n}, ann)" for n in range(1000)]
    history = owned(*(claim(str(n), line, text="") for n, line in enumerate(lines)))
    with closing(Knowledge(history, synergy.Settings.load())) as knowledge:
        relevant = Relevant(knowledge.graph, RuleIndex(history, sandbox), "")
        relevant.gather(parse_query("blocked(t7)").literals)
        answer = asyncio.run(knowledge.reasoner.solve("", parse_query("blocked(t7)")))
    assert answer.verdict == "true" and len(relevant.claims) < 200 and "2" not in relevant.claims


@pytest.mark.parametrize(
    "query",
    [
        "CREATE (:Claim)",
        "MATCH (c) DETACH DELETE c",
        "MATCH (c) SET c.text = '' RETURN c",
        "MATCH (c) RETURN c; MATCH (c) DELETE c",
        "LOAD FROM 'notes.csv' RETURN *",
        "WITH 1 AS load LOAD CSV FROM 'file:///notes.csv' AS r RETURN r",
        "COPY (MATCH (c) RETURN c) TO 'out.csv'",
        "MATCH (c) CALL db.labels() YIELD label RETURN label",
        "RETURN apoc.text.join([], '')",
        "UNWIND range(1, 9999999999) AS n RETURN n",
        "MATCH (a)-[*]-(b) RETURN b",
        "MATCH (c) /* */ RETURN c",
        "MATCH (c) RETURN `c`",
        "RETURN '\\u0027'",
        "RETURN [(a)--(b) | b]",
        "RETURN COUNT { (a) }",
        "MATCH order = (n) RETURN n",
        "MATCH (m) WHERE (:Claim {text: 'x'})<--() RETURN m",
        "MATCH (m) WHERE (m)-->() AND ()-[:CITES]->() RETURN m",
        "",
    ],
)
def test_only_one_reading_statement_is_allowed(query):
    with opened(owned(claim("a"))) as graph, pytest.raises(synergy.InputError, match="refused"):
        graph.cypher(query)


def test_a_pattern_in_a_condition_may_start_at_a_variable(engine):
    with opened(owned(claim("a"))) as graph:
        query = "MATCH (c:Claim) WHERE NOT (c)-[:CITES]->(:Source) RETURN c.id"
        assert graph.cypher(query).rows == (("a",),)


def test_outside_cypher_has_limits_and_plain_errors(engine, monkeypatch):
    monkeypatch.setattr(graphs, "MAX_SECONDS", 1)
    with opened(owned(*(claim(str(n), text="") for n in range(200)))) as graph:
        table = graph.cypher("MATCH (a:Claim), (b:Claim) RETURN a.id, b.id;")
        assert (len(table.rows), table.cut) == (1000, True)
        endless = ", ".join(f"({name}:Claim)" for name in "abcdef")
        with pytest.raises(synergy.InputError, match="longer than 1 s"):
            graph.cypher(
                f"MATCH {endless} WHERE a.id + b.id + c.id = d.id + e.id + f.id + 'x' RETURN a"
            )
        with pytest.raises(synergy.InputError, match="The query failed"):
            graph.cypher("MATCH (c:Claim) RETURN c c")


def test_a_team_run_gives_the_same_graph(engine, start):
    result = start(phase="learn").wait()
    rows = synergy.open_kb().cypher(
        "MATCH (m:Member)-[:ASSERTED]->(c:Claim) RETURN c.id, m.name, c.status"
    )
    assert result.status == "finished" and result.recommendation.names == ("persevere",)
    assert {(c.id, c.by, c.status) for c in result.claims} <= set(rows.rows)
    assert synergy.ask("refuted(X)", run=result.id).names == ("H3", "H4")


@pytest.mark.neo4j
def test_other_nodes_are_left_alone_and_forget_removes_ours(neo4j, start):
    neo4j.query("CREATE (:Claim {id: 'theirs'})-[:CITES]->(:Source), (:Claim {id: 'theirs'})")
    everything = "MATCH (n) RETURN count(n)"
    before = neo4j.query(everything)
    run = start(max_turns=1)
    run.wait()
    built, kb = neo4j.query(everything), synergy.open_kb()
    assert built > before and kb.cypher("MATCH (c {id: 'theirs'}) RETURN c").rows == ()
    kb.rebuild()
    assert neo4j.query(everything) == built
    run.forget()
    assert neo4j.query(everything) == before


@pytest.mark.neo4j
def test_a_run_resumes_whole_after_the_server_is_killed(neo4j, start, server):
    server.script = lambda call: neo4j.kill() if len(server.responses) == 2 else None
    run = start(phase="learn")
    failed = run.wait()
    assert failed.status == "failed" and "Neo4j at" in failed.stop_reason and failed.turns
    assert neo4j.password not in failed.model_dump_json()
    server.script = lambda call: None
    neo4j.start()
    result = run.resume().wait()
    assert result.status == "finished" and result.turns[: len(failed.turns)] == failed.turns
    stored = neo4j.query("MATCH (c:Claim {run: $run}) RETURN c.id", run=run.id)
    assert len(stored) == len({id for (id,) in stored} | {claim.id for claim in result.claims})


@pytest.mark.neo4j
def test_a_read_outlives_a_dropped_connection(neo4j, monkeypatch, closed):
    from synergy.knowledge.stores.server import Server

    made, connect = [], socket.socket.connect
    monkeypatch.setattr(socket.socket, "connect", lambda s, to: made.append(s) or connect(s, to))
    store = closed(Server(synergy.Settings.load()))
    made[-1].shutdown(socket.SHUT_RDWR)
    assert store.rows("RETURN 1", {}) == [[1]]


@pytest.mark.neo4j
def test_runs_may_meet_a_new_database_together(neo4j):
    from synergy.knowledge.stores.server import Server

    def ours(kind):
        return neo4j.query(f"SHOW {kind} YIELD name WHERE name STARTS WITH 'synergy' RETURN name")

    settings = synergy.Settings.load()
    Server(settings).close()
    whole = sorted(ours("INDEXES"))
    for kind, each in (("CONSTRAINTS", "CONSTRAINT"), ("INDEXES", "INDEX")):
        for (name,) in ours(kind):
            neo4j.query(f"DROP {each} {name}")
    with ThreadPoolExecutor(12) as pool:
        list(pool.map(lambda _: Server(settings).close(), range(12)))
    assert sorted(ours("INDEXES")) == whole


@pytest.mark.neo4j
def test_a_wrong_password_is_one_clear_line(neo4j, start, monkeypatch):
    monkeypatch.setenv("NEO4J_PASSWORD", "not the one")
    assert "refused the login" in start().wait().stop_reason


def test_a_server_that_is_not_there_fails_the_run_resumably(start, server, monkeypatch):
    monkeypatch.setenv("NEO4J_URI", server.url.replace("http", "nonsense"))
    run = start(phase="learn")
    assert "NEO4J_URI must look like" in run.wait().stop_reason
    monkeypatch.delenv("NEO4J_URI")
    assert synergy.open_run(run.id).resume().wait().status == "finished"


def test_graphs_that_share_a_database_stay_apart_and_outlast_each_other(monkeypatch):
    from synergy.knowledge.stores import embedded

    monkeypatch.setattr(embedded, "_GRAPHS", 2)
    sources = [Source.of("problem", "a", f"Oban charges {n} a day.") for n in range(3)]
    stores = [embedded.embedded_store(1) for _ in sources]
    for store, source in zip(stores, sources, strict=True):
        store.put([Claim.given(source)], {source.id: source})
    for store, source in zip(stores, sources, strict=True):
        assert store.mentioning("oban", "", 9) == [source.id]
        store.engine.close()
        store.engine.close()
