"""One process's work on a run that it owns, from the resumption to the report."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from synergy import network
from synergy.api.ownership import folder_of
from synergy.api.profiles import WIRING
from synergy.concurrency import until
from synergy.errors import InputError, LimitError, SynergyError, WaitingError
from synergy.files import explained
from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.journal.store import Lease
from synergy.models import profiles
from synergy.records import Limits
from synergy.report.document import digests, report_files, write_report
from synergy.report.result import summarise
from synergy.retrieval.shelves import check_paths
from synergy.scenario.checks import check_code
from synergy.scenario.code import CodeFinder, Objects
from synergy.scenario.fields import Fields
from synergy.scenario.start import changed_limits, checked_models
from synergy.settings import Settings
from synergy.team import replacing
from synergy.tracing import span


def resumption(
    history: History,
    settings: Settings,
    objects: Objects,
    docs: Sequence[str | Path] = (),
    changes: Limits | None = None,
) -> ev.Resumed:
    """Raises InputError if the run's code or models cannot be used here."""
    scenario = history.scenario
    check_code(scenario, CodeFinder(Path(scenario.folder), objects), Fields({}))
    limits = changed_limits(history.limits, changes or Limits())
    _check_not_spent(changes or Limits(), history)
    model = checked_models(scenario, settings.model or history.model, settings, limits)
    if limits.cost is not None and history.usage.cost is None:
        raise InputError("A call of this run has no known price, so its cost cannot be limited.")
    return ev.Resumed(
        docs=tuple(dict.fromkeys(history.docs + (given := check_paths(docs)))),
        rewritten=replacing.rewritten(given, history),
        model=model,
        profile=None if model in history.profiles else profiles.chosen(model, settings),
        limits=limits,
    )


def _check_not_spent(limits: Limits, history: History) -> None:
    used = {
        "turns": len(history.turns()),
        "tokens": history.charged_tokens,
        "seconds": history.seconds,
        "cost": history.usage.cost or 0,
    }
    for name, most in limits.model_dump(exclude_none=True).items():
        if most < used[name]:
            raise InputError(
                f"A limit of {most:,.12g} on {name} is below the {round(used[name], 4):,.12g} "
                "already used. Limits count from the run's start."
            )


async def work_on(
    history: History,
    lease: Lease,
    settings: Settings,
    objects: Objects,
    reraised: tuple[type[Exception], ...] = (),
) -> None:
    """Work until the run ends. An error among `reraised` is raised, and does not end it."""
    await until(lease.is_asked_to_stop, _work(history, settings, objects, reraised))
    while history.is_finished and history.read_inbox():  # Words that came as the boss concluded.
        history.record(resumption(history, settings, objects))
        await until(lease.is_asked_to_stop, _work(history, settings, objects, reraised))


async def _work(
    history: History,
    settings: Settings,
    objects: Objects,
    reraised: tuple[type[Exception], ...],
) -> None:
    """The journal says how it ended. Only bugs, cancellation and `reraised` errors are raised."""
    from synergy.team.graph import run_team  # LangGraph takes a while to load.

    try:
        if not history.awaited and (unsure := replacing.question(history)):
            history.record(ev.Paused(pause=unsure))
        if pause := history.awaited:
            raise WaitingError(pause.text)
        name = f"run {history.scenario.name}"
        with span(settings, name, {"synergy.run": history.run}):
            await run_team(history, settings, WIRING, objects)
    except reraised:
        raise
    except WaitingError as error:
        history.record(ev.Ended(status="waiting", reason=str(error)))
    except LimitError as error:
        history.record(ev.Ended(status="stopped", reason=str(error)))
    except (SynergyError, OSError) as error:
        history.record(ev.Ended(status="failed", reason=explained(error)))
    except asyncio.CancelledError:
        history.record(ev.Ended(status="stopped", reason="interrupted"))
        raise
    except Exception as error:
        history.record(
            ev.Ended(status="failed", reason=f"unexpected {type(error).__name__}: {error}")
        )
        raise
    else:
        history.record(ev.Ended(status="finished"))


def seal_and_report(history: History, settings: Settings) -> None:
    """Signs the run if its scenario asks for that, and writes the report."""
    seal(history, settings)
    write_report(history, summarise(history, folder_of(history.run, settings), live=False))


def seal(history: History, settings: Settings) -> None:
    """If the run is a signed one."""
    if history.scenario.uses_network:
        network.check_installed()
        from synergy.remote.signing import sign

        def report() -> dict[str, str]:
            result = summarise(history, folder_of(history.run, settings), live=False)
            return digests(report_files(history, result))

        sign(history, settings, report)
