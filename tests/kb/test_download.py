import bz2
import gzip
import hashlib
import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from tests.kb.dumps import PAGE_PROPS, WIKI, dump
from tests.sources.servers import Reply, Site

PAGES, PROPS = "xxwiki-20200101-pages-articles-multistream.xml.bz2", "xxwiki-20200101-page_props.sql.gz"
FILES = {PAGES: bz2.compress(dump(WIKI)), PROPS: gzip.compress(PAGE_PROPS), "xxwiki-20200101-image.sql.gz": b"unwanted"}
PAGES_PATH = f"/xxwiki/20200101/{PAGES}"


def ranged(content):
    def answer(asked):
        if "Range" not in asked.headers:
            return Reply(content)
        start = int(asked.headers["Range"].removeprefix("bytes=").rstrip("-"))
        return Reply(content[start:], 206 if start < len(content) else 416)

    return answer


def checksums(files, algorithm):
    return "".join(f"{hashlib.new(algorithm, content).hexdigest()}  {name}\n" for name, content in files.items())


@pytest.fixture
def mirror():
    site = Site()
    site.pages["/xxwiki/latest/xxwiki-latest-sha1sums.txt"] = checksums(FILES, "sha1")
    site.pages |= {f"/xxwiki/20200101/{name}": ranged(content) for name, content in FILES.items()}
    yield site
    site.close()


@pytest.fixture
def download(hermes, mirror):
    return lambda wiki="xxwiki", status=0: hermes("kb", "download", wiki, "--mirror", mirror.url, status=status)


def saved(result):
    return {path.name: path.read_bytes() for path in Path(result.stdout.strip()).glob("xxwiki*")}


def test_what_is_downloaded_can_be_built_and_is_not_fetched_twice(download, mirror, hermes):
    result = download("xx")
    assert saved(result) == {name: FILES[name] for name in (PAGES, PROPS)}
    assert json.loads(hermes("kb", "build", result.stdout.strip(), "--out", "kb", "--json").stdout)["with_qid"] == 2
    download()
    assert mirror.paths().count(PAGES_PATH) == 1


def test_the_links_to_english_are_fetched_where_the_run_has_them(download, mirror):
    name, content = "xxwiki-20200101-langlinks.sql.gz", gzip.compress(b"INSERT INTO `langlinks` VALUES (1,'en','A');")
    mirror.pages["/xxwiki/latest/xxwiki-latest-sha1sums.txt"] = checksums(FILES | {name: content}, "sha1")
    mirror.pages[f"/xxwiki/20200101/{name}"] = content
    assert saved(download()).keys() == {PAGES, PROPS, name}


def test_a_dropped_connection_is_resumed(download, mirror):
    def drop_once(asked):
        mirror.pages[PAGES_PATH] = ranged(FILES[PAGES])
        return Reply(FILES[PAGES][:100], headers={"Content-Length": len(FILES[PAGES]), "Connection": "close"})

    mirror.pages[PAGES_PATH] = drop_once
    assert saved(download())[PAGES] == FILES[PAGES]
    assert mirror.asked[-1].headers["Range"] == "bytes=100-"


@pytest.mark.parametrize("kept", [100, len(FILES[PAGES])])
@pytest.mark.parametrize("answer", [ranged(FILES[PAGES]), FILES[PAGES]], ids=["ranges", "no ranges"])
def test_a_stopped_download_carries_on(download, mirror, home, kept, answer):
    mirror.pages[PAGES_PATH] = answer
    (home / "dumps/xxwiki-20200101").mkdir(parents=True)
    (home / f"dumps/xxwiki-20200101/{PAGES}.part").write_bytes(FILES[PAGES][:kept])
    assert saved(download())[PAGES] == FILES[PAGES]


def test_a_wrong_checksum_is_an_error_and_the_folder_cannot_be_built(download, mirror, hermes, home):
    mirror.pages[PAGES_PATH] = ranged(b"something else")
    assert "does not match its checksum" in download(status=1).stderr
    assert "not fully" in hermes("kb", "build", home / "dumps/xxwiki-20200101", "--out", "kb", status=1).stderr
    mirror.pages[PAGES_PATH] = Reply(status=302, headers={"Location": "/moved"})
    mirror.pages["/moved"] = ranged(FILES[PAGES])
    assert saved(download())[PAGES] == FILES[PAGES]


def test_the_monthly_export_is_taken_when_it_is_newer(download, mirror):
    month = f"{datetime.now(UTC):%Y-%m}-01"
    folder = f"/other/mediawiki_content_current/xxwiki/{month}/xml/bzip2"
    parts = {f"xxwiki-{month}-p1p9.xml.bz2": b"one", f"xxwiki-{month}-p10p19.xml.bz2": b"two"}
    mirror.pages[f"{folder}/SHA256SUMS"] = checksums(parts | {"../xxwiki-outside.xml.bz2": b""}, "sha256")
    mirror.pages |= {f"{folder}/{name}": content for name, content in parts.items()}
    assert saved(download()) == parts | {PROPS: FILES[PROPS]}


def test_an_unknown_or_malformed_name_is_refused(download):
    assert "no finished dump of yywiki" in download("yywiki", status=1).stderr
    assert "not the name of a Wikipedia" in download("../xxwiki", status=2).stderr


@pytest.mark.parametrize("finished", [[], [PROPS], [PAGES]])
@pytest.mark.parametrize("has_index", [True, False])
def test_an_unfinished_run_gives_way_to_the_last_whole_one(download, mirror, finished, has_index):
    last_month = datetime.now(UTC).replace(day=1) - timedelta(days=1)
    run, newest = "20200102" if has_index else f"{last_month:%Y%m}20", f"{datetime.now(UTC):%Y%m}01"
    whole = {name.replace("20200101", run): FILES[name] for name in (PAGES, PROPS)}
    partial = checksums({name.replace("20200101", newest): b"" for name in finished}, "sha1")
    mirror.pages |= {f"/xxwiki/{run}/{name}": content for name, content in whole.items()} | {
        "/xxwiki/": f'<a href="{run}/">{run}/</a> <a href="{newest}/">' if has_index else Reply(status=403),
        "/xxwiki/latest/xxwiki-latest-sha1sums.txt": partial,
        f"/xxwiki/{newest}/xxwiki-{newest}-sha1sums.txt": partial,
        f"/xxwiki/{run}/xxwiki-{run}-sha1sums.txt": checksums(whole, "sha1"),
    }
    assert saved(download()) == whole
