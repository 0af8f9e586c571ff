"""What each speech act does to a Python agent's state."""

import re
from typing import Any

from synergy.bdi.mind import Goal
from synergy.bdi.plans import Intention, Plan
from synergy.bdi.state import State
from synergy.bdi.terms import (
    Quoted,
    Term,
    Variable,
    matches,
    plain,
    read,
    read_term,
    written,
)
from synergy.records.turns import Act, Message

_HEAD = re.compile(
    r"\s*(?:@(?P<label>\w+)\s*)?\+!\s*(?P<goal>[a-z]\w*)(?:\((?P<args>[^:]*?)\))?\s*(?:[:.\[]|<-|$)"
)


def carry_out(message: Message, state: State, plans: list[Plan], name: str) -> list[Message]:
    """Returns the answers of the agent with this name. A `tell` is left to its revision."""
    content, sender = message.content, message.sender
    match message.act:
        case "untell":
            for key, belief in state.terms().items():
                is_told = state.source(key) == sender
                if is_told and any(matches(pattern, belief) for pattern in terms(content)):
                    del state.beliefs[key]
        case "achieve":
            goal = read_term(content)
            state.adopt(Intention(goal.name, tuple(plain(goal.args)), sender))
        case "unachieve":
            goal = read_term(content)
            state.adopted[:] = [i for i in state.adopted if not matches(goal, Term(i.goal, i.args))]
        case "askOne":
            found = state.answers(read_term(content))[:1]
            return _answers(message, "tell", found, found[0] if found else False)
        case "askAll":
            found = state.answers(read_term(content))
            return _answers(message, "tell", found, found)
        case "tellHow":
            _head(content)
            state.learned += [(sender, content)] * ((sender, content) not in state.learned)
        case "untellHow":
            names = (content.strip(), content.strip().removeprefix("@"))
            state.learned[:] = [
                (teacher, text)
                for teacher, text in state.learned
                if teacher != sender or not (text.strip() in names or _head(text)[0] in names)
            ]
        case "askHow":
            wanted = _head(content)[1].name
            texts = [_offered(p, name) for p in plans if p.goal and p.goal.name == wanted]
            texts += (text for _, text in state.learned if _head(text)[1].name == wanted)
            return _answers(message, "tellHow", texts, list(map(Quoted, texts)))
    return []


def taught(text: str, teacher: str, teachers_plans: list[Plan]) -> list[Plan]:
    """A Python teacher's own plan or else, as a plan cannot change language, asking the teacher."""
    label, goal = _head(text)
    own = [p for p in teachers_plans if p.goal and (_label(p), p.goal.name) == (label, goal.name)]
    return own or [_asking(teacher, goal)]


def terms(content: str) -> list[Term]:
    value = read(content)
    return [read_term(written(item)) for item in (value if isinstance(value, list) else [value])]


def _answers(asked: Message, act: Act, each: list[Any], whole: Any) -> list[Message]:
    """An asker that waits gets one answer. Otherwise each match is told."""
    if asked.thread:
        return [Message(asked.sender, act, written(whole), thread=asked.thread)]
    return [Message(asked.sender, act, str(item)) for item in each]


def _head(text: str) -> tuple[str, Goal]:
    if not (found := _HEAD.match(text)):
        raise ValueError(f"{text!r:.80} is not a plan for a goal, such as +!goal.")
    arity = len(read(f"[{found['args']}]")) if found["args"] else 0
    return found["label"] or "", Goal(found["goal"], arity, "")


def _label(plan: Plan) -> str:
    return "plan_" + re.sub(r"\W", "", plan.name, flags=re.ASCII)


def _offered(plan: Plan, teacher: str) -> str:
    """In AgentSpeak, for whoever cannot run the plan itself."""
    assert plan.goal
    goal = Term(plan.goal.name, tuple(Variable(f"A{n + 1}") for n in range(plan.goal.arity)))
    return f"@{_label(plan)} +!{goal} <- .send({written(teacher)}, achieve, {goal})."


def _asking(teacher: str, goal: Goal) -> Plan:
    return Plan(
        goal.name,
        goal,
        None,
        lambda me, *args: me.send(teacher, "achieve", str(Term(goal.name, args))),
    )
