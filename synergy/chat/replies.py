"""One sentence from a person: answered at once, or turned into a change for them to confirm."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from synergy.bdi.terms import Quoted, Term, Variable, term
from synergy.chat.acts import speech_act
from synergy.chat.cast import Cast
from synergy.chat.lexicon import leaves
from synergy.chat.nearest import ranked
from synergy.chat.reading import read
from synergy.chat.reasons import why
from synergy.errors import InputError
from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.members.held import in_words
from synergy.models.gateway import Gateway
from synergy.records import USER, Answer, Message, Record
from synergy.report.standing import asker
from synergy.team.answers import stated
from synergy.team.mail import TASK
from synergy.text.sentences import sentences

_SHOWN = 20
_WHO = r"who('s| is| are) (here|there|in the team|on the team|you)"
_CAN = r"what (can|do) (you|they|the team) do|help"
_HOW = r"how (?:do|would|does) (?:you|it|the team) (?:do )?(.+)"
_BELIEVES = r"what do you (believe|think|know|intend)\b(.*)"
_WHY = r"why(?: is that| so)?|how do you know(?: that)?"
_WHY_DECIDED = (
    r"why (?:(?:did|do|have) (?:you|we|they|the team) (?:decide|choo?se|pick|recommend)\w* ?)?"
    r"(?:to |on |for )?(?:that|this|it|so|(?:that|this|the) (?:decision|choice)|{choice})?"
)
_ORDER = re.compile(r"(?:please|can you|could you|would you),? ", re.I)


class Reply(Record):
    text: str
    to: str | None = None
    """The member who was addressed, or whom the sentence was taken to be for."""
    reading: str | None = None
    """Such as `tell bid(70)`."""
    needs_confirmation: bool = False
    """Nothing has changed yet. The text says what would."""
    claims: tuple[str, ...] = ()
    """The ids of those that the reply rests on."""


@dataclass(frozen=True)
class Exchange:
    history: History
    cast: Cast
    model: Gateway
    ask: Callable[[str], Awaitable[Answer]]
    last: Reply | None

    async def reply(self, text: str) -> tuple[Reply, ev.Words | None]:
        key, sentence = self.cast.addressed(text)
        if not sentence:
            raise InputError(f"Write your words after {text}.")
        if known := await self._about_itself(key, sentence):
            return known, None
        pause = self.history.awaited
        is_turn = pause is not None and pause.kind == "turn"
        is_answer = pause and is_turn and pause.chosen(sentence)
        if not (key or is_answer):
            # A statement uses up the person's turn, so it is most likely for whoever asked.
            waits = speech_act(sentence) == "tell" and asker(self.history)
            key = self.cast.nearest(sentence, self.cast.scenario.key(waits) if waits else None)
        if key in self.cast.minds:
            return await self._to_agent(key, sentence)
        # A person's reply may hold questions too, which are then for the backlog.
        parts = sentences(sentence) if is_turn and not key else [sentence]
        if all(speech_act(part) != "tell" for part in parts):
            return _from(await self.ask(sentence)), None
        if key and key != self.cast.scenario.boss and _ORDER.match(sentence):
            task = Message(key, "achieve", term(TASK, Quoted(_ORDER.sub("", sentence, 1))))
            name = self.cast.scenario.roles[key].name
            return self._change(f"{name} gets this as a task.", sentence, task)
        if _ORDER.match(sentence) and not is_turn:
            names = ", ".join(f"@{name}" for name in self.history.members)
            return Reply(text=f"A task is for one member. Start it with one of: {names}."), None
        return self._statement(sentence)

    async def _about_itself(self, key: str | None, sentence: str) -> Reply | None:
        asked, cast = sentence.replace("’", "'").strip(" ?.!"), self.cast
        name = cast.scenario.roles[key].name if key else None
        if re.fullmatch(_WHO, asked, re.I):
            return Reply(text=cast.who())
        if re.fullmatch(_CAN, asked, re.I):
            return Reply(text=cast.abilities(key), to=name)
        if re.fullmatch(_WHY, asked, re.I):
            return Reply(
                text=why(self.last.claims if self.last else (), name, self.history), to=name
            )
        decided = self.history.last(ev.Decided)
        if decided and re.fullmatch(
            _WHY_DECIDED.format(choice=re.escape(decided.choice)), asked, re.I
        ):
            return Reply(text=why((), name, self.history), to=name)
        if found := re.fullmatch(_HOW, asked, re.I):
            plans = cast.how(key, found[1])
            return Reply(text=plans or f"{name or 'The team'} has no plan for that.", to=name)
        if found := re.fullmatch(_BELIEVES, asked, re.I):
            names = [name] if name else self.history.members
            answers = [
                await self.ask(f"What does {n} {found[1].lower()}{found[2]}?") for n in names
            ]
            return _from(*([answer for answer in answers if answer.proof] or answers))
        return None

    async def _to_agent(self, key: str, sentence: str) -> tuple[Reply, ev.Words | None]:
        name, entries = self.cast.scenario.roles[key].name, self.cast.entries(key)
        if not (reading := await read(sentence, entries, self.model)):
            near = "; ".join(str(entry) for _, entry in ranked(sentence, entries)[:3])
            offer = f" The nearest things that it knows: {near}." * bool(near)
            return Reply(text=f"{name} did not understand that.{offer}", to=name), None
        shown = f"{reading.act} {reading.term}"
        if reading.act in ("askOne", "askAll"):
            found = self.cast.minds[key].answers(reading.term)[
                : _SHOWN if reading.act == "askAll" else 1
            ]
            text = "\n".join(map(in_words, found)) or f"{name} knows of nothing like that."
            return Reply(text=text, to=name, reading=shown, claims=self._held(name, found)), None
        if reading.act != "unachieve" and any(type(v) is Variable for v in leaves(reading.term)):
            text = f"That reads as {reading.term}. Say it again with what belongs at each _."
            return Reply(text=text, to=name, reading=shown), None
        does = {"tell": "is told", "achieve": "is asked to achieve"}.get(
            reading.act, "is to give up"
        )
        message = Message(key, reading.act, str(reading.term))
        return self._change(f"{name} {does} {reading.term}.", sentence, message)

    def _change(self, text: str, sentence: str, message: Message) -> tuple[Reply, ev.Words]:
        scenario = self.cast.scenario
        sent = message.model_copy(update={"sender": scenario.key(self._speaker) or USER})
        reply = Reply(
            text=text,
            to=scenario.roles[message.to].name,
            reading=f"{message.act} {message.content}",
            needs_confirmation=True,
        )
        # At their turn it is a person's reply, and enters the graph as any other would.
        pause = self.history.awaited
        is_reply = pause and pause.kind == "turn" and message.act == "tell"
        sources = self._stated(sentence).sources if is_reply else ()
        return reply, ev.Words(by=self._speaker, text=sentence, sources=sources, messages=(sent,))

    def _stated(self, sentence: str) -> ev.Words:
        count = len(self.history.all(ev.Spoke)) + len(self.history.all(ev.Answered))
        return stated(sentence, self._speaker, f"remark {count + 1}", self.history)

    def _statement(self, sentence: str) -> tuple[Reply, ev.Words]:
        history, said = self.history, self._stated(sentence)
        old = dict.fromkeys(f"“{history.claims[id].text}”" for id in said.corrects)
        text = f"The team takes this as a fact from {'you' if said.by == USER else said.by}."
        text += f" It withdraws {' '.join(old)} and all that rests on it." * bool(old)
        return Reply(text=text, reading=f"tell “{sentence}”", needs_confirmation=True), said

    def _held(self, member: str, beliefs: list[Term]) -> tuple[str, ...]:
        own = (done for done in self.history.all(ev.Contributed) if done.member == member)
        claims = {written: claim.id for done in own for written, claim in done.held.items()}
        return tuple(claims[str(belief)] for belief in beliefs if str(belief) in claims)

    @property
    def _speaker(self) -> str:
        pause = self.history.awaited
        return pause.person if pause else USER


def _from(*answers: Answer) -> Reply:
    sources = dict.fromkeys(
        f"Source: {s.cited}" for a in answers for s in a.sources if s.kind != "rule"
    )
    claims = tuple(step.claim for answer in answers for step in answer.proof if step.claim)
    # Without its note, a model's guess would read as if the sources said it.
    notes = dict.fromkeys(f"Note: {note}" for answer in answers for note in answer.notes)
    lines = [*(answer.answer for answer in answers), *sources, *notes]
    return Reply(text="\n".join(lines), claims=claims)
