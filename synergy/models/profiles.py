"""What a model can do. It is a setting, chosen once for each model of a run and stored with it."""

from dataclasses import dataclass

from synergy.settings import ProfileName, Settings


@dataclass(frozen=True)
class Profile:
    """How much a model is given and asked for."""

    name: ProfileName
    calls_tools: bool
    copies_markup: bool
    """Shown a colleague's work in tags or as JSON, it gives that back as its own."""
    briefing_tokens: int
    reply_sentences: int
    passages: int
    graded_passages: int | None
    """How many of a search's passages it grades, when it is the grader. None is all."""
    translations: int
    """How many claims one question in a run may have put into logic."""
    batch: int
    """How many sentences one call translates."""
    parallel: int
    """How many such calls, or turns, run at once."""
    pasted_tokens: int
    """In a comparison, the room for documents in a baseline's prompt."""
    reasoning_tokens: int
    """In a comparison, the cap on a baseline's reasoning towards a short answer."""
    report_tokens: int
    """The same, towards a report."""
    section_tokens: int
    """The room for each question in that report."""


SMALL = Profile(
    name="small",
    calls_tools=False,
    copies_markup=True,
    briefing_tokens=1500,
    reply_sentences=4,
    passages=6,
    graded_passages=3,
    translations=3,
    batch=1,
    parallel=1,
    pasted_tokens=750,
    reasoning_tokens=400,
    report_tokens=700,
    section_tokens=120,
)
STRONG = Profile(
    name="strong",
    calls_tools=True,
    copies_markup=False,
    briefing_tokens=4000,
    reply_sentences=8,
    passages=8,
    graded_passages=None,
    translations=8,
    batch=8,
    parallel=4,
    pasted_tokens=4000,
    reasoning_tokens=3000,
    report_tokens=3000,
    section_tokens=400,
)
PROFILES = {profile.name: profile for profile in (SMALL, STRONG)}


def usual(model: str) -> ProfileName:
    return "small" if model.partition(":")[0].lower() == "local" else "strong"


def chosen(model: str, settings: Settings) -> ProfileName:
    return settings.profile or usual(model)
