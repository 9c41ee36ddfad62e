"""Give each entity one title. The sample spans thirteen years and lacks most redirects, so many have several."""

import re
from collections import defaultdict
from collections.abc import Iterator

from training.kb.curated import Row
from training.kb.sample import Sample

_SPELLING = re.compile(r"[\s.,'’–-]")


def main_titles(sample: Sample, curated: dict[str, Row]) -> dict[str, str]:
    """Map each title that is not its entity's own to the one that is."""
    groups: dict[str, list[str]] = {}

    def conflict(titles: list[str]) -> bool:
        rows = [title for title in titles if title in curated]
        return len(rows) > 1 or len({sample.qids[title] for title in titles if title in sample.qids}) > 1

    for one, other in _same(sample, curated):
        first, second = groups.get(one, [one]), groups.get(other, [other])
        if other not in first and not conflict(joined := first + second):
            groups.update(dict.fromkeys(joined, joined))

    def merit(title: str) -> tuple[bool, bool, bool, bool, bool, int, str]:
        redirects = title in sample.redirects or title in sample.unresolved_redirects
        known = (title in sample.vital, not redirects, title in sample.articles, title in sample.recent)
        return title in curated, *known, sample.in_links[title], title

    return {title: best for title, group in groups.items() if (best := max(group, key=merit)) != title}


def _same(sample: Sample, curated: dict[str, Row]) -> Iterator[tuple[str, str]]:
    """Pairs of titles for one entity, the surest first."""
    yield from ((former, row.title) for row in curated.values() for former in row.former_titles)
    by_qid: dict[int, str] = {}
    yield from ((title, by_qid.setdefault(qid, title)) for title, qid in sample.qids.items())
    # A redirect between two articles led, at some time, from a subject to a page that only mentioned it.
    for title, target in sample.redirects.items():
        if title not in sample.vital and not (title in curated and target in sample.recent):
            yield title, target
    yield from _curated_names(sample, curated)
    yield from (pair for pair in sample.guessed_redirects.items() if pair[0] not in sample.articles)
    yield from _spellings(sample, curated)


def _curated_names(sample: Sample, curated: dict[str, Row]) -> Iterator[tuple[str, str]]:
    owners = defaultdict(list)
    for row in curated.values():
        for name in row.names + row.minor_names:
            owners[name].append(row)
    for name, (row, *others) in owners.items():
        is_linked_to = name in sample.in_links and name not in sample.articles
        if is_linked_to and not others and name in row.names and (" " in name or name.isupper()):
            yield name, row.title


def _spellings(sample: Sample, curated: dict[str, Row]) -> Iterator[tuple[str, str]]:
    """Titles that differ in punctuation or letter case alone, where just one is known to be an article's."""
    alike = defaultdict(list)
    for title in sorted({*sample.in_links, *sample.articles, *curated}):
        alike[_SPELLING.sub("", title).lower()].append(title)
    for titles in (titles for titles in alike.values() if len(titles) > 1):
        articles = [title for title in titles if title in sample.articles or title in curated]
        if len(articles) == 1:
            for title in titles:
                # "Red meat" and "Red Meat" are two things; "Sr." after a comma or none is one.
                same_case = _SPELLING.sub("", title) == _SPELLING.sub("", articles[0])
                if title in sample.unresolved_redirects or (same_case and " " in title):
                    yield title, articles[0]
