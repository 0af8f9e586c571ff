"""Members' messages to each other. Each delivery is a turn, and all that are due run at once."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress

from synergy.bdi.mind import EVERYONE
from synergy.bdi.terms import Quoted, read_term, term
from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.journal.views import EventLog
from synergy.prompts import quoted
from synergy.records import USER
from synergy.records.scenario import Scenario
from synergy.records.turns import ASKING, Assignment, Contribution, Message
from synergy.team.boss import agenda
from synergy.text.words import fit

TASK = "task"
"""The goal that carries a task in words to a member who has no terms."""

_MOST = 1000
_TASK_TOKENS = 400
_VERBS = {
    "tell": "told {} that",
    "untell": "told {} to forget",
    "achieve": "asked {} to achieve",
    "unachieve": "asked {} to give up",
    "askOne": "asked {} about",
    "askAll": "asked {} for all of",
    "tellHow": "taught {} the plan",
    "untellHow": "told {} to forget the plan",
    "askHow": "asked {} for the plans for",
}


def addressed(messages: Sequence[Message], sender: str, log: EventLog) -> Iterator[Message]:
    """Between roles' keys. The boss has no turns, and reads what is meant for it in the reply."""
    scenario, own = log.scenario, log.scenario.key(sender)
    if messages[_MOST:]:
        log.note(f"Of {sender}'s messages, {_MOST:,} in a turn were sent, and the rest not.")
    for message in messages[:_MOST]:
        keys = [key] if (key := scenario.key(message.to)) else []
        if message.to == USER:
            keys = [USER]
        elif not keys and message.to == EVERYONE:
            keys = [key for key in scenario.roles if key not in (own, scenario.boss)]
        elif not keys:
            log.note(f"{sender} wrote to {message.to[:60]!r}, who is not in the team.")
        yield from (message.model_copy(update={"to": key, "sender": own}) for key in keys)


def worded(messages: Sequence[Message], scenario: Scenario) -> list[str]:
    """For the sender's response: a sentence for each addressee and act."""
    contents = defaultdict(list)
    for message in messages:
        contents[message.to, message.act].append(message.content)
    lines = []
    for (to, act), said in contents.items():
        if said[1:] or len(said[0]) > 100:
            names = dict.fromkeys(re.sub(r"\(.*", "(…)", c[:60], flags=re.S) for c in said)
            said = [*list(names)[:5], *[f"in {len(said)} messages"] * (len(said) > 1)]
        lines.append(f"I {_VERBS[act].format(_name(to, scenario))} {', '.join(said)}.")
    return lines


def next_round(stage: ev.Stage, history: History) -> list[ev.Assigned]:
    scenario = history.scenario
    delivered = {id for a in history.assigned.values() if a.kind == "message" for id in a.about}
    able = {role.name for role in agenda.able(history, scenario.members)}
    due: dict[str, dict[str, Message]] = defaultdict(dict)
    for id, message in _sent(history).items():
        if id not in delivered and message.to not in (scenario.boss, USER):
            due[scenario.roles[message.to].name][id] = message
    for name in due.keys() - able:
        history.note(f"Messages to {name} were not delivered, as it gets no more turns.")
    names = [role.name for role in scenario.members if role.name in due and role.name in able]
    spare = agenda.spare_turns(history, names) if names else 0
    if names and not spare:
        history.note(f"No turn was left to deliver the messages to {', '.join(names)}.")
    return [
        ev.Assigned(
            turn=turn,
            stage=stage,
            member=name,
            task=_task(list(due[name].values()), scenario),
            question=None,
            kind="message",
            about=tuple(due[name]),
        )
        for turn, name in enumerate(names[:spare], len(history.assigned) + 1)
    ]


def delivered_in(assigned: ev.Assigned, history: EventLog) -> tuple[Message, ...]:
    sent = _sent(history) if assigned.kind == "message" else {}
    return tuple(sent[id] for id in assigned.about if id in sent)


def answered(said: Contribution, assignment: Assignment) -> Contribution:
    """A model or a team has no terms, so whoever asked it something is told its response."""
    asked = (m for m in assignment.messages if m.act in ASKING and m.sender != USER)
    reply = term("reply", Quoted(said.response))
    replies = (Message(m.sender, "tell", reply, thread=m.thread) for m in asked)
    return said.model_copy(update={"messages": said.messages or tuple(dict.fromkeys(replies))})


def _sent(history: EventLog) -> dict[str, Message]:
    batches = {str(done.turn): done.contribution.messages for done in history.all(ev.Contributed)}
    batches |= {spoke.id: spoke.messages for spoke in history.all(ev.Spoke)}
    return {f"{id}.{n}": m for id, messages in batches.items() for n, m in enumerate(messages)}


def _name(key: str, scenario: Scenario) -> str:
    return "the user" if key == USER else scenario.roles[key].name


def _task(messages: list[Message], scenario: Scenario) -> str:
    names = {message.sender: _name(message.sender, scenario) for message in messages}
    if scenario.roles[messages[0].to].member:
        count = f"{len(messages)} messages" if messages[1:] else "a message"
        return f"Deal with {count} from {', '.join(names.values())}."
    if all(m.content.startswith(f"{TASK}(") for m in messages):
        with suppress(ValueError, IndexError):
            return " ".join(str(read_term(m.content).args[0]) for m in messages)
    lines = (
        f"{names[m.sender]} {_VERBS[m.act].format('you')} {quoted(m.content)}." for m in messages
    )
    return " ".join(fit(lines, _TASK_TOKENS))
