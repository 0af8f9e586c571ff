"""Loading or building a team, and starting its runs."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from synergy.api import many
from synergy.api.analysis import check_design, read_design
from synergy.api.ownership import new_id
from synergy.api.profiles import part_for
from synergy.api.run import Run, create, open_run
from synergy.knowledge.rule_files import program_claims
from synergy.logic.sandbox import Sandbox
from synergy.records import Limits
from synergy.records.scenario import Scenario
from synergy.scenario.code import Objects
from synergy.scenario.facts import FactSplitter, programs_in
from synergy.scenario.loading import build_scenario, load_scenario
from synergy.scenario.start import first_event
from synergy.settings import Settings


@dataclass(frozen=True)
class Team:
    scenario: Scenario
    settings: Settings
    _objects: Objects = field(default_factory=dict, repr=False)

    def start(
        self,
        problem: str | Path | None = None,
        *,
        docs: Sequence[str | Path] = (),
        facts: Sequence[str | Path] = (),
        hypotheses: Sequence[str] = (),
        vital: Sequence[str] = (),
        experiment: Mapping[str, object] | None = None,
        phase: str | None = None,
        cycles: int = 1,
        max_turns: int | None = None,
        max_tokens: int | None = None,
        max_seconds: float | None = None,
        id: str | None = None,
    ) -> Run:
        """Check the input and open a run. The work happens when it is streamed or waited for."""
        id = new_id() if id is None else id
        started = first_event(
            self.scenario,
            self.settings,
            part_for(FactSplitter, self.settings),
            run=id,
            problem=problem,
            docs=many(docs),
            facts=many(facts),
            hypotheses=many(hypotheses),
            vital=many(vital),
            experiment=read_design(experiment or {}),
            phase=phase,
            cycles=cycles,
            limits=Limits(turns=max_turns, tokens=max_tokens, seconds=max_seconds),
        )
        check_design(started, self.settings)
        return Run(create(id, self.settings, started).id, self.settings, self._objects)

    def open_run(self, id: str) -> Run:
        """A stored run, with this team's objects for the parts that were given in Python."""
        return Run(open_run(id, self.settings).id, self.settings, self._objects)

    def check_rules(self) -> None:
        """Raises for a .lp file that a run would have to leave out."""
        with closing(Sandbox()) as sandbox:
            for program in programs_in([*self.scenario.facts, *self.scenario.rules]):
                program_claims(program, "", sandbox)


def load_team(scenario: str | Path, settings: Settings | None = None) -> Team:
    """`scenario` is a built-in name, a folder or a YAML file."""
    return Team(load_scenario(scenario), settings or Settings.load())


def build_team(
    *,
    boss: str,
    roles: Mapping[str, Mapping[str, Any]],
    phases: Sequence[Mapping[str, Any]],
    settings: Settings | None = None,
    **fields: Any,
) -> Team:
    """The fields of a scenario file. Where that names code, this takes the code itself too."""
    scenario, objects = build_scenario({"boss": boss, "roles": roles, "phases": phases, **fields})
    return Team(scenario, settings or Settings.load(), objects)
