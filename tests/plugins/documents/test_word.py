import docx
import pytest
from hypothesis import given, strategies

from tests.plugins.documents.making import (
    PREFIXES,
    entries,
    lines,
    notes,
    para,
    report,
    run,
    table,
    text_box,
    word,
    xml,
    zipped,
)
from veriharness import read_file


def field(code, result, start=""):
    return (
        f'<w:r><w:fldChar w:fldCharType="begin">{start}</w:fldChar></w:r>'
        f"<w:r><w:instrText>{code[:4]}</w:instrText></w:r><w:r><w:instrText>{code[4:]}</w:instrText></w:r>"
        f'<w:r><w:fldChar w:fldCharType="separate"/></w:r>{run(result)}<w:r><w:fldChar w:fldCharType="end"/></w:r>'
    )


def control(inside, properties=""):
    return f"<w:sdt><w:sdtPr>{properties}</w:sdtPr><w:sdtContent>{inside}</w:sdtContent></w:sdt>"


def math(**arguments):
    return "".join(f"<m:{name}><m:r><m:t>{text}</m:t></m:r></m:{name}>" for name, text in arguments.items())


def test_a_document_reads_in_order_with_short_locators(tmp_path):
    view = read_file(report(tmp_path))
    assert view.text.splitlines()[:9] == [
        "p1\t# Results",
        "p2\tRevenue rose [comment1]by 12% in 2031.",
        "t1.r1\tItem | Units",
        "t1.r2\tLamps | 120",
        "p3\t[page break]",
        "p4\tThe appendix lists 120 lamps.",
        "p5\t[picture: Picture 1]",
        "comment1\t[by Reviewer: Is it 120?]",
        "header1.p1\tDraft of 2031",
    ]
    assert "property:title\tAnnual report\n" in view.text


@pytest.mark.parametrize(
    ("inside", "shown"),
    [
        (
            '<w:del w:author="A"><w:r><w:delText>30</w:delText></w:r></w:del>'
            f'<w:ins w:author="B">{run("4")}{run("5")}</w:ins>{run(" days")}',
            "[deleted by A: 30][inserted by B: 45] days",
        ),
        (
            f"<w:moveFrom>{run('a')}</w:moveFrom><w:moveTo>{run('b')}</w:moveTo>",
            "[moved away: a][moved here: b]",
        ),
        ("<w:ins><w:del><w:r><w:delText>x</w:delText></w:r></w:del></w:ins>", "[inserted, deleted: x]"),
        (run("a", "<w:vanish/>") + run("b", '<w:vanish w:val="0"/>'), "[hidden: a]b"),
        (run("a", "<w:dstrike/><w:strike w:val='false'/>"), "[struck out: a]"),
        (run("a", "<w:rPrChange><w:rPr><w:vanish/></w:rPr></w:rPrChange>"), "a"),
        (run("10") + run("3", '<w:vertAlign w:val="superscript"/>'), "10^(3)"),
        (run("1") + run("st", '<w:vertAlign w:val="superscript"/>'), "1st"),
        ("<w:r><w:t>a</w:t><w:tab/><w:noBreakHyphen/><w:t>5</w:t><w:br/><w:t>b</w:t></w:r>", "a\t-5\nb"),
        ('<w:r><w:sym w:font="Wingdings" w:char="F0FC"/></w:r>', "[symbol Wingdings F0FC]"),
        (control(run("Enter a name"), "<w:showingPlcHdr/>"), "[placeholder: Enter a name]"),
        (field(r" MERGEFIELD Name \* MERGEFORMAT", "Ann"), "Ann [field MERGEFIELD Name]"),
        (field('HYPERLINK "https://example.org/a b"', "here"), "here <https://example.org/a b>"),
        (field("PAGEREF _Toc1", "7"), "7"),
        (f'<w:fldSimple w:instr="DATE">{run("1 May")}</w:fldSimple>', "1 May [field DATE]"),
        (field("FORMCHECKBOX", "", "<w:ffData><w:checkBox><w:checked/></w:checkBox></w:ffData>"), "☒"),
        (
            field(
                "FORMDROPDOWN",
                "",
                '<w:ffData><w:ddList><w:result w:val="1"/><w:listEntry w:val="No"/><w:listEntry w:val="Yes"/>'
                "</w:ddList></w:ffData>",
            ),
            "Yes",
        ),
        (f'<w:hyperlink r:id="site">{run("our site")}</w:hyperlink>', "our site <https://example.org/>"),
        ('<w:r><w:pict><v:shape><v:textpath string="DRAFT"/></v:shape></w:pict></w:r>', "[WordArt: DRAFT]"),
        (f"<m:oMath><m:f>{math(num='1', den='a+b')}</m:f></m:oMath>", "[equation: (1/(a+b))]"),
        (
            f"<m:oMath><m:sSup>{math(e='x', sup='2')}</m:sSup><m:rad>{math(e='y')}</m:rad></m:oMath>",
            "[equation: x^2√y]",
        ),
    ],
)
def test_a_paragraph_says_what_its_markup_means(tmp_path, inside, shown):
    path = word(tmp_path, para(inside), links=[("site", "hyperlink", "https://example.org/")])
    assert lines(path) == {"p1": shown}


def test_styles_hide_text_and_make_headings(tmp_path):
    styles = xml(
        "w:styles",
        '<w:style w:styleId="Secret"><w:rPr><w:vanish/></w:rPr></w:style>'
        '<w:style w:styleId="Aside"><w:basedOn w:val="Secret"/></w:style>'
        '<w:style w:styleId="Loop"><w:basedOn w:val="Loop"/></w:style>'
        '<w:style w:styleId="Kop2"><w:name w:val="heading 2"/></w:style>',
    )
    body = (
        para("Terms", '<w:pStyle w:val="Kop2"/>')
        + para(run("a") + run("b", '<w:vanish w:val="0"/>'), '<w:pStyle w:val="Aside"/>')
        + para(run("c", '<w:rStyle w:val="Aside"/>') + run("d"), '<w:pStyle w:val="Loop"/>')
    )
    path = word(tmp_path, body, styles=styles)
    assert lines(path) == {"p1": "## Terms", "p2": "[hidden: a]b", "p3": "[hidden: c]d"}
    assert notes(path, "outline") == [("p1", "## Terms")]


def test_a_text_box_is_shown_once_and_controls_are_looked_through(tmp_path):
    row = f"<w:tbl>{control('<w:tr>' + control('<w:tc>' + para('cell') + '</w:tc>') + '</w:tr>')}</w:tbl>"
    path = word(tmp_path, para("") + control(para(text_box("boxed") + run("body"))) + row)
    assert lines(path) == {"p2": "[box1]body", "p2.box1.p1": "boxed", "t1.r1": "cell"}


def test_tables_keep_their_columns(tmp_path):
    wide = '<w:tcPr><w:gridSpan w:val="2"/></w:tcPr>' + para("Both")
    below = "<w:tcPr><w:vMerge/></w:tcPr>" + para("")
    body = table(
        [wide], ["a|b", para("one") + para("two")], [below, table(["in", "ner"]) + para("")], ["x", ""]
    )
    start, _, end = body.rpartition("<w:tr>")
    assert lines(word(tmp_path, f'{start}<w:tr><w:trPr><w:del w:author="A"/></w:trPr>{end}')) == {
        "t1.r1": "Both [spans 2 columns]",
        "t1.r2": "a\\|b | one ¶ two",
        "t1.r3": "[merged with above] | [table t1]",
        "t1.r3.c2.t1.r1": "in | ner",
        "t1.r4": "[row deleted by A: x | ]",
    }


def test_notes_are_numbered_as_on_the_page(tmp_path):
    stored = f'<w:footnote w:id="0" w:type="separator">{para("line")}</w:footnote>' + "".join(
        f'<w:footnote w:id="{key}">{para(text)}</w:footnote>' for key, text in ((2, "b"), (7, "a"), (9, "c"))
    )
    marks = '<w:r><w:footnoteReference w:id="7"/><w:footnoteReference w:id="2"/></w:r>'
    assert list(lines(word(tmp_path, para(marks), footnotes=xml("w:footnotes", stored))).items()) == [
        ("p1", "[footnote1][footnote2]"),
        ("footnote1", "a"),
        ("footnote2", "b"),
        ("footnote3", "[not anchored in the text: c]"),
    ]


def test_comments_show_replies_and_resolution(tmp_path):
    stored = "".join(
        f'<w:comment w:id="{key}" w:author="{key}"><w:p w14:paraId="{key}">{run(text)}</w:p></w:comment>'
        for key, text in (("A", "Why?"), ("B", "Fixed."))
    )
    threads = (
        '<w15:commentEx w15:paraId="A" w15:done="1"/><w15:commentEx w15:paraId="B" w15:paraIdParent="A"/>'
    )
    body = para('<w:r><w:commentReference w:id="A"/><w:commentReference w:id="B"/></w:r>')
    shown = lines(
        word(
            tmp_path,
            body,
            comments=xml("w:comments", stored),
            commentsExtended=xml("w15:commentsEx", threads),
        )
    )
    assert shown["comment1"] == "[by A, resolved: Why?]"
    assert shown["comment2"] == "[by B, reply to comment1: Fixed.]"


@pytest.mark.parametrize(
    ("switch", "shown"), [("<w:titlePg/>", "[first page: Cover]"), ("", "[not shown: Cover]")]
)
def test_a_header_that_is_switched_off_is_marked(tmp_path, switch, shown):
    body = f'<w:sectPr><w:headerReference w:type="first" r:id="header1"/>{switch}</w:sectPr>'
    assert lines(word(tmp_path, body, header1=xml("w:hdr", para("Cover")))) == {"header1.p1": shown}


def test_charts_and_smartart_are_read_and_a_missing_one_is_reported(tmp_path):
    chart = xml(
        "c:chartSpace",
        "<c:chart><c:plotArea><c:lineChart><c:ser><c:val><c:numLit><c:formatCode>0%</c:formatCode>"
        '<c:pt idx="0"><c:v>7.4999999999999997E-2</c:v></c:pt></c:numLit></c:val></c:ser></c:lineChart>'
        '<c:valAx><c:scaling><c:min val="0.07"/></c:scaling></c:valAx></c:plotArea></c:chart>',
    )
    points = "".join(
        f'<dgm:pt modelId="{n}"><a:p><a:r><a:t>{n}</a:t></a:r></a:p></dgm:pt>' for n in ("Clerk", "Chief")
    )
    diagram = xml("dgm:dataModel", points + '<dgm:cxn srcId="Chief" destId="Clerk"/>')
    drawings = '<c:chart r:id="chart1"/><dgm:relIds r:dm="diagramData"/><c:chart r:id="gone"/>'
    path = word(
        tmp_path, para(f"<w:r><w:drawing>{drawings}</w:drawing></w:r>"), chart1=chart, diagramData=diagram
    )
    assert lines(path) == {
        "p1": "[chart1][smartart1][chart2]",
        "p1.chart1": "line chart\naxis: min 0.07\nseries 1 (format 0%): 0.075",
        "p1.smartart1": "SmartArt\n- Chief\n  - Clerk",
        "p1.chart2": "[chart, not read]",
    }
    assert [locator for locator, _ in notes(path, "warning")] == ["p1.chart2"]


def test_an_imported_document_is_read(tmp_path):
    path = word(tmp_path, '<w:altChunk r:id="chunk"/>', links=[("chunk", "aFChunk", "chunk.docx")])
    zipped(path, entries(path) | {"word/chunk.docx": report(tmp_path).read_bytes()})
    assert "import1 > t1.r2\tLamps | 120\n" in read_file(path).text


def test_strict_ooxml_reads_as_transitional_does(tmp_path):
    path = report(tmp_path)
    expected, files = lines(path), entries(path)
    for prefix, strict in (("w", "wordprocessingml/main"), ("r", "officeDocument/relationships")):
        old, new = PREFIXES[prefix].encode(), f"http://purl.oclc.org/ooxml/{strict}".encode()
        files = {name: data.replace(old, new) for name, data in files.items()}
    assert b"purl.oclc.org" in files["word/document.xml"]
    assert lines(zipped(path, files)) == expected


@given(
    strategies.lists(
        strategies.text(strategies.characters(categories=["L", "N", "P", "S", "Zs"])), max_size=5
    )
)
def test_plain_runs_read_back_as_written(tmp_path_factory, texts):
    document = docx.Document()
    paragraph = document.add_paragraph("x")
    for text in texts:
        paragraph.add_run(text)
    document.save(path := tmp_path_factory.getbasetemp() / "runs.docx")
    assert lines(path) == {"p1": "x" + "".join(texts)}
