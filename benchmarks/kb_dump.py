"""Generate a Wikipedia dump with realistic skew: a few pages draw most links, and a few words fill most text."""

import bz2
import gzip
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

LINKS_AN_ARTICLE = 36
REDIRECTS_AN_ARTICLE = 1.6

_VOCABULARY = 300_000
_PAGES_A_STREAM = 100
_ARTICLES_A_BATCH = 5_000
_PROSE_SHARE = 0.45  # The rest of an article is references and templates.
_PIPED, _RED = 0.35, 0.05
_BYTES_A_WORD, _BYTES_A_CITATION, _FIXED_BYTES_A_LINK = 5.3, 215, 68
_HEADER = (
    '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" xml:lang="en"><siteinfo><dbname>enwiki</dbname>'
    '<namespaces><namespace key="14">Category</namespace></namespaces></siteinfo>\n'
)
_PAGE = (
    "<page>\n<title>{title}</title>\n<ns>0</ns>\n<id>{id}</id>\n{redirect}<revision>\n<id>{revision}</id>\n"
    "<timestamp>2026-01-01T00:00:00Z</timestamp>\n<contributor>\n<username>{user}</username>\n<id>{id}</id>\n"
    '</contributor>\n<model>wikitext</model>\n<format>text/x-wiki</format>\n<text xml:space="preserve">{text}</text>\n'
    "</revision>\n</page>\n"
)
_CITATION = (
    "&lt;ref name=&quot;{0}&quot;&gt;{{{{cite web |url=https://www.{0}.example/{4}/{1}-{2} |title={1} {2} {3} "
    "|publisher={0} |access-date=12 March 2024 |language=en |url-status=live}}}}&lt;/ref&gt; "
)
_INFOBOXES = ("person", "settlement", "company", "film", "species")

Strings = NDArray[Any]


class Generated(NamedTuple):
    pages: Path
    page_props: Path
    links: int
    xml_bytes: int


class DumpGenerator:
    def __init__(self, links: int, bytes_a_link: int) -> None:
        self._random = np.random.default_rng(0)
        self._articles = links // LINKS_AN_ARTICLE
        spare = max(0, bytes_a_link - _FIXED_BYTES_A_LINK)
        self._words_a_link = _PROSE_SHARE * spare / _BYTES_A_WORD
        self._citations_a_link = (1 - _PROSE_SHARE) * spare / _BYTES_A_CITATION
        syllables = np.array([first + second for first in "tnsrldmpcbgfvhwk" for second in "aeiou"], object)
        self._words = np.array([_spell(number, syllables) for number in range(_VOCABULARY)], object)
        self._spaced, self._capitals = self._words + " ", np.array([word.title() for word in self._words], object)
        self._titles = self._new_titles(int(self._articles * (1 + REDIRECTS_AN_ARTICLE)))

    def write(self, folder: Path, compressed: bool) -> Generated:
        name, pack = ("pages.xml.bz2", bz2.compress) if compressed else ("pages.xml", bytes)
        pages, props = folder / name, folder / "page_props.sql.gz"
        links = size = 0
        with pages.open("wb") as file:
            file.write(pack(_HEADER.encode()))
            for first in range(0, self._articles, _ARTICLES_A_BATCH):
                batch, batch_links = self._batch(first, min(first + _ARTICLES_A_BATCH, self._articles))
                streams = [
                    "".join(batch[at : at + _PAGES_A_STREAM]).encode() for at in range(0, len(batch), _PAGES_A_STREAM)
                ]
                file.writelines(map(pack, streams))
                links, size = links + batch_links, size + sum(map(len, streams))
            file.write(pack(b"</mediawiki>\n"))
        rows = ",".join(f"({page},'wikibase_item','Q{page}',NULL)" for page in range(1, self._articles + 1))
        props.write_bytes(gzip.compress(f"INSERT INTO `page_props` VALUES {rows};\n".encode(), 1))
        return Generated(pages, props, links, size)

    def _zipf(self, count: int, size: int, flatness: float = 2) -> NDArray[np.int64]:
        """Ranks whose frequency is 1 / (rank + flatness)."""
        return (flatness * (size / flatness + 1) ** self._random.random(count) - flatness).astype(np.int64) % size

    def _new_titles(self, count: int) -> Strings:
        first, last = (self._capitals[self._zipf(2 * count, _VOCABULARY, flatness)] for flatness in (50, 2_000))
        return np.array(list(dict.fromkeys(first + " " + last))[:count], object)

    def _links(self, count: int) -> Strings:
        """A third go to any page at all, as links between neighbouring subjects do; the rest to the popular ones."""
        draw = self._random.random((3, count))
        anywhere = self._random.integers(0, len(self._titles), count)
        numbers = np.where(draw[0] < 1 / 3, anywhere, self._zipf(count, self._articles, 20))
        targets = self._titles[numbers]
        targets[draw[1] < _RED] += " " + self._capitals[self._zipf(int((draw[1] < _RED).sum()), _VOCABULARY)]
        piped = draw[2] < _PIPED
        anchors = self._capitals[(numbers[piped] * 7 + self._zipf(int(piped.sum()), 30, 0.1)) % _VOCABULARY]
        targets[piped] += "|" + np.where(
            draw[2][piped] < _PIPED / 2, anchors, anchors + " " + self._words[numbers[piped] % 999]
        )
        return "[[" + targets + "]] "

    def _citations(self, count: int) -> Strings:
        words, numbers = self._words[self._zipf(4 * count, _VOCABULARY)], self._random.integers(0, 10**6, count)
        rows = zip(words.reshape(-1, 4).tolist(), numbers.tolist(), strict=True)
        return np.array([_CITATION.format(*row, number) for row, number in rows], object)

    def _batch(self, first: int, stop: int) -> tuple[list[str], int]:
        links = (stop - first) * LINKS_AN_ARTICLE
        words = int(links * self._words_a_link)
        pieces = np.concatenate(
            [
                self._links(links),
                self._citations(int(links * self._citations_a_link)),
                self._spaced[self._zipf(words, _VOCABULARY, 0.05)],
                np.full(words // 18, ". ", object),
                np.full(words // 100, "\n\n", object),
            ]
        )
        body = self._random.permutation(pieces).tolist()
        lengths = self._random.lognormal(0, 1, stop - first).cumsum()
        cuts = [0, *np.rint(lengths / lengths[-1] * len(body)).astype(int).tolist()]
        pages = []
        for number, start, end in zip(range(first, stop), cuts, cuts[1:], strict=False):
            box, title = _INFOBOXES[number % len(_INFOBOXES)], self._titles[number]
            text = f"{{{{Infobox {box}|name={title}}}}}\n'''{title}''' {''.join(body[start:end])}\n[[Category:{box}s]]"
            pages.append(self._page(number, text, ""))
            for redirect in range(self._articles + number, len(self._titles), self._articles):
                pages.append(self._page(redirect, f"#REDIRECT [[{title}]]", f'<redirect title="{title}" />\n'))
        return pages, links

    def _page(self, number: int, text: str, redirect: str) -> str:
        title, user = self._titles[number], self._capitals[number % 500]
        return _PAGE.format(
            title=title, id=number + 1, revision=10**9 + number, user=user, redirect=redirect, text=text
        )


def _spell(number: int, syllables: Strings) -> str:
    word = ""
    while not word or number:
        number, digit = divmod(number, len(syllables))
        word += syllables[digit]
    return word + "nrst"[len(word) * digit % 4] * (digit % 3 > 0) + "é" * (digit == 79)
