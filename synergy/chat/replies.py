"""One sentence from a person: answered at once, or turned into a change for them to confirm."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass

from synergy.bdi.terms import Quoted, Term, Variable, term
from synergy.chat.follow_ups import Asking, FollowUps, from_answers, from_record
from synergy.chat.lexicon import leaves
from synergy.chat.participants import Participants
from synergy.chat.reading import Meaning, SentenceReader, Situation, SpeechAct
from synergy.desk import Desk
from synergy.errors import InputError
from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.knowledge.beliefs import state
from synergy.members.minds import in_words
from synergy.models.gateway import Gateway
from synergy.records import USER, Answer, Claim, Record
from synergy.records.turns import Message
from synergy.report.explanation import explain
from synergy.report.standing import asker
from synergy.team import messages
from synergy.team.answers import stated
from synergy.team.messages import TASK
from synergy.team.replacing import old_and_new

_SHOWN = 20
_GROUNDS = 6
_NOTHING_TO_DO = (
    "That reads as no question, fact or task, so nothing changes. You can ask what was decided, "
    "why, or what would change it."
)


class Replacement(Record):
    old: str
    new: str
    is_sure: bool


class Reply(Record):
    text: str
    to: str | None = None
    """The member who was addressed, or whom the sentence was taken to be for."""
    reading: str | None = None
    """Such as `tell bid(70)`."""
    needs_confirmation: bool = False
    """Nothing has changed yet. The text says what would."""
    replaces: tuple[Replacement, ...] = ()
    claims: tuple[str, ...] = ()
    """The ids of those that the reply rests on."""


@dataclass(frozen=True)
class Exchange:
    """One sentence and its reply. `earlier` are those before it."""

    history: History
    participants: Participants
    model: Gateway
    ask: Callable[[str, Sequence[str]], Awaitable[Answer]]
    desk: Callable[[], Awaitable[Desk]]
    earlier: Sequence[tuple[str, Reply]]

    async def reply(self, text: str) -> tuple[Reply, ev.Words | None]:
        key, sentence = self.participants.addressed(text)
        if not sentence:
            raise InputError(f"Write your words after {text}.")
        meaning = await self.model.part(SentenceReader).read(
            sentence, self._situation(key, sentence), self.model
        )
        if meaning.agent and meaning.speech_act:
            return self._to_agent(meaning.agent, meaning.speech_act, sentence)
        if meaning.intent == "task" and key and key != self.participants.scenario.boss:
            task = Message(key, "achieve", term(TASK, Quoted(meaning.text)))
            return self._change(f"{self._name(key)} gets this as a task.", sentence, task)
        # At a person's turn, any words that ask nothing may be their reply.
        is_reply = self._is_turn and meaning.intent in ("task", "unclear") and not meaning.agent
        if meaning.intent == "fact" or is_reply:
            return self._statement(sentence)
        return await self._answer(meaning, key, sentence), None

    def _situation(self, key: str | None, sentence: str) -> Situation:
        pause, decided = self.history.awaited, self.history.last(ev.Decided)
        waiting = asker(self.history)
        # One of the options that the person was offered is for the team.
        is_option = not key and pause and self._is_turn and pause.chosen(sentence)
        agents = [
            agent for agent in self.participants.minds if key in (None, agent) and not is_option
        ]
        return Situation(
            agents={agent: self.participants.entries(agent) for agent in agents},
            addressed=key,
            is_turn=self._is_turn,
            asker=self.participants.scenario.key(waiting) if waiting else None,
            choice=decided.choice if decided else None,
            options=tuple(self.history.scenario.decision.options) * self.history.scenario.decides,
        )

    async def _answer(self, meaning: Meaning, key: str | None, sentence: str) -> Reply:
        """To a sentence that changes nothing."""
        participants, name = self.participants, self._name(key) if key else None
        match meaning.intent:
            case "who":
                return Reply(text=participants.who())
            case "abilities":
                return Reply(text=participants.abilities(key), to=name)
            case "why":
                claims = self.earlier[-1][1].claims if self.earlier else ()
                if not claims and name in (None, self.history.boss):
                    found = from_record("why", "", self.history)
                    return Reply(text=found.text, claims=found.claims, to=name)
                return Reply(text=_why(claims, name, self.history), to=name)
            case "how":
                plans = participants.how(meaning.entries)
                return Reply(text=plans or f"{name or 'The team'} has no plan for that.", to=name)
            case "beliefs":
                names = [name] if name else self.history.members
                answers = [await self.ask(f"What does {n} {meaning.text}?", ()) for n in names]
                found = from_answers(*([answer for answer in answers if answer.proof] or answers))
                return Reply(text=found.text, claims=found.claims)
            case "follow_up" if name and name != self.history.boss and meaning.topic == "why":
                return Reply(text=_why((), name, self.history), to=name)
            case "question" | "follow_up" | "what_if":
                return await self._follow_up(meaning, sentence)
            case "task" if self.model.part(FollowUps).takes_requests:
                return await self._follow_up(meaning, sentence)
            case "task":
                everyone = ", ".join(f"@{member}" for member in self.history.members)
                return Reply(text=f"A task is for one member. Start it with one of: {everyone}.")
        if not meaning.agent:
            return Reply(text=_NOTHING_TO_DO, to=name)
        name = self._name(meaning.agent)
        near = "; ".join(str(entry) for _, entry in meaning.entries[:3])
        offer = f" The nearest things that it knows: {near}." * bool(near)
        return Reply(text=f"{name} did not understand that.{offer}", to=name)

    async def _follow_up(self, meaning: Meaning, sentence: str) -> Reply:
        earlier = [(said, reply.text) for said, reply in self.earlier]
        asking = Asking(sentence, meaning, self.history, self.ask, self.desk, earlier)
        found = await self.model.part(FollowUps).answer(asking)
        return Reply(text=found.text, claims=found.claims)

    def _to_agent(self, key: str, said: SpeechAct, sentence: str) -> tuple[Reply, ev.Words | None]:
        name, shown = self._name(key), str(said)
        if said.act in ("askOne", "askAll"):
            most = _SHOWN if said.act == "askAll" else 1
            found = self.participants.minds[key].answers(said.term)[:most]
            text = "\n".join(map(in_words, found)) or f"{name} knows of nothing like that."
            return Reply(text=text, to=name, reading=shown, claims=self._held(name, found)), None
        if said.act != "unachieve" and any(type(v) is Variable for v in leaves(said.term)):
            text = f"That reads as {said.term}. Say it again with what belongs at each _."
            return Reply(text=text, to=name, reading=shown), None
        does = {"tell": "is told", "achieve": "is asked to achieve"}.get(said.act, "is to give up")
        message = Message(key, said.act, str(said.term))
        return self._change(f"{name} {does} {said.term}.", sentence, message)

    def _change(self, text: str, sentence: str, message: Message) -> tuple[Reply, ev.Words]:
        sent = message.model_copy(
            update={"sender": self.participants.scenario.key(self._speaker) or USER}
        )
        reply = Reply(
            text=text,
            to=self._name(message.to),
            reading=f"{message.act} {message.content}",
            needs_confirmation=True,
        )
        # At their turn it is a person's reply, and enters the graph as any other would.
        is_reply = self._is_turn and message.act == "tell"
        sources = self._stated(sentence).sources if is_reply else ()
        return reply, ev.Words(by=self._speaker, text=sentence, sources=sources, messages=(sent,))

    def _stated(self, sentence: str) -> ev.Words:
        count = len(self.history.all(ev.Spoke)) + len(self.history.all(ev.Answered))
        return stated(sentence, self._speaker, f"remark {count + 1}", self.history)

    def _statement(self, sentence: str) -> tuple[Reply, ev.Words]:
        history, said = self.history, self._stated(sentence)
        rivals, who = said.unsure, "you" if said.by == USER else said.by
        lines = [f"This adds a fact from {who}, and replaces nothing."] * (not rivals)
        for rival in rivals:
            lead = (
                "This corrects the record." if rival.is_sure else "Does this replace the old one?"
            )
            lines += [lead, old_and_new(rival, history)]
        lines += ["All that rests on the old one will be tested again."] * bool(rivals)
        replaces = (
            Replacement(old=history.claims[r.claims[0]].text, new=r.restated, is_sure=r.is_sure)
            for r in rivals
        )
        reply = Reply(
            text="\n".join(lines),
            reading=f"tell “{sentence}”",
            needs_confirmation=True,
            replaces=tuple(replaces),
        )
        return reply, said

    def _held(self, member: str, beliefs: list[Term]) -> tuple[str, ...]:
        own = (done for done in self.history.all(ev.Contributed) if done.member == member)
        claims = {written: claim.id for done in own for written, claim in done.held.items()}
        return tuple(claims[str(belief)] for belief in beliefs if str(belief) in claims)

    def _name(self, key: str) -> str:
        return self.participants.scenario.roles[key].name

    @property
    def _is_turn(self) -> bool:
        pause = self.history.awaited
        return pause is not None and pause.kind == "turn"

    @property
    def _speaker(self) -> str:
        pause = self.history.awaited
        return pause.person if pause else USER


def _why(claims: Sequence[str], member: str | None, history: History) -> str:
    """The proofs, sources and messages behind these claims, or else a stance or the decision."""
    ids = [id for id in claims if id in history.claims and member in (None, history.claims[id].by)]
    if not ids and member and (last := state.latest(history).get(member)):
        ids = [claim.id for claim in last.claims] if last.is_formal else [last.stance.id]
    elif not ids and member in (None, history.boss) and (decided := history.last(ev.Decided)):
        ids = [claim.id for claim in decided.reason.claims]
    lines = (line for id in ids[:_GROUNDS] for line in _grounds(history.claims[id], history))
    return "\n".join(lines) or "Nothing has been concluded yet."


def _grounds(claim: Claim, history: History) -> Iterator[str]:
    explained = explain(claim, history)
    yield f"{claim.text} ({claim.by}; {claim.status})"
    for step in explained.proof[:-1]:
        yield f"  because: {step.text}"
    for source in explained.sources if not explained.proof else ():
        yield f"  {source.cited}: “{source.text}”"
    for said in explained.grounds if not explained.sources else ():
        yield f"  on the evidence: {said.text}"
    for assigned, done in history.turns() if not explained.sources else ():
        if done.is_formal and (done.turn, done.member) == (claim.turn, claim.by):
            heard = messages.delivered_in(assigned, history)[-_GROUNDS:]
            yield from (f"  after {m.sender}'s message: {m.act} {m.content[:200]}" for m in heard)
            yield from [f"  on the task: {assigned.task}"] * (not heard)
    yield from (f"  {note}" for note in explained.notes if not note.startswith("Not formalised"))
