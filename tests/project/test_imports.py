from graphlib import CycleError, TopologicalSorter

import grimp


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
