"""The computed figures that a member is handed for its task."""

from synergy.desk import Desk
from synergy.records import Answer, Assignment
from synergy.small.studied import asks_for_insights, nearest_findings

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
    found = [finding.text for finding in nearest_findings(assignment.topic, desk.history)]
    # The problem's own measure stands in for a question on which nothing else speaks.
    broadly = not (has_prose or assignment.briefing.planning)
    if broadly and not found and asks_for_insights(assignment.topic):
        found = [finding.text for finding in desk.history.study.findings if finding.direction]
    if not asked and (new := [text for text in found if text not in quoted] or found):
        return new[:_FINDINGS]
    surveyed = [
        [s.text for s in found] for found in await desk.survey(assignment.topic, broadly=broadly)
    ]
    contrasts = [groups for groups in surveyed if groups[1:]]
    overall = [groups[0] for groups in surveyed if not groups[1:]]
    fresh = [groups for groups in contrasts if groups[0] not in quoted] or contrasts
    # It would read a lone figure as high or low at random.
    return (asked or (fresh[0] if fresh else own or overall))[:_FEW]
