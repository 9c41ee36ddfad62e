"""The name finder's accuracy, and the linker's speed, beside spaCy: ``python -m benchmarks.names DATA``."""

import argparse
import json
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

from benchmarks.linking import Row, document
from hermes.messages import TaggedDocument
from hermes.settings import load_settings
from hermes_nlp.analysis import Analysis
from hermes_nlp.linking.annotator import LinkAnnotator
from hermes_nlp.linking.languages import load_language
from hermes_nlp.pipeline import Pipeline
from hermes_nlp.text.tokens import tokenise
from training.data import ARTICLES_FILE, dev_file, folder_with, read_rows, train_file

SETS = ("uner-pud", "btc", "wikigold", "wnut17")
_OTHER_SETS = dev_file("languages/ner/*")
_TRANSLATIONS = train_file("languages/text/ntrex")
_OURS = {"person": "PER", "organisation": "ORG", "place": "LOC"}
_SPACY = {"PERSON": "PER", "ORG": "ORG", "GPE": "LOC", "LOC": "LOC", "FAC": "LOC"}
_PEER = """
import json, sys, time, spacy
nlp = spacy.load(sys.argv[1], enable=["ner"])
nlp("A first text warms it up. " * 100)
docs = [nlp.make_doc(text) for text in json.load(sys.stdin)]
started = time.process_time()
found = [[(name.start_char, name.end_char, name.label_) for name in doc.ents] for doc in nlp.pipe(docs, batch_size=16)]
json.dump([found, time.process_time() - started], sys.stdout)
"""

Names = list[tuple[int, int, str | None]]


def ask_spacy(texts: list[str], options: argparse.Namespace) -> tuple[list[Names], float]:
    command = [options.peer_python, "-c", _PEER, options.spacy_model]
    found, seconds = json.loads(
        subprocess.run(command, input=json.dumps(texts), stdout=subprocess.PIPE, text=True, check=True).stdout
    )
    return [[_as_labelled(text, *name) for name in names] for text, names in zip(texts, found, strict=True)], seconds


def _as_labelled(text: str, start: int, end: int, label: str) -> tuple[int, int, str | None]:
    """spaCy's names include a leading "the" and a final "'s", and these sets' do not. That is not held against it."""
    name = text[start:end].removesuffix("'s").removesuffix("’s").rstrip()
    return start + 4 * name.lower().startswith("the "), start + len(name), _SPACY.get(label)


def f1(rows: list[Row], answers: list[Names]) -> float:
    right = {
        (at, name["start"], name["end"], name["type"])
        for at, row in enumerate(rows)
        for name in row["entities"]
        if name["type"] != "MISC"
    }
    found = {(at, *name) for at, names in enumerate(answers) for name in names if name[2]}
    return 200 * len(right & found) / (len(right) + len(found))


def seconds_to_link(rows: list[Row], warm_up: list[Row]) -> float:
    """The texts are tokenised beforehand, as they are for spaCy and in a worker."""
    annotator, analyses = LinkAnnotator(load_settings()), []
    for clean in map(document, [*warm_up, *rows]):
        fields = {"id": clean.id, "collection": "public", "language": clean.language, "fetched": clean.fetched}
        tokens = tokenise(clean.text, clean.title, clean.language)
        analyses.append(Analysis(TaggedDocument(**fields, kind="article"), tokens))
    seconds = []
    for analysis in analyses:
        started = time.process_time()
        annotator.annotate([analysis])
        seconds.append(time.process_time() - started)
    return sum(seconds[len(warm_up) :])


def our_names(pipeline: Pipeline, rows: list[Row]) -> list[Names]:
    documents = (pipeline.analyse(document(row)).document for row in rows)
    return [[(each.start, each.end, _OURS.get(each.type)) for each in tagged.mentions] for tagged in documents]


def other_languages(data: Path, pipeline: Pipeline) -> None:
    """Print F1 in each language that has a name finder, and its time beside English on the same articles."""
    for path in sorted(data.glob(_OTHER_SETS)):
        rows = read_rows(path)
        if load_language(rows[0]["language"]).name_finder:
            print(f"{path.name.partition('.')[0]:12} F1 {f1(rows, our_names(pipeline, rows)):.1f}")
    sentences: defaultdict[str, defaultdict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for row in read_rows(data / _TRANSLATIONS):
        sentences[row["language"]][row["doc"]].append(row["text"])
        if row["language"] == next(iter(sentences)):
            sentences["en"][row["doc"]].append(row["english"])
    best: dict[str, float] = {}
    for language in [code for code in sentences if load_language(code).name_finder] * 5:
        articles = [{"text": " ".join(each), "language": language} for each in sentences[language].values()]
        best[language] = min(seconds_to_link(articles[5:], articles[:5]), best.get(language, float("inf")))
    print("Time to link, beside English:", ", ".join(f"{code} {best[code] / best['en']:.2f}" for code in best))


def main() -> None:
    needs = [*(dev_file(f"ner/{name}") for name in SETS), ARTICLES_FILE, _OTHER_SETS, _TRANSLATIONS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=folder_with(*needs))
    parser.add_argument("--peer-python", default=sys.executable, help="a Python that has spaCy")
    parser.add_argument("--spacy-model", default="en_core_web_sm")
    parser.add_argument("--no-english", action="store_true", help="measure only the other languages, without spaCy")
    options = parser.parse_args()
    pipeline = Pipeline(load_settings(), ["linking"])
    other_languages(options.data, pipeline)
    if options.no_english:
        return
    for name in SETS:
        rows = read_rows(options.data / "ner" / f"{name}.dev.jsonl.gz")
        ours = our_names(pipeline, rows)
        theirs, _ = ask_spacy([row["text"] for row in rows], options)
        print(f"{name:9} F1 {f1(rows, ours):.1f}, spaCy {f1(rows, theirs):.1f}")

    articles = read_rows(options.data / ARTICLES_FILE)
    sample, warm_up = articles[::30], articles[15::30]
    theirs, ours = (
        ask_spacy([f"{row['title']}\n\n{row['text']}" for row in sample], options)[1],
        seconds_to_link(sample, warm_up),
    )
    each = 1000 / len(sample)
    print(f"An article: {ours * each:.3f} ms, spaCy {theirs * each:.1f} ms: {theirs / ours:.0f} times as fast")
    for count in (10, 100, 1000):
        book = "\n\n".join(row["text"] for row in articles[:count])
        words = len(book.split())
        seconds = seconds_to_link([{"text": book}], warm_up[:1])
        print(f"One text of {words:,} words: {seconds / words * 9e5:.3f} ms for each 900")


if __name__ == "__main__":
    main()
