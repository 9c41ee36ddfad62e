"""Texts that are queries, or nearly."""

from hypothesis import strategies as st

from hermes.query.filters import FIELDS

_MARKS = [*'()"-*~: \\', " OR ", "..", "now", "2025", "9999", "0001", "-02", "T23:59", "+9d", "a", "é", "東"]
_TIMES = [
    "",
    "0001",
    "9999",
    "9999-Q4",
    "9999-12-31",
    "9999-12-31T23:59",
    "0001-01-01T00:00+14:00",
    "now-2025y",
    "today",
]

_scraps = st.lists(st.sampled_from(_MARKS + [f" {field}:" for field in FIELDS]) | st.text(max_size=3)).map("".join)
_times = st.sampled_from(_TIMES)
_values = st.sampled_from(["a", "Rome", "negative", '"\0"', '""']) | _times | st.builds("{}..{}".format, _times, _times)
_terms = st.sampled_from(["a", "ro*", '"Rome a b"~2', '""', "*", "&", "東京*"]) | st.builds(
    "{}:{}".format, st.sampled_from(FIELDS), _values
)
_trees = st.recursive(
    _terms,
    lambda parts: st.builds(str.format, st.sampled_from(["{} {}", "({} OR {})", "-({} {})"]), parts, parts),
    max_leaves=4,
)

query_texts = _scraps | _trees
