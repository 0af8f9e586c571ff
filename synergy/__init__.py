"""Teams of LLM agents whose conclusions can be checked."""

from importlib import import_module
from typing import TYPE_CHECKING

from synergy.errors import InputError, ModelError, SynergyError

if TYPE_CHECKING:
    from synergy.api.comparisons import compare
    from synergy.api.documents import Ingested, forget_documents, ingest
    from synergy.api.kb import KnowledgeBase, import_kb, open_kb
    from synergy.api.questions import ask, search
    from synergy.api.run import Run, list_runs, open_run
    from synergy.api.team import Team, load_team
    from synergy.comparison.results import Comparison
    from synergy.comparison.tasks import Task
    from synergy.journal.events import Event
    from synergy.records import Answer, Evidence
    from synergy.report.result import RunResult
    from synergy.settings import Settings
    from synergy.team.scaffold import new_role, new_scenario

__all__ = [
    "Answer",
    "Comparison",
    "Event",
    "Evidence",
    "Ingested",
    "InputError",
    "KnowledgeBase",
    "ModelError",
    "Run",
    "RunResult",
    "Settings",
    "SynergyError",
    "Task",
    "Team",
    "ask",
    "compare",
    "forget_documents",
    "import_kb",
    "ingest",
    "list_runs",
    "load_team",
    "new_role",
    "new_scenario",
    "open_kb",
    "open_run",
    "search",
]

# Loaded on first use, so that `synergy --help` starts at once.
_HOMES = {
    "api.comparisons": ("compare",),
    "api.documents": ("Ingested", "forget_documents", "ingest"),
    "api.kb": ("KnowledgeBase", "import_kb", "open_kb"),
    "api.questions": ("ask", "search"),
    "api.run": ("Run", "list_runs", "open_run"),
    "api.team": ("Team", "load_team"),
    "comparison.results": ("Comparison",),
    "comparison.tasks": ("Task",),
    "journal.events": ("Event",),
    "records": ("Answer", "Evidence"),
    "report.result": ("RunResult",),
    "settings": ("Settings",),
    "team.scaffold": ("new_role", "new_scenario"),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"synergy.{module}"), name)
        raise AttributeError(f"module 'synergy' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
