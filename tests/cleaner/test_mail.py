import struct

import compressed_rtf
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hermes.errors import BadItemError
from hermes.messages import RawItem
from hermes.settings import Settings
from hermes_cleaner.cleaning import clean
from tests.files.builders import compound_file, docx, mail, zipped
from tests.files.reading import cleaned, document, outline, refusal


def multipart(subtype, *parts):
    body = "".join(f"--{subtype}\n{part}\n" for part in parts)
    return f"Content-Type: multipart/{subtype}; boundary={subtype}\n\n{body}--{subtype}--\n"


def quotes_in(content, **settings):
    found = document("a.eml", content, **settings)
    return [(found.text[quote.start : quote.end], quote.written and str(quote.written)) for quote in found.quotes]


def test_a_mail_has_its_subject_sender_and_zone():
    found = document("a.eml", mail("Le café est fermé aujourd'hui.", Subject="Café ☕"))
    assert (found.title, found.authors, found.source) == ("Café ☕", ["Ada Holt"], "example.org")
    assert (found.kind, found.collection, found.language) == ("mail", "private", "fr")
    assert str(found.published) == "2024-03-05 10:00:00+01:00"


@pytest.mark.parametrize(
    "header",
    [
        b"Subject: =?iso-8859-1?Q?Caf=E9_news?=",
        b"Subject: =?iso-8859-1?Q?Caf\xe9_news?=",
        b"Subject: =?utf-8?B?Q2Fmww==?=\n =?UTF-8?B?qSBuZXdz?=",
        b"Subject: =?unknown?Q?Caf=C3=A9?= news",
        "Subject : Café news".encode(),
        "Subject: Café\nnews".encode(),
    ],
)
def test_subjects_as_programs_really_write_them(header):
    found = document("a.eml", header + b"\nFrom: Holt, Ada <ada@example.org>\n\nWords.")
    assert (found.title, found.authors, found.text) == ("Café news", ["Holt, Ada"], "Words.")


@pytest.mark.parametrize(
    ("headers", "published"),
    [
        ("Date: 5 Mar 24 10:00 CET", "2024-03-05 10:00:00+01:00"),
        ("Date: Tue, 5 Mar 2024 10:00:00 -0000", "2024-03-05 10:00:00+00:00"),
        ("Date: never\nReceived: by example.org; 5 Mar 2024 10:00 -0500", "2024-03-05 10:00:00-05:00"),
        ("Subject: Undated", "None"),
    ],
)
def test_odd_dates(headers, published):
    assert str(document("a.eml", f"{headers}\n\nWords.").published) == published


def test_the_plain_version_is_read_unless_it_is_only_a_stub():
    words = "The ferry is late. " * 30
    html = f"Content-Type: text/html\n\n<style>p {{}}</style><p>{words}<b>Sorry</b>"
    assert document("a.eml", multipart("alternative", f"\n{words}", html)).text == words.strip()
    assert document("a.eml", multipart("alternative", "\nView this in a browser.", html)).text == f"{words}Sorry"


def test_flowed_text_is_unwrapped():
    assert document("a.eml", "Content-Type: text/plain; format=flowed\n\nAda \nHolt\nleft.").text == "Ada Holt\nleft."


def test_an_encrypted_mail_says_so():
    assert "is encrypted" in refusal("a.eml", multipart("encrypted", "\nVersion: 1"))


def test_attachments_are_children_and_a_bad_one_fails_alone():
    forwarded = mail("Three.", [("d.txt", b"Four.")], Date="Mon, 01 Jan 2024 08:00:00 +0000")
    files = [("a.docx", docx("One.")), ("logo.png", b"\x89PNG"), ("bad.pdf", b"%PDF-")]
    message = mail("Body.", [*files, ("b.zip", zipped({"b.txt": "Two."})), ("c.eml", forwarded)])
    found = cleaned("a.eml", message, max_nesting=2)
    assert outline(found) == ["Body.", "One.", "!a.eml/bad.pdf", "Two.", "Three.", "Four."]
    parent, one, _, two, three, four = found
    assert len({each.id for each in found}) == 6
    assert [each.id for each in cleaned("b.eml", message)] == [each.id for each in found]
    assert {(child.parent, child.revision, child.collection) for child in (one, two, three, four)} == {
        (parent.id, parent.revision, "private")
    }
    assert (one.title, one.kind, one.published) == ("a.docx", "document", parent.published)
    assert (three.kind, four.published.month) == ("mail", 1)


def test_enclosed_and_uuencoded_attachments():
    enclosed = "Content-Type: message/rfc822\n\nSubject: Inner\n\nOne."
    found = cleaned("a.eml", multipart("mixed", "\nBody.\nbegin 644 b.txt\n$5'=O+@``\n`\nend", enclosed))
    assert [(each.title, each.text) for each in found] == [(None, "Body."), ("Inner", "One."), ("b.txt", "Two.")]


def test_each_level_of_quotation_has_its_own_date():
    older = "> On 1 Feb 2024, at 08:30, Cy wrote:\n> > See you tomorrow."
    old = "On Mon, Mar 4, 2024 at 3:15 PM Bo Lind\n<bo@example.org> wrote:\n> Friday, then?"
    assert quotes_in(mail(f"Yes.\n\n{old}\n{older}\n\nUntil Friday.")) == [
        (old, "2024-03-04 15:15:00+01:00"),
        (older, "2024-02-01 08:30:00+01:00"),
    ]


@pytest.mark.parametrize(
    ("quoted", "written"),
    [
        ("-----Original Message-----\nFrom: Bo\nSent: Monday, March 4, 2024 9:00 AM\n\nFriday?", "2024-03-04 09:00"),
        ("Von: Bo\nGesendet: Montag, 4. März 2024 09:00\nBetreff: Fähre\n\nFreitag?", "2024-03-04 09:00"),
        ("Le 4 mars 2024 à 09:00, Bo a écrit :\n> Vendredi ?", "2024-03-04 09:00"),
        ("On 3/4/2024 9:00 AM, Bo wrote:\n> April has not come, so this is March.", "2024-03-04 09:00"),
        ("On 1/2/2024 9:00 AM, Bo wrote:\n> Either month could be meant.", None),
        ("> No one says when.", None),
    ],
)
def test_the_ways_in_which_programs_quote(quoted, written):
    assert quotes_in(mail(f"Yes.\n\n{quoted}")) == [(quoted, written and f"{written}:00+01:00")]


def test_a_quote_in_html_is_found():
    html = "Yes.<div>On 4 Mar 2024, at 09:00, Bo wrote:</div><blockquote type=cite><p>Friday?</p></blockquote>Bye."
    ((text, written),) = quotes_in(f"Content-Type: text/html\n\n{html}")
    assert (text, written) == ("On 4 Mar 2024, at 09:00, Bo wrote:\n\n> Friday?", "2024-03-04 09:00:00+00:00")


def test_prose_and_bookings_are_not_quotes():
    assert quotes_in(mail("As the mayor wrote:\n\nAll is well.\n\nFrom: Oslo\nTo: Bergen\nDate: 4 March 2024")) == []


@given(
    st.lists(st.sampled_from(["", "a", "> b", ">> c", ">", "On 4 Mar 2024 09:00, Bo wrote:", "From: a@b", "Sent: x"]))
)
def test_quotes_are_ordered_apart_and_within_the_text(lines):
    item = RawItem(id="a", kind="mail", language="en", filename="a.eml", body=mail("\n".join(lines)))
    (found,) = clean(item, Settings())
    edges = [edge for quote in found.quotes for edge in (quote.start, quote.end)]
    assert edges == sorted(set(edges))
    assert all(0 <= edge <= len(found.text) for edge in edges)


def outlook(strings, others=None):
    streams = {f"__substg1.0_{number}001F": text.encode("utf-16-le") for number, text in strings.items()}
    return {"__properties_version1.0": b"", **streams, **(others or {})}


def test_an_outlook_message_with_its_attachments():
    attached = {
        "__attach_version1.0_#00000000": outlook({"3707": "a.txt"}, {"__substg1.0_37010102": b"One.".ljust(4096)}),
        "__attach_version1.0_#00000001": {"__substg1.0_3701000D": outlook({"0037": "Inner", "1000": "Two."})},
    }
    headers = "Date: Tue, 05 Mar 2024 10:00:00 +0100\r\nFrom: Ada Holt <ada@example.org>\r\n\r\n"
    found = cleaned("a.msg", compound_file(outlook({"0037": "Café", "1000": "Body.", "007D": headers}, attached)))
    assert [(each.title, each.text) for each in found] == [("Café", "Body."), ("a.txt", "One."), ("Inner", "Two.")]
    assert (found[0].authors, str(found[0].published)) == (["Ada Holt"], "2024-03-05 10:00:00+01:00")


def test_an_outlook_message_with_a_code_page_and_only_rich_text():
    numbers = struct.pack("<32xHH4xQHH4xQ", 3, 0x3FFD, 1251, 0x40, 0x0039, 133541064000000000)
    streams = {
        "__properties_version1.0": numbers,
        "__substg1.0_0037001E": "Паром".encode("cp1251"),
        "__substg1.0_10090102": compressed_rtf.compress(rb"{\rtf1\ansi The ferry is late.\par}"),
    }
    found = document("a.msg", compound_file(streams))
    assert (found.title, found.text) == ("Паром", "The ferry is late.")
    assert str(found.published) == "2024-03-05 10:00:00+00:00"


DAMAGEABLE = {"a.eml": mail("Café.", [("é.txt", b"One.")], Subject="Café"), "a.msg": compound_file(outlook({}))}


@given(st.sampled_from(sorted(DAMAGEABLE)), st.integers(0, 700), st.binary(min_size=1, max_size=4))
def test_a_damaged_mail_gives_storable_text_or_a_cause(name, at, noise):
    data = DAMAGEABLE[name][:at] + noise + DAMAGEABLE[name][at + len(noise) :]
    try:
        found, *_ = clean(RawItem(id="a", kind="mail", language="en", filename=name, body=data), Settings())
    except BadItemError:
        return
    assert b"\0" not in f"{found.title} {found.text} {found.authors}".encode()


def test_a_sender_of_endless_brackets_is_no_sender():
    found = document("a.eml", f"From: {'(' * 600}\nSubject: Ferry\n\nLate.")
    assert (found.text, found.authors) == ("Late.", [])
