"""Find the English entity that a page of another Wikipedia is about, so that it is one entity in every language."""

from hermes_nlp.kb.layout import English, Kind
from hermes_nlp.kb.local import local_languages, local_names
from hermes_nlp.kb.reader import KnowledgeBase

_SURE = 0.8  # A local name stands for an entity if it has this share of the name's links.


class Join:
    """From a knowledge base of another language to the English one in use, and to the starter's local names."""

    def __init__(self, base: KnowledgeBase, english: KnowledgeBase, starter: KnowledgeBase) -> None:
        self._base, self.english = base, english
        has_table = base.language in local_languages(starter.file.path.parent)
        self._local = local_names(starter, base.language) if has_table else None
        self._titles = base.file.group("english", English).title_keys if base.file.has("english") else None

    def in_english(self, entity: int) -> int | None:
        """By its Wikidata id, or its link to English Wikipedia; or else by its title, as a local name or as it is."""
        qid, title = self._base.qid(entity), self._base.title(entity)
        if qid and (found := self.english.find_qid(qid)) is not None:
            return found
        if self._titles is not None and self._titles[entity]:
            return self.english.find_title_key(self._titles.item(entity))
        senses = self._local.senses(title) if self._local else []
        names = [each.title for each in senses[:1] if each.commonness >= _SURE] if senses else [title]
        found = next(map(self.english.find_title, names), None)
        if found is None or (qid and self.english.qid(found)):  # Two ids are two things.
            return None
        kind, english_kind = self._base.kind(entity), self.english.kind(found)
        return found if kind == english_kind != Kind.UNKNOWN or (senses and kind == Kind.UNKNOWN) else None
