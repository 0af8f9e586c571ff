import json
import re
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from bs4 import BeautifulSoup
from experiments import exact, flag, normal, save, trial

import synergy
from synergy.analysis import playbook
from synergy.analysis.design import merged
from synergy.api.analysis import opened
from synergy.decisions.verdicts import derive
from synergy.files import bundled
from synergy.records.findings import Design

WIN, FLAT = {"old": 0.1, "new": 0.15}, {"old": 0.1, "new": 0.1}


def analyze(rows, **design):
    file = rows if isinstance(rows, Path) else save(rows)
    found = synergy.analyze(file, **{"by": "arm", "control": "old"} | design)
    with opened(file, synergy.Settings.load()) as db:
        tables = {finding.id: db.select(finding.query) for finding in found.findings}
    for finding in (f for f in found.findings if f.kind == "comparison" or f.view_of):
        # Its query gives it again.
        row = next(row for row in tables[finding.id].rows if str(row[0]) == finding.group)
        assert row[-1] == pytest.approx(finding.value, abs=1e-9)
    return found


def checked(found, check):
    return [f for f in found.findings if f.check == check and f.severity != "ok"]


def test_a_clear_win_ships_with_its_proof_and_a_report(cli):
    file = save(exact({"old": (400, 4000), "new": (520, 4000)}))
    done = cli("analyze", file, "--by", "Arm", "--control", "OLD", "--json")
    found = json.loads(done.stdout)
    first = found["findings"][0]
    assert (found["verdict"], found["arm"]) == ("ship", "new")
    assert [first[key] for key in ("id", "kind", "measure", "by", "group", "direction", "n")] == [
        *("F1", "comparison", "bought", "arm", "new", "higher", 8000)
    ]
    assert [first["value"], *first["interval"]] == pytest.approx([0.03, 0.016, 0.044], abs=1e-4)
    assert "bought rose from 10.0% to 13.0%" in first["text"]
    proof = [step["text"] for step in found["proof"]]
    assert (proof[0], proof[-1]) == (first["text"], "So the verdict is: ship.")
    assert "An arm gains if it is better on a primary measure." in proof
    report = Path(found["report"])
    assert first["query"] in report.read_text() and report.with_name("chart-1.svg").exists()
    page = BeautifulSoup(Path(found["report_html"]).read_text(), "html.parser")
    assert page.h1.text == "Ship new: new raises bought" and "13.0%" in page.svg.text
    assert all(page.find(id=link["href"][1:]) for link in page.find_all("a")) and not page.script
    assert "Ship new" in cli("analyze", file, "--control", "old").stdout


@pytest.mark.parametrize(
    ("new", "n", "design", "verdict"),
    [
        (0.07, 4000, {}, "keep control"),
        (0.07, 4000, {"lower_is_better": "bought"}, "ship"),
        (0.13, 4000, {"lower_is_better": "bought"}, "keep control"),
        (0.101, 4000, {}, "keep testing"),
        (0.101, 4000, {"min_gain": "2pt"}, "keep control"),
        (0.099, 4000, {"margin": "2pt"}, "ship"),
        (0.099, 4000, {"margin": "5%"}, "keep testing"),
        (0.06, 4000, {"margin": "0.01"}, "keep control"),
        (0.3, 30, {}, "keep testing"),
    ],
)
def test_verdicts(new, n, design, verdict):
    found = analyze(exact({"old": (n // 10, n), "new": (round(new * n), n)}), **design)
    assert found.verdict == verdict and "What would change the decision" in found.memo.text
    assert bool(checked(found, "few events")) == (n == 30)


@pytest.mark.parametrize(
    ("refunds", "margin", "verdict"),
    [(200, "", "ship"), (300, "", "keep control"), (230, "", "keep testing"), (300, "5pt", "ship")],
)
def test_a_guardrail_can_hold_back_a_win(refunds, margin, verdict):
    rows = exact({"old": (400, 4000), "new": (600, 4000)})
    for n, row in enumerate(rows):
        row["refund"] = "Yes" if n % 4000 < (200 if row["arm"] == "old" else refunds) else "No"
    design = {"guardrails": "refund", "lower_is_better": "refund", "margin": margin}
    found = analyze(rows, **design)
    sized = next(f.measure for f in found.findings if f.check == "power")
    assert (found.verdict, sized) == (verdict, "refund" if verdict == "keep testing" else "bought")
    assert ("harms something" in found.memo.text) == (verdict == "ship")


def test_the_best_of_several_arms_ships_and_the_p_values_are_corrected():
    counts = {"old": 400, "b": 455, "c": 600, "d": 520}
    found = analyze(exact({arm: (hits, 4000) for arm, hits in counts.items()}))
    near = next(f for f in found.findings if f.group == "b")
    assert (found.verdict, found.arm) == ("ship", "c") and near.direction == "higher"
    counts |= {"c": 400, "d": 410}
    found = analyze(exact({arm: (hits, 4000) for arm, hits in counts.items()}))
    near = next(f for f in found.findings if f.group == "b")
    assert found.verdict == "keep testing" and near.p < 0.05 < near.p_adjusted == 3 * near.p


def test_tests_with_no_effect_ship_no_more_often_than_they_should(tmp_path):
    draw, shipped, runs = np.random.default_rng(7), 0, 120
    rows = [
        {"run": run, "arm": arm, "bought": int(draw.random() < 0.3), "spent": draw.exponential()}
        for run in range(runs)
        for arm in ("old", "b", "c") * 100
    ]
    with opened(save(rows), synergy.Settings.load()) as db:
        for run in range(runs):
            design = Design(by="arm", control="old", metrics=("bought", "spent"))
            found = playbook.study_within(db, design, f"run = {run}").findings
            gains = any(f.kind == "comparison" and f.direction == "higher" for f in found)
            shipped += (gains or run < 5) and derive(found).name == "ship"
    assert shipped / runs <= 0.05


def test_the_split_is_checked_against_the_plan():
    rows = trial(WIN, n={"old": 9000, "new": 1000})
    found = analyze(rows)
    assert found.verdict == "fix the test" and "--split" in found.findings[0].text
    assert {analyze(rows, split=s).verdict for s in ("90/10", "new=10%, old=90%")} == {"ship"}
    slightly = analyze(trial(WIN, n={"old": 4000, "new": 4220}))
    assert slightly.verdict == "ship" and "If all 220 extra" in checked(slightly, "split")[0].text


def test_duplicates_and_units_in_two_arms_are_left_out():
    rows = trial(WIN)
    clean = analyze(rows).findings[0]
    doubled = analyze(rows + rows[-900:])
    assert doubled.findings[0].interval == clean.interval and doubled.verdict == "ship"
    assert checked(doubled, "duplicates")[0].value == 900
    for count, verdict in ((20, "ship"), (400, "fix the test")):
        found = analyze(rows + [row | {"arm": "new"} for row in rows[:count]])
        assert (checked(found, "overlap")[0].value, found.verdict) == (count, verdict)
        assert next(f.n for f in found.findings if f.kind == "comparison") == 8000 - count


def test_several_rows_for_one_unit_count_once():
    units = exact({"old": (20, 100), "new": (28, 100)})
    visits = [{"who": f"u{u['user_id']}", "arm": u["arm"], "bought": u["bought"]} for u in units]
    found = analyze(visits * 20 + [visits[0] | {"bought": 0}] * 20)
    assert found.design.unit == "who" and found.findings[0].n == 200
    rows = [v | {"day": f"2026-03-{day:02}"} for v in visits for day in range(1, 21)]
    found = analyze(rows)
    assert found.verdict == "keep testing" and checked(found, "repeats")
    assert found.findings[0].p == pytest.approx(0.187, abs=0.005)
    assert analyze(rows, metrics="sum(bought)").findings[0].value == pytest.approx(1.6)


def test_blanks_are_left_out_and_break_the_test_if_the_arms_differ_in_them():
    rows = trial(WIN)
    even = analyze([row | {"bought": "N/A"} if row["user_id"] % 10 == 0 else row for row in rows])
    assert (even.verdict, checked(even, "blanks")[0].value) == ("ship", 800)
    lost = [r | {"bought": ""} if r["user_id"] > 7000 and not r["bought"] else r for r in rows]
    assert analyze(lost).verdict == "fix the test"


def test_outliers_are_named_and_hold_the_verdict_if_they_change_it():
    rows = trial(FLAT, n=1500, spent=normal(old=50, new=50))
    for row in rows[-12:]:
        row["spent"] = 5000
    found = analyze(rows, metrics="spent")
    assert found.findings[0].direction == "higher" and found.verdict == "keep testing"
    assert "which changes the answer" in checked(found, "outliers")[0].text
    assert analyze(rows, metrics="median(spent)").findings[0].direction is None
    rows = trial(FLAT, n=1500, spent=normal(old=50, new=55))
    rows[-1]["spent"] = 400
    found = analyze(rows, metrics="spent")
    assert found.verdict == "ship" and "400 (user_id 3000)" in checked(found, "outliers")[0].text


def test_a_result_that_reverses_within_groups_is_not_shipped():
    cells = {("old", "web"): (300, 1000), ("old", "app"): (300, 3000)}
    cells |= {("new", "web"): (780, 3000), ("new", "app"): (70, 1000)}
    rows = [r for (a, d), counts in cells.items() for r in exact({a: counts}, device=d)]
    rows = [row | {"user_id": n} for n, row in enumerate(rows)]
    found = analyze(rows)
    assert found.verdict == "fix the test" and "2 of 2 groups" in found.findings[0].text
    assert found.findings[0].value == pytest.approx(-0.035)
    seen = analyze(rows, control="")
    assert seen.verdict is None and checked(seen, "reversal")[0].by == "device"
    assert "reverses within groups of device" in analyze(rows, by="", control="").memo.text


def test_a_step_on_the_way_to_the_outcome_is_no_reversal():
    def bought(draw, row):
        return int(draw.random() < 0.1 + 0.4 * row["clicked"])

    rows = trial(FLAT, clicked=flag(old=0.2, new=0.5), paid=bought)
    assert analyze(rows, metrics="paid").verdict == "ship"


def test_cuped_finds_what_the_noise_hides():
    def after(draw, row):
        return round(row["before"] + (row["arm"] == "new") * 0.5 + draw.normal(0, 2), 2)

    rows = trial(FLAT, n=800, seed=3, before=normal(20, old=50, new=50), after=after)
    rows[0]["before"] = ""
    plain, adjusted = (analyze(rows, metrics="after", pre=pre) for pre in ("", "before"))
    assert (plain.verdict == "ship", adjusted.verdict) == (False, "ship")
    assert adjusted.findings[0].interval[0] < 0.5 < adjusted.findings[0].interval[1]


def test_weights_counts_and_totals_give_what_the_rows_behind_them_give():
    wanted = analyze(exact({"old": (400, 4000), "new": (520, 4100)})).findings[0]
    cells = [("old", "yes", 400), ("old", "no", 3600), ("new", "yes", 520), ("new", "no", 3580)]
    counted = [dict(zip(("arm", "bought", "people"), cell, strict=True)) for cell in cells]
    totals = [{"arm": "old", "visitors": 4000, "buyers": 400}]
    totals += [{"arm": "new", "visitors": 4100, "buyers": 520}]
    for rows, design in (
        (counted, {}),
        (counted, {"weight": "people"}),
        (totals, {}),
        (totals, {"metrics": "buyers"}),
        (totals, {"metrics": "buyers/visitors"}),
    ):
        found = analyze(rows, **design).findings[0]
        assert (*found.interval, found.p, found.n) == pytest.approx(
            (*wanted.interval, wanted.p, 8100)
        )
    said = " ".join(f.text for f in analyze(totals, names={"units": "shops"}).findings)
    assert "100,000 visitors" in said and "visitors in each arm" in said
    rows = trial(WIN, n=500, w=lambda draw, row: 2.5)
    weighted = analyze(rows, weight="w").findings[0]
    assert weighted.n == 1000 and weighted.p == pytest.approx(analyze(rows).findings[0].p, rel=0.2)


def test_an_arm_on_each_sheet_or_in_each_file(tmp_path):
    book, days = openpyxl.Workbook(), [f"2026-03-{day:02}" for day in range(1, 15)]
    for name, sales in (("Before", 40), ("After", 55)):
        sheet = book.create_sheet(name)
        sheet.append(["Day", "Visits", "Carts", "Sales"])
        for n, day in enumerate(days):
            sheet.append([day, 1000 + n, 200, sales if n < 10 else None])
    book.save(file := tmp_path / "days.xlsx")
    found = analyze(file, by="", control="before", metrics="sales/carts")
    assert (found.verdict, found.findings[0].n) == ("ship", 4000)
    assert found.findings[0].value == pytest.approx(0.075)
    with pytest.raises(synergy.InputError, match="Sales/Visits or Sales/Carts"):
        analyze(file, by="", control="before", metrics="sales")
    rows = trial(WIN)
    files = [save([r | {"arm": 1} for r in rows if r["arm"] == a], f"{a}.csv") for a in WIN]
    assert synergy.analyze(files, control="old", metrics="bought").arm == "new"


def test_it_says_what_could_be_detected_and_what_the_next_test_needs():
    found = analyze(exact({"old": (400, 4000), "new": (404, 4000)}), min_gain="1pt")
    power = next(f for f in found.findings if f.check == "power")
    assert (power.value, power.needed) == (pytest.approx(0.0188, abs=1e-4), 14751)
    assert "about 14,800" in found.memo.text


def test_rules_of_ones_own_replace_the_verdict(write):
    rows = exact({"old": (400, 4000), "new": (470, 4000)})
    text = (bundled("kb") / "experiment.lp").read_text()
    text += "% We want a gain of a fifth.\nin_doubt(A) :- gain(A, _, G), G < 2000.\n"
    found = analyze(rows, rules=write("strict.lp", text))
    assert (analyze(rows).verdict, found.verdict) == ("ship", "keep testing")
    assert "We want a gain of a fifth." in [step.text for step in found.proof]
    with pytest.raises(synergy.InputError, match="must derive one verdict"):
        analyze(rows, rules=write("none.lp", "p."))


def test_a_table_with_no_experiment_shows_what_stands_out():
    rows = trial(
        {"north": 0.1, "south": 0.1, "west": 0.3}, n=600, size=lambda d, r: d.choice(["S", "L"])
    )
    found = synergy.analyze(save(rows))
    first = found.findings[0]
    assert (found.verdict, first.kind, first.by, first.group) == (None, "segment", "arm", "west")
    assert first.direction == "higher" and all(f.by != "size" for f in found.findings)
    assert all(f.measure != "user_id" for f in found.findings)


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--by", "amr"], "no column 'amr'. It has user_id, arm, bought, copy and plan"),
        (["--by", "arm", "--control", "olde"], "no value 'olde'. It has new and old"),
        (["--control", "old"], "Pass --by arm or copy"),
        (["--control", "x"], "arm (new and old)"),
        (["--by", "plan"], "one arm only, free"),
        (["--by", "user_id"], "40 different values"),
        (["--by", "arm", "--metric", "paid"], "no column 'paid'"),
        (["--by", "arm", "--metric", "copy"], "copy=new or copy=old"),
        (["--by", "arm", "--split", "1/2/3"], "a share for each arm"),
        (["--by", "arm", "--margin", "lots"], "like 2%"),
        (["--by", "arm", "--lower-is-better", "plan"], "the measures are bought"),
        (["--guardrail", "bought"], "Pass --by or --control"),
    ],
)
def test_bad_input_names_the_cause_and_the_choices(cli, flags, said):
    file = save(trial(WIN, n=20, copy=lambda d, row: row["arm"], plan=lambda d, row: "free"))
    done = cli("analyze", file, *flags)
    assert done.exit_code == 2 and said in done.stderr


@pytest.mark.parametrize("text", ["", "arm,bought\n"])
def test_an_empty_table_is_refused(cli, write, text):
    done = cli("analyze", write("t.csv", text), "--by", "arm")
    assert done.exit_code == 2 and "empty" in done.stderr


def test_names_and_values_stay_text():
    odd = "x'\"); DROP TABLE test; --<script>#include [a](b) |"
    rows = [
        {"user_id": r["user_id"], odd: odd * (r["arm"] == "new") or "old", f"{odd}2": r["bought"]}
        for r in trial(WIN)
    ]
    found = analyze(rows, by=odd)
    page = BeautifulSoup(found.report_html.read_text(), "html.parser")
    assert (found.verdict, found.arm) == ("ship", odd) and odd in page.h1.text and not page.script
    assert all(link["href"].startswith("#") for link in page.find_all("a"))


@pytest.mark.parametrize("hits", [462, 474, 489, 497])
def test_the_odds_in_the_memo_follow_from_the_p_that_it_shows(hits):
    text = analyze(exact({"old": (400, 4000), "new": (hits, 4000)})).memo.text
    odds, p = re.search(r"once in ([\d,]+) tests \(.*?p = ([\d.]+)\)", text).groups()
    assert float(odds.replace(",", "")) == float(f"{1 / float(p):.2g}")


@pytest.mark.parametrize("names", ["ABC", "abc", ["No 1", "Big Red", "x-2"], [0, 1, 2]])
def test_the_arm_to_ship_is_the_best_whatever_it_is_called(names):
    old, good, best = names
    found = analyze(exact({old: (400, 4000), good: (520, 4000), best: (640, 4000)}), control=old)
    assert (found.verdict, found.arm) == ("ship", str(best)) and "gains too" in found.memo.text
    assert "13.0%" not in " ".join(step.text for step in found.proof)


def days(visitors, swing=0.0, count=14, seed=0):
    """Daily totals. `visitors` has each arm's (number a day, chance of an order)."""
    draw, rows = np.random.default_rng(seed), []
    for day in range(1, count + 1):
        for arm, (n, chance) in visitors.items():
            n = int(draw.poisson(n))
            orders = int(draw.binomial(n, chance + draw.normal(0, swing)))
            rows.append({"day": f"2026-03-{day:02}", "arm": arm, "visitors": n, "orders": orders})
            rows[-1]["takings"] = round(float(draw.normal(40, 10, orders).sum()), 2)
    return rows


@pytest.mark.parametrize("measure", ["takings", "takings/visitors", "orders"])
def test_money_on_daily_totals_is_per_visitor_and_the_split_counts_visitors(measure):
    rows = days({"old": (9000, 0.05), "new": (1000, 0.07)})
    found = analyze(rows, metrics=measure, split="90/10")
    assert found.verdict == "ship" and found.findings[0].measure.endswith("/visitors")
    assert analyze(rows, metrics=measure).verdict == "fix the test"


def test_daily_swings_are_not_taken_for_an_effect():
    same = {"old": (30000, 0.6), "new": (30000, 0.6)}
    found = [analyze(days(same, 0.03, seed=seed), metrics="orders") for seed in range(6)]
    assert sum(bool(one.findings[0].direction) for one in found) >= 4  # As independent trials.
    assert sum(one.verdict == "ship" for one in found) == 0
    assert all(any(f.check == "unsteady" for f in one.findings) for one in found)
    assert analyze(days(same | {"new": (30000, 0.7)}, 0.03), metrics="orders").verdict == "ship"


def test_more_but_smaller_orders_need_a_choice_of_per_row_or_per_buyer():
    draw = np.random.default_rng(0)
    rows = [
        {"user_id": f"{arm}{user}", "arm": arm, "spent": round(draw.normal(mean, 5), 2)}
        for arm, mean, orders in (("old", 30, 2), ("new", 28, 3))
        for user in range(300)
        for _ in range(1 + draw.poisson(orders))
    ]
    with pytest.raises(synergy.InputError, match=r"'mean\(spent\)' or --metric 'sum\(spent\)'"):
        analyze(rows)
    verdicts = [analyze(rows, metrics=f"{how}(spent)").verdict for how in ("mean", "sum")]
    assert verdicts == ["keep control", "ship"]


def test_a_harm_that_rises_is_not_shipped_for_want_of_a_direction():
    rows = trial(FLAT, crashed=flag(old=0.02, new=0.1))
    found = analyze(rows, metrics="crashed")
    assert found.verdict is None and "--lower-is-better crashed" in found.memo.text
    ways = ({way: "crashed"} for way in ("lower_is_better", "higher_is_better"))
    assert [analyze(rows, metrics="crashed", **way).verdict for way in ways] == [
        "keep control",
        "ship",
    ]


def test_a_direction_that_is_passed_leaves_the_others_as_they_were_read():
    read = Design(metrics=("churn", "wait"), lower_is_better=("churn", "wait"))
    given = Design(guardrails="lag", lower_is_better="lag", higher_is_better="Wait")
    assert merged(read, given).lower_is_better == ("lag", "churn")


def test_a_value_that_only_buyers_have_is_not_missing_data():
    rows = trial(
        WIN, basket=lambda draw, row: round(draw.normal(50, 5), 2) if row["bought"] else ""
    )
    found = analyze(rows, metrics="bought", guardrails="basket", margin="5%")
    assert found.verdict == "ship" and "filled only with bought" in found.memo.text
    with pytest.raises(synergy.InputError, match="column of groups"):
        analyze(rows, metrics="bought", within="basket")


def test_a_mean_with_a_long_tail_is_also_shown_without_outliers_and_as_a_median():
    rows = trial(WIN, n=1000, visits=lambda draw, row: int(draw.lognormal(2, 1.2)))
    rows[0]["visits"] = 90000
    found = analyze(rows, metrics="bought")
    views = {f.label: f for f in found.findings if f.view_of == "visits"}
    old, new = ([r["visits"] for r in rows if r["arm"] == arm] for arm in WIN)
    assert views["visits without outliers"].value == pytest.approx(np.mean(new) - np.mean(old[1:]))
    assert views["median visits"].value == np.median(new) - np.median(old)
    assert "| Visits without outliers" in found.memo.text and "| Visits ⟨" not in found.memo.text
