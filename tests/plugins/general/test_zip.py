import struct
import zipfile

import pytest

from tests.plugins.general.files import faults, texts, view_of, write, zipped
from veriharness import diff_files
from veriharness_plugins.readers.general.archive import ZipReader


def with_field(archive, offset, layout, value):
    """Sets a field of the first member's directory entry."""
    data = bytearray(archive)
    struct.pack_into(layout, data, data.index(b"PK\x01\x02") + offset, value)
    return bytes(data)


def test_members_are_read_by_their_own_readers(tmp_path):
    members = {"d/": "", "d/a.csv": "x;y\n1;2", "in.zip": zipped({"b.json": "[3]"}), "__MACOSX/._a": b"\0\5"}
    view = view_of(tmp_path / "a.zip", zipped(members))
    assert texts(view).items() >= {("d/a.csv > R2", "1 | 2"), ("in.zip > b.json > $[0]", "3")}
    assert not view.warnings


def test_a_repeated_name_hides_neither_member(tmp_path):
    data = zipped({"a.txt": "old", "b.txt": "new"}, zipfile.ZIP_STORED).replace(b"b.txt", b"a.txt")
    assert texts(view_of(tmp_path / "a.zip", data)).items() >= {
        ("a.txt > L1", "old"),
        ("a.txt#2 > L1", "new"),
    }


def test_utf8_names_without_their_flag_are_read(tmp_path):
    data = zipped({"ZoXX.txt": "a"}).replace(b"ZoXX", "Zoë".encode())
    assert list(ZipReader().parts(write(tmp_path / "a.zip", data))) == ["Zoë.txt"]


@pytest.mark.parametrize(
    ("field", "reason", "kind"),
    [
        ((8, "<H", 1), "encrypted", "unchecked"),
        ((10, "<H", 9), "compression method", "unchecked"),
        ((24, "<I", 201 << 20), "limit of 200 MB", "unchecked"),
        ((16, "<I", 0), "damaged", "damaged-member"),
        ((24, "<I", 5), "damaged", "damaged-member"),
    ],
)
def test_a_member_that_cannot_be_read_is_named_and_the_rest_is_read(tmp_path, field, reason, kind):
    data = with_field(zipped({"bad.txt": "x" * 100_000, "good.txt": "fine"}), *field)
    view = view_of(tmp_path / "a.zip", data)
    assert view.warnings[0].startswith("bad.txt")
    assert reason in view.warnings[0]
    assert texts(view)["good.txt > L1"] == "fine"
    assert faults(ZipReader(), tmp_path / "a.zip", data) == [(kind, "bad.txt")]


def test_archives_past_a_limit_are_refused(tmp_path):
    huge = with_field(zipped({"a.txt": "x"}), 24, "<I", 501 << 20)
    assert "limit of 500 MB" in view_of(tmp_path / "huge.zip", huge).error
    many = zipped(dict.fromkeys(map(str, range(10_001)), ""), zipfile.ZIP_STORED)
    assert "limit of 10,000" in view_of(tmp_path / "many.zip", many).error


def test_a_diff_names_a_lost_member(tmp_path):
    before = write(tmp_path / "a.zip", zipped({"a.txt": "1", "b.txt": "2"}))
    assert "Parts lost: b.txt" in diff_files(before, write(tmp_path / "b.zip", zipped({"a.txt": "1"})))
