"""What each speech act does to the agent that receives it.

`askOne` answers from beliefs and rules, or else with a `+?` plan, and `askAll` from beliefs and
rules. `tellHow` replaces the sender's earlier plan of that label. A message that cannot be used is
reported and ignored.
"""

from synergy.bdi.agentspeak.actions import QUESTIONS
from synergy.bdi.agentspeak.program import Place
from synergy.bdi.agentspeak.solver import Solver
from synergy.bdi.agentspeak.state import AgentState, sender
from synergy.bdi.agentspeak.values import (
    PlanError,
    Value,
    as_literal,
    brief,
    each,
    from_content,
    variables,
)
from synergy.records.turns import Message


def take(solver: Solver, message: Message) -> None:
    agent = solver.agent
    try:
        if message.act in QUESTIONS:
            _question(solver, message)
        elif message.thread and message.act in ("tell", "tellHow"):
            _answer(agent, message)
        elif message.act == "tellHow":
            agent.plans.learn(message.content, sender(message))
        elif message.act == "untellHow":
            if not agent.plans.remove(message.content, sender(message)):
                raise PlanError(f"it has taught no plan {message.content!r:.80}")
        else:
            _statement(solver, message)
    except PlanError as error:
        agent.actions.append(f"The {message.act} from {sender(message)} was ignored: {error}.")
        if message.act in QUESTIONS:
            agent.reply(message, [])


def _statement(solver: Solver, message: Message) -> None:
    agent = solver.agent
    said = [as_literal(one) for one in each(from_content(message.content))]
    if message.act == "tell" and (unbound := variables(tuple(said))):
        raise PlanError(f"{brief(unbound[0])} in {message.content!r:.80} has no value")
    for literal in said:
        signed = literal.coming_from(sender(message))
        if message.act == "tell":
            agent.believe(signed)
        elif message.act == "untell":
            for belief, _ in solver.matching(signed):
                agent.forget(belief)
        elif message.act == "achieve":
            agent.post("+!", signed, Place(agent.program.file))
        else:
            agent.drop_goal(literal)


def _question(solver: Solver, message: Message) -> None:
    agent = solver.agent
    if message.act == "askHow":
        return agent.reply(message, [*agent.plans.offers(message.content)])
    query = as_literal(from_content(message.content))
    if message.act == "askAll":
        return agent.reply(message, [*dict.fromkeys(solver.gather(query, query, {}))])
    if solver.holds(query, bound := dict[str, Value]()):
        return agent.reply(message, [solver.evaluate(query, bound)])
    agent.post("+?", query.coming_from(sender(message)), Place(agent.program.file)).owed = message


def _answer(agent: AgentState, message: Message) -> None:
    for intention in agent.intentions:
        for question in intention.questions:
            if question.thread == message.thread and question.answer is None:
                question.answer = message.content
                return
    raise PlanError("it answers a question that nothing waits for")
