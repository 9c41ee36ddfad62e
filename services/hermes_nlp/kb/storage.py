"""The file that holds a knowledge base. Being one file, it can be replaced atomically under running workers.

It is a header (magic and format), the arrays, each aligned to a cache line, a JSON manifest, and a footer (the
manifest's length and checksum).
"""

import mmap
import os
import struct
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec
import numpy as np
import xxhash
from numpy.typing import NDArray

from hermes.errors import HermesError

Group = TypeVar("Group", bound=NamedTuple)

FILE_NAME = "knowledge-base.bin"
FORMAT = 1  # Raise it when the arrays or their meaning change.

_MAGIC = b"HERMESKB"
_HEADER = struct.Struct("<8sQ")
_FOOTER = struct.Struct("<QQ")
_ALIGNMENT = 64  # A cache line.
_QUICK_TO_VERIFY = 2**26  # Bytes. A file up to this size, as the starter is, is verified at every opening.


class About(msgspec.Struct, frozen=True):
    language: str
    origin: str
    """What it was built from."""
    pages: int
    """How many pages the links came from: the size of Wikipedia, in Milne and Witten's formula."""


class Section(msgspec.Struct):
    dtype: str
    shape: tuple[int, ...]
    offset: int
    checksum: int


class Manifest(msgspec.Struct):
    about: About
    sections: dict[str, Section]


def write_file(folder: Path, about: About, groups: Mapping[str, NamedTuple], file_name: str = FILE_NAME) -> None:
    """Write a knowledge base. An older one stays in place until the new one is whole and on disk."""
    folder.mkdir(parents=True, exist_ok=True)
    unfinished = folder / f"{file_name}.part"
    arrays = {f"{group}.{name}": array for group, parts in groups.items() for name, array in parts._asdict().items()}
    sections = {}
    with unfinished.open("wb") as file:
        file.write(_HEADER.pack(_MAGIC, FORMAT))
        for name, array in arrays.items():
            file.write(bytes(-file.tell() % _ALIGNMENT))
            sections[name] = Section(array.dtype.str, array.shape, file.tell(), _checksum(array))
            file.write(array.ravel().data)
        manifest = msgspec.json.encode(Manifest(about, sections))
        file.write(manifest + _FOOTER.pack(len(manifest), xxhash.xxh3_64_intdigest(manifest)))
        file.flush()
        os.fsync(file.fileno())
    unfinished.replace(folder / file_name)


class StoredFile:
    """An open file. It has been verified, since a kernel that read a damaged array could crash or link wrongly."""

    def __init__(self, folder: Path, file_name: str = FILE_NAME) -> None:
        self.path = folder / file_name
        with self.path.open("rb") as file:
            status = os.fstat(file.fileno())
            self.size = status.st_size
            if self.size < _HEADER.size + _FOOTER.size:
                raise self._damaged("it is cut short")
            self._data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self._check_header()
        length, self.checksum = _FOOTER.unpack(self._data[-_FOOTER.size :])
        manifest = self._data[-_FOOTER.size - min(length, 2**20) : -_FOOTER.size]
        if xxhash.xxh3_64_intdigest(manifest) != self.checksum:
            raise self._damaged("it is cut short, or its end is overwritten")
        self.manifest = msgspec.json.decode(manifest, type=Manifest)
        self._marker = self.path.with_suffix(".verified")
        if self.size <= _QUICK_TO_VERIFY:
            self.verify()
        else:
            self._verify_once(f"{self.checksum} {self.size} {status.st_mtime_ns} {status.st_ctime_ns}".encode())

    def array(self, name: str) -> NDArray[Any]:
        section = self.manifest.sections[name]
        try:
            return np.ndarray(section.shape, section.dtype, self._data, section.offset)
        except (TypeError, ValueError):
            raise self._damaged(f"part of {name} is missing") from None

    def has(self, name: str) -> bool:
        return any(section.startswith(f"{name}.") for section in self.manifest.sections)

    def group(self, name: str, kind: type[Group]) -> Group:
        return kind._make(self.array(f"{name}.{field}") for field in kind._fields)

    def verify(self) -> None:
        """Read every array, and compare it with its checksum."""
        for name, section in self.manifest.sections.items():
            if _checksum(self.array(name)) != section.checksum:
                with suppress(OSError):
                    self._marker.unlink()
                raise self._damaged(f"{name} does not match its checksum")

    def _verify_once(self, state: bytes) -> None:
        """Verify the file unless a marker beside it says that this was done. Reading it all is slow."""
        with suppress(OSError):
            if self._marker.read_bytes() == state:
                return
        self.verify()
        with suppress(OSError):
            self._marker.write_bytes(state)

    def _damaged(self, cause: str) -> HermesError:
        return HermesError(
            f"The knowledge base {self.path} is damaged: {cause}. Copy it again, or run `hermes kb build`."
        )

    def _check_header(self) -> None:
        magic, version = _HEADER.unpack_from(self._data)
        if magic != _MAGIC:
            raise self._damaged("it does not begin as one")
        if version != FORMAT:
            raise HermesError(
                f"The knowledge base {self.path} has format {version}, and this Hermes reads format {FORMAT}. "
                + ("Upgrade Hermes, or build it again." if version > FORMAT else "Build it again.")
            )


def _checksum(array: NDArray[Any]) -> int:
    return xxhash.xxh3_64_intdigest(array.ravel().data)
