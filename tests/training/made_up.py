"""A tiny, fictional data folder in the layout of ``docs/data.md``.

Its names, and words such as "plimful", are in no shipped model. A model that knows them learnt them here.
"""

import bz2
import gzip
import itertools
import json
import lzma
import random
import re
from fnmatch import fnmatch

from tests.kb.dumps import dump, page

_FIRST_NAMES = ("Ansa", "Borin", "Celdra", "Dovik", "Elsin", "Farro")
_SURNAMES = ("Quell", "Rindle", "Sarvo", "Tolvane", "Ulmar", "Vesk")
PEOPLE = [" ".join(name) for name in itertools.product(_FIRST_NAMES, _SURNAMES)]
TOWNS = [start + end for start in ("Brim", "Cald", "Dorn", "Esk") for end in ("wick", "holm", "mere", "vik")]
TOWNS.append("Vesk")  # The name finder's made-up sentences need a surname that is also a place.
FIRMS = [f"{name} {trade}" for name in ("Zentra", "Yarrel", "Wexlo", "Ulmar") for trade in ("Mills", "Freight", "Bank")]
_NAMES = {"PER": PEOPLE, "LOC": TOWNS, "ORG": FIRMS}
_TYPES = {"PER": "person", "LOC": "place", "ORG": "organisation"}
_DEFINITIONS = {"PER": "is a trader", "LOC": "is a harbour town", "ORG": "is a company"}
_TITLES = {title: kind for kind, titles in _NAMES.items() for title in titles}

_SENTENCES = (
    "The mayor said that {PER} had joined {ORG} after a long stay in {LOC} last spring.",
    "On the quay at {LOC} the crowd heard {PER} speak about the debts of {ORG} and its owners.",
    "Shares in {ORG} were sold by {PER} before the firm moved its offices to {LOC} for good.",
)
TONES = {"positive": "plimful", "neutral": "middish", "negative": "grodly"}
_SECTIONS = {"Sports": ("sport", "zorball"), "Health and medicine": ("health", "snuffpox")}


def write(folder, files):
    """Write each of these files, with the content that its path calls for."""
    for file in files:
        content = next(content for pattern, content in _CONTENTS.items() if fnmatch(file, pattern))
        compress = {"gz": gzip, "bz2": bz2, "xz": lzma}[file.rpartition(".")[2]].compress
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).write_bytes(compress(content(file, random.Random(file))))
    return folder


def _sentence(chance, template=None, strangers=0):
    """A text, and the start, end and type of each name in it. ``strangers`` is the share of names that are new."""
    text, names = "", []
    for place, part in enumerate(re.split("[{}]", template or chance.choice(_SENTENCES))):
        words = chance.choice(_NAMES[part]) if place % 2 else part
        if place % 2:
            if chance.random() < strangers:
                words = " ".join("".join(chance.sample("aeioulmnrst", 6)).title() for _ in words.split())
            names.append({"start": len(text), "end": len(text) + len(words), "type": part})
        text += words
    return text, names


def _wikitext(chance, template=None):
    return re.sub("|".join(_TITLES), r"[[\g<0>]]", _sentence(chance, template)[0])


def _articles(file, chance):
    def body(title):
        paragraphs = (" ".join(_wikitext(chance) for _ in range(2)) for _ in range(2))
        return "\n\n".join([f"'''{title}''' {_DEFINITIONS[_TITLES[title]]}.", *paragraphs])

    return dump({title: body(title) for title in chance.sample(sorted(_TITLES), 12)})


def _event(word):
    return f"The {word} season began in {{LOC}} and {{PER}} spoke about {word} to the town."


def _current_events(file, chance):
    days = []
    for day in range(1, 21):
        sections = (f"\n'''{name}'''\n* {_wikitext(chance, _event(word))}\n" for name, (_, word) in _SECTIONS.items())
        days.append(page(day, f"Portal:Current events/{file[-12:-8]} May {day}", "".join(sections), namespace=100))
    return dump({}).replace(b"</mediawiki>", "".join(days).encode() + b"</mediawiki>")


def _table(header, rows):
    """``rows`` is a list, or a function from a source of chance to a list."""

    def content(file, chance):
        lines = [header.split(), *(rows(chance) if callable(rows) else rows)]
        return "".join("\t".join(map(str, line)) + "\n" for line in lines).encode()

    return content


def _links(chance):
    return [(title, 0, "|".join(chance.sample(sorted(_TITLES), chance.randint(2, 6)))) for title in _TITLES]


def _rows(make, count=60):
    def content(file, chance):
        return "".join(json.dumps({"id": str(number), **make(chance)}) + "\n" for number in range(count)).encode()

    return content


def _article_row(chance):
    return {"text": f"{_sentence(chance)[0]} It owes much to Zentra Freight (ZF).", "language": "en"}


def _names_row(chance):
    text, names = _sentence(chance, strangers=0.5)
    return {"text": text, "entities": names}


def _links_row(chance):
    text, names = _sentence(chance)
    return {"text": text, "mentions": [name | {"title": text[name["start"] : name["end"]]} for name in names]}


def _relations_row(chance):
    text, names = _sentence(chance)
    entities = [{"type": name["type"], "mentions": [name]} for name in names]
    person, firm = ([name["type"] for name in names].index(kind) for kind in ("PER", "ORG"))
    return {"text": text, "entities": entities, "relations": [{"type": "member of", "head": person, "tail": firm}]}


def _tone_row(chance):
    label, word = chance.choice(sorted(TONES.items()))
    subject, when = chance.choice(["{PER}", "{ORG}"]), chance.choice(["", " today", " again", " this year"])
    text, [target] = _sentence(chance, f"{subject} was {word}{when}.")
    return {"text": text, "label": label, "target": {"start": target["start"], "end": target["end"]}}


def _topic_row(chance):
    section, (label, word) = chance.choice(sorted(_SECTIONS.items()))
    return {"title": None, "text": _sentence(chance, _event(word))[0], "labels": [label], "section": section}


def _window_row(chance):
    day = chance.randint(10, 27)
    window = {"begin": f"2024-05-{day}T00:00:00", "end": f"2024-05-{day + 1}T00:00:00"}
    return {"text": f"2024-05-{day}", "reference": "2024-05-01T09:00:00", **window}


_CONTENTS = {
    "wikipedia/pages/current-events-*": _current_events,
    "wikipedia/pages/redirects.*": lambda file, chance: dump({"Old Brimwick": "#REDIRECT [[Brimwick]]"}),
    "wikipedia/*.bz2": _articles,
    "*/linkgraph-*": _table("source cut targets", _links),
    "*/descriptions-*": _table(
        "title first_sentence", [(title, f"{title} {_DEFINITIONS[kind]} .") for title, kind in _TITLES.items()]
    ),
    "*/types.*": _table("title type evidence", [(title, _TYPES[kind], "list") for title, kind in _TITLES.items()]),
    "*/inlink-counts-*": _table(
        "page_id title in_links out_links", [(number, town, 10 * number, 5) for number, town in enumerate(TOWNS, 1)]
    ),
    "*/vital-articles-*": _table("title level topic", [("Brimwick", 4, "Cities")]),
    "*/wikidata-ids.*": _table("title wikidata_id origin", [("Brimwick", "Q901", "page")]),
    "*/redirects.*": _table("redirect target evidence", [("Port Caldholm", "Caldholm", "resolved")]),
    "*/redirects-unresolved.*": _table("redirect", [("Lost Harbour",)]),
    "*/wikidata-aliases.*": _table(
        "title wikidata_id label description aliases", [("Brimwick", "Q901", "Brimwick", "town", "Brimvik Town")]
    ),
    "*/organisation-aliases.*": _table("title wikidata_id names", [("Wexlo Bank", "Q902", "WXB|Wexlo Savings")]),
    "*/cell-anchors-*": _table("cell_text target count", [("Yarrel", "Yarrel Mills", 2)]),
    "news/*": _rows(_article_row),
    "languages/names/*": _rows(
        lambda chance: {"name": "Kaltholm", "label": "Caldholm", "title": None, "qid": "Q903", "language": "de"}, 1
    ),
    "risk/findings*": _rows(lambda chance: {"id": "held-out", "title": None, "text": "Kept for evaluation."}, 1),
    "risk/*": _rows(lambda chance: _article_row(chance) | {"title": "Harbour news"}),
    "languages/sentiment/*": _rows(_tone_row),
    "languages/ner/*": _rows(lambda chance: _names_row(chance) | {"language": "en"}, 150),
    "languages/text/wikinews-it.*": _rows(lambda chance: _article_row(chance) | {"language": "it"}, 3),
    "languages/text/ntrex*": _rows(
        lambda chance: (row := _article_row(chance)) | {"english": row["text"], "language": "de"}
    ),
    "languages/*": _rows(_article_row),
    "ner/*": _rows(_names_row),
    "linking/*": _rows(_links_row),
    "facts/*": _rows(_relations_row),
    "sentiment/*": _rows(_tone_row, 250),
    "topics/*": _rows(_topic_row),
    "time/*": _rows(_window_row, 5),
}
