"""What the network reads of a document: its passages, and a row for each token. Training reads texts the same way."""

import numpy as np

from hermes_nlp.kernels import Bytes, Ints, kernel
from hermes_nlp.text.tokens import Tokens
from hermes_nlp.text.words import DIGITS, MIXED, TITLE
from hermes_nlp.vocabulary import UNKNOWN, Vocabulary

SHORT_TEXT = 80
"""A body of at most this many tokens, such as a post, is one passage. A longer one is read sentence by sentence."""

EXTRA_ROWS = 2
"""After the ordinary words come one row for every number, and last one for every name."""


def is_short(tokens: Tokens) -> bool:
    return len(tokens.word) - tokens.body_token <= SHORT_TEXT


def passage_bounds(tokens: Tokens) -> Ints:
    """Passage ``p`` is the tokens from ``bounds[p]`` up to ``bounds[p + 1]``."""
    if is_short(tokens) and tokens.body_token < len(tokens.word):
        return np.append(tokens.bounds[: tokens.body_sentence + 1], tokens.bounds[-1])
    return tokens.bounds


def token_rows(vocabulary: Vocabulary, row_count: int, tokens: Tokens, mentions: Ints) -> Ints:
    """All names share a row, so that tone comes from what is said and never from whom it is said of."""
    rows = vocabulary.rows(tokens.word)
    _hide_names(rows, tokens.shape, mentions, row_count - 2, row_count - 1)
    return rows


@kernel
def _hide_names(rows: Ints, shape: Bytes, mentions: Ints, number: int, name: int) -> None:
    for token in range(len(rows)):
        if shape[token] == DIGITS:
            rows[token] = number
        elif rows[token] >= number or (rows[token] == UNKNOWN and TITLE <= shape[token] <= MIXED):
            rows[token] = name
    for mention in range(len(mentions)):
        for token in range(mentions[mention, 0], mentions[mention, 1]):
            if TITLE <= shape[token] <= MIXED:
                rows[token] = name
