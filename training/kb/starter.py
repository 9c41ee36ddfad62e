"""Write the starter knowledge base, with the code that assembles one from a dump."""

import tempfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

from hermes_nlp.kb import Kind, Source
from hermes_nlp.kb.aliases import Entry, write_aliases
from hermes_nlp.kb.build.assembly import Recipe, assemble
from hermes_nlp.kb.build.evidence import Collector, Shard, unqualified
from hermes_nlp.kb.build.threads import Threads
from hermes_nlp.kb.build.wikitext import Prose
from hermes_nlp.kb.keys import title_key
from training.kb.bad_names import is_part_of_name, is_unlike
from training.kb.curated import Group, Row
from training.kb.sample import Sample
from training.kb.selection import NAMED_KINDS, Selection
from training.kb.short_forms import short_forms

# Only entities with 24 in-links get a stored MinHash signature, to save room. The linker computes the others.
RECIPE = Recipe("en", "a sample of English Wikipedia, and a model-labelled table of names", least_signed=24)

CURATED_LINKS = {1: 6, 2: 15, 3: 40, 4: 100, 5: 300}  # Made-up links for a curated name, by its prominence.
MINOR_SHARE = 0.15  # Of those, for a lesser sense of a name.
_MOST_LINKS = 2**16 - 1  # A count has 16 bits.
_MOST_CELL_LINKS = 3  # One table can repeat a link on every row.
_MOST_GRAPH_TARGETS = 25
"""The link graphs include navigation boxes, and would not fit whole. A longer list is thinned to this."""
_MOST_PAGE_TARGETS = 100  # Higher, since the links of prose leave out navigation boxes.


class Starter:
    def __init__(self, sample: Sample, curated: dict[str, Row], selection: Selection) -> None:
        self._sample, self._curated, self._selection = sample, curated, selection
        self._keys = {title: title_key(title) for title in selection.subjects}
        self._named = {title for title, subject in selection.subjects.items() if subject.kind != Kind.CONCEPT}
        self._uses = Counter(link for prose in sample.prose.values() for link in set(self._links(prose)))

    def write(self, out: Path, leaves_out: Callable[[str], bool]) -> None:
        """Write the knowledge base, without the text and links of the pages for which ``leaves_out`` is true."""
        collector = Collector()
        for title, subject in self._selection.subjects.items():
            collector.add_article(title, subject._replace(kind=self._selection.corrected_kind(title)))
            for name in short_forms(title, subject.kind):
                collector.add_name(name, self._keys[title], Source.SHORTENED)
        anchors = Counter[str]()
        for title, prose in self._sample.prose.items():
            if not leaves_out(title):
                collector.add_prose(self._only_names(prose))
                anchors.update({prose.text[start:end] for start, end, _ in prose.spans})
        self._add_names(collector)
        self._add_curated_names(collector, anchors)
        for targets in self._link_lists(leaves_out):
            collector.add_source([self._keys[title] for title in targets] if len(targets) > 1 else [])
        with tempfile.TemporaryDirectory() as folder:
            shard = Shard(Path(folder) / "shard")
            collector.write(shard)
            assemble([shard], RECIPE, out, Threads())
        write_aliases(out, (entry for entry in map(_entry, self._curated.values()) if entry.tickers or entry.names))

    def _links(self, prose: Prose) -> list[tuple[str, str]]:
        """The text and main title of each link."""
        links = zip(prose.spans, prose.targets, strict=True)
        return [(prose.text[start:end], self._selection.main(target)) for (start, end, _), target in links]

    def _only_names(self, prose: Prose) -> Prose:
        """Drop links such as "his successor", which are no names, and odd names that only one page uses."""
        kept = []
        for span, target, (anchor, title) in zip(prose.spans, prose.targets, self._links(prose), strict=True):
            is_phrase = " " in anchor and anchor.rpartition(" ")[2].islower() and not target.startswith(anchor[1:], 1)
            is_odd = self._uses[anchor, title] == 1 and is_unlike(anchor, title)
            if not (title in self._keys and (is_phrase or is_odd or is_part_of_name(anchor))):
                kept.append((span, target))
        return prose._replace(spans=[span for span, _ in kept], targets=[target for _, target in kept])

    def _add_names(self, collector: Collector) -> None:
        """Add the names from redirects, aliases, table cells and acronyms."""
        main, keys = self._selection.main, self._keys
        for variant, title in self._selection.variants.items():
            if title in keys and not is_part_of_name(variant):
                collector.add_redirect(variant, title)
        for name, title in self._sample.aliases:
            is_latin = max(name) < "ɐ"  # English text does not write names in other alphabets.
            if main(title) in keys and is_latin and not is_part_of_name(name):
                collector.add_name(name, keys[main(title)], Source.ALIAS)
        for text, title, count in self._sample.cells:
            # A cell can hold more than its link's text, so it counts only if its words are all in the title.
            if main(title) in keys and text[:1].isupper() and set(text.split()) <= set(title.replace(",", "").split()):
                collector.add_name(text, keys[main(title)], Source.ANCHOR, min(count, _MOST_CELL_LINKS))
        for (acronym, title), count in self._selection.news.acronyms.items():
            if title in keys and not is_part_of_name(acronym):
                collector.add_name(acronym, keys[title], Source.ALIAS, count)

    def _add_curated_names(self, collector: Collector, anchors: Counter[str]) -> None:
        """A curated name gets made-up links: by prominence, and above the lowest, enough to outweigh the sample."""
        owners = Counter(name for row in self._curated.values() for name in _main_names(row))
        for row in self._curated.values():
            base = CURATED_LINKS[row.prominence]
            links = {name: base + (row.prominence > 1) * anchors[name] / owners[name] for name in _main_names(row)}
            links |= {name: max(1, MINOR_SHARE * base) for name in row.minor_names}
            if row.group.words.startswith("federal") and not row.title.startswith(("United States", "U.S.")):
                links[f"U.S. {unqualified(row.title)}"] = base
            for name, count in links.items():
                collector.add_name(name, self._keys[row.title], Source.CURATED, min(round(count), _MOST_LINKS))

    def _link_lists(self, leaves_out: Callable[[str], bool]) -> Iterable[list[str]]:
        """What each page links to. A news article, a curated row and a curated group each stand for a page too."""
        for title, targets in self._sample.links.items():
            if not leaves_out(title) and (title in self._sample.prose or self._named_entities([title])):
                most = _MOST_PAGE_TARGETS if title in self._sample.prose else _MOST_GRAPH_TARGETS
                yield self._thinned(title, targets, most) + self._named_entities([title])
        yield from map(self._named_entities, self._selection.news.articles)
        members: dict[Group, list[str]] = defaultdict(list)
        for row in self._curated.values():
            members[row.group].append(row.title)
            yield self._named_entities([row.title, *row.related, *row.group.related])
        yield from (self._named_entities([*titles, *group.related]) for group, titles in members.items())

    def _named_entities(self, titles: Iterable[str]) -> list[str]:
        """The main titles of those that are in the starter and are not common nouns."""
        return sorted(self._selection.mains(titles) & self._named)

    def _thinned(self, page: str, targets: set[str], most: int) -> list[str]:
        """At most ``most`` of a page's targets: curated entities first, then names, then any others by a hash."""

        def rank(title: str) -> tuple[bool, bool, int]:
            is_name = self._selection.subjects[title].kind in NAMED_KINDS
            return title not in self._curated, not is_name, zlib.crc32(f"{page}{title}".encode())

        titles = self._named_entities(targets)
        return titles if len(titles) <= most else sorted(titles, key=rank)[:most]


def _entry(row: Row) -> Entry:
    return Entry(row.title, row.tickers, list(dict.fromkeys([*row.names, *map(unqualified, row.former_titles)])))


def _main_names(row: Row) -> set[str]:
    return {unqualified(row.title), *row.names} - set(row.minor_names)
