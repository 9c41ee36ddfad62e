"""Read MediaWiki's dumps: the XML of pages, one part at a time, and the SQL of ``page_props`` and ``langlinks``."""

import bz2
import codecs
import gzip
import io
import re
import zlib
from array import array
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
from lxml import etree
from numpy.typing import NDArray

from hermes.errors import HermesError
from hermes_nlp.kb.build import bzip2
from hermes_nlp.kb.keys import title_key

Value = TypeVar("Value", bound=np.generic)

PART_BYTES = 2**24  # A unit of work: small enough to spread over the cores, and to lose little at a stop.
LARGEST_PAGE = 2**26  # MediaWiki allows 2 MB of text. Only a dump with every revision comes near this.

_CHUNK = 2**20  # Bytes read at a time.
_BZIP2, _GZIP = b"BZh", b"\x1f\x8b"
_UTF16 = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_PAGE, _ENDING = b"<page>", b"</mediawiki>"
_TITLE = re.compile(rb"<title>([^<]{1,255})")
_CATEGORY = "14"  # MediaWiki's number for that namespace.

_ROW = re.compile(rb"\((\d{1,9}),'(?:wikibase_item','Q([1-9]\d{0,8})'|disambiguation',)")
_ENGLISH_ROW = re.compile(rb"\((\d{1,9}),'en','((?:[^'\\]|\\.){1,255})'\)")
_ESCAPED = re.compile(rb"\\(.)")


class Site(NamedTuple):
    language: str | None
    category: str
    """What this wiki calls the namespace of categories."""


class Page(NamedTuple):
    id: int
    namespace: int
    title: str
    redirect: str | None
    """The title that it redirects to. Old dumps leave this empty."""
    wikitext: str


class Part(NamedTuple):
    """The pages that begin between two offsets in a file."""

    path: Path
    start: int
    stop: int


@contextmanager
def naming_errors(path: Path) -> Iterator[None]:
    """Name the file and the cause when it cannot be read."""
    try:
        yield
    except EOFError:
        raise HermesError(f"{path} is cut short. Download it again.") from None
    except (OSError, zlib.error, UnicodeError, etree.XMLSyntaxError) as error:
        raise HermesError(f"{path} cannot be read: {error}") from None


def open_decompressed(path: Path) -> io.BufferedIOBase:
    magic = _magic(path)
    return bz2.open(path) if magic == _BZIP2 else gzip.open(path) if magic.startswith(_GZIP) else path.open("rb")


def read_site(path: Path) -> Site:
    with naming_errors(path):
        head = next(_whole_file(path), b"").partition(_PAGE)[0]
        if b"<mediawiki" not in head:
            raise HermesError(f"{path} is not a MediaWiki XML dump, plain or compressed with bzip2 or gzip.")
    root = etree.fromstring(head[head.index(b"<mediawiki") :], etree.XMLParser(recover=True))
    if root is None:
        return Site(None, "Category")
    database = re.fullmatch(r"([a-z]{2,3})wiki", root.findtext(".//{*}dbname", ""))
    language = root.get("{http://www.w3.org/XML/1998/namespace}lang") or (database and database[1])
    return Site(language, root.findtext(f".//{{*}}namespace[@key='{_CATEGORY}']") or "Category")


def split(path: Path, part_bytes: int = PART_BYTES) -> list[Part]:
    """Cut a file into parts that can be read side by side. Gzip and UTF-16 can be read only from the start."""
    size = path.stat().st_size
    with naming_errors(path):
        if _magic(path).startswith(_GZIP) or _is_utf16(path):
            return [Part(path, 0, size)]
    return [Part(path, start, min(start + part_bytes, size)) for start in range(0, size, part_bytes)]


def read_pages(part: Part) -> Iterator[Page]:
    with naming_errors(part.path):
        for xml in _page_runs(part):
            yield from map(_page, _parse(xml).iterfind("page"))


def _parse(pages: bytes) -> etree._Element:
    try:  # Without huge_tree a text may have only 10 MB. ``LARGEST_PAGE`` is the limit here.
        return etree.fromstring(b"<pages>%b</pages>" % pages, etree.XMLParser(huge_tree=True))
    except etree.XMLSyntaxError as error:
        # The error counts lines from the start of these pages, which would tell the user nothing.
        titles = _TITLE.findall(b"\n".join(pages.split(b"\n")[: error.lineno]))
        place = f" at or after the page {titles[-1].decode(errors='replace')!r}" if titles else ""
        raise OSError(f"its XML is damaged{place}. Download it again") from None


def _page(element: etree._Element) -> Page:
    fields = {child.tag: child for child in element}
    try:
        title, number = fields["title"].text or "", int(fields["id"].text or "") if "id" in fields else 0
        namespace = int(fields["ns"].text or "")
    except (KeyError, ValueError):
        raise OSError(f"the page {element.findtext('title')!r} lacks a title, or a number in <ns> or <id>") from None
    text = next(fields["revision"].iterchildren("text"), None) if "revision" in fields else None
    redirect = fields["redirect"].get("title", "") if "redirect" in fields else None
    return Page(number, namespace, title, redirect, "" if text is None else text.text or "")


def _page_runs(part: Part) -> Iterator[bytes]:
    """Yield runs of whole pages, from the part's first page up to the next part's. Text cannot hold a raw "<"."""
    buffer, surplus, begun, in_pages = b"", 0, part.start == 0, False
    for owned, chunk in _chunks(part):
        buffer += chunk
        surplus += 0 if owned else len(chunk)
        boundary = max(0, len(buffer) - surplus)
        first = 0 if in_pages else buffer.find(_PAGE)
        if not begun and not 0 <= first < boundary and surplus >= len(_PAGE):
            return
        if first >= 0:
            begun = in_pages = True
            foreign = buffer.find(_PAGE, boundary)
            last = foreign if foreign >= 0 else buffer.rfind(_PAGE)
            yield buffer[first:last]
            if foreign >= 0:
                return
            buffer = buffer[last:]
        if len(buffer) > LARGEST_PAGE:
            raise OSError(f"a page is over {LARGEST_PAGE >> 20} MB. Use a pages-articles dump, without history")
    if begun and not buffer.rstrip().endswith(_ENDING):
        raise EOFError
    if in_pages:
        yield buffer.rstrip().removesuffix(_ENDING)


def _chunks(part: Part) -> Iterator[tuple[bool, bytes]]:
    """Yield UTF-8 from the part's start to the file's end, and whether each chunk is still the part's own."""
    if part.start == 0 and part.stop == part.path.stat().st_size:
        yield from ((True, chunk) for chunk in _whole_file(part.path))
    elif _magic(part.path) == _BZIP2:
        yield from ((offset < part.stop, block) for offset, block in bzip2.blocks(part.path, part.start))
    else:
        with part.path.open("rb") as file:
            file.seek(part.start)
            while (left := part.stop - file.tell()) > 0 and (chunk := file.read(min(left, _CHUNK))):
                yield True, chunk
            while chunk := file.read(_CHUNK):
                yield False, chunk


def _whole_file(path: Path) -> Iterator[bytes]:
    with open_decompressed(path) as file:
        chunks = iter(lambda: file.read(_CHUNK), b"")
        yield from (text.encode() for text in codecs.iterdecode(chunks, "utf-16")) if _is_utf16(path) else chunks


def _magic(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(len(_BZIP2))


def _is_utf16(path: Path) -> bool:
    with open_decompressed(path) as file:
        return file.read(2) in _UTF16


class PageProps(NamedTuple):
    """Page ids, with the number of each one's Wikidata id. A disambiguation page has a row with 0 too."""

    page: NDArray[np.uint32]
    qid: NDArray[np.uint32]

    def qids(self, pages: NDArray[np.uint32]) -> NDArray[np.uint32]:
        return _values_of(pages, self.page[self.qid > 0], self.qid[self.qid > 0])

    def disambiguates(self, pages: NDArray[np.uint32]) -> NDArray[np.bool_]:
        return np.isin(pages, self.page[self.qid == 0])


class EnglishLinks(NamedTuple):
    """Page ids, with the key of the title that each has on English Wikipedia."""

    page: NDArray[np.uint32]
    key: NDArray[np.uint64]

    def keys(self, pages: NDArray[np.uint32]) -> NDArray[np.uint64]:
        return _values_of(pages, self.page, self.key)


def read_page_props(paths: Iterable[Path]) -> PageProps:
    """Read Wikidata ids and disambiguation marks."""
    pages, qids = array("I"), array("I")
    for page, qid in _sql_rows(paths, _ROW, "Wikidata ids", "page_props"):
        pages.append(int(page))
        qids.append(int(qid or 0))
    return PageProps(np.array(pages, np.uint32), np.array(qids, np.uint32))


def read_langlinks(paths: Iterable[Path]) -> EnglishLinks:
    pages, keys = array("I"), array("Q")
    for page, title in _sql_rows(paths, _ENGLISH_ROW, "links to English Wikipedia", "langlinks"):
        pages.append(int(page))
        keys.append(title_key(_ESCAPED.sub(rb"\1", title).decode(errors="replace")))
    return EnglishLinks(np.array(pages, np.uint32), np.array(keys, np.uint64))


def _sql_rows(paths: Iterable[Path], row: re.Pattern[bytes], content: str, table: str) -> Iterator[tuple[bytes, bytes]]:
    for path in paths:
        is_empty, last = True, b";"
        with naming_errors(path), open_decompressed(path) as file:
            while lines := file.readlines(_CHUNK):
                yield from (rows := row.findall(b"".join(lines)))
                is_empty = is_empty and not rows
                last = next((line for line in reversed(lines) if line.strip() and not line.startswith(b"--")), last)
            if is_empty:
                raise HermesError(f"{path} holds no {content}. Is it the SQL dump of the {table} table?")
            if not last.rstrip().endswith(b";"):
                raise EOFError


def _values_of(pages: NDArray[np.uint32], listed: NDArray[np.uint32], values: NDArray[Value]) -> NDArray[Value]:
    """The value that is listed for each page, or 0."""
    if not len(listed):
        return np.zeros(len(pages), values.dtype)
    order = listed.argsort()
    rows = order[np.minimum(listed[order].searchsorted(pages), len(order) - 1)]
    return np.where(listed[rows] == pages, values[rows], 0)


NO_PROPS, NO_LINKS = read_page_props(()), read_langlinks(())
