"""The pages that need no run, the graph and comparisons, in a real Chromium."""

# ruff: noqa: F811
import itertools
import re

import docx
import gym
import pytest
from experiments import exact, save
from playwright.sync_api import expect
from standin import refusal
from test_console import browser, page  # noqa: F401

import synergy

pytestmark = pytest.mark.browser

MARKUP = "<img src=/x class=made onerror=alert(1)>"
PHONE = {"width": 360, "height": 740}


def press(page, name):
    """By keyboard."""
    page.get_by_role("button", name=name, exact=True).press("Enter")


def fits_a_phone_and_text_is_text(page):
    page.set_viewport_size(PHONE)
    widths = page.locator("html, main").evaluate_all("all => all.map(one => one.scrollWidth)")
    return max(widths) == PHONE["width"] and page.locator(".made").count() == 0


def test_tables_are_analysed_and_a_figure_opens_its_query(page, serve, write, tmp_path):
    page.goto(serve().url)
    page.get_by_role("link", name="Analyse", exact=True).click()
    page.get_by_label("What do you want to know?").fill("Does the banner sell?")
    table = save(exact({"old": (400, 4000), MARKUP: (520, 4000)}))
    page.get_by_label("Tables", exact=True).set_input_files([table, write("empty.csv", "")])
    press(page, "Analyse")
    expect(page.get_by_text("empty.csv is empty.")).to_be_visible()
    expect(page.get_by_label("What do you want to know?")).to_have_value("Does the banner sell?")
    press(page, "Remove empty.csv")
    press(page, "Analyse")
    expect(page.locator(".memo")).to_contain_text("13.0%")

    press(page, "Is it an A/B test? Name its arms")
    page.get_by_label("The arms are in").select_option("arm")
    page.get_by_label("Control").select_option("old")
    press(page, "Analyse")
    expect(page.locator(".headline")).to_contain_text(f"Ship {MARKUP}")
    page.reload()
    page.locator(".memo table").get_by_role("button", name="13.0%").press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text(re.compile("SELECT.*4,000"))
    page.keyboard.press("Escape")
    page.get_by_text("Download", exact=True).press("Enter")
    with page.expect_download() as download:
        page.get_by_role("link", name="Word").press("Enter")
    download.value.save_as(file := tmp_path / "memo.docx")
    assert docx.Document(file).paragraphs[0].text.startswith(f"Ship {MARKUP}")
    assert fits_a_phone_and_text_is_text(page)


def test_a_document_is_audited_even_after_the_model_failed(page, serve, server, write):
    server.script = lambda call: refusal(401, "Bad key")
    page.goto(f"{serve().url}/#/audit")
    said = f"The quay at Oban is 40 metres long. Leith has a sign `{MARKUP}` on its 3 cranes."
    page.get_by_label("Or paste the document").fill(said)
    survey = write("<img class=made>.md", "The quay at Oban is 90 metres long.")
    page.get_by_label("Source files").set_input_files(survey)
    page.get_by_role("checkbox").check()
    press(page, "Audit")
    expect(page.locator("form > .problem")).to_contain_text("key")
    page.get_by_role("link", name="Runs").click()
    page.go_back()
    expect(page.get_by_label("Or paste the document")).to_have_value(said)
    page.get_by_role("checkbox").uncheck()
    press(page, "Audit")
    expect(page.locator(".unfolds > summary")).to_contain_text(["40 metres", MARKUP])
    press(page, "Contradicted: 1")
    page.locator(".unfolds > summary").press("Enter")
    expect(page.locator(".quoted blockquote")).to_contain_text("90 metres")
    expect(page.locator(".quoted figcaption")).to_be_visible()
    assert fits_a_phone_and_text_is_text(page)


def test_a_rulebook_is_reviewed_and_a_rule_opens_its_passage(page, serve, server, write):
    server.script = lambda call: refusal(401, "Bad key")
    page.goto(f"{serve().url}/#/review")
    cases = write("gym.cases.yaml", "- {ask: founder(ines), expect: no}")
    page.get_by_label("Policy or rulebook").set_input_files([write("gym.md", gym.POLICY), cases])
    press(page, "Review")
    expect(page.locator("form > .problem")).to_contain_text("key")
    server.script = gym.compiler()
    press(page, "Review")
    expect(page.locator(".result h2")).to_have_text("10 rules, with 1 failed case")
    expect(page.get_by_text("expected no, got yes")).to_be_visible()
    rule = page.locator(".unfolds", has=page.locator("pre", has_text="waiver:"))
    rule.locator("summary").press("Enter")
    expect(rule.get_by_text("Founders do not pay this.")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download gym").press("Enter")
    assert "id: waiver" in download.value.path().read_text()
    assert fits_a_phone_and_text_is_text(page)


def test_a_crowded_graph_keeps_labels_apart_and_shows_its_filter(page, serve, server):
    said = {"Ann": "The quay is open.", "Bo": "The quay is not open."}
    server.script = lambda call: said.get(call.member) if call.is_response else None
    server.logic = {said["Ann"]: "open(quay)", said["Bo"]: "not open(quay)"}
    api = serve({"questions": "Can we land?", "everyone_answers": True, "parallel": True})
    routes = "\n".join(f"supplies(port{n // 3}, depot{n})." for n in range(100))
    problem = "We run ferries. A ticket costs $9."
    api.start(problem=problem, facts=[{"name": "routes.lp", "text": routes}], max_turns=4)
    api.wait()
    page.goto(f"{api.url}/#/runs/r/graph")
    expect(page.locator(".placed[data-status=disputed]")).to_have_count(2)
    assert page.locator(".labels [data-kind=entity]").count() > 130
    for size in (page.viewport_size, PHONE):
        page.set_viewport_size(size)
        page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done, 100)))")
        boxes = page.locator(".placed").evaluate_all("a => a.map(e => e.getBoundingClientRect())")
        assert len(boxes) > 5 and not any(_touch(*two) for two in itertools.combinations(boxes, 2))

    page.locator(".listed").get_by_role("button", name="port7", exact=True).first.press("Enter")
    expect(page.locator(".neighbours")).to_contain_text("Only the neighbours of port7")
    expect(page.locator(".graph [role=status]")).to_have_text("3 claims, 3 relations")
    expect(page.locator(".placed[data-kind=relation]").first).to_have_text("supplies")
    page.get_by_label("Search the graph").fill("price of a fare")
    expect(page.locator(".neighbours")).to_be_hidden()
    expect(page.locator(".listed .claim").first).to_have_text("A ticket costs $9.")


def test_a_rule_or_a_computed_figure_is_not_a_person_s_word(page, serve, start, write):
    api, table = serve(), save(exact({"old": (400, 4000), "new": (520, 4000)}))
    design = {"by": "arm", "control": "old"}
    rules = [write("own.lp", "% An open port is busy.\nbusy(P) :- open(P).")]
    start("We tested it.", docs=[table], facts=rules, experiment=design, id="r", max_turns=1).wait()
    page.goto(f"{api.url}/#/runs/r/graph")
    for text, origin in (("13.0%", "Code computed it."), ("is busy", "one of the rules")):
        page.locator(".listed .claim").get_by_text(text).first.press("Enter")
        expect(page.locator(".evidence .facts")).to_contain_text(origin)


def _touch(a, b):
    is_beside = a["right"] <= b["left"] or b["right"] <= a["left"]
    return not (is_beside or a["bottom"] <= b["top"] or b["bottom"] <= a["top"])


def test_a_comparison_has_a_verdict_and_a_crash_is_no_score(page, serve):
    def mine(task, model):
        raise RuntimeError(MARKUP)

    api = serve()
    synergy.compare(suite="policies", systems=["direct", "cot", mine], limit=2)
    page.goto(f"{api.url}/#/comparisons")
    expect(page.locator(".verdict")).to_have_text(re.compile("^It cannot tell.*; mine crashed.$"))
    rows = page.locator("tbody tr")
    expect(rows).to_contain_text(["answers at once", "step by step", MARKUP])
    assert "crashed" in rows.last.inner_text() and "%" not in rows.last.inner_text()
    assert fits_a_phone_and_text_is_text(page)
