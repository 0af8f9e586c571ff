"""New scenarios and roles, written so that they pass `check` as they are."""

import re
import shlex
import shutil
import textwrap
from pathlib import Path

import yaml

from synergy.errors import InputError
from synergy.files import bundled, write_text
from synergy.scenario.code import SIGNATURES
from synergy.scenario.fields import LocatedYaml
from synergy.scenario.loading import FILE_NAME, find_scenario, load_scenario

_PATH_FIELDS = {"problem", "notes", "documents", "facts", "rules", "prompts"}
_CODE = (".py", ".asl")


def new_scenario(folder: str | Path, source: str | Path | None = None) -> Path:
    """Copy a scenario, with its roles' notes, for you to edit. Returns the new YAML file.

    Args:
        folder: Where the copy goes. It must be new or empty.
        source: A built-in name, a folder or a YAML file. None means the blank template.
    """
    folder = Path(folder).expanduser()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} already exists. Choose a new or empty folder.")
    original = find_scenario(source or bundled("scenarios") / "template.yaml").resolve()
    scenario, located = load_scenario(original), LocatedYaml(original)
    copies: dict[Path, Path] = {}
    for key, role in scenario.roles.items():
        if role.notes and ("roles", key, "notes") not in located.nodes:
            copies[Path(role.notes[0])] = folder / "rag_corpora" / key
    is_built_in = original.parent.parent == bundled("scenarios").resolve()
    has_code = any(role.member or role.tools for role in scenario.roles.values())
    if has_code or {*SIGNATURES, "launch"} & {*located.data}:
        launched = {word for command in scenario.launch for word in shlex.split(command)}
        for path in filter(Path.is_file, original.parent.iterdir()):
            is_part = path.suffix.lower() in _CODE or path.name in launched
            if is_part or (is_built_in and path.suffix != ".yaml"):
                copies[path] = folder / path.name
    text = located.text
    paths = [node for place, node in located.nodes.items() if _PATH_FIELDS & set(place[:3:2])]
    for node in sorted(paths, key=lambda node: -node.start_mark.index):
        if isinstance(node, yaml.ScalarNode) and len(node.value) < 200:
            path = (original.parent / node.value).resolve()
            if (
                path.exists()
                and original.parent in path.parents
                and not folder.resolve().is_relative_to(path)
            ):
                copies[path] = folder / path.relative_to(original.parent)
            elif path.exists():
                quoted = yaml.safe_dump(str(path), default_style='"', width=10_000).strip()
                text = text[: node.start_mark.index] + quoted + text[node.end_mark.index :]
    for path, copy in copies.items():
        for file in [path] if path.is_file() else filter(Path.is_file, path.rglob("*")):
            target = copy / file.relative_to(path)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, target)
    write_text(folder / FILE_NAME, text)
    return folder / FILE_NAME


def new_role(name: str, scenario: str | Path) -> Path:
    """Add a role's block to the scenario, comments kept. Returns the folder for its notes.

    Args:
        name: Up to 60 characters. The role's key is made from it.
        scenario: The folder or YAML file of a scenario of your own, not a built-in name.
    """
    path = find_scenario(scenario)
    if not Path(scenario).expanduser().exists():
        raise InputError(
            f"{scenario} is built in. Copy it with `synergy new scenario DIR --from {scenario}`."
        )
    key = "_".join(re.findall(r"[^\W_]+", name.lower()))
    if not key or len(name) > 60:
        raise InputError("A role's name needs a letter or digit, and at most 60 characters.")
    shown = name.strip() if name != name.lower() else key.replace("_", " ").title()
    roles = load_scenario(path).roles
    if key in roles or shown.lower() in {role.name.lower() for role in roles.values()}:
        raise InputError(f"{path} already has a role called {name}.")
    job = key.replace("_", " ")
    role = {
        "name": shown,
        "title": f"{job} specialist",
        "focus": f"The {job} side of every question.",
    }
    file = LocatedYaml(path)
    section = file.nodes["roles",]
    assert isinstance(section, yaml.MappingNode)
    if section.flow_style:
        raise file.error(("roles",), "is written inside braces. Add the role by hand.")
    lines = file.text.splitlines(keepends=True)
    end = min(section.end_mark.line, len(lines))
    while not lines[end - 1].strip() or lines[end - 1].startswith("#"):
        end -= 1
    block = yaml.safe_dump({key: role}, sort_keys=False, allow_unicode=True)
    lines.insert(end, textwrap.indent(block, " " * section.value[0][0].start_mark.column))
    write_text(path, "".join(lines))
    try:
        load_scenario(path)
    except InputError:
        write_text(path, file.text)
        raise
    documents = path.parent / "rag_corpora" / key
    documents.mkdir(parents=True, exist_ok=True)
    return documents
