"""Builds the PDF, Word and PowerPoint files that tests read."""

import zipfile
from pathlib import Path
from xml.sax.saxutils import escape

import pptx
from PIL import Image
from reportlab import platypus
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics, ttfonts
from reportlab.pdfgen.canvas import Canvas

SCAN = "scan"
"""Stands for a page that is only a picture."""

# It ships with ReportLab, and has the ligatures that the standard fonts lack.
pdfmetrics.registerFont(ttfonts.TTFont("Vera", "Vera.ttf"))


def placed_pdf(path: Path, *pages, **options) -> Path:
    """Each page is SCAN, or lines as (x, y from the top, text[, font, size]) in drawing order."""
    canvas = Canvas(str(path), pagesize=A4, invariant=True, **options)
    for page in pages:
        if page == SCAN:
            canvas.drawImage(ImageReader(Image.new("L", (8, 8), 200)), 0, 0, *A4)
        for x, y, text, *font in () if page == SCAN else page:
            canvas.setFont(*font or ("Helvetica", 10))
            canvas.drawString(x, A4[1] - y, text)
        canvas.showPage()
    canvas.save()
    return path


def lines(*texts: str, x: int = 72, y: int = 120) -> list[tuple]:
    return [(x, y + 12 * n, text) for n, text in enumerate(texts)]


def flowed_pdf(path: Path, *content, columns=1, justified=False, height=680, framed=False) -> Path:
    """Content is a paragraph, "# heading" or rows. `framed` adds a running header and footer."""

    def margins(canvas, document):
        if not framed:
            return
        canvas.setFont("Helvetica", 8)
        canvas.drawString(50, 805, "Harbour Lights, confidential")
        canvas.drawString(50, 35, f"Annual review | Page {document.page}")

    body = ParagraphStyle("body", spaceAfter=7, alignment=4 if justified else 0)
    story = []
    for part in content:
        if not isinstance(part, str):
            wrapped = [[platypus.Paragraph(c) if len(c) > 30 else c for c in row] for row in part]
            story += [platypus.Table(wrapped), platypus.Spacer(1, 12)]
        elif part.startswith("#"):
            marks, text = part.split(" ", 1)
            size = 22 - 4 * len(marks)
            style = ParagraphStyle("h", fontName="Helvetica-Bold", fontSize=size, leading=size + 6)
            story.append(platypus.Paragraph(text, style))
        else:
            story.append(platypus.Paragraph(part, body))
    width = 500 / columns
    frames = [platypus.Frame(45 + n * width, 770 - height, width, height) for n in range(columns)]
    template = platypus.PageTemplate(frames=frames, onPage=margins)
    platypus.BaseDocTemplate(str(path), pageTemplates=[template], invariant=True).build(story)
    return path


def run(text: str, style: str = "") -> str:
    return f'<w:r><w:rPr>{style}</w:rPr><w:t xml:space="preserve">{escape(text)}</w:t></w:r>'


def paragraph(*runs: str, style: str = "Normal") -> str:
    inside = "".join(r if r.startswith("<") else run(r) for r in runs)
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr>{inside}</w:p>'


def cites(kind: str) -> str:
    return f'<w:r><w:{kind}Reference w:id="1"/></w:r>'


def table(*rows) -> str:
    """A cell is its text, or its text and its properties."""

    def cell(text, properties=""):
        return f"<w:tc><w:tcPr>{properties}</w:tcPr>{paragraph(text)}</w:tc>"

    cells = ("".join(cell(c) if isinstance(c, str) else cell(*c) for c in row) for row in rows)
    return "<w:tbl>" + "".join(f"<w:tr>{row}</w:tr>" for row in cells) + "</w:tbl>"


def docx(path: Path, *body: str, prologue: str = "", **notes: str) -> Path:
    """`notes` gives the text of the one `footnote` and the one `endnote`."""
    space = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    with zipfile.ZipFile(path, "w") as package:
        package.writestr(
            zipfile.ZipInfo("word/document.xml"),
            f"{prologue}<w:document {space}><w:body>{''.join(body)}</w:body></w:document>",
        )
        for kind, text in notes.items():
            note = f'<w:{kind} w:id="1">{paragraph(text)}</w:{kind}>'
            part = zipfile.ZipInfo(f"word/{kind}s.xml")
            package.writestr(part, f"<w:{kind}s {space}>{note}</w:{kind}s>")
    return path


def deck(path: Path, *slides: tuple[str, str]) -> Path:
    """Each slide is a title and its bullets, one a line."""
    presentation = pptx.Presentation()
    for title, bullets in slides:
        slide = presentation.slides.add_slide(presentation.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = title, bullets
    presentation.save(path)
    return path
