"""The shape of the pipeline: its topics, and which service reads each."""

NEWS = "news"
CLEAN_NEWS = "clean-news"
ANNOTATED_NEWS = "annotated-news"
TAGGED_NEWS = "tagged-news"
DEAD_LETTERS = "dead-letters"

READERS: dict[str, tuple[str, ...]] = {
    NEWS: ("cleaner",),
    CLEAN_NEWS: ("nlp", "persister", "indexer"),
    ANNOTATED_NEWS: ("stories",),
    TAGGED_NEWS: ("persister", "indexer", "alerts"),
    DEAD_LETTERS: (),
}

DELAY_SECONDS = {CLEAN_NEWS: 2.0}
"""How long the persister and indexer let a clean document wait. Most are tagged by then, and are written only once."""
