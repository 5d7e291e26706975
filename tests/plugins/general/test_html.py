import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.plugins.general.files import found, texts, view_of, write
from veriharness_plugins.readers.general.html import HtmlReader


def lines(tmp_path, page):
    return list(found(HtmlReader(), tmp_path / "a.html", page).values())


def test_a_page_reads_as_it_is_laid_out(tmp_path):
    page = """<title>Q3 &amp; Q4</title><h1>Revenue</h1>
    <p>It was <b>1</b>20m<sup>1</sup>, see <a href="n.html">the
    note</a>.<p>Was <del>5</del><br>now 6<ol start=3><li>three<ul><li><p>inner</ul><li>four</ol>
    <img alt=Trend src="data:image/png;base64,AAAA"><script>secret = "<p>no</p>"</script>"""
    assert texts(view_of(tmp_path / "a.html", page)) == {
        "p1": "[title: Q3 & Q4]",
        "p2": "# Revenue",
        "p3": "It was 120m^(1), see [the note](n.html).",
        "p4": "Was [deleted: 5]\nnow 6",
        "p5": "3. three",
        "p6": "- inner",
        "p7": "4. four",
        "p8": "[image: Trend embedded] [script, not run]",
    }


def test_tables_keep_their_cells_in_place(tmp_path):
    page = "<table><tr><th colspan=3>H<tr><td><p>a<p>b<td><td><table><tr><td>c<td>d</table></table>after"
    assert found(HtmlReader(), tmp_path / "a.html", page) == {
        "table1.r1": "H [spans 3 columns]",
        "table1.r2": "a b |  | [table2]",
        "table2.r1": "c | d",
        "p1": "after",
    }


@pytest.mark.parametrize("how", ["hidden", 'style="DISPLAY : none"', 'class="a old"', "id=gone"])
def test_each_hidden_line_is_marked(tmp_path, how):
    css = "<style>/* {} */ .old, div#gone { color: red; visibility: hidden }</style>"
    assert lines(tmp_path, f"{css}<div {how}><p>one<p>two</div>seen") == [
        "[hidden: one]",
        "[hidden: two]",
        "seen",
    ]


def test_what_is_hidden_only_in_print_is_not_marked(tmp_path):
    assert lines(tmp_path, "<style>@media print { .a { display: none } }</style><p class=a>seen") == ["seen"]


def test_unclosed_tags_cut_nothing_short(tmp_path):
    assert lines(tmp_path, "<div>x" * 3000 + "<p>last")[-1] == "last"


@pytest.mark.parametrize("encoding", ["iso-8859-7", "utf-8"])
def test_the_declared_charset_is_used_unless_the_page_is_utf8(tmp_path, encoding):
    page = '<meta charset="iso-8859-7"><p>Καλημέρα'.encode(encoding)
    assert lines(tmp_path, page) == ["Καλημέρα"]
    assert not found(HtmlReader(), tmp_path / "a.html", page, "warning")


def test_code_is_a_part(tmp_path):
    parts = [HtmlReader().parts(write(tmp_path / "a.html", f"<script>{code}</script>")) for code in "ab"]
    assert list(parts[0]) == ["<script> elements"]
    assert parts[0] != parts[1]


TAGS = ["p", "div hidden", "table", "tr", "td", "ol", "li", "a href=x", "del", "pre", "h1", "br", "body"]


@given(st.lists(st.sampled_from([f"<{tag}>" for tag in TAGS] + [f"</{tag}>" for tag in TAGS]), max_size=25))
def test_any_nesting_keeps_each_word_once_and_closes_its_marks(folder, tags):
    shown = lines(folder, "".join(f"{tag}w{number}w" for number, tag in enumerate(tags)))
    assert all(" ".join(shown).count(f"w{number}w") == 1 for number in range(len(tags)))
    assert all(line.count("[") == line.count("]") for line in shown)
