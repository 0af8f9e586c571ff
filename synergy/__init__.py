"""Teams of LLM agents whose conclusions can be checked."""

from importlib import import_module
from typing import TYPE_CHECKING

from synergy.errors import InputError, ModelError, SynergyError, ToolError

if TYPE_CHECKING:
    from synergy.api.analysis import Analysis, analyze
    from synergy.api.audit import Audit, audit
    from synergy.api.chat import Chat, open_chat
    from synergy.api.comparisons import compare
    from synergy.api.documents import Ingested, forget_documents, ingest
    from synergy.api.kb import KnowledgeBase, import_kb, open_kb
    from synergy.api.questions import ask, search
    from synergy.api.rulebooks import PolicyCheck, check_policy
    from synergy.api.run import Run, list_runs, open_run
    from synergy.api.team import Team, build_team, load_team
    from synergy.batches.results import BatchResult, BatchRow
    from synergy.comparison.results import Comparison
    from synergy.comparison.tasks import Task
    from synergy.journal.events import Event
    from synergy.members.desks import AsyncDesk, SyncDesk
    from synergy.members.runnables import from_runnable
    from synergy.records import Answer, Evidence
    from synergy.records.turns import Assignment, Contribution, Message
    from synergy.report.result import RunResult
    from synergy.scenario.scaffold import new_role, new_scenario
    from synergy.settings import Settings
    from synergy.tools.functions import side_effects

__all__ = [
    "Analysis",
    "Answer",
    "Assignment",
    "AsyncDesk",
    "Audit",
    "BatchResult",
    "BatchRow",
    "Chat",
    "Comparison",
    "Contribution",
    "Event",
    "Evidence",
    "Ingested",
    "InputError",
    "KnowledgeBase",
    "Message",
    "ModelError",
    "PolicyCheck",
    "Run",
    "RunResult",
    "Settings",
    "SyncDesk",
    "SynergyError",
    "Task",
    "Team",
    "ToolError",
    "analyze",
    "ask",
    "audit",
    "build_team",
    "check_policy",
    "compare",
    "forget_documents",
    "from_runnable",
    "import_kb",
    "ingest",
    "list_runs",
    "load_team",
    "new_role",
    "new_scenario",
    "open_chat",
    "open_kb",
    "open_run",
    "search",
    "side_effects",
]

# Loaded on first use, so that `synergy --help` starts at once.
_HOMES = {
    "api.analysis": ("Analysis", "analyze"),
    "api.audit": ("Audit", "audit"),
    "api.chat": ("Chat", "open_chat"),
    "api.comparisons": ("compare",),
    "api.documents": ("Ingested", "forget_documents", "ingest"),
    "api.kb": ("KnowledgeBase", "import_kb", "open_kb"),
    "api.questions": ("ask", "search"),
    "api.rulebooks": ("PolicyCheck", "check_policy"),
    "api.run": ("Run", "list_runs", "open_run"),
    "api.team": ("Team", "build_team", "load_team"),
    "batches.results": ("BatchResult", "BatchRow"),
    "comparison.results": ("Comparison",),
    "comparison.tasks": ("Task",),
    "journal.events": ("Event",),
    "members.desks": ("AsyncDesk", "SyncDesk"),
    "members.runnables": ("from_runnable",),
    "records": ("Answer", "Evidence"),
    "records.turns": ("Assignment", "Contribution", "Message"),
    "report.result": ("RunResult",),
    "settings": ("Settings",),
    "scenario.scaffold": ("new_role", "new_scenario"),
    "tools.functions": ("side_effects",),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"synergy.{module}"), name)
        raise AttributeError(f"module 'synergy' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
