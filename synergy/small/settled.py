"""Turns that code words, as it has the answer and a small model could only spoil it."""

from synergy.desk import Desk
from synergy.journal.views import ClaimLog
from synergy.models.embedder import similarity
from synergy.records.turns import Assignment, Beliefs, Contribution
from synergy.small.options.case import Case, Line, worded, work_out
from synergy.small.reflection import views
from synergy.small.studied import NO_ANSWER, is_on_an_experiment, on_a_study, section_of
from synergy.text.sentences import paragraph, sentences

# Cosine similarity under MiniLM.
_SAME_QUESTION = 0.7
_ON_THE_MEASURE = 0.3
_NO_WARNING = "Nothing was found that rules an option out or corrects a figure."


async def by_code(assignment: Assignment, desk: Desk) -> Contribution | None:
    """None unless the run is about a table, or about a choice that its figures settle."""
    if assignment.kind not in ("task", "share"):
        return None
    case = await settling(desk)
    if assignment.kind == "share":
        is_settled = case or is_on_an_experiment(desk.history)
        said = paragraph(assignment.briefing.private) if is_settled else ""
    elif case:
        said = worded([*case.figures(), *case.warnings()], desk)
    else:
        return await on_a_study(assignment, desk)
    if not said:
        return None
    own = desk.check(said).claims[0].text if case else sentences(said)[0]
    beliefs = Beliefs(own=own, colleagues=views(assignment.briefing))
    return Contribution(response=said, beliefs=beliefs, completes=())


async def settling(desk: Desk) -> Case | None:
    case = await work_out(desk)
    return case if case.choice(list(desk.history.scenario.decision.options)) else None


def on_a_choice(question: str, option: str, case: Case, history: ClaimLog) -> list[Line]:
    """The answer to one of the brief's questions."""
    assert case.ranking
    section, asked = section_of(question, history), history.scenario.decision.question
    if similarity(question, asked) >= _SAME_QUESTION or section == "verdict":
        return [
            Line(f"We recommend {case.names[option]}.", case.figure_of(option).sources),
            *case.figures(),
        ]
    if similarity(question, case.ranking.goal.text) >= _ON_THE_MEASURE:
        return [case.figure_of(option)]
    if section in ("data", "change"):
        return case.warnings() or [Line(_NO_WARNING)]
    return case.figures() if section else [Line(NO_ANSWER)]
