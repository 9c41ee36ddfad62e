"""Before step 5: leave the genitive's ending off a name, so that "Merkels" is "Merkel", but "Siemens" stays whole."""

import numpy as np

from hermes_nlp.kb.layout import NameTables
from hermes_nlp.kb.search import UNKNOWN, find_name, first_with_key
from hermes_nlp.kernels import Hashes, Ints, allocating_step, step
from hermes_nlp.linking.grouping import hash_of, key_of
from hermes_nlp.linking.spans import END, START, STOP
from hermes_nlp.text.words import TokenArrays, contains

_LONGEST_ENDING, _SHORTEST_STEM = 2, 2  # Letters: "Bundestages", "VWs".
# Each span has this many keys: its own, its last word's, and one without each length of ending.
_WHOLE, _LAST_WORD, _KEYS = 0, 1, 2 + _LONGEST_ENDING
_OWN_LINKS = 6  # A name with as many links as the least curated one has is a name in its own right.
_STEM_LINKS = 3  # The same as for a trusted anchor. With fewer, a stranger named Peters would be some Peter.


@allocating_step
def without_genitives(endings: Hashes, tokens: TokenArrays, spans: Ints, known: NameTables) -> Ints:
    """Return the spans, each ending before its genitive. ``endings`` is a ``word_set``."""
    if not len(endings):
        return spans
    trimmed, size = spans.copy(), _KEYS * len(spans)
    _trim(endings, tokens, trimmed, known, np.empty(size, np.uint64), np.zeros(2 * size + 1, np.int32))
    return trimmed


@step
def _trim(endings: Hashes, tokens: TokenArrays, spans: Ints, known: NameTables, keys: Hashes, seen: Ints) -> None:
    """An ending goes if the rest is another name of the document, or the end of one, or is better known."""
    codes, letters = tokens.codes, known.names.letters
    for span in range(len(spans)):
        last, at = tokens.start[spans[span, STOP] - 1], _KEYS * span
        keys[at + _WHOLE] = key_of(codes, spans[span, START], spans[span, END], letters)
        keys[at + _LAST_WORD] = key_of(codes, last, spans[span, END], letters)
        if last > spans[span, START]:
            first_with_key(seen, keys, at + _LAST_WORD)
    for span in range(len(spans)):
        first_with_key(seen, keys, _KEYS * span + _WHOLE)
    for span in range(len(spans)):
        start, end, at = spans[span, START] + 0, spans[span, END] + 0, _KEYS * span
        for length in range(1, min(_LONGEST_ENDING, end - tokens.start[spans[span, STOP] - 1] - _SHORTEST_STEM) + 1):
            if not contains(endings, hash_of(codes, end - length, end)):
                continue
            keys[at + _LAST_WORD + length] = stem = key_of(codes, start, end - length, letters)
            is_in_document = first_with_key(seen, keys, at + _LAST_WORD + length) % _KEYS <= _LAST_WORD
            is_surname = first_with_key(seen, keys, at + _WHOLE) % _KEYS == _LAST_WORD  # "Peters", after Jan Peters.
            links, stem_links = _links(known, keys[at + _WHOLE]), _links(known, stem)
            is_better_known = stem_links >= max(_STEM_LINKS, _OWN_LINKS * links) and not is_surname
            if (is_in_document or is_better_known) and (links < _OWN_LINKS or (is_in_document and links < stem_links)):
                spans[span, END] = end - length
                break


@step
def _links(known: NameTables, key: np.uint64) -> int:
    name = find_name(known, key)
    return 0 if name == UNKNOWN else int(np.int64(known.names.links[name]))
