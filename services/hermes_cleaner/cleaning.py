"""From a raw item to clean documents. Nothing here keeps state or touches the network."""

import io
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import UTC, datetime
from typing import NamedTuple

from hermes.addresses import site_of
from hermes.archives import Allowance, Member, OverflowingArchiveError, check_depth, members
from hermes.decoding import encodable
from hermes.errors import BadItemError, Unreadable, describe
from hermes.identity import default_collection, document_id
from hermes.memory import out_of_memory
from hermes.messages import CleanDocument, Kind, RawItem
from hermes.settings import Settings
from hermes.tidying import one_line
from hermes_cleaner.content import Content, File, check_length
from hermes_cleaner.language import language_of
from hermes_cleaner.readers import read_file, read_html, unpacked

Cleaned = list[CleanDocument | Unreadable]


def clean(item: RawItem, settings: Settings) -> Cleaned:
    """The item's document, then its attachments'. Raises BadItemError when the item itself cannot be read."""
    if item.deleted:
        return [_bare(item)]
    allowance = Allowance(settings, len(item.body or b""))
    content = _content_of(item, allowance)
    document = _document(item, content, settings)
    if not content.attachments:
        return [document]
    return [document, *_Attachments(document, allowance).of(content, _Position(item.origin or item.id))]


def cleaner(settings: Settings) -> Callable[[RawItem | Unreadable], Cleaned]:
    """For a worker process. What could not be read passes through, and so keeps its place."""
    return lambda item: [item] if isinstance(item, Unreadable) else clean(item, settings)


def _content_of(item: RawItem, allowance: Allowance) -> Content:
    if item.text:
        return Content(encodable(item.text))
    if item.html:
        content = read_html(item.html, item.url, allowance.settings)
        return replace(content, url=item.url or content.url)
    if item.body:
        return read_file(unpacked(File(item.body, item.filename, item.media_type), allowance), item.url, allowance)
    # A post may be only a picture, and is still a post.
    if item.title or (item.kind == "post" and item.text is not None):
        return Content("")
    raise BadItemError("has no text, html, body or title")


def _bare(item: RawItem) -> CleanDocument:
    return CleanDocument(
        id=item.id,
        revision=item.revision,
        replay=item.replay,
        deleted=item.deleted,
        collection=item.collection or default_collection(item.kind),
        kind=item.kind,
        parent=item.parent,
        fetched=item.fetched or datetime.now(UTC),
    )


def _document(item: RawItem, content: Content, settings: Settings) -> CleanDocument:
    check_length(len(content.text), settings)
    document = _bare(item)
    document.text, document.quotes = content.text, content.quotes
    document.title = one_line(item.title) or one_line(content.title)
    if not (document.text or document.title or item.kind in ("mail", "post")):
        raise BadItemError("has no text")
    document.url = encodable(url) if (url := content.url or item.url) else None
    document.source = one_line(item.source or site_of(document.url) or content.source or item.filename)
    document.source_id = item.source_id and encodable(item.source_id)
    document.authors = list(dict.fromkeys(filter(None, map(one_line, item.authors or content.authors))))
    document.published = item.published or content.published
    document.language = language_of(document.title, document.text, item.language, settings)
    return document


class _Position(NamedTuple):
    origin: str
    numbers: tuple[str, ...] = ()

    def below(self, number: int, name: str | None) -> "_Position":
        return _Position(f"{self.origin}/{one_line(name) or f'attachment {number}'}", (*self.numbers, str(number)))


class _Attachments:
    """The files in one mail, however deep in archives and forwarded mails. All have that mail as their parent."""

    def __init__(self, mail: CleanDocument, allowance: Allowance) -> None:
        self._mail, self._allowance = mail, allowance

    def of(self, holder: Content, at: _Position) -> Iterator[CleanDocument | Unreadable]:
        for number, attached in enumerate(holder.attachments, 1):
            name = attached.filename if isinstance(attached, File) else attached.title
            yield from self._read(attached, holder, at.below(number, name))

    def _read(
        self, attached: File | Content | Member, holder: Content, at: _Position
    ) -> Iterator[CleanDocument | Unreadable]:
        identity = document_id(self._mail.collection, "attachment", self._mail.id, *at.numbers)
        try:
            check_depth(len(at.numbers), self._allowance.settings)
            if isinstance(attached, Content):
                yield from self._documents(identity, "mail", attached, holder, at)
                return
            file = unpacked(attached, self._allowance)
            if file.format in ("zip", "tar"):
                for number, member in enumerate(members(io.BytesIO(file.data), file.format, self._allowance), 1):
                    yield from self._read(member, holder, at.below(number, member.name))
            elif file.data.strip() and file.format != "media":  # A logo or a photo is no failure.
                kind: Kind = "mail" if file.format in ("eml", "msg") else "document"
                yield from self._documents(identity, kind, read_file(file, None, self._allowance), holder, at)
        except MemoryError:
            yield Unreadable(at.origin, out_of_memory(self._allowance.settings), id=identity)
        except Exception as error:
            if isinstance(error, OverflowingArchiveError) and len(at.numbers) > 1:
                raise
            yield Unreadable(at.origin, describe(error), id=identity)

    def _documents(
        self, identity: str, kind: Kind, content: Content, holder: Content, at: _Position
    ) -> Iterator[CleanDocument | Unreadable]:
        mail = self._mail
        content.published = content.published or holder.published or mail.published
        content.url = None
        item = RawItem(
            id=identity,
            revision=mail.revision,
            replay=mail.replay,
            collection=mail.collection,
            kind=kind,
            source=mail.source,
            parent=mail.id,
            fetched=mail.fetched,
        )
        yield _document(item, content, self._allowance.settings)
        yield from self.of(content, at)
