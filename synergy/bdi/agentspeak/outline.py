"""A plan's condition and steps in plain English. Variables keep their names."""

from collections.abc import Iterator, Sequence

from synergy.bdi import wording
from synergy.bdi.agentspeak.program import Plan, Step
from synergy.bdi.agentspeak.values import CONS, TRUE, Struct, Value, Var, is_literal, show, to_plain
from synergy.bdi.mind import Outline

_OPERATORS = {
    "&": "and",
    "|": "or",
    "<": "is less than",
    "<=": "is at most",
    ">": "is more than",
    ">=": "is at least",
    "==": "is",
    "=": "is",
    "\\==": "is not",
    "+": "plus",
    "-": "minus",
    "*": "times",
    "/": "divided by",
    "div": "divided, without the remainder, by",
    "mod": "modulo",
    "**": "to the power of",
}
_BINDING = (("|",), ("&",), (), ("+", "-"), ("*", "/", "div", "mod"), ("**",))
_COMPARISON = 2
_BELIEF_STEPS = {
    "+": "note that {}",
    "-": "forget that {}",
    "-+": "note that now {}",
    "?": "check that {}",
}
_INTERNAL = {
    (".fail", 0): "give up",
    (".wait", 1): "wait for {0} milliseconds",
    (".my_name", 1): "its own name is {0}",
    (".member", 2): "{0} is one of {1}",
    (".length", 2): "the length of {0} is {1}",
    (".empty", 1): "{0} is empty",
    (".min", 2): "the least of {0} is {1}",
    (".max", 2): "the greatest of {0} is {1}",
    (".set_public", 3): "offer others the goal {0}, described as {2}",
}


def outline(plan: Plan) -> Outline:
    given = [_value(arg) for arg in plan.head.args if isinstance(arg, Var)]
    given = [name for name in given if name != wording.ANYTHING]
    does = "asks" if plan.sign.endswith("!") else "says so"
    cases = [f"it is for {_value(arg)}" for arg in plan.head.args if not isinstance(arg, Var)]
    cases += (f"{_value(by)} {does}" for by in plan.head.sources if not isinstance(by, Var))
    if plan.context != TRUE:
        cases.append(_operand(plan.context, "&" if cases else "|", is_condition=True))
    given += (f"{_value(by)} (who {does})" for by in plan.head.sources if isinstance(by, Var))
    steps = tuple(_block(plan.steps, 0, len(plan.steps)))
    return Outline(tuple(given), " and ".join(cases), steps)


def _block(steps: Sequence[Step], at: int, end: int) -> Iterator[str]:
    """Blocks are read back from the jumps that they were flattened into."""

    def within(heading: str, start: int, stop: int) -> list[str]:
        body = list(_block(steps, start, stop)) or ["Do nothing."]
        return [f"{heading}:", *(f"  {line}" for line in body)]

    while at < end:
        step, at = steps[at], at + 1
        if step.kind == "if":
            yield from within(f"If {_condition(step.term)}", at, step.jump - 1)
            at = steps[step.jump - 1].jump
            if at > step.jump:
                yield from within("Otherwise", step.jump, at)
        elif step.kind in ("for", "enter"):
            test = steps[at]
            heading = "For each case where" if step.kind == "for" else "While"
            condition = _condition(step.term if step.kind == "for" else test.term)
            yield from within(f"{heading} {condition}", at + 1, test.jump - 1)
            at = test.jump
        else:
            said = _step(step)
            yield f"{said[0].upper()}{said[1:]}{'.' * (not said.endswith(('.”', '!”', '?”')))}"


def _step(step: Step) -> str:
    if step.kind in _BELIEF_STEPS:
        return _BELIEF_STEPS[step.kind].format(_condition(step.term))
    if step.kind:
        return f"{'go on' if step.kind == '!' else 'start separately'} to {_goal(step.term)}"
    match step.term:
        case Struct(".print" | ".println", said):
            text = "".join(part if isinstance(part, str) else f"[{_value(part)}]" for part in said)
            return f"say “{text}”"
        case Struct(".send", (to, act, content, *answer)):
            kept = f", and wait for the answer, {_value(answer[0])}" if answer else ""
            return _sending(act, _value(to), content) + kept
        case Struct(".broadcast", (act, content)):
            return _sending(act, "everyone", content)
        case Struct("=", (Var() as name, given)):
            return f"let {_value(name)} be {_value(given)}"
        case Struct(name, args) if is_literal(step.term):
            return wording.goal(name, [_value(arg) for arg in args])
        case Struct(".fail" | ".wait" | ".set_public"):
            return _condition(step.term)
        case Struct(name) if "." in name and not _is_worded(step.term):
            return f"use {_value(step.term)}"
    return f"find that {_condition(step.term)}"


def _is_worded(action: Struct) -> bool:
    return action.key in _INTERNAL or action.key in ((".findall", 3), (".count", 2))


def _sending(act: Value, to: str, content: Value) -> str:
    if show(act) == "tell" and isinstance(content, Struct) and _is_one_word(content):
        return f"tell {to} “{_value(content)}”"
    word = _goal if show(act).endswith("achieve") else _condition
    return wording.sending(show(act), to, word(content))


def _is_one_word(term: Struct) -> bool:
    return not term.args and term.name.isalpha()


def _goal(term: Value) -> str:
    if isinstance(term, Struct) and is_literal(term):
        return wording.goal(term.name, [_value(arg) for arg in term.args])
    return _value(term)


def _condition(term: Value) -> str:
    match term:
        case Struct("not", (Struct() as denied,)) if is_literal(denied):
            return f"it does not believe that {_condition(denied)}"
        case Struct("not", (denied,)):
            return f"it is not so that ({_condition(denied)})"
        case Struct("&" | "|" as sign, sides):
            return f" {_OPERATORS[sign]} ".join(_operand(side, sign, True) for side in sides)
        case Struct(".findall", (item, where, found)):
            return f"{_value(found)} lists each {_value(item)} where {_condition(where)}"
        case Struct(".count", (where, found)):
            return f"there are {_value(found)} cases where {_condition(where)}"
        case Struct(name, args) if is_literal(term):
            said = wording.belief(name.lstrip("~"), [_value(a) for a in args], name[0] == "~")
            return said + "".join(f", according to {_value(by)}" for by in term.sources)
    return _value(term)


def _value(term: Value) -> str:
    match term:
        case Struct(name, args) if term.key in _INTERNAL:
            return _INTERNAL[term.key].format(*map(_value, args))
        case Struct(name, (head, tail)) if name == CONS:
            return f"{_value(head)} followed by {_value(tail)}"
        case Struct("-", (operand,)):
            return f"minus {_operand(operand, '**')}"
        case Struct(sign, (left, right)) if sign in _OPERATORS:
            # a - (b - c) needs its brackets, and (a - b) - c does not.
            return f"{_operand(left, sign)} {_OPERATORS[sign]} {_operand(right, sign, tie=True)}"
        case Struct(name, args) if args or "." in name:
            shown = f" ({', '.join(map(_value, args))})" * bool(args)
            return wording.name_in_words(name.rpartition(".")[2]) + shown
        case tuple():
            return wording.listed([_value(item) for item in term]) or "an empty list"
    return wording.value(to_plain(term))


def _operand(term: Value, sign: str, is_condition: bool = False, tie: bool = False) -> str:
    said = _condition(term) if is_condition else _value(term)
    is_operation = isinstance(term, Struct) and term.name in _OPERATORS and len(term.args) == 2
    if isinstance(term, Struct) and is_operation and _binds(term.name) < _binds(sign) + tie:
        return f"({said})"
    return said


def _binds(sign: str) -> int:
    return next((n for n, signs in enumerate(_BINDING) if sign in signs), _COMPARISON)
