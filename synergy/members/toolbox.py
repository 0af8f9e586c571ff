"""The tools that every role has under the strong profile. Each result is a source with an id."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from synergy.analysis import playbook
from synergy.analysis.estimates import units_for_mean, units_for_share
from synergy.analysis.kit import explore, joins, themes
from synergy.analysis.kit.goal import Goal
from synergy.citations.arithmetic import CALCULATED, has_figure_from
from synergy.desk import Desk
from synergy.errors import InputError, ToolError
from synergy.journal.events import ToolFinished
from synergy.prompts import quoted
from synergy.records import Source
from synergy.records.findings import Design, Finding
from synergy.tables import results
from synergy.tables.pitfalls import check_aggregates
from synergy.tools import Tool
from synergy.tools.functions import function_tool

_PASSAGES = 6
_FINDINGS = 14
_SUMS = 40


def shown(sources: Iterable[Source]) -> str:
    return "\n".join(
        f"[{s.label}] {quoted(s.headed)}" + " (a method note, not evidence)" * (s.kind == "note")
        for s in sources
    )


def built_in(desk: Desk) -> dict[str, Tool]:
    """Only those that have something to work on."""
    box = Toolbox(desk)
    has_documents = any(c.kind == "document" and c.has_passages for c in desk.collections)
    has_web = bool(desk.settings.tavily_api_key or desk.replacements.web)
    can_search = has_web or any(collection.has_passages for collection in desk.collections)
    columns = [column for table in desk.tables for column in table.columns]
    offered = [
        *[box.search] * (can_search and "rag" not in desk.without),
        *[box.read] * has_documents,
        *[box.sql, box.analyze, box.sample_size, box.drivers] * bool(desk.tables),
        *[box.themes]
        * any(c.role == "prose" or (c.role == "label" and c.is_name) for c in columns),
        *[box.trend, box.funnel, box.retention] * any(column.role == "date" for column in columns),
        *[box.join] * (len(desk.tables) > 1),
        box.calculate,
        *[box.ask] * ("logic" not in desk.without),
    ]
    tools = (function_tool(function, InPlace()) for function in offered)
    return {tool.name: _lean(tool) for tool in tools}


def _lean(tool: Tool) -> Tool:
    """A title only repeats its name, and a blank default says that it is not required."""
    properties = {
        name: {key: value for key, value in field.items() if key != "title" and value}
        for name, field in tool.schema["properties"].items()
    }
    schema = {key: value for key, value in tool.schema.items() if key != "title"}
    return replace(tool, schema=schema | {"properties": properties})


def _is_wanted(finding: Finding, design: Design | None, is_part: bool) -> bool:
    """Not the other measures, the checks that pass, or a part's echo of what ails the whole."""
    if design and finding.measure not in ("count", *design.metrics):
        return False
    is_echo = is_part and finding.check == "split" and finding.severity == "warning"
    return finding.kind != "quality" or (finding.severity != "ok" and not is_echo)


class InPlace:
    """Our own code needs no thread or clock of its own, and must stay on the run's loop."""

    async def call(self, function: Callable[..., Any], *args: Any) -> Any:
        try:
            return await function(*args)
        except InputError as error:
            raise ToolError(str(error)) from error


@dataclass(frozen=True)
class Toolbox:
    """A model reads these docstrings."""

    desk: Desk

    async def search(self, query: str) -> str:
        """Find passages in the documents and your notes or, if those are poor, on the web."""
        found = await self.desk.search(query)
        sent = [f"Sent to the web: {found.web_query}"] * bool(found.web_query)
        return "\n".join([shown(found.passages), *sent, *found.notes]).strip() or "Nothing found."

    async def read(self, document: str, start: int = 1) -> str:
        """Read a document by its file name, a few passages at a time, from passage `start`."""
        own = (c for c in self.desk.collections if c.kind == "document")
        files: dict[str, list[Source]] = {}
        for passage in (passage for collection in own for passage in collection.passages):
            files.setdefault(passage.source.partition(" › ")[0], []).append(passage)
        named = [name for name in files if document.casefold() in name.casefold()]
        if len(named := [document] if document in files else named) != 1:
            raise ToolError(f"Name one of: {', '.join((named or list(files))[:40])}.")
        whole, first = files[named[0]], max(start, 1) - 1
        part = self.desk.consult(whole[first : first + _PASSAGES])
        return f"{shown(part)}\nUp to passage {min(first + _PASSAGES, len(whole))} of {len(whole)}."

    async def sql(self, query: str) -> str:
        """Run one read-only DuckDB SELECT on the tables. Aggregate, and name the columns."""
        db = await self.desk.database()
        text = results.as_text(await asyncio.to_thread(db.select, query))
        used = db.named_in(query)
        if not used:
            raise ToolError(f"That reads none of the tables ({db.listed}). For a sum, calculate.")
        check_aggregates(query, db)
        source = Source.of("table", ", ".join(table.locator for table in used), text)
        return self._as_source(source, query, private=any(table.audience for table in used))

    async def analyze(
        self,
        by: str = "",
        control: str = "",
        metrics: tuple[str, ...] = (),
        where: str = "",
        weight: str = "",
        pre: str = "",
        table: str = "",
    ) -> str:
        """Compare the groups of the column `by`, with intervals, p-values and checks. Give
        `control` only if they were randomised. A metric is a column, column=value, a/b,
        median(column) or sum(column). `where` is a SQL condition on the rows. Without `by`, it
        finds the groups that stand out."""
        db, known = await self.desk.database(), self.desk.history.study.design
        design = Design(
            by=by, control=control, metrics=metrics, weight=weight, pre=pre, table=table
        )
        if known and by == known.by and table in ("", known.table):
            same = {"table", "split", "unit", "names", "totals"} | {"weight"} - design.given.keys()
            design = design.model_copy(update=known.model_dump(include=same))
        study = await asyncio.to_thread(playbook.study_within, db, design, where)
        found = [f for f in study.findings if _is_wanted(f, study.design, bool(where))]
        # The verdict is on the design that was read before any result was seen.
        kept = self.desk.keep([f.model_copy(update={"logic": ()}) for f in found[:_FINDINGS]])
        return "\n".join(f"[{finding.id}] {finding.text}" for finding in kept) or "Nothing found."

    async def themes(self, table: str = "", column: str = "", where: str = "") -> str:
        """The themes in a column of free text, such as reviews or tickets: how many people raise
        each, how they rate, and a quotation. `where` is a SQL condition on the rows."""
        db = await self.desk.database()
        found = await asyncio.to_thread(themes.asked, db, table, column, where)
        return "\n".join(f"[{f.id}] {f.text}" for f in self.desk.keep(found)) or "No common theme."

    async def drivers(self, metric: str, where: str = "", table: str = "") -> str:
        """Which groups differ in a metric, and how much of each gap is left with the other columns
        held fixed. These are associations, not causes. A metric is as for `analyze`, or "days from
        A to B" for two date columns, or "count" for rows."""
        return await self._kit(partial(explore.drivers, metric=metric), table, where, [metric])

    async def trend(self, metric: str = "count", where: str = "", table: str = "") -> str:
        """Whether a metric, as for `drivers`, rises or falls over time, and when it changed."""
        return await self._kit(partial(explore.trend, metric=metric), table, where, [metric])

    async def funnel(
        self, steps: tuple[str, ...] = (), unit: str = "", where: str = "", table: str = ""
    ) -> str:
        """From a log of events: how many users get through each step, and which groups do worse.
        Without `steps`, their order is found. `unit` is the column of the user's id."""
        return await self._kit(partial(explore.funnel, steps=steps, unit=unit), table, where)

    async def retention(
        self, period: str = "", unit: str = "", where: str = "", table: str = ""
    ) -> str:
        """Retention by cohort, from a log of events or from a start date and an end date. `period`
        is day, week, month, quarter or year."""
        return await self._kit(partial(explore.retention, period=period, unit=unit), table, where)

    async def join(self, metric: str = "") -> str:
        """The keys between the tables and how many rows match. Then how a `metric` of one table,
        or any measure, differs by the columns, counts and totals of another."""
        db = await self.desk.database()
        found = await asyncio.to_thread(joins.across, db, Goal(""), [metric] * bool(metric))
        kept = self.desk.keep([*found.levels, *(f for _, f in found.ranked[:_FINDINGS])])
        return "\n".join(f"[{f.id}] {f.text}" for f in kept) or "No key ties the tables together."

    async def _kit(
        self, part: playbook.Part, table: str, where: str, metrics: Sequence[str] = ()
    ) -> str:
        db = await self.desk.database()
        found = await asyncio.to_thread(playbook.one_part, part, db, table, where, metrics)
        kept = self.desk.keep(found[:_FINDINGS])
        lines = [f"[{finding.id}] {finding.text}" for finding in kept]
        is_flat = all(f.kind in ("segment", "quality") and not f.direction for f in kept)
        return "\n".join(lines + ["Nothing stands out from chance."] * is_flat)

    async def sample_size(self, change: float, share: float = 0, deviation: float = 0) -> str:
        """The units that each arm needs to detect an absolute `change`. For a rate, give today's
        `share`, with both from 0 to 1. For a mean, give the standard `deviation`."""
        if not change or (0 < share < 1 and 0 < share + change < 1) == (deviation > 0):
            raise ToolError("Give a change, and either a share from 0 to 1 or a deviation.")
        if deviation:
            needed, what = units_for_mean(deviation, change), f"a deviation of {deviation:g}"
        else:
            needed, what = units_for_share(share, change), f"a share of {share:g}"
        text = (
            f"With {what}, detecting a change of {change:g} takes {needed:,} units in each arm, "
            f"or {2 * needed:,} in two (80% power, 5% two-sided)."
        )
        return self._as_source(Source.of("tool", "sample size", text))

    async def calculate(self, expression: str) -> str:
        """Work out arithmetic on figures from your sources: + - * / **, sqrt, log, exp, p_of_z.
        Put ; between several sums."""
        sums = [one.strip() for one in expression.split(";") if one.strip()]
        if not 0 < len(sums) <= _SUMS:
            raise ToolError(f"Give from 1 to {_SUMS} sums.")
        return "\n".join(map(self._calculated, sums))

    def _calculated(self, expression: str) -> str:
        value = results.written(results.calculate(expression))
        if not has_figure_from(expression, self.desk.shown()):
            return (
                f"{value}. No source gives any of these figures, so it cannot be cited as a fact."
            )
        return self._as_source(Source.of("tool", CALCULATED + expression, value))

    async def ask(self, question: str) -> str:
        """Ask what the team's record and memory hold, or what follows from the rules."""
        answer = await self.desk.ask(question)
        tags = ", ".join(source.label for source in answer.sources if source.kind != "rule")
        return " ".join([quoted(answer.answer), f"[{tags}]" * bool(tags), *answer.notes]).strip()

    def _as_source(self, source: Source, query: str = "", *, private: bool = False) -> str:
        own = (self.desk.member,) * private
        id = Source.of(source.kind, f"{source.source} {query} {own}", source.text).id
        (kept,) = self.desk.consult(
            [source.model_copy(update={"id": id, "query": query, "audience": own})]
        )
        return f"[{kept.label}]\n{kept.text}"


async def call_own(name: str, arguments: dict[str, Any], desk: Desk) -> Source:
    """What a person has approved or refused in an earlier turn is not put to them again."""
    for done in desk.history.payer.all(ToolFinished):
        is_same = (done.call.member, done.call.tool) == (desk.full_name, name)
        is_settled = done.call.side_effects and done.status != "failed"
        if is_same and is_settled and done.call.arguments == arguments:
            if done.call.turn != desk.turn and not desk.history.path:
                desk.history.note(
                    f"{desk.member} wanted {done.call.written} again, and got the earlier outcome."
                )
            return desk.result_of(done)
    return await desk.call(name, arguments)
