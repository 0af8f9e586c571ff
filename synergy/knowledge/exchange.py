"""A run's knowledge as one JSON file. Users keep these, so a change here is a change of format."""

import time
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from synergy.errors import InputError, LogicError
from synergy.files import read_verbatim
from synergy.journal import events as ev
from synergy.journal.relations import Compared, Merged, Related
from synergy.journal.store import Entry
from synergy.journal.views import ClaimLog
from synergy.knowledge.entities.network import latest, readings
from synergy.logic.programs import PREFIX, read_program, statements_of
from synergy.logic.sandbox import Sandbox
from synergy.records import Claim, Record, Source

_MAX_BYTES = 500_000_000


class Export(Record):
    format: Literal[1, 2] = 2
    run: str
    started: ev.Started
    claims: tuple[Claim, ...]
    """With the status that each had before any dispute or retraction."""
    sources: tuple[Source, ...]
    conflicts: tuple[ev.Disputed, ...] = ()
    retractions: tuple[ev.Retracted, ...] = ()
    relations: tuple[Related, ...] = ()
    merges: tuple[Merged, ...] = ()
    compared: tuple[Compared, ...] = ()


def exported(history: ClaimLog) -> Export:
    claims = history.as_asserted()
    cited = dict.fromkeys(source for claim in claims.values() for source in claim.sources)
    return Export(
        run=history.run,
        started=_portable(history.started),
        claims=tuple(claims.values()),
        sources=tuple(history.sources[source] for source in cited),
        conflicts=tuple(history.conflicts),
        retractions=tuple(history.all(ev.Retracted)),
        relations=tuple(readings(history)),
        merges=tuple(latest(history.all(Merged))),
        compared=tuple(history.all(Compared)),
    )


def read_export(file: Path, sandbox: Sandbox) -> Export:
    try:
        export = Export.model_validate_json(read_verbatim(file, _MAX_BYTES))
    except ValidationError as error:
        first = error.errors()[0]
        if first["loc"] == ("format",):
            raise InputError(f"{file} has a format other than 1 or 2. Upgrade Synergy.") from error
        place = ".".join(map(str, first["loc"])) or "the file"
        raise InputError(f"{file} is not from `kb export`: {place}: {first['msg']}.") from error
    known, sources = set[str](), {source.id for source in export.sources}
    for claim in export.claims:
        if claim.id in known or not (known >= {*claim.premises} and sources >= {*claim.sources}):
            raise InputError(
                f"{file}: claim {claim.id} is repeated, or rests on what is not there."
            )
        known.add(claim.id)
    named = [
        *(id for c in export.conflicts for id in c.claims),
        *(r.claim for r in export.retractions),
    ]
    if not known.issuperset(named):
        raise InputError(f"{file}: a conflict or retraction names a claim that is not there.")
    for reading in export.relations:
        entities, cited = {e.id for e in reading.entities}, {s.id for s in reading.sources}
        for relation in reading.relations:
            is_grounded = relation.claim in known if relation.claim else relation.source in cited
            if not (is_grounded and entities >= {relation.subject, relation.object}):
                raise InputError(f"{file}: a relation rests on what is not there.")
    _check_logic(export, file, sandbox)
    return export


def entries(export: Export, run: str) -> tuple[ev.Started, list[Entry]]:
    """A finished run that knows the same."""
    claims = (
        c.model_copy(update={"run": run}) if c.run == export.run else c for c in export.claims
    )
    events: list[ev.Event] = [
        ev.Learned(claims=tuple(claims), sources=export.sources),
        *export.retractions,
        *export.conflicts,
        *export.relations,
        *export.merges,
        *export.compared,
        ev.Ended(status="finished"),
    ]
    keyed = {
        event.key if isinstance(event, ev.Disputed | Merged) else f"imported/{n}": event
        for n, event in enumerate(events)
    }
    return _portable(export.started), [Entry(key, time.time(), e) for key, e in keyed.items()]


def _portable(started: ev.Started) -> ev.Started:
    """Without paths or a model: they mean nothing elsewhere, and a file must not choose them."""
    scenario = {name: started.scenario.get(name) for name in ("name", "memory")}
    empty: dict[str, object] = dict.fromkeys(("docs", "given", "stages", "programs"), ())
    empty |= {"teams": {}, "uid": ""}
    return started.model_copy(update={**empty, "scenario": scenario, "model": "local"})


def _check_logic(export: Export, file: Path, sandbox: Sandbox) -> None:
    lines = [line for claim in export.claims for line in claim.logic]
    programs = [line.removeprefix(PREFIX) for line in lines if line.startswith(PREFIX)]
    try:
        statements_of(lines)
        rules = read_program("\n".join(programs), sandbox) if programs else []
    except LogicError as error:
        raise InputError(f"{file} holds logic that cannot be read: {error}") from error
    if [rule.line for rule in rules] != list(range(1, len(programs) + 1)):
        raise InputError(f"{file}: a claim can hold one statement of ASP, on one line.")
