"""The console in a real Chromium, against the real service."""

import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import synergy

pytestmark = pytest.mark.browser

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
THREE = [{"members": name} for name in ("ann", "bo", "cy")]
FACT = "31% of drivers book online."
BOOKING = {
    "problem": f"We run a ferry. {FACT}",
    "hypotheses": ["At least 40% of drivers book online."],
}
RULED = BOOKING | {
    "decision": {
        "question": "Do we go on?",
        "options": ["persevere", "pivot"],
        "derived_by": "next_move(X)",
        "verdicts": {"persevere": "persevere", "pivot": "pivot"},
    }
}
CHECKOUT = "user,flow,bought,refunded\n" + "".join(
    f"u{flow}{n},{flow},{int(n % every == 0)},{int(n % 30 == 0)}\n"
    for flow, every in (("old", 5), ("new", 2))
    for n in range(300)
)
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.fail("These tests need Chromium on the PATH: apt-get install chromium")
    with sync_playwright() as playwright:
        args = [*QUIET, ONLY_LOOPBACK, "--disable-gpu", "--no-proxy-server"]
        yield playwright.chromium.launch(executable_path=path, args=args)


@pytest.fixture
def page(browser):
    """Any script error, breach of the page's policy or request to another host fails the test."""
    context, faults = browser.new_context(viewport={"width": 1400, "height": 900}), []
    context.set_default_timeout(60_000)
    page = context.new_page()
    page.on("pageerror", faults.append)
    page.on("console", lambda said: "Security Policy" in said.text and faults.append(said.text))
    page.on("request", lambda r: r.url.startswith("http://127.0.0.1") or faults.append(r.url))
    yield page
    context.close()
    assert faults == []


def visit(page, api, tab="turns"):
    page.goto(f"{api.url}/#/runs/r/{tab}")


def finished(page, api, **body):
    api.start(**body)
    api.wait()
    visit(page, api)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def has_status(page, status):
    expect(page.locator(".standing .badge")).to_have_text(status)


def speakers(page):
    return page.locator("[data-kind=turn] h3")


def say(page, text):
    expect(page.locator(".composer")).not_to_have_attribute("aria-busy", "true")
    page.get_by_role("textbox", name="Message").fill(text)
    page.keyboard.press("Enter")


def test_a_run_is_started_with_a_file_and_a_claim_shows_its_passage(page, serve, server, write):
    said = "The quay at Oban is 90 metres long."
    server.script = lambda call: said if call.is_response else None
    page.goto(serve({"questions": "How long is the quay at Oban?", "members": "ann"}).url)
    expect(page.get_by_text("No runs yet")).to_be_visible()
    page.get_by_role("link", name="Start a run").click()
    page.get_by_label("Your question").fill("We need a long quay.")
    page.get_by_label("Documents and tables").set_input_files(
        [write("survey.md", f"{said} It was built in 1902."), write("empty.md", "")]
    )
    press(page, "Start the run")
    expect(page.get_by_text("empty.md is empty.")).to_be_visible()
    press(page, "Remove empty.md")
    press(page, "Start the run")

    has_status(page, "finished")
    expect(page.locator(".given li")).to_have_text(["survey.md 1 kB"])
    page.get_by_role("link", name="Turns").click()
    page.locator("[data-kind=turn]").get_by_role("button", name=said).click()
    expect(page.get_by_role("dialog")).to_contain_text(re.compile("supported.*1902.*survey.md"))
    page.get_by_role("link", name="Runs").click()
    expect(page.locator(".rows a")).to_contain_text(["We need a long quay"])


def test_turns_arrive_live_and_a_reload_catches_up(page, serve, hang, release):
    api = serve(*THREE)
    hang(2)
    api.start()
    visit(page, api)
    for _ in range(2):
        expect(page.get_by_text("Bo is working on")).to_be_visible()
        expect(page.locator("dt")).to_have_text(["My Beliefs", "Response", "Future Work"])
        expect(page.locator(".phases [aria-current]")).to_have_text("Phase 2")
        expect(page.locator(".standing")).to_contain_text(re.compile(r"1 turn · [1-9][\d,]+ tok"))
        page.reload()
    expect(speakers(page)).to_have_count(1)
    release.set()
    has_status(page, "finished")
    expect(speakers(page)).to_contain_text(["Ann", "Bo", "Cy"])


def test_a_page_catches_up_with_what_happened_while_the_server_was_away(page, serve):
    api = serve(*THREE)
    finished(page, api, max_turns=1)
    has_status(page, "stopped")
    api.close()
    expect(page.get_by_text("This page will catch up")).to_be_visible()
    synergy.open_run("r").resume(max_turns=9).wait()
    serve(*THREE, options={"port": api.port})
    has_status(page, "finished")
    expect(speakers(page)).to_have_text(["Ann analyst", "Bo analyst", "Cy analyst"])
    expect(page.locator(".banner")).to_be_hidden()


def test_a_run_is_stopped_and_resumed(page, serve, hang):
    api, reached = serve(*THREE), hang(2)
    api.start(max_turns=2)
    visit(page, api)
    assert reached.wait(120)
    press(page, "Stop")
    press(page, "Resume")
    page.get_by_label("New limit on turns").fill("1")
    press(page, "Resume")
    expect(page.locator(".request")).to_contain_text("1 on turns is below the 2 already used")
    page.get_by_label("New limit on turns").fill("5")
    press(page, "Resume")
    has_status(page, "finished")


def test_a_proof_is_a_tree_whose_leaves_open_by_keyboard(page, serve):
    finished(page, serve(**BOOKING))
    proof = page.get_by_role("button", name="Proof").first
    proof.press("Enter")
    panel = page.get_by_role("dialog")
    panel.locator(".tree li li").get_by_role("button", name=FACT).press("Enter")
    expect(panel).to_contain_text("A person stated it.")
    page.keyboard.press("Escape")
    expect(panel).to_be_hidden()
    expect(proof).to_be_focused()


def test_an_approval_with_a_measurement_strikes_out_the_old_figure(page, serve):
    finished(page, serve({"approval": True}, **BOOKING))
    has_status(page, "waiting")
    page.get_by_text("Add a comment").click()
    page.get_by_label("Measurements").fill("52% of drivers book online.")
    press(page, "Approve")
    has_status(page, "finished")
    expect(page.get_by_role("button", name=FACT).first).to_have_attribute(
        "data-status", "retracted"
    )
    expect(page.locator("[data-kind=solver]").last).to_contain_text("validated")


def test_an_approval_is_typed_in_the_chat_and_no_command_becomes_a_fact(page, serve):
    finished(page, serve({"approval": True}))
    say(page, "/aprove")
    expect(page.locator("[data-kind=error]")).to_contain_text("/aprove is no command")
    say(page, "/approve The fee is $9.")
    has_status(page, "finished")
    expect(page.locator("[data-kind=person]")).to_contain_text(["approves the phaseThe fee is $9."])


def test_a_person_takes_a_turn_and_makes_the_decision(page, serve):
    decision = {"question": "Which port?", "options": ["Oban", "Leith"], "approval": True}
    roles = {"Robin": {"kind": "human"}}
    finished(page, serve({"members": "robin"}, roles=roles, decision=decision))
    page.get_by_label("Your answer").fill("Oban is silted up.")
    press(page, "Send answer")
    page.get_by_role("radio", name="Leith").check()
    press(page, "Choose Leith")
    expect(page.get_by_role("heading", name="Decision: Leith")).to_be_visible()
    expect(page.locator("[data-kind=turn]")).to_contain_text(["Oban is silted up."])


def test_a_person_wins_the_auction_in_the_chat(page, serve, monkeypatch):
    monkeypatch.setenv("SYNERGY_PROFILE", "small")  # The stand-in cannot read a bid.
    finished(page, serve(), scenario="auction")
    say(page, "Who is here?")
    expect(page.locator("[data-kind=reply]")).to_contain_text("Dealer")
    say(page, "@Auctioneer I bid 900")
    press(page, "Cancel")
    say(page, "@Auctioneer I bid 70 euros")
    expect(page.get_by_text("tell bid(70)")).to_be_visible()
    has_status(page, "waiting")
    press(page, "Go ahead")
    expect(page.locator("[data-kind=turn]").last).to_contain_text("sold to guest for 70")


def test_the_graph_marks_a_dispute_and_beliefs_are_shown_by_member(page, serve, server):
    said = {"Ann": "The quay is open.", "Bo": "The quay is not open."}

    def script(call):
        if call.shape == "Reflection":
            return {"main_conclusion": f"{call.member} has looked at the quay."}
        return said.get(call.member) if call.is_response else None

    server.script = script
    server.logic = {said["Ann"]: "open(quay)", said["Bo"]: "not open(quay)"}
    api = serve({"questions": "Can we land?", "everyone_answers": True, "parallel": True})
    finished(page, api, max_turns=4)
    page.get_by_role("link", name="Graph").click()
    disputed = page.locator(".listed [data-status=disputed]")
    expect(disputed).to_have_count(2)
    expect(page.locator(".canvas canvas").first).to_be_visible()
    page.get_by_role("button", name=said["Bo"], exact=True).click()
    expect(page.get_by_role("dialog")).to_contain_text("In conflict withThe quay is open.")

    page.get_by_role("link", name="Beliefs").click()
    page.get_by_role("group", name="Member").get_by_role("button", name="Bo").click()
    expect(page.locator(".history li")).to_contain_text(["Bo has looked at the quay."])


def test_markup_from_a_user_a_file_or_a_model_stays_text(page, serve, server):
    markup = "<img src=/x class=made onerror=alert(1)>"
    said = f"The quay has a sign {markup} on it."

    def script(call):
        if call.shape == "Reflection":
            return {"main_conclusion": f"I saw {markup} there."}
        return said if call.shape == "prose" else None

    server.script = script
    api = serve({"questions": "What sign has the quay?", "approval": True})
    docs = [{"name": "<img class=made>.txt", "text": said}]
    finished(page, api, problem=f"We ask `{markup}` of you.", docs=docs)
    expect(page.locator(".request")).to_contain_text(markup)
    say(page, f"The pier has {markup} too.")
    press(page, "Cancel")
    page.locator("[data-kind=turn]").get_by_role("button", name=said).first.click()
    expect(page.locator("figcaption").first).to_contain_text("<img class=made>.txt")
    views = ("Memo", ".memo"), ("Graph", ".listed"), ("Beliefs", ".history"), ("Runs", ".rows")
    for tab, holder in views:
        page.get_by_role("link", name=tab).click()
        expect(page.locator(holder)).to_contain_text("<img src=/x")
        assert page.locator(".made").count() == 0
    page.goto(f"{api.url}/api/runs/r/report")
    assert markup in page.inner_text("body") and page.locator(".made").count() == 0


def test_every_view_fits_a_phone_in_both_themes(page, serve):
    api = serve({"approval": True}, **BOOKING)
    synergy.compare(suite="policies", systems=["direct"], limit=2)
    page.set_viewport_size({"width": 360, "height": 740})
    finished(page, api)
    for address, shown in {
        "": ".rows",
        "new": ".drop",
        "runs/r": ".memo table",
        "comparisons": "table",
        "runs/r/turns": ".request",
        "runs/r/graph": ".listed li",
        "runs/r/beliefs": ".history",
        "runs/r/chat": ".composer",
        "runs/gone": ".failed",
    }.items():
        page.goto(f"{api.url}/#/{address}")
        expect(page.locator(shown).first).to_be_visible()
        widths = "all => all.map(element => element.scrollWidth)"
        assert max(page.locator("html, main, .view").evaluate_all(widths)) == 360, address

    def background():
        return page.evaluate("getComputedStyle(document.body).backgroundColor")

    light = background()
    press(page, "Switch to the dark theme")
    page.reload()
    assert background() != light


def test_the_console_asks_for_the_token(page, serve, monkeypatch):
    monkeypatch.setenv("SYNERGY_TOKEN", token := "a-long-enough-token")
    api = serve()
    synergy.load_team("team.yaml").start(id="r")
    visit(page, api)
    page.get_by_label("Token").fill("wrong")
    press(page, "Sign in")
    expect(page.get_by_text("That is not the server's token.")).to_be_visible()
    page.get_by_label("Token").fill(token)
    press(page, "Sign in")
    press(page, "Resume")
    has_status(page, "finished")


def names(page):
    return page.locator(".rows strong")


def corrected(page, api):
    api.start()
    api.wait()
    visit(page, api, "memo")
    expect(page.get_by_role("group", name="Hypotheses")).to_contain_text("refuted")
    say(page, "Actually, 52% of drivers book online, not 31%.")
    expect(page.locator(".line .old-new")).to_have_text(f"Old{FACT}New52% of drivers book online.")


def test_a_dropped_experiment_is_read_changed_and_its_figures_open(page, serve, monkeypatch):
    monkeypatch.setenv("SYNERGY_PROFILE", "small")
    api = serve()
    page.goto(f"{api.url}/#/new")
    page.get_by_label("Your question").fill("We ran an A/B test of a new checkout. Ship it?")
    dropped = page.evaluate_handle(
        """files => {
            const data = new DataTransfer();
            for (const [name, text] of files) data.items.add(new File([text], name));
            return data;
        }""",
        [["test.csv", CHECKOUT], ["photo.png", "x"]],
    )
    page.locator("form").dispatch_event("drop", {"dataTransfer": dropped})
    expect(page.get_by_text("photo.png cannot be read")).to_be_visible()
    expect(page.locator(".sheet")).to_contain_text(re.compile("test.csv 600 .*boughtyes or no"))
    press(page, "Continue")
    expect(page.get_by_label("The arms are in")).to_have_value("flow")
    expect(page.get_by_label("Control")).to_have_value("old")
    page.get_by_label("Role: bought").select_option("Decides")
    page.get_by_label("Role: refunded").select_option("Only shown")
    page.get_by_label("Better: bought").select_option("Lower")
    page.get_by_text("Name, team").click()
    page.get_by_label("Name of the run").fill("Q3: the new checkout / take 2")
    press(page, "Start the run")

    has_status(page, "finished")
    expect(page.locator("h1")).to_have_text("Q3: the new checkout / take 2")
    expect(page.locator(".headline")).to_contain_text("Keep old")
    design = synergy.list_runs()[0].result().design
    assert (design.metrics, design.guardrails) == (("bought",), ())
    page.locator(".figures").get_by_role("button", name="50.0%").first.click()
    expect(page.get_by_role("dialog").locator("pre")).to_contain_text("FROM test")
    expect(page.get_by_role("group", name="Rows")).to_contain_text(
        re.compile("new3000.5.*old3000.2")
    )
    page.locator(".headline").get_by_role("button").press("Enter")
    expect(page.get_by_role("dialog").locator(".tree")).to_be_visible()
    page.keyboard.press("Escape")
    page.locator(".chart strong").first.get_by_role("button").press("Enter")
    expect(page.get_by_role("group", name="Rows")).to_be_visible()

    page.go_back()
    expect(page.get_by_label("Better: bought")).to_have_value("lower_is_better")
    page.go_forward()
    page.get_by_role("link", name="New run").click()
    expect(page.get_by_label("Your question")).to_have_value("")


def test_the_form_keeps_what_was_typed_and_works_with_the_model_down(page, serve, server, write):
    api = serve({"members": "ann", "goal": "Find a quay in {town}."}, inputs=["town"])
    page.goto(f"{api.url}/#/new")
    page.get_by_label("Your question").fill("Ship it?")
    page.get_by_label("Town").fill("Oban")
    page.reload()
    page.get_by_label("Documents and tables").set_input_files(write("test.csv", CHECKOUT))
    page.get_by_role("link", name="Runs").click()
    page.go_back()
    server.close()
    press(page, "Continue")
    expect(page.get_by_text("The model could not read it.")).to_be_visible()
    page.get_by_label("The arms are in").select_option("flow")
    press(page, "Start the run")
    has_status(page, "failed")
    started = synergy.list_runs()[0].events()[0]
    assert (started.title, started.inputs) == ("Ship it?", {"town": "Oban"})
    assert started.experiment.by == "flow"


def test_runs_are_searched_renamed_and_removed_and_back_keeps_the_place(page, serve):
    api, team = serve(), synergy.load_team("team.yaml")
    for n in range(40):
        team.start(f"We sail to {'Mull' if n % 4 else 'Skye'} on day {n}.", id=f"r{n}")
    page.goto(api.url)
    press(page, "Show older runs")
    page.get_by_role("link", name="Skye on day 4").click()
    has_status(page, "stopped")
    page.go_back()
    expect(page.get_by_role("link", name="Skye on day 4")).to_be_focused()
    expect(page.get_by_role("link", name="Skye on day 4")).to_be_in_viewport()

    page.get_by_label("Search runs").fill("skye 36")
    expect(names(page)).to_have_text(["We sail to Skye on day 36"])
    names(page).click()
    page.locator("summary", has_text="More").press("Enter")
    press(page, "Rename…")
    page.keyboard.type("Skye, für Zoë\n")
    expect(page.locator("h1")).to_have_text("Skye, für Zoë")
    page.go_back()
    expect(names(page)).to_have_text(["Skye, für Zoë"])
    page.go_forward()
    for key in ("Enter", None):
        page.locator("summary", has_text="More").click()
        press(page, "Remove…")
        assert len(synergy.list_runs()) == 40
        page.keyboard.press(key) if key else press(page, "Remove for good")
    expect(page.get_by_text("39 runs")).to_be_visible()


def test_a_correction_is_confirmed_on_purpose_shown_once_and_undone(page, serve):
    api = serve(**RULED)
    corrected(page, api)
    page.keyboard.type("and ")
    page.reload()
    expect(page.get_by_role("textbox", name="Message")).to_have_value("and ")
    expect(page.locator(".line .outcome span")).to_have_text("Nothing has changed yet.")
    assert api.get("runs/r")["changes"] == []

    press(page, "Replace")
    expect(page.locator(".headline")).to_contain_text("Persevere")
    expect(page.get_by_role("group", name="Hypotheses")).to_contain_text(re.compile("52%.*valid"))
    expect(page.locator(".memo").get_by_text("H1 was refuted, and is now validated")).to_have_count(
        1
    )
    expect(page.locator(".line .outcome span")).to_have_text("Done.")
    press(page, "Undo")
    expect(page.get_by_role("group", name="Hypotheses")).to_contain_text("refuted")
    expect(page.locator(".line .outcome span")).to_have_text("This was undone.")


def test_a_tables_figure_is_shown_before_it_is_set_aside(page, serve, write, monkeypatch):
    monkeypatch.setenv("SYNERGY_PROFILE", "small")
    write("users.csv", "\n".join(["user,renewed", *(f"u{n},{n < 312}" for n in range(400))]))
    own = {"problem": "78% of users renewed.", "vital": ["At least 70% of users renewed."]}
    finished(page, serve(documents="users.csv", **RULED | own))
    say(page, "30% of users renewed, not 78%.")
    expect(page.locator(".line .old")).to_contain_text(["78% of users renewed.", "From a table"])


def test_with_the_model_down_nothing_reads_as_done_and_no_words_are_lost(page, serve, server):
    api = serve(**RULED, facts=["The ferry is old."])  # Only a model can test against such facts.
    corrected(page, api)
    server.close()
    press(page, "Replace")
    has_status(page, "failed")
    for _ in range(2):
        expect(page.locator(".line .outcome span")).to_contain_text("Stored, but not all")
        expect(page.locator(".changes")).to_contain_text("Resume the run.")
        page.reload()
    say(page, "The quay is long.")
    expect(page.locator("[data-kind=error]")).to_be_visible()
    expect(page.get_by_role("textbox", name="Message")).to_have_value("The quay is long.")
    page.route("**/chat", lambda route: None)  # No reply comes.
    say(page, "The pier is short.")
    page.reload()
    expect(page.get_by_role("textbox", name="Message")).to_have_value("The pier is short.")


def test_a_choice_against_the_rules_says_so_and_the_boss_has_beliefs(page, serve):
    api = serve(**RULED | {"decision": RULED["decision"] | {"approval": True}})
    finished(page, api)
    has_status(page, "waiting")
    expect(page.locator(".request .notice")).to_be_hidden()
    page.get_by_role("radio", name="persevere").press("Space")
    expect(page.locator(".request .notice")).to_contain_text("The rules disagree with persevere")
    page.keyboard.press("Enter")
    has_status(page, "waiting")
    press(page, "Choose persevere")
    has_status(page, "finished")
    expect(page.locator("[data-kind=decision]")).to_contain_text("The rules disagree")
    page.get_by_role("link", name="Memo").click()
    expect(page.locator(".memo")).to_contain_text("recommend pivot, and the decision is persevere")
    page.get_by_role("link", name="Beliefs").click()
    page.get_by_role("group", name="Member").get_by_role("button", name="Lee").click()
    expect(page.locator(".history")).to_contain_text("Lee's synthesis")


def test_words_outlast_another_tabs_answer_and_a_new_figure_can_stand_beside(page, serve):
    api = serve({"approval": True}, **BOOKING)
    finished(page, api)
    page.get_by_text("Add a comment").click()
    page.get_by_label("Measurements").fill("Wait for the survey.")
    api.post("runs/r/resume", approve=True, answer="In the trial, 52% of drivers book online.")
    expect(page.locator(".request .old-new")).to_contain_text(f"Old{FACT}NewIn the trial")
    page.reload()
    press(page, "Keep both")
    has_status(page, "finished")
    expect(page.get_by_role("button", name=FACT).first).not_to_have_attribute(
        "data-status", "retracted"
    )
    press(page, "Move it to the chat")
    expect(page.get_by_role("textbox", name="Message")).to_have_value("Wait for the survey.")


def test_a_team_with_no_decision_opens_on_its_output_and_prints_only_that(page, serve, server):
    made = "## Offer\n\n**31%** of drivers book online.\n\n3. **Sail** <b class=made>daily</b>"
    server.script = lambda call: made if call.shape == "prose" else None
    api = serve({"members": "ann", "expects": "An offer."}, problem=FACT, decision=None)
    api.start()
    api.wait()
    visit(page, api, "")
    expect(page.locator(".output h2")).to_have_text("Offer")
    expect(page.locator(".output ol[start='3']")).to_have_text("Sail <b class=made>daily</b>")
    expect(page.locator(".checked .claim").first).to_have_attribute("data-status", "supported")
    page.locator(".output").get_by_role("button", name=FACT).click()
    expect(page.get_by_role("dialog")).to_contain_text("problem")
    page.emulate_media(media="print")
    expect(page.locator(".output")).to_be_visible()
    for part in (".bar", ".chat", ".tabs", ".evidence"):
        expect(page.locator(part)).to_be_hidden()
