"""Train and evaluate the time tagger on a user's own sentences."""

from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING

import click

from hermes.process.progress import counted
from hermes_cli.running import local
from hermes_cli.terminal import json_option, print_each, tell
from hermes_ops.models import TimeModelOps

if TYPE_CHECKING:
    from hermes_nlp.times.evaluation import Score

_FOLDER = click.Path(file_okay=False, path_type=Path)
_ORDER, _WINDOW = click.IntRange(1, 2), click.IntRange(min=-1)

file_argument = click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
language_option = click.option(
    "--language", metavar="CODE", default="en", show_default=True, help="Of sentences that do not state theirs."
)


@click.group("time")
def time_command() -> None:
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


@time_command.command()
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
    models = TimeModelOps(local())
    sentences, failures = models.read(file, language)
    models.train(sentences, out, order, window)
    tell(f"Trained on {counted(len(sentences), 'sentence')}. To use the model, set HERMES_TIME_MODEL={out}")
    raise SystemExit(1 if failures else 0)


@time_command.command()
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
    models = TimeModelOps(local())
    sentences, failures = models.read(file, language)
    if not as_json:
        click.echo("Order  Window  Labels %  Begin %  End %  Nothing found %  Decoding failed %")
    print_each(models.evaluate(sentences, plots, product(orders, windows), folds), as_json, _row)
    tell(f"Plots for the best: {plots / 'begin.svg'} and {plots / 'end.svg'}")
    raise SystemExit(1 if failures else 0)


def _row(score: "Score") -> str:
    accuracies = f"{score.label_accuracy:8.1f}  {score.begin_accuracy:7.1f}  {score.end_accuracy:5.1f}"
    return (
        f"{score.order:5}  {score.window:6}  {accuracies}  {score.nothing_found:15.1f}  {score.decoding_failed:17.1f}"
    )
