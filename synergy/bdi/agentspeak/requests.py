"""Internal actions that use the desk. Each gives the value of its last argument."""

from collections.abc import Awaitable, Callable

from synergy.bdi.agentspeak.values import PlanError, Struct, Value, as_list, brief, each, text
from synergy.bdi.agentspeak.wire import to_plain
from synergy.bdi.beliefs import plain
from synergy.bdi.mind import Reach


async def _prompt(desk: Reach, prompt: Value) -> Value:
    return str(await desk.write(text(*each(prompt))))


async def _choose(desk: Reach, prompt: Value, options: Value) -> Value:
    offered = {text(option): option for option in as_list(options)}
    if not offered:
        raise PlanError("there is nothing to choose from")
    choice = await desk.choose(text(*each(prompt)), list(offered))
    if choice not in offered:
        raise PlanError(f"{brief(choice)} is not one of the options")
    return offered[choice]


async def _ask(desk: Reach, question: Value) -> Value:
    answer = await desk.ask(text(*each(question)))
    return answer.answer if answer.verdict is None else Struct(answer.verdict)


async def _tool(desk: Reach, name: Value, arguments: Value) -> Value:
    given = {}
    for argument in as_list(arguments):
        if not isinstance(argument, Struct) or len(argument.args) != 1:
            raise PlanError(f'{brief(argument)} is not an argument such as query("ferries")')
        given[argument.name] = plain(to_plain(argument.args[0]))
    return str(await desk.call(text(name), **given))


REQUESTS: dict[tuple[str, int], Callable[..., Awaitable[Value]]] = {
    (".prompt", 2): _prompt,
    (".choose", 3): _choose,
    (".ask", 2): _ask,
    (".tool", 3): _tool,
}
