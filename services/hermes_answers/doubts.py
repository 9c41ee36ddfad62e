"""Whether a sentence denies what a question takes for granted, or does not state it as a fact.

The models miss this: asked who bought a firm, they give the party that "denied that it had bought" it.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from hermes.query import analysis
from hermes_answers.languages import ENGLISH, LANGUAGES, WORD_ASKED, wording
from hermes_answers.passages import Candidate, Span, sentences_of, stems
from hermes_answers.questions import Question


class Doubt(NamedTuple):
    note: str
    """The reason, for the asker."""
    is_denial: bool = False
    """Then the words are no answer at all. Otherwise they are one, but never a sure one."""


def doubt_at(question: Question, passage: Candidate, offset: int) -> Doubt | None:
    """Of the sentence at this offset. A word of the question must be in doubt wherever that sentence has it."""
    text, language = passage.document.text, passage.document.language or ENGLISH
    if language not in LANGUAGES:
        return None
    start, end = next((each for each in sentences_of(passage.document) if offset < each[1]), passage.focus)
    for kind, rule in wording(language).doubts.items():
        if rule.unless_asked.search(question.text):
            continue
        for places in _subject_words(question, passage, (start, end)):
            found = [_around(rule.text, text[start:left], text[left:right], text[right:end]) for left, right in places]
            if found and all(found):
                meaning = "which denies it" if kind == "denied" else "so it may not be so"
                return Doubt(f"A passage says “{found[0]}”, {meaning}.", is_denial=kind == "denied")
    return None


def _subject_words(question: Question, passage: Candidate, sentence: Span) -> Iterator[list[Span]]:
    """For each word of the question that is no name, where the sentence has it."""
    text, analyser = passage.document.text, analysis.analyser_name(passage.document.language)
    marks = [(left, right) for left, right in passage.marks if sentence[0] <= left and right <= sentence[1]]
    for word in question.words:
        if not any(word in name.words for name in question.names):
            forms = {stems(form, analyser) for form in question.forms(word)}
            yield [(left, right) for left, right in marks if stems(text[left:right], analyser) in forms]


def _around(pattern: re.Pattern[str], before: str, word: str, after: str) -> str | None:
    """The words that the pattern matches, with this one in the place that it leaves for it."""
    before, after = (" ".join(f".{each}.".replace(WORD_ASKED, " ").split())[1:-1] for each in (before, after))
    found = pattern.search(f"{before}{WORD_ASKED}{after}")
    return found[0].replace(WORD_ASKED, word) if found else None
