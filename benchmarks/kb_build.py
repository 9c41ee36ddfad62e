"""Time ``hermes kb build`` beside mere decompression, on generated dumps, and extrapolate to English Wikipedia.

``python -m benchmarks.kb_build DATA`` takes about a quarter of an hour of CPU and 3 GB of temporary disk.
"""

import argparse
import bz2
import multiprocessing
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

from benchmarks.kb_dump import DumpGenerator, Generated
from hermes_nlp.kb.build.builder import Options, build

ENGLISH_LINKS, ENGLISH_BYTES_A_LINK = 250_000_000, 420
DENSE_BYTES_A_LINK = 120
"""Compressing dumps of the real density takes too long, so the cost of links is found on denser ones."""
REAL_EXCERPT = "wikipedia/dumps/enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"


class Cost(NamedTuple):
    decompress_seconds: float
    build_seconds: float
    peak_bytes: int
    stored_bytes: int


def measure(files: list[Path], warm_up: Path) -> Cost:
    """Runs in a process of its own, and with one worker, so that its peak memory is that of the whole build."""
    with tempfile.TemporaryDirectory() as out:
        build([warm_up], Path(out), Options())
        started = time.process_time()
        with bz2.open(files[0]) as file:
            while file.read(2**20):
                pass
        decompressed = time.process_time()
        size = build(files, Path(out), Options()).file.size
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
        return Cost(decompressed - started, time.process_time() - decompressed, peak, size)


def generate(links: int, bytes_a_link: int, folder: Path) -> Generated:
    return DumpGenerator(links, bytes_a_link).write(folder)


def run(links: int, bytes_a_link: int, warm_up: Path) -> Cost:
    with tempfile.TemporaryDirectory() as folder, _fresh_processes() as pool:
        dump = pool.submit(generate, links, bytes_a_link, Path(folder)).result()
        cost = pool.submit(measure, [dump.pages, dump.page_props], warm_up).result()
        sizes = f"{dump.xml_bytes / 1e6:,.0f} MB of XML, {dump.pages.stat().st_size / 1e6:,.0f} MB compressed"
    report(f"{dump.links / 1e6:.1f} million links, {sizes}", cost)
    return cost


def report(label: str, cost: Cost) -> None:
    print(
        f"{label}: decompress {cost.decompress_seconds:,.2f} s, build {cost.build_seconds:,.2f} s of CPU, "
        f"speed {cost.decompress_seconds / cost.build_seconds:.2f} of decompression's; "
        f"peak memory {cost.peak_bytes / 1e6:,.0f} MB; stored {cost.stored_bytes / 1e6:,.0f} MB",
        flush=True,
    )


def _fresh_processes() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--small", type=int, default=2_000_000, help="links")
    parser.add_argument("--large", type=int, default=20_000_016, help="links")
    arguments = parser.parse_args()
    excerpt = arguments.data / REAL_EXCERPT
    with _fresh_processes() as pool:
        report("a real excerpt of 6 MB", pool.submit(measure, [excerpt], excerpt).result())
    realistic = run(arguments.small, ENGLISH_BYTES_A_LINK, excerpt)
    small, large = (run(links, DENSE_BYTES_A_LINK, excerpt) for links in (arguments.small, arguments.large))

    # Links cost what they do in the large dump, and the text that it lacks what it does in the small pair.
    by_links, by_text = ENGLISH_LINKS / arguments.large, ENGLISH_LINKS / arguments.small
    growth = (large.peak_bytes - small.peak_bytes) / (arguments.large - arguments.small)
    english = Cost(
        large.decompress_seconds * by_links + (realistic.decompress_seconds - small.decompress_seconds) * by_text,
        large.build_seconds * by_links + (realistic.build_seconds - small.build_seconds) * by_text,
        round(large.peak_bytes + growth * (ENGLISH_LINKS - arguments.large)),
        round(large.stored_bytes * by_links),
    )
    report("English Wikipedia, extrapolated", english)


if __name__ == "__main__":
    main()
