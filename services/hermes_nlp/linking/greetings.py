"""Mark the given names that open and close a letter: in "Dear Georgia," she is neither a state nor anyone famous."""

from hermes_nlp.kernels import Bytes, Hashes, Ints, kernel
from hermes_nlp.linking import english
from hermes_nlp.linking.spots import CUES, FIRST, GIVEN_NAME, GREETED, STOP
from hermes_nlp.text.tokens import Tokens
from hermes_nlp.text.words import LINE, LOWER, PUNCTUATION, contains, word_set

_LISTS = word_set(english.GREETINGS), word_set(english.ALSO_GIVEN_NAMES)
_COMMA, _AND = (word_set(word)[0] for word in (",", "and"))


def mark_greeted(spots: Ints, tokens: Tokens) -> None:
    _mark(spots, tokens.word, tokens.shape, tokens.gap, *_LISTS)


@kernel
def _mark(spots: Ints, word: Hashes, shape: Bytes, gap: Bytes, greetings: Hashes, given_names: Hashes) -> None:
    greeted = -1  # The token after the last name that was marked.
    for spot in range(len(spots)):
        first, stop = spots[spot, FIRST], spots[spot, STOP]
        if first == 0 or stop - first > 1:
            continue
        before = first - 1 - (first > 1 and word[first - 1] == _COMMA)
        # Not "as regards Georgia", nor "Best Paris hotels".
        opens = shape[before] != LOWER or gap[before] >= LINE or gap[first] >= LINE
        closes = stop == len(word) or gap[stop] >= LINE or shape[stop] == PUNCTUATION or word[stop] == _AND
        follows = (opens and contains(greetings, word[before])) or (before == greeted and word[before] == _AND)
        if follows and closes and (spots[spot, CUES] & GIVEN_NAME or contains(given_names, word[first])):
            spots[spot, CUES] |= GREETED
            greeted = stop
