"""How far the reading of one listing has come."""

import msgspec
import xxhash

from hermes.fetching.exchange import Response
from hermes_producer.news.feeds import Article

# Feeds behind a cache drop entries and list them again, so some that have left are remembered.
_DEPARTED_KEPT = 200


class Seen(msgspec.Struct, array_like=True):
    id: str
    content: int
    likenesses: list[int]
    """By these, an entry with no link is known again after its title is edited."""
    tries_left: int = 0
    """For fetching the whole article, after its teaser was delivered in its place."""


class Progress(msgspec.Struct):
    etag: str | None = None
    modified: str | None = None
    seen: dict[str, Seen] = {}
    """By the id that the entry would have if it were new."""
    leads_to: list[str] = []
    is_site: bool = False
    address: str | None = None
    """Where the server was when it gave ``leads_to``."""

    def conditions(self) -> dict[str, str]:
        headers = {"If-None-Match": self.etag, "If-Modified-Since": self.modified}
        return {name: value for name, value in headers.items() if value}

    def begin(self, articles: list[Article]) -> list[tuple[Article, Seen]]:
        """Pair each article with what is to be remembered of it, and let go of entries that left long ago."""
        self.etag = self.modified = None
        listed: dict[str, Article] = {}
        for article in articles:
            listed.setdefault(article.item.id, article)
        departed = [key for key in self.seen if key not in listed]
        earlier_ids = {likeness: self.seen[key].id for key in departed for likeness in self.seen[key].likenesses}
        for key in departed[:-_DEPARTED_KEPT]:
            del self.seen[key]
        return [(article, self._describe(article, earlier_ids)) for article in listed.values()]

    def finish(self, response: Response, articles: list[Article]) -> None:
        """While an article is still wanted, the listing must be sent again, so its validators are not kept."""
        if not any(self.seen[article.item.id].tries_left for article in articles):
            self.etag, self.modified = response.headers.get("ETag"), response.headers.get("Last-Modified")

    def _describe(self, article: Article, earlier_ids: dict[int, str]) -> Seen:
        entry, item = article.entry, article.item
        marks = (entry.published, entry.text) if entry.guid and not article.has_own_page else ()
        likenesses = [_hash(entry.guid, mark) for mark in marks if mark]
        known = self.seen.get(item.id)
        earlier = (earlier_ids.pop(likeness) for likeness in likenesses if likeness in earlier_ids)
        content = _hash(entry.title, entry.text, entry.updated, item.published, entry.authors)
        return Seen(known.id if known else next(earlier, item.id), content, likenesses)


def _hash(*parts: object) -> int:
    return xxhash.xxh3_64_intdigest(repr(parts).encode())
