"""Building and inspecting knowledge bases, and training the time tagger on the user's own sentences."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from hermes.errors import HermesError, NotFoundError, Unreadable, UsageError
from hermes.process.progress import counted
from hermes_ops.context import Operations

if TYPE_CHECKING:
    from hermes_nlp.kb.pages import Candidate, Contents
    from hermes_nlp.times.corpus import Sentence
    from hermes_nlp.times.evaluation import Score


class KnowledgeBaseOps(Operations):
    def build(self, dumps: Iterable[str | Path], out: str | Path, language: str | None = None) -> "Contents":
        """Build a knowledge base from Wikimedia dumps. If it is stopped, the same call carries on."""
        from hermes_nlp.kb.build import builder
        from hermes_nlp.kb.pages import contents

        options = builder.Options(language, self._settings.workers, self._context.reporter.bar)
        return contents(builder.build(list(map(Path, dumps)), Path(out), options))

    def download(self, wiki: str, out: str | Path | None = None, mirror: str | None = None) -> Path:
        """Fetch a Wikipedia's newest dumps, and return the folder that holds them."""
        from hermes_nlp.kb.download import WIKIMEDIA, Downloader

        downloader = Downloader(self._settings, mirror or WIKIMEDIA, self._context.reporter.bar)
        return downloader.download(wiki, Path(out or self._settings.home / "dumps"))

    def info(self) -> "Iterator[Contents]":
        """Describe each knowledge base in use, after checking it for damage."""
        from hermes_nlp.kb import knowledge_bases
        from hermes_nlp.kb.pages import contents

        for base in knowledge_bases(self._settings).values():
            base.file.verify()
            yield contents(base)

    def lookup(self, name: str, language: str | None = None) -> "list[Candidate]":
        """What a name can mean, commonest first, in one language or in each that the setting ``kb`` selects."""
        from hermes_nlp.kb import STARTER, in_language, knowledge_bases, local_languages, starter_among
        from hermes_nlp.kb.pages import candidates

        bases = knowledge_bases(self._settings)
        chosen = [base for base in bases.values() if base.file.path.parent != STARTER] or [bases["en"]]
        if language:
            code, codes = language.lower(), sorted({*bases, *local_languages(STARTER)})
            if code not in codes:
                raise UsageError(f"There is no knowledge base for {language!r}, only for {', '.join(codes)}.")
            chosen = [bases[code] if code in bases else in_language(starter_among(bases), code)]
        if found := [row for base in chosen for row in candidates(base, name)]:
            return found
        raise NotFoundError(f"The knowledge base has no name {name!r}.")


class TimeModelOps(Operations):
    def read(self, file: str | Path, language: str = "en") -> "tuple[list[Sentence], list[Unreadable]]":
        """The labelled sentences of a file, and its lines that could not be read."""
        from hermes_nlp.times.corpus import read_sentences

        found = list(read_sentences(Path(file), language, self._settings.locale))
        sentences = [each for each in found if not isinstance(each, Unreadable)]
        failures = [each for each in found if isinstance(each, Unreadable)]
        for failure in failures:
            self._context.reporter.notice(f"{failure.origin}: {failure.cause}")
        if not any(sentence.labels for sentence in sentences):
            raise HermesError(f"{file} has no labelled sentence. Write one on each line, as in: ends Friday_ETPDS")
        return sentences, failures

    def train(self, sentences: "Sequence[Sentence]", out: str | Path, order: int = 2, window: int = 2) -> None:
        """Train a tagger, and save it in a folder for the setting ``time_model``."""
        from hermes_nlp.times.tagging import training

        training.train(sentences, order, window).save(Path(out))

    def evaluate(
        self, sentences: "Sequence[Sentence]", plots: str | Path, shapes: Iterable[tuple[int, int]], folds: int = 5
    ) -> "Iterator[Score]":
        """Cross-validate a tagger of each order and window in ``shapes``, and then plot the times of the best."""
        from hermes_nlp.times.evaluation import Evaluation
        from hermes_nlp.times.plots import plot

        if len(sentences) < folds:
            raise HermesError(f"The file has {counted(len(sentences), 'sentence')}, too few for {folds} folds.")
        evaluation, results = Evaluation(sentences, folds, self._settings.locale), []
        for order, window in shapes:
            results.append(evaluation.run(order, window))
            yield results[-1][0]
        best, outcomes = max(results, key=lambda result: (result[0].end_accuracy, result[0].label_accuracy))
        Path(plots).mkdir(parents=True, exist_ok=True)
        for side in ("begin", "end"):
            drawing = plot(outcomes, side, f"order {best.order}, window {best.window}")
            Path(plots, f"{side}.svg").write_text(drawing, "utf-8")
