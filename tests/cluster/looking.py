"""Looking into the servers with their own clients, past Hermes."""

from contextlib import closing, suppress

import happybase
import zstandard


def hbase_holds(settings, text):
    """Whether any cell of any table has the text, compressed or not."""
    host, port = settings.hbase.split(":")
    with closing(happybase.Connection(host, int(port))) as connection:
        tables = [name for name in connection.tables() if name.decode().startswith(settings.namespaced(""))]
        rows = [row for name in tables for _, row in connection.table(name).scan()]
    return any(text.encode() in _opened(value) for row in rows for value in row.values())


def _opened(value):
    start = value.find(zstandard.FRAME_HEADER)
    with suppress(zstandard.ZstdError):
        return value + zstandard.ZstdDecompressor().decompressobj().decompress(value[start:]) if start >= 0 else value
    return value
