"""The knowledge bases that the settings select."""

from pathlib import Path

from hermes.errors import UsageError
from hermes.settings import Settings
from hermes_nlp.kb.joining import Join
from hermes_nlp.kb.reader import STARTER, KnowledgeBase
from hermes_nlp.kb.storage import FILE_NAME


def knowledge_bases(settings: Settings) -> dict[str, KnowledgeBase]:
    """Open the knowledge base of each language that has one. The starter serves English if no other does."""
    found: dict[str, KnowledgeBase] = {}
    for folder in _folders(settings.kb) if settings.kb else ():
        base = KnowledgeBase(folder)
        if other := found.get(base.language):
            raise UsageError(f"{other.file.path.parent} and {folder} are both for {base.language!r}. Move one away.")
        found[base.language] = base
    if "en" not in found:
        found["en"] = KnowledgeBase(STARTER)
    for language in found.keys() - {"en"}:
        found[language].join = Join(found[language], found["en"], starter_among(found))
    return found


def starter_among(bases: dict[str, KnowledgeBase]) -> KnowledgeBase:
    """The starter, which is opened again only if the user has English of their own."""
    return bases["en"] if bases["en"].file.path.parent == STARTER else KnowledgeBase(STARTER)


def _folders(root: Path) -> list[Path]:
    if root.name == FILE_NAME and root.is_file():
        return [root.parent]
    files = [*root.glob(FILE_NAME), *sorted(root.glob(f"*/{FILE_NAME}"))]
    if not files:
        raise UsageError(f"There is no knowledge base in {root}. Make one with `hermes kb build DUMP --out {root}`.")
    return [file.parent for file in files]
