"""A role's file stays its own until a person says otherwise."""

import json
import random
import shlex
import shutil
from pathlib import Path

import pytest

import synergy
from synergy.mcp.folders import Folders
from synergy.retrieval.collection import shared_collections
from synergy.retrieval.marks import is_alike, marks_of

SECRET = "The floor price for kayaks is $410. Nobody may offer less without asking Dana first."
OPEN = "Kayaks are delivered on Tuesdays."
ROWS = "buyer,rebate,year\nKeel,17,2031\nMast,23,2031\nOar,29,2032\n"


@pytest.fixture
def team(write):
    write("team/open.md", OPEN)
    write("team/deals/floor.md", SECRET)
    write("team/deals/old/rebates.csv", ROWS)
    synergy.ingest("team")
    synergy.ingest("team/deals", role="sales")
    return Path("team").resolve()


def seen(*docs):
    """The names of the files whose passages or tables everyone gets."""
    (found,) = shared_collections(synergy.Settings.load(), [*map(str, docs)], library=not docs)
    places = [p.source.split(" › ")[0] for p in found.passages]
    places += [file.path for file in found.table_files]
    return {Path(place).name for place in places}


def renamed_and_rewritten(team):
    (team / "deals").rename(team / "q3")
    (team / "q3/floor.md").unlink()
    (team / "q3/new.md").write_text("Canoes may go for $300.")


def moved_and_rewritten(team):
    (team / "deals/floor.md").rename(team / "a.md").write_text("Canoes may go for $300.")


def copied_and_edited(team):
    (team / "a.txt").write_text(SECRET.replace("410", "395") + " Ask soon.")
    (team / "b.tsv").write_text(ROWS.replace(",", "\t").replace("29", "31") + "Bow\t5\t2033\n")
    shutil.rmtree(team / "deals")


def added_later_and_copied(team):
    (team / "deals/new.md").write_text("Canoes may go for $300.")
    shutil.copy(team / "deals/new.md", team / "a.md")


def renamed_and_the_old_path_dropped(team):
    (team / "deals").rename(team / "q3")
    synergy.ingest(team / "deals")
    synergy.ingest(team / "q3")
    synergy.forget_documents(team / "q3/old")
    synergy.ingest(team, role="all")


@pytest.mark.parametrize(
    "change",
    [
        lambda team: (team / "deals").rename(team / "q3"),
        lambda team: (team / "deals/old").rename(team / "archive"),
        lambda team: shutil.copytree(team / "deals", team / "backup"),
        lambda team: (team / "link.md").symlink_to(team / "deals/floor.md"),
        renamed_and_rewritten,
        moved_and_rewritten,
        copied_and_edited,
        added_later_and_copied,
        renamed_and_the_old_path_dropped,
    ],
)
def test_what_was_private_is_held_back_even_with_the_index_deleted(team, write, change):
    change(team)
    shutil.rmtree(".synergy/index")
    write("team/news.md", "The shop opens at nine.")
    assert seen(team) == seen() == {"open.md", "news.md"}


@pytest.mark.parametrize("role", ["all", "sales"])
def test_the_note_names_what_is_held_back_and_its_command_works(team, cli, role):
    (team / "deals").rename(team / "q3 deals")
    (note,) = (note for note in synergy.search("floor price").notes if "held back" in note)
    assert note.startswith(str(team / "q3 deals"))
    assert cli(*shlex.split(note.split("`")[1])[1:-1], role).exit_code == 0
    assert cli("forget", team / "deals").exit_code == 0
    found = synergy.search("What is the floor price for kayaks?", role="sales")
    assert "$410" in str(found.passages) and not found.notes
    (team / "q3 deals").rename(team / "q4")
    assert seen() == {"open.md", *["floor.md", "rebates.csv"] * (role == "all")}


def test_opening_one_copy_opens_no_other_file(team):
    shutil.copytree(team / "deals", team / "backup")
    synergy.ingest(team / "backup/floor.md", role="all")
    assert seen() == {"open.md", "floor.md"}


def test_a_file_that_is_moved_in_turns_private_and_one_that_is_copied_in_does_not(team, write):
    plan = write("team/plan.md", "We will open a second shop by the lake in spring.")
    assert seen() == {"open.md", "plan.md"}
    shutil.copy(team / "open.md", team / "deals")
    plan.rename(team / "deals/plan.md")
    assert seen() == {"open.md"}
    (team / "deals/plan.md").rename(plan)
    assert seen() == {"open.md"}


def test_a_form_that_all_had_stays_open_when_a_role_fills_it_in(team, write):
    form = "This agreement is made between the shop and the buyer, and lasts for one year."
    write("team/form.md", form)
    assert "form.md" in seen()
    write("team/deals/keel.md", f"{form} Keel pays $380 for each boat.")
    write("team/form.md", f"{form} Sign below.")
    shutil.copy(team / "deals/keel.md", team)
    assert seen() == {"open.md", "form.md"}


def test_another_role_does_not_get_it_either(team, write):
    synergy.ingest(write("art/logo.md", "The logo is green.").parent, role="design")
    (team / "deals/floor.md").rename("art/floor.md")
    found = synergy.search("What is the floor price for kayaks?", role="design")
    assert "$410" not in str(found.passages) and "held back" in " ".join(found.notes)


def test_neither_an_audit_nor_an_mcp_client_gets_it(team):
    (team / "deals").rename(team / "q3")
    (claim,) = synergy.audit("The floor price for kayaks is $410.", docs=[team]).claims
    assert claim.status != "supported"
    with pytest.raises(synergy.InputError, match="outside"):
        Folders([team], synergy.Settings.load()).path("q3/floor.md")


def test_a_workspace_from_before_there_were_marks_holds_it_back_too(write):
    team = write("team/open.md", OPEN).parent
    write("team/deals/floor.md", SECRET)
    synergy.search("kayaks", docs=team)
    owners = {str(team): "", str(team / "deals"): "sales"}
    write(".synergy/library.json", json.dumps({"format": 1, "owners": owners, "forgotten": {}}))
    (team / "deals").rename(team / "q3")
    assert seen() == {"open.md"}


@pytest.mark.parametrize("stored, said", [('{"format": 2}', "Upgrade"), ("", "damaged")])
def test_marks_that_cannot_be_read_open_nothing(team, write, stored, said):
    write(".synergy/private.json", stored)
    with pytest.raises(synergy.InputError, match=said):
        seen()


@pytest.mark.parametrize("seed", range(5))
def test_an_edited_table_is_alike_and_another_with_the_same_columns_is_not(write, tmp_path, seed):
    draw = random.Random(seed)

    def rows():
        return [
            f"{n},{draw.choice('ab')},{draw.choice('xy')},{draw.randrange(99)}" for n in range(300)
        ]

    first = rows()
    edited = draw.sample(first, 250) + rows()[:30]
    files = [
        write(f"{n}.csv", "\n".join(["id,plan,area,paid", *table]))
        for n, table in enumerate([first, edited, rows()])
    ]
    one, copy, other = (marks.text for marks in marks_of(files, tmp_path).values())
    assert is_alike(one, copy, set()) and not is_alike(one, other, set())
