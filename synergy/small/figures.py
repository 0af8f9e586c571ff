"""The computed figures that a member is handed for its task."""

from functools import partial

from synergy.desk import Desk
from synergy.records import Answer, Assignment
from synergy.small.studied import asks_for_insights, nearest_findings
from synergy.small.tables import reader

_FEW = 4
_FINDINGS = 3


async def computed(
    assignment: Assignment, looked_up: Answer | None, has_prose: bool, desk: Desk
) -> list[str]:
    """The answer to the task, groups that nobody has contrasted yet, and its own look-up."""
    asked, own = (
        [source.text for source in answer.sources] if answer and answer.route == "table" else []
        for answer in (desk.compute(assignment.topic), looked_up)
    )
    quoted = {claim.text for _, turn in desk.history.turns() for claim in turn.claims}
    findings, topic = desk.history.study.findings, assignment.topic
    found = nearest_findings(topic, desk.history)
    if not found and asks_for_insights(topic):
        found = [finding for finding in findings if finding.direction]
    if differing := [finding.text for finding in found if finding.direction or finding.check]:
        return [*asked[:_FEW], *differing[: max(_FINDINGS - len(asked), 0)]]
    # The problem's own measure stands in for a question on which nothing else speaks.
    is_studied = any(finding.direction for finding in findings)
    broadly = not (has_prose or is_studied or assignment.briefing.planning)
    compared = await desk.survey(topic, partial(reader.contrasts, topic, broadly))
    surveyed = [[source.text for source in groups] for groups in compared]
    contrasts = [groups for groups in surveyed if groups[1:]]
    overall = [groups[0] for groups in surveyed if not groups[1:]]
    fresh = [groups for groups in contrasts if groups[0] not in quoted] or contrasts
    # It would read a lone figure as high or low at random.
    return (asked or (fresh[0] if fresh else own or overall))[:_FEW]
