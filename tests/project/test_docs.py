"""Every example in the README and the docs is run, or checked where it needs a server.

A page with no test of its own here is followed all the same, by the last test. The tutorial is
run by test_installed.py.
"""

import re
import sys

import gym
import openpyxl
import pytest
from experiments import exact, save
from project.doc_reader import PAGES, ROOT, Reader, dead, examples
from sample_files import lines, placed_pdf
from small.test_policies import FirstReading
from standin import calling

import synergy
from synergy import reading
from synergy.files import bundled
from synergy.prompts import REPLACEABLE

TESTED = {"tutorial.md"}


def follows(page):
    TESTED.add(page)
    return pytest.mark.parametrize("page", [page], indirect=True)


@pytest.fixture
def page(request, cli, write, serve, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    yield (reader := Reader(request.param, cli, write, serve))
    assert reader.unread == []


@follows("README.md")
def test_the_readme(page, server):
    page.follow()
    assert "# Ship new" in page.printed


def test_the_tutorial_installs_this_project(cli, write):
    reader = Reader("tutorial.md", cli, write, None)
    reader.unread = reader.unread[:1]
    assert "pip install" in reader.unread[0][1]
    reader.follow()


@follows("policies.md")
def test_policies_facts_and_programs_are_solved(page, server, write, monkeypatch):
    def answers(file, language, *questions):
        facts = write(file, page.take(language))
        return [synergy.ask(question, facts=facts) for question in questions]

    write("terms.md", gym.POLICY)
    may = "may cancel(ines, yoga)"
    cases = [gym.case(may), gym.case(may, ([1], "paid(ines) = £200"))]
    shown = page.take("text").replace("…", "").splitlines()
    logic = answers("f.txt", "text", "completed(login)", "small(acme)")
    assert [answer.verdict for answer in logic] == ["true", "false"]
    assert answers("f.lp", "prolog", "completed(feature_x)")[0].verdict == "true"
    with monkeypatch.context() as small:
        server.logic = FirstReading()
        small.setenv("SYNERGY_PROFILE", "small")  # The stand-in reads one sentence at a time.
        policy = answers("plain.md", "markdown", "Is Acme audited?", "Can Acme pay by card?")
        assert [(a.verdict, a.notes) for a in policy] == [("true", ()), ("false", ())]
        assert answers("unread.txt", "text", "Does Acme get a refund?")[0].verdict == "unknown"
    server.script = gym.compiler(CaseInTerms=cases)
    page.follow()
    assert all(line in page.printed for line in shown)
    assert "No. Ines may not cancel yoga, as" in page.printed
    assert "Cases passed: 2 of 2" in page.printed


@follows("members.md")
def test_each_kind_of_member_takes_its_turns(page, server):
    page.follow()
    assert [result.status for result in page.results] == ["finished"] * 6
    said = {turn.member: turn for result in page.results for turn in result.turns}
    assert said["Auditor"].citations[0].text == "31% of buyers reorder."
    assert said["Critic"].response == "Nobody has asked the customers who left."
    assert said["Seller"].response == "The lamp is on its way to the buyer."
    assert server.responses[-1].text.startswith("Write in British English.")


def test_the_members_page_lists_the_prompts_and_their_variables():
    table = PAGES["members.md"].read_text(encoding="utf-8").partition("| Prompt |")[2]
    rows = re.findall(r"^\| `(\w+)` \|.*\| (.*) \|$", table, re.M)
    listed = {name: tuple(re.findall(r"\w+", variables)) for name, variables in rows}
    assert {name: listed[name] for name in REPLACEABLE} == REPLACEABLE


@follows("tools.md")
def test_tools_are_called_approved_and_refused(page, server):
    orders = [("order", {"item": item, "count": 3}) for item in ("rope", "tar")]
    calls = calling(("stock", {"item": "rope"}), *orders)
    server.script = lambda call: calls if call.is_response and not call.results else None
    page.follow()
    assert page.results[0].waiting.call.tool == "order"
    result = synergy.list_runs()[0].result()
    assert [call.status for call in result.tool_calls] == ["done", "done", "refused"]


@follows("people.md")
def test_people_are_waited_for(page):
    pauses = []
    page.before_each = lambda _: pauses.append(synergy.list_runs()[0].result().waiting)
    page.follow()
    assert [pause.kind for pause in pauses] == ["turn", "phase", "decision"]
    assert pauses[0].person == "Robin"


@follows("python.md")
def test_a_team_is_loaded_and_built_in_python(page):
    page.follow()
    assert "finished persevere" in page.printed and "31% of couriers reorder." in page.printed
    assert page.printed.splitlines()[-1].startswith("go ahead: ")


@follows("compare.md")
def test_suites_and_a_system_of_ones_own_are_compared(page, server, write):
    suites = [write(f"s.{kind}", page.take(kind)) for kind in ("jsonl", "csv")]
    system = f"{write('mine.py', page.take('python'))}:sceptic"
    write("case/case.yaml", page.take("yaml"))
    write("case/brief.md", "Should we launch the new checkout?")
    page.follow()
    server.script = lambda call: "Answer: Keep the old one"
    assert synergy.compare(suite="case", systems=[system]).systems["sceptic"].correct == 1
    server.script = lambda call: "Answer: Leith"
    for suite in suites:
        assert synergy.compare(suite=suite, systems=[system]).systems["sceptic"].correct == 1


@follows("analyze.md")
def test_the_analysis_gives_what_is_shown(page, write):
    rules = (bundled("kb") / "experiment.lp").read_text() + page.take("prolog")
    plans = exact({"basic": (300, 1000), "plus": (100, 1000), "team": (90, 1000)})
    customers = [{"user_id": r["user_id"], "plan": r["arm"], "churned": r["bought"]} for r in plans]
    save(customers, "customers.csv")
    counts = {("Month-to-month", "Yes"): 1655, ("Month-to-month", "No"): 2220}
    counts |= {("One year", "Yes"): 166, ("One year", "No"): 1307}
    cells = [cell for cell, count in counts.items() for _ in range(count)]
    rows = [{"customerID": n, "Contract": a, "Churn": b} for n, (a, b) in enumerate(cells)]
    save(rows, write("telco_churn/Telco-Customer-Churn.csv", ""))
    (sheet,) = reading.read(write("sheet.csv", page.take("text"))).sheets
    assert [c.name for c in sheet.columns] == ["Region", "Product", "Year", "Revenue", "Cost"]
    assert len(sheet.rows) == 8
    page.follow()
    assert "\nship With new" in page.printed
    assert synergy.analyze("checkout.csv", control="old", rules=write("r.lp", rules)).arm == "new"


@follows("documents.md")
def test_documents_are_ingested_searched_and_forgotten(page, write):
    placed_pdf(write("research/old-survey.pdf", ""), lines("Churn is highest in January."))
    book = openpyxl.Workbook()
    for row in (("plan", "price"), ("Team", 40)):
        book.active.append(row)
    book.save("pricing.xlsx")
    page.follow()
    assert "Refunds take 9 days." in page.printed
    assert "January" not in str(synergy.search("When is churn highest?").passages)


@follows("knowledge.md")
def test_claims_are_proved_queried_and_retracted(page, server, start):
    start(phase="learn", max_turns=1).wait()
    server.logic = FirstReading()
    page.follow()
    claims = synergy.list_runs()[0].result().claims
    assert "retracted" in [c.status for c in claims if c.text.startswith("78% of users")]
    assert "So dock crew maintains heron, and ines leads" in page.printed


@follows("how-it-works.md")
def test_a_team_is_a_member(page, team_file, write):
    write("research/scenario.yaml", team_file({"members": "ann"}).read_text())
    page.scenario_file = "company/scenario.yaml"
    page.follow()
    assert [turn.member for turn in page.results[0].turns] == ["Research"]


def test_every_link_leads_to_a_file_and_a_heading(write):
    assert [link for page in (*PAGES.values(), ROOT / "CHANGELOG.md") for link in dead(page)] == []
    page = write("page.md", "# A `b`, c\n[1](#a-b-c) [2](page.md#b) [3](gone.md) [4](https://a.b)")
    assert dead(page) == ["page.md: page.md#b", "page.md: gone.md"]


@pytest.mark.parametrize(
    ("language", "text", "error"),
    [
        ("sh", "synergy worker --no-such-flag", "No such option"),
        ("sh", "synergy kb explain it", "No such command"),
        ("sh", "synergy show missing", "synergy show missing"),
        ("sh", "pip install 'synergy-mas[nothing]'", "nothing"),
        ("sh", "export SYNERGY_NOTHING=1", "SYNERGY_NOTHING"),
        ("sh", "frobnicate it", "nothing checks"),
        ("console", "$ synergy runs\nNever printed", "Never printed"),
        ("yaml", "routeing: model", "routeing"),
        ("python", "import synergy\nsynergy.nothing()", "nothing"),
        ("ruby", "puts 1", "nothing checks"),
        ("", "synergy runs", "nothing checks"),
    ],
)
def test_a_wrong_or_unknown_example_fails(language, text, error, cli, write, monkeypatch):
    monkeypatch.setitem(PAGES, "new.md", write("new.md", f"```{language}\n{text}\n```\n"))
    with pytest.raises(Exception, match=error):
        Reader("new.md", cli, write, None).follow()


@pytest.mark.parametrize(
    "page", [p for p in PAGES if p not in TESTED and examples(p)], indirect=True
)
def test_the_other_pages(page):
    page.follow()
