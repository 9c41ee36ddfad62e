import bz2
import gzip
import json
import lzma
import os
import tracemalloc
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hermes.errors import Unreadable
from hermes.messages import RawItem
from hermes.settings import Settings
from hermes_producer.intake import Intake
from hermes_producer.reading import read, read_bytes, total_size
from tests.files.builders import docx, mail, mbox, tarred, warc_record, zipped
from tests.files.reading import cleaned, document, items_in, outline, refusal

PAGE = b"<html><body><p>The harbour reopened on Monday.</p></body></html>"


def write(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content)


def test_a_folder_is_read_in_order_less_its_clutter_and_loops(settings):
    write({f"in/{name}": b"Words." for name in ("b.txt", "a/z.txt", ".git/HEAD", "~$b.docx", "Thumbs.db")})
    write({"in/c.png": b"\x89PNG\r\n", "in/d.txt": b""})
    Path("in/a/loop").symlink_to(Path("in").absolute())
    Path("in/gone.txt").symlink_to("nowhere")
    os.mkfifo("in/pipe")
    found = [(item.origin, getattr(item, "cause", None)) for item in read("in", Intake(settings))]
    assert found == [
        ("in/a/z.txt", None),
        ("in/b.txt", None),
        ("in/c.png", "is a picture, sound or video, and Hermes reads only text"),
        ("in/d.txt", "is empty"),
        ("in/gone.txt", "No such file or directory"),
        ("in/pipe", "is neither a file nor a folder"),
    ]


def test_the_home_is_not_read_with_the_folder_that_holds_it(settings):
    write({"home/notes.txt": b"State.", "a.txt": b"Words."})
    assert [item.origin for item in read(".", Intake(settings))] == ["a.txt"]


def test_progress_adds_up_to_the_total_size(settings):
    write({"in/a.zip": zipped({"a.txt": os.urandom(400_000).hex()}), "in/b.png": b"\x89PNG" * 99_000, "in/c.txt": b"C"})
    sizes = []
    list(read("in", Intake(settings, on_read=sizes.append)))
    assert sum(sizes) == total_size(["in"]) == sum(path.stat().st_size for path in Path("in").iterdir())
    assert total_size(["in", "-"]) is None


def test_a_file_keeps_its_id_when_edited_or_named_another_way():
    first = document("a.txt", "Old words.")
    second = document(str(Path("a.txt").absolute()), "New words.")
    assert (second.id, second.source, second.collection) == (first.id, "a.txt", "private")
    assert second.revision > first.revision
    assert document("b.txt", "New words.").id != first.id


def test_archives_nest_and_one_bad_member_costs_only_itself():
    inner = gzip.compress(tarred({"./c.txt": b"Three.", "d.jsonl.xz": lzma.compress(b'{"text": "Four."}')}))
    files = {"a.docx": docx("One."), "bad.pdf": b"%PDF-", "x/b.txt.bz2": bz2.compress(b"Two."), "in.tgz": inner}
    found = cleaned("all.zip", zipped(files | {"__MACOSX/._a": b"\0", "in.zip": zipped({"e.txt": "Five."})}))
    assert outline(found) == ["One.", "!all.zip/bad.pdf", "Two.", "Three.", "Four.", "Five."]
    assert len({each.id for each in found if not isinstance(each, Unreadable)}) == 5


def test_a_locked_or_damaged_zip_says_so():
    packed = bytearray(zipped({"a.txt": "Words."}))
    assert "is a damaged ZIP archive" in refusal("a.zip", packed[:40])
    packed[packed.index(b"PK\x01\x02") + 8] |= 1
    assert refusal("a.zip", packed) == "is locked with a password"


def test_an_x_archive_gives_its_posts_and_nothing_else():
    tweet = {"tweet": {"id_str": "12", "created_at": "Tue Mar 05 10:00:00 +0000 2024", "full_text": "Ferry's late"}}
    files = {
        "Your archive.html": PAGE,
        "data/manifest.js": "window.__THAR_CONFIG = {}",
        "data/account.js": 'window.YTD.account.part0 = [{"account": {"username": "ada"}}]',
        "data/tweets.js": f"window.YTD.tweets.part0 = {json.dumps([tweet])}",
        "data/tweets_media/1.png": b"\x89PNG",
    }
    post = document("x.zip", zipped(files))
    assert (post.kind, post.text) == ("post", "Ferry's late")
    assert "ada" in post.authors[0]


@pytest.mark.parametrize("name", ["a.jsonl.gz", "a.mbox.gz"])
def test_a_truncated_gzip_keeps_the_items_before_the_damage(name):
    texts = [os.urandom(30).hex() for _ in range(400)]
    rows = "".join(json.dumps({"text": text}) + "\n" for text in texts).encode()
    packed = gzip.compress(rows if "jsonl" in name else mbox(*(f"Subject: A\n\n{text}\n".encode() for text in texts)))
    *kept, damage = cleaned(name, packed[: len(packed) // 2])
    assert len(kept) > 150
    assert outline(kept) == texts[: len(kept)]
    assert damage[:2] == (name, "is cut short: the compressed data ends early")


def test_an_mbox_splits_only_at_its_separators():
    first = b"Subject: One\n\n>From here on.\n\nFrom the top of the hill.\n"
    one, two = cleaned("inbox", mbox(first, mail()).replace(b"\n", b"\r\n"))
    assert one.text == "From here on.\n\nFrom the top of the hill."
    assert [str(one.published), str(two.published)] == ["2024-03-05 09:00:00+00:00", "2024-03-05 10:00:00+01:00"]


def test_a_separator_is_found_wherever_a_block_ends():
    block = 1 << 18
    for shift in range(-60, 5, 4):
        padded = b"Subject: One\n\n" + b"x" * (block - 60 + shift) + b"\n"
        assert [item.body for item in items_in("a.mbox", mbox(padded, b"\nTwo.\n"))] == [padded + b"\n", b"\nTwo.\n\n"]


def test_a_mail_has_one_id_in_any_mailbox_and_shares_it_with_no_other():
    message = mail(Message_ID="<1@example.org>")
    flagged = b"Status: RO\r\n" + message.replace(b"\n", b"\r\n")
    assert document("a.eml", message).id == document("a.mbox", mbox(flagged)).id
    assert document("a.eml", message).id != document("a.eml", mail("Other.", Message_ID="<1@example.org>")).id
    assert document("a.eml", message).id != document("a.eml", mail(Message_ID="<2@example.org>")).id


def test_a_maildir_gives_its_mail_and_its_folders_mail(settings):
    places = ("cur/1.host:2,S", "new/2.example.html", ".Sent/cur/3", "tmp/4")
    write({f"box/{place}": f"Subject: {place}\n\nWords.".encode() for place in places})
    write({"box/dovecot.index": b"\0\1", "box/.Sent/new/.keep": b""})
    found = [(item.origin, item.kind) for item in read("box", Intake(settings))]
    assert found == [(f"box/{place}", "mail") for place in sorted(places[:3])]


def test_a_warc_gives_its_successful_pages_at_the_time_of_capture():
    records = [
        warc_record("https://example.com/a", gzip.compress(PAGE), headers="Content-Encoding: gzip"),
        warc_record("https://example.com/b", PAGE, status="404 Not Found"),
        warc_record("https://example.com/c", b"\x89PNG", headers="Content-Type: image/png"),
        warc_record("https://example.com/a", b"", kind="revisit"),
    ]
    page = document("a.warc.gz", b"".join(map(gzip.compress, records)))
    assert (page.url, page.text) == ("https://example.com/a", "The harbour reopened on Monday.")
    assert str(page.fetched) == "2020-05-01 08:00:00+00:00"
    cut = records[0] + warc_record("https://example.com/d", PAGE)[:-30]
    assert outline(cleaned("a.warc", cut)) == [page.text, "!a.warc#2"]


@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "a.csv", "a.mbox"])
def test_a_large_file_streams_in_flat_memory(name, settings):
    text = "word " * 2000
    row = {"a.jsonl": f'{{"text": "{text}"}}\n', "a.json": f'{{"text": "{text}"}},', "a.csv": f"{text}\n"}.get(name)
    start = {"a.json": "[", "a.csv": "text\n"}.get(name, "")
    Path(name).write_bytes((start + row * 2000).encode() if row else mbox(f"\n{text}".encode()) * 2000)
    tracemalloc.start()
    count = sum(isinstance(item, RawItem) for item in read(name, Intake(settings)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 2000
    assert peak < Path(name).stat().st_size / 4


SAMPLES = {
    "a.zip": zipped({"a.txt": "One.", "b.csv": "text\nTwo."}),
    "a.tar.gz": gzip.compress(tarred({"a.txt": b"One."})),
    "a.json": b'[{"text": "One.", "published": "1/2/2024"}, {"id": 2, "title": "Two"}]',
    "a.csv": b'id,text,published\n1,"One, two",31/01/2024\n',
    "a.mbox": mbox(mail(), mail("Two.")),
    "a.warc": warc_record("https://example.com/a", PAGE),
}


@given(st.sampled_from(sorted(SAMPLES)), st.floats(0, 1), st.integers(0, 20), st.binary(max_size=8))
def test_any_damage_is_reported_in_plain_words(name, share, lost, added):
    data, at = SAMPLES[name], int(share * len(SAMPLES[name]))
    found = list(read_bytes(data[:at] + added + data[at + lost :], name, Intake(Settings())))
    assert not [item for item in found if isinstance(item, Unreadable) and item.cause.startswith("unexpected")]


def test_a_feed_is_split_and_other_xml_is_a_document():
    feed = "<rss><channel><item><title>One</title></item><item><title>Two</title></item></channel></rss>"
    assert [item.title for item in items_in("a.xml", feed)] == ["One", "Two"]
    assert document("a.xml", "<?xml version='1.0'?><memo><to>Ada</to><to>Bo &amp; Cy</to></memo>").text == "Ada Bo & Cy"
