import json
import runpy
import sqlite3
from contextlib import closing
from datetime import datetime
from pathlib import Path

import firms
import pytest
from hosts import InProcess

import synergy
from synergy.api import network
from synergy.text.figures import figures

REQUEST = "Send my glass vase from Ely to Bath within 5 hours."


def firm(name, **options):
    return {"member": f"{firms.__file__}:Firm", "options": {"name": name} | options}


@pytest.fixture
def auction(team):
    """A run with one task for these roles. The user has 100 credits."""

    def auction(roles, **rules):
        phase = {"questions": "Which port is cheap?", "members": [name.lower() for name in roles]}
        return team(phase, roles=roles, routing="contract-net", auction={"grant": 100} | rules)

    return auction


def statuses(result):
    return {bid.bidder: bid.status for auction in result.auctions for bid in auction.bids}


def funds(name="user"):
    statement = network.statement_of(name, synergy.Settings.load())
    return statement.balance, statement.in_escrow


def approved(run):
    result = run.wait()
    while result.status == "waiting":
        result = run.resume(approve=True).wait()
    return result


def test_local_and_remote_members_bid_and_the_winner_is_paid_after_approval(auction, host):
    roles = {
        "Dear": firm("Dear", price=30),
        "Far": {"url": host("Far", price=10).url},
        "Busy": firm("Busy", fault="busy"),
        "Greedy": firm("Greedy", price=90),
    }
    run = auction(roles, max_price=50)
    asked = run.wait()
    assert asked.waiting.text.startswith("Hire Far for 10 credits")
    assert (funds(), firms.diary()) == ((0, 0), [])
    result = run.resume(approve=True).wait()
    assert statuses(result) == {"Far": "paid", "Dear": "rejected"}
    assert {a.bidder: a.kind for a in result.auctions[0].absent} == {
        "Busy": "declined",
        "Greedy": "dropped",
    }
    assert firms.diary() == ["Far won", "Far works", "Dear lost"]
    assert (funds(), funds("far/it")) == ((90, 0), (10, 0)) and run.verify().verified


@pytest.mark.parametrize(("weight", "winner"), [("price_weight", "Cheap"), ("time_weight", "Fast")])
def test_the_weights_decide(auction, weight, winner):
    roles = {"Cheap": firm("Cheap", price=5, seconds=90), "Fast": firm("Fast", price=9, seconds=30)}
    assert auction(roles, **{weight: 10}).wait().auctions[0].bids[0].bidder == winner


def test_roles_of_a_model_bid_for_nothing_and_need_no_approval(team):
    result = team({"hear_everyone": True}, routing="contract-net").wait()
    assert result.status == "finished" and len({turn.member for turn in result.turns}) == 3


def test_the_work_of_a_member_that_dies_goes_to_the_next_bidder(auction, firm_file, closed):
    files = firm_file("Frail", price=5, fault="dies"), firm_file("Sound", price=20)
    frail, sound = (closed(InProcess("host", file, "--role", "it")) for file in files)
    roles = {"Frail": {"url": frail.url}, "Sound": {"url": sound.url}}
    result = approved(auction(roles))
    assert frail.process.wait(10) == -9 and result.status == "finished"
    assert statuses(result) == {"Frail": "refunded", "Sound": "paid"}
    assert [turn.member for turn in result.turns] == ["Sound"] and funds() == (80, 0)


def test_an_oversized_or_slow_reply_is_refunded_and_a_late_bid_dropped(auction, firm_file, closed):
    faults = {"Huge": "huge", "Slow": "slow", "Late": "slow bid"}
    files = {name: firm_file(name, price=1, seconds=1, fault=f) for name, f in faults.items()}
    agents = {name: closed(InProcess("host", f, "--role", "it")) for name, f in files.items()}
    roles = {name: {"url": agent.url} for name, agent in agents.items()}
    result = approved(auction(roles | {"Near": firm("Near", price=20)}, seconds=3))
    assert statuses(result) == {"Huge": "refunded", "Slow": "refunded", "Near": "paid"}
    assert result.auctions[0].absent[0].reason == "It did not answer in 3 s."
    assert "overran" in str(result.notes) and funds() == (80, 0)


def test_refusing_offers_the_next_bid_and_nobody_ends_the_auction(auction):
    run = auction({name: firm(name, price=n) for n, name in enumerate(("A", "B", "C"), 1)})
    run.wait()
    assert run.resume(approve=False).wait().waiting.text.startswith("Hire B")
    result = run.resume(answer="nobody").wait()
    assert (result.auctions[0].outcome, result.turns, funds()) == ("refused", (), (0, 0))
    assert sorted(firms.diary()) == ["A lost", "B lost", "C lost"]


@pytest.mark.parametrize("approve", [None, False])
def test_nobody_refuses_the_last_bid_too_and_is_no_fact(auction, approve):
    run = auction({"Far": firm("Far", price=10)})
    run.wait()
    with pytest.raises(synergy.InputError, match="both approves"):
        run.resume(approve=True, answer="Nobody.")
    result = run.resume(approve=approve, answer="Nobody. Far is too dear.").wait()
    assert statuses(result) == {"Far": "rejected"} and "**Refused**" in result.report.read_text()
    said = [claim.text for claim in result.claims if claim.by == "user"]
    assert "Far is too dear." in said and "Nobody." not in said


def test_the_boss_decides_knowing_which_task_nobody_did(auction, server):
    run = auction({"Far": firm("Far", price=10)})
    run.wait()
    assert run.resume(approve=False).wait().status == "finished"
    assert "No bidder did this task: Which port is cheap?" in server.shaped("Decision")[0].text


def test_a_refused_step_of_a_plan_stops_the_run_and_is_offered_again(team):
    steps = {"members": ["far"], "only_follow_ups": True, "follow_ups": 1}
    roles, rules = {"Far": firm("Far", price=10)}, {"grant": 100}
    run = team({"members": "ann"}, steps, roles=roles, routing="contract-net", auction=rules)
    run.wait()
    refused = run.resume(approve=False).wait()
    assert "No bid was accepted for the task" in refused.stop_reason and not refused.decision
    result = approved(run)
    assert (result.status, statuses(result)["Far"]) == ("finished", "paid")


def test_rejected_work_is_refunded_and_its_claims_withdrawn(auction):
    run = auction({"Far": firm("Far", price=10)}, review=True)
    run.wait()
    assert run.resume(approve=True).wait().waiting.kind == "work" and funds() == (90, 10)
    result = run.resume(approve=False).wait()
    assert statuses(result) == {"Far": "refunded"} and funds() == (100, 0)
    assert {claim.status for claim in result.claims if claim.by == "Far"} == {"retracted"}


def test_a_run_without_credits_says_how_to_get_them_and_goes_on(auction, cli):
    run = auction({"Far": firm("Far", price=10)}, grant=0)
    assert "network credits --add" in approved(run).stop_reason
    cli("network", "credits", "--add", 10)
    assert (run.wait().status, funds()) == ("finished", (0, 0))


def test_a_run_killed_after_any_step_pays_once(auction):
    run = auction({"Bad": firm("Bad", price=1, fault="raises"), "Far": firm("Far", price=10)})
    whole = approved(run)
    with closing(sqlite3.connect(".synergy/journal.sqlite", isolation_level=None)) as db:
        rows = db.execute("SELECT * FROM events").fetchall()
        settled = [n for n, row in enumerate(rows) if row[2].startswith("settled/")]
        for cut in (settled[-1], settled[-1] + 1):  # The ledger is ahead of the journal, or level.
            db.execute("DELETE FROM events")
            db.executemany("INSERT INTO events VALUES (?, ?, ?, ?, ?)", rows[:cut])
            assert statuses(approved(run)) == statuses(whole) and funds() == (90, 0)


def test_outcomes_ratings_and_reviews_make_a_reputation(auction, server, cli):
    roles = {"A": firm("A", price=5), "B": firm("B", price=5)}
    run = auction(roles)
    result = approved(run)
    assert statuses(result) == {"A": "paid", "B": "rejected"}
    claim = next(claim for claim in result.claims if claim.by == "A")
    synergy.open_kb(run.id).retract(claim.id, "It is dear.")
    server.script = lambda call: {"answer": "negative"} if "Rude" in call.text else None
    rated = cli("network", "rate", run.id, 1, 1, "--review", "Rude and late.", "--json")
    assert json.loads(rated.stdout)["read_by_model"] == "negative"
    assert run.verify().verified
    assert cli("network", "rate", run.id, 2, 5).exit_code == 2
    assert cli("network", "rate", run.id, 1, 6).exit_code == 2

    again = auction(roles)
    first, second = again.wait().auctions[0].bids
    known = second.reputation
    assert (first.bidder, known.delivered, known.stars, known.reviews_by_model) == ("B", 1, 1, 0)
    assert known.overturned == 1
    assert "as read by a model" in again.resume(approve=False).wait().waiting.details


def test_a_verdict_waits_in_the_mailbox_of_a_bidder_that_has_left(auction, host, cli):
    far = host("Far", price=20)
    run = auction({"Near": firm("Near", price=1), "Far": {"url": far.url}})
    run.wait()
    far.close()
    run.resume(approve=True).wait()
    assert "Your bid lost" in cli("network", "mail", "--as", "far/it").stdout


def test_logistics_drops_the_forged_bid_and_settles_on_delivery(start, server):
    route = {"pick_up_at": "Ely", "deliver_to": "Bath"}
    server.script = lambda call: route if "pick_up_at" in str(call.schema) else None
    run = start(REQUEST, scenario="logistics")
    result = approved(run)
    assert result.status == "finished", result.stop_reason
    delivery = result.auctions[-1]
    assert (
        delivery.task
        == "Deliver the fragile parcel from Ely to Bath. It must arrive within 5 hours."
    )
    assert statuses(result) == {
        "Planner": "paid",
        "Box & Straw": "paid",
        "Fen Vans": "paid",
        "Rail Runner": "rejected",
    }
    absent = {one.bidder: one.reason for one in delivery.absent}
    assert "forged" in absent["Swift & Shady"] and "cannot be there" in absent["Slow Barge"]
    assert (funds(), funds("firms/van")) == ((28, 0), (25, 0)) and run.verify().verified


@pytest.mark.parametrize(
    ("words", "hours"),
    [
        ("by noon", 2),
        ("by 5 PM tomorrow", 31),
        ("tomorrow by noon", 26),
        ("on Friday, before 9:30 am", 95.5),
        ("by 5 PM this Friday", 103),
        ("by noon on 3 May", None),
        ("by 5:30 pm next Friday", None),
    ],
)
def test_logistics_reads_a_deadline_with_its_day_or_not_at_all(words, hours):
    code = runpy.run_path(Path(__file__).parents[2] / "scenarios/logistics/deadlines.py")
    deadline, monday = code["deadline_in"](f"It must arrive {words}."), datetime(2024, 1, 1, 10)
    assert (deadline and code["seconds_until"](deadline, monday) / 3600) == hours


def test_a_time_of_day_is_no_bare_number():
    assert [figure.unit for figure in figures("By 5 PM or 9am, send 5 amps.")] == ["pm", "am", ""]
