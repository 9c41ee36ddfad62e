"""What each wiki's templates, categories and titles say about a page.

The patterns match whole lines of ``Prose.labels``: "{" begins a template, and ":" a category. A language that is not
here gets the English ones, which many small wikis copy, and its disambiguation pages from ``page_props``.
"""

import functools
import re
from typing import NamedTuple

from hermes_nlp.kb.layout import Kind


class Conventions(NamedTuple):
    disambiguation: str
    lists: str
    """Matches the start of a title."""
    person: str
    organisation: str
    place: str
    other: str


_ENGLISH = Conventions(
    disambiguation=r"\{ *(?:(?:[\w -]+ )?disambiguation(?: cleanup)?|disambig|disamb|dab|hndis|geodis|surname"
    r"|given name|set index article)|:.*disambiguation pages",
    lists=r"(?:Lists?|Index|Outline|Timeline|Glossary) of ",
    person=r":(?:living people|\d+s? (?:BC )?(?:births|deaths)|year of (?:birth|death) .*)"
    r"|\{ *(?:persondata|infobox (?:person|officeholder|royalty|writer|scientist|economist|.* (?:biography|player)))",
    organisation=r"\{ *infobox (?:.* )?(?:company|organi[sz]ation|university|school|bank|party|agency|club|team"
    r"|newspaper|magazine|airline|legislature|union|league|exchange|military unit|publisher|record label|network"
    r"|television channel|radio station|war faction|high court|institute|musical artist)"
    r"|:(?:companies|organi[sz]ations|banks|political parties|musical groups) (?:established|based|listed) .*",
    place=r"\{ *infobox (?:.* )?(?:settlement|country|place|state|county|commune|comune|municipality|location|region"
    r"|division|islands?|river|mountain|body of water|continent|airport|station|building|venue|protected area|park)"
    r"|:(?:populated places|cities|towns|villages|municipalities) (?:in|of|established) .*",
    other=r"\{ *infobox (?:.* )?(?:film|album|song|single|book|television|episode|video game|software|conflict"
    r"|election|event|award|ship begin|aircraft|automobile|season|tournament|legislation|treaty|character|attack)",
)

_CONVENTIONS = {
    "en": _ENGLISH,
    "it": Conventions(
        disambiguation=r"\{ *disambigua",
        lists=r"(?:Lista|Elenco) d",
        person=r"\{ *bio",
        organisation=r"\{ *(?:azienda|organizzazione|partito politico|università|squadra di .*|testata giornalistica)",
        place=r"\{ *(?:divisione amministrativa|stato|stato storico|comune|montagna|fiume|isola|massa d'acqua)",
        other=r"\{ *(?:film|album|libro|fictiontv|videogioco|brano musicale|infobox conflitto)",
    ),
    "de": Conventions(
        disambiguation=r"\{ *begriffsklärung",
        lists=r"Liste ",
        person=r"\{ *personendaten|:(?:mann|frau|geboren \d+)",
        organisation=r"\{ *infobox (?:unternehmen|kreditinstitut|organisation|partei|hochschule|behörde|fußballklub)",
        place=r"\{ *infobox (?:(?:gemeinde|ort|ortsteil)(?: .*)?|staat|landkreis|berg|fluss|see|insel)",
        other=r"\{ *infobox (?:film|musikalbum|fernsehsendung|software|militärischer konflikt)",
    ),
    "fr": Conventions(
        disambiguation=r"\{ *(?:homonymie|patronymie|toponymie)",
        lists=r"Liste d",
        person=r":(?:naissance|décès) (?:en|à) .*",
        organisation=r"\{ *infobox (?:société|organisation2?|parti politique|université|club .*|presse)",
        place=r"\{ *infobox (?:(?:commune|ville|localité|subdivision)(?: .*)?|pays|montagne|cours d'eau|île)",
        other=r"\{ *infobox (?:cinéma \(film\)|musique \(œuvre\)|livre|jeu vidéo|conflit militaire)",
    ),
    "es": Conventions(
        disambiguation=r"\{ *(?:desambiguación|desambig|des)",
        lists=r"Lista de ",
        person=r"\{ *(?:nf|ficha de (?:persona|autoridad|deportista|actor))|:(?:nacidos|fallecidos) en .*",
        organisation=r"\{ *ficha de (?:organización|empresa|partido político|universidad|equipo .*)",
        place=r"\{ *ficha de (?:entidad subnacional|localidad.*|país|montaña|cuerpo de agua|isla)",
        other=r"\{ *ficha de (?:película|álbum|libro|videojuego|conflicto)",
    ),
    "nl": Conventions(
        disambiguation=r"\{ *(?:dp|dpintro)",
        lists=r"Lijst van ",
        person=r"\{ *infobox (?:persoon|politicus|auteur|acteur|wetenschapper|voetballer|wielrenner)",
        organisation=r"\{ *infobox (?:bedrijf|organisatie|politieke partij|universiteit|voetbalclub)",
        place=r"\{ *infobox (?:(?:plaats|gemeente|land)(?: .*)?|berg|rivier|eiland)",
        other=r"\{ *infobox (?:film|muziekalbum|boek|computerspel|conflict)",
    ),
}


class Classifier:
    def __init__(self, language: str) -> None:
        own = _CONVENTIONS.get(language, _ENGLISH)
        self._lists = re.compile(own.lists)
        self._labels = re.compile(
            rf"(?P<disambiguation>{own.disambiguation})|(?P<PERSON>{own.person})|(?P<ORGANISATION>{own.organisation})"
            rf"|(?P<PLACE>{own.place})|(?P<OTHER>{own.other})",
            re.IGNORECASE,
        )
        self._meaning = functools.lru_cache(2**16)(self._match)

    def is_list(self, title: str) -> bool:
        return self._lists.match(title) is not None

    def classify(self, labels: str) -> tuple[bool, Kind]:
        """Whether the page is a disambiguation page, and what its subject is."""
        found = [meaning for meaning in map(self._meaning, labels.split("\n")) if meaning]
        kinds = [Kind[meaning] for meaning in found if meaning != "disambiguation"]
        # The infobox comes first and knows best; but a singer has the same one as a band.
        kind = Kind.PERSON if Kind.PERSON in kinds and kinds[0] != Kind.OTHER else next(iter(kinds), Kind.UNKNOWN)
        return "disambiguation" in found, kind

    def _match(self, label: str) -> str | None:
        match = self._labels.fullmatch(label[:1] + label[1:].replace("_", " ").strip())
        return match.lastgroup if match else None
