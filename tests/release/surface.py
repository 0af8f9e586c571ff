"""What the docs promise to programs. Run this file to add newly documented names to api.txt.

A surface maps each name to its parts: arguments, flags, keys or attributes. `2=name` is an
argument that may be given in second place, and a part that ends in `!` is required.
"""

import dataclasses
import inspect
import re
import typing
from collections import defaultdict
from pathlib import Path

import click
from pydantic import BaseModel

import synergy
import synergy.bdi
import synergy.testing
from synergy.cli import synergy as command
from synergy.prompts import REPLACEABLE
from synergy.records.scenario import Scenario

ROOT = Path(__file__).parents[2]
SNAPSHOT = Path(__file__).with_name("api.txt")
SETTINGS = Path(inspect.getfile(synergy.Settings))
HEADER = "# Written by surface.py. `2=name` may be given in second place; `name!` is required.\n"
EXPORTS = {
    f"{module.__name__}.{name}": getattr(module, name)
    for module in (synergy, synergy.bdi, synergy.testing)
    for name in module.__all__
}
# These come from functions, and are never made by a program.
HANDLES = {"Run", "Team", "Chat", "KnowledgeBase", "SyncDesk", "AsyncDesk"}
# These are the runtime's own. The docs use their names for something else.
RUNTIME = {
    "scenario": "folder teams",
    "synergy.Assignment.briefing": "actions colleagues context facts planning problem",
    "synergy.Task": "facts",
    "synergy.bdi.Agent": "answers catalogue held intentions peers pending receive save",
    "synergy.bdi.Agent.spawn": "state",
    "synergy.bdi.Environment": "agents",
    "synergy.Contribution": "citations holds",
    "synergy.Team": "scenario",
}


def user_docs():
    others = {"architecture.md", "evaluation.md", "example-report.md"}
    pages = [ROOT / "README.md", *(p for p in ROOT.glob("docs/*.md") if p.name not in others)]
    return "\n".join(page.read_text(encoding="utf-8") for page in pages)


def words_in(docs):
    """Those set as code. `--max-turns` and `SYNERGY_CACHE` also show `max_turns` and `cache`."""
    code = " ".join(re.findall(r"```.*?```|`[^`\n]+`", docs, re.S))
    flags = re.findall(r"(?<![\w-])--?[a-z][\w-]*", code)
    settings = re.findall(r"\b(?:SYNERGY_)?([A-Z0-9]+_[A-Z_]+|(?<=SYNERGY_)[A-Z]+)", code)
    implied = [word.lstrip("-").replace("-", "_").lower() for word in flags + settings]
    return {*re.findall(r"\w+", code), *flags, *implied, *re.findall(r"\w+(?:-\w+)+", code.lower())}


def arguments(function):
    given = inspect.signature(function).parameters.values()
    for place, p in enumerate((p for p in given if p.name not in ("self", "link")), 1):
        stars = {p.VAR_POSITIONAL: "*", p.VAR_KEYWORD: "**"}.get(p.kind, "")
        start = stars or ("" if p.kind == p.KEYWORD_ONLY else f"{place}=")
        yield f"{start}{p.name}{'!' * (p.default is p.empty and not stars)}"


def models_in(annotation):
    if inspect.isclass(annotation) and issubclass(annotation, BaseModel):
        yield annotation
    for part in typing.get_args(annotation):
        yield from models_in(part)


def keys(name, model, is_input=False, above=()):
    """A model's keys, and those of the models in it, by the path that leads to them."""
    computed = [key for key, part in vars(model).items() if isinstance(part, property)]
    yield f"keys {name}", computed * (not is_input)
    for key, field in model.model_fields.items():
        yield f"keys {name}", [key + "!" * (is_input and field.is_required())]
        for inner in {*models_in(field.annotation)} - {model, *above}:
            yield from keys(f"{name}.{key}", inner, is_input, (*above, model))


def calls(name, function):
    yield f"call {name}", arguments(function)
    for model in models_in(inspect.signature(function).return_annotation):
        if model not in EXPORTS.values() and not model.__module__.startswith("synergy.journal"):
            yield f"keys {name}()", model.model_fields


def exported(name, thing):
    if thing is synergy.Event:
        for model in models_in(thing):
            yield f"event {model.model_fields['type'].default}", model.model_fields
    elif not inspect.isclass(thing):
        yield from calls(name, thing)
    elif issubclass(thing, Exception):
        yield f"error {name}", [thing.__base__.__name__]
    else:
        if issubclass(thing, BaseModel):
            yield from keys(name, thing, thing in (synergy.Contribution, synergy.Message))
        if is_made_by_programs(thing):
            yield from calls(name, thing.__init__)
        for part in attributes(thing):
            if inspect.isroutine(found := getattr(thing, part, None)):
                yield from calls(f"{name}.{part}", found)
            else:
                yield f"keys {name}", [part]


def is_made_by_programs(kind):
    return kind.__name__ not in HANDLES and kind.__init__ is not BaseModel.__init__


def attributes(kind):
    ours = [base for base in kind.__mro__ if base.__module__.startswith("synergy")]
    found = {name for base in ours for name in vars(base)} - {*dir(BaseModel)}
    found.update(re.findall(r"self\.(\w+)(?::[^=\n]+)? =", "".join(map(inspect.getsource, ours))))
    if dataclasses.is_dataclass(kind):
        found.update(field.name for field in dataclasses.fields(kind))
    return [name for name in found if not name.startswith("_")]


def commands(name, found):
    yield f"command {name}", []
    for p in found.params:
        names = [*p.opts, *p.secondary_opts] if isinstance(p, click.Option) else [p.name.upper()]
        yield f"command {name}", [one + "!" * p.required for one in names]
    for inner, sub in getattr(found, "commands", {}).items():
        yield from commands(f"{name} {inner}", sub)


def routes():
    from synergy.web.guard import Access
    from synergy.web.server import create_app

    app = create_app(None, Access(None, frozenset(), 0, None))
    spec = app.openapi() if hasattr(app, "openapi") else app.app.openapi()

    def schemas(part):
        titles = set(re.findall(r"schemas/([\w-]+)", str(part))) - {"HTTPValidationError"}
        return [spec["components"]["schemas"][title] for title in titles]

    for path, methods in spec["paths"].items():
        for method, route in methods.items():
            name = f"{method.upper()} {path}"
            query = [p for p in route.get("parameters", ()) if p["in"] != "path"]
            yield f"route {name}", [p["name"] + "!" * p["required"] for p in query]
            for body in schemas(route.get("requestBody")):
                required = body.get("required", ())
                yield f"route {name}", [key + "!" * (key in required) for key in body["properties"]]
            for reply in schemas(route["responses"]):
                yield f"keys {name}", reply["properties"]


def surface():
    """All that the code has, whether or not it is documented."""
    source = SETTINGS.read_text(encoding="utf-8")
    found = defaultdict(set)
    for name, parts in (
        *commands("synergy", command),
        *routes(),
        *keys("scenario", Scenario, is_input=True),
        *(entry for export in EXPORTS.items() for entry in exported(*export)),
        *((f"prompt {one}", variables) for one, variables in REPLACEABLE.items()),
        *((f"setting {one}", ()) for one in re.findall(r'"([A-Z0-9]+_[A-Z_]+)"', source)),
    ):
        found[name].update(parts)
    return dict(found)


def word_of(part):
    return part.rpartition("=")[2].strip("*!")


def is_given(kind, part):
    """An error's base, what is required and a command's argument need no mention by name."""
    return kind == "error" or part.endswith("!") or part.isupper()


def shown(found, docs):
    """What the docs show of a surface: each word of a name or a part is set as code in them."""
    words, kept = words_in(docs), {}

    def is_shown(owner, word):
        return word in words and word not in RUNTIME.get(owner, "").split()

    for name, parts in found.items():
        kind, _, path = name.partition(" ")
        steps = path.removesuffix("()").split(".")
        inner = all(is_shown(".".join(steps[:n]), steps[n]) for n in range(1, len(steps)))
        if inner and set(re.findall(r"\w+", steps[0])) <= words:
            kept[name] = {p for p in parts if is_given(kind, p) or is_shown(path, word_of(p))}
    return {name: parts for name, parts in kept.items() if parts or not name.startswith("keys")}


def undocumented(exports, docs):
    words = words_in(docs)
    return [name for name in exports if name.rpartition(".")[2] not in words]


def lacking(one, other):
    """The names and parts of the first surface that the second lacks, required or not."""
    found = [name for name in one if name not in other]
    for name in one.keys() & other.keys():
        there = {part.rstrip("!") for part in other[name]}
        found += [f"{name}: {part}" for part in one[name] if part.rstrip("!") not in there]
    return sorted(found)


def breaks(kept, now):
    """What is gone, and what something old has begun to require. A requirement may be dropped."""
    needs = [(name, part) for name in kept for part in now.get(name, set()) - kept[name]]
    return [f"{gone} is gone" for gone in lacking(kept, now)] + sorted(
        f"{name}: {part[:-1]} is now required" for name, part in needs if part[-1] == "!"
    )


def read():
    lines = (line.partition(":") for line in SNAPSHOT.read_text().splitlines()[1:])
    return {name: set(parts.split()) for names, _, parts in lines for name in names.split(", ")}


def write(kept):
    """One line a name, but the paths that lead to the same keys share one."""
    lines = defaultdict(list)
    for name, parts in sorted(kept.items()):
        lines[name.startswith("keys") or name, " ".join(sorted(parts))].append(name)
    text = (f"{', '.join(names)}: {parts}".rstrip(": ") for (_, parts), names in lines.items())
    SNAPSHOT.write_text(HEADER + "".join(f"{line}\n" for line in text))


if __name__ == "__main__":
    kept, now = read(), surface()
    if broken := breaks(kept, now):
        raise SystemExit("\n".join(["These would break programs:", *broken]))
    for name, parts in shown(now, user_docs()).items():
        kept[name] = kept.get(name, set()) | parts
    write({name: {p if p in now[name] else p[:-1] for p in parts} for name, parts in kept.items()})
