"""One sitting of a run, from opening its models to the reason why it ended."""

import asyncio

from synergy.errors import LimitError, SynergyError, WaitingError
from synergy.files import explained
from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.models.gateway import OpenGateway
from synergy.prompts import replaced
from synergy.settings import Settings
from synergy.team.office import Office
from synergy.team.parts import Objects
from synergy.tracing import span


async def work(
    history: History,
    settings: Settings,
    open_gateway: OpenGateway,
    objects: Objects,
    passes: tuple[type[Exception], ...],
) -> None:
    """The journal says how it ended. Only bugs, cancellation and what `passes` are raised."""
    try:
        if pause := history.awaited:
            raise WaitingError(pause.text)
        name = f"run {history.started.scenario['name']}"
        with span(settings.otlp_endpoint, name, {"synergy.run": history.run}):
            await run_team(history, settings, open_gateway, objects)
    except passes:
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


async def run_team(
    history: History, settings: Settings, open_gateway: OpenGateway, objects: Objects | None = None
) -> None:
    """Raises whatever ends the run early."""
    from synergy.team.graph import run_graph

    office = Office(history, settings, open_gateway, objects or {})
    try:
        await office.open()
        history.record(ev.Ready())
        limit = history.limits.seconds
        try:
            async with asyncio.timeout(None if limit is None else limit - history.seconds):
                with replaced(office.scenario.prompts):
                    await run_graph(office)
        except TimeoutError:
            raise LimitError(f"time limit: {limit:g} s used") from None
    finally:
        await office.close()
