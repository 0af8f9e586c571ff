"""What the boss is told of the team's work, under the same budget as a member."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby

from synergy.citations.tags import with_tags
from synergy.desk import Desk
from synergy.journal import events as ev
from synergy.journal.views import ClaimLog, EventLog
from synergy.knowledge.ranking import EvidenceRanker
from synergy.records import Claim, Source
from synergy.team.boss import agenda
from synergy.team.briefer import Briefer
from synergy.text.sentences import sentences
from synergy.text.words import estimate_tokens, fit

_PAPERS = 12


def evidence(briefer: Briefer) -> tuple[list[Claim], list[Claim]]:
    """The sourced claims for the decision, private evidence first, and those that do not fit."""
    history, ranker = briefer.history, EvidenceRanker(briefer.history)
    private = {id for id, s in history.sources.items() if s.audience and s.kind != "note"}
    facts: dict[str, list[Claim]] = defaultdict(list)
    for claim in (claim for _, turn in history.turns() for claim in turn.claims):
        if claim.status == "supported" and not private.isdisjoint(claim.sources):
            facts[history.sources[claim.sources[0]].source].append(claim)
    ranked = sorted(facts.values(), key=lambda f: -ranker.score("\n".join(c.text for c in f)))
    brought = [claim for said in ranked for claim in said]
    topics = (briefer.scenario.decision.question, *ranker.options)
    others = [claim for topic in topics for claim in briefer.evidence_on(topic)]
    once: dict[tuple[str, tuple[str, ...]], Claim] = {}
    for claim in (claim for claim in (*brought, *others) if claim.id not in history.withdrawn):
        once.setdefault((claim.text, claim.sources), claim)
    kept, left_out, room = [], [], briefer.tokens * 45 // 100
    for claim in once.values():
        if (size := estimate_tokens(claim.text) + 1) <= room:
            kept.append(claim)
            room -= size
        elif claim in brought:
            left_out.append(claim)
    return kept, left_out


def papers(briefer: Briefer, desk: Desk, tokens: int, about: str = "") -> list[Source]:
    """The passages of the shared documents that are nearest to the problem. The boss may cite them.

    A few short notes fit whole, which is how it sees that one corrects another.
    """
    started = briefer.history.started
    query = " ".join([about, started.title, *started.questions[:1]])
    shared = (c for c in desk.collections if c.kind == "document" and not c.audience)
    found = [c.source(passage) for c in shared for passage in c.search(query, _PAPERS)]
    found = [source for source in found if source.id not in briefer.history.withdrawn]
    return desk.consult(found[: len(fit((source.text for source in found), tokens))])


def by_fact(claims: Sequence[Claim], history: ClaimLog) -> list[str]:
    """A line for each fact, since its later sentences may mean nothing alone."""
    facts = groupby(claims, lambda claim: [history.sources[id].source for id in claim.sources[:1]])
    return list(dict.fromkeys(" ".join(claim.text for claim in said) for _, said in facts))


def responses(stage: ev.Stage, briefer: Briefer) -> list[str]:
    history = briefer.history
    said = shared([_gist(turn, briefer) for _, turn in history.turns(stage)], briefer.tokens // 2)
    decided = history.find(ev.Decided, f"decided/{stage.cycle}")
    if history.verdict:
        said.append(f"The rules give the verdict: {history.verdict.name}.")
    elif decided and briefer.scenario.phase(stage.phase).decides:
        said.append(f"The decision is to {decided.choice}.")
    return said


def findings(cycle: int, briefer: Briefer, tokens: int) -> list[str]:
    """The cycle so far: summaries of closed phases, and the replies of the open one."""
    history, stages = briefer.history, briefer.stages(cycle)
    closed = {e.stage: _standing(e.summary.claims, history) for e in history.all(ev.PhaseClosed)}
    texts = []
    for stage in stages:
        gists = [_gist(turn, briefer) for _, turn in history.turns(stage)]
        texts += [with_tags(closed[stage], history.sources)] if stage in closed else gists
        texts += gists if stage in closed and len(stages) == 1 else []
    return shared([*texts, *undone(history)], tokens)


def undone(history: EventLog) -> list[str]:
    """Untold of them, the boss takes tasks that were only planned for done."""
    tasks = (sentences(auction.task)[:1] for auction in agenda.abandoned(history))
    return [f"No bidder did this task: {task}" for first in tasks for task in first]


def _gist(turn: ev.Contributed, briefer: Briefer) -> str:
    """What a reply added."""
    claims = _standing(turn.claims, briefer.history)
    claims = [claim for claim in claims if claim.id not in turn.repeats] or claims
    return briefer.gist(claims)


def _standing(claims: tuple[Claim, ...], history: ClaimLog) -> list[Claim]:
    return [claim for claim in claims if claim.id not in history.withdrawn]


def shared(texts: list[str], tokens: int) -> list[str]:
    """The texts cut to an even share each, by whole sentences. Of very many, an even sample."""
    texts = [text for text in dict.fromkeys(texts) if text]
    texts = texts[:: -max(-(-len(texts) * 30 // max(tokens, 30)), 1)][::-1]
    share = max(tokens // max(len(texts), 1) - 1, 20)
    return fit((" ".join(fit(sentences(text), share)) for text in texts), tokens)
