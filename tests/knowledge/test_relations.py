"""Entities, their relations and merges, and questions over several hops."""

import asyncio
import json
import re
from contextlib import aclosing
from pathlib import Path

import pytest
from standin import calling

import synergy
from synergy.api.profiles import open_gateway
from synergy.journal.events import Learned
from synergy.journal.history import History
from synergy.knowledge.entities.kept import Kept
from synergy.knowledge.entities.merging import Merger
from synergy.knowledge.entities.network import Network
from synergy.knowledge.entities.quoting import Relations, confirmed
from synergy.records import Claim, Source

EDGES = "MATCH (a:Entity)-[r:RELATED]->(b:Entity) RETURN a.name, r.type, b.name"
QUESTION = "Who leads the crew that maintains the Heron?"
MAINTAINS, LEADS = "The Dock Crew maintains the Heron.", "Ines Vidal leads the dockers."
# What the model reads in each sentence: subject, type, object, and any other fields.
READ = {
    MAINTAINS: ("Dock Crew", "maintains", "Heron", {}),
    LEADS: ("Ines Vidal", "leads", "dockers", {}),
}
SAME = [{"Dock Crew", "dockers"}]
STEP = {"forward": [], "backward": [], "state": "holds", "on": "", "to": 0}
STEPS = [{"backward": ["maintains"]}, {"backward": ["leads"]}]


class Model:
    """Answers each request from what that request shows."""

    def __init__(self, server):
        self.read, self.same, self.start, self.steps = dict(READ), list(SAME), "Heron", STEPS
        self.look_up, self.other = [], lambda call: None
        server.script = self

    def __call__(self, call):
        listed = re.findall(r"^(\d+)\. “(.*?)”", call.body["messages"][0]["content"], re.M)
        if call.shape == "QuestionKind":
            return {"kind": "chain", "names": [self.start]}
        if call.shape == "Relations":
            return self.relations(listed)
        if call.shape == "SameThings":
            return {"groups": [[int(n) for n, name in listed if name in s] for s in self.same]}
        if call.shape == "ChosenPath":
            starts = [int(n) for n, names in listed if self.start in names.split(" / ")]
            steps = [STEP | {"kinds": [], "properties": []} | step for step in self.steps]
            types = {type for step in steps for type in step["forward"] + step["backward"]}
            steps = steps if starts and all(f" {type}" in call.text for type in types) else []
            path = {"start": min(starts, default=0), "steps": steps, "answer_step": len(steps)}
            return path | {"others_only": False, "look_up": self.look_up}
        return self.other(call)

    def relations(self, passages):
        names, relations = {}, []
        for number, text in passages:
            for quote, (subject, type, object, more) in self.read.items():
                if quote in text:
                    ends = [names.setdefault(name, len(names) + 1) for name in (subject, object)]
                    link = {"passage": int(number), "quote": quote, "type": type, "state": "holds"}
                    link |= {"subject": ends[0], "object": ends[1], "since": "", "until": ""}
                    relations.append(link | more)
        blank = {"other_names": [], "kind": "thing", "about": "Of the harbour."}
        things = [
            blank | {"number": n, "name": name, "is_full_name": " " in name}
            for name, n in names.items()
        ]
        return {"things": things, "relations": relations}


@pytest.fixture
def model(server):
    return Model(server)


@pytest.fixture
def ask(model, write):
    write("docs/fleet.md", MAINTAINS)
    write("docs/people.md", LEADS)
    return lambda question=QUESTION, **more: synergy.ask(question, docs="docs", **more)


def edges(label="RELATED", **where):
    return set(synergy.open_kb(**where).cypher(EDGES.replace("RELATED", label)).rows)


def test_two_documents_answer_with_the_path_and_a_query_that_gives_it_again(ask, cli):
    answer = ask()
    assert (answer.route, answer.verdict, answer.names) == ("graph", "true", ("Ines Vidal",))
    quoted = [(step.text, step.by) for step in answer.proof]
    assert quoted[:2] == [(MAINTAINS, "docs/fleet.md"), (LEADS, "docs/people.md")]
    assert quoted[2][0] == '"Dock Crew" in docs/fleet.md is "dockers" in docs/people.md.'
    assert answer.proof[-1].premises == (0, 1, 2)
    assert synergy.open_kb(docs="docs").cypher(answer.query).rows[0][-1] == "Ines Vidal"
    assert "Query: MATCH" in cli("ask", QUESTION, "--docs", "docs").stdout


def test_a_document_is_read_once_until_it_changes(ask, server, write):
    ask()
    Path("docs/people.md").rename("docs/staff.md")
    assert ask().proof[1].by == "docs/staff.md"
    assert (len(server.shaped("Relations")), len(server.shaped("SameThings"))) == (2, 1)
    write("docs/staff.md", "Nobody is in charge.")
    assert ask().route == "documents" and len(server.shaped("Relations")) == 3


def test_only_a_question_over_several_hops_has_anything_read(server, write):
    synergy.ask("Why is the Heron slow?", docs=write("fleet.md", MAINTAINS))
    assert not server.shaped("Relations")


def test_of_many_documents_only_those_on_the_path_are_read(ask, model, server, write):
    for n in range(30):
        write(f"docs/menu{n}.md", f"On day {n} the canteen serves soup.")
    model.read[far := "Ines Vidal reports to Omar Aziz."] = (
        "Ines Vidal",
        "reports_to",
        "Omar Aziz",
        {},
    )
    write("docs/chart.md", far)
    model.steps, model.look_up = [*STEPS, {"forward": ["reports_to"]}], ["Ines Vidal"]
    model.same.append({"Ines Vidal"})
    assert ask().names == ("Omar Aziz",)
    assert len(server.shaped("Relations")) < 12


def test_what_was_read_serves_a_small_model_with_no_call(ask, server, monkeypatch):
    ask()
    server.calls.clear()
    monkeypatch.setenv("SYNERGY_PROFILE", "small")
    shown = ask()
    assert (shown.route, shown.verdict) == ("graph", None) and LEADS in shown.answer
    assert ask("maintains(Y, heron) & leads(X, Y)").names == ("Ines Vidal",)
    assert server.calls == []


@pytest.mark.parametrize("state", ["denied", "planned", "ended"])
def test_what_does_not_hold_is_no_plain_edge(ask, model, state):
    model.read[LEADS] = (*READ[LEADS][:3], {"state": state})
    assert ask().route == "documents"
    assert edges(docs="docs") == {("Dock Crew", "maintains", "Heron")}
    assert edges(state.upper(), docs="docs") == {("Ines Vidal", "leads", "Dock Crew")}


@pytest.mark.parametrize(
    "fault",
    [{"quote": "Ines Vidal runs the dockers."}, {"quote": ""}, {"passage": 7}, {"object": 9}],
)
def test_a_relation_that_its_passage_does_not_bear_out_is_left_out(ask, model, fault):
    model.read[LEADS] = (*READ[LEADS][:3], fault)
    assert ask().route == "documents"
    assert edges(docs="docs") == {("Dock Crew", "maintains", "Heron")}


def test_a_quotation_is_shown_as_its_whole_sentence(ask, model):
    model.read[LEADS] = (*READ[LEADS][:3], {"quote": "vidal leads"})
    assert ask().proof[1].text == LEADS


def test_a_heading_may_name_one_end(ask, model, server, write):
    write("docs/people.md", "# The dockers\n\nOwner: Ines Vidal.")
    model.read["Owner: Ines Vidal"] = READ[LEADS]
    assert ask().names == ("Ines Vidal",)
    assert any("Under “The dockers" in call.text for call in server.shaped("Relations"))


def test_times_choose_the_edge_and_a_year_that_the_text_lacks_is_dropped(ask, model, write):
    before, after = (
        "Omar led the dockers from 2011 to 2014.",
        "Ines has led the dockers since 2015.",
    )
    write("docs/people.md", f"{before} {after}")
    model.read[before] = ("Omar", "leads", "dockers", {"since": "2011", "until": "2014"})
    model.read[after] = ("Ines", "leads", "dockers", {"since": "2015", "until": "2016"})
    assert ask().names == ("Ines",)
    for on, names in {
        "2014-06": ("Omar",),
        "2011": ("Omar",),
        "2019": ("Ines",),
        "2009": (),
    }.items():
        model.steps = [STEPS[0], STEPS[1] | {"on": on}]
        assert ask().names == names


@pytest.mark.parametrize("rows", ["1", "2"])
def test_a_document_that_says_it_has_ended_gives_a_conflict(ask, model, write, monkeypatch, rows):
    monkeypatch.setenv("SYNERGY_GRAPH_ROWS", rows)
    write("docs/news.md", left := "Ines Vidal no longer leads the dockers.")
    model.read[left] = (*READ[LEADS][:3], {"state": "ended"})
    model.same.append({"Ines Vidal"})
    answer = ask()
    assert (answer.verdict, answer.names) == ("conflict", ())
    assert {LEADS, left} <= {step.text for step in answer.proof}


@pytest.mark.parametrize("profile", ["strong", "small"])
def test_namesakes_stay_apart_in_the_graph_and_in_the_solver(
    ask, model, write, monkeypatch, profile
):
    write("docs/fleet.md", first := "Chris maintains the Heron.")
    write("docs/people.md", second := "Ines Vidal leads Chris.")
    model.read = {
        first: ("Chris", "maintains", "Heron", {}),
        second: ("Ines Vidal", "leads", "Chris", {}),
    }
    assert ask().route == "documents"
    monkeypatch.setenv("SYNERGY_PROFILE", profile)
    assert ask("maintains(Y, heron) & leads(X, Y)").names == ()
    assert (
        "2 things are called chris"
        in synergy.ask("maintains(chris, Y) & leads(X, Y)", docs="docs").answer
    )


@pytest.mark.parametrize("is_one", [True, False])
def test_a_full_name_meets_by_spelling_until_a_strong_model_has_judged(ask, model, write, is_one):
    first, second = "Chris Lee maintains the Heron.", "Ines Vidal leads Chris Lee."
    model.read[first] = ("Chris Lee", "maintains", "Heron", {})
    model.read[second] = ("Ines Vidal", "leads", "Chris Lee", {})
    for file in (write("docs/fleet.md", first), write("docs/people.md", second)):
        synergy.ask(QUESTION, docs=file)
    assert ask("maintains(Y, heron) & leads(X, Y)").names == ("Ines Vidal",)
    model.same = [{"Chris Lee"}] * is_one
    assert ask().names == ask("maintains(Y, heron) & leads(X, Y)").names == ("Ines Vidal",) * is_one


def test_a_merge_is_listed_and_once_undone_stays_undone(ask, cli, write):
    ask()
    id, said = cli("kb", "merges").stdout.split("  ")
    assert '"Dock Crew" in docs/fleet.md is "dockers" in docs/people.md' in said
    assert cli("kb", "unmerge", "nonsense").exit_code == 2
    assert cli("kb", "unmerge", id).exit_code == 0
    assert ask().route == "documents" and "undone" in cli("kb", "merges").stdout
    write("docs/people.md", f"{LEADS} They start early.")
    assert ask().route == "documents"


def test_a_damaged_reading_is_read_again_and_damaged_merges_are_an_error(ask):
    ask()
    home = synergy.Settings.load().home
    for file in home.glob("relations/v1/*"):
        file.write_text("{")
    assert ask().names == ("Ines Vidal",)
    (home / "merges.json").write_text("{")
    with pytest.raises(synergy.InputError, match=r"merges\.json is damaged"):
        ask()


def test_forgetting_a_document_forgets_its_relations_and_merges(ask, cli):
    ask()
    assert cli("forget", "docs/people.md").exit_code == 0
    home = synergy.Settings.load().home
    kept = "".join(f.read_text() for f in (home / "merges.json", *home.glob("relations/v1/*")))
    assert "Heron" in kept and "dockers" not in kept


def test_a_document_is_forgotten_under_its_new_name(ask, cli):
    ask()
    Path("docs/people.md").rename("docs/staff.md")
    ask()
    assert cli("forget", "docs/staff.md").exit_code == 0
    kept = synergy.Settings.load().home.glob("relations/v1/*")
    assert not any("Ines" in file.read_text() for file in kept)


@pytest.mark.parametrize("is_forgotten", [False, True])
def test_two_names_still_meet_when_the_third_that_joined_them_is_gone(
    ask, model, write, cli, is_forgotten
):
    file = write("docs/shifts.md", said := "The A Shift maintains the Heron.")
    model.read[said] = ("A Shift", "maintains", "Heron", {})
    model.same = [{"A Shift", "Dock Crew", "dockers"}, {"Heron"}]
    assert ask().names == ("Ines Vidal",)
    merges = synergy.open_kb(docs="docs").merges()
    assert [merge.one.name for merge in merges].count("A Shift") == 2
    if is_forgotten:
        assert cli("forget", file).exit_code == 0
    Path(file).unlink()
    assert ask().names == ("Ines Vidal",)


def test_names_and_types_stay_text(ask, model, write, monkeypatch):
    name = "O'Neil\\\"}) DELETE n"
    model.read[said := "O'Neil DELETE n leads the dockers."] = (name, "x'] leads).", "dockers", {})
    write("docs/people.md", said)
    model.steps = [STEPS[0], {"backward": ["x_leads"]}]
    assert ask().names == (name,)
    monkeypatch.setenv("SYNERGY_GRAPH_ROWS", "2")
    solved = ask()
    assert (solved.route, solved.names) == ("solver", (name,))


def test_a_path_of_types_that_were_not_shown_is_refused(ask, model, server):
    model.steps = [{"backward": ["maintains", "subject"]}]
    assert ask().route == "documents"
    assert "only the listed types" in server.shaped("ChosenPath")[-1].text


def test_a_path_does_not_get_round_a_sentence_that_sets_its_rule_aside(ask, model, write):
    model.steps = [STEPS[0], {"backward": ["answers_for"]}]
    rule = "leads(X, Y) -> answers_for(X, Y)"
    assert ask(facts=write("rules.txt", rule)).verdict == "true"
    answer = ask(facts=write("rules.txt", f"{rule}\nNone of this applies in August."))
    assert answer.verdict == "unknown" and "August" in answer.answer


def test_a_path_through_facts_does_not_get_round_an_unread_sentence(server, write, monkeypatch):
    monkeypatch.setenv("SYNERGY_PROFILE", "small")
    facts = "maintains(dock, heron)\nleads(ines, dock)\nInes probably no longer leads the dock."
    answer = synergy.ask("maintains(Y, heron) & leads(X, Y)", facts=write("f.txt", facts))
    assert answer.verdict == "unknown" and "probably" in answer.answer


def test_a_sparse_path_goes_to_the_solver_with_the_rules(ask, model, write):
    model.steps = [STEPS[0], {"backward": ["answers_for"], "properties": ["senior"]}]
    rules = write("rules.txt", "leads(X, Y) -> answers_for(X, Y)\nleads(X, Y) -> senior(X)")
    answer = ask(facts=rules)
    assert (answer.route, answer.verdict, answer.names) == ("solver", "true", ("Ines Vidal",))
    said = [step.text for step in answer.proof]
    assert {MAINTAINS, LEADS, "So Ines Vidal answers for Dock Crew."} <= set(said)
    assert all(n < place for place, step in enumerate(answer.proof) for n in step.premises)
    assert "synergy_path" not in answer.model_dump_json()


def test_facts_in_words_are_read_for_the_question(model, write):
    answer = synergy.ask(QUESTION, facts=write("f.txt", f"{MAINTAINS}\n{LEADS}"))
    assert (answer.route, answer.names) == ("graph", ("Ines Vidal",))
    assert [source.source for source in answer.sources] == ["f.txt:1", "f.txt:2"]


@pytest.mark.parametrize(
    ("question", "names"),
    [
        ("maintains(Y, heron) & leads(X, Y)", ("ines",)),
        ("leads(X, Y) & maintains(Y, tern)", ("adam",)),
        ("leads(adams, Y) & maintains(Y, X)", ()),
        ("maintains(Y, heron) & leads(Z, Y) & above(X, Z)", ("kim", "omar")),
        ("leads(X, Y) & maintains(Y, Z)", ()),
    ],
)
def test_a_path_in_the_notation_needs_no_model(server, write, question, names):
    facts = """maintains(dock, heron)\nleads(ines, dock)\nmaintains(yard, tern)\nleads(adam, yard)
        leads(adams, office)\nabove(omar, ines)\nabove(X, Y) & above(Y, Z) -> above(X, Z)"""
    files = [write("f.txt", facts), write("more.lp", "above(kim, omar).")]
    answer = synergy.ask(question, facts=files)
    assert (tuple(sorted(answer.names)), server.calls) == (names, [])
    assert answer.verdict == ("true" if names else "unknown")


@pytest.mark.parametrize("rows", ["1", "9"])
def test_one_hop_may_go_either_way(ask, model, write, monkeypatch, rows):
    monkeypatch.setenv("SYNERGY_GRAPH_ROWS", rows)
    led, above = "The dockers are led by Omar Aziz.", "The dockers lead the Cadets."
    write("docs/people.md", f"{LEADS} {led} {above}")
    model.read[led] = ("dockers", "led_by", "Omar Aziz", {})
    model.read[above] = ("dockers", "leads", "Cadets", {})
    model.steps = [STEPS[0], {"backward": ["leads"], "forward": ["led_by"], "kinds": ["thing"]}]
    assert sorted(ask().names) == ["Ines Vidal", "Omar Aziz"]
    model.steps[1]["kinds"] = ["ship"]
    assert ask().route == "documents"


def test_a_small_model_shows_the_path_in_facts(server, write, monkeypatch):
    monkeypatch.setenv("SYNERGY_PROFILE", "small")
    server.logic = {
        "Adam maintains Heron.": "maintains(adam, heron)",
        "Ines trains Adam.": "trains(ines, adam)",
        "Omar trains Adams.": "trains(omar, adams)",
    }
    facts = write("f.txt", "\n".join(server.logic))
    answer = synergy.ask("Who trains the person who maintains Heron?", facts=facts)
    assert answer.answer == "The graph holds this: “Adam maintains Heron.” “Ines trains Adam.”"


@pytest.fixture
def asking(ask, model, team, server):
    """Runs a team in which each member asks the question. Returns what each was told."""

    def asking(**fields):
        def reply(call):
            if "ask" in call.tools and not call.results:
                return calling(("ask", {"question": QUESTION}))

        model.other = reply
        assert team({"members": ["ann", "bo"], "hear_everyone": True}, **fields).wait().turns
        return {call.member: call.results[0] for call in server.calls if call.results}

    return asking


def test_a_runs_relations_are_stored_merged_and_undone(engine, asking, cli, monkeypatch):
    assert "Ines Vidal." in asking(documents=["docs"])["Ann"]
    kb, merged = synergy.open_kb(), {("Dock Crew", "maintains", "Heron")}
    assert edges() == merged | {("Ines Vidal", "leads", "Dock Crew")}
    walk = "MATCH (a:Entity {name: 'Heron'})-[:RELATED*2..2]-(b:Entity) RETURN b.name"
    assert ("Ines Vidal",) in kb.cypher(walk).rows
    kb.unmerge(kb.merges()[0].id)
    kb.rebuild()
    assert edges() == merged | {("Ines Vidal", "leads", "dockers")}
    before = kb.cypher("MATCH (:Entity)-[r:RELATED]->(:Entity) RETURN r ORDER BY r.id").rows
    assert all(
        re.match(r"\d{4}-", r["recorded"]) and r["source"].startswith("docs/") for (r,) in before
    )
    kb.export("kb.json")
    monkeypatch.setenv("SYNERGY_HOME", "elsewhere")
    copy = synergy.import_kb("kb.json")
    assert (
        copy.cypher("MATCH (:Entity)-[r:RELATED]->(:Entity) RETURN r ORDER BY r.id").rows == before
    )
    assert [merge.undone for merge in copy.merges()] == [True]


@pytest.mark.parametrize("private", [{"documents": ["people.md"]}, {"facts": [LEADS]}])
def test_what_is_private_gives_no_path_to_another_member(engine, asking, server, private):
    Path("docs/people.md").rename("people.md")
    told = asking(documents=["docs"], roles={"Ann": private})
    assert "Ines Vidal." in told["Ann"] and "Ines" not in told["Bo"]
    assert not any("dockers" in call.text for call in server.calls if call.member == "Bo")


def test_a_merge_is_checked_without_the_private_claim_that_first_named_it(model, server):
    history, settings = History(""), synergy.Settings.load()
    sources = tuple(
        Source.of("fact", "f", text).model_copy(update={"logic": logic, "audience": audience})
        for text, logic, audience in [
            ("Ines Vidal owes Omar.", "owes(ines_vidal, omar)", ("Ann",)),
            ("Ines Vidal trains Kim.", "trains(ines_vidal, kim)", ()),
            (LEADS, "", ()),
        ]
    )
    history.record(Learned(claims=tuple(map(Claim.given, sources)), sources=sources))
    reading = confirmed(Relations(**model.relations([(1, LEADS)])), sources[2:])
    relation = reading.relations[0].model_copy(update={"claim": sources[2].id})
    history.record(reading.model_copy(update={"relations": (relation,)}))

    def merger(viewer):
        return Merger(history, Network(history, viewer), Kept(settings.home))

    async def check():
        async with aclosing(open_gateway(None, settings, history)) as gateway:
            await merger("Bo").by_meaning([], gateway)

    merger("Ann").by_spelling()
    asyncio.run(check())
    (call,) = server.shaped("SameThings")
    assert "trains Kim" in call.text and "owes" not in call.text


def test_claims_and_findings_give_edges_with_no_call_and_a_retraction_takes_them(
    engine, start, write, server
):
    rows = "".join(
        f"{arm},{int(n % 10 < share)}\n"
        for arm, share in (("old", 2), ("new", 5))
        for n in range(400)
    )
    facts = write("f.txt", "maintains(dock, heron)\nleads(ines, dock)\nnot leads(omar, dock)")
    table = write("test.csv", f"arm,bought\n{rows}")
    run = start("We sell boats.", facts=facts, docs=[table], max_turns=1)
    run.wait()
    assert not server.shaped("Relations")
    assert edges("DENIED") == {("omar", "leads", "dock")}
    assert ("ines", "leads", "dock") in (before := edges())
    assert any(type in ("has_higher", "has_lower") and name == "bought" for _, type, name in before)
    assert synergy.ask("maintains(Y, heron) & leads(X, Y)", run=run.id).names == ("ines",)
    synergy.open_kb().retract("leads(ines, dock)")
    assert edges() == before - {("ines", "leads", "dock")}
    assert synergy.ask("maintains(Y, heron) & leads(X, Y)", run=run.id).verdict == "unknown"
    export = json.loads(synergy.open_kb().export())
    export["relations"][0]["entities"] = []
    with pytest.raises(synergy.InputError, match="a relation rests on what is not there"):
        synergy.import_kb(write("kb.json", json.dumps(export)), "copy")
    del export["relations"], export["merges"], export["compared"]
    synergy.import_kb(write("kb.json", json.dumps(export | {"format": 1})), "old")
    assert ("dock", "maintains", "heron") in edges(run="old")
