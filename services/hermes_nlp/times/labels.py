"""The label grammar.

A point's label is its side (B for a begin; E for an end, or a time that stands alone), TP, and what the word gives.
A duration is a prefix (TDP) and a suffix (TDS). A final N is a number, and a final S a string.
"""

POINT_ROLES = (
    "TPYN",  # A year or a decade.
    "TPMS",  # A month.
    "TPMN",
    "TPDS",  # A weekday, or a day such as "tomorrow".
    "TPDN",  # A day of the month, or a whole date in digits.
    "TPHS",  # Noon or midnight.
    "TPHN",  # An hour, or a whole clock time in digits.
    "TPmN",  # Minutes.
    "TPAP",  # a.m., p.m. or o'clock.
    "TPZ",  # A zone.
    "TPPS",  # A part of the day.
    "TPSS",  # A season or a quarter.
    "TPWN",  # A week's number.
    "TPON",  # The ordinal in "third quarter".
    "TPRS",  # The past, the present or the future.
)
LABELS = ("", "TDPN", "TDPS", "TDSS", "TPRD", *(side + role for role in POINT_ROLES for side in "BE"))
"""Every label, by its number. 0 is a word that is no part of a time, and TPRD is a recurrence."""


def role_of(label: str) -> str:
    """A label without its side."""
    return label.lstrip("BE")


DEPENDENT_ROLES = frozenset({"TDPN", "TDPS", "TPmN", "TPAP", "TPZ", "TPWN", "TPON"})
"""These only ever stand beside another label, so their words alone give no reason to decode."""
