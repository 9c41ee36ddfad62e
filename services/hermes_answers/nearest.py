"""The best passages for a search whose words no one document has all of. It loads no model."""

from datetime import UTC, datetime

from hermes.query import syntax
from hermes.query.tree import Words
from hermes.search import Search
from hermes_answers.results import QuotedPassage

_SHOWN = 3
_LEAST_COVERAGE = 0.25  # With fewer of the words, a passage is about something else.


def nearest_passages(search: Search, query: str) -> list[QuotedPassage]:
    """None unless the query is two or more plain words. Quotes, operators and filters ask for exactly that."""
    node = syntax.read(query)
    parts = node.parts if isinstance(node, syntax.Group) and not node.either else ()
    is_plain = all(isinstance(part, Words) and part == Words(part.text) and " " not in part.text for part in parts)
    if len(parts) < 2 or not is_plain or not any(map(str.isalnum, query)):
        return []
    # These load NumPy, which other searches do without.
    from hermes_answers.questions import MOST_CHARACTERS, read_words
    from hermes_answers.quoting import quoted
    from hermes_answers.ranking import by_words
    from hermes_answers.retrieval import Retriever

    if len(query) > MOST_CHARACTERS or not (question := read_words(query, datetime.now(UTC))).words:
        return []
    found = by_words(question, Retriever(search, search.scope, question).in_its_language())
    best = [each for each in found if each.coverage >= _LEAST_COVERAGE][:_SHOWN]
    return quoted(best, [()] * len(best), search)
