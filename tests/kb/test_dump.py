import bz2
import gzip
import random

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hermes.errors import HermesError
from hermes_nlp.kb.build.dump import read_pages, read_site, split
from tests.kb.dumps import WIKI, dump

XML = dump(WIKI)
reusing_files = settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=60)


def streams(data, size):
    return b"".join(bz2.compress(data[start : start + size]) for start in range(0, len(data), size))


FORMS = {
    "plain": XML,
    "bzip2": bz2.compress(XML),
    "multistream": streams(XML, 97),
    "gzip": gzip.compress(XML),
    "utf-16": bz2.compress(XML.decode().encode("utf-16")),
    "declared, with a mark and CRLF": b'\xef\xbb\xbf<?xml version="1.0"?>\r\n' + XML.replace(b"\n", b"\r\n"),
}


@pytest.fixture
def pages(tmp_path):
    def read(content, part_bytes):
        path = tmp_path / "dump"
        path.write_bytes(content)
        read_site(path)
        return [(page.title, page.wikitext) for part in split(path, part_bytes) for page in read_pages(part)]

    return read


@reusing_files
@given(st.sampled_from(list(FORMS)), st.integers(20, 5000))
def test_each_page_is_read_once_however_the_file_is_cut(pages, form, part_bytes):
    assert pages(FORMS[form], part_bytes) == list(WIKI.items())


def test_one_long_bzip2_stream_is_cut_between_its_blocks(pages):
    chance = random.Random(0)
    wiki = {f"Page {number}": chance.randbytes(5000).hex() for number in range(60)}
    assert pages(bz2.compress(dump(wiki), 1), 70_000) == list(wiki.items())


def test_a_page_may_be_larger_than_the_xml_parser_allows_by_default(pages):
    wiki = {"Long": "word " * 2_100_000}
    assert pages(dump(wiki), 10**8) == list(wiki.items())


@reusing_files
@given(st.sampled_from(list(FORMS)), st.floats(0, 1), st.sampled_from([150, 10**6]))
def test_a_file_cut_anywhere_is_an_error(pages, form, share, part_bytes):
    with pytest.raises(HermesError, match="dump"):
        pages(FORMS[form][: int(share * (len(FORMS[form]) - 3))], part_bytes)


@pytest.mark.parametrize("part_bytes", [150, 10**6])
def test_a_multistream_file_cut_between_streams_is_an_error(pages, part_bytes):
    with pytest.raises(HermesError, match="cut short"):
        pages(streams(XML[: XML.rindex(b"<page>")], 97), part_bytes)


@reusing_files
@given(st.integers(0, len(FORMS["multistream"]) - 1), st.sampled_from([150, 10**6]))
def test_a_damaged_byte_never_loses_a_page_silently(pages, place, part_bytes):
    content = bytearray(FORMS["multistream"])
    content[place] ^= 0x55
    try:
        found = pages(bytes(content), part_bytes)
    except HermesError:
        return
    assert found == list(WIKI.items())


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"<html></html>", "not a MediaWiki XML dump"),
        (XML.replace(b"</revision>", b"</wrong>", 1), "XML is damaged at or after the page 'Port Ellery'"),
        (XML.replace(b"<revision>", b"<revision>" + b"<a>" * 10**4 + b"</a>" * 10**4, 1), "XML is damaged"),
        (XML.replace(b"<ns>0</ns>", b"", 1), "'Port Ellery' lacks"),
    ],
    ids=["no dump", "a wrong tag", "deep nesting", "no namespace"],
)
def test_other_content_is_refused_with_the_cause(pages, content, cause):
    with pytest.raises(HermesError, match=cause):
        pages(content, 10**6)
