"""What a Python agent does with each speech act."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from synergy.bdi.beliefs import as_belief, plain
from synergy.bdi.mind import Goal
from synergy.bdi.plans import Intention, Plan
from synergy.bdi.terms import Quoted, Term, Variable, matches, read, read_term, written
from synergy.records import Act, Message

if TYPE_CHECKING:
    from synergy.bdi.agent import Agent

_HEAD = re.compile(
    r"\s*(?:@(?P<label>\w+)\s*)?\+!\s*(?P<goal>[a-z]\w*)(?:\((?P<args>[^:]*?)\))?\s*(?:[:.\[]|<-|$)"
)


async def hear(me: "Agent", message: Message) -> None:
    try:
        told = _heard(me, message)
    except ValueError as error:
        me._actions.append(f"The {message.act} from {message.sender} was not understood: {error}")
        return
    for term in told:
        key, value = as_belief(term, me.beliefs)
        await me._consider({key: value}, message.sender)


def learned(me: "Agent") -> Iterator[Plan]:
    """A Python teacher's own plan or else, as a plan cannot change language, asking the teacher."""
    for teacher, text in me._learned:
        label, goal = _head(text)
        plans: list[Plan] = getattr(me.peers.get(teacher), "_plans", [])
        own = [p for p in plans if p.goal and (_label(p), p.goal.name) == (label, goal.name)]
        yield from own or [_asking(teacher, goal)]


def _heard(me: "Agent", message: Message) -> list[Term]:
    """Carries it out, but for a `tell`, whose terms are returned for revision."""
    content, sender = message.content, message.sender
    match message.act:
        case "tell":
            return _terms(content)
        case "untell":
            for key, belief in _beliefs(me):
                is_told = me.source(key) == sender
                if is_told and any(matches(pattern, belief) for pattern in _terms(content)):
                    del me.beliefs[key]
        case "achieve":
            goal = read_term(content)
            me._adopt(Intention(goal.name, tuple(plain(goal.args)), sender))
        case "unachieve":
            goal = read_term(content)
            me._adopted[:] = [i for i in me._adopted if not matches(goal, Term(i.goal, i.args))]
        case "askOne" | "askAll":
            found = me.answers(read_term(content))
            if message.act == "askOne":
                _answer(me, message, "tell", found[:1], found[0] if found else False)
            else:
                _answer(me, message, "tell", found, found)
        case "tellHow":
            _head(content)
            me._learned += [(sender, content)] * ((sender, content) not in me._learned)
        case "untellHow":
            names = (content.strip(), content.strip().removeprefix("@"))
            me._learned[:] = [
                (teacher, text)
                for teacher, text in me._learned
                if teacher != sender or not (text.strip() in names or _head(text)[0] in names)
            ]
        case "askHow":
            wanted = _head(content)[1]
            plans = (p for p in me._plans if p.goal and p.goal.name == wanted.name)
            texts = [_offered(plan, me.name) for plan in plans]
            texts += (text for _, text in me._learned if _head(text)[1].name == wanted.name)
            _answer(me, message, "tellHow", texts, list(map(Quoted, texts)))
    return []


def _answer(me: "Agent", asked: Message, act: Act, each: list[Any], whole: Any) -> None:
    """An asker that waits gets one answer. Otherwise each match is told."""
    if asked.thread:
        me._actions.append(Message(asked.sender, act, written(whole), thread=asked.thread))
    else:
        me._actions += (Message(asked.sender, act, str(item)) for item in each)


def _terms(content: str) -> list[Term]:
    value = read(content)
    return [read_term(written(item)) for item in (value if isinstance(value, list) else [value])]


def _beliefs(me: "Agent") -> list[tuple[str, Term]]:
    keys = [key for key in me.beliefs if key[:1] != "_"]
    return [(key, term) for key, (term, _) in zip(keys, me.held(), strict=True)]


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
