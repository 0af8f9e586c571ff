"""The scenarios that Synergy is measured on."""

import json
from collections.abc import Sequence
from pathlib import Path

from cast import BOSS, GOAL, MEMBERS, PROBLEM, QUESTIONS, Role
from report import TEAM_RULE, TEXT
from writer import Writer

_PARAGRAPHS, _SENTENCES = 6, 4
_NOTES_SEED = 1000


def write_routed(folder: Path, turns: int, *, with_report: bool = True) -> Path:
    """With no agenda, the boss routes every turn, as the peers' managers do."""
    return _write(folder, MEMBERS, turns, {"follow_ups": turns - 1}, with_report)


def write_questions(folder: Path, count: int, *, parallel: bool) -> Path:
    """As many members as questions, since every member is heard before a run ends."""
    phase: dict[str, object] = {"questions": QUESTIONS[:count]}
    return _write(folder, MEMBERS[:count], count, phase | ({"parallel": True} if parallel else {}))


def _write(
    folder: Path,
    members: Sequence[Role],
    turns: int,
    phase: dict[str, object],
    with_report: bool = True,
) -> Path:
    writer = Writer(_NOTES_SEED)
    roles = {role.name.lower(): role._asdict() for role in (BOSS, *members)}
    for member in members:
        key = member.name.lower()
        paragraphs = (
            " ".join(writer.sentence() for _ in range(_SENTENCES)) for _ in range(_PARAGRAPHS)
        )
        (folder / f"{key}.md").write_text("\n\n".join(paragraphs))
        roles[key]["notes"] = f"{key}.md"
    (folder / "report.md").write_text(TEXT)
    scenario = {
        "name": "peers",
        "boss": BOSS.name.lower(),
        "problem": PROBLEM,
        **({"documents": "report.md", "rules": [TEAM_RULE]} if with_report else {}),
        "roles": roles,
        "phases": [{"name": "work", "goal": GOAL, **phase}],
        "limits": {"turns": turns},
    }
    path = folder / "scenario.yaml"
    path.write_text(json.dumps(scenario))  # JSON is YAML.
    return path
