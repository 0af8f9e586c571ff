"""The playbook's work on a run's tables, before anyone is asked anything."""

import asyncio
from functools import partial

from synergy.analysis import directions, playbook
from synergy.analysis.design import merged
from synergy.analysis.kit import themes
from synergy.analysis.kit.goal import Goal
from synergy.decisions import verdicts
from synergy.errors import InputError
from synergy.journal import events as ev
from synergy.journal.studies import Studied
from synergy.journal.views import ClaimLog
from synergy.records import content_id
from synergy.records.findings import ANALYSIS, Design, Finding, Study
from synergy.tables.database import Database
from synergy.tables.schema import squeezed
from synergy.team.context import RunContext
from synergy.team.seams import BriefReader, Reading

_PASS = "To get one, pass --by COLUMN, --control VALUE and --metric COLUMN."


async def study(run: RunContext) -> None:
    """Once for each set of tables. A team that is a member works on what its caller asks."""
    history = run.history
    if not history.started.is_member:
        db = await run.database(None) if run.table_files(None) else None
        heard = await asyncio.to_thread(themes.in_interviews, run.documents())
        digests = [table.digest for table in (db.tables if db else ())]
        digests += [finding.digest for finding in heard[:1]]
        if (db or heard) and not history.find(Studied, key := f"studied/{content_id(digests)}"):
            studied = await _studied(db or Database([]), heard, run)
            _withdraw_earlier(studied.study, history)
            history.record(studied, key)
    verdicts.judge(history)


async def _studied(db: Database, heard: list[Finding], run: RunContext) -> Studied:
    history, reading = run.history, Reading()
    if (given := history.started.experiment) is not None and db.tables:
        reading = await run.as_boss(partial(run.part(BriefReader).design, given, db))
    design = merged(reading.design, given or Design())
    doubt = "" if design.control or (design.by and not reading.design.by) else reading.doubt
    goal = " ".join(dict.fromkeys([history.started.title, *history.started.questions[:2]]))
    try:
        found = await asyncio.to_thread(playbook.study, db, design, goal)
    except InputError as error:
        found, doubt = await asyncio.to_thread(playbook.study, db, Design()), str(error)
    found = directions.withheld(found, reading.unsure)
    found = found.model_copy(update={"findings": (*found.findings, *heard)})
    known = {finding.key: finding for finding in history.findings.values()}
    fresh = [finding for finding in found.findings if finding.key not in known]
    known |= {f.key: f for f in playbook.numbered(fresh, len(history.findings) + 1)}
    has_an_answer = found.outcome or any(f.kind == "theme" for f in found.findings[:1])
    is_asked_for = bool(has_an_answer and given is not None and not history.started.hypotheses)
    changes = {
        "findings": tuple(known[finding.key] for finding in found.findings),
        "doubt": found.doubt or (doubt and f"There is no verdict. {doubt} {_PASS}"),
        "is_asked_for": is_asked_for and Goal(history.started.title).is_open,
        "notes": (*db.skipped, *db.notes, *found.notes),
    }
    arms = {f.group for f in found.findings if f.group} | {
        found.design.control if found.design else ""
    }
    said = {squeezed(value): action for value, action in reading.actions.items()}
    actions = {arm: said[squeezed(arm)] for arm in arms if said.get(squeezed(arm))}
    return Studied(study=found.model_copy(update=changes), actions=actions)


def _withdraw_earlier(new: Study, history: ClaimLog) -> None:
    kept = {finding.key for finding in new.findings}
    for finding in (f for f in history.study.findings if f.key not in kept):
        reason = "the tables changed, and were studied again"
        history.record(ev.Retracted(claim=finding.key, by=ANALYSIS, reason=reason))
