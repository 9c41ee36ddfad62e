"""Label the public sets that may train a shipped model. They give windows, but no labels for words.

A first tagger labels each row, and the row is kept if those labels lead to its window, or rightly to none.
"""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from hermes_nlp.text.tokens import tokenise
from hermes_nlp.times.corpus import Sentence, Span
from hermes_nlp.times.labels import LABELS
from hermes_nlp.times.lexicon import LANGUAGES, read_data
from hermes_nlp.times.reader import TimeReader
from hermes_nlp.times.tagging.model import Model
from training.data import read_rows, train_file

SETS = {name: language for language in LANGUAGES for name in read_data(language)["habits"].get("public_sets", ())}
NEEDS = tuple(train_file(f"time/{name}") for name in SETS)


def public_sentences(data: Path, first: Model) -> Iterator[Sentence]:
    """The rows that the tagger ``first`` reads rightly, with its labels."""
    for name, language in SETS.items():
        reader = TimeReader(first, language)
        for row in read_rows(data / train_file(f"time/{name}")):
            tokens = tokenise(row["text"], None, language)
            reading = reader.read(tokens, datetime.fromisoformat(row["reference"]).replace(tzinfo=UTC))
            window = reading.validity
            found = [side and side.isoformat()[:19] for side in (window.begin, window.end)] if window else [None] * 2
            if found == [row["begin"], row["end"]]:
                terms = reading.terms.tolist()
                spans = [Span(*tokens.span(a, b), LABELS[label]) for a, b, label, *_ in terms if label]
                yield Sentence(row["text"], spans, language)
