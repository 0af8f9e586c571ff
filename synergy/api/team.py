"""Loading or building a team, and starting its runs."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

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
from synergy.scenario.work import check_conditions
from synergy.settings import Settings, chat_model_name

if TYPE_CHECKING:
    from synergy.batches.results import BatchResult


@dataclass(frozen=True)
class Team:
    """A checked scenario that can start runs. `load_team` and `build_team` make one."""

    scenario: Scenario
    settings: Settings
    _objects: Objects = field(default_factory=dict, repr=False)

    def start(
        self,
        problem: str | Path | None = None,
        *,
        inputs: Mapping[str, object] | None = None,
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
        max_cost: float | None = None,
        id: str | None = None,
    ) -> Run:
        """Check the input and open a run. The work happens when it is streamed or waited for.

        Args:
            problem: Text or a file. It replaces the scenario's problem, and drops the scenario's
                hypotheses, documents and facts.
            inputs: A value for each `{name}` in the scenario's text.
            docs: Files and folders of documents and tables, for this run.
            facts: Files of facts and rules, as sentences or .lp.
            hypotheses: Sentences to test, in place of the scenario's.
            vital: Hypotheses that the business rests on. These replace the scenario's too.
            experiment: The design, with the keywords of `analyze`, such as `by` and `control`.
            phase: The one phase to run, by its name or the start of it. None means all.
            cycles: How many passes to make through the phases.
            max_turns: The limit on members' contributions. None means the scenario's, for each
                cycle.
            max_tokens: The limit on prompt and reply tokens together. None means the scenario's.
            max_seconds: The limit on working time. None means the scenario's.
            max_cost: The limit on what the calls cost, in US dollars. None means the scenario's.
            id: Up to 80 letters, digits, dots, dashes and underscores. None makes one from the
                time.
        """
        id = new_id() if id is None else id
        started = first_event(
            self.scenario,
            self.settings,
            part_for(FactSplitter, self.settings),
            run=id,
            problem=problem,
            inputs=inputs,
            docs=many(docs),
            facts=many(facts),
            hypotheses=many(hypotheses),
            vital=many(vital),
            experiment=read_design(experiment or {}),
            phase=phase,
            cycles=cycles,
            limits=Limits(turns=max_turns, tokens=max_tokens, seconds=max_seconds, cost=max_cost),
        )
        check_conditions(self.scenario, started.inputs)
        check_design(started, self.settings)
        return Run(create(id, self.settings, started).id, self.settings, self._objects)

    def batch(
        self,
        rows: str | Path | Iterable[Mapping[str, object]],
        *,
        inputs: Mapping[str, object] | None = None,
        out: str | Path | None = None,
        concurrency: int | None = None,
        progress: bool = True,
        docs: Sequence[str | Path] = (),
        facts: Sequence[str | Path] = (),
        max_turns: int | None = None,
        max_tokens: int | None = None,
        max_seconds: float | None = None,
        max_cost: float | None = None,
        id: str | None = None,
    ) -> "BatchResult":
        """Run the team on each row. The same call again does only what is left or has changed.

        Args:
            rows: A CSV or JSONL file, or dicts. The columns are the scenario's inputs, in any case
                or spacing. Others are carried through to the table.
            inputs: Values for all rows.
            out: The .csv or .jsonl file for the table. None means one in the workspace.
            concurrency: The most rows at once. None means 4, or 1 on a local model, for each
                worker if there are any.
            progress: Whether to show a bar on stderr.
            docs: Files and folders of documents and tables, for every row.
            facts: Files of facts and rules, for every row.
            max_turns: The limit on each row's contributions. None means the scenario's.
            max_tokens: The limit on each row's tokens. None means the scenario's.
            max_seconds: The limit on each row's working time. None means the scenario's.
            max_cost: The limit on each row's cost, in US dollars. None means the scenario's.
            id: A name for the batch. Under a new one, every row is run afresh.
        """
        from synergy.api.batches import Batch, Setup

        limits: dict[str, Any] = {
            "max_turns": max_turns,
            "max_tokens": max_tokens,
            "max_seconds": max_seconds,
            "max_cost": max_cost,
        }
        shared = {name: v for name, v in (inputs or {}).items() if v is not None}
        sample = first_event(
            self.scenario,
            self.settings,
            part_for(FactSplitter, self.settings),
            run="",
            inputs=dict.fromkeys(self.scenario.input_places, "x") | shared,
            docs=many(docs),
            facts=many(facts),
            limits=Limits(**{name.removeprefix("max_"): most for name, most in limits.items()}),
        )
        check_design(sample, self.settings)
        start = partial(self.start, docs=docs, facts=facts, **limits)
        setup = Setup(self.scenario, self.settings, self._objects, shared, limits, sample, start)
        return Batch(rows, setup, id, out).run(concurrency, progress)

    def open_run(self, id: str) -> Run:
        """A stored run, with this team's objects for the parts that were given in Python.

        Args:
            id: That of a run in this team's workspace.
        """
        return Run(open_run(id, self.settings).id, self.settings, self._objects)

    def check_rules(self) -> None:
        """Raises for a .lp file that a run would have to leave out."""
        with closing(Sandbox()) as sandbox:
            for program in programs_in([*self.scenario.facts, *self.scenario.rules]):
                program_claims(program, "", sandbox)


def load_team(scenario: str | Path, settings: Settings | None = None) -> Team:
    """Read and check a scenario, and return its team.

    Args:
        scenario: A built-in name, a folder or a YAML file.
        settings: The workspace and services to use. None means `Settings.load()`.
    """
    return Team(load_scenario(scenario), settings or Settings.load())


def build_team(
    *,
    boss: str | None = None,
    roles: Mapping[str, Mapping[str, Any]],
    phases: Sequence[Mapping[str, Any]],
    settings: Settings | None = None,
    **fields: Any,
) -> Team:
    """Make a checked team from the fields of a scenario file.

    Where a file names code, this takes the code itself too. Paths start at the current folder.

    Args:
        boss: The key of the role that leads. A team with no decision needs none.
        roles: Each role's fields, such as `title` or `member`, by its key.
        phases: Each phase's fields, such as `name` and `goal`, in order.
        settings: The workspace and services to use. None means `Settings.load()`.
        **fields: Any other fields of a scenario, such as `problem` or `routing`.
    """
    roles, settings = _with_named_models(roles, settings or Settings.load())
    fields |= {"roles": roles, "phases": phases} | ({"boss": boss} if boss else {})
    scenario, objects = build_scenario(fields)
    return Team(scenario, settings, objects)


def _with_named_models(roles: Any, settings: Settings) -> tuple[Any, Settings]:
    """A scenario is stored, so it gets a name for each chat model. The settings keep the object."""
    if not isinstance(roles, Mapping):
        return roles, settings
    named, models = dict(roles), dict(settings._chat_models)
    for key, role in roles.items():
        if isinstance(role, Mapping) and not isinstance(chat := role.get("model"), str | None):
            name = chat_model_name(chat)
            name += "" if models.get(name, chat) is chat else f"#{key}"
            named[key], models[name] = {**role, "model": name}, chat
    return named, replace(settings, _chat_models=models)
