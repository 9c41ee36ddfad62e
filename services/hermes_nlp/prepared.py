"""Keep the tables that are built from Hermes's own data files beside the compiled kernels, and as long as those."""

import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar, cast

import xxhash

from hermes_nlp.kernel_cache import KernelCache, stamp

T = TypeVar("T")

_SEAL = 8  # Bytes.


def prepared(name: str, build: Callable[[], T], data: Path) -> T:
    """What ``build`` returns. It runs again only if its code or the TOML files in the folder ``data`` have changed."""
    sources = xxhash.xxh3_64(str(stamp(Path(build.__code__.co_filename))).encode())
    for file in sorted(data.glob("*.toml")):
        sources.update(file.read_bytes())

    def seal(content: bytes) -> bytes:
        """Tells a file that is stale or damaged."""
        return xxhash.xxh3_64_digest(content, sources.intdigest())

    path = Path(KernelCache(build).cache_path, f"{name}.{sys.implementation.cache_tag}.tables")  # type: ignore[no-untyped-call]
    with suppress(OSError):
        kept = path.read_bytes()
        if kept[:_SEAL] == seal(content := kept[_SEAL:]):
            return cast(T, pickle.loads(content))
    tables = build()
    content = pickle.dumps(tables, 5)  # From this protocol on, a read-only array stays so, as its kernels expect.
    with suppress(OSError):  # On a full or read-only disk, they serve this process alone.
        path.write_bytes(seal(content) + content)
    return tables
