"""What the host does with any reader: workers, limits, caching, nesting, outlines and diffs."""

import os
import tempfile
import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.tasks import RESOLVE, SELECT, bash, opening, script, told, write_files
from veriharness import Embedded, Reader, Segment, View, diff_files, hookimpl, read_file
from veriharness.testing import call
from veriharness.views.catalog import Catalog
from veriharness.views.writing import write_view


class Toy(Reader):
    """Each line is `locator=text`, or an order to misbehave."""

    name = "toy"
    patterns = ("*.toy",)

    def __init__(self, notes=None):
        self.notes = notes

    def read(self, path):
        if self.notes:
            with (self.notes / "reads").open("a") as log:
                log.write("read\n")
        for line in path.read_text().splitlines():
            locator, _, text = line.partition("=")
            match locator:
                case "hang":
                    time.sleep(600)
                case "wait":
                    while not (self.notes / "go").exists():
                        time.sleep(0.01)
                case "crash":
                    os.abort()
                case "gorge":
                    bytearray(2 << 30)
                case "raise":
                    print("noise on stdout")
                    raise KeyError(str(path))
                case "nest":
                    yield Embedded(locator="inner", name="../../x.toy", data=text.replace(";", "\n").encode())
                case "outline" | "warning":
                    yield Segment(locator="", text=text, kind=locator)
                case _:
                    yield Segment(locator=locator, text=text)

    @hookimpl
    def veriharness_readers(self):
        return [self]


@pytest.fixture
def toy(tmp_path):
    return lambda text, name="a.TOY": write_files(tmp_path, {name: text}) / name


def test_a_reader_that_hangs_or_crashes_costs_one_view(run, task):
    kinds = {
        "hang": "longer than the limit of 8 s",
        "crash": "crashed",
        "gorge": "more memory",
        "raise": "KeyError: 'the file'",
    }
    write_files(task, {f"workspace/{name}.toy": name for name in kinds} | {"workspace/zfine.toy": "a=fine"})
    result, model = run(
        script(judge=[bash("cat views/workspace/*"), SELECT]), plugins=[Toy()], limits={"read_seconds": 8}
    )
    assert result.status == "complete"
    assert told(model, "judge")[0].count("[Cannot open this file") == 4
    assert told(model, "judge")[0].endswith("a\tfine")
    for name, reason in kinds.items():
        assert any(f"workspace/{name}.toy could not be opened" in w and reason in w for w in result.warnings)


def test_ten_identical_files_are_converted_once(run, task, tmp_path):
    write_files(task, {f"rollouts/r{n}/deliverables/copy{n}.toy": "a=1" for n in range(10)})
    judge = [
        bash("cat views/rollouts/*/*/*.toy.txt | wc -l"),
        call("read", path="rollouts/r1/deliverables/copy1.toy"),
        SELECT,
    ]
    _, model = run(script(judge=judge), plugins=[Toy(tmp_path)])
    assert told(model, "judge")[0].endswith("\n10")
    assert (tmp_path / "reads").read_text() == "read\n"


def test_a_big_workspace_gets_an_index_and_does_not_hold_up_the_first_call(run, task, tmp_path):
    write_files(task, {f"workspace/part{n % 4}/{n}.toy": f"wait\nn={n}" for n in range(2000)})

    def let_the_conversions_go(request):
        (tmp_path / "go").touch()
        return bash("wc -l < views/index.txt; cat views/workspace/*/* | wc -l")

    resolve = [RESOLVE[0], let_the_conversions_go, RESOLVE[1]]
    _, model = run(script(resolve=resolve, judge=[SELECT]), plugins=[Toy(tmp_path)])
    early, late = told(model, "resolve")
    assert "Views not made yet: 2,000" in early
    assert late.split("\n")[1:] == ["2005", "2000"]
    assert "2,001 files, all listed in views/index.txt: part0/ (500 files)" in opening(model, "resolve")


def test_only_a_big_view_opens_with_its_outline(toy):
    small = read_file(toy("a=1\noutline=Part one\nwarning=Page 2 was not read"), plugins=[Toy()])
    assert (small.text, small.warnings) == (
        "[Warning: Page 2 was not read]\na\t1\n",
        ("Page 2 was not read",),
    )
    big = read_file(
        toy("".join(f"c{n}=some text\n" for n in range(1000)) + "outline=Part one"), plugins=[Toy()]
    )
    assert big.text.startswith("[Outline: 1,000 segments, from c0 to c999]\nPart one\nc0\t")
    assert len(big.segments) == 1000


def test_embedded_files_are_read_to_a_limit(toy):
    view = read_file(toy("nest=a=1;raise\nb=2"), plugins=[Toy()])
    assert [(s.locator, s.text) for s in view.segments] == [("inner > a", "1"), ("b", "2")]
    assert view.warnings == ("inner: not read: KeyError: 'the file'",)
    assert "limit of 4 levels" in read_file(toy("nest=" * 5 + "a=1"), plugins=[Toy()]).error


def test_a_file_past_the_size_limit_is_refused_unread(toy):
    os.truncate(path := toy(""), 400 << 30)
    assert "limit of 500 MB" in read_file(path, plugins=[Toy()]).error


def test_control_characters_stay_text(toy):
    assert read_file(toy("a=\x1b[2Jgone"), plugins=[Toy()]).text == "a\t\\x1b[2Jgone\n"


class Given(Reader):
    name = "given"
    patterns = ("*",)

    def __init__(self, segments):
        self.segments = segments

    def read(self, path):
        return self.segments


@given(st.lists(st.tuples(st.text("aB1![#", min_size=1), st.text("a \t\n[]é\u2028"))))
def test_segments_survive_the_view(pairs):
    segments = [Segment(locator=locator, text=text) for locator, text in pairs]
    with tempfile.TemporaryDirectory() as folder:
        written = write_view(Catalog([Given(segments)]), Path(__file__), Path(folder, "view")).path
        assert View(reader="given", text=written.read_bytes().decode()).segments == segments


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("A1=1\nA2=2", "A1=1\nA2=2", "The files are identical, byte for byte."),
        ("A1=1\nA2=2", "A1=1\nA2=2\n", "The bytes differ, but the text is the same."),
        ("A1=1\nA2=2", "A1=1\nA2=3", "- A2\t2\n+ A2\t3"),
        ("A1=1", "B1=1", "- A1\t1\n+ B1\t1"),
        ("1=a\n2=b\n3=c", "1=new\n2=a\n3=b\n4=c", "+ 1\tnew\n[3 unchanged segments moved, such as 1 to 2]"),
    ],
)
def test_a_diff_follows_locators_or_order_whichever_is_shorter(toy, before, after, expected):
    assert diff_files(toy(before), toy(after, "b.toy"), plugins=[Toy()]) == f"{expected}\n"
