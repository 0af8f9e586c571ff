import json
import os
import signal
import sqlite3
import subprocess
import time
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import pytest
from conftest import SYNERGY
from hypothesis import given, settings
from hypothesis import strategies as st
from standin import Raw, refusal

import synergy
from synergy.models.embedder import chosen_embedder
from synergy.reading.content import Document, Section
from synergy.retrieval.collection import Collection
from synergy.retrieval.passages import cut

REFUNDS = "When are refunds paid?"
MARGIN = "What is the gross margin on helmets?"


@pytest.fixture
def docs(write):
    write("docs/refunds.md", "# Refunds\n\nRefunds are paid within 14 days.")
    write("docs/money/margin.txt", "The gross margin on helmets is 61%.")
    return write("docs/ship.txt", "Parcels leave the warehouse on Mondays.").parent


def found(query, **options):
    return " ".join(passage.text for passage in synergy.search(query, **options).passages)


def counts(done):
    return done.added, done.changed, done.removed, done.unchanged


def test_ingest_adds_for_good_and_docs_only_for_the_command(cli, docs, write):
    other = write("other.txt", "The office dog is called Biscuit.")
    assert "Biscuit" in found("What is the office dog called?", docs=other)
    done = cli("ingest", docs, "--json")
    assert json.loads(done.stdout)["added"] == 3 and "Reading docs" in done.stderr
    assert "14 days" in found(REFUNDS)
    assert "Biscuit" not in found("What is the office dog called?")
    assert f"{docs}  (all)" in cli("ingest").stdout


def test_files_are_read_again_when_the_readers_change(docs, monkeypatch):
    synergy.ingest(docs)
    monkeypatch.setattr("synergy.reading.VERSION", "next")
    assert counts(synergy.ingest(docs)) == (0, 3, 0, 0)
    assert counts(synergy.ingest(docs)) == (0, 0, 0, 3)


def test_only_what_changed_is_read_again(docs, write):
    assert counts(synergy.ingest(docs)) == (3, 0, 0, 0)
    (docs / "refunds.md").touch()
    assert counts(synergy.ingest(docs)) == (0, 0, 0, 3)
    before = (docs / "ship.txt").stat()
    write("docs/ship.txt", "Parcels leave the warehouse on Fridays.")
    os.utime(docs / "ship.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
    (docs / "refunds.md").unlink()
    write("docs/new.txt", "Lights carry a two-year warranty.")
    assert counts(synergy.ingest(docs)) == (1, 1, 1, 1)
    assert "Fridays" in found("When do parcels leave?") and "14 days" not in found(REFUNDS)


def test_a_folder_that_is_gone_is_searched_until_it_is_ingested_again(docs):
    synergy.ingest(docs)
    docs.rename("elsewhere")
    evidence = synergy.search(REFUNDS)
    assert "14 days" in evidence.passages[0].text and "is gone" in evidence.notes[0]
    done = synergy.ingest(docs)
    assert (done.removed, done.library) == (3, {})


def test_what_cannot_be_read_is_named_and_the_rest_go_on(cli, docs, write):
    bad = [write("a.docx", "PK"), write("b.png", "x"), write("c.csv", ""), write("d.json", "{")]
    result = cli("ingest", docs, *bad)
    assert result.exit_code == 0 and all(file.name in result.stderr for file in bad)
    assert "14 days" in found(REFUNDS)


def test_one_unreadable_file_is_an_error_and_is_not_kept(cli, write):
    for command in (["ingest"], ["search", "what", "--docs"], ["ask", "what", "--docs"]):
        result = cli(*command, write("a.pdf", "%PDF-1.7"))
        assert result.exit_code == 2 and "a.pdf" in result.stderr
    assert synergy.ingest().library == {}


def test_a_role_alone_sees_its_documents(docs):
    synergy.ingest(docs)
    synergy.ingest(docs / "money", role="Taylor")
    synergy.ingest(docs)
    synergy.ingest(docs / "money" / "margin.txt")
    assert "61%" in found(MARGIN, role="sales")
    assert "61%" not in found(MARGIN) + found(MARGIN, role="design")
    synergy.ingest(docs / "money", role="all")
    assert "61%" in found(MARGIN)
    with pytest.raises(synergy.InputError, match="sales"):
        synergy.ingest(docs, role="sails")


def test_a_run_shows_a_roles_documents_to_that_role_only(docs, server, start):
    synergy.ingest(docs / "money", role="sales")
    start(
        f"We sell helmets. {MARGIN} How large is the helmet margin? Is the margin on helmets high?",
        phase="learn",
    ).wait()
    told = {"You are Taylor" in call.text for call in server.calls if "61%" in call.text}
    assert True in told
    assert not [c for c in server.responses if "61%" in c.text and "You are Taylor" not in c.text]


def test_a_forgotten_file_leaves_no_trace_and_stays_out(cli, docs):
    synergy.ingest(docs)
    assert "61%" in found(MARGIN, docs=docs)
    assert json.loads(cli("forget", docs / "money" / "margin.txt", "--json").stdout)["files"] == 1
    stored = b"".join(f.read_bytes() for f in Path(".synergy").rglob("*") if f.is_file())
    assert b"helmet" not in stored and b"Mondays" in stored
    synergy.ingest(docs)
    assert "61%" not in found(MARGIN) and "14 days" in found(REFUNDS)
    synergy.ingest(docs / "money" / "margin.txt")
    assert "61%" in found(MARGIN)
    assert cli("forget", "nothing-here").exit_code == 2


def test_docs_brings_back_nothing_private_or_forgotten(docs):
    synergy.ingest(docs / "money", role="sales")
    assert "14 days" in found(REFUNDS, docs=docs)
    synergy.forget_documents(docs / "refunds.md")
    assert "61%" not in found(MARGIN, docs=docs) and "14 days" not in found(REFUNDS, docs=docs)
    assert "Left out" in synergy.search(MARGIN, docs=docs).notes[0]


def test_a_private_folder_does_not_turn_public_unnoticed(docs):
    synergy.ingest(docs)
    synergy.ingest(docs / "money", role="sales")
    synergy.forget_documents(docs / "money")
    assert synergy.ingest(docs / "money").library[str(docs / "money")] == "sales"
    (docs / "money").rename(docs / "money-2025")
    assert "was for sales alone" in " ".join(synergy.search(MARGIN).notes)


def test_a_linked_file_can_be_forgotten(docs, write):
    (docs / "link.txt").symlink_to(write("far.txt", "The office dog is called Biscuit."))
    synergy.ingest(docs)
    assert synergy.forget_documents(docs / "link.txt") == 1


def test_a_deleted_file_goes_from_what_docs_read_too(docs):
    found(REFUNDS, docs=docs)
    synergy.ingest(docs)
    assert stored_files() == 6
    (docs / "refunds.md").unlink()
    synergy.ingest()
    assert stored_files() == 4


def test_folders_of_one_name_are_cited_apart(write):
    folders = [write(f"{y}/notes/a.txt", f"Churn was {y % 10}%.").parent for y in (2023, 2024)]
    expected = {"2023/notes/a.txt", "2024/notes/a.txt"}
    assert {p.source for p in synergy.search("What was churn?", docs=folders).passages} == expected
    for folder in folders:
        synergy.ingest(folder)
    assert {p.source for p in synergy.search("What was churn?").passages} == expected


def test_a_library_of_format_1_opens_and_a_newer_one_is_refused(docs, write):
    stored = {"format": 1, "owners": {str(docs): ""}, "forgotten": {str(docs / "money"): ""}}
    write(".synergy/library.json", json.dumps(stored))
    assert "14 days" in found(REFUNDS) and "61%" not in found(MARGIN)
    write(".synergy/library.json", json.dumps(stored | {"format": 2}))
    with pytest.raises(synergy.InputError, match="Upgrade"):
        found(REFUNDS)


def stored_files():
    with suppress(sqlite3.Error):
        for catalog in Path(".synergy/index").glob("*/*/catalog.sqlite"):
            with closing(sqlite3.connect(catalog)) as db:
                return db.execute("SELECT count(*) FROM files").fetchone()[0]
    return 0


@pytest.mark.parametrize(
    "is_time", [stored_files, lambda: list(Path(".synergy/index").glob("*/*/chroma/*/*.sqlite3"))]
)
def test_ingest_survives_kill_9(docs, write, is_time):
    for n in range(12):
        write(f"docs/log{n}.md", "".join(f"# Day {n}.{d}\n\nIt rained.\n\n" for d in range(60)))
    with subprocess.Popen([*SYNERGY, "ingest", docs]) as process:
        while not is_time() and process.poll() is None:
            time.sleep(0.005)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    done = synergy.ingest(docs)
    assert done.unchanged > 0 and (done.added + done.unchanged, done.passages) == (15, 723)
    assert "14 days" in found("How long until I get my money back?")


def test_a_damaged_vector_store_is_rebuilt(docs):
    subprocess.run([*SYNERGY, "ingest", docs], check=True)
    (store,) = Path(".synergy/index").glob("*/*/chroma/*/*.sqlite3")
    store.write_bytes(b"damaged" * 1000)
    assert "14 days" in found(REFUNDS)


def test_a_reader_sees_what_another_process_adds(docs, write):
    synergy.ingest(docs)
    assert "14 days" in found(REFUNDS)
    more = write("more.txt", "The puppy in our workplace answers to Biscuit.")
    subprocess.run([*SYNERGY, "ingest", more], check=True)
    assert "Biscuit" in found("What is the workplace dog's name?")


@pytest.fixture
def hosted(server, monkeypatch):
    """Vectors of hashed words, in `server.width` dimensions."""

    def vector(text):
        places = {zlib.crc32(word.encode()) % server.width for word in text.lower().split()}
        return [float(n in places) for n in range(server.width)]

    def script(call):
        data = [{"index": n, "embedding": vector(t)} for n, t in enumerate(call.body["input"])]
        return Raw(body={"data": data[::-1]})

    server.script, server.width = script, 64
    monkeypatch.setenv("SYNERGY_EMBEDDER", "openai:vectors")
    return server


def test_searches_in_one_process_do_not_say_that_they_wait_for_a_command(docs, hosted, capsys):
    answer, delays = hosted.script, iter([4])

    def slow_at_first(call):
        time.sleep(next(delays, 0))
        return answer(call)

    hosted.script = slow_at_first
    with ThreadPoolExecutor() as pool:
        texts = list(pool.map(lambda _: found(REFUNDS, docs=docs), range(2)))
    assert all("14 days" in text for text in texts)
    assert "Waiting" not in capsys.readouterr().err


def test_an_embedder_on_this_machine_is_reached_past_any_proxy(docs, hosted, dead_proxy):
    synergy.ingest(docs)
    assert hosted.calls


def test_a_change_of_embedder_is_noticed(docs, hosted, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("SYNERGY_EMBEDDER", "local")
        synergy.ingest(docs)
    evidence = synergy.search(REFUNDS)
    assert "embedder changed" in evidence.notes[0] and "14 days" in evidence.passages[0].text
    assert [len(call.body["input"]) for call in hosted.calls] == [3, 1]
    hosted.width = 32
    with pytest.raises(synergy.ModelError, match="another length"):
        found(REFUNDS)


@pytest.mark.parametrize("fault", [refusal(401, "no"), Raw(body={"data": []}), Raw(body="{")])
def test_a_failing_embedder_is_named_and_loses_nothing(docs, hosted, fault):
    working, hosted.script = hosted.script, lambda call: fault
    with pytest.raises(synergy.ModelError, match="embedder vectors"):
        synergy.ingest(docs)
    hosted.script = working
    assert synergy.ingest().added == 3


def test_the_multilingual_embedder_searches_across_languages(docs, write, monkeypatch):
    monkeypatch.setenv("SYNERGY_EMBEDDER", "multilingual")
    write("docs/de.txt", "Die Lieferung nach Österreich kostet zwölf Euro.", "cp1252")
    evidence = synergy.search("How much does delivery to Austria cost?", docs=docs)
    assert evidence.grade == "correct" and "Österreich" in evidence.passages[0].text


WORDS = st.sampled_from(["lamp", "12.5%", "Ends.", "日本語" * 40, "x" * 900, "a-b/c?d=e&f" * 30])
LINES = st.lists(WORDS, min_size=1, max_size=150).map(" ".join)


@settings(max_examples=25)
@given(st.lists(LINES, min_size=1, max_size=3), LINES)
def test_passages_fit_the_window_and_lose_no_text(paragraphs, heading):
    model = chosen_embedder(synergy.Settings())
    document = Document((Section(tuple(paragraphs), (heading,), "page 2"),))
    passages = list(cut(document, "a.pdf", model))
    assert all(model.tokens(p.headed) + 2 < model.window for p in passages)
    assert all(p.locator.startswith("a.pdf › page 2 › ") for p in passages)
    assert "".join("".join(p.text for p in passages).split()) == "".join(
        "".join(paragraphs).split()
    )


def test_a_lone_passage_is_found_by_meaning_among_many_that_are_alike(write):
    things = """refunds helmets parcels dogs taxes pianos volcanoes passports bread chess glaciers
    vaccines tractors opera bees mortgages tennis printers whales coffee""".split()
    for n, thing in enumerate(things):
        days = "".join(f"# Day {n}.{d}\n\nIt rained.\n\n" for d in range(60))
        write(f"docs/{n}.md", f"{days}# Notes\n\nAll about {thing}.")
    collection = Collection(synergy.Settings.load(), [str(Path("docs").resolve())])
    assert [t for t in things if t not in collection.by_meaning(f"{t}?", 5)[0].text] == []
