"""Choose the linker for a document's language, and keep up with changes to the user's entities file."""

import logging

import msgspec
import xxhash

from hermes.errors import UsageError
from hermes.settings import Settings
from hermes_nlp.kb import knowledge_bases
from hermes_nlp.linking.entity_file import OwnEntity, entity_file, read_entities
from hermes_nlp.linking.linker import MODE, THRESHOLD, Linker
from hermes_nlp.linking.models import load_models

_log = logging.getLogger(__name__)


class Linkers:
    def __init__(self, settings: Settings) -> None:
        self._bases, self._models = knowledge_bases(settings), load_models()
        self._threshold = THRESHOLD if settings.link_threshold is None else settings.link_threshold
        self._mode = settings.link_mode or MODE
        self._file = entity_file(settings)
        self._stamp = self._file_stamp()
        self._use(read_entities(self._file) if self._stamp or settings.entities else [])

    def for_language(self, language: str | None) -> Linker:
        if (stamp := self._file_stamp()) != self._stamp:
            self._stamp = stamp
            try:
                self._use(read_entities(self._file) if stamp else [])
            except UsageError as error:
                _log.warning("%s The entities stay as they were until that is mended.", f"{error}".rstrip(".") + ".")
        language = language if language in self._bases else None
        if language not in self._linkers:
            base = self._bases[language or "en"]
            own, known = None, language is not None
            if self._rows:
                from hermes_nlp.linking.own import OwnEntities

                own = OwnEntities(self._rows, base)
            self._linkers[language] = Linker(
                base, self._models, own, language == "en", known, self._threshold, self._mode
            )
        return self._linkers[language]

    def _use(self, rows: list[OwnEntity]) -> None:
        self._rows = rows
        self._linkers: dict[str | None, Linker] = {}
        choices = ([base.version for base in self._bases.values()], self._threshold, self._mode, rows)
        self.version = f"2-{self._models.checksum()}-{xxhash.xxh32_hexdigest(msgspec.json.encode(choices))}"

    def _file_stamp(self) -> tuple[int, int, int] | None:
        try:
            status = self._file.stat()
        except (FileNotFoundError, NotADirectoryError):
            return None
        return status.st_mtime_ns, status.st_size, status.st_ino
