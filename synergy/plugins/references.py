"""Code named as `FILE.py:NAME`, as `MODULE:NAME`, or by an installed package's entry point."""

import importlib
import importlib.util
import inspect
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from difflib import get_close_matches
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import Any

from synergy.errors import InputError
from synergy.plugins.guard import explained
from synergy.records import content_id

_FILES: dict[Path, tuple[bytes, ModuleType]] = {}
_FOLDERS: set[str] = set()
_PATH = threading.Lock()
"""A worker's runs load their code at once, and `invalidate_caches` is not safe on two threads."""


def load(reference: str, folder: Path, group: str) -> Any:
    """Files start at the folder. Code can import what lies beside it."""
    place, colon, name = reference.rpartition(":")
    if not colon:
        return _installed(reference, group)
    file = folder / os.path.expanduser(place if place.endswith(".py") else f"{place}.py")
    if place.endswith(".py") and not os.path.isfile(file):
        raise InputError(f"There is no file {place} in {folder}.")
    with _loading(place):
        found: Any = (
            _from_file(file.resolve()) if os.path.isfile(file) else _imported(place, folder)
        )
    for part in name.split("."):
        if not hasattr(found, part):
            close = get_close_matches(part, [n for n in dir(found) if n[0] != "_"], 1)
            hint = f" Did you mean {close[0]!r}?" if close else ""
            raise InputError(f"{place} has no {name!r}.{hint}")
        found = getattr(found, part)
    return found


def name_of(value: object) -> str | None:
    """The reference by which another process could find it, if there is one."""
    module, name = getattr(value, "__module__", ""), getattr(value, "__qualname__", "")
    found = sys.modules.get(module)
    is_importable = found and found.__spec__ and module != "__main__" and module[0] != "_"
    return f"{module}:{name}" if is_importable and getattr(found, name, None) is value else None


def check_signature(function: Callable[..., Any], *names: str, **options: Any) -> None:
    title = getattr(function, "__name__", type(function).__name__)
    if not callable(function):
        raise InputError(f"Expected a function of ({', '.join(names)}), not {function!r:.60}.")
    try:
        inspect.signature(function).bind(*names, **options)
    except TypeError as error:
        wanted = ", ".join([*names, *options])
        raise InputError(f"{title} cannot be called as {title}({wanted}): {error}.") from None
    except ValueError:
        pass  # A built-in that does not show its signature.


def _installed(name: str, group: str) -> Any:
    points = entry_points(group=f"synergy.{group}")
    if name not in points.names:
        known = f" Installed: {', '.join(sorted(points.names))}." * bool(points)
        raise InputError(
            f"No installed package offers {name!r} under synergy.{group}.{known} "
            "Your own code is named as FILE.py:NAME or MODULE:NAME."
        )
    if len(values := {point.value for point in points.select(name=name)}) > 1:
        raise InputError(f"Several packages offer {name!r}. Use {' or '.join(sorted(values))}.")
    with _loading(name):
        return points[name].load()


def _imported(module: str, folder: Path) -> ModuleType:
    _add_to_path(Path.cwd())
    _add_to_path(folder)
    return importlib.import_module(module)


def _from_file(file: Path) -> ModuleType:
    """Once for each version of it, so that a notebook sees an edit."""
    source, (loaded, module) = file.read_bytes(), _FILES.get(file, (None, None))
    _add_to_path(file.parent)
    if module is None and getattr(sys.modules.get(file.stem), "__file__", None) == str(file):
        loaded, module = source, sys.modules[file.stem]  # A file beside it has imported it.
    if module is None or loaded != source:
        spec = importlib.util.spec_from_file_location(f"_synergy_{content_id(file, source)}", file)
        assert spec
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        exec(compile(source, file, "exec"), vars(module))
    _FILES[file] = source, module
    with suppress(ImportError, ValueError):
        known = sys.modules.get(file.stem) or importlib.util.find_spec(file.stem)
        if str(file) in (getattr(known, "__file__", None), getattr(known, "origin", None)):
            sys.modules[file.stem] = module  # So that a file beside it shares its state.
    return module


def _add_to_path(folder: Path) -> None:
    """Behind installed packages, and before other scenarios, whose files may have equal names."""
    with _PATH:
        importlib.invalidate_caches()
        if str(folder) in sys.path and str(folder) not in _FOLDERS:
            return
        others = [path for path in sys.path if path in _FOLDERS and path != str(folder)]
        _FOLDERS.add(str(folder))
        sys.path[:] = [*(path for path in sys.path if path not in _FOLDERS), str(folder), *others]
        for name in (file.stem for file in folder.glob("*.py")):
            if os.path.dirname(getattr(sys.modules.get(name), "__file__", None) or "") in others:
                del sys.modules[name]


@contextmanager
def _loading(place: str) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        raise InputError(f"Cannot load {place}: {explained(error)}") from error
