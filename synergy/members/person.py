"""A person as a member. The run waits for the reply."""

from collections.abc import Mapping
from contextlib import suppress

from synergy.bdi import wording
from synergy.bdi.terms import Quoted, read_term, term
from synergy.desk import Desk
from synergy.errors import PluginError
from synergy.journal.events import Answered
from synergy.records import content_id
from synergy.records.scenario import Role
from synergy.records.turns import ASKING, Assignment, Beliefs, Contribution, Message, Pause
from synergy.text.sentences import sentences
from synergy.text.words import fit

_TOKENS = 400
_IN_CHAT = "Reply in chat, starting with @{name}. In a terminal, open it with: synergy chat {run}"


class PersonMember:
    async def contribute(self, assignment: Assignment, desk: Desk) -> Contribution:
        briefing, roles = assignment.briefing, desk.history.scenario.roles
        from_code = [m for m in assignment.messages if m.sender in roles and roles[m.sender].member]
        waiting = {m.sender: m.thread for m in from_code if m.act in ASKING}
        task = " ".join(dict.fromkeys([assignment.topic, assignment.task]))
        task = assignment.task if assignment.kind == "make" else task
        if from_code:
            task = " ".join(fit((_heard(m, roles) for m in assignment.messages), _TOKENS))
        if waiting:
            name = roles[next(iter(waiting))].name
            if _was_in_plain_words(desk):
                task += " Your last answer went as plain words, which an agent may not understand."
            task += " " + _IN_CHAT.format(run=desk.history.payer.run, name=name)
        pause = Pause(
            id=content_id(desk.history.path, assignment.turn),
            kind="turn",
            person=desk.member,
            text=f"It is {desk.member}'s turn: {task}",
            details=briefing.model_copy(update={"context": "", "problem": ""}).text.strip(),
            options=briefing.options,
        )
        if not (answer := desk.history.answer_to(pause)):
            raise PluginError("It is a person, and nobody is there to answer.")
        if not (answer.approved or waiting):
            raise PluginError(f"{desk.member} passed.")
        # An agent that hears nothing would wait for ever.
        told = term("reply", Quoted(answer.text)) if answer.approved else "pass"
        unanswered = [key for key in waiting if all(m.to != key for m in answer.messages)]
        replies = (Message(key, "tell", told, thread=waiting[key]) for key in unanswered)
        desk.consult(answer.sources)
        return Contribution(
            response=answer.text,
            messages=(*answer.messages, *replies),
            beliefs=Beliefs(own="", choice=pause.chosen(answer.text)),
            future_work=tuple(s for s in sentences(answer.text) if s.endswith("?")),
        )


def _was_in_plain_words(desk: Desk) -> bool:
    own = [a for a in desk.history.payer.all(Answered) if a.pause.person == desk.member]
    return any(a.pause.kind == "turn" and a.approved and not a.messages for a in own[-1:])


def _heard(message: Message, roles: Mapping[str, Role]) -> str:
    content = message.content
    with suppress(ValueError):
        content = wording.worded(read_term(content), is_goal=message.act.endswith("achieve"))
    verb, _, rest = wording.sending(message.act, "you", content).partition(" ")
    sender = roles[message.sender].name if message.sender in roles else "The user"
    return f"{sender} {verb}{'es' if verb.endswith('ch') else 's'} {rest}."
