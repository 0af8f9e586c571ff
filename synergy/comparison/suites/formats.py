"""Rows checked and turned into items. Only the fields named here can reach a system."""

import difflib
import re
from itertools import takewhile
from pathlib import Path
from string import ascii_uppercase
from typing import Any

from synergy.comparison.answers import option_named, plain
from synergy.comparison.suites.rows import read_rows
from synergy.comparison.tasks import Item, Task
from synergy.errors import InputError

_FIELDS = {"id", "question", "answer", "context", "options", "private", "key_facts"}
_HIDDEN_BENCH = {
    "description", "shared_information", "hidden_information", "possible_answers", "correct_answer",
}  # fmt: skip
_SYNONYMS = {"choices": "options", "passage": "context"}
_WITHHELD = {"explanation", "rationale", "name"}
_LABEL = re.compile(r"\(?([A-Z])[).]\s+(.+)", re.S)


def read_items(path: Path) -> tuple[list[Item], list[str]]:
    """Every item of the file, and notes on what was left out."""
    items: list[Item] = []
    lines: dict[str, int] = {}
    unknown: set[str] = set()
    for line, row in read_rows(path):
        try:
            row = _with_lettered_options(row)
            item = _item(_from_hidden_bench(row) if "hidden_information" in row else row, line)
            if lines.setdefault(item.id, line) != line:
                raise ValueError(f"the id {item.id!r} is already on line {lines[item.id]}.")
        except ValueError as error:
            raise InputError(f"{path}:{line}: {error}") from error
        items.append(item)
        known = _FIELDS | _WITHHELD | (_HIDDEN_BENCH if "hidden_information" in row else set())
        unknown |= {name for name in row.keys() - known if not name.startswith("private:")}
    if not items:
        raise InputError(f"{path} holds no items.")
    names = _text(", ".join(sorted(unknown)), "")
    return items, [f"No system is shown these fields: {names}."] if unknown else []


def _with_lettered_options(row: dict[str, Any]) -> dict[str, Any]:
    """Options may stand in columns A, B and so on, or in an object with those keys."""
    given = row.get("options", row)
    named = {str(name).upper(): name for name in given} if isinstance(given, dict) else {}
    names = [named[letter] for letter in takewhile(named.__contains__, ascii_uppercase)]
    if len(names) < 2:
        return row
    options = [given[name] for name in names]
    while options and options[-1] in ("", None):
        options.pop()
    return {name: value for name, value in row.items() if name not in names} | {"options": options}


def _from_hidden_bench(row: dict[str, Any]) -> dict[str, Any]:
    """One member for each hidden fact. A task's name can give its answer away, so it is dropped."""
    if missing := _HIDDEN_BENCH - row.keys():
        raise ValueError(f"this HiddenBench task has no {min(missing)!r}.")
    hidden = _texts(row["hidden_information"], "hidden_information")
    shared = _texts(row["shared_information"], "shared_information")
    return {
        "id": row.get("id"),
        "context": [row["description"], *shared],
        "question": "Which option is the right choice?",
        "options": row["possible_answers"],
        "answer": row["correct_answer"],
        "private": {f"Member {n}": [fact] for n, fact in enumerate(hidden, 1)},
    }


def _item(row: dict[str, Any], line: int) -> Item:
    question, answer = (_text(row.get(name), name) for name in ("question", "answer"))
    for name, value in (("question", question), ("answer", answer)):
        if not plain(value):
            raise ValueError(f"the item has no {name!r}.")
    for field in {"context", "options", "private"} - row.keys():
        names = [name for name in row if not name.startswith("private:")]
        meant = difflib.get_close_matches(field, names, cutoff=0.8)
        meant += [name for name in names if _SYNONYMS.get(name) == field]
        if meant:
            proper = "private:NAME" if field == "private" and " " in meant[0] else field
            raise ValueError(f"{meant[0]!r} is not read. Call it {proper!r}, or remove it.")
    options = _options(row.get("options"))
    right = option_named(answer, options) if options else answer
    if right is None:
        raise ValueError(f"the answer {answer!r} is not one of the options, nor its letter.")
    context = row.get("context")
    task = Task(
        question=question,
        context="\n".join(_texts(context if isinstance(context, list) else [context], "context")),
        options=options,
        private=_private(row),
    )
    key_facts = tuple(dict.fromkeys(_texts(row.get("key_facts"), "key_facts")))
    if stray := set(key_facts) - set(task.facts(pooled=True)):
        raise ValueError(f"the key fact {min(stray)!r:.60} is no member's private fact.")
    return Item(_text(row.get("id"), "id") or f"line {line}", task, right, key_facts)


def _options(given: object) -> tuple[str, ...]:
    options = _texts(given, "options")
    labels = [_LABEL.fullmatch(option) for option in options]
    if [label and label[1] for label in labels] == list(ascii_uppercase[: len(options)]):
        options = tuple(label[2] for label in labels if label)
    if len(options) == 1:
        raise ValueError("there is only one option. Give a list, or separate options with |.")
    if len(set(map(plain, options))) < len(options):
        raise ValueError("two options are the same.")
    return options


def _private(row: dict[str, Any]) -> dict[str, tuple[str, ...]]:
    shares = row.get("private") or {}
    if not isinstance(shares, dict):
        raise ValueError("'private' must give each member's facts. In CSV, use private:NAME.")
    shares |= {n.partition(":")[2]: v for n, v in row.items() if n.startswith("private:")}
    named = {_text(name, "private"): _texts(facts, "private") for name, facts in shares.items()}
    if not all(0 < len(name) <= 60 for name in named):
        raise ValueError("a member's name needs 1 to 60 characters.")
    return named if any(named.values()) else {}


def _texts(value: object, field: str) -> tuple[str, ...]:
    parts = value if isinstance(value, list) else _text(value, field).split("|")
    texts = tuple(_text(part, field) for part in parts)
    # Dropping an empty option would shift the letters of those after it.
    if field == "options" and any(texts) and not all(texts):
        raise ValueError("an option is empty.")
    return tuple(filter(None, texts))


def _text(value: object, field: str) -> str:
    if isinstance(value, dict | list):
        raise ValueError(f"{field!r} must be text.")
    return "" if value is None else str(value).encode(errors="replace").decode().strip()
