import openai
import pytest
from standin import refusal

import synergy

ASKED = [{"role": "user", "content": "We run a ferry. 31% of drivers book online. Which port?"}]
DECIDED = "Which port should we use? Oban."
TWO = [{"members": "ann"}, {"members": "bo"}]


def client(api, key="unused"):
    return openai.OpenAI(base_url=f"{api.url}/v1", api_key=key)


def test_the_models_are_the_scenarios(serve):
    models = client(serve()).models
    assert {"team", "lean-startup"} < {model.id for model in models.list()}
    assert models.retrieve("requirements/agentspeak").id == "requirements/agentspeak"
    with pytest.raises(openai.NotFoundError, match="no scenario"):
        models.retrieve("team.yaml")


@pytest.mark.parametrize("stream", [False, True])
def test_a_chat_clients_request_for_a_title_is_one_call_and_no_run(serve, server, stream):
    server.script = lambda call: {"title": "Ferry ports"}
    task = "### Task:\nGive a title.\n<chat_history>\nUSER: Which port?\n</chat_history>"
    done = client(serve()).chat.completions.create(
        model="team", messages=[{"role": "user", "content": task}], stream=stream
    )
    said = next(done).choices[0].delta if stream else done.choices[0].message
    assert said.content == '{"title": "Ferry ports"}'
    assert len(server.calls) == 1 and not synergy.list_runs()


def test_a_persons_own_task_under_that_heading_is_a_run(serve):
    asked = [{"role": "user", "content": "### Task:\nPick a port for our ferry."}]
    client(serve()).chat.completions.create(model="team", messages=asked)
    assert len(synergy.list_runs()) == 1


def test_a_message_is_a_run_and_its_answer_cites_its_sources(serve, server):
    said = {"headline": "Use Oban.", "summary": "31% of drivers book online."}
    server.script = lambda call: said if call.shape == "Memo" else None
    told = "You are a helpful assistant. Leith is tidal.\n- Answer briefly."
    system = {"role": "system", "content": [{"type": "text", "text": told}]}
    done = client(serve()).chat.completions.create(
        model="team", messages=[system, *ASKED], temperature=0
    )
    result = synergy.list_runs()[0].result()
    text = done.choices[0].message.content
    assert text.startswith("# Use Oban\n") and text.startswith(result.memo.text)
    assert "31% of drivers book online. ⟨1⟩" in text and DECIDED in text and result.id in text
    assert (done.choices[0].finish_reason, done.model) == ("stop", "team")
    assert done.usage.prompt_tokens == result.usage.prompt_tokens > 0
    given = {claim.text for claim in result.claims if claim.by == "user"}
    assert given == {"We run a ferry.", "31% of drivers book online.", "Leith is tidal."}


def test_a_stream_gives_turns_as_they_come_and_then_the_answer(serve, hang, release):
    hang(2)
    stream = client(serve(*TWO)).chat.completions.create(
        model="team", messages=ASKED, stream=True, stream_options={"include_usage": True}
    )
    chunks, thoughts = [], ""
    for chunk in stream:
        chunks.append(chunk)
        thoughts += "".join(getattr(c.delta, "reasoning_content", "") for c in chunk.choices)
        if "Ann, " in thoughts and not release.is_set():
            assert synergy.list_runs()[0].result().status == "running"
            release.set()
    *said, last = chunks
    assert "Bo, " in thoughts and said[-1].choices[0].finish_reason == "stop"
    assert DECIDED in "".join(chunk.choices[0].delta.content or "" for chunk in said)
    assert last.usage.total_tokens > 0 and len({chunk.id for chunk in chunks}) == 1


def test_later_messages_talk_to_the_same_run(serve):
    completions, messages = client(serve({"approval": True})).chat.completions, []

    def say(text):
        messages.append({"role": "user", "content": text})
        answer = completions.create(model="team", messages=messages).choices[0].message.content
        messages.append({"role": "assistant", "content": answer})
        return answer

    assert "Send /approve" in say(ASKED[0]["content"])
    assert "Ann" in say("Who is here?")
    assert "The commands are /approve" in say("/aprove")
    assert DECIDED in say("/approve\nThe fee is $9.")
    assert "/confirm" in say("The fee is $12.")
    say("/confirm")
    (run,) = synergy.list_runs()
    fees = {c.text: c.status for c in run.result().claims if c.by == "user" and "fee" in c.text}
    assert fees == {"The fee is $9.": "retracted", "The fee is $12.": "given"}


@pytest.mark.parametrize("stream", [False, True])
def test_a_failed_run_is_an_error_and_is_not_started_again(serve, server, stream):
    server.script = lambda call: refusal(401, "Bad key")
    with pytest.raises(openai.APIError, match="can be resumed"):
        list(client(serve()).chat.completions.create(model="team", messages=ASKED, stream=stream))
    assert len(synergy.list_runs()) == 1


def test_a_limit_is_a_cut_answer_and_resume_lifts_it(serve):
    api = serve(*TWO, limits={"turns": 1})
    (choice,) = client(api).chat.completions.create(model="team", messages=ASKED).choices
    assert choice.finish_reason == "length" and "turn limit" in choice.message.content
    messages = [*ASKED, choice.message, {"role": "user", "content": "/resume"}]
    (choice,) = client(api).chat.completions.create(model="team", messages=messages).choices
    assert choice.finish_reason == "stop" and DECIDED in choice.message.content


def test_a_client_that_leaves_stops_its_run(serve, hang):
    api, reached = serve(), hang(1)
    with client(api).chat.completions.create(model="team", messages=ASKED, stream=True) as stream:
        assert reached.wait(120)
    assert api.wait(stream.response.headers["x-synergy-run"])["status"] == "stopped"


def test_what_a_team_cannot_do_is_refused(serve):
    completions = client(serve()).chat.completions
    image = {"type": "image_url", "image_url": {"url": "data:,"}}
    for request in (
        {"messages": []},
        {"messages": [{"role": "assistant", "content": "Hello."}]},
        {"messages": [{"role": "user", "content": [image]}]},
        {"n": 2},
        {"response_format": {"type": "json_object"}},
    ):
        with pytest.raises(openai.BadRequestError):
            completions.create(**{"model": "team", "messages": ASKED} | request)
    assert synergy.list_runs() == []


def test_the_token_is_the_api_key(serve, monkeypatch):
    monkeypatch.setenv("SYNERGY_TOKEN", token := "a-long-enough-token")
    api = serve()
    assert client(api, token).models.retrieve("team").id == "team"
    with pytest.raises(openai.AuthenticationError):
        client(api).models.list()


def test_an_approval_is_not_spent_on_a_request_that_the_client_has_not_seen(serve):
    api = serve(*[phase | {"approval": True} for phase in TWO])
    create, approve = client(api).chat.completions.create, {"role": "user", "content": "/approve"}
    messages = [*ASKED, create(model="team", messages=ASKED).choices[0].message, approve]
    (run,) = synergy.list_runs()
    api.post(f"runs/{run.id}/resume", approve=True)
    second = api.wait(run.id)["waiting"]
    said = create(model="team", messages=messages).choices[0].message
    assert "phase 2" in said.content and api.wait(run.id)["waiting"] == second
    done = create(model="team", messages=[*messages, said, approve])
    assert DECIDED in done.choices[0].message.content
