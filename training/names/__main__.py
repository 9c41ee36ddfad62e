"""Rebuild the name finder: ``python -m training.names DATA``. Build the starter knowledge base first."""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from hermes_nlp.kb import STARTER, KnowledgeBase
from hermes_nlp.kernels import Codes
from hermes_nlp.linking.languages import DEFAULT_LANGUAGE
from hermes_nlp.linking.steps import LEXICON, NAME_WEIGHTS
from training.arguments import add_scale, input_path, output_path, scaled, training_parser
from training.data import pages_file, table_file, train_file
from training.names import corpus
from training.names.corpus import Example, as_headline
from training.names.crf import Encoded, Encoder, fit
from training.names.lexicon import build_lexicon
from training.names.wikipedia import Page, read_pages
from training.reader.sources import SOURCE_FILES, Document, read_documents

# The share of each file's paragraphs that is trained on. The lexicon reads them all.
PAGES = {
    "current-events-2020-2023": 0.5,
    "current-events-2025-2026": 0.5,
    "articles-featured-2019": 0.04,
    "articles-tables-2014": 0.1,
    "articles-mixed-2020": 0.3,
    "articles-mixed-2013": 0.2,
    "articles-riots-2016": 0.1,
    "articles-congress-2018": 0.2,
}
# How many times each labelled set is read.
LABELLED = {"btc": 3, "wnut17": 2, "uner-ewt": 3, "gum": 2, "wikigold": 2, "sec-filings": 1}
FINANCE = ("sentfin", "finentity")
NEEDS = (
    *SOURCE_FILES,
    *(train_file(f"sentiment/{name}") for name in FINANCE),
    *map(pages_file, PAGES),
    *map(table_file, ("descriptions-2020", "types")),
    *(train_file(f"ner/{name}") for name in LABELLED),
    train_file("facts/redocred"),
)

_ROWS = 1 << 18  # Of weights. At 16 bytes each they take 4 MB.
_EPOCHS = 6
_PARTY_READINGS = 2  # As for a labelled set.
_WRITTEN = 18_000  # Sentences made from sentences.txt.
# The share of texts that are also shown in other capitals. Headlines and posts are short, so more short ones are.
_SHORT_TEXT, _RECASED_SHORT, _RECASED_LONG = 250, 0.3, 0.05


def _articles(documents: Mapping[tuple[str, str], Document]) -> list[Document]:
    """The news articles. The other documents are Wikipedia's."""
    return [document for document in documents.values() if document.source in ("articles", "adverse")]


def make_lexicon(data: Path, pages: Mapping[str, Sequence[Page]], types: Mapping[str, int]) -> Codes:
    """Build the lexicon from all the pages, and from news and informal text."""
    texts = ["\n\n".join(paragraph.text for paragraph in page.paragraphs) for file in pages.values() for page in file]
    texts += [
        "\n\n".join(example.text for example in corpus.labelled(data, name)) for name in ("btc", "wnut17", "uner-ewt")
    ]
    texts += [article.text for article in _articles(read_documents(data))]
    return build_lexicon(texts, {corpus.bare_title(title): bit.bit_length() - 1 for title, bit in types.items()})


def examples(
    data: Path, pages: Mapping[str, Sequence[Page]], types: Mapping[str, int], scale: float
) -> Iterator[Example]:
    """The labelled sets, news, the written sentences, and a sample of Wikipedia's paragraphs."""
    rng = random.Random(0)
    places = {corpus.bare_title(title) for title, kind in types.items() if kind == corpus.PLACE and "," not in title}
    for name, times in LABELLED.items():
        yield from list(corpus.labelled(data, name)) * times
    yield from corpus.redocred(data, places)
    documents = read_documents(data)
    yield from corpus.news(_articles(documents), types)
    yield from list(corpus.parties(documents, types)) * _PARTY_READINGS
    for name in FINANCE:
        yield from corpus.finance(data, name)
    yield from corpus.written(
        Path(__file__).with_name("sentences.txt"), DEFAULT_LANGUAGE, types, scaled(_WRITTEN, scale), rng
    )
    for name, share in PAGES.items():
        yield from (example for example in corpus.wikipedia(pages[name], types, places) if rng.random() < share)


def encoded(texts: Iterator[Example], lexicon: Codes, base: KnowledgeBase) -> Iterator[Encoded]:
    """The features and allowed labels of each text, and of a recased copy of some."""
    rng = random.Random(0)
    encoder = Encoder(DEFAULT_LANGUAGE, lexicon, base, _ROWS, rng)
    for example in texts:
        cases: list[Callable[[str], str]] = [str]
        if rng.random() < (_RECASED_SHORT if len(example.text) < _SHORT_TEXT else _RECASED_LONG):
            cases.append(rng.choice([as_headline, as_headline, as_headline, str.upper, str.lower]))
        yield from filter(None, (encoder.encode(example, case) for case in cases))


def main() -> None:
    parser = training_parser(__doc__, NEEDS)
    add_scale(parser)
    arguments = parser.parse_args()
    data, models = arguments.data, arguments.models
    base = KnowledgeBase(input_path(models, STARTER, "kb"))
    pages, types = {name: read_pages(data, name) for name in PAGES}, corpus.title_types(data)
    lexicon = make_lexicon(data, pages, types)
    weights = fit(encoded(examples(data, pages, types, arguments.scale), lexicon, base), _ROWS, _EPOCHS)
    # The weights fit only this lexicon, so neither is written until both are made.
    np.save(output_path(models, LEXICON), lexicon)
    np.save(output_path(models, NAME_WEIGHTS), weights)


if __name__ == "__main__":
    main()
