"""What the linker knows of how English writes names."""

import re

LEGAL_FORMS = """Co Inc Corp Corporation Incorporated Company Ltd Limited PLC Plc plc LLC LLP L.P AG SE S.A S.p.A N.V
GmbH AB ASA Oyj Holding Holdings Group"""
"""They end a firm's name, with or without their dots."""
LEGAL_FORM = re.compile(r",? (?:& Co|and Co|{})\.?$".format("|".join(LEGAL_FORMS.replace(".", r"\.?").split())))

SMALL_WORDS = "of the and for on in to at de &"
"""An acronym may leave them out."""
GENERATIONS = "jr jr. sr sr. ii iii iv"
"""They follow a surname."""
PARTS = """administration board branch bureau campaign caucus center centre cloud commission committee council
democrats department division force foundation fund institute lab labs library news office panel police
republicans research service staff store studios subcommittee team unit ventures"""
"""A name that ends in one of these is a part or offshoot of what its first word names, and is not shortened to it."""
ATTRIBUTES = """central civil economic environmental federal financial first foreign general global human international
national new public regional royal social supreme world"""
"""Many bodies' names begin with one of these, which alone is an everyday word and stands for none of them."""
HONORIFICS = """mr mrs ms dr prof professor sir sen senator senators rep representative congressman congresswoman gov
governor mayor president chancellor minister secretary ambassador judge chairman chairwoman ceo gen lt col sgt capt adm
rev sheriff coach"""
"""They are no part of a person's name, and no name by themselves."""
CALENDAR = """january february march april may june july august september october november december jan feb mar apr
jun jul aug sep sept oct nov dec monday tuesday wednesday thursday friday saturday sunday"""
"""They have pages, but are times."""
OFFICE_WORDS = """fyi asap eod tbd tbc ooo wfh tel fax cc bcc fwd fw ps cfo coo cto evp svp vp hr kpi kpis okr okrs
ebit ebitda eps roi yoy qoq ytd ipo capex opex"""
"""They are written with capitals, but are no names."""
DEALINGS = """summit summits meeting meetings talks call calls debate debates deal pact plan ticket feud rift row
relationship relations rivalry alliance rematch showdown"""
"""Before one of these, a hyphen joins two people rather than the halves of a surname."""
GREETINGS = "hi hello hey dear thanks thx cheers regards best sincerely wishes yours"
"""They open or close a letter, before someone's name."""
ALSO_GIVEN_NAMES = """adelaide alexa alexandria augusta aurora austin brooklyn carolina chad charlotte chase chelsea
dakota dallas devon eugene florence geneva georgia helena india jackson jordan kent lincoln logan madison mercedes milan
nancy orlando paris regina salvador santiago savannah siena sofia sydney troy victoria virginia"""
"""Wikipedia mostly means a place or a firm by them."""
PARTICLES = "al el bin ibn van von der den de del della di da dos du"
"""They begin a surname."""
HEADS_OF_ORGANISATIONS = """inc corp corporation co ltd llc llp plc gmbh holdings group university college
hospital institute council agency ministry department association committee commission foundation"""
KINDS_OF_BODY = f"{HEADS_OF_ORGANISATIONS} {PARTS} authority bank court party union"
"""Some papers write the name of such a body without capitals."""
BEFORE_PLACES = "in to from near across around outside throughout into at of toward towards"
ABBREVIATIONS = """inc corp co ltd bros jr sr
ariz calif colo conn fla ga kan ky md mich minn mont neb nev okla tenn va vt wis wyo"""
"""Their dot is part of a name even when it also ends the sentence."""
MENS_NAMES = """aaron adam ahmed al alan albert alexander ali andrew andy anthony antonio arthur barack barry ben
benjamin bernard bernie bill bob boris brad brett brian bruce carl carlos charles christopher craig dan daniel dave
david dennis dick donald doug douglas ed edward elon emmanuel eric frank fred gary george gerald giovanni gordon greg
gregory hans harold harry henry howard hugh ian jack jacob james jared jason jeff jeffrey jeremy jerome jerry jim
jimmy joe john jon jonathan jose josé joseph josh joshua juan justin keir keith ken kenneth kevin larry luis luke
marco mario mark martin matt matthew michael mike mitch mitt mohamed mohammed muhammad neil nicholas nick nigel oliver
patrick paul pete peter phil philip pierre ralph raymond richard rick rishi rob robert roger ron ronald roy rupert
ryan samuel scott sean simon stephen steve steven ted thomas tim timothy todd tom tony victor vladimir walter warren
wayne william"""
"""Enough to tell "Mrs Smith" from the John Smith whom a text names."""
