"""A stored run: read by anyone, and worked on by the one process that has its lease."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from synergy import network
from synergy.concurrency import until
from synergy.errors import ConflictError, NotFoundError
from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.journal.opening import open_journal
from synergy.journal.store import Entry, Lease
from synergy.records import Limits
from synergy.report.document import write_report
from synergy.report.result import summarise
from synergy.retrieval.shelves import check_paths
from synergy.settings import Settings
from synergy.team.located import Fields
from synergy.team.parts import Objects, Parts, check_parts
from synergy.team.planning import changed_limits, checked_models
from synergy.team.runner import work
from synergy.team.scenario import Scenario

Change = Callable[[Entry], Entry]

_TIDYING = 10
"""Seconds that an owner may take over the report of a run that has ended."""


def folder_of(id: str, settings: Settings) -> Path:
    return settings.home / "runs" / id


def read_history(id: str, settings: Settings, read: Change = lambda entry: entry) -> History:
    journal = open_journal(settings)
    if not (entries := journal.read(id) if id.isascii() else []):
        raise NotFoundError(f"There is no run {id} in {journal.where}. `synergy runs` lists them.")
    return History(id, map(read, entries))


@contextmanager
def owned(
    id: str,
    settings: Settings,
    read: Change = lambda entry: entry,
    write: Change = lambda entry: entry,
) -> Iterator[tuple[History, Lease]]:
    """What is recorded in this history is stored."""
    journal = open_journal(settings)
    with ExitStack() as stack:
        try:
            lease = stack.enter_context(journal.lease(id))
        except ConflictError:
            if not read_history(id, settings).ended:
                raise
            lease = stack.enter_context(journal.lease(id, _TIDYING))
        history = read_history(id, settings, read)
        history.listeners.append(lambda entry: lease.append(write(entry)))
        history.is_stored, history.inbox = True, partial(journal.posted, id)
        yield history, lease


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
    return ev.Resumed(
        docs=tuple(dict.fromkeys(history.docs + check_paths(docs))),
        model=checked_models(scenario, settings.model or history.model, settings),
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
    await until(lease.is_asked_to_stop, work(history, settings, objects, passes))
    while history.is_finished and history.read_inbox():  # Words that came as the boss concluded.
        history.record(resumption(history, settings, objects))
        await until(lease.is_asked_to_stop, work(history, settings, objects, passes))


def tidy_up(history: History, settings: Settings) -> None:
    """Seals the journal if the run is a signed one, and writes the report."""
    scenario = history.started.scenario  # An imported graph has none.
    if scenario.get("roles") and Scenario.model_validate(scenario).uses_network:
        network.check_installed()
        from synergy.team.signing import sign

        sign(history, settings)
    write_report(history, summarise(history, folder_of(history.run, settings), live=False))
