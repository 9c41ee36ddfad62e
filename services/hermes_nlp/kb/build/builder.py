"""Build a knowledge base from Wikimedia dumps: on every core, in bounded memory, and resuming after a stop."""

import multiprocessing
import os
import shutil
import signal
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import filelock
import xxhash

from hermes.errors import HermesError, UsageError
from hermes.process.progress import Progress, silent
from hermes_nlp.kb.build.assembly import Recipe, assemble
from hermes_nlp.kb.build.dump import PART_BYTES, read_langlinks, read_page_props, read_site, split
from hermes_nlp.kb.build.extraction import Job, extract
from hermes_nlp.kb.build.threads import Threads
from hermes_nlp.kb.reader import KnowledgeBase
from hermes_nlp.kb.storage import FORMAT

WORK_FOLDER = ".unfinished-build"

_PROPS, _LANGLINKS = "page_props", "langlinks"  # What the names of the two tables' dumps have in them.
_LANGUAGE_CODES = {"simple": "en", "nb": "no"}


class Options(NamedTuple):
    language: str | None = None
    """By default, the one that the dumps state."""
    workers: int = 1
    progress: Progress = silent
    part_bytes: int = PART_BYTES


def build(sources: Sequence[Path], out: Path, options: Options) -> KnowledgeBase:
    """``sources`` are XML dumps, dumps of ``page_props`` and ``langlinks``, and folders of them.

    Parts that are done are kept in ``out`` until the build ends, so that the same call carries on from them.
    """
    files = list(dict.fromkeys(file.resolve() for source in sources for file in _files(source)))
    tables, dumps = [file for file in files if _is_table(file)], [file for file in files if not _is_table(file)]
    if not dumps:
        raise UsageError("Give at least one XML dump of pages. `hermes kb download` fetches them.")
    sites = {dump: read_site(dump) for dump in dumps}
    language = _one_language(options.language, {site.language for site in sites.values()})
    origin = dumps[0].name + (f" and {len(files) - 1} more" if len(files) > 1 else "")
    with _work_folder(out, _fingerprint(dumps, language, options.part_bytes)) as work:
        parts = [part for dump in dumps for part in split(dump, options.part_bytes)]
        jobs = [Job(part, language, sites[part.path].category, work / f"{n:06}") for n, part in enumerate(parts)]
        links = [table for table in tables if _LANGLINKS in table.name]
        props = read_page_props(table for table in tables if table not in links)
        recipe = Recipe(language, origin, props, read_langlinks(links if language != "en" else ()))
        _run([job for job in jobs if not job.folder.exists()], options)
        shards = [shard for job in jobs for shard in job.shards()]
        assemble(shards, recipe, out, Threads(options.workers, options.progress))
    return KnowledgeBase(out)


def _files(source: Path) -> list[Path]:
    if not source.is_dir():
        return [source]
    if unfinished := next(source.glob("*.part"), None):
        raise HermesError(f"{unfinished} is not fully downloaded. Run `hermes kb download` again.")
    return sorted(file for file in source.iterdir() if any(part in file.name for part in (".xml", _PROPS, _LANGLINKS)))


def _is_table(file: Path) -> bool:
    return any(part in file.name for part in (".sql", _PROPS, _LANGLINKS))


def _one_language(given: str | None, stated: set[str | None]) -> str:
    codes = {code.replace("_", "-").partition("-")[0].lower() for code in ([given] if given else stated) if code}
    languages = sorted({_LANGUAGE_CODES.get(code, code) for code in codes})
    if not languages:
        raise UsageError("The dump does not state its language. Give it with --language.")
    if len(languages) > 1:
        raise UsageError(f"The dumps are in several languages ({', '.join(languages)}). Build one for each.")
    return languages[0]


def _fingerprint(dumps: list[Path], language: str, part_bytes: int) -> str:
    files = [(str(dump), dump.stat().st_size, dump.stat().st_mtime_ns) for dump in dumps]
    return xxhash.xxh3_64_hexdigest(ascii((FORMAT, language, part_bytes, files)).encode())


@contextmanager
def _work_folder(out: Path, fingerprint: str) -> Iterator[Path]:
    root = out / WORK_FOLDER
    (root / fingerprint).mkdir(parents=True, exist_ok=True)
    try:
        lock = filelock.FileLock(root / "lock").acquire(timeout=0)
    except filelock.Timeout:
        raise HermesError(f"Another build is writing to {out}.") from None
    with lock:
        for stale in [folder for folder in root.iterdir() if folder.is_dir() and folder.name != fingerprint]:
            shutil.rmtree(stale)
        yield root / fingerprint
    shutil.rmtree(root)


def _run(jobs: list[Job], options: Options) -> None:
    # The end of each file goes first, so that one which is cut short fails at once.
    jobs = sorted(jobs, key=lambda job: job.part.stop < job.part.path.stat().st_size)
    with options.progress("Reading pages", "parts", len(jobs)) as bar:
        workers = min(options.workers, len(jobs))
        for _ in _in_processes(jobs, workers) if workers > 1 else map(extract, jobs):
            bar.update()


@contextmanager
def _safe_path() -> Iterator[None]:
    """Processes spawned meanwhile import nothing from the current folder. The caller's later ones are left alone."""
    before = os.environ.get("PYTHONSAFEPATH", "")
    os.environ["PYTHONSAFEPATH"] = "1"
    try:
        yield
    finally:
        os.environ["PYTHONSAFEPATH"] = before  # Python takes an empty value for none.


def _in_processes(jobs: list[Job], workers: int) -> Iterator[Job]:
    with _safe_path():  # The pool starts its resource tracker at once, and its workers with the first jobs.
        pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), initializer=_follow_parent)
    try:
        with _safe_path():
            futures = [pool.submit(extract, job) for job in jobs]
        yield from (future.result() for future in as_completed(futures))
    except BrokenProcessPool:
        raise HermesError("A worker was killed, perhaps for lack of memory. Run this again to carry on.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and do not outlive it."""

    def exit_after_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_after_parent, daemon=True).start()
