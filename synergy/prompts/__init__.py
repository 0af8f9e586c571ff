"""Every prompt is a named template here. A missing variable is an error."""

import re
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def quoted(text: str) -> str:
    """Retrieved text on one line, between marks that it cannot close."""
    lines = (" ".join(line.split()) for line in re.sub("[“”]", '"', text).splitlines())
    return f"“{' | '.join(filter(None, lines))}”"


_TEMPLATES.filters["quoted"] = quoted


def render(name: str, /, **values: object) -> str:
    return _TEMPLATES.get_template(f"{name}.txt").render(**values).strip()
