"""Small files for the tests, each holding one trap."""

import io
import shutil
import zipfile

import docx
import PIL.Image
import pptx
import pytest
from PIL import ImageDraw
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Inches
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from veriharness import Segment
from veriharness_plugins.readers.documents import veriharness_readers

needs_libreoffice = pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
needs_tesseract = pytest.mark.skipif(not shutil.which("tesseract"), reason="tesseract is not installed")

OOXML = "http://schemas.openxmlformats.org"
RELATIONSHIPS = f"{OOXML}/officeDocument/2006/relationships"
PREFIXES = {
    "w": f"{OOXML}/wordprocessingml/2006/main",
    "r": RELATIONSHIPS,
    "m": f"{OOXML}/officeDocument/2006/math",
    "a": f"{OOXML}/drawingml/2006/main",
    "c": f"{OOXML}/drawingml/2006/chart",
    "p": f"{OOXML}/presentationml/2006/main",
    "dgm": f"{OOXML}/drawingml/2006/diagram",
    "mc": f"{OOXML}/markup-compatibility/2006",
    "v": "urn:schemas-microsoft-com:vml",
    "w14": "http://schemas.microsoft.com/office/word/2010/wordml",
    "w15": "http://schemas.microsoft.com/office/word/2012/wordml",
}
NAMESPACES = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in PREFIXES.items())
BOX = (Inches(1), Inches(2), Inches(6), Inches(3))


def reader_for(path):
    return next(reader for reader in veriharness_readers() if "*" + path.suffix in reader.patterns)


def lines(path):
    """The content by locator, without the document properties. No worker starts, so it is quick."""
    pieces = [p for p in reader_for(path).read(path) if isinstance(p, Segment) and p.kind == "content"]
    assert len({piece.locator for piece in pieces}) == len(pieces)
    return {piece.locator: piece.text for piece in pieces if not piece.locator.startswith("property:")}


def notes(path, kind):
    return [(p.locator, p.text) for p in reader_for(path).read(path) if getattr(p, "kind", "") == kind]


def entries(path):
    with zipfile.ZipFile(path) as package:
        return {name: package.read(name) for name in package.namelist()}


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as package:
        for name, data in files.items():
            package.writestr(name, data)
    return path


def xml(root, inside):
    return f"<{root} {NAMESPACES}>{inside}</{root}>"


def relationships(*links):
    items = "".join(
        f'<Relationship Id="{key}" Type="{RELATIONSHIPS}/{kind}" Target="{target}"'
        + (' TargetMode="External"/>' if "://" in target else "/>")
        for key, kind, target in links
    )
    return f'<Relationships xmlns="{OOXML}/package/2006/relationships">{items}</Relationships>'


def word(folder, body, links=(), **parts):
    """A docx from raw XML. A keyword is a related part: its name is its id, and less any digit its kind."""
    related = [(name, name.rstrip("0123456789"), f"{name}.xml") for name in parts]
    files = {
        "_rels/.rels": relationships(("main", "officeDocument", "word/document.xml")),
        "word/document.xml": xml("w:document", f"<w:body>{body}</w:body>"),
        "word/_rels/document.xml.rels": relationships(*related, *links),
    }
    return zipped(folder / "a.docx", files | {f"word/{name}.xml": data for name, data in parts.items()})


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def para(inside, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{inside if inside.startswith('<') else run(inside)}</w:p>"


def table(*rows):
    cells = ("".join(f"<w:tc>{c if c.startswith('<') else para(c)}</w:tc>" for c in row) for row in rows)
    return "<w:tbl>" + "".join(f"<w:tr>{row}</w:tr>" for row in cells) + "</w:tbl>"


def text_box(text):
    content = f"<w:txbxContent>{para(text)}</w:txbxContent>"
    return (
        f'<w:r><mc:AlternateContent><mc:Choice Requires="wps"><w:drawing>{content}</w:drawing></mc:Choice>'
        f"<mc:Fallback><w:pict>{content}</w:pict></mc:Fallback></mc:AlternateContent></w:r>"
    )


def picture(text="Invoice total 4821", size=(900, 200), colour="white"):
    image = PIL.Image.new("RGB", size, colour)
    ImageDraw.Draw(image).text((30, 60), text, fill="black", font_size=56)
    return image


def png(colour="white"):
    picture(colour=colour).save(data := io.BytesIO(), "PNG")
    return io.BytesIO(data.getvalue())


def report(folder):
    """A two-page document as python-docx saves it."""
    document = docx.Document()
    document.add_heading("Results", 1)
    paragraph = document.add_paragraph("Revenue rose ")
    paragraph.add_run("by 1").bold = True
    paragraph.add_run("2% in 2031.")
    document.add_comment(paragraph.runs[0], "Is it 120?", author="Reviewer")
    grid = document.add_table(2, 2)
    for cell, text in zip(grid._cells, ("Item", "Units", "Lamps", "120"), strict=True):
        cell.text = text
    document.add_page_break()
    document.add_paragraph("The appendix lists 120 lamps.")
    document.add_picture(png("red"), width=Inches(6))
    document.sections[0].header.paragraphs[0].text = "Draft of 2031"
    document.core_properties.title = "Annual report"
    document.save(folder / "report.docx")
    return folder / "report.docx"


def deck(folder):
    """Three slides: text with notes; a hidden red one with a table; a chart and a nested group."""
    show = pptx.Presentation()
    first, second, third = (show.slides.add_slide(show.slide_layouts[n]) for n in (1, 5, 5))
    for slide, title in ((first, "Results"), (second, "Stock"), (third, "Trend")):
        slide.shapes.title.text = title
    for text, bold in (("Revenue rose ", None), ("by 1", True), ("2% in 2031.", None)):
        added = first.placeholders[1].text_frame.paragraphs[0].add_run()
        added.text, added.font.bold = text, bold
    first.notes_slide.notes_text_frame.text = "Mention 2031."
    grid = second.shapes.add_table(2, 2, *BOX).table
    for cell, text in zip(grid.iter_cells(), ("Item", "Units", "Lamps", "120"), strict=True):
        cell.text = text
    second.element.set("show", "0")
    second.background.fill.solid()
    second.background.fill.fore_color.rgb = pptx.dml.color.RGBColor(255, 0, 0)
    data = CategoryChartData()
    data.categories = ["Q1", "Q2"]
    data.add_series("Sales", (4.2, None))
    third.shapes.add_chart(
        XL_CHART_TYPE.COLUMN_CLUSTERED, *BOX, data
    ).chart.chart_title.text_frame.text = "Lamps"
    third.shapes.add_group_shape().shapes.add_group_shape().shapes.add_textbox(*BOX).text = "Deep inside"
    third.shapes.add_picture(png(), 0, 0, Inches(1))
    show.save(folder / "deck.pptx")
    return folder / "deck.pptx"


def pdf_writer(*pages):
    """Each page is a list of (x, y, text), drawn in that order."""
    writer = PdfWriter()
    font = named(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica")
    for texts in pages:
        page = writer.add_blank_page(612, 792)
        page[NameObject("/Resources")] = named(Font=named(F1=font))
        content = DecodedStreamObject()
        content.set_data("\n".join(f"BT /F1 10 Tf {x} {y} Td ({t}) Tj ET" for x, y, t in texts).encode())
        page.replace_contents(content)
    return writer


def named(**values):
    return DictionaryObject(
        {NameObject("/" + key): NameObject(v) if type(v) is str else v for key, v in values.items()}
    )


def saved(writer, folder):
    writer.write(folder / "a.pdf")
    return folder / "a.pdf"
