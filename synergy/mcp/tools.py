"""What a client can call. Its model reads these docstrings."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import Any

from synergy.api.analysis import analyze
from synergy.api.audit import audit, summary
from synergy.api.background import Background
from synergy.api.ownership import read_history
from synergy.api.run import open_run
from synergy.api.team import Team
from synergy.errors import InputError, NotFoundError
from synergy.mcp.desk import ClientDesk, at_desk
from synergy.mcp.folders import Folders
from synergy.members.toolbox import InPlace, Toolbox
from synergy.records.scenario import Scenario
from synergy.report.document import in_short
from synergy.scenario.fields import suggest
from synergy.scenario.loading import built_in, load_scenario
from synergy.tools import Tool
from synergy.tools.functions import function_tool, side_effects

_KIT = (
    Toolbox.drivers,
    Toolbox.trend,
    Toolbox.funnel,
    Toolbox.retention,
    Toolbox.themes,
    Toolbox.join,
)


class Offer:
    def __init__(self, folders: Folders, scenarios: Sequence[str | Path]) -> None:
        self.folders, self.background = folders, Background()
        self._own: dict[str, Scenario] = {}
        for scenario in map(folders.confined, map(load_scenario, scenarios)):
            if self._own.setdefault(scenario.name, scenario) != scenario:
                raise InputError(f"Two scenarios are called {scenario.name}. Rename one.")

    @property
    def scenarios(self) -> list[str]:
        return list(dict.fromkeys([*self._own, *built_in()]))

    def tools(self) -> dict[str, Tool]:
        offered = [
            self.audit,
            self._with_verdict(at_desk(Toolbox.analyze, self._with_docs)),
            *(at_desk(part, self._with_docs) for part in _KIT),
            at_desk(Toolbox.ask, self._with_facts),
            at_desk(Toolbox.search, self._with_docs),
            self.run,
            self.show,
        ]
        tools = (function_tool(function, InPlace()) for function in offered)
        return {tool.name: tool for tool in tools}

    async def audit(
        self,
        text: str = "",
        file: str = "",
        docs: tuple[str, ...] = (),
        sources: tuple[str, ...] = (),
    ) -> str:
        """Check each claim of a document, given as `text` or as a `file`, against the files and
        folders in `docs` and the texts in `sources`, or else against all the folders. Figures
        about a table are computed again. Lists the contradicted and the unsupported claims."""
        if bool(text) == bool(file):
            raise InputError("Give the document either as `text` or as a `file`.")
        paths = self.folders.paths(docs) if docs or sources else self.folders.roots
        document = text or self.folders.path(file)
        settings = self.folders.settings()
        done = await asyncio.to_thread(audit, document, sources, paths, settings=settings)
        lines = [f"{label} {line}".strip() for label, line in summary(done)]
        return "\n".join([*lines, *(f"Note: {note}" for note in done.notes)])

    @side_effects
    async def run(
        self,
        scenario: str,
        problem: str = "",
        docs: tuple[str, ...] = (),
        facts: tuple[str, ...] = (),
        hypotheses: tuple[str, ...] = (),
        phase: str = "",
        max_turns: int | None = None,
    ) -> str:
        """Start the team of a `scenario` on a `problem`, as text or a Markdown file, with the files
        and folders in `docs`. Returns the run's id at once. The work takes minutes, and `show`
        then gives its memo."""
        team = Team(self._scenario(scenario), self.folders.settings())
        self.background.check_room()
        run = await asyncio.to_thread(
            team.start,
            self.folders.problem(problem) if problem.strip() else None,
            docs=self.folders.paths(docs),
            facts=self.folders.paths(facts),
            hypotheses=hypotheses,
            phase=phase or None,
            max_turns=max_turns,
            id=self.folders.new_run(),
        )
        await asyncio.to_thread(self.background.start, run)
        return f"id: {run.id}\nstatus: running"

    async def show(self, id: str) -> str:
        """The status of a run that `run` started and, once it has ended, its memo with sources."""
        return await asyncio.to_thread(self._shown, self.folders.run(id))

    def _shown(self, id: str) -> str:
        settings = self.folders.settings()
        result = open_run(id, settings).result()
        lines = [f"id: {id}", f"status: {result.status}", f"turns: {len(result.turns)}"]
        if result.status not in ("running", "finished"):
            lines.append(f"reason: {result.stop_reason} The user can go on: synergy resume {id}")
        if result.status != "running":
            lines += [f"report: {result.report_html}", "", in_short(read_history(id, settings))]
        return "\n".join(lines)

    def _scenario(self, name: str) -> Scenario:
        """The name is only ever a key, since a scenario can run code."""
        if name not in self.scenarios:
            hint = suggest(name[:80], self.scenarios)
            raise NotFoundError(f"This server offers no scenario {name[:80]!r}. {hint}")
        return self._own.get(name) or self.folders.confined(load_scenario(built_in()[name]))

    def _with_docs(self, docs: tuple[str, ...] = ()) -> ClientDesk:
        """It reads the files and folders in `docs`, or else all the folders."""
        return ClientDesk(self.folders.settings(), self.folders.paths(docs) or self.folders.roots)

    def _with_facts(
        self,
        docs: tuple[str, ...] = (),
        facts: tuple[str, ...] = (),
        run: str = "",
        suppose: tuple[str, ...] = (),
    ) -> ClientDesk:
        """The record is that of the `run` with this id, and the rules are the files in `facts`.
        It also answers from the tables and documents in `docs`, or else in all the folders.
        Each fact in `suppose` holds for this question only, and replaces what it contradicts."""
        desk = self._with_docs(docs)
        return replace(
            desk,
            docs=desk.docs if docs or not (facts or run) else (),
            facts=self.folders.paths(facts),
            run=self.folders.run(run) if run else None,
            suppose=suppose,
        )

    def _with_verdict(self, tool: Callable[..., Awaitable[str]]) -> Callable[..., Awaitable[str]]:
        """A member has the verdict from its run. A client gets it with a whole experiment."""

        @wraps(tool)
        async def call(*, docs: tuple[str, ...], where: str, **design: Any) -> str:
            said = await tool(docs=docs, where=where, **design)
            if where or not design["control"]:
                return said
            desk = self._with_docs(docs)
            done = await asyncio.to_thread(analyze, desk.docs, settings=desk.settings, **design)
            verdict = f"Verdict: {done.verdict or 'none'}. {done.memo.headline}"
            return f"{verdict}\n{said}\nReport: {done.report_html}"

        return call
