"""What the linker knows of how English writes names."""

import re

from hermes_nlp.text.words import word_hash

LEGAL_FORM = re.compile(
    r",? (?:(?:& |and )?Co|Inc|Corp|Corporation|Incorporated|Company|Ltd|Limited|PLC|Plc|plc|LLC|LLP|L\.?P|AG|SE|S\.?A"
    r"|S\.?p\.?A|N\.?V|GmbH|AB|ASA|Oyj|Holdings?|Group)\.?$"
)
ARTICLE = re.compile(r"^[Tt]he ")
MIDDLE_INITIALS = re.compile(r"(?<=\w\w) (?:[A-Z]\.? )+(?=\w\w)")
INITIAL_AND_SURNAME = re.compile(r"([A-Z])\. ?(?:[A-Z]\. ?)*(\w\w.*)")

GENERATIONS = frozenset({"jr", "jr.", "sr", "sr.", "ii", "iii", "iv"})
"""They follow a surname."""
_PARTS = """administration board branch bureau campaign caucus center centre cloud commission committee council
department division force foundation fund institute lab labs library news office panel police research service store
studios subcommittee team unit ventures"""
PARTS = frozenset(_PARTS.split())
"""A name that ends in one of these is a part or offshoot of what its first word names, and is not shortened to it."""
_BEFORE_PLACES = "in to from near across around outside throughout into at of toward towards"
BEFORE_PLACES = frozenset(map(word_hash, _BEFORE_PLACES.split()))
