"""What each speech act does to the agent that receives it."""

from typing import TYPE_CHECKING

from synergy.bdi.agentspeak.actions import QUESTIONS
from synergy.bdi.agentspeak.program import Place
from synergy.bdi.agentspeak.values import (
    FALSE,
    PlanError,
    Value,
    as_literal,
    brief,
    each,
    variables,
)
from synergy.bdi.agentspeak.wire import from_content, to_content
from synergy.records import USER, Act, Message

if TYPE_CHECKING:
    from synergy.bdi.agentspeak.agent import Agent


def take(agent: "Agent", message: Message) -> None:
    try:
        if message.act in QUESTIONS:
            _question(agent, message)
        elif message.thread and message.act in ("tell", "tellHow"):
            _answer(agent, message)
        elif message.act == "tellHow":
            agent.plans.learn(message.content, _sender(message))
        elif message.act == "untellHow":
            if not agent.plans.remove(message.content, _sender(message)):
                raise PlanError(f"it has taught no plan {message.content!r:.80}")
        else:
            _statement(agent, message)
    except PlanError as error:
        agent.actions.append(f"The {message.act} from {_sender(message)} was ignored: {error}.")
        if message.act in QUESTIONS:
            reply(agent, message, [])


def reply(agent: "Agent", question: Message, found: list[Value]) -> None:
    """Someone who waits gets exactly one message, whatever was found."""
    act: Act = "tellHow" if question.act == "askHow" else "tell"
    if question.thread:
        contents = [to_content((*found, FALSE)[0] if question.act == "askOne" else tuple(found))]
    else:
        contents = [one if isinstance(one, str) else to_content(one) for one in found]
    agent.actions += [Message(_sender(question), act, c, thread=question.thread) for c in contents]


def _sender(message: Message) -> str:
    return message.sender or USER


def _statement(agent: "Agent", message: Message) -> None:
    said = [as_literal(one) for one in each(from_content(message.content))]
    if message.act == "tell" and (unbound := variables(tuple(said))):
        raise PlanError(f"{brief(unbound[0])} in {message.content!r:.80} has no value")
    for literal in said:
        signed = literal.coming_from(_sender(message))
        if message.act == "tell":
            agent.believe(signed)
        elif message.act == "untell":
            for belief, _ in agent.matching(signed):
                agent.forget(belief)
        elif message.act == "achieve":
            agent.post("+!", signed, Place(agent.program.file))
        else:
            agent.drop_goal(literal)


def _question(agent: "Agent", message: Message) -> None:
    if message.act == "askHow":
        return reply(agent, message, [*agent.plans.offers(message.content)])
    query = as_literal(from_content(message.content))
    if message.act == "askAll":
        return reply(agent, message, [*dict.fromkeys(agent.solver.gather(query, query, {}))])
    if agent.solver.holds(query, bound := dict[str, Value]()):
        return reply(agent, message, [agent.solver.evaluate(query, bound)])
    agent.post("+?", query.coming_from(_sender(message)), Place(agent.program.file)).owed = message


def _answer(agent: "Agent", message: Message) -> None:
    for intention in agent.intentions:
        for question in intention.questions:
            if question.thread == message.thread and question.answer is None:
                question.answer = message.content
                return
    raise PlanError("it answers a question that nothing waits for")
