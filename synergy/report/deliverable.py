"""What a run has made: its files, and how the report shows it beside its checked claims."""

import json
import re
from collections import Counter
from collections.abc import Iterator

from pydantic import JsonValue

from synergy.journal import events as ev
from synergy.journal.history import History
from synergy.journal.outputs import Made, as_text, outputs, reviews
from synergy.report.markup import SafeMarkdown, escape, with_layout
from synergy.report.memo import Draft, Point, Question, line
from synergy.text.words import spaced

_DOUBTS = 12


def made(history: History) -> dict[str, Made]:
    """A run that ends in a decision has outputs only for the phases that ask for one."""
    scenario = history.scenario
    return {
        name: own
        for name, own in (outputs(history) if scenario.phases else {}).items()
        if not scenario.decides or scenario.makes(scenario.phase(name))
    }


def final(history: History) -> Made | None:
    """That of the last phase that ran. There is none until all are closed."""
    is_whole = len(history.all(ev.PhaseClosed)) >= len(history.started.stages)
    return next(reversed(made(history).values()), None) if is_whole else None


def files(history: History) -> dict[str, str]:
    """By their paths in the run's folder, in the order of the phases."""
    found: dict[str, str] = {}
    named = {p.name: p.output.file for p in history.scenario.phases if p.output and p.output.file}
    for name, own in made(history).items():
        is_typed, stem = history.scenario.phase(name).shape, re.sub(r"[^\w-]+", "-", name)[:80]
        usual = f"{stem}.{'json' if is_typed else 'md'}"
        if usual.lower() in (
            file.lower().removeprefix("output/") for file in (*found, *named.values())
        ):
            usual = f"{len(found) + 1}-{usual}"
        text = (
            json.dumps(own.value, indent=2, ensure_ascii=False) if is_typed else as_text(own.value)
        )
        found[f"output/{named.get(name, usual)}"] = text + "\n" * (not text.endswith("\n"))
    return found


def add_to(memo: Draft, history: History) -> None:
    if not (own := final(history)):
        return
    is_text = isinstance(own.value, str)
    memo.output = (
        with_layout(as_text(own.value)) if is_text else SafeMarkdown("\n".join(_listed(own.value)))
    )
    memo.notices += _unapproved(history)
    claims = [history.claims[claim.id] for claim in own.claims]
    if claims:
        doubted = [claim for claim in claims if claim.fails or claim.id in history.withdrawn]
        kinds = Counter(claim.status != "assumed" for claim in claims if claim not in doubted)
        tally = (
            f"Statements that sources support: {kinds[True]}. Judgements or plans: {kinds[False]}. "
            f"Not backed: {len(doubted)}."
        )
        points = [[claim, *[line(claim.reason)] * bool(claim.reason)] for claim in doubted]
        memo.sections.append(Question("The check", [line(tally)], points[:_DOUBTS]))


def _unapproved(history: History) -> Iterator[Point]:
    for stage in history.started.stages:
        for review in reviews(stage, history)[-1:]:
            if not review.approved:
                yield [line(f"{review.by} did not approve {stage.phase}: {review.feedback}")]


def _listed(value: JsonValue, indent: str = "") -> Iterator[str]:
    items = (
        value.items()
        if isinstance(value, dict)
        else enumerate(value if isinstance(value, list) else [value], 1)
    )
    for key, item in items:
        lead = (
            f"{indent}- **{escape(spaced(key))}:**" if isinstance(key, str) else f"{indent}{key}."
        )
        if isinstance(item, dict | list):
            yield lead
            yield from _listed(
                item, indent + " " * (2 if isinstance(key, str) else len(f"{key}. "))
            )
        else:
            yield f"{lead} {escape(as_text(item))}"
