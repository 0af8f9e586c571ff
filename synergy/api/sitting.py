"""One process's work on a run that it owns, from the resumption to the report."""

from collections.abc import Sequence
from pathlib import Path

from synergy import network
from synergy.api.ownership import folder_of
from synergy.api.profiles import open_gateway
from synergy.concurrency import until
from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.journal.store import Lease
from synergy.models import profiles
from synergy.records import Limits
from synergy.report.document import digests, report_files, write_report
from synergy.report.result import summarise
from synergy.retrieval.shelves import check_paths
from synergy.settings import Settings
from synergy.team.located import Fields
from synergy.team.parts import Objects, Parts, check_parts
from synergy.team.planning import changed_limits, checked_models
from synergy.team.runner import work
from synergy.team.scenario import Scenario


def resumption(
    history: History,
    settings: Settings,
    objects: Objects,
    docs: Sequence[str | Path] = (),
    changes: Limits | None = None,
) -> ev.Resumed:
    """Raises InputError if the run's code or models cannot be used here."""
    scenario = Scenario.model_validate(history.started.scenario)
    check_parts(scenario, Parts(Path(scenario.folder), objects), Fields({}))
    model = checked_models(scenario, settings.model or history.model, settings)
    return ev.Resumed(
        docs=tuple(dict.fromkeys(history.docs + check_paths(docs))),
        model=model,
        profile=None if model in history.profiles else profiles.chosen(model, settings),
        limits=changed_limits(history.limits, changes or Limits()),
    )


async def sit(
    history: History,
    lease: Lease,
    settings: Settings,
    objects: Objects,
    passes: tuple[type[Exception], ...] = (),
) -> None:
    """Work until the run ends. An error that `passes` is raised, and does not end it."""
    await until(lease.is_asked_to_stop, work(history, settings, open_gateway, objects, passes))
    while history.is_finished and history.read_inbox():  # Words that came as the boss concluded.
        history.record(resumption(history, settings, objects))
        await until(lease.is_asked_to_stop, work(history, settings, open_gateway, objects, passes))


def tidy_up(history: History, settings: Settings) -> None:
    seal(history, settings)
    write_report(history, summarise(history, folder_of(history.run, settings), live=False))


def seal(history: History, settings: Settings) -> None:
    """If the run is a signed one."""
    scenario = history.started.scenario  # An imported graph has none.
    if scenario.get("roles") and Scenario.model_validate(scenario).uses_network:
        network.check_installed()
        from synergy.team.signing import sign

        def report() -> dict[str, str]:
            result = summarise(history, folder_of(history.run, settings), live=False)
            return digests(report_files(history, result))

        sign(history, settings, report)
