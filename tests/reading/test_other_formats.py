"""Transcripts, mail, the other workbooks, and what a file's reader would not see."""

import zipfile
from email.message import EmailMessage
from pathlib import Path

import pptx
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from openpyxl import Workbook
from openpyxl.styles import Alignment
from sample_files import deck, docx, paragraph, run

from synergy.errors import InputError
from synergy.reading import read

quick = settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
TALK = ("Ann Lee: Why did you leave?", "Bo: It was slow & dear. The reason is this: fees.")


def load(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read(Path(name))


def paragraphs(document):
    return [text for section in document.sections for text in section.paragraphs]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "text",
    [
        "WEBVTT||NOTE made today||a-1|01:05.000 --> 01:07.000 align:start|<v Ann Lee>Why did you"
        "|leave?</v>||NOTE unclear||a-2|01:07.000 --> 01:09.000|<v.loud Bo>It was <i>slow</i> "
        "&amp; dear.||01:09.000 --> 01:11.000|<v Bo>The reason is this: fees.||NOTE end|",
        "1|00:01:05,000 --> 00:01:07,000|Ann Lee: Why did you leave?||2|00:01:07,000 --> "
        "00:01:09,000|Bo: It was slow & dear.|3|00:01:09,000 --> 00:01:11,000|"
        "The reason is this: fees.",
    ],
)
def test_a_transcript_says_who_spoke_and_when(text, newline):
    [section] = load("a.vtt", text.replace("|", newline)).sections
    assert (section.page, section.paragraphs) == ("at 0:01:05", TALK)


def test_rolling_captions_are_read_once():
    cues = ["we left", "we left\nfor the<00:00:02.100><c> fees</c>", "for the fees\nlast May"]
    text = "".join(f"00:0{n}.000 --> 00:09.000\n{cue}\n\n" for n, cue in enumerate(cues))
    assert paragraphs(load("a.vtt", text)) == ["we left for the fees last May"]


@quick
@given(
    st.lists(st.tuples(st.sampled_from(["Ann", "Bo"]), st.integers(1, 40)), min_size=1, max_size=30)
)
def test_every_word_keeps_its_speaker(cues):
    text = "".join(
        f"{n}\n00:00:{n:02},000 --> 00:01:00,000\n{who}: {f'{who.lower()} ' * count}\n\n"
        for n, (who, count) in enumerate(cues)
    )
    turns = [text.split(": ") for text in paragraphs(load("a.srt", text))]
    assert all(set(words.split()) == {who.lower()} and len(words) < 950 for who, words in turns)
    assert sum(len(words.split()) for _, words in turns) == sum(count for _, count in cues)


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        ("plain", "Zu spät.\n\n> Is it on time?\n"),
        ("html", "<p>Zu spät.<p hidden>Old</p><blockquote>Is it on time?</blockquote>"),
    ],
)
def test_mail(kind, body):
    message = EmailMessage()
    message["From"], message["Subject"] = "Jörg <j@example.com>", "Kündigung"
    message["Date"] = "Tue, 04 Mar 2025 23:30:00 -0500"
    message.set_content(body, subtype=kind, charset="iso-8859-1", cte="quoted-printable")
    message.add_attachment(b"a,b", maintype="text", subtype="csv", filename="bill.csv")
    document = load("a.eml", bytes(message))
    assert [(*s.headings, *s.paragraphs) for s in document.sections] == [
        ("Kündigung", "From Jörg <j@example.com>, 2025-03-04", "Zu spät."),
        ("Kündigung", "Quoted from an earlier message", "Is it on time?"),
    ]
    assert "bill.csv" in document.notes[0]


@pytest.mark.parametrize("name", ["ports.xls", "ports.ods"])
def test_other_workbooks_show_what_their_programs_show(name):
    document = read(Path(__file__).with_name(name))
    [sheet] = document.sheets
    assert [column.unit for column in sheet.columns[3:6]] == ["", "%", "€"]
    assert sheet.rows == (
        ("DE", "Bad Ems", "00042", "2024-01-05", 7, 1200.5, 2401, "26:00:00"),
        ("DE", "Kiel", "00007", "2024-02-01", 12.5, 3, None, "10:30:00"),
    )
    assert "Old" in document.notes[-1] and "hidden" in document.notes[-1]


def test_text_under_the_name_of_a_workbook():
    assert load("a.xls", "Port\tKg\nUlm\t5\n").sheets[0].rows == (("Ulm", 5),)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.xls", "<html><table>", "web page"),
        ("a.ods", "Port,Kg", "not a .ods"),
        ("a.srt", "Hello there.", "no speech"),
        ("a.eml", "Hello there.", "no sender"),
    ],
)
def test_another_format_is_named(name, content, cause):
    with pytest.raises(InputError, match=cause):
        load(name, content)


def test_indents_give_the_levels_of_averages():
    book = Workbook()
    book.active.append(["Rows", "Mean"])
    for label, mean in [("DE", 15), ("Ulm", 10), ("Hof", 20), ("AT", 4), ("Graz", 4)]:
        book.active.append([label, mean])
        book.active.cell(book.active.max_row, 1).alignment = Alignment(indent=len(label) > 2)
    book.save("a.xlsx")
    rows = read(Path("a.xlsx")).sheets[0].rows
    assert rows == (("DE", "Ulm", 10), ("DE", "Hof", 20), ("AT", "Graz", 4))


def test_hidden_text_in_word():
    path = docx(
        Path("a.docx"),
        paragraph(
            "Now 40.", run(" Once 25.", "<w:vanish/>"), run(" Or 9.", '<w:rStyle w:val="B"/>')
        ),
        paragraph("Draft.", run("Shown.", '<w:vanish w:val="0"/>'), style="A"),
        paragraph(f"<w:moveFrom>{run('Left.')}</w:moveFrom><w:moveTo>{run('Moved.')}</w:moveTo>"),
    )
    with zipfile.ZipFile(path, "a") as package:
        package.writestr(
            "word/styles.xml",
            '<w:styles xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">'
            '<w:style w:type="paragraph" w:styleId="A"><w:rPr><w:vanish/></w:rPr></w:style>'
            '<w:style w:type="character" w:styleId="B"><w:basedOn w:val="A"/></w:style></w:styles>',
        )
    document = read(path)
    assert paragraphs(document) == ["Now 40.", "Shown.", "Moved."]
    assert document.notes == ("In a.docx, hidden text is left out.",)


def test_equations_and_text_boxes_in_word():
    def part(name, text):
        return f"<{name}><r><t>{text}</t></r></{name}>"

    math = f"<f>{part('num', 'a+b')}{part('den', 2)}</f><r><t>-</t></r>"
    math += f"<sSup>{part('e', 'x')}{part('sup', 3)}</sSup>"
    space = "http://schemas.openxmlformats.org/"
    box = f"<w:txbxContent>{paragraph('Boxed.')}</w:txbxContent>"
    both = (
        f"<Choice><w:drawing>{box}</w:drawing></Choice><Fallback><w:pict>{box}</w:pict></Fallback>"
    )
    either = f'<AlternateContent xmlns="{space}markup-compatibility/2006">{both}</AlternateContent>'
    path = docx(
        Path("a.docx"),
        paragraph("It is", f'<oMath xmlns="{space}officeDocument/2006/math">{math}</oMath>'),
        paragraph(
            "Beside.",
            f"<w:r>{either}</w:r>",
        ),
    )
    assert paragraphs(read(path)) == ["It is (a+b)/2 -x^3", "Beside.", "Boxed."]


def test_a_hidden_slide_is_left_out():
    slides = pptx.Presentation(deck(Path("a.pptx"), ("Once", "It was 25."), ("Now", "It is 40.")))
    slides.slides[0].element.set("show", "0")
    slides.save("a.pptx")
    document = read(Path("a.pptx"))
    assert paragraphs(document) == ["It is 40."] and "hidden slides" in document.notes[0]


def test_what_a_style_sheet_hides_is_left_out():
    document = load(
        "a.html",
        "<style>.old, .tab {display: none} .tab.on {display: block} @media print {.now "
        "{display: none}}</style><p class=old>It was 25 a month.<p class=now>It is 40."
        "<p class='tab on'>Tax is extra.",
    )
    assert paragraphs(document) == ["It is 40.", "Tax is extra."] and "hidden" in document.notes[0]
