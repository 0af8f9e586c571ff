import ast
import re
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import grimp

import synergy


def cycle_in(package):
    """Imports in a function or under TYPE_CHECKING count too."""
    graph = grimp.build_graph(package, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    try:
        TopologicalSorter(imports).prepare()
    except CycleError as error:
        return sorted(set(error.args[1]))
    return []


def test_the_package_has_no_import_cycle():
    assert cycle_in("synergy") == []


def test_a_hidden_cycle_is_found(write, tmp_path, monkeypatch):
    write("knot/__init__.py", "def late():\n    import knot.a")
    write("knot/a.py", "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    import knot.b")
    write("knot/b.py", "from knot import late")
    monkeypatch.syspath_prepend(tmp_path)
    assert cycle_in("knot") == ["knot", "knot.a", "knot.b"]


def test_only_the_place_that_chooses_a_profile_asks_which_it_is():
    package, asking = Path(synergy.__file__).parent, set()
    for file in package.rglob("*.py"):
        tests = [n for n in ast.walk(ast.parse(file.read_bytes())) if isinstance(n, ast.Compare)]
        if any(re.search(r"'(small|strong)'|\b(SMALL|STRONG)\b", ast.unparse(t)) for t in tests):
            asking.add(file.relative_to(package).as_posix())
    assert asking == {"settings.py"}  # It refuses any other name.
