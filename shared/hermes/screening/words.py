"""The words that do not tell one matter from another: those of any sentence, and those of any court report.

A word stands for all that begin with its first ``STEM`` letters, without accents. Words of under four letters never
count, and are not listed.
"""

from hermes.messages import RiskType

STEM = 6  # Letters. Cutting words short joins their inflections in most languages, as it does for stories.

PLAIN = {
    "en": """
    about above according across added after again against ahead almost along already also although always among amid
    announced another anything appear around asked away back based because become been before began behind being
    believe between both bring brought business call called came cannot chief come comes coming comment company could
    country current days decision despite does doing done down during each earlier early either even ever every
    executive expected face faced faces facing find finds firm first five follow former found four from full further
    gave give given gives goes going good group have having head held help here high himself however include including
    inside into issue itself just keep know known large last late later latest least left less like likely long look
    made main major make makes making many means might month more morning most move much must name named near nearly
    need never news next night nothing number once only open opened opens other over part past people place plan point
    president public rather reach recent related release remain report response right said same saying says second seen
    several should show since some something spokesman start state statement still such take taken takes taking tell
    than that their them then there these they thing think third this those though three through time today told took
    toward turn under until upon used using very want week well went were what when where whether which while whose
    will with within without work would year yesterday your million billion thousand percent dollar euro pound
    monday tuesday wednesday thursday friday saturday sunday january february march april june july august september
    october november december

    accuse accusation acquit action admit agency agree allege allegation appeal arrest attorney authority case charge
    civil claim class clear cleared commission complaint convict count court crime criminal damages defendant defense
    defence denied denies deny department dismiss district drop dropped evidence federal file filed filing fine fined
    government guilty hearing illegal indict inquiry investigation jail jailed judge jury justice lawsuit lawyer legal
    office official order ordered paid paying penalty plaintiff plea plead pleaded police prison probe prosecutor
    regulator rule ruled ruling sentence settle sued sues suing suit suspect trial verdict violate violation watchdog
    wrongdoing

    affect brand consumer customer employee item product retail sell sold staff store user worker
    """,
    "de": """
    aber alle allem allen aller auch bereits bisher dabei damit dann darauf dass davon denen deren diese diesem diesen
    dieser dieses doch durch eine einem einen einer eines erst etwa gegen gibt habe haben hatte hatten heute ihre ihrem
    ihren ihrer immer jahr jahre jahren jetzt kann konnte konzern laut mehr millionen milliarden muss nach nicht noch
    oder ohne sagte schon sehr seien sein seine seinem seinen seiner seit sich sind soll sollen sowie teilte uber
    unter unternehmen waren wegen weil weitere wenn werde werden wieder wird worden wurde wurden zudem zwei zwischen
    montag dienstag mittwoch donnerstag freitag samstag sonntag
    angeklagt anklage behorde ermittlung gericht klage polizei prozess richter staatsanwalt strafe urteil verdacht
    verfahren verklagt verurteilt vorwurf
    """,
    "fr": """
    ainsi alors annee annonce apres aussi autre avaient avait avant avec avoir cette comme contre dans declare depuis
    deux dont elle encore entre entreprise etaient etait etre fait groupe leur lors mais meme milliard notamment plus
    pour selon sans sera societe sont sous tous tout toute tres
    lundi mardi mercredi jeudi vendredi samedi dimanche
    affaire amende avocat condamne enquete examen juge judiciaire parquet plainte poursuivi proces procureur soupcon
    tribunal
    """,
    "es": """
    ademas ahora anos antes aunque como compania contra cuando desde despues dijo donde durante empresa entre esta
    estado estan estas este esto fueron grupo habia hace hasta millones otra otro para parte pero porque puede segun
    sido sobre tambien tiene todo tras
    lunes martes miercoles jueves viernes sabado domingo
    acusado audiencia caso condena delito demanda denuncia fiscalia juez juicio juzgado multa policia presunto tribunal
    """,
    "it": """
    alla alle anche ancora anni anno aveva azienda come contro dalla dalle degli della delle dello detto dopo essere
    fatto gruppo hanno loro miliardi milioni nella nelle ogni oltre perche prima quale quando quella quello questa
    questo secondo senza societa sono stata stati stato sulla tutti tutto
    lunedi martedi mercoledi giovedi venerdi sabato domenica
    accusa causa condanna giudice inchiesta indagato indagine multa polizia processo procura reato sentenza tribunale
    """,
}

OFFENCES: dict[RiskType, str] = {
    "fraud": "fraud fraudulent defraud embezzle betrug fraude estafa frode truffa",
    "corruption": "bribe bribed bribery bribing corruption kickback bestechung korruption schmiergeld soborno tangenti",
    "money laundering": "launder money geldwasche blanchiment blanqueo riciclaggio",
    "sanctions": "sanction sanktion sancion sanzioni embargo",
    "terrorism": "terror",
    "distress": "bankrupt insolvent layoff jobs cuts chapter faillite quiebra fallimento",
    "cyber": "breach cyberattack data hack hacked hacker ransomware",
    "safety": "recall safety risk hazard ruckruf rappel richiamo",
    "misconduct": "discrimination harassment misconduct diskriminierung",
}
"""These tell what kind of matter a report is about, however it was typed, but not which one."""

AUTHORITIES = """
    administration agency associated attorney authority bbc bloomberg bureau cnn commission congress council court
    department district federal government house journal ministry news office parliament police post prosecutor
    reuters senate times
"""
"""A name with one of these words judges or reports many matters, and so tells none apart."""
