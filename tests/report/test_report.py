from pathlib import Path

from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from standin import example

from synergy.report.markup import escape

HOSTILE = "<script>alert(x)</script> ![a](http://e.example/a.png) [b](javascript:c) | *d* \x1b[2J"


def test_the_report_opens_with_the_memo_and_cites_its_sources(start, server):
    said = "78% of users use the app every week. Churn is 9% a month."
    server.script = lambda call: said if call.is_response else None
    result = start(phase="learn").wait()
    page = BeautifulSoup(result.report_html.read_text(), "html.parser")
    headings = [h.text for h in page.find_all("h2")]
    record = headings.index("The full record")
    assert page.find("h1").text == result.memo.headline
    assert headings[:5] == [turn.question for turn in result.turns[:5]]
    assert headings[record + 1 : record + 7] == [
        "Decision: persevere",
        "Evidence",
        "Beliefs",
        "Open questions",
        "Assumptions",
        "Transcript",
    ]
    assert page.find("h3").text == "Priorities"
    assert "78% of users use the app every week.⟨2⟩ Churn is 9% (assumed) a month.†" in page.text
    sources = page.find("h3", string="Sources").find_next("ul").find_all("li")
    assert sources[1].text.strip().startswith("⟨2⟩ problem.md:7: “78% of users")
    assert "⟨2⟩" in page.find(id=page.find("a", string="2")["href"][1:]).text
    assert "Churn is 9%" in page.find("h2", string="Assumptions").find_next("ul").text


def test_text_from_users_and_models_stays_text(cli, server):
    def script(call):
        if not call.schema:
            return f"{HOSTILE}\n# Heading\n<img src=x>"
        value = example(call.schema, call.schema)
        return {k: HOSTILE if str(v).startswith("some") else v for k, v in value.items()}

    server.script = script
    problem = "We sell `</title><script>x</script>` kites."
    done = cli(
        "run",
        "lean-startup",
        "--phase",
        "build",
        "--id",
        "a",
        "--problem",
        problem,
        "--hypothesis",
        HOSTILE,
    )
    assert done.exit_code == 0 and "\x1b" not in done.output
    markdown, html = (Path(path).read_text() for path in cli("report", "a").stdout.splitlines())
    for rendered in (html, MarkdownIt("commonmark").enable("table").render(markdown)):
        page = BeautifulSoup(rendered, "html.parser")
        assert not page.find_all(["script", "img", "link", "iframe"])
        assert all(link["href"].startswith("#source-") for link in page.find_all("a"))
        assert len(page.find_all("h1")) == 1
        assert [len(table.find_all("td")) for table in page.find_all("table")] == [3, 4]
        assert "<script>alert(x)</script>" in page.text


@given(st.text("\\`*_[]<>|~#&;-+=!():/.1a \n$", min_size=1).filter(str.strip))
def test_escaped_text_renders_as_itself(text):
    page = BeautifulSoup(
        MarkdownIt("commonmark").enable("strikethrough").render(escape(text)), "html.parser"
    )
    assert [tag.name for tag in page.find_all()] == ["p"]
    assert page.p.text == " ".join(text.split())
