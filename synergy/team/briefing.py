"""What a member is told: chosen by relevance under a token budget, never the transcript."""

from collections.abc import Sequence

from synergy.desk import Desk
from synergy.journal import events as ev
from synergy.knowledge.beliefs import rules, state
from synergy.knowledge.ranking import held_by
from synergy.models import embedder
from synergy.prompts import quoted
from synergy.records import Claim, Source, content_id
from synergy.records.turns import Briefing, Colleague, Gap
from synergy.team.briefer import Briefer
from synergy.text.sentences import quote_key, sentences
from synergy.text.words import estimate_tokens, fit

_FACTS = 5
_RECALLED = 16
_COLLEAGUES = 4
# Cosine similarity under MiniLM.
_RELEVANT = 0.25


def brief(assigned: ev.Assigned, briefer: Briefer, desk: Desk) -> Briefing:
    """The journal records what it holds, as the member has now heard that."""
    history, scenario, tokens = briefer.history, briefer.scenario, briefer.tokens
    member, topic = assigned.member, assigned.topic
    phase, problem = scenario.phase(assigned.stage.phase), briefer.rest_of_problem()
    context = briefer.instructed(briefer.context(), member)
    options = _options(assigned, briefer)
    near = desk.facts([topic, *options])
    facts = fit([fact for fact in near if near[fact] >= _RELEVANT][:_FACTS], tokens // 6)
    private = _private(assigned, briefer)
    settled = _settled(assigned, briefer)
    disputed = [history.claims[id] for id in assigned.about if assigned.kind == "dispute"]
    recalled = _recalled(assigned, briefer, [*facts, *(claim.text for claim in disputed)])

    minds = "beliefs" not in scenario.without
    ids = [claim.id for claim in recalled]
    gaps = rules.gaps(history, briefer.knowledge.sandbox, [member], claims=ids) if minds else []
    heard = _heard(recalled, gaps, briefer)
    colleagues = _colleagues(member, heard, gaps, briefer) if minds else []
    own = state.latest(history).get(member) if minds else None
    outdated = [gap.about[0] for gap in gaps if gap.kind == "outdated"]
    withdrawn = _within(briefer.withdrawn(outdated), tokens // 20)

    decision = history.last(ev.Decided)
    lines = [f"The decision is to {decision.choice}."] if decision else []
    briefing = Briefing(
        context=context,
        problem=problem and briefer.instructed(problem, member),
        planning=phase.planning and assigned.kind == "task",
        facts=tuple(facts),
        private=tuple(fit(map(_as_shown, private), tokens // 4)),
        tests=tuple(briefer.tests()) if phase.with_hypotheses and assigned.kind == "task" else (),
        settled=(*lines, *(claim.text for claim in settled)),
        heard=tuple(claim for claim in heard if all(claim != c.stance for c in colleagues)),
        withdrawn=tuple(claim.text for claim in withdrawn),
        stance="".join(fit([own.stance.text], tokens // 40)) if own else "",
        actions=tuple(fit(state.actions(member, history)[::-1], tokens // 50)) if minds else (),
        colleagues=tuple(colleagues),
        disputed=tuple(disputed),
        findings=tuple(briefer.findings()),
        options=options,
        evidence_tokens=0,
    )
    told = [*heard, *settled, *disputed, *(c.stance for c in colleagues if c.stance)]
    briefed = ev.Briefed(
        turn=assigned.turn,
        member=member,
        claims=tuple(dict.fromkeys(claim.id for claim in told)),
        private=tuple(source.id for source in private[: len(briefing.private)]),
        withdrawn=tuple(outdated),
        intentions={c.name: c.intends for c in colleagues if c.intends},
    )
    history.record(briefed, f"briefed/{assigned.turn}/{content_id(briefed)}")
    used = [context, *briefing.private, *briefing.withdrawn, briefing.stance, *briefing.actions]
    used += [*(claim.text for claim in told), *(c.intends + c.misread for c in colleagues)]
    left = max(tokens - sum(map(estimate_tokens, used)), 0)
    return briefing.model_copy(update={"evidence_tokens": left})


def _options(assigned: ev.Assigned, briefer: Briefer) -> tuple[str, ...]:
    history, decision = briefer.history, briefer.scenario.decision
    decides = briefer.scenario.phase(assigned.stage.phase).decides and assigned.kind != "dispute"
    is_asked = assigned.question == decision.question and not history.started.is_member
    is_due = not history.find(ev.Decided, f"decided/{assigned.stage.cycle}")
    return tuple(decision.options) if is_due and (decides or is_asked) else ()


def _private(assigned: ev.Assigned, briefer: Briefer) -> list[Source]:
    """What the others have not seen. Only a member with beliefs about them can tell that."""
    history, shared = briefer.history, briefer.history.awareness.disclosed
    if assigned.kind == "share":
        return [history.sources[id] for id in assigned.about]
    if "beliefs" in briefer.scenario.without:
        return []
    found = briefer.private(held_by(assigned.member, history), assigned.topic)
    return [source for source in found if source.id not in shared]


def _as_shown(source: Source) -> str:
    return source.text if source.kind == "fact" else quoted(source.text)


def _settled(assigned: ev.Assigned, briefer: Briefer) -> list[Claim]:
    """The closest of what the boss has summed up."""
    history, closed = briefer.history, briefer.summaries(assigned)
    said = {c.text: c for e in closed for c in e.summary.claims if c.id not in history.withdrawn}
    nearest = embedder.nearest(assigned.topic, list(said))
    return _within([said[text] for text in nearest], briefer.tokens // 12)


def _recalled(assigned: ev.Assigned, briefer: Briefer, shown: Sequence[str]) -> list[Claim]:
    history, topic = briefer.history, assigned.topic
    # What only quotes the problem is no news.
    known = {quote_key(s) for source in history.known_to("") for s in sentences(source.text)}
    known.update(map(quote_key, shown))
    gone = state.replaced(history)
    found = briefer.knowledge.recall.on(topic, assigned.member, briefer.recall_from)
    return [c for c in found if c.id not in gone and quote_key(c.text) not in known][:_RECALLED]


def _heard(recalled: Sequence[Claim], gaps: Sequence[Gap], briefer: Briefer) -> list[Claim]:
    """The closest, since a model remembers nothing, and then what the member has not yet heard."""
    unheard = {gap.about[0] for gap in gaps if gap.kind == "unheard"}
    most = briefer.most_heard
    rest = sorted(recalled[most // 2 :], key=lambda claim: claim.id not in unheard)
    return _within([*recalled[: most // 2], *rest][:most], briefer.tokens // 12)


def _colleagues(
    member: str, heard: Sequence[Claim], gaps: Sequence[Gap], briefer: Briefer
) -> list[Colleague]:
    """A few, however large the team: the misread, the quoted, then the last to speak."""
    history, latest = briefer.history, state.latest(briefer.history)
    views = state.views(member, history)
    misread = {g.colleague: views[g.colleague][1].text for g in gaps if g.kind.endswith("_view")}
    known = (role for role in briefer.scenario.members if role.focus or role.name in latest)
    team = {role.name: role for role in known if role.name != member}
    names = dict.fromkeys([*misread, *(claim.by for claim in heard), *latest, *team])
    found, each = [], briefer.tokens // 32
    for role in [team[name] for name in names if name in team][:_COLLEAGUES]:
        last = latest.get(role.name)
        said = "".join(fit([last.stance.text], each)) if last else ""
        found.append(
            Colleague(
                name=role.name,
                title=role.title,
                focus="".join(fit([role.focus], each)),
                stance=last.stance.model_copy(update={"text": said}) if last else None,
                intends=" ".join(fit(last.contribution.future_work, each // 2)) if last else "",
                misread="".join(fit([misread.get(role.name, "")], each // 2)),
            )
        )
    return found


def _within(claims: Sequence[Claim], tokens: int) -> list[Claim]:
    """Those that fit whole, so that one long claim does not shut out the rest."""
    kept = []
    for claim in claims:
        if (size := estimate_tokens(claim.text) + 3) <= tokens:
            kept.append(claim)
            tokens -= size
    return kept
