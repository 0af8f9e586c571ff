"""A person as a member. The run waits for the reply."""

from synergy.desk import Desk
from synergy.errors import PluginError
from synergy.journal.pauses import answer_to
from synergy.language.words import sentences
from synergy.records import Assignment, Beliefs, Contribution, Pause, content_id


class PersonMember:
    async def contribute(self, assignment: Assignment, desk: Desk) -> Contribution:
        briefing = assignment.briefing
        task = " ".join(dict.fromkeys([assignment.topic, assignment.task]))
        pause = Pause(
            id=content_id(desk.history.path, assignment.turn),
            kind="turn",
            person=desk.member,
            text=f"It is {desk.member}'s turn: {task}",
            details=briefing.model_copy(update={"context": "", "problem": ""}).text.strip(),
            options=briefing.options,
        )
        if not (answer := answer_to(pause, desk.history)):
            raise PluginError("It is a person, and nobody is there to answer.")
        if not answer.approved:
            raise PluginError(f"{desk.member} passed.")
        desk.consult(answer.sources)
        return Contribution(
            response=answer.text,
            messages=answer.messages,
            beliefs=Beliefs(own="", choice=pause.chosen(answer.text)),
            future_work=tuple(s for s in sentences(answer.text) if s.endswith("?")),
        )
