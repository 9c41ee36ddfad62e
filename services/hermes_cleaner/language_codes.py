"""Other spellings of ISO 639-1 codes, and the languages that a short text is most likely to be in."""

_SPELLINGS = {
    "ar": "ara", "bg": "bul", "cs": "ces cze", "da": "dan", "de": "deu ger deutsch", "el": "ell gre", "en": "eng",
    "es": "spa español", "fa": "fas per", "fi": "fin", "fr": "fra fre français", "he": "heb iw", "hi": "hin",
    "hu": "hun", "id": "ind in", "it": "ita italiano", "ja": "jpn", "jv": "jw", "ko": "kor", "nl": "nld dut nederlands",
    "no": "nor nob nb nn", "pl": "pol", "pt": "por português", "ro": "ron rum", "ru": "rus", "sv": "swe", "th": "tha",
    "tr": "tur", "uk": "ukr", "vi": "vie", "zh": "zho chi",
}  # fmt: skip
ALIASES = {spelling: code for code, spellings in _SPELLINGS.items() for spelling in spellings.split()}
WIDELY_WRITTEN = frozenset({*_SPELLINGS, "bn", "ta", "te", "ur"} - {"jv"})
