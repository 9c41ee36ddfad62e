import gzip
import zlib

import pytest

from hermes import html_text
from hermes.errors import Unreadable
from tests.files.builders import docx, mail, mbox, pdf, zipped
from tests.files.reading import cleaned, document, outline, refusal

SMALL = {"max_item_mb": 3, "max_unpacked_mb": 1, "max_text_mb": 1}
FILLER = b" " * 2_500_000


def nested(wrap, levels):
    data, name = b"Words.", "a.txt"
    for _ in range(levels):
        name, data = wrap(name, data)
    return name, data


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("a.zip", lambda: zipped({"a.txt": FILLER})),
        ("a.jsonl.gz", lambda: gzip.compress(b'{"text": "a"}\n' * 200_000)),
        ("a.html.gz", lambda: gzip.compress(FILLER)),
        ("a.docx", lambda: docx(FILLER.decode() * 2)),
        (
            "a.pdf",
            lambda: pdf(stream=zlib.compress(zlib.compress(FILLER)), filters="/Filter[/FlateDecode/FlateDecode]"),
        ),
    ],
)
def test_a_bomb_is_refused_before_any_of_it_is_read(name, make):
    assert "max_unpacked_mb" in refusal(name, make(), **SMALL)


def test_archives_within_an_archive_share_its_allowance():
    inner = zipped({"a.txt": b"word " * 60_000})
    *kept, last = cleaned("a.zip", zipped({"b.zip": zipped({f"{n}.zip": inner for n in range(50)})}), **SMALL)
    assert 0 < len(kept) < 5
    assert last.origin == "a.zip"
    assert "max_unpacked_mb" in last.cause


def test_an_ordinary_archive_may_be_larger_than_the_limit():
    rows = "".join(f'{{"text": "{number} {"word " * 40}", "language": "en"}}\n' for number in range(6000)).encode()
    assert not any(isinstance(each, Unreadable) for each in cleaned("a.jsonl.gz", gzip.compress(rows), **SMALL))


@pytest.mark.parametrize(
    "wrap",
    [
        lambda name, data: ("a.zip", zipped({name: data})),
        lambda name, data: (f"{name}.gz", gzip.compress(data)),
        lambda name, data: ("a.eml", mail(attachments=[(name, data)])),
    ],
)
def test_nesting_is_allowed_up_to_the_limit(wrap):
    assert cleaned(*nested(wrap, 3), max_nesting=3)[-1].text == "Words."
    assert "limit of 3 levels (max_nesting)" in cleaned(*nested(wrap, 4), max_nesting=3)[-1].cause


def test_size_and_length_are_limited():
    assert "limit of 3 MB for one item" in refusal("a.txt", b"word " * 700_000, **SMALL)
    assert "limit of 1 million characters" in refusal("a.txt", b"word " * 300_000, **SMALL)


def test_an_oversized_mail_costs_only_itself():
    found = cleaned("a.mbox", mbox(mail("One."), b"\n" + b"word " * 700_000, mail("Three.")), **SMALL)
    assert outline(found) == ["One.", "!a.mbox#2", "Three."]


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("a.html", lambda: "<blockquote>\n" * 100_000, "limit of 5,000 HTML tags"),
        ("a.html", lambda: "<p>" * 1_000_001, "limit of 1,000,000 HTML tags"),
        ("a.md", lambda: ">" * 100_000 + " a", "limit of 5,000 HTML tags"),
        ("a.rst", lambda: "*a " * 50_000, "unclosed *"),
        ("a.rst", lambda: "*closed* " + "``a " * 5000, "unclosed *"),
        ("a.rst", lambda: "*a\n\n" * 20_000, "unclosed *"),
        ("a.wiki", lambda: "{{" * 100_000, "limit of 100 templates"),
        ("a.json", lambda: "[" * 100_000, "nested too deeply"),
        ("a.docx", lambda: docx("<w:r>" * 1000 + "</w:r>" * 1000), "limit on size or nesting"),
        ("a.jsonl", lambda: "\n" * 3_000_000, "empty lines in a row"),
        ("a.eml", lambda: "Content-Type: multipart/mixed; boundary=b\n\n" + "--b\n\nx\n" * 6000, "5,000 MIME parts"),
        (
            "a.eml",
            lambda: "".join(f"Content-Type: multipart/mixed; boundary={n}\n\n--{n}\n" for n in range(200)),
            "100 MIME",
        ),
    ],
)
def test_deep_or_crowded_markup_is_refused(name, make, cause):
    assert cause in refusal(name, make())


def test_a_page_with_many_unclosed_tags_is_still_read():
    assert document("a.html", "<div>" * 3000 + "The ferry is late.").text == "The ferry is late."


def test_misnested_formatting_is_refused_while_it_is_parsed(monkeypatch):
    monkeypatch.setattr(html_text, "PARSING_SECONDS", 0.2)
    unclosed = "".join(f"<b x={number}>" for number in range(3000))
    reopened = "".join(f"<div><b y={number}></div>" for number in range(5000))
    assert "so misnested" in refusal("a.html", unclosed + reopened + "<div>x</div>" * 20_000)


def test_a_page_that_is_parsed_in_pieces_is_read_whole():
    assert html_text.html_to_text("<p>Caf&eacute; <b>open</b>\r\n</p>" * 4000) == "\n\n".join(["Café open"] * 4000)


def test_closed_marks_and_a_few_unclosed_ones_are_read():
    assert document("a.rst", "*a* ``b`` " * 300 + "\n\nSee *args.").text.endswith("a b\n\nSee *args.")
