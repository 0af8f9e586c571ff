"""The gaps in what members know, derived by kb/beliefs.lp."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import permutations

from synergy.files import bundled
from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.journal.views import ClaimLog, EventLog
from synergy.knowledge.beliefs import state
from synergy.logic.sandbox import Sandbox
from synergy.records import USER, Source
from synergy.records.turns import Gap

Fact = tuple[str, ...]

_WITH_COLLEAGUE = ("disagree", "outdated_view", "wrong_view")


def gaps(
    history: History,
    sandbox: Sandbox,
    members: Sequence[str],
    *,
    claims: Iterable[str] = (),
    evidence: Mapping[str, Sequence[Source]] | None = None,
) -> list[Gap]:
    """`unheard` is derived for `claims`, and `unshared` for each member's relevant `evidence`."""
    facts = list(dict.fromkeys(_facts(history, members, list(claims), evidence or {})))
    # Names and ids go in as numbers, so that no text can become part of the program.
    names = list(dict.fromkeys([*history.members, *(x for fact in facts for x in fact[1:])]))
    number = {name: str(n) for n, name in enumerate(names)}
    stated = (f"{name}({','.join(number[x] for x in args)})." for name, *args in facts)
    found = []
    for kind, *args in sandbox.request("solve", "\n".join([_rules(), *stated]))["certain"]:
        member, *about = (names[n] for n in args)
        colleague = about.pop(0) if kind in _WITH_COLLEAGUE else ""
        found.append(Gap(kind=kind, member=member, colleague=colleague, about=tuple(about)))
    return found


@cache
def _rules() -> str:
    return (bundled("kb") / "beliefs.lp").read_text("utf-8")


def _facts(
    history: History,
    members: Sequence[str],
    claims: Sequence[str],
    evidence: Mapping[str, Sequence[Source]],
) -> Iterator[Fact]:
    awareness, replaced = history.awareness, state.replaced(history)
    relations = [*_views(history, members), *_oppositions(history)]
    yield from relations
    yield from (("member", member) for member in members)
    yield from (("claim", id) for id in claims)
    related = (id for fact in relations for id in fact[1:] if id in history.claims)
    for id in dict.fromkeys([*claims, *related, *history.withdrawn]):
        claim = history.claims[id]
        if claim.internal:
            continue
        yield ("common", id) if claim.by == USER and not claim.audience else ("said", claim.by, id)
        yield from [("withdrawn", id)] * (id in history.withdrawn)
        yield from [("replaced", id)] * (id in replaced)
        for member in members:
            knows = id in awareness.heard[member] or member in claim.audience
            yield from [("heard", member, id)] * knows
            yield from [("corrected", member, id)] * (id in awareness.corrected[member])
    for member, sources in evidence.items():
        for source in sources:
            yield from (("holds", member, source.id), ("relevant", source.id))
            yield from [("shared", source.id)] * (source.id in awareness.disclosed)


def _views(history: EventLog, members: Sequence[str]) -> Iterator[Fact]:
    for member in members:
        for name, (_, view) in state.views(member, history).items():
            if view.claim:
                yield "denies" if view.denies else "attributes", member, name, view.claim


def _oppositions(history: History) -> Iterator[Fact]:
    for conflict in history.conflicts:
        made = [id for id in conflict.claims if history.claims[id].by in history.members]
        yield from (("against", *pair) for pair in permutations(made, 2))
    last = history.last(ev.Assigned)
    for a, b in permutations(state.choices(history, last.stage.cycle).values() if last else (), 2):
        if a.contribution.beliefs.choice != b.contribution.beliefs.choice:
            yield "against", a.stance.id, b.stance.id


def is_dispute(gap: Gap, history: ClaimLog) -> bool:
    """Otherwise a disagreement is about the options."""
    return any(set(gap.about) <= set(conflict.claims) for conflict in history.conflicts)


def worded(gap: Gap, history: History) -> str:
    """For the user. It may quote what is private."""
    first, *second = (
        f"“{history.claims[id].text if id in history.claims else history.sources[id].text}”"
        for id in gap.about
    )
    member, colleague = gap.member, gap.colleague
    match gap.kind:
        case "unheard":
            return f"{member} has not heard {first}"
        case "unshared":
            return f"{member} has not shared {first}"
        case "disagree" if not is_dispute(gap, history):
            chose = {d.stance.id: d.contribution.beliefs.choice for _, d in history.turns()}
            return f"{member} favours {chose[gap.about[0]]}, and {colleague} {chose[gap.about[1]]}."
        case "disagree":
            return f"{member} and {colleague} disagree: {first} against {second[0]}"
        case "outdated":
            return f"{member} has not been told of the withdrawal of {first}"
        case "outdated_view":
            return f"{member} still takes {colleague} to believe {first}"
    author = history.claims[gap.about[0]].by
    if author == colleague:
        return f"{member} takes {colleague} to believe the opposite of {colleague}'s {first}"
    return f"{member} credits {colleague} with what {author} said: {first}"
