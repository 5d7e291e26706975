from email.message import EmailMessage

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.plugins.general.files import found, texts, view_of, write, zipped
from veriharness_plugins.readers.general.mail import MailReader


def mail(body="Use the second file.", subject="Prüfung"):
    message = EmailMessage()
    message["From"] = "Zoë <zoe@example.com>"
    message["Subject"] = subject
    message.set_content(body, cte="base64")
    return message


def test_headers_bodies_and_attachments_are_decoded(tmp_path):
    message = mail()
    message["Received"] = "from a.example.com"
    message.add_attachment("city;n\nλήξη;2\n", subtype="csv", filename="data.csv", charset="iso-8859-7")
    message.add_attachment(zipped({"in.txt": "deep"}), "application", "zip")
    message.add_attachment(bytes(range(256)), "application", "octet-stream", filename="blob.bin")
    view = view_of(tmp_path / "a.eml", message.as_bytes())
    assert texts(view).items() >= {
        ("From", "Zoë <zoe@example.com>"),
        ("Subject", "Prüfung"),
        ("other headers", "[not shown: Received]"),
        ("text body > L1", "Use the second file."),
        ("attachment1 > R2", "λήξη | 2"),
        ("attachment2 > in.txt > L1", "deep"),
        ("attachment3", "[blob.bin, application/octet-stream, 256 bytes]"),
    }
    assert [warning.split(":")[0] for warning in view.warnings] == ["attachment3"]
    assert list(MailReader().parts(tmp_path / "a.eml")) == ["data.csv", "unnamed.zip", "blob.bin"]


@pytest.mark.parametrize(
    ("page", "shown"),
    [("<p>Pay <b>1.5</b> now", False), ("<p>Pay 5.1 now", True), ("<p>Pay <s>1.5</s> now", True)],
)
def test_the_html_form_is_shown_when_it_says_more(tmp_path, page, shown):
    message = mail("Pay 1.5 now")
    message.add_alternative(page, subtype="html")
    assert ("html body > p1" in found(MailReader(), tmp_path / "a.eml", message.as_bytes())) == shown


def test_a_long_chain_of_forwards_is_read_to_its_end(tmp_path):
    message = mail("The origin.")
    for _ in range(6):
        inner, message = message, mail("See below.")
        message.add_attachment(inner)
    view = view_of(tmp_path / "a.eml", message.as_bytes())
    assert texts(view)["attachment1 > " * 6 + "text body > L1"] == "The origin."


def test_a_mail_typed_in_an_editor_is_read_as_typed(tmp_path):
    typed = "\ufeffFrom: Zoë (CFO)\r\nDate: 3 March 2025\r\nTo: a\r\nTo: b\r\n\r\nIt is €5.\r\n"
    assert found(MailReader(), tmp_path / "a.eml", typed) == {
        "From": "Zoë (CFO)",
        "Date": "3 March 2025",
        "To": "a",
        "To#2": "b",
        "text body > L1": "It is €5.",
    }


def test_a_cut_mail_and_a_misnamed_file_say_so(tmp_path):
    message = mail()
    message.add_attachment("x" * 500, filename="a.txt")
    assert "damaged" in view_of(tmp_path / "a.eml", message.as_bytes()[:-200]).warnings[0]
    assert "mail headers" in view_of(tmp_path / "b.eml", "Just a note.").error


@given(st.text(st.characters(categories=["L", "N"]), min_size=1, max_size=200))
def test_any_subject_and_body_come_back(folder, text):
    path = write(folder / "a.eml", mail(text, text).as_bytes())
    shown = found(MailReader(), path, path.read_bytes())
    assert (shown["Subject"], shown["text body > L1"]) == (text, text)


@pytest.mark.parametrize(
    ("declared", "real", "text"),
    [
        ("iso-2022-jp", "iso-2022-jp", "東京です"),
        ("koi8-r", "koi8-r", "Привет, как дела"),
        ("iso-8859-2", "iso-8859-2", "Łódź i Gdańsk, a potem Kraków"),
        ("iso-8859-15", "iso-8859-15", "The price of the café is €4, and that is all there is to say."),
        ("GB2312", "gb2312", "北京"),
        ("ks_c_5601-1987", "euc-kr", "서울"),
        ("iso-8859-1", "cp1252", "“€4”"),
        ("iso-8859-1", "utf-8", "Zoë"),
        ("unknown-8bit", "utf-8", "Zoë"),
    ],
)
def test_the_declared_charset_is_used_unless_the_body_is_utf8(tmp_path, declared, real, text):
    data = f"Content-Type: text/plain; charset={declared}\n\n{text}".encode(real)
    assert found(MailReader(), tmp_path / "a.eml", data) == {"text body > L1": text}
    assert not found(MailReader(), tmp_path / "a.eml", data, "warning")
