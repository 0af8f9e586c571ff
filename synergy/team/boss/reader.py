"""A strong model reads the brief: the design, the hypotheses, and what is left open."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Annotated, Any

from pydantic import Field

from synergy.analysis.design import Amount, merged, resolve
from synergy.desk import Desk
from synergy.errors import BadReplyError, InputError, ToolError
from synergy.journal.studies import AgendaSet
from synergy.members.toolbox import Toolbox, shown
from synergy.models.shapes import Shape, Text, choice, shape
from synergy.prompts import render
from synergy.records import Difference, Hypothesis
from synergy.records.findings import Design, Finding
from synergy.report.study_memo import comparisons
from synergy.tables.database import Database
from synergy.team.boss import digest
from synergy.team.briefer import Briefer
from synergy.team.seams import BriefReader, Reading
from synergy.text.sentences import sentences
from synergy.text.words import estimate_tokens, fit

_NONE, _RANDOMISED, _OBSERVED, _UNCLEAR = "none", "randomised", "not randomised", "unclear"
_WORK, _SETTLED = "needs work", "settled"
_GISTS = 500
_Name = Annotated[str, Field(max_length=80)]


class Arm(Shape):
    value: str
    name: _Name
    action: _Name


class Measure(Shape):
    measure: Text
    name: _Name
    role: choice(["primary", "guardrail", "other"])  # type: ignore[valid-type]
    better: choice(["higher", "lower"])  # type: ignore[valid-type]


class Proposal(Shape):
    at_least_percent: Annotated[int, Field(ge=1, le=99)]
    of_these_people: Text
    will: Text


class Proposals(Shape):
    hypotheses: Annotated[list[Proposal], Field(min_length=2, max_length=3)]


class ModelReader(BriefReader):
    async def design(self, given: Design, db: Database, briefer: Briefer, desk: Desk) -> Reading:
        columns = list(dict.fromkeys(c.name for t in db.whole for c in t.columns if c.is_grouping))
        if not columns:
            return Reading()
        wanted = shape(
            "ExperimentDesign",
            comparison=choice([_NONE, _RANDOMISED, _OBSERVED, _UNCLEAR]),
            doubt=str,
            table=choice([table.name for table in db.whole]),
            by=choice(columns),
            control=str,
            arms=list[Arm],
            units=_Name,
            measures=list[Measure],
            **dict.fromkeys(["split", "margin", "min_gain", "weight", "pre"], str),
        )

        def check(reply: Shape) -> None:
            try:
                if (read := _reading(reply.model_dump())).design.by:
                    resolve(merged(read.design, given), db)
            except InputError as error:
                raise ValueError(str(error)) from error

        outlines = fit((table.outline() for table in db.whole), briefer.tokens // 2)
        papers = digest.papers(briefer, desk, briefer.tokens // 8)
        prompt = render("boss/design", tables=outlines, given=given.given, papers=papers)
        try:
            reply = await desk.model.fill("design", briefer.whole(prompt), wanted, 900, check=check)
        except BadReplyError as error:
            return Reading(doubt=f"{desk.member} could not read the design. {error}")
        return _reading(reply.model_dump())

    async def hypotheses(
        self, stated: Sequence[Hypothesis], briefer: Briefer, desk: Desk
    ) -> list[Hypothesis]:
        compared, names = comparisons(desk.history.study), [h.name for h in stated]
        fields: dict[str, Any] = {"vital": list[choice(names)]}  # type: ignore[misc]
        if compared:
            one = shape(
                "Difference",
                hypothesis=choice(names),
                measure=choice(list(dict.fromkeys(f.measure for f in compared))),
                arm=choice(list(dict.fromkeys(str(f.group) for f in compared))),
                expects=Difference.model_fields["expects"].annotation,
                by_at_least=str,
            )
            fields["differences"] = list[one]  # type: ignore[valid-type]
        prompt = render("boss/read_hypotheses", hypotheses=stated, study=desk.history.study)
        wanted = shape("HypothesesRead", **fields)
        try:
            reply = await desk.model.fill(
                "hypotheses", briefer.whole(prompt), wanted, 100 * len(names), check=_has_amounts
            )
        except BadReplyError as error:
            desk.history.note(f"{desk.member} could not read the hypotheses. {error}")
            return list(stated)
        said = reply.model_dump()
        expected = {d["hypothesis"]: Difference(**d) for d in said.get("differences", ())}
        return [
            h.model_copy(
                update={"vital": h.name in said["vital"], "difference": expected.get(h.name)}
            )
            for h in stated
        ]

    async def propose_hypotheses(self, briefer: Briefer, desk: Desk) -> list[Hypothesis]:
        return as_hypotheses(await proposals(briefer, desk))

    async def agenda(
        self, stock: Sequence[str], own: Sequence[str], briefer: Briefer, desk: Desk
    ) -> AgendaSet:
        study, is_open = desk.history.study, own and not desk.history.verdict
        tables = [table for table in desk.tables if own and not table.audience]
        prompt = render(
            "boss/agenda",
            boss=briefer.scenario.leader,
            asked=desk.history.started.questions,
            own=own,
            stock=stock,
            verdict=desk.history.verdict,
            tables=fit((table.outline() for table in tables), _GISTS),
            findings=fit(map(_gist, study.findings), _GISTS) if own else [],
            papers=shown(digest.papers(briefer, desk, briefer.tokens // 6)) if is_open else "",
        )
        fields = {f"question_{n}": choice([_WORK, _SETTLED]) for n, _ in enumerate(own, 1)}
        queries = {"queries": Annotated[list[str], Field(max_length=2)]} if tables else {}
        wanted = shape("Agenda", needed=list[int], **queries, **fields)
        try:
            reply = await desk.model.fill(
                "agenda", briefer.whole(prompt), wanted, 500 + 15 * len(own)
            )
        except BadReplyError as error:
            desk.history.note(f"Only the brief's own questions were asked. {error}")
            return AgendaSet(open=())
        said = reply.model_dump()
        return AgendaSet(
            open=tuple(q for n, q in enumerate(stock, 1) if n in said["needed"]),
            settled=tuple(q for n, q in enumerate(own, 1) if said[f"question_{n}"] == _SETTLED),
            looked_up=await _looked_up(said.get("queries", ()), desk),
        )


async def _looked_up(queries: Sequence[str], desk: Desk) -> tuple[str, ...]:
    """The ids of the short results that all may see. A query that fails was only a hunch."""
    for query in queries:
        with suppress(InputError, ToolError):
            await Toolbox(desk).sql(query)
    found = (s for s in desk.shown() if s.query in queries and not (s.audience or s.finding))
    return tuple(source.id for source in found if estimate_tokens(source.text) <= _GISTS // 2)


def _gist(finding: Finding) -> str:
    """What is wrong with the data is given whole."""
    return finding.text if finding.severity == "fault" else sentences(finding.text)[0]


async def proposals(
    briefer: Briefer, desk: Desk, check: Callable[[Proposals], object] | None = None
) -> list[Proposal]:
    evidence = await desk.search(desk.history.started.title)
    passages = fit((p.text for p in evidence.passages if p.kind != "note"), briefer.tokens // 6)
    prompt = render(
        "boss/hypothesise", boss=briefer.scenario.leader, passages=passages, count="two"
    )
    try:
        opening = briefer.opening(prompt)
        reply = await desk.model.fill("hypotheses", opening, Proposals, 250, check=check)
    except BadReplyError as error:
        desk.history.note(f"{desk.member} proposed no hypotheses. {error}")
        return []
    return reply.hypotheses


def as_hypotheses(proposed: Iterable[Proposal]) -> list[Hypothesis]:
    texts = dict.fromkeys(map(_worded, proposed))
    return [Hypothesis(name=f"H{n}", text=text, assumed=True) for n, text in enumerate(texts, 1)]


def _worded(proposal: Proposal) -> str:
    parts = proposal.of_these_people, proposal.will.removeprefix("will ").rstrip(".")
    people, action = (t[0].lower() + t[1:] if t[:2].istitle() else t for t in parts)
    return f"At least {proposal.at_least_percent}% of {people} will {action}."


def _reading(said: dict[str, Any]) -> Reading:
    if said["comparison"] == _UNCLEAR:
        return Reading(doubt=said["doubt"] or "The brief does not say which column holds the arms.")
    if said["comparison"] == _NONE:
        return Reading()
    is_randomised, measures = said["comparison"] == _RANDOMISED, said["measures"]
    if is_randomised and not said["control"]:
        raise ValueError('"control" must be the value that marks the control arm.')
    names = {arm["value"]: arm["name"] for arm in said["arms"]}
    names |= {measure["measure"]: measure["name"] for measure in measures}
    design = Design(
        **{
            key: said[key]
            for key in ("table", "by", "split", "margin", "min_gain", "weight", "pre")
        },
        control=said["control"] * is_randomised,
        metrics=tuple(m["measure"] for m in measures if m["role"] == "primary"),
        guardrails=tuple(m["measure"] for m in measures if m["role"] == "guardrail"),
        lower_is_better=tuple(
            m["measure"] for m in measures if m["better"] == "lower" and m["role"] != "other"
        ),
        names={key: name for key, name in (names | {"units": said["units"]}).items() if name},
    )
    return Reading(design, {arm["value"]: arm["action"].rstrip(".") for arm in said["arms"]})


def _has_amounts(reply: Shape) -> None:
    try:
        for difference in reply.model_dump().get("differences", ()):
            if difference["by_at_least"]:
                Amount.read(difference["by_at_least"], '"by_at_least"')
    except InputError as error:
        raise ValueError(str(error)) from error
