"""Funnels and cohorts, against counts made by hand from the same rows."""

from datetime import date, datetime, timedelta

import numpy as np
import pytest
from experiments import save

import synergy
from synergy.analysis.kit import explore
from synergy.api.analysis import opened
from synergy.errors import InputError

START, END = datetime(2025, 3, 5), datetime(2025, 5, 22, 12)
STEPS = ("land", "register", "upload", "pay")


def log(seed, users=900):
    """On tablets few upload. Some steps are repeated, and some are logged out of turn."""
    draw, rows = np.random.default_rng(seed), []
    for user in range(users):
        device, at = draw.choice(["tablet", "desktop"]), START + timedelta(days=draw.uniform(0, 78))
        done = [("land", at), *[("pay", at - timedelta(minutes=1))] * (user % 90 == 0)]
        done += [("land", at + timedelta(days=d)) for d in draw.exponential(9, draw.poisson(2))]
        done += [("faq", at + timedelta(hours=draw.uniform(0, 4)))] * (user % 4 == 0)
        for n, chance in enumerate([0.7, 0.2 if device == "tablet" else 0.6, 0.7], 1):
            if draw.random() > chance:
                break
            done += [(STEPS[n], at + timedelta(hours=n, minutes=m)) for m in range(1 + user % 2)]
        rows += (
            {
                "visitor_id": f"v{user}",
                "time": t.replace(microsecond=0),
                "action": a,
                "device": device,
            }
            for a, t in done
            if t < END
        )
    return [rows[n] for n in draw.permutation(len(rows))]


def by_visitor(rows):
    found = {}
    for row in sorted(rows, key=lambda row: row["time"]):
        found.setdefault(row["visitor_id"], []).append(row)
    return found.values()


def through(rows, steps):
    def has_done(own, count):
        actions = iter(row["action"] for row in own)
        return all(step in actions for step in steps[:count])

    return [sum(has_done(own, n + 1) for own in by_visitor(rows)) for n in range(len(steps))]


@pytest.mark.parametrize("seed", [0, 1])
def test_a_log_gives_its_funnel_and_cohorts(seed):
    rows = log(seed)
    found = synergy.analyze(file := save(rows), goal="Where do people drop off before they pay?")
    funnel, cohort = (next(f for f in found.findings if f.kind == k) for k in ("funnel", "cohort"))
    assert [(g.name, g.n) for g in funnel.groups] == list(
        zip(STEPS, through(rows, STEPS), strict=True)
    )
    assert found.memo.headline == "The steepest drop is from register to upload"
    gap = next(f for f in found.findings if f.by == "device")
    assert gap.measure == "conversion from register to upload" and gap.n == funnel.groups[1].n
    weeks = [{row["time"].isocalendar().week for row in own} for own in by_visitor(rows)]
    for age, group in enumerate(cohort.groups):
        due = [own for own in weeks if min(own) + age < END.isocalendar().week]
        back = sum(min(own) + age in own for own in due)
        assert (group.n, group.value) == (len(due), pytest.approx(back / len(due)))
    assert "](chart-2.svg)" in found.memo.text and not any(
        f.kind == "trend" and f.unit for f in found.findings
    )
    with opened(file, synergy.Settings.load()) as db:
        again = {f.id: db.select(f.query).rows for f in found.findings}
    assert list(again[funnel.id][0]) == through(rows, STEPS)
    assert again[gap.id][-1][-1] == pytest.approx(gap.standing.own.value)


def test_steps_can_be_given_and_events_at_random_make_no_funnel():
    rows, draw = log(2, 300), np.random.default_rng(0)
    with opened(save(rows), synergy.Settings.load()) as db:
        funnel, *_ = explore.funnel(db.tables[0], db, ["Land", "faq", "pay"])
        assert [g.n for g in funnel.groups] == through(rows, ["land", "faq", "pay"])
        with pytest.raises(InputError, match="no value 'quit'"):
            explore.funnel(db.tables[0], db, ["land", "quit"])
    for row in rows:
        row["visitor_id"] = f"v{draw.integers(40)}"
        row["action"] = draw.choice(STEPS, p=[0.85, 0.1, 0.04, 0.01])
    with (
        opened(save(rows), synergy.Settings.load()) as db,
        pytest.raises(InputError, match="No steps"),
    ):
        explore.funnel(db.tables[0], db)


def test_retention_from_a_start_and_an_end_leaves_out_what_is_not_over():
    draw, today, rows = np.random.default_rng(3), date(2025, 6, 18), []
    for number in range(3000):
        start = today - timedelta(days=int(draw.integers(0, 700)))
        end = start + timedelta(days=int(draw.exponential(300)) + 1)
        rows.append(
            {"account_id": number, "started": start, "cancelled_on": end if end <= today else ""}
        )
    found = synergy.analyze(save(rows), goal="How well do we keep our accounts?").findings
    first = found[0]
    assert first.kind == "cohort" and not any(f.kind == "trend" for f in found)
    assert first.n == sum(row["started"] < date(2025, 5, 1) for row in rows)
    truth = np.exp(-30.44 * np.arange(13) / 300)
    assert [group.value for group in first.groups] == pytest.approx(truth, abs=0.03)


@pytest.mark.parametrize(
    ("setback", "goal", "steps"),
    [
        ("cancel_plan", "Where do people drop off?", 4),
        ("chargeback", "What happens after people register?", 4),
        ("account_deleted", "Where do people drop off before they upload?", 3),
    ],
)
def test_a_funnel_ends_before_a_setback_or_where_the_goal_does(setback, goal, steps):
    rows = log(2, 500)
    paid = [row for row in rows if row["action"] == "pay"][::3]
    rows += [row | {"action": setback, "time": row["time"] + timedelta(hours=1)} for row in paid]
    funnel = next(f for f in synergy.analyze(save(rows), goal=goal).findings if f.kind == "funnel")
    assert tuple(group.name for group in funnel.groups) == STEPS[:steps]
