"""A strong model reads a sentence in one call. Code checks it against the agents' entries."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, cast

from langchain_core.messages import HumanMessage

from synergy.bdi import terms
from synergy.bdi.terms import Term, Variable
from synergy.chat.lexicon import Entry, leaves
from synergy.chat.reading import Meaning, SentenceReader, Situation, SpeechAct
from synergy.models.embedder import similarity
from synergy.models.gateway import Gateway
from synergy.models.shapes import Shape
from synergy.prompts import render
from synergy.records.turns import Act

_MOST_ENTRIES = 100
_EXAMPLES = 4
_ON_BELIEFS = ("tell", "askOne", "askAll")
_ON_GOALS = ("achieve", "unachieve")

_Entries = Mapping[str, tuple[str, Entry]]
"""Each with its agent, by the name that the model calls it."""


class SentenceMeaning(Shape):
    act: Literal[
        "tell", "askOne", "askAll", "achieve", "unachieve", "how",
        "question", "fact", "task", "who", "abilities", "why", "why_decided",
        "believe", "know", "intend", "unclear",
    ]  # fmt: skip
    entry: str
    arguments: list[str]
    negated: bool
    topic: str


@dataclass(frozen=True)
class ModelSentenceReader(SentenceReader):
    shortcut: Callable[[str, Situation], Meaning | None]
    """Saves the call for a set phrase, such as "Who is here?"."""

    async def read(self, sentence: str, situation: Situation, model: Gateway) -> Meaning:
        if known := self.shortcut(sentence, situation):
            return known
        entries = _nearest(sentence, situation)
        prompt = render(
            "read_sentence",
            sentence=sentence,
            situation=situation,
            entries={name: _described(entries[name][1]) for name in sorted(entries)},
        )

        def meaning(reply: SentenceMeaning) -> Meaning:
            return _meaning(reply, sentence, situation, entries)

        reply = await model.fill(
            "reading", [HumanMessage(prompt)], SentenceMeaning, 300, check=meaning
        )
        return meaning(reply)


def _nearest(sentence: str, situation: Situation) -> _Entries:
    owned = [(agent, entry) for agent, entries in situation.agents.items() for entry in entries]
    owned.sort(key=lambda pair: -similarity(sentence, str(pair[1])))
    return {f"{a}.{'!' * e.is_goal}{e.name}/{e.arity}": (a, e) for a, e in owned[:_MOST_ENTRIES]}


def _described(entry: Entry) -> str:
    """Those examples come first that show how values are written."""
    examples = sorted(entry.examples, key=lambda e: sum(type(v) is Variable for v in leaves(e)))
    shown = "; ".join(str(example)[:200] for example in examples[:_EXAMPLES])
    return f"{entry}: {shown}. {entry.description}".strip()


def _meaning(
    reply: SentenceMeaning, sentence: str, situation: Situation, entries: _Entries
) -> Meaning:
    """Raises ValueError, which tells the model what to mend."""
    is_for_agent = situation.addressed in situation.agents
    match reply.act:
        case "who" | "abilities" | "why":
            return Meaning(reply.act)
        case "why_decided":
            return Meaning("follow_up")
        case "believe" | "know" | "intend":
            return Meaning("beliefs", text=reply.act + f" about {reply.topic}" * bool(reply.topic))
        case "question" | "fact" | "task" if not is_for_agent:
            return Meaning(reply.act, text=sentence)
        case "question" | "fact" | "task":
            raise ValueError('an agent takes only acts on its entries. If none fits: "unclear".')
        case "unclear" if is_for_agent:
            return Meaning("unclear", situation.addressed, entries=[*entries.values()])
        case "unclear":
            return Meaning("unclear")
        case "how" if not reply.entry:
            return Meaning("how")
    if reply.entry not in entries:
        raise ValueError(f"there is no entry {reply.entry!r}.")
    agent, entry = entries[reply.entry]
    if reply.act == "how":
        return Meaning("how", entries=[(agent, entry)])
    return Meaning("speech_act", agent, _speech_act(reply, entry))


def _speech_act(reply: SentenceMeaning, entry: Entry) -> SpeechAct:
    if reply.act not in (acts := _ON_GOALS if entry.is_goal else _ON_BELIEFS):
        raise ValueError(f"{reply.entry} takes only {', '.join(acts)}.")
    if reply.negated and entry.is_goal:
        raise ValueError('a goal cannot be negated. To give it up is "unachieve".')
    if len(reply.arguments) != entry.arity:
        raise ValueError(f"{reply.entry} takes {entry.arity} arguments.")
    args = tuple(_argument(text, place, entry) for place, text in enumerate(reply.arguments))
    return SpeechAct(cast(Act, reply.act), Term(entry.name, args, reply.negated))


def _argument(text: str, place: int, entry: Entry) -> Any:
    value = terms.read(text)
    if any(type(part) is Variable and part.name != "_" for part in leaves(value)):
        raise ValueError(f"{text} has a variable. Write an atom in lower case, or text in quotes.")
    known = {type(example.args[place]) for example in entry.examples} - {Variable}
    if known and known <= {int, float} and type(value) not in (int, float, Variable):
        raise ValueError(f"argument {place + 1} of {entry.name} is a number, not {text}.")
    return value
