"""Files of prose, read as people save them."""

import random
import re
import subprocess
import sys
import zipfile
from contextlib import suppress
from datetime import date
from pathlib import Path

import pptx
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.pdfgen.canvas import Canvas
from sample_files import (
    SCAN,
    cites,
    deck,
    docx,
    flowed_pdf,
    lines,
    paragraph,
    placed_pdf,
    run,
    table,
)

from synergy.errors import InputError
from synergy.reading import read

PDF, DOCX, PPTX = Path("a.pdf"), Path("a.docx"), Path("a.pptx")
PRICES = [["Plan", "Seats", "Price"], ["Starter", "5", "€40"], ["Team", "", "€1,200"]]
PRICE_ROWS = ["Plan: Starter; Seats: 5; Price: €40", "Plan: Team; Price: €1,200"]
LEFT = [
    "The ferry leaves the north pier at",
    "seven and calls at both islands on",
    "the way, unless the harbour master",
]
RIGHT = [
    "has closed the outer channel for the",
    "day because of fog or a strong wind",
    "from the west side of the sound.",
]
OLE = bytes.fromhex("d0cf11e0a1b11ae1") + bytes(600)
one_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def saved(name, content, encoding="utf-8"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
    return Path(name)


def paragraphs(path):
    return [text for section in read(path).sections for text in section.paragraphs]


def outline(path):
    return [(*section.headings, list(section.paragraphs)) for section in read(path).sections]


def prose(seed, count):
    rng = random.Random(seed)
    words = (
        "the a of pier ferry harbour timetable passengers Monday sails crosses 40 winter".split()
    )

    def sentence():
        return f"Our {' '.join(rng.choices(words, k=rng.randint(6, 18)))} crew."

    return [" ".join(sentence() for _ in range(rng.randint(2, 5))) for _ in range(count)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.MD", "---\ntitle: Café\n---\nIt’s €4\nfor two.\n"),
        ("a.TXT", "Café\n====\n\nIt’s €4\nfor two.\n"),
        ("a.HTM", '<meta charset="utf-8">\n<h1>Café</h1>\n<p>It’s €4\nfor two.'),
    ],
)
def test_however_text_is_saved_it_reads_the_same(name, text, newline, encoding):
    path = saved(name, text.replace("\n", newline), encoding)
    assert outline(path) == [("Café", ["It’s €4 for two."])]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# A\n## B\n- x\n- y\n\n|P|Q|\n|-|-|\n|1|2|", [("A", "B", ["x", "y", "P: 1; Q: 2"])]),
        ("---\ntitle: 'A *b*'\ntags: [x]\n---\n## C\nText", [("A *b*", "C", ["Text"])]),
        ("---\ntitle: Prices: a guide\n---\nText", [("Prices: a guide", ["Text"])]),
        ("---\ntitle: A\n---\n# B\nText", [("B", ["Text"])]),
        ("---\n\nNote: kept.\n\n---\nText", [(["Note: kept.", "Text"],)]),
        ("2*10 and 3*20 *packs*", [(["2*10 and 3*20 packs"],)]),
        ("# Retro\n## Churn is 9%\n## NPS is 12", [("Retro", ["Churn is 9%", "NPS is 12"])]),
        ("See <a href='x'>this</a><br>for <name>.", [(["See this for <name>."],)]),
        ("Co\xadop\x07 ﬁles", [(["Coop files"],)]),
        ("\x1b[32mPassed\x1b[0m", [(["Passed"],)]),
        ("", []),
    ],
)
def test_markdown(text, expected):
    assert outline(saved("a.md", text)) == expected


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_each_line_of_a_log_stands_by_itself(write, encoding):
    log = write("A.LOG", "# 1 \x1b[31mcafé down\x1b[0m\r\n\r\n  at main()\r\n", encoding)
    assert [s.paragraphs for s in read(log).sections] == [("# 1 café down", "at main()")]


def test_plain_text_has_no_inline_markup():
    said = ["Call __init__ with a*b*c <b>.", "# of seats: 40"]
    assert paragraphs(saved("a.txt", "\n\n".join(said))) == said


def test_struck_text_is_not_read_as_current():
    page = saved("a.html", "<p>It costs <del>$30</del> $20.")
    word = docx(DOCX, paragraph("It costs ", run("$30", "<w:strike/>"), " $20."))
    assert paragraphs(page) == paragraphs(word) == ["It costs (struck out: $30) $20."]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("Возврат денег", "cp1251"), ("フェリーは七時に出ます", "cp932"), ("北京,Pro,100", "gbk")],
)
def test_other_alphabets_are_read_in_their_code_pages(text, encoding):
    assert paragraphs(saved("a.txt", text, encoding)) == [text]


@pytest.mark.parametrize("lines", [1, 400])
def test_text_that_mixes_encodings_is_refused(lines):
    with pytest.raises(InputError, match="mixes encodings"):
        read(saved("a.txt", "Contrôle\n".encode() * lines + "Été\n".encode("cp1252")))


def test_text_that_breaks_off_within_a_character_is_refused():
    with pytest.raises(InputError, match="damaged"):
        read(saved("a.txt", "ferry".encode("utf-16")[:-1]))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text", ["a", "café\n", "£12", "12 €", "GIF89a is old", "\x1b[1mok\x1b[0m"]
)
def test_short_text_is_not_misread(text, encoding):
    assert paragraphs(saved("a.log", text, encoding)) == [re.sub(r"\x1b...|\n", "", text)]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16_needs_no_bom(encoding):
    assert paragraphs(saved("a.txt", "The café is open.", encoding)) == ["The café is open."]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_accent_far_into_a_file_counts(encoding):
    assert paragraphs(saved("a.log", f"{'ok ' * 200_000}\ncafé €", encoding))[-1] == "café €"


@pytest.mark.parametrize("justified", [False, True])
@pytest.mark.parametrize("columns", [1, 2, 3])
def test_pdf_columns_are_read_in_order_without_the_margins(columns, justified):
    text = prose(columns, 14)
    path = flowed_pdf(
        PDF, "# Review", *text, columns=columns, justified=justified, height=300, framed=True
    )
    sections, found = read(path).sections, paragraphs(path)
    assert " ".join(found) == " ".join(text)
    assert all(paragraph.endswith("crew.") for paragraph in found)
    assert len(set(found) & set(text)) >= 10
    assert [(s.headings, s.page) for s in sections[:2]] == [
        (("Review",), f"page {n}") for n in (1, 2)
    ]


@pytest.mark.parametrize("order", ["by column", "by line", "right first"])
def test_a_sentence_runs_over_the_column_break(order):
    left, right = lines(*LEFT), lines(*RIGHT, x=300)
    drawn = right + left if order == "right first" else left + right
    drawn.sort(key=lambda line: line[1] if order == "by line" else 0)
    title = (72, 90, "A timetable that spans both of the columns", "Helvetica", 18)
    assert outline(placed_pdf(PDF, [title, *drawn])) == [(title[2], [" ".join(LEFT + RIGHT)])]


def test_pdf_headings_nest():
    path = flowed_pdf(PDF, "# Plan", "## Costs", "Low.", "### Rent", "High.", "## Risks", *LEFT[:1])
    assert [section.headings for section in read(path).sections] == [
        ("Plan", "Costs"),
        ("Plan", "Costs", "Rent"),
        ("Plan", "Risks"),
    ]


def test_pdf_spelling_is_restored():
    wrapped = lines(
        "Our in-house team has measured the con-",
        "sumption of every flat, for the long-",
        "term plan and for the review by the in-",
        "house auditors of the Anglo-",
        "Irish fund.",
    )
    path = placed_pdf(
        PDF, [*wrapped, (72, 300, "The ﬁrst ﬂoor has 40 m² and ½ a bath.", "Vera", 10)]
    )
    assert paragraphs(path) == [
        "Our in-house team has measured the consumption of every flat, for the long-term plan "
        "and for the review by the in-house auditors of the Anglo-Irish fund.",
        "The first floor has 40 m² and ½ a bath.",
    ]


def test_a_raised_mark_does_not_change_a_figure():
    assert paragraphs(flowed_pdf(PDF, "It cost 12<super>3</super> euros.")) == [
        "It cost 12³ euros."
    ]


@pytest.mark.parametrize("columns", [1, 2])
def test_pdf_table_rows_stay_together(columns):
    text = prose(0, 8)
    found = paragraphs(flowed_pdf(PDF, text[0], PRICES, *text[1:], columns=columns, height=400))
    assert found[:3] == [text[0], *PRICE_ROWS]


def test_a_pdf_table_drawn_column_by_column_is_read_by_row():
    drawn = [
        line for n, c in enumerate(zip(*PRICES, strict=True)) for line in lines(*c, x=72 + 90 * n)
    ]
    assert paragraphs(placed_pdf(PDF, drawn)) == PRICE_ROWS


def test_wrapped_cells_are_not_columns():
    left, right = " ".join(LEFT), " ".join(RIGHT)
    rows = [["Route", "Rule", "Exception"], *([name, left, right] for name in ("North", "South"))]
    assert paragraphs(flowed_pdf(PDF, rows, framed=True))[1:] == [
        f"Route: {name}; Rule: {left}; Exception: {right}" for name in ("North", "South")
    ]


@pytest.mark.parametrize("pattern", ["Depot {0} holds {0}0 crates.", "This is page {0}"])
def test_pages_that_look_alike_are_not_running_headers(pattern):
    texts = [pattern.format(n) for n in (1, 2, 3)]
    assert paragraphs(placed_pdf(PDF, *(lines(text, y=72) for text in texts))) == texts


def test_a_turned_page_is_read_and_a_watermark_is_not():
    canvas = Canvas(str(PDF))
    canvas.rotate(90)
    for x, y, text in lines(*LEFT):
        canvas.drawString(x, -y, text)
    canvas.rotate(-45)
    canvas.drawString(300, 0, "DRAFT")
    canvas.save()
    assert paragraphs(PDF) == [" ".join(LEFT)]


def test_scanned_pages_are_named():
    document = read(placed_pdf(PDF, SCAN, lines("Fares rose."), [], SCAN))
    assert [section.page for section in document.sections] == ["page 2"]
    assert "a.pdf, pages 1, 4 are scanned" in document.notes[0]


def test_an_owner_password_does_not_stop_reading():
    locked = StandardEncryption("", "owner", canCopy=0)
    assert paragraphs(placed_pdf(PDF, lines("Fares rose."), encrypt=locked)) == ["Fares rose."]


def test_word_headings_notes_and_tracked_changes():
    changes = f"<w:del>{run('fell')}</w:del><w:ins>{run('rose')}</w:ins>"
    path = docx(
        DOCX,
        paragraph("Review", style="Title"),
        paragraph("Fares 3", style="TOC1"),
        paragraph("Fares", style="Heading1"),
        paragraph("They ", changes, ".", cites("footnote")),
        paragraph("Sales ", "he", "ld.", cites("endnote")),
        paragraph(run("Winter", "<w:b/>")),
        paragraph("Two boats."),
        footnote="By 4%.",
        endnote="Unaudited.",
    )
    assert outline(path) == [
        (
            "Review",
            "Fares",
            ["They rose.", "Footnote: By 4%.", "Sales held.", "Endnote: Unaudited."],
        ),
        ("Review", "Fares", "Winter", ["Two boats."]),
    ]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (PRICES, PRICE_ROWS),
        ([[("Prices", '<w:gridSpan w:val="3"/>')], *PRICES], ["Prices", *PRICE_ROWS]),
        ([["Owner", "Ana"], ["Budget", "900"]], ["Owner: Ana", "Budget: 900"]),
        ([["Ana", "Oslo", "4"], ["Bo", "Rome", "5"]], ["Ana; Oslo; 4", "Bo; Rome; 5"]),
        (
            [
                ["Area", "Port", "Boats"],
                [("North", '<w:vMerge w:val="restart"/>'), "Oslo", "4"],
                [("", "<w:vMerge/>"), "Bergen", "5"],
            ],
            ["Area: North; Port: Oslo; Boats: 4", "Area: North; Port: Bergen; Boats: 5"],
        ),
    ],
)
def test_word_tables(rows, expected):
    assert paragraphs(docx(DOCX, table(*rows))) == expected


def test_an_entity_cannot_pull_in_another_file():
    other = saved("other.txt", "elsewhere").resolve()
    prologue = f'<!DOCTYPE d [<!ENTITY x SYSTEM "{other.as_uri()}">]>'
    word = docx(DOCX, paragraph("<w:r><w:t>Fares &x;</w:t></w:r>"), prologue=prologue)
    for path in (word, saved("a.html", f"{prologue}<p>Fares &x;")):
        with suppress(InputError):
            assert "elsewhere" not in str(read(path))


def test_slides():
    presentation = pptx.Presentation(deck(PPTX, ("Fares", "Up 4%\nSales\vheld"), ("Thanks", "")))
    slide, box = presentation.slides[0], (0, 0, 900, 900)
    slide.shapes.add_group_shape().shapes.add_textbox(*box).text = "Grouped"
    cells = slide.shapes.add_table(3, 3, *box).table.iter_cells()
    for cell, text in zip(cells, (text for row in PRICES for text in row), strict=True):
        cell.text = text
    data = CategoryChartData(number_format="0%")
    data.categories = [date(2025, 1, 31), date(2025, 2, 28)]
    data.add_series("Full", [0.07, 0.5])
    slide.shapes.add_chart(XL_CHART_TYPE.LINE, *box, data)
    slide.notes_slide.notes_text_frame.text = "Mention the fog."
    presentation.save(PPTX)
    chart = ["2025-01-31; Full: 7%", "2025-02-28; Full: 50%"]
    assert outline(PPTX) == [
        ("Fares", ["Up 4%", "Sales held", "Grouped", *PRICE_ROWS, *chart, "Mention the fog."]),
        ("Thanks", ["Thanks"]),
    ]
    assert [section.page for section in read(PPTX).sections] == ["slide 1", "slide 2"]


@pytest.mark.parametrize(
    "frame",
    [
        "<h1>Fares</h1>{}",
        "<title>Fares</title>{}",
        "<form><h1>Fares</h1>{}</form>",
        "<header><h1>Fares</h1><p>Since 1900</p></header>{}",
        "<p>Buy now</p><main><article><header><h1>Fares</h1></header>{}</article></main>",
        '<main></main><div class="has-sidebar"><h1>Fares<a href="#f">¶</a></h1>{}</div>',
        '<div aria-hidden="true"><main><h1>Fares</h1>{}</main></div>',
        "<table><tr><td><h1>Fares</h1></td><td>{}</td></tr></table>",
        "<h1>Fares</h1>" + "<font>" * 200 + "{}",
    ],
)
def test_a_page_is_read_without_its_clutter(frame):
    page = frame.format(
        """<nav>Home</nav><div id="cookie-banner">Accept</div><script>x()</script><!-- note -->
        <ul><li><a href="#a">One</a><li><a href="#b">Two</a></ul><p hidden>Old</p>
        <p>They <b>ro</b>se <i>by</i> <a href="/x">4%</a>,<br>per m<sup>2</sup>.</p>
        <div style="display: none">Old</div><aside>Ad</aside><footer>Legal</footer>"""
    )
    assert outline(saved("a.html", page)) == [("Fares", ["They rose by 4%, per m²."])]


def test_html_tables_and_lists():
    page = """<h2>A</h2><ul><li>One<ul><li>Two</ul></ul><h3>B</h3><table><caption>Boats</caption>
    <tr><th rowspan=2>Port<th colspan=2>2025<tr><th>In<th>Out<tr><th>Oslo<td>4<td>5</table>"""
    assert outline(saved("a.html", page)) == [
        ("A", ["One", "Two"]),
        ("A", "B", ["Boats", "Port: Oslo; 2025 In: 4; 2025 Out: 5"]),
    ]


@pytest.mark.parametrize(
    ("charset", "encoding", "text"),
    [
        ("koi8-r", "koi8-r", "Паром"),
        ("shift_jis", "shift_jis", "フェリー"),
        ("iso-2022-jp", "iso-2022-jp", "フェリー"),
        ("iso-8859-1", "cp1252", "It’s €4"),
        ("iso-8859-1", "utf-8", "It’s €4"),
        ("utf-16", "utf-8", "Ferry"),
        ("unheard-of", "cp1252", "It’s €4"),
    ],
)
def test_a_declared_charset_is_honoured_where_it_can_be_true(charset, encoding, text):
    assert paragraphs(saved("a.html", f'<meta charset="{charset}"><p>{text}', encoding)) == [text]


def oversized(name):
    with open(name, "wb") as file:
        file.truncate(50_000_001)
    return Path(name)


def unpacking_to_gigabytes():
    with zipfile.ZipFile(DOCX, "w") as package:
        package.writestr("word/document.xml", "")
        package.infolist()[0].file_size = 2 * 10**9
    return DOCX


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: placed_pdf(PDF, SCAN, SCAN), "scanned"),
        (lambda: placed_pdf(PDF, lines("Fares rose."), encrypt="secret"), "encrypted"),
        (lambda: saved(PDF, placed_pdf(PDF, lines("Fares")).read_bytes()[:-300]), "damaged"),
        (
            lambda: saved(
                PDF,
                placed_pdf(PDF, lines("Fares")).read_bytes().replace(b"stream\nGa", b"stream\n!!"),
            ),
            "damaged",
        ),
        (lambda: saved(PDF, "<html>Not found</html>"), "not a PDF"),
        (lambda: saved(DOCX, OLE + "EncryptedPackage".encode("utf-16-le")), "encrypted"),
        (lambda: saved(PPTX, OLE), "old binary"),
        (lambda: saved(PPTX, "Not a zip"), "damaged"),
        (lambda: saved(DOCX, ""), "empty"),
        (lambda: saved("a.html", bytes(range(256))), "damaged"),
        (unpacking_to_gigabytes, "larger than 300 MB"),
        *(
            (lambda s=s: oversized(f"a.{s}"), "larger than 50 MB")
            for s in ("md", "pdf", "docx", "html")
        ),
    ],
)
def test_a_file_that_cannot_be_read_is_named_with_the_cause(make, cause):
    path = make()
    with pytest.raises(InputError, match=f"^Cannot read {path}: .*{cause}"):
        read(path)


def test_libraries_print_nothing():
    odd = placed_pdf(PDF, lines("Fares rose."), pageCompression=0).read_bytes()
    saved(PDF, odd.replace(b"/F1 10 Tf", b"/F9 /x Tf").replace(b"/MediaBox", b"/MediaBax"))
    saved("a.html", "https://example.org/a.html")
    saved("b.html", '<?xml version="1.0"?><note>Fares</note>')
    code = "import pathlib, synergy.reading as r\nfor p in pathlib.Path().glob('?.*'): r.read(p)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


@pytest.mark.parametrize(
    "make",
    [
        lambda: placed_pdf(PDF, lines(*LEFT) + lines(*RIGHT, x=300), pageCompression=0),
        lambda: docx(DOCX, paragraph("Fares", cites("footnote")), table(*PRICES), footnote="Up"),
        lambda: deck(PPTX, ("Fares", "Up")),
    ],
)
def test_corrupted_bytes_only_ever_raise_input_error(make):
    path = make()
    whole = path.read_bytes()

    @settings(max_examples=40)
    @given(st.integers(0, len(whole)), st.binary(max_size=6), st.sampled_from([1, 6, len(whole)]))
    def check(at, noise, lost):
        with suppress(InputError):
            read(saved(path, whole[:at] + noise + whole[at + lost :]))

    check()


@one_folder
@given(
    st.lists(
        st.text(max_size=6)
        | st.sampled_from("<p> <h1> <table><td> <br> <pre> &shy; &#7; &#xd800; # | \xad".split())
    ),
    st.sampled_from(["a.md", "a.html"]),
)
def test_paragraphs_are_always_clean_lines(pieces, name):
    for text in paragraphs(saved(name, "x " + "".join(pieces).replace("\0", ""))):
        assert text and text == " ".join(text.split())
        assert not any(c < " " or "\x7f" <= c <= "\x9f" or c == "\xad" for c in text)
        text.encode()
