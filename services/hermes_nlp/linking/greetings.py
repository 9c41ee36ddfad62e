"""Mark the given names that open and close a letter: in "Dear Georgia," she is neither a state nor anyone famous."""

from hermes_nlp.kernels import Ints, step
from hermes_nlp.linking import english
from hermes_nlp.linking.spots import CUES, FIRST, GIVEN_NAME, GREETED, STOP
from hermes_nlp.text.words import LINE, LOWER, PUNCTUATION, TokenArrays, contains, word_set

_GREETINGS, _GIVEN_NAMES = word_set(english.GREETINGS), word_set(english.ALSO_GIVEN_NAMES)
_COMMA, _AND = (word_set(word)[0] for word in (",", "and"))


@step
def mark_greeted(spots: Ints, tokens: TokenArrays) -> None:
    word, shape, gap = tokens.word, tokens.shape, tokens.gap
    greeted = -1  # The token after the last name that was marked.
    for spot in range(len(spots)):
        first, stop = spots[spot, FIRST], spots[spot, STOP]
        if first == 0 or stop - first > 1:
            continue
        before = first - 1 - (first > 1 and word[first - 1] == _COMMA)
        # Not "as regards Georgia", nor "Best Paris hotels".
        opens = shape[before] != LOWER or gap[before] >= LINE or gap[first] >= LINE
        closes = stop == len(word) or gap[stop] >= LINE or shape[stop] == PUNCTUATION or word[stop] == _AND
        follows = (opens and contains(_GREETINGS, word[before])) or (before == greeted and word[before] == _AND)
        if follows and closes and (spots[spot, CUES] & GIVEN_NAME or contains(_GIVEN_NAMES, word[first])):
            spots[spot, CUES] |= GREETED
            greeted = stop
