"""English sentences for the teacher to label, each with the subjects that the reader would be asked about."""

from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from pathlib import Path

from hermes_nlp.reader.encoding import Subject
from hermes_nlp.reader.wording import load_wordings
from training.reader.drawing import named_sentences
from training.reader.examples import Asked, Example, apart
from training.reader.sources import Document, checksum, read_documents

_SUMMARIES = 0.2  # The share of the sentences that come from Wikipedia's news summaries. The rest are of articles.


def unlabelled_examples(data: Path, count: int, labelled: Collection[str]) -> list[Example]:
    """Sentences that name a party. They are drawn by no cue, so they show how rare a risk is, as the labels do not."""
    documents = sorted(read_documents(data).values(), key=lambda document: checksum(document.text))
    articles = examples_in((each for each in documents if each.title), "unlabelled")
    summaries = examples_in((each for each in documents if not each.title), "unlabelled")
    drawn = []
    for examples, share in ((articles, 1 - _SUMMARIES), (summaries, _SUMMARIES)):
        useful = (
            each for each in examples if each.text not in labelled and any(one.subject.hidden for one in each.asked)
        )
        drawn += islice(useful, round(count * share))
    return list({each.text: each for each in drawn}.values())


def examples_in(documents: Iterable[Document], source: str) -> Iterator[Example]:
    wording = load_wordings()["en"]
    for document in documents:
        for text, names in named_sentences(document):
            subjects = [Subject(start, end, kind != "place") for start, end, kind in names if kind != "other"]
            references = (pattern.search(text) for pattern in (wording.person, wording.organisation))
            subjects += [Subject(*match.span(), hidden=False) for match in references if match]
            yield Example(source, text, apart(list(map(Asked, subjects))), document=document.id)
