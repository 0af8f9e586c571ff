"""What servers that speak OpenAI's protocol are known to do."""

import asyncio
from contextlib import aclosing

import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain_core.messages import HumanMessage
from standin import Raw, completion, refusal
from wires import Reply, events

import synergy
from synergy.errors import BadReplyError, BadRequestError, ModelError
from synergy.models import endpoint, streaming
from synergy.models.embedder import chosen_embedder
from synergy.models.gateway import Gateway
from synergy.models.replies import without_thought

ASKED = [HumanMessage("Which port?")]


def using(*steps, heard=None):
    async def go():
        streaming.listener.set(None if heard is None else lambda words: heard.append(words.text))
        async with aclosing(Gateway.plain(synergy.Settings.load(model="openai:m"))) as gateway:
            with streaming.speaking("Ann"):
                return [await step(gateway) for step in steps], gateway.account.usage

    return asyncio.run(go())


def write(gateway):
    return gateway.write("response", ASKED, 100)


def choose(*options):
    return lambda gateway: gateway.choose("port", ASKED, options)


@pytest.mark.parametrize(
    "starved",
    [
        Raw(body=completion('{"ans', 9, "length")),
        refusal(400, "Could not finish because max_tokens or model output limit was reached."),
    ],
)
def test_thought_that_takes_the_cap_costs_one_call_in_a_run(team, server, starved):
    server.script = lambda call: starved if call.body["max_tokens"] < 3500 else None
    result = team({"members": "ann"}).wait()
    assert (result.status, len(result.turns)) == ("finished", 1)
    assert sum(call.body["max_tokens"] < 3500 for call in server.calls) == 1
    assert result.usage.calls == len(server.calls)


def test_room_for_thought_yields_to_the_models_highest_cap(server):
    def script(call):
        if (cap := call.body["max_tokens"]) > 4096:
            return refusal(400, f"max_tokens is too large: {cap}.")
        return Raw(body=completion("", 9, "length")) if cap < 1000 else "Oban."

    server.script = script
    assert using(write)[0] == ["Oban."]


def test_a_busy_server_is_given_the_time_that_it_asks_for_or_a_minute(server, monkeypatch):
    waits, sleep = [], asyncio.sleep
    monkeypatch.setattr(endpoint, "_PAUSES", (0.5, 1.0, 3.0))
    monkeypatch.setattr(asyncio, "sleep", lambda seconds: waits.append(seconds) or sleep(0))
    error = {"code": 429, "message": "Quota exceeded.", "details": [{"retryDelay": "34s"}]}
    server.script = lambda call: Raw(429, [{"error": error}])
    with pytest.raises(ModelError, match=r"HTTP 429: Quota exceeded\.$"):
        using(write)
    assert set(filter(None, waits)) == {34}
    waits.clear()
    server.script = lambda call: refusal(529, "Overloaded")
    with pytest.raises(ModelError, match="HTTP 529: Overloaded"):
        using(write)
    assert sum(waits) > 60


def test_no_credit_is_not_tried_again(server):
    error = {"message": "You exceeded your quota.", "code": "insufficient_quota"}
    server.script = lambda call: Raw(429, {"error": error})
    with pytest.raises(ModelError, match="Add credit"):
        using(write)
    assert len(server.calls) == 1


def test_embeddings_may_omit_an_index_of_0(server, monkeypatch):
    monkeypatch.setenv("SYNERGY_EMBEDDER", "openai:e")
    data = [{"index": 1, "embedding": [0.0, 1.0]}, {"embedding": [1.0, 0.0]}]
    server.script = lambda call: Raw(body={"data": data})
    vectors = chosen_embedder(synergy.Settings.load()).embed(["a", "b"])
    assert list(map(list, vectors)) == [[1, 0], [0, 1]]


def test_thought_that_is_only_in_the_total_is_charged(server):
    usage = {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 1320}
    server.script = lambda call: Raw(body=completion("Oban.", 100) | {"usage": usage})
    used = using(write)[1]
    assert (used.tokens, used.thought_tokens) == (1320, 1200)


@pytest.mark.parametrize("opening", ["", "<think>"])
def test_thought_in_the_text_is_neither_kept_nor_streamed(wires, opening):
    wires.script, heard = lambda sent: Reply(f"{opening}Maybe Leith.\n</think>\n\nOban it is."), []
    assert using(write, write, heard=heard)[0] == ["Oban it is."] * 2
    shown = set(filter(None, heard))
    assert len(shown) > 1 and all(map("Oban it is.".startswith, shown))


def test_thought_that_is_cut_off_before_its_closing_tag_is_no_reply(wires):
    replies = [Reply("Hm.</think>Oban."), Reply("Maybe Leith. " * 50, cut=True)]
    wires.script = lambda sent: replies[len(wires.sent) == 2]
    assert using(write, write)[0] == ["Oban.", "Oban."]


@given(st.text("ab \n.{"), st.text("ab \n."))
def test_only_thought_is_taken_out(thought, reply):
    for opening in ("", "<think>"):
        assert without_thought(f"{opening}{thought}</think>{reply}") == reply
    for text in (reply, f"It ends at `</think>`{reply}", '{"tag": "</think>"}'):
        assert without_thought(text) == text


def test_a_server_that_cannot_stream_still_answers(server):
    server.script = lambda call: "Oban."
    assert using(write, write, heard=[])[0] == ["Oban."] * 2
    assert [bool(call.body.get("stream")) for call in server.calls] == [True, False, False]


def test_a_stream_that_stops_half_way_is_no_reply(wires):
    half = events([{"choices": [{"index": 0, "delta": {"role": "assistant", "content": "Leith"}}]}])
    wires.script = lambda sent: half if sent.streams else None
    assert using(write, heard=[])[0] == ["Oban is the port."]


def test_a_filtered_or_refused_reply_gives_its_reason(server):
    server.script = lambda call: Raw(body=completion("Oban is the", 9, "content_filter"))
    with pytest.raises(BadReplyError, match=r"refused .*content_filter"):
        using(write)
    body = completion("", 9)
    body["choices"][0]["message"] |= {"content": None, "refusal": "I cannot help with that."}
    server.script = lambda call: Raw(body=body)
    with pytest.raises(BadReplyError, match=r"refused .*I cannot help with that"):
        using(choose("Oban"))
    assert len(server.calls) == 2


def test_a_reply_that_ends_in_an_error_is_asked_for_again(server):
    broken = Raw(body=completion("Leith is the", 9, "error"))
    server.script = lambda call: "Oban." if server.calls[1:] else broken
    assert using(write)[0] == ["Oban."]


def test_an_error_in_a_200_and_a_403_for_moderation_keep_their_reasons(server):
    for code in ({"code": 502}, {"code": 402}, {}):
        server.script = lambda call, code=code: Raw(body={"error": {"message": "No GPU"} | code})
        with pytest.raises(ModelError, match="No GPU"):
            using(write)
    error = {"code": 403, "message": "Input was flagged", "metadata": {"reasons": ["violence"]}}
    server.script = lambda call: Raw(403, {"error": error})
    with pytest.raises(BadRequestError, match=r"HTTP 403: Input was flagged \(violence\)\.$"):
        using(write)


def test_one_refused_schema_leaves_the_others_native(server):
    def script(call):
        if "Leith" in str(call.schema):
            return refusal(400, "Invalid schema for response_format.")
        return None if call.schema else {"answer": "Leith"}

    server.script = script
    assert using(choose("Leith"), choose("Oban"), choose("Leith"))[0] == ["Leith", "Oban", "Leith"]
    assert [bool(call.schema) for call in server.calls] == [True, False, True, False]
