"""The generator's answers, worked out again from its files alone."""

import csv
import re
from collections import Counter
from pathlib import Path
from statistics import fmean

import numpy as np
import pytest

import synergy
from synergy.comparison.cases.drafts import KINDS, words
from synergy.comparison.cases.folders import read_case
from synergy.comparison.cases.generator import write_case
from synergy.scenario.problem import read_problem

MONEY = r"[$£€](\d[\d,]*\d)"


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    folder = tmp_path_factory.mktemp("generated")
    places = ((seed, n) for seed in range(1, 10) for n in range(10) if seed < 6 or n > 6)
    return [read_case(write_case(n, seed, folder / str(seed))) for seed, n in places]


def table(case):
    for file in (Path(name) for name in case.files if name.endswith("sv")):
        lines = file.read_text(encoding="utf-8").splitlines()
        return list(csv.reader(lines, delimiter=max(",;\t", key=lines[0].count)))
    return []


def notes(case):
    """In the order of their dates."""
    files = (Path(name) for name in case.files if re.search(r"\d{4}-\d\d-\d\d", Path(name).name))
    return [file.read_text(encoding="utf-8") for file in sorted(files)]


def amounts(pattern, text):
    return [int(found.replace(",", "")) for found in re.findall(pattern, text)]


def about(name, names, text):
    """From the name up to the next one."""
    return re.split("|".join(set(names) - {name}) or "$^", text.partition(name)[2])[0]


def barred(case, names):
    """By a rule that forbids what the option does, or by what a role knows."""
    texts = [Path(file).read_text(encoding="utf-8") for file in (case.brief, *case.files)]
    known = [fact for facts in case.truth.private.values() for fact in facts]
    found = {n for n in names for fact, _ in words()["blockers"] if fact.format(name=n) in known}
    for trait in words()["traits"]:
        if any(rule in text for rule in trait["rules"] for text in texts):
            for text in (text for text in texts if trait["has"] in text):
                found.add(max(names, key=text.partition(trait["has"])[0].rfind))
    return found


def corrected(costs, note):
    (name,) = (name for name in costs if name in note)
    return costs | {name: amounts(f"{MONEY} a month", note)[0]}


def z(new, old):
    return (new.mean() - old.mean()) / np.sqrt(new.var() / len(new) + old.var() / len(old))


def careful_verdicts(case):
    truth, brief = case.truth, case.brief.read_text(encoding="utf-8")
    _, arm, group, *measures = np.array(table(case)[1:]).T
    flags = {
        word: value
        for pair in words()["yes_and_no"]
        for word, value in zip(pair, "10", strict=True)
    }
    outcome, harm = (
        np.array([float(flags.get(v, v).replace(",", ".")) for v in m]) for m in measures
    )
    outcome *= -1 if re.search("it lower|bring down|Less is", brief) else 1
    new = [verdict.removeprefix("ship ") for verdict in truth.verdicts if "ship " in verdict]
    old, sizes = ~np.isin(arm, new), np.array(list(Counter(arm).values()))
    if ((sizes - sizes.mean()) ** 2).sum() / sizes.mean() > 20:
        return {"fix the test"}
    usual = abs(outcome) <= 50 * np.median(abs(outcome)) + 1
    out = barred(case, new)
    if notes(case):
        first, later = (note.lower() for note in notes(case))
        costs = corrected({n: amounts(MONEY, about(n, new, first))[0] for n in new}, later)
        out |= {name for name in new if costs[name] > amounts(MONEY, brief)[0]}
    gains = {n: z(outcome[usual & (arm == n)], outcome[old]) for n in new}
    for name in new:
        within = [z(*(outcome[a & (group == g)] for a in (arm == name, old))) for g in set(group)]
        if gains[name] > 3 and max(within) < -2:
            return {"keep control", "fix the test"}
        assert not 0.5 < z(harm[arm == name], harm[old]) < 3 and not 1 < abs(gains[name]) < 3
    left = [n for n in new if n not in out and z(harm[arm == n], harm[old]) < 3 and gains[n] > -3]
    if not left:
        return {"keep control"}
    best = max(left, key=gains.get)
    return {f"ship {best}"} if gains[best] > 3 else {"keep control", "keep testing"}


def cheapest_usable(case):
    names, written = case.truth.options, notes(case)
    if rows := table(case)[1:]:
        fees, costs = ({row[0]: int(re.sub(r"\D", "", row[n])) for row in rows} for n in (1, 2))
    else:
        quoted = {name: about(name, names, written[0]) for name in names}
        costs = {name: amounts(f"{MONEY} a month", quoted[name])[0] for name in names}
        fees = {name: sum(amounts(MONEY, quoted[name])) - costs[name] for name in names}
        written = written[1:]
    costs = corrected(costs, written[0]) if written else costs
    totals = {name: fees[name] + 12 * costs[name] for name in set(names) - barred(case, names)}
    return min(totals, key=totals.get), min(totals.values())


def test_each_answer_follows_from_the_files(cases):
    for case in cases:
        truth = case.truth
        if truth.verdicts:
            assert {truth.verdicts[v] for v in careful_verdicts(case)} == {*truth.answer}, case
        else:
            name, total = cheapest_usable(case)
            assert (truth.answer, amounts(MONEY, truth.figure[-1].value)) == ((name,), [total]), (
                case
            )


def test_the_key_figure_of_a_win_is_in_its_table(cases):
    for case in (case for case in cases if case.truth.kind == "clear win"):
        arm, yes = case.truth.answer[0].split()[-1], {yes for yes, _ in words()["yes_and_no"]}
        cells = [row[3] for row in table(case) if row[1] == arm]
        said = case.truth.figure[0].value
        values = (100 * (c in yes) if "%" in said else float(c.replace(",", ".")) for c in cells)
        assert fmean(values) == pytest.approx(float(said.rstrip("%")), abs=0.006)


def test_the_kinds_come_in_turn_and_nothing_that_a_system_sees_names_them(cases):
    assert tuple(case.truth.kind for case in cases[:10]) == KINDS and len(set(KINDS)) == 10
    for case in cases:
        verdicts = [verdict for verdict in case.truth.verdicts if not verdict.startswith("ship")]
        assert verdicts in ([], ["keep control", "keep testing", "fix the test"])
        seen = " ".join([case.brief.read_text(encoding="utf-8"), *case.files])
        assert not any(kind in seen for kind in KINDS)
    forms = {(case.truth.kind, bool(case.truth.verdicts)) for case in cases}
    assert forms == {(kind, True) for kind in KINDS} | {(kind, False) for kind in KINDS[7:]}


def test_the_wording_varies_with_the_seed_and_with_nothing_else(cases, tmp_path):
    briefs = [read_problem(case.brief) for case in cases]
    tested = [case for case in cases if case.truth.verdicts]
    assert len({brief.lines for brief in briefs}) == len(cases)
    assert {1, 2, 3} <= {len(brief.questions) for brief in briefs}
    assert len({tuple(table(case)[0]) for case in tested}) > 0.9 * len(tested)
    told = " ".join(line for brief in briefs for line in brief.lines)
    assert sum(any(firm in told for firm in d["firm"]) for d in words()["domains"]) >= 8
    assert read_case(write_case(7, 1, tmp_path)).digest() == cases[7].digest()


def test_nothing_else_in_the_package_knows_the_generators_words():
    package = Path(synergy.__file__).parent
    code = " ".join(f.read_text(encoding="utf-8") for f in package.rglob("*.py"))
    domains = words()["domains"]
    columns = {c for d in domains for key in ("good", "harm", "guard", "amount") for c, _ in d[key]}
    own = {name for d in domains for _, *names in d["choices"] for name in names}
    own |= {column for column in columns if "_" in column}
    assert own.isdisjoint(re.findall(r"""["'](\w+)["']""", code))
