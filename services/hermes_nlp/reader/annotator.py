"""Read the sentences that matter, and fill in a document's risks. Tone and facts take the rest of what was read."""

from collections import defaultdict
from collections.abc import Sequence
from typing import get_args

from hermes.messages import Risk, RiskStage
from hermes.settings import Settings
from hermes_nlp.analysis import Analysis, Annotator
from hermes_nlp.models import MODELS
from hermes_nlp.reader.choosing import choose, every_sentence
from hermes_nlp.reader.reading import Reading
from hermes_nlp.reader.wording import STRONG, WEAK, load_wordings, wordings_checksum

_VERSION = "4"  # Raise it when a change to the code changes answers. The model and the wordings have checksums.
_NEARLY_AS_SURE = 0.1  # A doubtful sentence must not take a matter to a later stage than a clear one gives.
# The least score of a risk in a sentence with no cue, where risks are rare. Chosen on risk/adverse.train.
_SURE_WITHOUT_A_CUE = 0.8


class ReaderAnnotator(Annotator):
    def __init__(self, settings: Settings) -> None:
        self._is_thorough = settings.reading == "thorough"
        if settings.reading == "fast":
            self.version, self.languages = "fast", ()
            return
        from hermes_nlp.reader.model import Model  # Its libraries are slow to import.

        self._model, self._wordings = Model(MODELS / "reader"), load_wordings()
        self.version = "-".join([settings.reading, _VERSION, self._model.card.version, wordings_checksum()])
        self.languages = list(self._wordings)

    def annotate(self, batch: Sequence[Analysis]) -> None:
        for analysis in batch:
            wording = self._wordings[analysis.document.language or ""]
            reading = analysis.reading = Reading(analysis, self._model, wording)
            chosen = set(every_sentence(analysis)) if self._is_thorough else choose(analysis, reading)
            for sentence in sorted(chosen - reading.boilerplate):
                reading.sentences[sentence] = reading.read(sentence)
            analysis.document.risks = _risks(analysis, reading)


def _risks(analysis: Analysis, reading: Reading) -> list[Risk]:
    """One for each party and type."""
    found, cued = defaultdict(list), {*reading.cued(STRONG), *reading.cued(WEAK)}
    for sentence, read in reading.sentences.items():
        for mention, verdict, _ in read.findings:
            entity, named = analysis.mention_entities.item(mention), analysis.document.mentions[mention]
            if named.type == "place" and named.entity:  # A country is no party, even if it is watched.
                continue
            for kind, stage, score in verdict.risks:
                is_sure = sentence in cued or score >= _SURE_WITHOUT_A_CUE
                if is_sure and (kind == "cyber" or not reading.is_victim(sentence, mention)):
                    place = sentence if sentence >= 0 else None
                    found[entity, kind].append(Risk(entity, mention, kind, stage, place, score))
    return [_furthest(risks) for risks in found.values()]


def _furthest(risks: list[Risk]) -> Risk:
    least = max(risk.score for risk in risks) - _NEARLY_AS_SURE
    sure = (risk for risk in risks if risk.score >= least)
    return max(sure, key=lambda risk: (get_args(RiskStage).index(risk.stage), risk.score))
