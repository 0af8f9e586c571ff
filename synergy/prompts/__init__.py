"""Every prompt is a named template here. A missing variable is an error."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

import jinja2
from jinja2 import meta

from synergy.errors import InputError

REPLACEABLE = {
    "context": ("problem",),
    "respond": ("role", "assignment", "evidence", "notes", "words", "guided"),
    "argue": ("role", "assignment"),
    "summarise": ("boss", "phase", "findings", "words"),
    "weigh": ("findings", "checks", "decision"),
    "prioritise": ("findings", "choice"),
    "synthesise": ("findings", "task", "words"),
}
"""The prompts that a scenario can replace, and their variables. Both are public."""

_FILES = jinja2.FileSystemLoader(Path(__file__).parent)


def quoted(text: str) -> str:
    """Retrieved text on one line, between marks that it cannot close."""
    lines = (" ".join(line.split()) for line in re.sub("[“”]", '"', text).splitlines())
    return f"“{' | '.join(filter(None, lines))}”"


_TEMPLATES = jinja2.Environment(
    loader=jinja2.ChoiceLoader([_FILES, jinja2.PrefixLoader({"default": _FILES})]),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters["quoted"] = quoted
_OWN: ContextVar[Mapping[str, jinja2.Template] | None] = ContextVar("prompts", default=None)


def render(name: str, /, **values: object) -> str:
    if not (own := (_OWN.get() or {}).get(name)):
        return _TEMPLATES.get_template(f"{name}.txt").render(**values).strip()
    try:
        return own.render(**values).strip()
    except Exception as error:  # A template can compute, so it can fail in any way.
        raise InputError(f"The scenario's prompt {name!r} failed: {error}.") from error


def check_template(name: str, text: str) -> None:
    try:
        parsed = _TEMPLATES.parse(text)
        used = meta.find_undeclared_variables(parsed)
    except jinja2.TemplateSyntaxError as error:
        raise InputError(f"The prompt {name!r}, line {error.lineno}: {error.message}") from error
    if unknown := used - {*REPLACEABLE[name]}:
        known = ", ".join(REPLACEABLE[name])
        raise InputError(f"The prompt {name!r} has no variable {min(unknown)!r}. It has {known}.")
    for included in filter(None, meta.find_referenced_templates(parsed)):
        if included != f"default/{name}.txt":
            raise InputError(f"The prompt {name!r} can include only default/{name}.txt.")


@contextmanager
def replaced(templates: Mapping[str, str]) -> Iterator[None]:
    """For the work that is started within the block."""
    token = _OWN.set({name: _TEMPLATES.from_string(text) for name, text in templates.items()})
    try:
        yield
    finally:
        _OWN.reset(token)
