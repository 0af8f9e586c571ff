"""Seeded cases, written as the folders that a user could write by hand."""

import random
from pathlib import Path

import yaml

from synergy.comparison.cases import choices, drafts, experiments
from synergy.comparison.cases.drafts import KINDS, Draft, words
from synergy.comparison.cases.folders import BRIEF, TRUTH, Truth
from synergy.files import write_text

_IN_TWO_FORMS = (drafts.STALE, drafts.POLICY, drafts.PRIVATE)


def write_case(place: int, seed: int, into: Path) -> Path:
    """The kinds come in turn. A case depends on its place and the seed alone."""
    rng, kind = random.Random(f"cases/{seed}/{place}"), KINDS[place % len(KINDS)]
    draft = Draft(kind, rng, rng.choice(words()["domains"]))
    form = choices if kind in _IN_TWO_FORMS and rng.random() < 0.5 else experiments
    brief, decision = form.write(draft)
    marks = {"figure": draft.figures, "trap": draft.trap, "false_statements": draft.false}
    truth = Truth.model_validate({"kind": kind, "private": draft.private} | decision | marks)
    fields = {"version": truth.version} | truth.model_dump(mode="json", exclude_defaults=True)
    written = yaml.safe_dump(fields, sort_keys=False, allow_unicode=True, width=100)
    folder = into / f"case-{place + 1:04}"
    for name, text in (draft.files | {BRIEF: brief, TRUTH: written}).items():
        write_text(folder / name, text)
    return folder
