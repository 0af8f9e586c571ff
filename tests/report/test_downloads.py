"""The memo and the findings as files, from Python, the command line and the service."""

import base64
import csv
import io
import re
import zipfile
from xml.etree import ElementTree

import docx
import openpyxl
import pytest
from bs4 import BeautifulSoup
from experiments import exact, save

import synergy
from synergy.records.findings import Curve, Group
from synergy.report.charts import Chart
from synergy.report.word import document

ARM = "=1+1<script>alert(1)</script>"
NAMES = ("memo.html", "memo.md", "memo.docx", "findings.csv")


@pytest.fixture
def run(start):
    table = save(exact({"old": (400, 4000), ARM: (520, 4000)}))
    design = {"by": "arm", "control": "old"}
    run = start("We tested a new banner.", docs=[table], experiment=design, max_turns=1, id="r")
    run.wait()
    return run


def test_each_file_has_the_memo_its_chart_and_its_query_and_text_stays_text(run):
    result = run.result()
    finding = next(f for f in result.findings if f.kind == "comparison")

    page = BeautifulSoup(run.download("memo.html"), "lxml")
    assert page.h1.text == result.memo.headline and ARM in page.table.text and page.svg
    assert finding.query in page.text and "full record" not in page.text and not page.script
    assert page.select("sup a") and all(page.find(id=a["href"][1:]) for a in page.select("sup a"))

    text = run.download("memo.md").decode()
    ((name, drawn),) = re.findall(r"^\[(.+)\]: data:image/svg\+xml;base64,(.+)$", text, re.M)
    assert f"][{name}]" in text and finding.query in text
    assert ElementTree.fromstring(base64.b64decode(drawn)).tag.endswith("}svg")

    word = docx.Document(io.BytesIO(run.download("memo.docx")))
    headings = [p.text for p in word.paragraphs if p.style.name.startswith("Heading")]
    assert (headings[0], headings[-1]) == (result.memo.headline, "Sources")
    assert any(ARM in cell.text for row in word.tables[0].rows for cell in row.cells)
    assert next(r.text for p in word.paragraphs for r in p.runs if r.bold).startswith("⟨F")
    assert len(word.inline_shapes) == 1 and finding.query in [p.text for p in word.paragraphs]

    rows = list(csv.DictReader(io.StringIO(run.download("findings.csv").decode("utf-8-sig"))))
    assert [row["id"] for row in rows] == [f.id for f in result.findings]
    row = next(row for row in rows if row["id"] == finding.id)
    assert (row["group"], float(row["value"])) == (f"'{ARM}", pytest.approx(0.03))
    assert (float(row["low"]), float(row["high"])) == finding.interval


def test_the_service_and_the_command_give_the_same_files(run, serve, cli, write, tmp_path):
    api = serve()
    for name in NAMES:
        response = api.send("GET", f"/api/runs/r/download/{name}")
        assert response.headers["content-disposition"] == f'attachment; filename="r-{name}"'
        assert cli("download", "r", name.upper()).exit_code == 0
        saved = (tmp_path / name.upper()).read_bytes()
        assert saved[:2] == b"PK" if name == "memo.docx" else saved == response.content
    for path in ("r/download/report.md", "nobody/download/memo.md"):
        assert api.send("GET", f"/api/runs/{path}").status_code == 404

    brief = write("brief.md", "Mine.")
    assert "--force" in cli("download", "r", brief).output and brief.read_text() == "Mine."
    assert cli("download", "r", brief, "--force").exit_code == 0 and brief.read_text() != "Mine."
    assert ".docx" in cli("download", "r", "memo.pdf").output


def test_a_team_with_no_decision_hands_on_its_output(team, server):
    fact = "The quay at Oban is 90 metres long."
    said = f"# Port guide\n\n{fact}\n\n1. Book.\n2. Sail.\n\n## Back\n\n1. Queue <b>here</b>."
    server.script = lambda call: said if call.shape == "prose" else None
    run = team({"members": "ann", "expects": "A guide."}, decision=None, problem=fact)
    assert run.wait().output == said
    word = docx.Document(io.BytesIO(run.download("memo.docx")))
    shown = [(p.style.name, p.text) for p in word.paragraphs]
    assert shown[:2] == [("Heading 1", "Port guide"), ("Normal", fact)]
    assert ("List Number", "Queue <b>here</b>.") in shown and ("Heading 2", "Sources") in shown
    lists = [p._p.pPr.numPr.numId.val for p in word.paragraphs if p.style.name == "List Number"]
    assert lists[0] == lists[1] != lists[2]
    assert synergy.open_run(run.id).download("findings.csv").count(b"\n") == 1


@pytest.mark.parametrize("form", ["dots", "bars", "line"])
def test_a_chart_in_word_holds_its_figures_and_no_formula(form):
    rows = (
        Group(name="=A1&<\uffff", value=-2, interval=(-3, 1), n=9),
        Group(name="b", value=5, n=9),
    )
    curves = (Curve(name="=2", values=(1,), n=3),) * (form == "line")
    chart = Chart("=SUM(1)</c:v>", rows, "", form=form, curves=curves)
    content = document("\ufffe", "![a](1)\n\n![b](2)", {"1": chart, "2": chart})
    with zipfile.ZipFile(io.BytesIO(content)) as files:
        drawn = ElementTree.fromstring(files.read("word/charts/chart2.xml"))
        sheet = openpyxl.load_workbook(files.open("word/embeddings/chart2.xlsx")).active

    def values(tag):
        return [float(v.text) for v in drawn.findall(f".//{{*}}{tag}")[-1].findall(".//{*}v")]

    assert values("val") == [row[-1].value for row in sheet.rows][1:] == [-2, 5]
    assert sheet["A2"].value.startswith("=A1&<") and sheet["B1"].data_type == "s"
    assert not [cell for row in sheet.rows for cell in row if cell.data_type == "f"]
    assert form == "line" or (values("minus"), values("plus")) == ([1, 0], [3, 0])
