"""Loading a team and starting its runs."""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from synergy.api.run import Run, many, new_id
from synergy.errors import InputError
from synergy.journal.store import Entry, Journal
from synergy.records import Limits
from synergy.settings import Settings
from synergy.team.loading import load_scenario
from synergy.team.planning import plan
from synergy.team.scenario import Scenario


@dataclass(frozen=True)
class Team:
    scenario: Scenario
    settings: Settings

    def start(
        self,
        problem: str | Path | None = None,
        *,
        docs: Sequence[str | Path] = (),
        hypotheses: Sequence[str] = (),
        phase: str | None = None,
        cycles: int = 1,
        max_turns: int | None = None,
        max_tokens: int | None = None,
        max_seconds: float | None = None,
        id: str | None = None,
    ) -> Run:
        """Check the input and open a run. The work happens when it is streamed or waited for."""
        id = new_id() if id is None else id
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,79}", id):
            raise InputError("A run id has up to 80 letters, digits, dots, dashes and underscores.")
        started = plan(
            self.scenario,
            self.settings,
            run=id,
            problem=problem,
            docs=many(docs),
            hypotheses=many(hypotheses),
            phase=phase,
            cycles=cycles,
            limits=Limits(turns=max_turns, tokens=max_tokens, seconds=max_seconds),
        )
        journal = Journal(self.settings.home)
        with journal.lease(id):
            # Ids name folders, and some file systems ignore case.
            if id.lower() in map(str.lower, journal.runs()):
                raise InputError(f"There is already a run {id}. Resume it, or choose another id.")
            journal.append(id, Entry("started", time.time(), started))
        return Run(id, self.settings)


def load_team(scenario: str | Path, settings: Settings | None = None) -> Team:
    """`scenario` is a built-in name, a folder or a YAML file."""
    return Team(load_scenario(scenario), settings or Settings.load())
