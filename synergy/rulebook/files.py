"""A rulebook, and the cases kept beside it, as YAML. A fault in either is named by its line."""

from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from synergy.errors import InputError
from synergy.rulebook.book import Book
from synergy.rulebook.words import reading
from synergy.rulebook.written import Rulebook

SUFFIX = ".rulebook.yaml"
FORMAT = 1

_WIDTH = 100
_MAX_DEPTH = 10
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_HEAD = """\
# A policy as rules. Edit it freely, as it is used as it stands. Then run `synergy check` on it.
# `logic`, `overrides` and `strict` decide an answer. `reads` shows a rule as it was when written.
"""

M = TypeVar("M", bound=BaseModel)


class _Dumper(yaml.SafeDumper):
    """Logic stands in a block, a statement to a line, where it needs no quotes."""

    def represent_mapping(self, tag: str, mapping: Any, flow_style: Any = None) -> Any:
        node = super().represent_mapping(tag, mapping, flow_style)
        for key, value in node.value:
            if key.value == "logic" and (";" in value.value or len(value.value) > _WIDTH - 10):
                value.value, value.style = value.value.replace("; ", ";\n") + "\n", "|"
            elif key.value == "reads" and "\n" in value.value:
                value.style = "|"
        return node


def is_rulebook(path: Path) -> bool:
    return path.name.lower().endswith(SUFFIX)


def dumped(rulebook: Rulebook, book: Book) -> str:
    """Each rule beside its passages and its plain reading. The book has it, and any before it."""
    rules = (rule.model_copy(update={"reads": reading(rule, book)}) for rule in rulebook.rules)
    rulebook = rulebook.model_copy(update={"rules": tuple(rules)})
    data = {"rulebook": FORMAT} | rulebook.model_dump(mode="json", exclude_defaults=True)

    def dump(value: object) -> str:
        return yaml.dump(value, None, _Dumper, sort_keys=False, allow_unicode=True, width=_WIDTH)

    sections = (
        f"\n{key}:\n" + ("\n" * (key in ("rules", "untranslated"))).join(dump([v]) for v in value)
        if isinstance(value, list)
        else dump({key: value})
        for key, value in data.items()
    )
    return _HEAD + "".join(sections)


@lru_cache(maxsize=16)
def loaded(text: str, name: str) -> Rulebook:
    """Raises InputError. `book.checked` then finds the faults in its logic."""
    data = parsed(text, name)
    if not isinstance(data, dict) or not str(version := data.pop("rulebook", "")).isdecimal():
        raise InputError(f"{name}:1: a rulebook starts with `rulebook: {FORMAT}`.")
    if int(version) > FORMAT:
        raise InputError(f"{name} is a rulebook of format {version}. Upgrade Synergy to use it.")
    return validated(Rulebook, data, name)


def parsed(text: str, name: str) -> Any:
    """Every value stays text, so that `no` is no boolean. A mapping gains its `place`."""
    try:
        depth = 0
        for event in yaml.parse(text, _LOADER):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if isinstance(event, yaml.AliasEvent) or depth > _MAX_DEPTH:
                raise InputError(f"{name}:{_line(event)}: write it out plainly, with no * or &.")
        return _plain(yaml.compose(text, _LOADER), name)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        hint = "Check the indent, and quote text that has a colon."
        raise InputError(f"{name}:{line}: {error.problem}. {hint}") from error
    except yaml.YAMLError as error:
        raise InputError(f"{name} is not YAML that can be read.") from error


def validated(shape: type[M], data: Any, name: str) -> M:
    try:
        return shape.model_validate(data)
    except ValidationError as error:
        fault, place = error.errors()[0], f"{name}:1"
        for step in (None, *fault["loc"][:-1]):
            data = data if step is None else data[step]
            place = data.get("place", place) if isinstance(data, dict) else place
        key = next((step for step in reversed(fault["loc"]) if isinstance(step, str)), "it")
        problem = {
            "missing": "is missing",
            "extra_forbidden": "is no key here",
            "tuple_type": "must be a list, as in [one, other]",
            "model_type": "must be keys with values, as in `key: value`",
        }.get(fault["type"], f"is wrong: {fault['msg']}")
        raise InputError(f"{place}: `{key}` {problem}.") from error


def _plain(node: yaml.Node | None, name: str) -> Any:
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item, name) for item in node.value]
    if not isinstance(node, yaml.MappingNode):
        return node.value if node else ""
    found: dict[str, Any] = {}
    for key, value in node.value:
        if (text := str(_plain(key, name))) in found:
            raise InputError(f"{name}:{_line(key)}: `{text}` is given twice.")
        found[text] = _plain(value, name)
    logic = next((key for key, _ in node.value if key.value == "logic"), node)
    return {key: v for key, v in found.items() if v != ""} | {"place": f"{name}:{_line(logic)}"}


def _line(part: yaml.Node | yaml.Event) -> int:
    return part.start_mark.line + 1 if part.start_mark else 1
