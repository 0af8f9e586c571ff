"""A .lp file's text, refused or read into rules."""

import re
from collections.abc import Sequence
from itertools import count
from string import ascii_uppercase
from typing import Any

from synergy.errors import LogicError
from synergy.logic.names import constant_name
from synergy.logic.notation import parse
from synergy.logic.sandbox import Sandbox
from synergy.logic.statements import AspRule, Literal, Statement

PREFIX = "asp: "
"""Marks a claim's logic as one statement of a .lp file."""

_QUOTED = re.compile(r'"(?:[^"\\\n]|\\["\\n])*"|%\*.*?\*%|%[^\n]*', re.S)


def statements_of(logic: Sequence[str]) -> tuple[Statement, ...]:
    """What a claim says in the typed logic."""
    return tuple(part for line in logic if not line.startswith(PREFIX) for part in parse(line))


def check_program(text: str, sandbox: Sandbox) -> list[AspRule]:
    """Its rules, if it can be grounded within the limits. An error starts with its line, if any."""
    rules = read_program(text, sandbox)
    _ask(sandbox, "check", text)
    return rules


def read_program(text: str, sandbox: Sandbox) -> list[AspRule]:
    # clingo's parser opens an included file as soon as it sees it, so this looks at the raw text.
    for pattern, place, reason in (
        (r"#\s*include", text, "#include is not allowed. Name each file by itself"),
        (r"#\s*script", text, "scripts are not allowed"),
        (r"[\x00-\x08\x0b\x0e-\x1f]", text, "it holds a control character"),
        (r"[^\x00-\x7f]", _code(text), 'put a name with accents in quotes, as in "zoë"'),
    ):
        if found := re.search(pattern, place):
            raise LogicError(f"{place.count(chr(10), 0, found.start()) + 1}: {reason}.")
    for number in re.finditer(r"\b[0-9]{10,}", code := _code(text)):
        if len(number[0]) > 10 or int(number[0]) >= 2**31:
            line = code.count("\n", 0, number.start()) + 1
            raise LogicError(f"{line}: clingo's numbers end at 2147483647. State it as a sentence.")
    return [
        AspRule(
            text=rule["text"],
            line=rule["line"],
            traced=rule["traced"],
            signatures=tuple(map(tuple, rule["signatures"])),
            constants=tuple(rule["constants"]),
            outline=_outline(rule.get("outline")),
        )
        for rule in _ask(sandbox, "read", text)
    ]


def _ask(sandbox: Sandbox, task: str, text: str) -> list[Any]:
    try:
        return list(sandbox.request(task, text)["rules"])
    except LogicError as error:
        located = re.search(r"<\w+>:(\d+)[-:\d]*: (?:error: )?(.*)", str(error))
        said = re.sub(r"<\w+>:[-:\d]+ |\[#inc_base\];?", "", located[2]) if located else ""
        raise LogicError(f"{located[1]}: {said}" if located else f" {error}") from error


def _code(text: str) -> str:
    """The text without its strings and comments, line for line."""
    return _QUOTED.sub(lambda match: "\n" * match[0].count("\n"), text)


def _outline(atoms: list[tuple[str, bool, list[str]]] | None) -> Statement | None:
    if not atoms or len(atoms) == 1:
        return None
    letters: dict[str, str] = {}
    blanks = count()

    def term(text: str) -> str:
        if not re.match(r"_*[A-Z]|_$", text):
            return constant_name(text)
        name = f"_{next(blanks)}" if text == "_" else text
        return letters.setdefault(name, ascii_uppercase[len(letters) % 26])

    head, *body = (Literal(name, tuple(map(term, args)), no) for name, no, args in atoms)
    return Statement((head,), tuple(body))
