"""An assignment and a contribution as they travel. Nothing but the briefing goes along."""

from collections.abc import Iterable, Sequence

from synergy.network import protocols as p
from synergy.records import Claim, Source, content_id
from synergy.records.turns import Assignment, Contribution, Message

_QUOTES = 20


def task_id(run: str, turn: int) -> str:
    return content_id(run, turn)


def as_task(assignment: Assignment, run: str, problem: Sequence[str]) -> p.Task:
    briefing = assignment.briefing
    stances = [colleague.stance for colleague in briefing.colleagues if colleague.stance]
    return p.Task(
        **assignment.model_dump(include={"member", "phase", "task", "question"}),
        kind="task" if assignment.kind in ("make", "review", "attack") else assignment.kind,
        **briefing.model_dump(include={"planning", "private", "settled", "withdrawn", "options"}),
        id=task_id(run, assignment.turn),
        run=run,
        problem=[line for line in problem if line in briefing.context],
        facts=[*briefing.facts, *briefing.tests],
        heard=_statements([*briefing.heard, *stances]),
        disputed=_statements(briefing.disputed),
        messages=[p.Speech(**message.model_dump()) for message in assignment.messages],
    )


def as_reply(said: Contribution, task: str, sources: Sequence[Source] = ()) -> p.Reply:
    """A member's state stays with it."""
    return p.Reply(
        task=task,
        response=said.response,
        belief=said.beliefs.own,
        choice=said.beliefs.choice,
        future_work=list(said.future_work),
        messages=[p.Speech(**message.model_dump()) for message in said.messages],
        withdraws=[id[:100] for id in said.withdraws],
        quotes=[p.Quote(source=s.source[:2000], text=s.text[:20_000]) for s in sources[:_QUOTES]],
    )


def fields_of(reply: p.Reply) -> dict[str, object]:
    """Of its contribution, still to be validated."""
    return reply.dict(include={"response", "future_work", "messages", "withdraws"}) | {
        "beliefs": {"own": reply.belief, "choice": reply.choice}
    }


def claims_in(statements: Iterable[p.Statement]) -> tuple[Claim, ...]:
    return tuple(Claim(**said.dict(), run="", turn=0, status="assumed") for said in statements)


def messages_in(task: p.Task) -> tuple[Message, ...]:
    return tuple(Message(**speech.dict()) for speech in task.messages)


def _statements(claims: Iterable[Claim]) -> list[p.Statement]:
    return [p.Statement(id=claim.id, by=claim.by, text=claim.text) for claim in claims]
