"""What the linker knows of how English writes names."""

import re

LEGAL_FORM = re.compile(
    r",? (?:(?:& |and )?Co|Inc|Corp|Corporation|Incorporated|Company|Ltd|Limited|PLC|Plc|plc|LLC|LLP|L\.?P|AG|SE|S\.?A"
    r"|S\.?p\.?A|N\.?V|GmbH|AB|ASA|Oyj|Holdings?|Group)\.?$"
)
MIDDLE_INITIALS = re.compile(r"(?<=\w\w) (?:[A-Z]\.? )+(?=\w\w)")
INITIAL_AND_SURNAME = re.compile(r"([A-Z])\. ?(?:[A-Z]\. ?)*(\w\w.*)")

SMALL_WORDS = frozenset({"of", "the", "and", "for", "on", "in", "to", "at", "de", "&"})
"""An acronym may leave them out."""
GENERATIONS = frozenset({"jr", "jr.", "sr", "sr.", "ii", "iii", "iv"})
"""They follow a surname."""
_PARTS = """administration board branch bureau campaign caucus center centre cloud commission committee council
democrats department division force foundation fund institute lab labs library news office panel police
republicans research service staff store studios subcommittee team unit ventures"""
PARTS = frozenset(_PARTS.split())
"""A name that ends in one of these is a part or offshoot of what its first word names, and is not shortened to it."""
HONORIFICS = """mr mrs ms dr prof professor sir sen senator senators rep representative congressman congresswoman gov
governor mayor president chancellor minister secretary ambassador judge chairman chairwoman ceo gen lt col sgt capt adm
rev sheriff coach"""
"""They are no part of a person's name, and no name by themselves."""
PARTICLES = "al el bin ibn van von der den de del della di da dos du"
"""They begin a surname."""
HEADS_OF_ORGANISATIONS = """inc corp corporation co ltd llc llp plc gmbh holdings group university college
hospital institute council agency ministry department association committee commission foundation"""
BEFORE_PLACES = "in to from near across around outside throughout into at of toward towards"
ABBREVIATIONS = """inc corp co ltd bros jr sr
ariz calif colo conn fla ga kan ky md mich minn mont neb nev okla tenn va vt wis wyo"""
"""Their dot is part of a name even when it also ends the sentence."""
