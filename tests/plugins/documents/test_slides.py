import pptx
from lxml import etree

from tests.plugins.documents.making import (
    BOX,
    PREFIXES,
    deck,
    entries,
    lines,
    notes,
    relationships,
    xml,
    zipped,
)


def test_a_deck_shows_groups_tables_notes_charts_and_hidden_slides(tmp_path):
    path = deck(tmp_path)
    assert lines(path) == {
        "slide1.s1": "# Results",
        "slide1.s2": "Revenue rose by 12% in 2031.",
        "slide1.notes": "Mention 2031.",
        "slide2": "[hidden slide]",
        "slide2.s1": "# Stock",
        "slide2.s2.r1": "Item | Units",
        "slide2.s2.r2": "Lamps | 120",
        "slide3.s1": "# Trend",
        "slide3.s2": "bar chart: Lamps\n"
        "series Sales (categories Sheet1!$A$2:$A$3, values Sheet1!$B$2:$B$3): Q1 = 4.2; Q2 = (blank)",
        "slide3.s3": "Deep inside",
        "slide3.s4": "[picture: Picture 6: image.png]",
    }
    assert notes(path, "outline") == [
        ("slide1", "Results"),
        ("slide2", "[hidden slide] Stock"),
        ("slide3", "Trend"),
    ]


def test_slides_are_numbered_in_the_order_of_the_show(tmp_path):
    path = deck(tmp_path)
    files = entries(path)
    root = etree.fromstring(files["ppt/presentation.xml"])
    order = root.find("{*}sldIdLst")
    order.insert(0, order[-1])
    zipped(path, files | {"ppt/presentation.xml": etree.tostring(root)})
    assert [lines(path)[f"slide{n}.s1"] for n in (1, 2, 3)] == ["# Trend", "# Results", "# Stock"]


def test_shapes_that_the_audience_cannot_see_are_marked(tmp_path):
    show = pptx.Presentation()
    shapes = show.slides.add_slide(show.slide_layouts[6]).shapes
    group = shapes.add_group_shape()
    group.shapes.add_textbox(*BOX).text = "unseen"
    group.element.find("*/{*}cNvPr").set("hidden", "1")
    shapes.add_textbox(show.slide_width, 0, 100, 100).text = "parked"
    shapes.add_textbox(-50, 0, 100, 100).text = "partly in"
    show.save(path := tmp_path / "a.pptx")
    assert list(lines(path).values()) == ["[hidden: unseen]", "[off the slide: parked]", "partly in"]


def test_numbers_levels_links_and_merged_cells(tmp_path):
    show = pptx.Presentation()
    shapes = show.slides.add_slide(show.slide_layouts[6]).shapes
    frame = shapes.add_textbox(*BOX).text_frame
    for depth, scheme in (
        (0, "arabicPeriod"),
        (1, "alphaUcParenR"),
        (0, "arabicPeriod"),
        (1, "alphaUcParenR"),
    ):
        paragraph = frame.add_paragraph()
        paragraph.text, paragraph.level = "x", depth
        etree.SubElement(paragraph._pPr, f"{{{PREFIXES['a']}}}buAutoNum", type=scheme)
    paragraph.runs[0].hyperlink.address = "https://example.org/"
    grid = shapes.add_table(1, 3, *BOX).table
    grid.cell(0, 0).merge(grid.cell(0, 1))
    grid.cell(0, 0).text, grid.cell(0, 2).text = "Both", "Last"
    show.save(path := tmp_path / "a.pptx")
    assert lines(path) == {
        "slide1.s1": "1. x\n  A) x\n2. x\n  A) x <https://example.org/>",
        "slide1.s2.r1": "Both [spans 2 columns] | Last",
    }


def test_threaded_comments_and_fixed_text_on_the_master(tmp_path):
    def body(text):
        return f"<p:txBody><a:p><a:r><a:t>{text}</a:t></a:r></a:p></p:txBody>"

    path = deck(tmp_path)
    files = entries(path)
    thread = f'<p:cm status="resolved"><p:replyLst><p:reply>{body("Yes")}</p:reply></p:replyLst>{body("Sure?")}</p:cm>'
    files["ppt/thread.xml"] = xml("p:cmLst", thread)
    files["ppt/slides/_rels/slide2.xml.rels"] = relationships(("c", "comments", "../thread.xml"))
    master = "ppt/slideMasters/slideMaster1.xml"
    files[master] = files[master].replace(
        b"</p:spTree>", f"<p:sp>{body('Unaudited')}</p:sp></p:spTree>".encode()
    )
    shown = lines(zipped(path, files))
    assert (shown["slide2.comment1"], shown["slide2.comment2"]) == ("[resolved: Sure?]", "[reply: Yes]")
    assert [text for locator, text in shown.items() if not locator.startswith("slide")] == ["Unaudited"]
