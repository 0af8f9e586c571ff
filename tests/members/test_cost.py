"""What a strong member's turn calls, and what it leaves uncalled."""

import json
import re

import pytest
from experiments import exact, save
from hypothesis import given
from hypothesis import strategies as st

from synergy.members.reflection import parted
from synergy.models import streaming

ASK = {"members": "ann", "questions": ["Who renews?"]}
BELIEFS = {"main_conclusion": "Oban is best.", "next_task": "Ask the pilots."}
LINE = json.dumps(BELIEFS)


def responding(server, *replies):
    server.script = lambda c: replies[len(server.responses) - 1] if c.is_response else None


def test_beliefs_that_come_with_the_response_need_no_call(team, server):
    second = BELIEFS | {"Ann believes that": "Oban leads.", "contradicted": "nobody"}
    responding(server, f"Oban is near.\n{LINE}", f"Leith is far.\n{json.dumps(second)}")
    ann, bo = team(ASK, ASK | {"members": "bo"}).wait().turns
    assert (ann.response, ann.beliefs.own) == ("Oban is near.", "Oban is best.")
    assert (bo.future_work, bo.beliefs.colleagues) == (("Ask the pilots.",), {"Ann": "Oban leads."})
    assert not server.shaped("Reflection")
    assert server.responses[1].text.count("Ann said: Oban is best.") == 1


@pytest.mark.parametrize("end", ["", LINE[:-9], '{"main_conclusion": "Oban is best."}'])
def test_beliefs_that_are_missing_or_broken_are_asked_for(team, server, end):
    responding(server, f"Oban is near.\n{end}")
    (turn,) = team(ASK).wait().turns
    assert (turn.response, turn.beliefs.own) == ("Oban is near.", "some main conclusion")


def test_beliefs_alone_are_no_answer(team, server):
    responding(server, LINE, "Oban is near.")
    assert team(ASK).wait().turns[0].response == "Oban is near."
    assert "answer is missing" in server.responses[1].text


@given(
    st.text('ab .{}"\n', min_size=1).map(lambda text: f"A{text}."),
    st.text(),
    st.sampled_from(["{0}\n{1}", "{0} {1}\n", "{0}\n\n```json\n{1}\n```", "{1}\n{0}"]),
    st.sampled_from([None, 2]),
)
def test_prose_and_beliefs_are_parted_however_they_are_set(prose, own, layout, indent):
    stated = BELIEFS | {"main_conclusion": own}
    assert parted(layout.format(prose, json.dumps(stated, indent=indent))) == (prose, stated)
    assert parted(prose) == (prose, {})


def test_a_watcher_is_not_shown_the_beliefs():
    heard = []
    token = streaming.listener.set(heard.append)
    with streaming.speaking("Ann"), streaming.shown_up_to("{"):
        streaming.audience()('Oban is near. {"main_co')
    streaming.listener.reset(token)
    assert heard == [streaming.Words("Ann", "Oban is near. ")]


@pytest.mark.parametrize("meaning", ["So we should go elsewhere.", "Oban then loses 41% of cars."])
def test_a_share_takes_one_call_unless_it_invents_a_figure(team, server, meaning):
    fact, said = "The port of Oban is closed to our ferry.", BELIEFS | {"meaning": meaning}
    server.script = lambda call: said if call.shape == "Sharing" else None
    turn = team(ASK, roles={"Ann": {"facts": [fact]}}).wait().turns[-1]
    is_sound = "41%" not in meaning
    assert turn.response.startswith(fact) and (meaning in turn.response) == is_sound
    assert len(server.shaped("Reflection")) == 2 - is_sound


def test_a_question_is_routed_by_a_call_only_if_the_fit_is_in_doubt(team, server):
    roles = {"Ann": {"focus": "Tides and storms at sea."}, "Bo": {"focus": "Ticket prices."}}
    plain = {"members": ["ann", "bo"], "questions": ["What should the ticket prices be?"]}
    turns = team(plain, plain | {"questions": ["Who is Kim?"]}, ASK, roles=roles).wait().turns
    asked = [call.text for call in server.shaped("Routing")]
    assert turns[0].member == "Bo" and not any("ticket prices be" in text for text in asked)
    team(plain | {"questions": ["Who is Kim?"]}, ASK, roles=roles).wait()
    assert "Who is Kim?" in server.shaped("Routing")[len(asked)].text


def test_only_claims_that_a_rule_can_use_are_translated(team, server):
    responding(server, "Oban is flooded. Leith has a fine cafe.")
    team(ASK, rules=["flooded(X) -> ruled_out(X)"]).wait()
    calls = (call for call in server.calls if call.shape.startswith("Translation"))
    said = {sentence for call in calls for sentence in call.sentences}
    assert "Oban is flooded." in said and "Leith has a fine cafe." not in said


def test_a_remark_goes_along_to_the_judge_with_only_the_lines_that_bear_on_it(team, server, write):
    remark = "The cafe on the quay shuts every winter."

    def script(call):
        if call.is_response:
            (id,) = re.findall(r"\[(S\w{4})\] “[^”]*booked online", call.text)[:1]
            return f"Online bookers renew at 72% [{id}]. {remark}"

    server.script = script
    notes = [
        write("a.md", "Who renews? 72% of drivers who booked online renewed."),
        write("b.md", "Who renews? Locals do. In winter the quay's cafe shuts. Gulls nest there."),
    ]
    team(ASK, documents=list(map(str, notes))).wait()
    asked = server.shaped("Verdicts")[0]
    assert asked.claims[1] == (remark, "Locals do. | In winter the quay's cafe shuts.")


def test_no_tool_is_offered_that_has_nothing_to_work_on(team, server):
    team(ASK, documents=str(save(exact({"old": (52, 400), "new": (40, 400)})))).wait()
    offered = server.responses[0]
    assert {"sql", "analyze"} <= {*offered.tools} and not {"trend", "join"} & {*offered.tools}
    assert '"title"' not in json.dumps(offered.body["tools"])
