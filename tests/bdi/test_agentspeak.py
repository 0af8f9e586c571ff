import asyncio
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from synergy.bdi.agentspeak import load
from synergy.bdi.mind import EVERYONE, Goal
from synergy.bdi.terms import Quoted, Term, read
from synergy.errors import BadReplyError, InputError, ModelError, PluginError, ToolError
from synergy.records import Answer
from synergy.records.turns import Message

PAGE = (Path(__file__).parents[2] / "docs" / "agentspeak.md").read_text(encoding="utf-8")


class Desk:
    def __init__(self, *replies):
        self.replies, self.calls = list(replies), []

    async def _reply(self, *call, **arguments):
        self.calls.append((*call, arguments) if arguments else call)
        if isinstance(reply := self.replies.pop(0), Exception):
            raise reply
        return reply

    write = choose = ask = call = _reply


@pytest.fixture
def agent(write):
    def agent(source, name="ann", **options):
        return load(write(f"{name}.asl", source), **options)

    return agent


def cycle(agent, *messages, **percepts):
    for message in messages:
        agent.receive(message)
    return asyncio.run(agent.acycle(percepts))


def bo(act, content, thread=""):
    return Message("ann", act, content, sender="bo", thread=thread)


def restored(agent, program=None):
    state = json.loads(json.dumps(agent.save(), sort_keys=True, allow_nan=False))
    again = (program or agent).spawn(agent.name, state)
    again.desk = agent.desk
    return again


def talk(*agents):
    """Delivers messages until none is left, restoring each agent for each turn as a team does."""
    team, said, busy = {agent.name: agent for agent in agents}, [], True
    while busy:
        busy = False
        for name in team:
            team[name] = restored(team[name])
            for action in cycle(team[name]):
                if isinstance(action, Message) and action.to in team:
                    team[action.to].receive(action.model_copy(update={"sender": name}))
                    busy = True
                else:
                    said.append(action)
    return said


def beliefs(agent):
    return [(str(term), source) for term, source in agent.held()]


def test_the_example_buys_or_recovers(agent):
    def shop(item):
        buyer = agent(re.search(r"```asl\n(.*?)```", PAGE, re.S)[1])
        buyer.desk = Desk("One lamp, please.")
        buyer.receive(bo("achieve", f"buy({item})"))
        seller = agent("price(lamp, 42). price(sofa, 900). +order(X) <- .print(X).", "seller")
        return talk(buyer, seller)

    assert shop("lamp") == [Message("bo", "tell", "bought(lamp)"), "One lamp, please."]
    assert shop("sofa") == [Message("bo", "tell", "~bought(sofa)")]
    assert shop("yacht") == [Message("bo", "tell", "~bought(yacht)")]


@pytest.mark.parametrize(
    ("body", "printed"),
    [
        ('X = 7 div 2 + 2 ** 3 - -1; .print(X, " ", 7 / 2, " ", -7 mod 2)', "12 3.5 -1"),
        ('X = "n=" + 1; .print(X, f("a", [b]))', 'n=1f("a", [b])'),
        ("[A, B|T] = [1, 2, 3]; .print([B, A|T])", "[2, 1, 3]"),
        ("f(1) =.. L; T =.. [g, [2], []]; .print(L, T)", "[f, [1], []]g(2)"),
        ("if (n(9)) { .print(a) } elif (n(X) & X > 1) { .print(X) } else { .print(c) }", "2"),
        ("if (n(9)) { .print(a) } else if (n(8)) { .print(b) } else { .print(c) };", "c"),
        ("for (n(X)) { for (.range(Y, 1, X)) { +p(X, Y) } }; .print(.count(p(_, _)))", "6"),
        ("+i(0); while (i(I) & I < 5) { -+i(I + 1) }; .findall(I, i(I), L); .print(L)", "[5]"),
        ("+n(4); -n(X); -n(Y); -gone; .findall(N * 2, n(N), L); .print(X, Y, L)", "41[4, 6]"),
        (".abolish(n(_)); not n(_); .count(n(_), N); .print(N)", "0"),
        ("!double(4, X); ?triple(X, Y); .print(Y)", "24"),
        ("G = double(1, X); !G; .print(X)", "2"),
        (".findall(I, .range(I, 900), L); ?size(L, N); .print(N)", "900"),
        (
            '.sort([b, "s", 2, 1], L); .reverse(L, R); .nth(1, R, X); .print(R, X)',
            '[b, "s", 2, 1]s',
        ),
        (".min([2, 1], A); .max([2, 1], B); .concat([A], [B], L); .length(L, N); .print(N)", "2"),
        ('.concat(a, "b", 1, S); .upper_case(S, U); .substring("B", U, P); .print(U, P)', "AB11"),
        (".union([2], [1], U); .difference(U, [2], D); .delete(0, U, E); .print(D, E)", "[1][2]"),
        ('.term2string(T, "f(1)"); .literal(T); .ground(T); not .atom(T); .print(T)', "f(1)"),
        (".setof(X mod 2, n(X), S); .print(math.sum(S) + math.round(1.5) + .length(S))", "5"),
        ("+begin(end); ?begin(X)[source(S)]; .my_name(N); .print(X, S, N)", "endselfann"),
        ("+~wet[sure(3)]; not wet; not ~wet[sure(1)]; ?~wet[sure(X)]; .print(X)", "3"),
        (
            '.add_plan("@hi +!hi <- .print(hi)"); !hi; .remove_plan(hi); not .plan_label(_, hi)',
            "hi",
        ),
        ("!!double(1, _); .intend(double(X, _)); .print(X); .drop_all_intentions; .print(no)", "1"),
    ],
)
def test_the_language(agent, body, printed):
    ann = agent(f"""
        n(1). n(2). n(3).
        size([], 0).
        size([_|T], N) :- size(T, M) & N = M + 1.
        !main.
        +!double(X, Y) <- Y = X * 2.
        +?triple(X, Y) <- Y = X * 3.
        +!main <- {body}.""")
    assert cycle(ann) == [printed]


def test_actions_are_returned_and_nothing_is_printed(agent, capfd):
    ann = agent("""+!g <- lock(door, 2); .broadcast(tell, shut); .send([bo, "Cy B"], achieve, go).
        late(belief). !g. -!g <- true.""")
    assert cycle(ann) == [
        Term("lock", ("door", 2)),
        Message(EVERYONE, "tell", "shut"),
        Message("bo", "achieve", "go"),
        Message("Cy B", "achieve", "go"),
    ]
    assert capfd.readouterr() == ("", "")


def test_a_percept_replaces_the_last_of_its_key(agent):
    ann = agent('+door(X)[source(percept)] <- .print("+", X). -door(X) <- .print("-", X).')
    assert cycle(ann, door="open", wet=False) == ["+open"]
    ann = restored(ann)
    assert cycle(ann, door="open") == []
    assert cycle(ann, door="shut") == ["-open", "+shut"]
    assert "percept odd was ignored" in cycle(ann, odd=object())[0]
    assert beliefs(ann) == [("~wet", "percept"), ("door(shut)", "percept")]


def test_held_gives_plain_facts(agent):
    ann = agent('f(2.0, "a", a, [true], g(0.5))[source(model)]. r(X) :- f(X, _, _, _, _).')
    [(term, source)] = ann.held()
    assert (term, source) == (Term("f", (2, "a", "a", [True], Term("g", (0.5,)))), "model")
    assert [type(arg) for arg in term.args[:3]] == [int, Quoted, str]


def test_tell_and_untell_touch_only_the_senders_word(agent):
    ann = agent('p(1). +p(X)[source(S)] <- .print("+", X, S). -p(X) <- .print("-", X).')
    assert cycle(ann) == ["+1self"]
    assert cycle(ann, bo("tell", "[p(1), p(2)]"), bo("tell", "p(2)")) == ["+1bo", "+2bo"]
    assert cycle(ann, Message("ann", "tell", "p(3)[source(self)]", sender="Cy B")) == ["+3Cy B"]
    assert cycle(ann, bo("untell", "p(_)")) == ["-2", "-1"]
    assert beliefs(ann) == [("p(1)", "self"), ("p(3)", "Cy B")]


def test_achieve_and_unachieve(agent):
    ann = agent("+!buy(X) <- .send(seller, askOne, price(X, P), A); .print(A).")
    asked = cycle(ann, bo("achieve", "buy(lamp)"), bo("achieve", "buy(rug)"))
    assert cycle(ann, bo("unachieve", "buy(rug)")) == []
    assert ann.pending() == ["Achieve buy(lamp), once seller answers price(lamp, P)."]
    assert "nothing waits" in cycle(ann, bo("tell", "price(rug, 1)", asked[1].thread))[0]
    assert cycle(ann, bo("tell", 'reply("Ten.")', asked[0].thread)) == ['reply("Ten.")']
    assert ann.pending() == ann.held() == []


@pytest.mark.parametrize(
    ("act", "content", "waited_for", "told"),
    [
        ("askOne", "p(X)", "p(1)", ["p(1)"]),
        ("askOne", "p(7)", "false", []),
        ("askOne", "big(X)", "big(2)", ["big(2)"]),
        ("askOne", "next(1, X)", "next(1, 2)", ["next(1, 2)"]),
        ("askAll", "p(_)", "[p(1), p(2)]", ["p(1)", "p(2)"]),
        ("askAll", "q(_)", "[]", []),
        ("askHow", "+!g(a)", '["+!g(X) <- act(X)."]', ["+!g(X) <- act(X)."]),
        ("askHow", "+!h", "[]", []),
    ],
)
def test_questions_are_answered(agent, act, content, waited_for, told):
    ann = agent("""p(1). p(2). big(X) :- p(X) & X > 1.
        +?next(X, Y) <- Y = X + 1. +!g(X) <- act(X). +!g(b).""")
    back = "tellHow" if act == "askHow" else "tell"
    assert cycle(ann, bo(act, content, "t")) == [Message("bo", back, waited_for, thread="t")]
    assert cycle(ann, bo(act, content)) == [Message("bo", back, one) for one in told]


def test_plans_are_taught_and_taken_back(agent):
    ann = agent("@own +!own <- .print(own).")
    plan = "@work +!work(A1) <- .send(bo, achieve, work(A1))."
    for name in ("@work", "work", plan.replace(" <- ", "\n<-")):
        cycle(ann, bo("tellHow", "@work +!work(_) <- .print(old)."), bo("tellHow", plan))
        ann = restored(ann)
        assert cycle(ann, bo("achieve", "work(1)")) == [Message("bo", "achieve", "work(1)")]
        [failed] = cycle(ann, bo("untellHow", name), bo("achieve", "work(1)"))
        assert failed == "The goal work(1) failed (ann.asl): no plan applies."
    refused, printed = cycle(ann, bo("untellHow", "own"), bo("achieve", "own"))
    assert "has taught no plan" in refused and printed == "own"


def test_one_program_learns_from_another(agent):
    ann = agent("""!g. +!g <- .send(bo, askHow, "+!hi(_)", Plans); .add_plan(Plans); !hi(ann);
        .send([bo, cy], askAll, n(_), Both); .print(Both).""")
    teacher = agent('n(1). +!hi(X) <- // greet\n .print("Grüß \\"dich\\", ", X).', "bo")
    assert talk(ann, teacher, agent("", "cy")) == ['Grüß "dich", ann', "[[n(1)], []]"]


@pytest.mark.parametrize(
    ("act", "content"),
    [
        ("tell", "Hello there!"),
        ("tell", "p(X)"),
        ("tell", "[p(1), 2]"),
        ("untell", "X"),
        ("achieve", "42"),
        ("askOne", ""),
        ("askHow", "how?"),
        ("tellHow", ""),
        ("tellHow", "+!g <- .launch."),
        ("tellHow", '{ include("ann.asl") }'),
        ("tellHow", "+!g <- " + "f(" * 500),
    ],
)
def test_a_malformed_message_costs_nothing_else(agent, act, content):
    ann = agent("+ok <- .print(ok).")
    report, printed = cycle(ann, bo(act, content), bo("tell", "ok"))
    assert report.startswith(f"The {act} from bo was ignored: ") and printed == "ok"
    assert beliefs(ann) == [("ok", "bo")]


def test_nobody_waits_for_ever_on_a_malformed_exchange(agent):
    ann = agent("!g. +!g <- .send(bo, askOne, p(_), A). -!g <- .print(sorry).")
    [asked] = cycle(ann)
    assert cycle(ann, bo("tell", "no idea!", asked.thread)) == ["sorry"]
    assert cycle(ann, bo("askOne", "what?", "t"))[1] == Message("bo", "tell", "false", thread="t")


def test_a_question_survives_saving_inside_blocks_and_sub_goals(agent):
    ann = agent("""sum(0). round(0). !main.
        +!main <- while (round(R) & R < 2) {
                for (.member(X, [a, b])) {
                    if (X \\== c) { !cost(X, C); ?sum(S); -+sum(S + C) }
                };
                -+round(R + 1)
            };
            ?sum(S); .print(S).
        +!cost(X, C) <- .send(bo, askOne, price(X, _), price(_, C)).""")
    assert talk(ann, agent("price(a, 1). price(b, 10).", "bo")) == ["22"]


def test_another_process_goes_on_from_the_saved_state(agent):
    ann = agent("""!g. @old +!old <- .print(old). +late <- .print(late).
        +!g <- +b[sure]; .remove_plan(old); N = 1; .set_public(g, N, "Go.");
            .send(bo, askOne, p(_), p(X)); .random(R); ?b[sure]; .print(X, R); !old.""")
    [asked] = cycle(ann)
    ann.receive(bo("tell", "late"))
    ann.receive(bo("tell", "p(5)", asked.thread))
    script = """import asyncio, json, sys
from synergy.bdi.agentspeak import load
ann = load("ann.asl").spawn("ann", json.load(sys.stdin))
print(json.dumps([asyncio.run(ann.acycle()), ann.save()]))"""
    command = [sys.executable, "-c", script]
    done = subprocess.run(command, input=json.dumps(ann.save()), capture_output=True, text=True)
    actions, state = json.loads(done.stdout)
    assert [actions, state, done.stderr] == [cycle(ann), ann.save(), ""]
    assert actions[0] == "late" and actions[1].startswith("50.") and "no plan" in actions[2]
    assert ann.spawn("ann", state).catalogue() == [Goal("g", 1, "Go.")]


def test_a_plan_under_way_finishes_though_the_file_changed(agent):
    ann = agent("!g. +!g <- .send(bo, askOne, p(_), p(X)); .print(X); !h. +!h <- .print(old).")
    [asked] = cycle(ann)
    ann = restored(ann, agent("+!h <- .print(new). +!g."))
    assert cycle(ann, bo("tell", "p(1)", asked.thread)) == ["1", "new"]


@pytest.mark.parametrize(
    ("state", "reason"), [({"format": 2}, "Upgrade"), ({"format": 1}, "damaged")]
)
def test_an_unusable_state_is_refused(agent, state, reason):
    with pytest.raises(PluginError, match=reason):
        agent("").spawn("ann", state)


def test_spawned_agents_are_independent_and_repeatable(agent):
    ann = agent("!g. +!g <- .random(X); +drew(X).")
    same, other = ann.spawn("ann"), ann.spawn("bo")
    cycle(ann)
    assert (same.held(), same.pending()) == ([], ["Achieve g."])
    cycle(same), cycle(other)
    assert ann.held() == same.held() != other.held()


def test_a_failure_is_recovered_from_at_the_nearest_goal(agent):
    ann = agent("""!top. +!top <- !middle(X); .print(X). +!middle(_) <- !low; .print(no).
        +!low <- 1 > 2. -!low <- .fail.
        -!middle(X)[error_msg(Why)] <- X = Why.""")
    assert cycle(ann) == [".fail failed"]


@pytest.mark.parametrize(
    ("step", "report"),
    [
        ("!buy(lamp)", "The goal buy(lamp) failed (ann.asl:3): no plan applies."),
        ("X = 1; X > 2", "The goal g failed (ann.asl:3): 1 > 2 does not hold."),
        ("X = 1 / 0", "The goal g failed (ann.asl:3): 1 / 0 has no value."),
        ("X = Y + 1", "The goal g failed (ann.asl:3): Y is not a number."),
        ("X < 1", "The goal g failed (ann.asl:3): X < 1 has an unbound variable."),
        ("+b(X)", "The goal g failed (ann.asl:3): b(X) has an unbound variable."),
        ("?b", "The test ?b failed (ann.asl:3): it is not believed, and no plan applies."),
        ("X = f(X); .print(X)", "nested too deeply"),
        (".send(bo, shout, x)", "shout is not one of tell, untell"),
        (".tool(search, [], R)", "Only a member of a team has tools."),
    ],
)
def test_a_failure_drops_only_its_intention(agent, step, report):
    ann = agent(f"!g. !h. +!h <- .print(fine).\n+!g <-\n{step}; .print(no).")
    actions = cycle(ann)
    actions.remove("fine")
    assert len(actions) == 1 and report in actions[0]


def test_intentions_take_turns_unless_atomic(agent):
    plan = "+!say(X) <- .print(X); .wait(3600000); .print(X)."
    assert cycle(agent(f"!say(a). !say(b). {plan}")) == list("abab")
    assert cycle(agent(f"!say(a). !say(b). @p[atomic] {plan}")) == list("aabb")
    spinning = "!spin. !stop. +!spin <- while (not done) { true }; .print(out). +!stop <- +done."
    assert cycle(agent(spinning)) == ["out"]


def test_waiting_for_a_condition_suspends(agent):
    ann = agent("!g. +!g <- .wait(n(X) & X > 1); .print(X).")
    assert cycle(ann, bo("tell", "n(1)")) == []
    assert ann.pending() == ["Achieve g, once n(X) & (X > 1) holds."]
    assert cycle(restored(ann), bo("tell", "n(2)")) == ["2"]


@pytest.mark.parametrize(
    "loop",
    [
        "+!g <- !fine; !g.",
        "+!g <- .wait(1000); !!g.",
        "+!g <- while (true) { !fine }.",
        "+!g <- for (.range(X, 1, 1e15)) { true }.",
        "+!g <- .range(0, 1, 1e15).",
        "+!g : r(1). r(X) :- r(X + 1).",
        "+!g : r. r :- not r.",
        "+!g <- X = [1|X]; .print(X).",
        '+!g <- !g("ab"). +!g(S) <- !g(S + S).',
        "+!g <- !g([]). +!g(L) <- !g([L, L]).",
        "+!g <- +n(0). +n(X) <- -+n(X + 1).",
    ],
)
def test_a_loop_hits_the_step_limit(agent, loop):
    ann = agent(f"!g. +!fine <- true; true. +ok <- .print(ok).\n{loop}", steps=2000)
    with pytest.raises(PluginError, match=r"^ann\.asl:2: the plan for .* limit of 2,000 steps"):
        cycle(ann)


def test_the_agent_goes_on_after_a_question_ran_into_a_looping_rule(agent):
    ann = agent("p.\nr :- r.")
    with pytest.raises(PluginError, match=r"^ann\.asl:2: the rule .* 10,000 steps"):
        cycle(ann, bo("askOne", "r"))
    assert cycle(ann, bo("askOne", "p")) == [Message("bo", "tell", "p")]


def test_the_desk_actions(agent):
    ann = agent("""!g. +!g <- .prompt(["Name ", 2, " ports."], A);
        .choose("Which?", [leith, "Port Ellen", pier(3)], pier(B));
        .ask("Is it deep?", unknown); .ask("How deep?", C);
        .tool(search, [query("tide"), most(3), tags([a])], D); .print([A, B, C, D]).""")
    answers = [
        Answer(question="", answer="9 m", verdict=v, route="graph") for v in ("unknown", None)
    ]
    ann.desk = Desk("Oban", "pier(3)", *answers, "High.")
    assert cycle(ann) == ['["Oban", 3, "9 m", "High."]']
    assert ann.desk.calls == [
        ("Name 2 ports.",),
        ("Which?", ["leith", "Port Ellen", "pier(3)"]),
        ("Is it deep?",),
        ("How deep?",),
        ("search", {"query": "tide", "most": 3, "tags": ["a"]}),
    ]


def test_a_bad_reply_fails_the_plan_but_an_outage_does_not(agent):
    ann = agent('+!g <- .prompt("Hi", A); .print(A). -!g[error_msg(M)] <- .print(M).')
    ann.desk = Desk(BadReplyError("Garbled."), ToolError("No."), ModelError("Down."), "Hello")
    assert cycle(ann, bo("achieve", "g"), bo("achieve", "g")) == ["Garbled", "No"]
    with pytest.raises(ModelError, match="Down"):
        cycle(ann, bo("achieve", "g"))
    assert cycle(ann) == ["Hello"]


def test_the_catalogue(agent):
    ann = agent("""+!open(N) <- if (true) { .set_public(buy, 1, "Buy it.") };
        .set_public(N, 0, "More."); .send_catalog(bo).""")
    assert ann.catalogue() == [Goal("buy", 1, "Buy it.")]
    listed = 'catalog([goal(buy, 1, "Buy it."), goal(rest, 0, "More.")])'
    assert cycle(ann, bo("achieve", "open(rest)")) == [Message("bo", "tell", listed)]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=60)
@given(st.text() | st.sampled_from(["true", "X", "a", '"); .fail; x("', "\\u00e9\\", "a\tb\n"]))
def test_text_stays_text(agent, text):
    ann = agent(f"""+said(X) <- .prompt(X, Y); .string(Y); +kept(Y); X == {json.dumps(text)};
        .send(bo, tell, echo(Y)).""")
    ann.desk = Desk(text)
    [echo] = cycle(ann, bo("tell", str(Term("said", (Quoted(text),)))))
    [back] = read(echo.content).args
    assert (back, type(back), ann.desk.calls) == (text, Quoted, [(text,)])
    assert restored(ann).held()[1] == (Term("kept", (text,)), "self")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(write, encoding):
    path = write("a.asl", '!g.\r\n+!g <-\r\n\t.print("Café\t5 €, C:\\data").\r\n', encoding)
    assert cycle(load(path)) == ["Café\t5 €, C:\\data"]


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("+!g <- a b.", "expected ';' or '.'"),
        ("+!g <- a", "unexpected end"),
        ('p("open).', "string is not closed"),
        ("p($).", "illegal character"),
        ("Price(1).", "expected a belief"),
        ("+!g <- .pritn(1).", r"unknown internal action \.pritn \(is it \.print\?\)"),
        ("+!g <- .my_name(A, B).", "does not take 2 arguments"),
        ('+!g : .prompt("Hi", A).', "a step of its own"),
        ("+!g <- !3.", "cannot be a step"),
        ("p(1 / 0).", "has no value"),
        ("p(1e999).", "too large"),
        ('{ include("none.asl") }', "Cannot read"),
    ],
)
def test_an_error_gives_file_and_line(agent, capfd, source, reason):
    with pytest.raises(InputError, match=rf"ann\.asl:3: .*{reason}") as raised:
        agent(f"/* a\ncomment */ ok.\n{source}")
    assert "\n" not in str(raised.value) and capfd.readouterr() == ("", "")


def test_include_stays_in_the_programs_folder(write):
    write("outside.asl", "secret.")
    write("team/lib/more.asl", '{ include("../main.asl") }\n+!g <- .fail.')
    main = write("team/main.asl", '!g. { include("lib/more.asl") }')
    assert cycle(load(main)) == ["The goal g failed (lib/more.asl:2): .fail failed."]
    with pytest.raises(InputError, match=r"main\.asl:1: .* not in or below"):
        load(write("team/main.asl", '{ include("../outside.asl") }'))


def test_the_page_lists_what_exists_and_what_is_missing(agent):
    from synergy.bdi.agentspeak.actions import NAMES

    present, missing = PAGE.split("### Different")[0].split("### Missing")
    assert set(re.findall(r"`((?:math)?\.\w+)", present)) - {".asl"} == set(NAMES)
    examples = re.findall(r"\| `(.*)` \|$", missing, re.M)
    assert len(examples) == 14
    for example in examples:
        with pytest.raises(InputError, match=r"ann\.asl:1: "):
            agent(example.replace("\\|", "|"))


def test_the_library_is_optional():
    script = """import sys, synergy, synergy.bdi, synergy.bdi.agentspeak
assert "agentspeak" not in sys.modules
sys.modules["agentspeak"] = None
synergy.bdi.agentspeak.load("a.asl")"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    last = done.stderr.splitlines()[-1]
    assert "InputError" in last and "GPL-3.0" in last and "'synergy-mas[agentspeak]'" in last


def test_the_differences_from_jason_are_as_the_page_says(agent):
    ann = agent("""+!kqml_received(_, _, _, _) <- .print(intercepted). +!h <- .print(h).
        @p[atomic] +!g <- .send(bo, askOne, p(_)[sure], A, 1); .print(A).""")
    asked, printed = cycle(ann, bo("achieve", "g"), bo("achieve", "h"))
    assert (asked.content, printed) == ("p(_)", "h")
    assert cycle(ann, bo("tell", "p(1)[sure]", asked.thread)) == ["p(1)"]


def test_a_plan_is_outlined_in_words_with_its_blocks(agent):
    porter = agent("""
        +!ship(Box) : weight(Box, W) & (W > 2 * (3 + 4) | not open(Box)) <-
            if (breakable(Box)) { .send(bo, achieve, wrap(Box)); } else { -+state(ready); };
            while (queue(N) & N > 0) { .wait(5); };
            for (crate(C)) { !!load(C); };
            .print("Sent ", Box).
        +alarm <- .broadcast(tell, ~is_safe(dock)).
    """)
    (plan,) = porter.plans_for("ship")
    assert plan.given == ("Box",)
    assert plan.condition == (
        "the weight for Box is W and (W is more than 2 times (3 plus 4) "
        "or it does not believe that Box is open)"
    )
    assert plan.steps == (
        "If Box is breakable:",
        "  Ask bo to wrap Box.",
        "Otherwise:",
        "  Note that now the state is ready.",
        "While the queue is N and N is more than 0:",
        "  Wait for 5 milliseconds.",
        "For each case where the crate is C:",
        "  Start separately to load C.",
        "Say “Sent [Box]”.",
    )
    assert porter.plans_for("alarm") == []
    assert porter.plans_for("alarm", False)[0].steps == ("Tell everyone that dock is not safe.",)
