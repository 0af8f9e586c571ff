"""A question on a run. A strong model answers as a member would, with the record and the tools."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage

from synergy.chat.reading import Meaning, Topic
from synergy.chat.record import Record
from synergy.citations.tags import with_tags
from synergy.desk import Desk
from synergy.errors import InputError, ToolError
from synergy.journal.history import History
from synergy.members.loop import Loop
from synergy.members.toolbox import InPlace, shown
from synergy.prompts import render
from synergy.records import Answer, Claim, Source
from synergy.team.briefer import Briefer
from synergy.text.words import fit
from synergy.tools import Tool
from synergy.tools.functions import function_tool

_TOKENS = 2000
_TOPICS: tuple[Topic, ...] = ("summary", "why_not", "hypotheses", "risks", "open")


class Answered(NamedTuple):
    text: str
    claims: tuple[str, ...] = ()
    """The ids of the run's own claims that it rests on."""


@dataclass(frozen=True)
class Asking:
    """The history is a copy in memory, so nothing that is done here is stored."""

    sentence: str
    meaning: Meaning
    history: History
    ask: Callable[[str, Sequence[str]], Awaitable[Answer]]
    """As `ask --run`, with what is supposed."""
    desk: Callable[[], Awaitable[Desk]]
    earlier: Sequence[tuple[str, str]]
    """The conversation so far."""


class FollowUps(Protocol):
    takes_requests: bool
    """Whether it does what is asked of nobody in particular, such as a new analysis."""

    async def answer(self, asking: Asking) -> Answered: ...


class ModelFollowUps(FollowUps):
    takes_requests = True

    async def answer(self, asking: Asking) -> Answered:
        """It gets one chance to mend what fails the check. What still fails is marked."""
        desk = await asking.desk()
        room = desk.model.profile.briefing_tokens // 2
        loop = Loop(_conversation(asking, desk), room, desk, [_what_if(desk, asking)])
        prose = await desk.verified(await loop.whole("", _TOKENS))
        if wrong := [claim for claim in prose.claims if claim.fails]:
            advice = render("member/mend", wrong=wrong, is_stale=False)
            prose = await desk.verified(await loop.whole(advice, _TOKENS))
        text = prose.text
        for claim in prose.claims:
            text = text.replace(claim.text, claim.marked_in_a_memo)
        return _with_sources(text, prose.claims, desk.history)


def from_record(topic: Topic, option: str, history: History) -> Answered:
    points = Record(history).on(topic, option)
    text = "\n".join(" ".join(claim.marked_in_a_memo for claim in point) for point in points)
    return _with_sources(text, [claim for point in points for claim in point], history)


def _with_sources(text: str, claims: Sequence[Claim], history: History) -> Answered:
    """Not what a sentence only resembles."""
    backed = (c for c in claims if c.cites or c.status != "assumed")
    sources = [history.sources[id] for id in dict.fromkeys(id for c in backed for id in c.sources)]
    places = (f"{s.cited}: {s.query}" if s.query else s.cited for s in sources if s.kind != "rule")
    lines = (f"Source: {place}" for place in dict.fromkeys(places))
    own = (id for id in (*(c.id for c in claims), *(s.id for s in sources)) if id in history.claims)
    return Answered("\n".join([text, *lines]), tuple(dict.fromkeys(own)))


def from_answers(*answers: Answer) -> Answered:
    sources = dict.fromkeys(
        f"Source: {s.cited}" for a in answers for s in a.sources if s.kind != "rule"
    )
    claims = tuple(step.claim for answer in answers for step in answer.proof if step.claim)
    # Without its note, a model's guess would read as if the sources said it.
    notes = dict.fromkeys(f"Note: {note}" for answer in answers for note in answer.notes)
    lines = [*(answer.answer for answer in answers), *sources, *notes]
    return Answered("\n".join(lines), claims)


def _what_if(desk: Desk, asking: Asking) -> Tool:
    async def suppose(question: str, facts: list[str]) -> str:
        """Answer as if these facts held: the hypotheses and the verdict are derived again. Word
        each fact as the record words the one that it replaces."""
        try:
            answer = await asking.ask(question, facts)
        except InputError as error:
            raise ToolError(str(error)) from error
        said = "\n".join([f"Supposing: {' '.join(facts)}", answer.answer, *answer.notes])
        return shown(desk.consult([Source.of("tool", "the rules, under a supposition", said)]))

    return function_tool(suppose, InPlace())


def _conversation(asking: Asking, desk: Desk) -> list[BaseMessage]:
    history, tokens = desk.history, desk.model.profile.briefing_tokens
    briefer, record = Briefer(history, desk.knowledge, tokens), Record(history)
    points = {tuple(point): None for topic in _TOPICS for point in record.on(topic)}
    # What code has written is a source. What a member said is only as good as what it cites.
    by_code = "\n".join(dict.fromkeys(c.text for point in points for c in point if not c.by))
    (source,) = desk.consult([Source.of("tool", "the run's record", by_code)])
    given = [s for s in history.known_to("") if s.kind != "hypothesis"]
    said = desk.knowledge.recall.on(asking.sentence, history.boss, 12)
    system = render(
        "chat/member",
        title=history.started.title,
        label=source.label,
        record=fit((with_tags(point, history.sources) for point in points), tokens),
        given=fit((shown([own]) for own in given), tokens // 2),
        findings=briefer.findings(),
        tables=fit((table.outline() for table in desk.tables), tokens // 4),
        said=fit((f"{c.by}: {with_tags([c], history.sources)}" for c in said), tokens // 4),
    )
    turns = (m for one, other in asking.earlier for m in (HumanMessage(one), AIMessage(other)))
    return [SystemMessage(system), *turns, HumanMessage(asking.sentence)]
