"""Segments, drivers and trends, on seeded noise and planted effects."""

from contextlib import contextmanager
from datetime import date, timedelta

import numpy as np
import pytest
import statsmodels.api as sm
from bs4 import BeautifulSoup
from experiments import save
from scipy import stats

import synergy
from synergy.analysis import playbook
from synergy.analysis.kit import explore
from synergy.analysis.kit.trends import best_fit
from synergy.api.analysis import opened
from synergy.records.findings import Design

START = date(2025, 1, 1)


def table_of(**columns):
    lists = [np.asarray(values).tolist() for values in columns.values()]
    return save([dict(zip(columns, row, strict=True)) for row in zip(*lists, strict=True)])


@contextmanager
def loaded(**columns):
    with opened(table_of(**columns), synergy.Settings.load()) as db:
        yield db.tables[0], db


def days(offsets):
    return [str(START + timedelta(days=int(n))) for n in offsets]


def standing(findings):
    return [f for f in findings if f.direction]


def assert_given_again(findings, db):
    for f in (f for f in findings if f.standing):
        levels = {row[0]: row[-1] for row in db.select(f.query).rows}
        assert [levels[True], levels[False]] == pytest.approx(
            [f.standing.own.value, f.standing.rest.value]
        )


@pytest.fixture
def members():
    """Paying monthly and being new go with cancelling. Cards only go with paying monthly."""
    draw, n = np.random.default_rng(0), 3000
    monthly, months = draw.random(n) < 0.5, draw.integers(1, 60, n)
    fee = draw.uniform(10, 40, n).round(2)
    gone = draw.random(n) < 0.05 + 0.25 * monthly + 0.2 * (months <= 15)
    return {
        "member_id": np.arange(n) + 1,
        "billing": np.where(monthly, "monthly", "yearly"),
        "invoices": np.where(monthly, "twelve", "one"),
        "pays_by": np.where(draw.random(n) < 0.25 + 0.5 * monthly, "card", "transfer"),
        "colour": draw.choice(["red", "green", "blue"], n),
        "months": months,
        "fee": fee,
        "paid_so_far": (months * fee).round(2),
        "exit_note": np.where(gone, draw.choice(["price", "moved"], n), "stays"),
        "cancelled": np.where(gone, "yes", "no"),
    }


def test_the_memo_finds_the_outcome_by_meaning_and_says_where_to_start(members):
    found = synergy.analyze(table_of(**members), goal="Why do people leave us?")
    own = [f for f in standing(found.findings) if f.measure == "cancelled"]
    assert list(found.findings[:2]) == own[:2]
    assert {f.by: f.standing.is_driver for f in own} == {
        "billing": True, "months": True, "pays_by": False
    }  # fmt: skip
    assert not [
        f for f in found.findings if f.by and {f.measure, f.by} < {"paid_so_far", "months", "fee"}
    ]
    assert "billing is monthly and months is" in found.memo.headline
    for part in (
        "The gaps by pays_by fade",
        "associations",
        "## What would change",
        "## Next steps",
    ):
        assert part in found.memo.text.replace("\\", "")
    assert len(found.memo.text.split()) < 400
    assert BeautifulSoup(found.report_html.read_text(), "html.parser").svg


def test_a_gap_with_the_others_held_fixed_is_what_a_regression_gives():
    draw, n = np.random.default_rng(1), 1500
    shop = draw.integers(0, 3, n)
    user = draw.integers(0, 300, n)
    coupon = draw.random(n) < 0.05 + 0.15 * shop + 0.5 * (user % 2)
    spent = (
        50 + 6 * coupon + 9 * shop + draw.normal(0, 8, 300)[user] + draw.normal(0, 5, n)
    ).round(2)
    columns = {"shop": np.array(list("abc"))[shop], "coupon": coupon, "spent": spent}
    terms = np.column_stack([coupon, np.ones(n), shop == 1, shop == 2])
    for ids, options in [
        ({}, {"cov_type": "HC1"}),
        ({"user_id": user}, {"cov_type": "cluster", "cov_kwds": {"groups": user}}),
    ]:
        with loaded(**ids, **columns) as (table, db):
            found = explore.drivers(table, "spent", db)
            assert_given_again(found, db)
        f = next(f for f in found if f.by == "coupon")
        fit = sm.OLS(spent, terms).fit(use_t=True, **options)
        assert f.standing.held.value == pytest.approx(fit.params[0])
        assert f.standing.held.interval == pytest.approx(fit.conf_int()[0], abs=0.01)
        if not ids:
            welch = stats.ttest_ind(spent[coupon], spent[~coupon], equal_var=False)
            assert f.interval == pytest.approx(tuple(welch.confidence_interval()))


def test_noise_seldom_stands_out_even_with_long_tails_and_repeated_users():
    draw, n, runs = np.random.default_rng(2), 300, 25
    user = draw.integers(0, 40 * runs, n * runs)
    user = user % 40 + 40 * np.repeat(np.arange(runs), n)
    columns = {
        "run": np.repeat(np.arange(runs), n) + 0.5,
        "user_id": user,
        # A user mostly keeps to one device, and has a level of their own.
        "device": np.where(draw.random(len(user)) < 0.9, user % 3, 3).astype(str).astype(object)
        + "x",
        "area": draw.choice(list("abcdefgh"), len(user)),
        "day": days(draw.integers(0, 300, len(user))),
        "spent": (draw.lognormal(0, 1, 40 * runs)[user] * draw.lognormal(2, 1, len(user))).round(2),
        "clicked": draw.random(len(user)) < draw.beta(1, 2, 40 * runs)[user],
    }
    with loaded(**columns) as (_, db):
        design = Design(metrics=("spent", "clicked"))
        studies = [playbook.study_within(db, design, f"run = {n + 0.5}") for n in range(runs)]
    assert sum(any(f.by != "user_id" for f in standing(s.findings)) for s in studies) <= 2


def test_on_noise_it_says_so_and_uneven_counts_are_for_those_who_ask():
    draw, n = np.random.default_rng(3), 800
    file = table_of(
        ticket_id=np.arange(n) + 1,
        handler=draw.choice(["Ada", "Ben", "Cy"], n, p=[0.6, 0.2, 0.2]),
        reopened=draw.random(n) < 0.2,
        day=days(draw.integers(0, 365, n)),
    )
    found = synergy.analyze(file, goal="Why are tickets reopened?")
    assert found.memo.headline == "Nothing stands out in reopened" and not standing(found.findings)
    (first,) = standing(synergy.analyze(file, goal="Is the workload shared fairly?").findings)
    assert (first.measure, first.by, first.group) == ("count", "handler", "Ada")


def test_durations_shares_of_a_label_and_two_numbers():
    draw, n = np.random.default_rng(4), 900
    team, pages, sent = (
        draw.choice(["law", "tax", "hr"], n),
        draw.integers(1, 99, n),
        draw.integers(0, 300, n),
    )
    took = draw.poisson(5 + pages / 10 + 6 * (team == "tax"))
    status = np.where(
        draw.random(n) < 0.1 + 0.3 * (team == "hr"), "refused", draw.choice(["a", "b"], n)
    )
    dates = {"sent_on": days(sent), "done_on": days(sent + took)}
    with loaded(team=team, pages=pages, status=status, **dates) as (_, db):
        found = playbook.study(db, Design(), "Why does a review take so long?").findings
        assert_given_again(found, db)
    said = [(f.kind, f.measure, f.by, f.group, f.direction) for f in standing(found)]
    assert set(said[:2]) == {
        ("segment", "days from sent_on to done_on", "team", "tax", "higher"),
        ("association", "days from sent_on to done_on", "pages", None, "rising"),
    }
    assert ("segment", "status=refused", "team", "hr", "higher") in said


def test_rates_are_weighted_currencies_stay_apart_and_an_order_counts_once():
    draw, n = np.random.default_rng(5), 400
    seen, channel = draw.integers(20, 3000, n), draw.choice(["mail", "ads"], n)
    hits = draw.binomial(seen, np.where(seen > 1500, 0.02, 0.1))
    with loaded(channel=channel, views=seen, clicks=hits, rate=(hits / seen).round(4)) as (
        table,
        db,
    ):
        assert explore.segments(table, "rate", db)[-1].value == pytest.approx(
            hits.sum() / seen.sum()
        )
    code = np.where(draw.random(n) < 0.2 + 0.6 * (channel == "ads"), "JPY", "EUR")
    price = (draw.normal(30, 5, n) * np.where(code == "JPY", 160, 1)).round(2)
    with loaded(channel=channel, currency=code, price=price) as (table, db):
        found = explore.drivers(table, "price", db)
    assert {f.measure for f in found} == {"price in JPY", "price in EUR"} and not standing(found)
    total = draw.uniform(5, 100, n).round(2)
    order = np.repeat(np.arange(n), 1 + (total // 20).astype(int))
    with loaded(
        order_id=order + 1, total=total[order], item=draw.choice(list("abc"), len(order))
    ) as (table, db):
        level = explore.segments(table, "total", db)[-1]
        assert db.select(level.query).rows[0][0] == pytest.approx(total.mean())
    assert (level.value, level.n) == (pytest.approx(total.mean()), n)


@pytest.mark.parametrize(
    ("chance", "direction", "changed"),
    [
        (lambda day: 0.1 + 0.15 * (day >= 273), "rising", ("2025-10",)),
        (lambda day: 0.4 - day / 2500, "falling", ()),
        (lambda day: 0.1 + 0.3 * (day >= 151) * (day < 212), "higher", ("2025-06", "2025-07")),
    ],
)
def test_a_trend_and_where_it_changes(chance, direction, changed):
    draw = np.random.default_rng(6)
    day = draw.integers(10, 560, 12_000)
    with loaded(day=days(day), failed=draw.random(len(day)) < chance(day)) as (table, db):
        f, _ = explore.trend(table, "failed", db)
        again = [row[-1] for row in db.select(f.query).rows]
        # The first and last months are cut short, and February is short.
        assert not standing(explore.trend(table, "count", db))
    assert (f.kind, f.by, f.direction, f.changed) == ("trend", "day", direction, changed)
    assert again == pytest.approx([group.value for group in f.groups])
    assert (f.groups[0].name, f.groups[-1].name) == ("2025-02", "2026-06")


def test_what_is_not_finished_makes_no_fall_in_how_long_it_takes():
    draw = np.random.default_rng(7)
    start = draw.integers(0, 364, 6000)
    end = start + draw.exponential(25, len(start)).astype(int)
    ended = np.where(end < 364, days(end), "")
    with loaded(opened=days(start), closed=ended) as (_, db):
        assert not standing(playbook.study(db, Design()).findings)


@pytest.mark.parametrize(("carried", "most"), [(0, 0.05), (0.5, 0.15)])
def test_a_series_that_only_wanders_seldom_has_a_trend(carried, most):
    draw, size, found = np.random.default_rng(8), 24, 0
    for _ in range(150):
        series = draw.normal(size=size + 10)
        for n in range(1, len(series)):
            series[n] += carried * series[n - 1]
        found += (
            best_fit(np.arange(size) * 1.0, series[10:], np.ones(size), np.zeros(size)).p < 0.05
        )
    assert found <= 150 * most


def test_a_newer_plan_is_not_taken_to_keep_people_longer():
    draw = np.random.default_rng(9)
    start = draw.integers(0, 700, 4000)
    end = start + 1 + draw.exponential(400, len(start)).astype(int)
    plan = np.where(draw.random(len(start)) < start / 700, "new", "old")
    dates = {"joined": days(start), "left_on": np.where(end < 700, days(end), "")}
    with loaded(plan=plan, **dates) as (table, db):
        f, *_ = explore.drivers(table, "has left_on", db)
    assert (f.by, f.standing.is_driver) == ("plan", False)


@pytest.mark.parametrize("is_dated", [True, False])
def test_having_had_less_time_is_no_driver_and_no_trend(is_dated):
    draw = np.random.default_rng(4)
    start = draw.integers(0, 600, 2500)
    end = start + 1 + draw.exponential(300, len(start)).astype(int)
    tier = np.where((start > 400) & (draw.random(len(start)) < 0.5), "plus", "classic")
    left = {"left_on": np.where(end < 600, days(end), "")} if is_dated else {"lapsed": end < 600}
    file = table_of(signup_date=days(start), tier=tier, **left)
    found = synergy.analyze(file, goal="Is churn getting worse?")
    assert found.memo.headline.startswith("Nothing stands out in")
    assert "The gaps by tier fade" in found.memo.text and "Start with" not in found.memo.text
    assert not any(f.kind == "trend" and "tier" not in f.measure for f in found.findings)
    assert ("less time" in found.memo.text) != is_dated


def test_a_jump_between_older_cohorts_is_still_a_trend():
    draw = np.random.default_rng(5)
    start = draw.integers(0, 365, 4000)
    upgraded = draw.random(len(start)) < np.where(start < 180, 0.4, 0.2)
    with loaded(signup_date=days(start), upgraded=upgraded) as (table, db):
        assert explore.trend(table, "upgraded", db)[0].direction == "falling"


def test_each_row_of_a_statement_is_a_measure_of_its_own():
    n, noise = np.arange(12), np.random.default_rng(6).integers(0, 30, 36)
    file = table_of(
        metric=np.repeat(["Sales", "Expenses", "Page views"], 12),
        month=[f"2025-{month + 1:02}-01" for month in n] * 3,
        figure=np.concatenate([900 - 30 * n, 300 + 90 * n, 7000 + 0 * n]) + noise,
    )
    found = synergy.analyze(file, goal="Are sales growing?")
    assert "sales fell" in found.memo.headline.lower()
    assert not any("figure" in f.measure for f in found.findings)


@pytest.mark.parametrize("name", ["orders_to_date", "odometer"])
def test_a_running_total_is_no_finding(name):
    orders = np.random.default_rng(7).integers(40, 60, 120)
    file = table_of(day=days(range(120)), orders=orders, **{name: 500 + orders.cumsum()})
    found = synergy.analyze(file, goal="Are orders growing?")
    assert not standing(found.findings) and f"{name} is left out" in found.memo.text


def test_a_balance_is_not_added_up_across_dates():
    balance = 1000 + 5 * np.arange(400) + np.random.default_rng(8).integers(0, 50, 400)
    with loaded(day=days(range(400)), balance=balance) as (table, db):
        f, *_ = explore.trend(table, "sum(balance)", db)
    assert f.direction == "rising" and max(g.value for g in f.groups) < balance.max()


def test_takings_fall_when_there_are_fewer_sales_of_the_same_size():
    draw = np.random.default_rng(10)
    day = np.concatenate([draw.integers(0, 546, 3000), draw.integers(0, 365, 2000)])
    amount = draw.gamma(3, 20, len(day)).round(2)
    found = synergy.analyze(table_of(day=days(day), revenue=amount), goal="Why did revenue fall?")
    first = found.findings[0]
    assert found.memo.headline == "Total revenue a month fell to a new level in 2026-01"
    assert first.groups[0].value == pytest.approx(amount[day < 31].sum())


def test_a_reason_that_only_some_leavers_give_is_no_driver(members):
    members["exit_note"][::2] = "stays"
    with loaded(**members) as (table, db):
        assert {f.by for f in standing(explore.drivers(table, "cancelled", db))} == {
            "billing", "months", "pays_by"
        }  # fmt: skip
