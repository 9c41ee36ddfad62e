"""Train and evaluate the time tagger on a user's own sentences."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from hermes.errors import HermesError, Unreadable
from hermes.settings import load_settings
from hermes_cli.terminal import counted, json_option, print_json, tell, warn

if TYPE_CHECKING:
    from hermes_nlp.times.corpus import Sentence

_FOLDER = click.Path(file_okay=False, path_type=Path)
_ORDER, _WINDOW = click.IntRange(1, 2), click.IntRange(min=-1)

file_argument = click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
language_option = click.option(
    "--language",
    type=click.Choice(["en", "it", "es", "fr", "de"], case_sensitive=False),
    default="en",
    show_default=True,
    help="Of sentences that do not state theirs.",
)


@click.group()
def command() -> None:
    """Train and evaluate the tagger that finds times.

    A file has one sentence on each line, either as words with labels or as JSON:

    \b
      Sale ends Friday_ETPDS at 5_ETPHN pm_ETPAP
      {"text": "Ends Friday", "labels": [{"start": 5, "end": 11, "label": "ETPDS"}]}

    \b
    Examples:
      hermes time evaluate offers.txt
      hermes time train offers.txt --out my-model
    """


@command.command()
@file_argument
@click.option("--out", type=_FOLDER, default="time-model", show_default=True, help="The folder for the model.")
@click.option("--order", type=_ORDER, default=2, show_default=True, help="How many earlier states a state depends on.")
@click.option("--window", type=_WINDOW, default=2, show_default=True, help="Context words on each side; -1 for all.")
@language_option
def train(file: Path, out: Path, order: int, window: int, language: str) -> None:
    """Train a tagger on the labelled sentences in FILE.

    It takes the place of the shipped one, for its languages, when HERMES_TIME_MODEL names its folder.

    \b
    Examples:
      hermes time train offers.txt --out my-model
      HERMES_TIME_MODEL=my-model hermes when "Ends Friday"
    """
    from hermes_nlp.times.tagging import training

    sentences, failures = _read(file, language)
    training.train(sentences, order, window).save(out)
    tell(f"Trained on {counted(len(sentences), 'sentence')}. To use the model, set HERMES_TIME_MODEL={out}")
    raise SystemExit(1 if failures else 0)


@command.command()
@file_argument
@click.option("--order", "orders", type=_ORDER, multiple=True, default=(1, 2), help="[default: 1 and 2]")
@click.option("--window", "windows", type=_WINDOW, multiple=True, default=(-1, 0, 1, 2, 3), help="[default: -1 to 3]")
@click.option("--folds", type=click.IntRange(min=2), default=5, show_default=True, help="For cross-validation.")
@click.option("--plots", type=_FOLDER, default="time-plots", show_default=True, help="The folder for the two plots.")
@language_option
@json_option
def evaluate(
    file: Path, orders: tuple[int, ...], windows: tuple[int, ...], folds: int, plots: Path, language: str, as_json: bool
) -> None:
    """Cross-validate taggers of each order and window on the sentences in FILE.

    Prints the accuracy of labels, begins and ends, and plots predicted against actual times for the best. JSON rows
    may give a reference, a begin and an end; otherwise the actual window is the one that the given labels lead to.

    \b
    Examples:
      hermes time evaluate offers.jsonl
      hermes time evaluate offers.txt --order 1 --window 2 --json
    """
    from hermes_nlp.times.evaluation import Evaluation
    from hermes_nlp.times.plots import plot_begins, plot_ends

    sentences, failures = _read(file, language)
    if len(sentences) < folds:
        raise HermesError(f"{file} has {counted(len(sentences), 'sentence')}, too few for {folds} folds.")
    evaluation = Evaluation(sentences, folds, load_settings().locale)
    if not as_json:
        click.echo("Order  Window  Labels %  Begin %  End %  Nothing found %  Decoding failed %")
    results = []
    for order, window in ((order, window) for order in orders for window in windows):
        score, outcomes = evaluation.run(order, window)
        results.append((score, outcomes))
        if as_json:
            print_json(score)
        else:
            accuracies = f"{score.label_accuracy:8.1f}  {score.begin_accuracy:7.1f}  {score.end_accuracy:5.1f}"
            click.echo(
                f"{order:5}  {window:6}  {accuracies}  {score.nothing_found:15.1f}  {score.decoding_failed:17.1f}"
            )

    best, outcomes = max(results, key=lambda result: (result[0].end_accuracy, result[0].label_accuracy))
    caption = f"order {best.order}, window {best.window}"
    plots.mkdir(parents=True, exist_ok=True)
    (plots / "begin.svg").write_text(plot_begins(outcomes, caption), "utf-8")
    (plots / "end.svg").write_text(plot_ends(outcomes, caption), "utf-8")
    tell(f"Plots for {caption}: {plots / 'begin.svg'} and {plots / 'end.svg'}")
    raise SystemExit(1 if failures else 0)


def _read(file: Path, language: str) -> tuple[list["Sentence"], int]:
    from hermes_nlp.times.corpus import read_sentences

    sentences, failures = [], 0
    for found in read_sentences(file, language, load_settings().locale):
        if isinstance(found, Unreadable):
            warn(f"{found.origin}: {found.cause}")
            failures += 1
        else:
            sentences.append(found)
    if not any(sentence.labels for sentence in sentences):
        raise HermesError(f"{file} has no labelled sentence. Write one on each line, as in: ends Friday_ETPDS")
    return sentences, failures
