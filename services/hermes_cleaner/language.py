"""The language of a text, as an ISO 639-1 code.

CLD2 answers in microseconds, and says when it is unsure. Only then is py3langid asked, which is better on a few words
but takes half a second to load.
"""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache

import pycld2

from hermes.settings import Settings
from hermes_cleaner.language_codes import ALIASES, WIDELY_WRITTEN

_SAMPLE = 600
_AMPLE, _SCANT = 200, 30
_NO_WORDS = re.compile(r"https?://\S+|[@#]\w+")
_LETTER = re.compile(r"[^\W\d_]")
# What a text of a few words is taken to be unless it shows otherwise, as log odds against a rare language.
_ODDS_OF_ENGLISH, _ODDS_OF_WIDELY_WRITTEN = 14, 8


def language_of(title: str | None, text: str, stated: str | None, settings: Settings) -> str | None:
    """The stated language if it is a known one, else the detected. A text with no words has none."""
    if stated and (code := _code(stated)):
        return code
    sample = text[:_SAMPLE] if len(text) >= _SAMPLE or not title else f"{title}\n{text}"
    if "://" in sample or "@" in sample or "#" in sample:
        wordy = _NO_WORDS.sub(" ", f"{title or ''}\n{text[: 4 * _SAMPLE]}")
        sample = wordy[:_SAMPLE] if _LETTER.search(wordy) else re.sub(r"https?://\S+", "", sample)
    if not _LETTER.search(sample):
        return None
    return _code(_by_langdetect(sample) if settings.language_detector == "langdetect" else _detect(sample))


@lru_cache(maxsize=1000)
def _code(written: str) -> str | None:
    """``en-GB``, ``eng`` and ``English`` are all ``en``."""
    name = re.split(r"[\W_]", unicodedata.normalize("NFKC", written[:40]).strip().lower())[0]
    code = ALIASES.get(name, name)
    known = (found for title, found in pycld2.LANGUAGES if code in (title.lower(), ALIASES.get(found, found)))
    return next((ALIASES.get(found, found) for found in known if len(found) == 2 and found != "un"), None)


def _detect(sample: str) -> str:
    try:
        is_sure, _, ((_, code, share, _), *_) = pycld2.detect(sample, isPlainText=True)
    except pycld2.error:  # It refuses control characters.
        printable = "".join(filter(str.isprintable, " ".join(sample.split())))
        return _detect(printable) if printable != sample else "und"
    is_ample = len(sample) > _AMPLE
    if _code(code) and is_sure and (is_ample or (share >= 80 and _code(code) in WIDELY_WRITTEN)):
        return str(code)
    if code == "en" and is_ample:
        return "en"
    code = _py3langid()(sample)[0]
    is_scant = sample.isascii() and len(sample) < _SCANT
    return "und" if is_scant and code not in WIDELY_WRITTEN else str(code)


@cache
def _py3langid() -> Callable[[str], tuple[str, float]]:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    model = LanguageIdentifier.from_model_file(MODEL_FILE)
    for column, code in enumerate(model.nb_classes):
        common = _ODDS_OF_ENGLISH if code == "en" else _ODDS_OF_WIDELY_WRITTEN if code in WIDELY_WRITTEN else 0
        model.nb_pc[column] += common if len(code) == 2 else float("-inf")
    classify: Callable[[str], tuple[str, float]] = model.classify
    return lambda sample: found if (found := classify(sample))[1] > -1e30 else ("und", 0)  # It knew no feature.


def _by_langdetect(sample: str) -> str:
    import langdetect

    langdetect.DetectorFactory.seed = 0  # It samples at random, and the same text must give the same document.
    try:
        return str(langdetect.detect(sample))
    except langdetect.LangDetectException:
        return "und"
