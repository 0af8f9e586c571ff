"""A small model's turn on an experiment. Code words it all, as the model would turn the verdict."""

from synergy.desk import Desk
from synergy.journal.studies import Section
from synergy.journal.views import ClaimLog
from synergy.models.embedder import similarity
from synergy.records import Answer, Claim
from synergy.records.findings import Finding
from synergy.records.turns import Assignment, Beliefs, Contribution
from synergy.report import run_memo, study_memo
from synergy.small.evidence import choose
from synergy.small.reflection import views
from synergy.text.sentences import paragraph, sentences
from synergy.text.words import spaced

# Cosine similarity under MiniLM.
_ASKS_FOR = 0.4
_BEARS_ON = 0.45
_MEANINGS: dict[Section, tuple[str, ...]] = {
    "verdict": (
        "Should we ship the change?",
        "Which version should we go with?",
        "Did the experiment work?",
        "What do you recommend?",
    ),
    "certainty": (
        "Is the result statistically significant, or due to chance?",
        "How sure are we of the effect?",
        "Is the effect real, or just random variation?",
        "How large is the difference between the groups?",
    ),
    "data": (
        "Are there problems with the data?",
        "Can we trust the test and its numbers?",
        "Should anything concern or worry us?",
    ),
    "change": ("What would change the decision?", "What are the risks if we are wrong?"),
    "steps": (
        "What are the next steps?",
        "What should we prioritise?",
        "Which experiment should we run after this one?",
    ),
}
NO_ANSWER = "The findings do not answer this."


def is_on_an_experiment(history: ClaimLog) -> bool:
    return history.study.is_the_subject


def section_of(question: str, history: ClaimLog) -> Section | None:
    """The part of the memo that the question asks for. One like the title asks for the verdict."""
    meanings = dict(_MEANINGS)
    meanings["verdict"] += tuple(_own_terms(question, history))
    near = {s: max(similarity(question, text) for text in said) for s, said in meanings.items()}
    best = max(near, key=near.__getitem__)
    return best if near[best] >= _ASKS_FOR else None


def asks_for_insights(question: str) -> bool:
    return similarity(question, "What are the main findings and insights?") >= _ASKS_FOR


def _own_terms(question: str, history: ClaimLog) -> list[str]:
    arms = (f.groups[1].name for f in study_memo.comparisons(history.study)[:1])
    title, asked = history.started.title, history.scenario.decision.question
    whole = (title if title.endswith("?") else f"What should we decide about {title}?", asked)
    return [
        *(t for t in whole if similarity(question, t) >= 0.6),
        *(f"Should we adopt {spaced(a)}?" for a in arms),
    ]


def nearest_findings(topic: str, history: ClaimLog) -> list[Finding]:
    found = [f for f in history.study.findings if f.kind != "quality" or f.check == "reversal"]

    def nearness(f: Finding) -> float:
        names = [f"{f.label} by {f.by}", f.label, f.by] if f.by else [f.label]
        return max(similarity(topic, spaced(name)) for name in names)

    near = [f for f in found if nearness(f) >= _BEARS_ON]
    asked = [f for f in near if f.by and f.measure == history.study.outcome]
    return sorted(asked or near, key=lambda f: not f.direction)


async def on_a_study(assignment: Assignment, desk: Desk) -> Contribution | None:
    """None if the run has no experiment."""
    if not is_on_an_experiment(history := desk.history):
        return None
    memo, topic = run_memo.frame(history), assignment.topic
    points = _points(topic, history)
    desk.vouch(sentence for claim in points if claim.sources for sentence in sentences(claim.text))
    said = [_tagged(claim, history) for claim in points]
    if not said:
        passages = [p for p in (await desk.search(topic)).passages if p.kind != "note"]
        said = choose(topic, "", passages, desk) if passages else [NO_ANSWER]
    steps = [sentences(claim.text)[0] for point in memo.steps for claim in point]
    return Contribution(
        response=paragraph(said),
        beliefs=Beliefs(own=sentences(said[0])[0], colleagues=views(assignment.briefing)),
        future_work=tuple(steps[(assignment.turn - 1) % len(steps) :][:1]) if steps else (),
        completes=(),
    )


def _points(topic: str, history: ClaimLog) -> list[Claim]:
    memo, section = run_memo.frame(history), section_of(topic, history)
    lists = {"data": memo.caveats, "change": memo.would_change, "steps": memo.steps}
    if section in lists:
        return [claim for point in lists[section] for claim in point]
    if section == "verdict":
        return [
            *study_memo.answer(section, history.study, memo),
            *(c for p in memo.notices[:1] for c in p),
            *memo.lead * (not history.study.is_asked_for),
        ]
    if section and history.study.design:
        return study_memo.answer(section, history.study, memo)
    return list(map(study_memo.said, nearest_findings(topic, history)[:3]))


def _tagged(claim: Claim, history: ClaimLog) -> str:
    """Each of its sentences with the ids of its findings, as any member would cite them."""
    tags = ", ".join(history.sources[id].label for id in claim.sources)
    return " ".join(
        f"{sentence[:-1]} [{tags}]." if tags else sentence for sentence in sentences(claim.text)
    )


_FEW = 4
_FINDINGS = 3


async def computed(assignment: Assignment, looked_up: Answer | None, desk: Desk) -> list[str]:
    """The answer to the task and the findings on it, or else its own look-up."""
    if looked_up and similarity(looked_up.question, assignment.topic) < _BEARS_ON:
        looked_up = None  # It asks the table what the table can answer, whatever the task.
    asked, own = (
        [source.text for source in answer.sources] if answer and answer.route == "table" else []
        for answer in (await desk.compute(assignment.topic, only_if_plain=True), looked_up)
    )
    found = nearest_findings(assignment.topic, desk.history)
    if not found and asks_for_insights(assignment.topic):
        found = [finding for finding in desk.history.study.findings if finding.direction]
    differing = [finding.text for finding in found if finding.direction or finding.check]
    return [*asked[:_FEW], *differing[: max(_FINDINGS - len(asked), 0)]] or own[:_FEW]
