"""Fetch a wiki's newest dumps from Wikimedia or a mirror, resuming and verifying."""

import hashlib
import re
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import filelock

from hermes.errors import HermesError, UsageError
from hermes.fetching.client import Client, follow_redirects
from hermes.fetching.errors import FetchError
from hermes.fetching.exchange import Request, Response, typed_request
from hermes.fetching.redaction import redact
from hermes.process.progress import Progress, silent
from hermes.settings import Settings

WIKIMEDIA = "https://dumps.wikimedia.org"

_MONTHS_BACK = 3  # How many monthly exports are tried, as the latest may be unfinished.
_PAUSES = (0, 2, 10, 30, 120)  # Seconds before each retry; any progress starts them again.
_PAGES = re.compile(r"-pages-articles(-multistream)?\.xml\.bz2$")
_PARTIAL, _FORBIDDEN, _NOT_FOUND, _RANGE_NOT_SATISFIABLE = 206, 403, 404, 416  # HTTP statuses.
_MEGABYTE = 10**6  # The unit of the progress bar.


class RemoteFile(NamedTuple):
    folder: str
    name: str
    algorithm: str
    digest: str


class Downloader:
    def __init__(self, settings: Settings, mirror: str = WIKIMEDIA, progress: Progress = silent) -> None:
        self._client, self._timeout = Client(settings), settings.fetch_seconds
        self._mirror, self._progress = typed_request(mirror), progress

    def download(self, wiki: str, out: Path) -> Path:
        """Fetch the pages and their tables into a new folder under ``out``, and return that folder."""
        wiki = wiki.strip().lower().replace("-", "_").removesuffix("wiki") + "wiki"
        if not re.fullmatch(r"[a-z_]{2,20}wiki", wiki):
            raise UsageError(f"{wiki!r} is not the name of a Wikipedia, such as enwiki or simplewiki.")
        day, files = self._newest(wiki)
        folder = out / f"{wiki}-{day:%Y%m%d}"
        folder.mkdir(parents=True, exist_ok=True)
        try:
            with filelock.FileLock(folder / ".lock", timeout=0):
                missing = {file: folder / f"{file.name}.part" for file in files if not (folder / file.name).exists()}
                for part in missing.values():
                    part.touch()  # So that `kb build` sees that the folder is not whole.
                for file, part in missing.items():
                    self._fetch(file, part)
        except filelock.Timeout:
            raise HermesError(f"Another download is writing to {folder}.") from None
        return folder

    def _newest(self, wiki: str) -> tuple[date, list[RemoteFile]]:
        """Find the newest dump: the classic one, which is smaller, unless the monthly export is newer."""
        props: list[RemoteFile] = []
        pages: list[RemoteFile] = []
        for run in self._runs(wiki):
            listed = self._listed(f"{wiki}/{run}/{wiki}-{run}-sha1sums.txt", rf"{wiki}-\d{{8}}-[\w.-]+")
            files = [RemoteFile(f"{wiki}/{name.split('-')[1]}", name, "sha1", digest) for name, digest in listed]
            # A run lists each file as it is finished, so an unfinished one has only some of them.
            if own_props := [file for file in files if file.name.endswith("-page_props.sql.gz")][:1]:
                pages = [file for file in files if _PAGES.search(file.name)][:1]
                links = [file for file in files if file.name.endswith("-langlinks.sql.gz") and wiki != "enwiki"]
                props = own_props + links[:1] if pages or not props else props
            if pages:
                break
        day = date.fromisoformat(pages[0].name.split("-")[1]) if pages else date.min
        for month in (month for month in _recent_months() if month > day):
            folder = f"other/mediawiki_content_current/{wiki}/{month}/xml/bzip2"
            if parts := self._listed(f"{folder}/SHA256SUMS", rf"{wiki}-[\w-]+\.xml\.bz2"):
                day, pages = month, [RemoteFile(folder, name, "sha256", digest) for name, digest in parts]
                break
        if not pages or not props:
            mirror = redact(self._mirror.url)
            raise HermesError(f"{mirror} lists no finished dump of {wiki}. Check the name, or try later.")
        return day, props + pages

    def _runs(self, wiki: str) -> Iterator[str]:
        """The folders of the classic dumps, newest first. Runs start on the 1st and 20th; the index names others."""
        yield "latest"
        usual = {f"{month:%Y%m}{day}" for month in _recent_months() for day in ("01", "20")}
        yield from sorted(usual | set(re.findall(r'href="(\d{8})/', self._text(f"{wiki}/"))), reverse=True)

    def _listed(self, path: str, names: str) -> list[tuple[str, str]]:
        """Each name in a file of checksums, with its digest."""
        lines = re.findall(rf"^([0-9a-f]+) +\*?({names})\s*$", self._text(path), re.MULTILINE)
        return [(name, digest) for digest, name in lines]

    def _text(self, path: str) -> str:
        """A file of the mirror, or "" if it is not there. Some mirrors forbid the index of a folder."""
        try:
            return self._client.fetch(self._request(path)).text
        except FetchError as error:
            if error.status == _NOT_FOUND or (error.status == _FORBIDDEN and path.endswith("/")):
                return ""
            raise HermesError(f"The list of dumps at {redact(self._mirror.url)} cannot be read: {error}") from None

    def _fetch(self, file: RemoteFile, part: Path) -> None:
        failures = 0
        while True:
            size = part.stat().st_size
            try:
                follow_redirects(self._appender(part), self._request(f"{file.folder}/{file.name}"))
                break
            except FetchError as error:
                failures = 0 if part.stat().st_size > size else failures + 1
                if error.permanent or failures == len(_PAUSES):
                    raise HermesError(f"{file.name} did not download: {error}. Run this again to carry on.") from None
                time.sleep(error.retry_after if error.retry_after is not None else _PAUSES[failures])
        with part.open("rb") as content:
            digest = hashlib.file_digest(content, file.algorithm).hexdigest()
        if digest != file.digest:
            part.write_bytes(b"")
            raise HermesError(f"{file.name} does not match its checksum, and was discarded. Run this again.")
        part.rename(part.with_name(file.name))

    def _appender(self, part: Path) -> Callable[[Request], Response]:
        def append(request: Request) -> Response:
            size = part.stat().st_size
            headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={size}-"} if size else {})
            with self._client.stream(replace(request, headers=headers), self._timeout) as (response, blocks):
                if response.status != _RANGE_NOT_SATISFIABLE and "Location" not in response.headers:
                    self._save(response.checked(), blocks, part)
            return response

        return append

    def _save(self, response: Response, blocks: Iterator[bytes], part: Path) -> None:
        length = response.headers.get("Content-Length", "")
        with (
            part.open("ab" if response.status == _PARTIAL else "wb") as file,
            self._progress(part.stem, "MB", int(length) // _MEGABYTE if length.isdecimal() else 0) as bar,
        ):
            for block in blocks:
                before = file.tell() // _MEGABYTE
                file.write(block)
                bar.update(file.tell() // _MEGABYTE - before)

    def _request(self, path: str) -> Request:
        return replace(self._mirror, url=f"{self._mirror.url.rstrip('/')}/{path}")


def _recent_months() -> Iterator[date]:
    month = datetime.now(UTC).date().replace(day=1)
    for _ in range(_MONTHS_BACK):
        yield month
        month = (month - timedelta(days=1)).replace(day=1)
