"""A member's tools with no run behind them: a desk whose files a client names in each call."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import wraps
from pathlib import Path
from typing import Any, cast

from synergy.analysis.playbook import numbered
from synergy.api import analysis, questions
from synergy.desk import Desk
from synergy.journal.history import History
from synergy.members.toolbox import Toolbox
from synergy.records import Answer, Evidence, Source
from synergy.records.findings import Finding
from synergy.settings import Settings
from synergy.tables.database import Database


@dataclass
class ClientDesk:
    """As much of a `Desk` as `search`, `ask` and `analyze` use."""

    settings: Settings
    docs: Sequence[Path]
    facts: Sequence[Path] = ()
    run: str | None = None
    suppose: Sequence[str] = ()
    history: History = field(default_factory=lambda: History(""))
    remarks: list[str] = field(default_factory=list)
    """What a member has from its run, and a client must be told, such as what each id cites."""
    opened: ExitStack = field(default_factory=ExitStack)

    async def search(self, query: str) -> Evidence:
        found = await asyncio.to_thread(
            questions.search, query, docs=self.docs, settings=self.settings
        )
        self._cite(found.passages)
        return found

    async def ask(self, question: str) -> Answer:
        given: dict[str, Any] = {"run": self.run, "facts": self.facts, "docs": self.docs}
        given["suppose"] = self.suppose
        answer = await asyncio.to_thread(questions.ask, question, settings=self.settings, **given)
        self.remarks += [f"Verdict: {answer.verdict}"] * bool(answer.verdict)
        self._cite(source for source in answer.sources if source.kind != "rule")
        return answer

    async def database(self) -> Database:
        opening = analysis.opened(self.docs, self.settings)
        db: Database = await asyncio.to_thread(self.opened.enter_context, opening)
        self.remarks += [*db.skipped, *db.notes]
        return db

    def keep(self, findings: Sequence[Finding]) -> list[Finding]:
        return list(numbered(findings))

    def _cite(self, sources: Iterable[Source]) -> None:
        self.remarks += (f"[{s.label}] is from {s.cited} {s.query}".strip() for s in sources)


def at_desk(
    tool: Callable[..., Awaitable[str]], desk_for: Callable[..., ClientDesk]
) -> Callable[..., Awaitable[str]]:
    """A method of `Toolbox`, which also takes the arguments of `desk_for` and its description."""
    _, *own = inspect.signature(tool).parameters.values()
    added = inspect.signature(desk_for).parameters

    @wraps(tool)
    async def call(**given: Any) -> str:
        desk = desk_for(**{name: given.pop(name) for name in added})
        with desk.opened:
            said = await tool(Toolbox(cast(Desk, desk)), **given)
        return "\n".join([said, *dict.fromkeys(desk.remarks)])

    call.__doc__ = f"{tool.__doc__} {desk_for.__doc__}"
    vars(call)["__signature__"] = inspect.Signature([*own, *added.values()])
    return call
