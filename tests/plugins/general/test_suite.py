"""The conformance suite: the built-in readers pass it, and each kind of faulty reader fails it."""

import itertools
import threading

import pytest

from tests.plugins.general.files import write, zipped
from veriharness import Reader, Segment, UnreadableError
from veriharness.testing.reader_suite import ReaderSuite
from veriharness_plugins.readers.general import veriharness_readers

SAMPLES = {
    "text": ("a.md", "# Title\n\nText.\n"),
    "csv": ("a.csv", 'a,b\n1,"two\nlines"\n'),
    "json": ("a.json", '{"a": [1, 2], "a": {}}'),
    "jsonl": ("a.jsonl", '{"a": 1}\n{"a": 2}\n'),
    "html": ("a.html", "<h1>Title</h1><table><tr><td>1<td>2</table><style>p {}</style>"),
    "patch": ("a.patch", "Note\n" + "--- a/f\n+++ b/f\n@@ -1 +1 @@\n-a\n+b\n" * 2),
    "mail": (
        "a.eml",
        "To: a\nTo: b\nContent-Type: multipart/mixed; boundary=x\n\n--x\n\nOne\n--x\n\nTwo\n--x\n"
        "Content-Disposition: attachment; filename=a.txt\nContent-Transfer-Encoding: base64\n\nSGk=\n--x--\n",
    ),
    "zip": ("a.zip", zipped({"a.txt": "one " * 200, "d/b.csv": "1,2"})),
}


class TestBuiltInReaders(ReaderSuite):
    @pytest.fixture(params=veriharness_readers(), ids=lambda reader: reader.name)
    def reader(self, request):
        return request.param

    @pytest.fixture
    def sample(self, reader, tmp_path):
        name, content = SAMPLES[reader.name]
        return write(tmp_path / name, content)


class Faulty(Reader):
    name = "faulty"
    patterns = ("*.txt",)

    def __init__(self, read, **attributes):
        self._read = read
        vars(self).update(attributes)

    def read(self, path):
        return self._read(path)


def one(text="a", locator="L1"):
    return [Segment(locator=locator, text=text)]


def refuse_with_path(path):
    raise UnreadableError(f"cannot read {path}")


COUNTER = itertools.count()
FAULTS = [
    ("takes_the_sample_by_its_name", Faulty(lambda _: one(), patterns="*.txt"), "one string"),
    ("takes_the_sample_by_its_name", Faulty(lambda _: one(), patterns=["*.x"]), "no pattern"),
    ("finds_content", Faulty(lambda _: []), "no content"),
    ("locators_are_unique", Faulty(lambda _: one() * 2), "repeated"),
    ("locators_are_unique", Faulty(lambda _: one(locator=" ")), "empty"),
    ("reads_the_same_each_time_and_in_any_folder", Faulty(lambda _: one(str(next(COUNTER)))), "differ"),
    ("reads_the_same_each_time_and_in_any_folder", Faulty(lambda path: one(str(path))), "differ"),
    ("survives_pickling", Faulty(lambda _: one(), lock=threading.Lock()), "cannot pickle"),
    ("leaves_the_file_alone", Faulty(lambda path: one(str(path.write_text("x")))), "written to"),
    ("leaves_the_file_alone", Faulty(lambda path: one(str(path.with_name("lock").touch()))), "folder"),
    ("damage_is_read_or_refused_with_a_reason", Faulty(lambda path: one(path.read_text())), "can't decode"),
    ("damage_is_read_or_refused_with_a_reason", Faulty(refuse_with_path), "path"),
]


@pytest.mark.parametrize(("name", "faulty", "message"), FAULTS)
def test_the_suite_fails_a_faulty_reader(name, faulty, message, tmp_path, tmp_path_factory):
    sample = write(tmp_path / "a.txt", "text")
    extra = {"damage": {"damage": "noise"}, "reads": {"sample": sample, "tmp_path_factory": tmp_path_factory}}
    with pytest.raises((AssertionError, TypeError, UnicodeError), match=message):
        getattr(ReaderSuite(), f"test_{name}")(
            reader=faulty, sample_copy=sample, **extra.get(name.split("_")[0], {})
        )
