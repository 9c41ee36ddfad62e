"""The language of a text, as an ISO 639-1 code.

py3langid is the more accurate on a few words, but takes half a second to load. So CLD2, which answers in microseconds
and says when it is unsure, is asked first on the platforms for which it has a wheel. Both take "Angela Merkel met
Emmanuel Macron" for Dutch, so in a short text names count for little, and common words for much.
"""

import re
import tomllib
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path

from hermes.parsing.tidying import composed
from hermes.settings import Settings

try:
    import pycld2
except ImportError:
    pycld2 = None

COMMON_WORDS = Path(__file__).with_name("common_words.toml")
TELLING_WORDS = Path(__file__).with_name("telling_words.v1.txt")  # ``training.telling_words`` writes it.

# These were chosen on the sets of benchmarks/language.py.
_SAMPLE = 600  # Characters read. Every article there is right with this many.
_LONG_TEXT = 200  # Above this length, CLD2 is trusted on rare languages too.
_SHORT_TEXT = 30  # Below this length, ASCII that looks like a rare language has none.
_LEAST_PERCENT = 80  # How much of a shorter text CLD2 must find to be in one language.
_ODDS_OF_ENGLISH, _ODDS_OF_WIDELY_WRITTEN = 14, 8  # Prior log odds against a rare language.
_ODDS_OF_COMMON_WORD = 8  # Log odds that each word of the two lists adds.
_WEIGHT_OF_NAMES = 0.15  # Not 0, since German gives its nouns capitals too.

_PARTICLES = frozenset(("von", "van", "der", "den", "de", "di", "da", "del", "of"))
_OPENING_MARKS = "\"'([«„“‘¿¡"
_WORD = re.compile(r"[^\W\d_]+")
_NO_WORDS = re.compile(r"https?://\S+|[@#]\w+")
_LETTER = re.compile(r"[^\W\d_]")

_NAMES = """
    aa:afar ab:abkhazian af:afrikaans ak:akan am:amharic ar:arabic as:assamese ay:aymara az:azerbaijani ba:bashkir
    be:belarusian bg:bulgarian bh:bihari bi:bislama bn:bengali bo:tibetan br:breton bs:bosnian ca:catalan
    co:corsican cs:czech cy:welsh da:danish de:german dv:dhivehi dz:dzongkha ee:ewe el:greek en:english eo:esperanto
    es:spanish et:estonian eu:basque fa:persian fi:finnish fj:fijian fo:faroese fr:french fy:frisian ga:irish
    gd:gaelic gl:galician gn:guarani gu:gujarati gv:manx ha:hausa he:hebrew hi:hindi hr:croatian ht:haitian
    hu:hungarian hy:armenian ia:interlingua id:indonesian ie:interlingue ig:igbo ik:inupiak is:icelandic it:italian
    iu:inuktitut ja:japanese jv:javanese ka:georgian kk:kazakh kl:greenlandic km:khmer kn:kannada ko:korean
    ks:kashmiri ku:kurdish ky:kyrgyz la:latin lb:luxembourgish lg:ganda ln:lingala lo:lao lt:lithuanian lv:latvian
    mg:malagasy mi:maori mk:macedonian ml:malayalam mn:mongolian mr:marathi ms:malay mt:maltese my:burmese na:nauru
    ne:nepali nl:dutch no:norwegian nr:ndebele ny:nyanja oc:occitan om:oromo or:oriya os:ossetian pa:punjabi
    pl:polish ps:pashto pt:portuguese qu:quechua rm:romansh rn:rundi ro:romanian ru:russian rw:kinyarwanda
    sa:sanskrit sd:sindhi sg:sango si:sinhala sk:slovak sl:slovenian sm:samoan sn:shona so:somali sq:albanian
    sr:serbian ss:swati st:sesotho su:sundanese sv:swedish sw:swahili ta:tamil te:telugu tg:tajik th:thai
    ti:tigrinya tk:turkmen tl:tagalog tn:tswana to:tonga tr:turkish ts:tsonga tt:tatar tw:twi ug:uighur uk:ukrainian
    ur:urdu uz:uzbek ve:venda vi:vietnamese vo:volapuk wo:wolof xh:xhosa yi:yiddish yo:yoruba za:zhuang zh:chinese
    zu:zulu
"""
_SPELLINGS = {
    "ar": "ara", "bg": "bul", "cs": "ces cze", "da": "dan", "de": "deu ger deutsch", "el": "ell gre", "en": "eng",
    "es": "spa español", "fa": "fas per", "fi": "fin", "fr": "fra fre français", "he": "heb iw", "hi": "hin",
    "hu": "hun", "id": "ind in", "it": "ita italiano", "ja": "jpn", "jv": "jw", "ko": "kor", "nl": "nld dut nederlands",
    "no": "nor nob nb nn", "pl": "pol", "pt": "por português", "ro": "ron rum", "ru": "rus", "sv": "swe", "th": "tha",
    "tr": "tur", "uk": "ukr", "vi": "vie", "zh": "zho chi",
}  # fmt: skip
_CODES = {spelling: code for code, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_CODES |= {spelling: entry[:2] for entry in _NAMES.split() for spelling in entry.split(":")}
_CODES |= {"laothian": "lo", "sinhalese": "si", "siswant": "ss"}
_WIDELY_WRITTEN = frozenset({*_SPELLINGS, "bn", "ta", "te", "ur"} - {"jv"})  # What a short text is likeliest to be in.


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
    sample = composed(sample)
    return _code(_by_langdetect(sample) if settings.language_detector == "langdetect" else _detect(sample))


@lru_cache(maxsize=1000)
def _code(written: str) -> str | None:
    """The code for a language as people write it: ``en-GB``, ``eng`` and ``English`` are all ``en``."""
    return _CODES.get(re.split(r"[\W_]", unicodedata.normalize("NFKC", written[:40]).strip().lower())[0])


def _detect(sample: str) -> str:
    likely = _by_cld2(sample) if pycld2 else None
    if likely and len(sample) > _LONG_TEXT:
        return likely
    words, names = _without_names(sample)
    plain = _WORD.findall(words.lower())
    votes = Counter(code for word in plain for code in _common_words().get(word, ()))
    if likely:
        lead = votes[likely] - max((count for code, count in votes.items() if code != likely), default=0)
        if lead > 0 or (lead == 0 and (not names or _by_cld2(words) == likely)):
            return likely
    rarer = (word.casefold() for word in plain if word not in _common_words())
    votes.update(code for word in rarer for code in _telling_words().get(word, ()))
    code = _by_py3langid(words, names, votes)
    return "und" if len(sample) < _SHORT_TEXT and sample.isascii() and code not in _WIDELY_WRITTEN else code


def _without_names(sample: str) -> tuple[str, str]:
    """A text's plain words, and its capitalised ones. If all have capitals, those mark no names."""
    plain: list[str] = []
    named: list[str] = []
    written = sample.split()
    for at, word in enumerate(written):
        letters = word.lstrip(_OPENING_MARKS)
        is_first = at == 0 or written[at - 1][-1] in ".!?:"
        opening = _WORD.match(letters.lower())
        is_name = letters[:1].isupper() and not (is_first and opening and opening[0] in _common_words())
        is_particle = word in _PARTICLES and bool(named) and named[-1] == written[at - 1] and _has_name_at(written, at)
        (named if is_name or is_particle else plain).append(word)
    rest = " ".join(plain)
    return (rest, " ".join(named)) if _LETTER.search(rest) else (sample, "")


def _has_name_at(written: list[str], at: int) -> bool:
    return next((word[0].isupper() for word in written[at : at + 3] if word not in _PARTICLES), False)


def _by_py3langid(words: str, names: str, votes: Counter[str]) -> str:
    odds: defaultdict[str, float] = defaultdict(float)
    for part, weight in ((words, 1), (names, _WEIGHT_OF_NAMES)):
        for code, likelihood in _py3langid()(part):
            odds[code] += weight * likelihood
    return max(odds, key=lambda code: odds[code] + _prior(code) + _ODDS_OF_COMMON_WORD * votes[code], default="und")


def _prior(code: str) -> float:
    return _ODDS_OF_ENGLISH if code == "en" else _ODDS_OF_WIDELY_WRITTEN if code in _WIDELY_WRITTEN else 0


@cache
def _common_words() -> dict[str, list[str]]:
    """The languages that list each word."""
    found = defaultdict(list)
    for code, words in tomllib.loads(COMMON_WORDS.read_text("utf-8")).items():
        for word in words.split():
            found[word].append(code)
    return dict(found)


@cache
def _telling_words() -> dict[str, list[str]]:
    """The languages that have each of some thousands of rarer words, which no other language has."""
    found: dict[str, list[str]] = {}
    for line in TELLING_WORDS.read_text("utf-8").splitlines():
        codes, _, words = line.partition(":")
        found |= dict.fromkeys(words.split(), codes.split())
    return found


def _by_cld2(sample: str) -> str | None:
    """CLD2's answer, or None if it is not to be trusted."""
    try:
        is_sure, _, ((_, found, percent, _), *_) = pycld2.detect(sample, isPlainText=True)
    except pycld2.error:  # It refuses control characters.
        printable = "".join(filter(str.isprintable, " ".join(sample.split())))
        return _by_cld2(printable) if printable != sample else None
    code = _code(found)
    if len(sample) > _LONG_TEXT:
        return code if is_sure or code == "en" else None
    return code if is_sure and percent >= _LEAST_PERCENT and code in _WIDELY_WRITTEN else None


@cache
def _py3langid() -> Callable[[str], list[tuple[str, float]]]:
    """A function from a text to each language's log likelihood. It gives none for a text with no known feature."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    model = LanguageIdentifier.from_model_file(MODEL_FILE)
    model.set_languages([code for code in model.labels if len(code) == 2])
    return lambda text: ranked if (ranked := model.rank(text))[0][1] > -1e30 else []


def _by_langdetect(sample: str) -> str:
    import langdetect

    langdetect.DetectorFactory.seed = 0  # It samples at random, and the same text must give the same document.
    try:
        return str(langdetect.detect(sample))
    except langdetect.LangDetectException:
        return "und"
