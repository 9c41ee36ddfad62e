from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hermes.errors import BadItemError
from hermes.messages import RawItem
from hermes.settings import Settings
from hermes_cleaner.cleaning import clean
from tests.files import builders
from tests.files.reading import document, refusal

TEXT = "The café by the harbour was full."
FILES = {
    "a.docx": builders.docx(TEXT),
    "a.xlsx": builders.xlsx(TEXT),
    "a.pptx": builders.pptx(TEXT),
    "a.odt": builders.odt(TEXT),
    "a.epub": builders.epub(TEXT),
    "a.pdf": builders.pdf(TEXT),
    "a.rtf": rb"{\rtf1\ansi\ansicpg1252 The caf\'e9 by the {\b harbour} was full.\par}",
    "a.txt": f"\r\n{TEXT}  \r\n".encode("utf-16"),
    "a.md": b"The caf&eacute; by *the* [harbour](https://example.com) was **full**.<!-- note -->",
    "a.rst": "The café by *the* `harbour <https://example.com>`_ was :term:`full`.\n\n.. a comment\n".encode(),
    "a.creole": "* The café by //the// [[Port|harbour]] was **full**.{{a.png}}".encode(),
    "a.wiki": "{{Box|{{a}}}}The café by ''the'' [[Port|harbour]] was full.<ref>x</ref>[[File:a.png|[[b]]]]".encode(),
}


@pytest.mark.parametrize("name", FILES)
def test_each_format_gives_its_plain_text(name):
    found = document(name, FILES[name])
    assert (found.text, found.kind, found.language, found.title) == (TEXT, "document", "en", name)


@pytest.mark.parametrize("name", ["a.docx", "a.odt", "a.pdf", "a.rtf"])
@pytest.mark.parametrize("wrong_name", ["download", "a.doc"])
def test_the_content_outweighs_the_name(name, wrong_name):
    assert document(wrong_name, FILES[name]).text == TEXT


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.pdf", builders.pdf(TEXT, info="/Title(Harbour)/Author(Ada Holt)/CreationDate(D:20240305100000+01'00')")),
        ("a.md", f'---\ntitle: "Harbour"\nauthor: Ada Holt\ndate: 2024-03-05T10:00+01:00\n---\n{TEXT}'),
        ("a.rst", f"Harbour\n=======\n\n:Author: Ada Holt\n:Date: 2024-03-05T10:00+01:00\n\n{TEXT}"),
        (
            "a.docx",
            builders.docx(
                TEXT,
                "<dc:title>Harbour</dc:title><dc:creator>Ada Holt</dc:creator>"
                "<dcterms:created>2024-03-05T10:00:00+01:00</dcterms:created>",
            ),
        ),
    ],
    ids=["pdf", "md", "rst", "docx"],
)
def test_stated_metadata_is_read(name, content):
    found = document(name, content)
    assert (found.title, found.authors, str(found.published)) == ("Harbour", ["Ada Holt"], "2024-03-05 10:00:00+01:00")


def test_what_a_program_filled_in_is_not_metadata():
    found = document("a.pdf", builders.pdf(TEXT, info="/Title(Microsoft Word - a.doc)/Author(Administrator)"))
    assert (found.title, found.authors) == ("a.pdf", [])


def test_wrapped_lines_of_a_pdf_are_joined():
    lines = ["Harbour report", "The ferry that left on Monday was met at the quay by Mayor", "Ada Holt.", "It rained."]
    assert document("a.pdf", builders.pdf(*lines)).text == f"{lines[0]}\n\n{lines[1]} Ada Holt.\n\nIt rained."


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("scan.pdf", builders.pdf(stream=b"0 0 100 100 re f"), "probably a scan"),
        ("locked.pdf", builders.locked_pdf(), "is locked with a password"),
        ("locked.docx", builders.compound_file({"EncryptedPackage": b"1", "EncryptionInfo": b"1"}), "is locked"),
        ("cut.pdf", FILES["a.pdf"][:40], "is a damaged PDF"),
        ("cut.docx", FILES["a.docx"][:200], "is damaged, or not a DOCX file"),
        ("fake.docx", b"Only words.", "is damaged, or not a DOCX file"),
        ("blank.txt", b" \n", "has no text"),
        ("program.txt", bytes(range(256)), "is in a format that Hermes does not read"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_says_why(name, content, cause):
    assert cause in refusal(name, content)


def test_restructured_text_cannot_include_other_files():
    Path("secret.txt").write_text("hidden words")
    Path("docutils.conf").write_text("[general]\nfile_insertion_enabled: yes\n")
    source = "Open words.\n\n.. include:: secret.txt\n\n.. csv-table::\n   :file: secret.txt\n"
    assert "hidden" not in document("a.rst", source).text


@given(st.sampled_from(sorted(FILES)), st.floats(0, 1), st.integers(0, 20), st.binary(max_size=8))
def test_a_damaged_document_gives_storable_text_or_a_cause(name, share, lost, added):
    data, at = FILES[name], int(share * len(FILES[name]))
    item = RawItem(id="a", body=data[:at] + added + data[at + lost :], filename=name, language="en")
    try:
        (found,) = clean(item, Settings())
    except BadItemError:
        return
    assert found.text
    assert b"\0" not in found.text.encode()
