"""Decide which pages are entities, and where each title leads."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hermes_nlp.kb.build.dump import EnglishLinks, PageProps
from hermes_nlp.kb.build.evidence import Role, Rows, Shard
from hermes_nlp.kb.build.tables import key_table, look_up, starts_of
from hermes_nlp.kb.layout import CONTEXT_WORDS, KeyTable, Titles
from hermes_nlp.kernels import Bytes, Hashes, Ints, kernel

_REDIRECT_HOPS = 3  # Chains are followed this far, so a loop ends.
_COMMON_WORD_SHARE = 0.1  # A word in more leads than this, such as "the", tells no entities apart.
_COMMON_WORD_LEADS = 20  # But it must be in this many, or a tiny wiki would lose every word.


class Catalogue(NamedTuple):
    """Entities are numbered as their rows in ``articles``."""

    articles: Rows
    title_starts: NDArray[np.uint32]
    title_text: Bytes
    table: KeyTable
    entity: Ints
    english: Hashes
    """The key of each entity's title on English Wikipedia, or 0."""

    def resolve(self, title_keys: Hashes) -> Ints:
        return look_up(self.table, self.entity, title_keys)

    def reordered(self, order: NDArray[np.intp]) -> "Catalogue":
        number = np.empty(len(order), np.int32)
        number[order] = np.arange(len(order))
        articles, title_starts = self.articles.take(order), self.title_starts[order]
        return self._replace(
            articles=articles, title_starts=title_starts, entity=number[self.entity], english=self.english[order]
        )

    def titles(self) -> Titles:
        starts = starts_of(self.articles["title_bytes"])
        text = np.empty(starts[-1], np.uint8)
        _gather(self.title_text, self.title_starts, starts, text)
        return Titles(text, starts, *self.table, self.entity)

    def context(self) -> NDArray[np.uint16]:
        words = np.ascontiguousarray(self.articles["words"])
        uses = np.zeros(2**16, np.int64)
        np.add.at(uses, words.ravel(), 1)
        common = uses > max(_COMMON_WORD_LEADS, _COMMON_WORD_SHARE * np.count_nonzero(words[:, 0]))
        context = np.zeros((len(words), CONTEXT_WORDS), np.uint16)
        _choose_words(words, common, context)
        return context


def read_catalogue(shards: Sequence[Shard], props: PageProps, links: EnglishLinks) -> Catalogue:
    """List the entities of all shards, and resolve redirects. Where a title has several pages, the last counts."""
    pages, articles, text = (
        np.concatenate([shard.read(name) for shard in shards]) for name in ("pages", "articles", "titles")
    )
    title_starts = starts_of(articles["title_bytes"])[:-1]
    is_article = pages["role"] == Role.ARTICLE
    keys, from_end = np.unique(pages["key"][::-1], return_index=True)
    latest = len(pages) - 1 - from_end
    is_entity = np.zeros(len(pages), np.bool_)
    is_entity[latest] = is_article[latest] & ~props.disambiguates(pages["id"][latest])

    articles, title_starts = articles.compress(is_entity[is_article]), title_starts[is_entity[is_article]]
    articles["qid"] = np.maximum(articles["qid"], props.qids(pages["id"][is_entity]))
    entity = np.where(is_entity, np.cumsum(is_entity, dtype=np.int32) - 1, -1)[latest]
    table, redirects = key_table(keys), np.flatnonzero(pages["role"][latest] == Role.REDIRECT)
    for _ in range(_REDIRECT_HOPS):
        entity[redirects] = look_up(table, entity, pages["redirect"][latest[redirects]])
        redirects = redirects[entity[redirects] < 0]
    english = links.keys(pages["id"][is_entity])
    return Catalogue(articles, title_starts, text, key_table(keys[entity >= 0]), entity[entity >= 0], english)


@kernel
def _gather(text: Bytes, old_starts: NDArray[np.uint32], starts: NDArray[np.uint32], gathered: Bytes) -> None:
    for row in range(len(old_starts)):
        for offset in range(np.int64(starts[row + 1] - starts[row])):
            gathered[starts[row] + offset] = text[old_starts[row] + offset]


@kernel
def _choose_words(words: NDArray[np.uint16], common: NDArray[np.bool_], context: NDArray[np.uint16]) -> None:
    for row in range(len(words)):
        count = 0
        for word in words[row]:
            is_new = word != 0 and not common[word]
            for earlier in range(count):
                is_new &= context[row, earlier] != word
            if is_new and count < CONTEXT_WORDS:
                context[row, count] = word
                count += 1
