"""What programs may rely on, one fact to a line. Run this file to add new lines to api.txt."""

import dataclasses
import inspect
import re
import typing
from pathlib import Path

import click
from pydantic import BaseModel

import synergy
import synergy.bdi
import synergy.testing
from synergy.cli import synergy as command
from synergy.team.scenario import Scenario

SNAPSHOT = Path(__file__).with_name("api.txt")
DOCS = "".join(page.read_text() for page in Path(__file__).parents[2].glob("docs/*.md"))
WORDS = set(re.findall(r"\w+", " ".join(re.findall(r"```.*?```|`[^`\n]+`", DOCS, re.S))))
EVENTS = "synergy.journal"
# These come from functions, and are never made by a program.
HANDLES = {"Run", "Team", "Chat", "KnowledgeBase", "SyncDesk", "AsyncDesk"}
# These are the runtime's own. The docs use their names for something else.
RUNTIME = {
    "scenario file": ["folder", "teams"],
    "synergy.Assignment.briefing": "actions colleagues context facts planning problem".split(),
    "synergy.Task": ["facts"],
    "synergy.bdi.Agent": "answers catalogue held intentions peers pending receive save".split(),
    "synergy.bdi.Environment": ["agents"],
    "synergy.Contribution": ["citations", "holds"],
    "synergy.Team": ["scenario"],
}


def parameters(name, function):
    yield f"python {name}"
    listed = [
        p for p in inspect.signature(function).parameters.values() if p.name not in ("self", "link")
    ]
    listed = listed[:1] if name.endswith(".spawn") else listed
    for place, p in enumerate(p for p in listed if not p.name.startswith("_")):
        stars = {p.VAR_POSITIONAL: "*", p.VAR_KEYWORD: "**"}.get(p.kind, "")
        at = "" if stars or p.kind == p.KEYWORD_ONLY else f" at {place}"
        yield f"python {name} takes {stars}{p.name}{at}"
        if p.default is p.empty and not stars:
            yield f"python {name} needs {p.name}"
    for model in models_in(inspect.signature(function).return_annotation):
        if model.__name__ not in synergy.__all__ and not model.__module__.startswith(EVENTS):
            yield from (f"python {name} gives {key}" for key in WORDS & {*model.model_fields})


def models_in(annotation):
    if inspect.isclass(annotation) and issubclass(annotation, BaseModel):
        yield annotation
    for part in typing.get_args(annotation):
        yield from models_in(part)


def fields(start, model, above=(), needs=False):
    """Those that the docs name."""
    named = set() if model in above else WORDS - {*RUNTIME.get(start.removeprefix("python "), ())}
    if start.startswith("python"):
        computed = [name for name, part in vars(model).items() if isinstance(part, property)]
        yield from (f"{start} has {name}" for name in computed if name in named)
    for name, field in model.model_fields.items():
        if name in named:
            yield f"{start} has {name}"
            if needs and field.is_required():
                yield f"{start} needs {name}"
            for inner in models_in(field.annotation):
                yield from fields(f"{start}.{name}", inner, (*above, model), needs)


def python(name, thing):
    yield f"python {name}"
    if thing is synergy.Event:
        for model in models_in(thing):
            yield (event := f"event {model.model_fields['type'].default}")
            yield from (f"{event} has {field}" for field in model.model_fields if field != "type")
    elif not inspect.isclass(thing):
        yield from parameters(name, thing)
    elif issubclass(thing, Exception):
        yield f"python {name} is a {thing.__base__.__name__}"
    else:
        if issubclass(thing, BaseModel):
            yield from fields(f"python {name}", thing)
        elif thing.__name__ not in HANDLES:
            yield from parameters(name, thing)
        data = (
            [f.name for f in dataclasses.fields(thing)] if dataclasses.is_dataclass(thing) else []
        )
        ours = [base for base in thing.__mro__ if base.__module__.startswith("synergy")]
        data += re.findall(r"self\.(\w+)(?::[^=\n]+)? =", "".join(map(inspect.getsource, ours)))
        for part in {*dir(thing), *data} & WORDS - {*dir(BaseModel), *RUNTIME.get(name, ())}:
            found = getattr(thing, part, None)
            if inspect.isroutine(found):
                yield from parameters(f"{name}.{part}", found)
            elif not part.startswith("_"):
                yield f"python {name} has {part}"


def commands(name, found):
    yield f"command {name}"
    for p in found.params:
        names = p.opts if isinstance(p, click.Option) else [p.name.upper()]
        yield from (f"command {name} takes {one}" for one in names)
        yield from (f"command {name} needs {one}" for one in names if p.required)
    for inner, sub in getattr(found, "commands", {}).items():
        yield from commands(f"{name} {inner}", sub)


def routes():
    from synergy.web.guard import Access
    from synergy.web.server import create_app

    app = create_app(None, Access(None, frozenset(), 0, None))
    spec = app.openapi() if hasattr(app, "openapi") else app.app.openapi()
    for path, methods in spec["paths"].items():
        for method, route in methods.items():
            yield (name := f"route {method.upper()} {path}")
            yield from (f"{name} takes {p['name']}" for p in route.get("parameters", ()))
            for verb, part in (("takes", route.get("requestBody")), ("gives", route["responses"])):
                for title in set(re.findall(r"schemas/([\w-]+)", str(part))) - {
                    "HTTPValidationError"
                }:
                    schema = spec["components"]["schemas"][title]
                    keys = [k for k in schema["properties"] if verb == "takes" or k in WORDS]
                    yield from (f"{name} {verb} {key}" for key in keys)
                    if verb == "takes":
                        yield from (f"{name} needs {key}" for key in schema.get("required", ()))


def surface():
    found = {
        *commands("synergy", command),
        *routes(),
        *fields("scenario file", Scenario, needs=True),
    }
    for module in (synergy, synergy.bdi, synergy.testing):
        for name in module.__all__:
            found.update(python(f"{module.__name__}.{name}", getattr(module, name)))
    source = Path(inspect.getfile(synergy.Settings)).read_text()
    return found | {
        f"setting {name}" for name in re.findall(r'"([A-Z0-9]+_[A-Z_]+)"', source) if name[0] != "Q"
    }


def breaks(kept, now):
    """What is gone, and what something old has begun to need. A need may be dropped."""
    gone = [line for line in kept - now if " needs " not in line]
    old = {re.split(" (?:takes|gives|has|needs) ", line)[0] for line in kept}
    return sorted(gone + [n for n in now - kept if " needs " in n and n.split(" needs ")[0] in old])


if __name__ == "__main__":
    if broken := breaks(set(SNAPSHOT.read_text().splitlines()), now := surface()):
        raise SystemExit("\n".join(["These would break programs:", *broken]))
    SNAPSHOT.write_text("".join(f"{line}\n" for line in sorted(now)))
