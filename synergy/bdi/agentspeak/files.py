"""Reading a program and the files that it includes."""

from pathlib import Path

from agentspeak import parse_string

from synergy.bdi.agentspeak.program import Place, Program, ProgramError
from synergy.bdi.agentspeak.syntax import Reader
from synergy.bdi.agentspeak.values import TRUE, variables
from synergy.errors import InputError
from synergy.files import read_text


def read_program(path: Path) -> Program:
    program = Program(path.name)
    _read(path, read_text(path), Place(path.name), program, [path.parent.resolve() / path.name])
    return program


def _read(path: Path, source: str, place: Place, program: Program, seen: list[Path]) -> None:
    try:
        reader = Reader(source, place)
        while reader.tokens.rest:
            token = next(reader.tokens)
            if token.lexeme == "{":
                _include(reader, path, program, seen)
            elif token.lexeme in ("@", "+", "-"):
                program.plans.append(reader.plan(token))
            elif token.lexeme == "!":
                goal = reader.rule(next(reader.tokens))
                if goal.body != TRUE:
                    raise ProgramError(goal.place.line, "a goal cannot be the head of a rule")
                program.goals.append((goal.head, goal.place))
            elif token.token.functor:
                rule = reader.rule(token)
                if rule.body != TRUE or variables(rule.head):
                    program.rules.append(rule)
                else:
                    program.beliefs.append((rule.head, rule.place))
            else:
                reason = f"expected a belief, rule, goal or plan, got '{token.lexeme}'"
                raise ProgramError(token.loc.lineno, reason)
    except ProgramError as error:
        raise InputError(f"{path}:{error.line}: {error}.") from None


def _include(reader: Reader, path: Path, program: Program, seen: list[Path]) -> None:
    tokens, line, folder = reader.tokens, reader.tokens.line, seen[0].parent
    if next(tokens).lexeme != "include":
        raise ProgramError(line, 'the only directive is { include("file.asl") }')
    reader.expect("(", next(tokens))
    if not (token := next(tokens)).token.string:
        raise ProgramError(line, "include takes the name of a file in quotes")
    reader.expect(")", next(tokens))
    reader.expect("}", next(tokens))
    name = parse_string(token.lexeme)
    try:
        real = (path.parent / name).resolve()
        if not real.is_relative_to(folder):
            raise ProgramError(line, f"{name} is not in or below the program's folder")
        if real in seen:
            return
        source = read_text(path.parent / name)
    except (InputError, OSError, RuntimeError, ValueError) as error:
        raise ProgramError(line, str(error)) from None
    seen.append(real)
    _read(path.parent / name, source, Place(real.relative_to(folder).as_posix()), program, seen)
