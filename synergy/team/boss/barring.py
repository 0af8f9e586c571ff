"""What the tables cannot show: a policy or a fact that bars an arm, or spoils the test.

The boss reads the words, code confirms that they are there, and the rules give the verdict.
"""

from collections.abc import Iterator, Mapping, Sequence

from synergy.decisions import verdicts
from synergy.desk import Desk
from synergy.errors import BadReplyError
from synergy.journal.studies import Barred
from synergy.journal.views import ClaimLog
from synergy.members.toolbox import shown
from synergy.models.shapes import Shape, Text, choice, shape
from synergy.prompts import quoted, render
from synergy.records import Claim, Source, content_id
from synergy.records.findings import Bar
from synergy.report.study_memo import comparisons
from synergy.team.boss import digest
from synergy.team.briefer import Briefer
from synergy.team.context import RunContext
from synergy.team.seams import Boss, Obstacle
from synergy.text.words import has_phrase

_WHOLE_TEST = "the whole test"
_ABOUT = "What is forbidden, required or went wrong with"


async def review(run: RunContext) -> None:
    """Once for each state of the evidence."""
    if run.history.verdict:
        await run.as_boss(_review)
        verdicts.judge(run.history)


async def _review(briefer: Briefer, desk: Desk) -> None:
    history = desk.history
    arms = {str(f.group): f.groups[1].name for f in comparisons(history.study)}
    sources = _evidence(arms, briefer, desk)
    may_ship = history.last(Barred) or history.ruling == "ship"
    key = f"barred/{content_id(arms, sorted(source.id for source in sources))}"
    if done := history.find(Barred, key):
        if done != history.last(Barred):  # A change was undone.
            history.record(done)
    elif (may_ship and sources) or any(source.kind != "problem" for source in sources):
        try:
            found = _barred(await desk.model.part(Boss).bars(arms, sources, briefer, desk), desk)
        except BadReplyError as error:
            history.note(f"The documents were not checked for what bars an arm. {error}")
            found = (history.last(Barred) or Barred()).model_copy(update={"is_whole": False})
        history.record(found, key)


def _evidence(arms: Mapping[str, str], briefer: Briefer, desk: Desk) -> list[Source]:
    """The brief, given facts, the nearest passages, and what members have brought out."""
    history = desk.history
    given = [source for source in history.known_to("") if source.kind != "hypothesis"]
    about = f"{_ABOUT} {', '.join(arms.values())}?"
    papers = digest.papers(briefer, desk, briefer.tokens // 3, about)
    found = {source.id: source for source in (*given, *papers, *brought(history))}
    return [source for source in found.values() if source.id not in history.withdrawn]


def brought(history: ClaimLog) -> Iterator[Source]:
    """Of what is private, only the sentences that its holder has said."""
    for claim in history.claims.values():
        if claim.status == "supported" and claim.by in history.members:
            cited = [history.sources[id] for id in claim.sources]
            if any(source.audience for source in cited):
                said = Source.of("fact", f"{claim.by}, in turn {claim.turn}", claim.text, claim.run)
                yield said.model_copy(update={"id": claim.id, "audience": (claim.by,)})
            else:
                yield from (source for source in cited if source.kind == "document")


def _barred(found: Sequence[Obstacle], desk: Desk) -> Barred:
    """Each quotation that is really in its source becomes a claim, and a source of its own."""
    history, bars, claims, sources = desk.history, [], [], []
    sound = {(o.arm, o.quotation): o for o in found if has_phrase(o.source.text, o.quotation)}
    for one in sound.values():
        if earlier := _taken_back(one, history):
            bars.append(earlier)
            continue
        own, id = one.source, content_id(history.run, "bar", one.arm, one.source.id, one.quotation)
        source = Source(
            id=id, kind=own.kind, source=own.source, text=one.quotation, run=history.run
        )
        rests_on = (own.id,) * (own.id in history.claims)
        changes = {"by": desk.member, "status": "supported", "premises": rests_on}
        bars.append(Bar(arm=one.arm, claim=id, text=f"{speaker(own)}: {quoted(one.quotation)}"))
        claims.append(Claim.given(source).model_copy(update=changes))
        sources.append(source)
    is_whole = all((one.arm, one.quotation) in sound for one in found)
    return Barred(bars=(*bars,), claims=(*claims,), sources=(*sources,), is_whole=is_whole)


def _taken_back(one: Obstacle, history: ClaimLog) -> Bar | None:
    """A bar that a person has retracted stays so, however it is quoted the next time."""
    for bar in (bar for barred in history.all(Barred) for bar in barred.bars):
        said, retracted = history.sources[bar.claim].text, history.withdrawn.get(bar.claim)
        is_same = bar.arm == one.arm and (
            has_phrase(one.quotation, said) or has_phrase(said, one.quotation)
        )
        if is_same and retracted and retracted.claim == bar.claim:
            return bar
    return None


def speaker(source: Source) -> str:
    """What leads into a quotation of it."""
    name = source.audience[0] if source.kind == "fact" and source.audience else ""
    name = name or "The brief" * (source.kind == "problem")
    return f"{name} says" if name else f"From {source.source.partition(' › ')[0]}"


async def read_by_model(
    arms: Mapping[str, str], sources: Sequence[Source], briefer: Briefer, desk: Desk
) -> list[Obstacle]:
    """It is asked again if a quotation is in no source."""
    one = shape("Obstacle", quotation=Text, stops=choice([*arms, _WHOLE_TEST]))
    others = [source for source in sources if source.kind != "problem"]
    prompt = render(
        "boss/bars",
        boss=briefer.scenario.leader,
        arms=arms,
        whole=_WHOLE_TEST,
        results=[f.text for f in comparisons(desk.history.study) if f.logic],
        sources=shown(others),
    )

    found: list[Obstacle] = []

    def check(reply: Shape) -> None:
        found.clear()
        for said in reply.model_dump()["obstacles"]:
            own = max(sources, key=lambda source: has_phrase(source.text, said["quotation"]))
            arm = None if said["stops"] == _WHOLE_TEST else said["stops"]
            found.append(Obstacle(arm, own, said["quotation"]))
        for wrong in (o.quotation for o in found if not has_phrase(o.source.text, o.quotation)):
            raise ValueError(f"{wrong!r} is not one unbroken stretch of a source.")

    wanted = shape("Obstacles", obstacles=list[one])  # type: ignore[valid-type]
    try:
        await desk.model.fill("bars", briefer.whole(prompt), wanted, 600, check=check)
    except BadReplyError:
        if not found:  # Else its sound quotations still count.
            raise
    return found
