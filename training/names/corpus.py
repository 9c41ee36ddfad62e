"""The name finder's training texts. Many are labelled only in part, so a label is a set of possible types."""

import random
import re
import string
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from hermes_nlp.linking.languages import load_language
from training.data import read_rows, read_table, train_file
from training.names.wikipedia import Page, Paragraph
from training.reader.labelled import LABELS, read_labels
from training.reader.sources import Document, checksum

PERSON, ORGANISATION, PLACE, OTHER = 1, 2, 4, 8  # Bits, so that a number is a set of types.
NO_NAME, ANY = 0, 15
BITS = {"PER": PERSON, "ORG": ORGANISATION, "LOC": PLACE, "MISC": OTHER}
BITS |= {"person": PERSON, "organisation": ORGANISATION, "place": PLACE}
_MADE_TYPES = dict.fromkeys(("PER", "SURNAME", "GIVEN", "INITIALLED", "HYPHENATED"), PERSON) | {"SITE": PLACE}

_WORK = re.compile(
    r"\b(is|was) (an?|the) [^.,]{0,60}\b(film|album|song|single|novel|book|game|series|sitcom|opera|musical|episode"
    r"|tournament|championship|competition|award|edition|season|election|battle|war|treaty|language|aircraft|ship"
    r"|software|system|holiday|festival|act|law|programme|program)\b"
)
_ADJECTIVE = re.compile(r"(ans?|ese|ish|is?|ic|ch|wiss|eeks?|viets?|ists?|rats?|rabs?|ims?|ews?|ern)$")
_SMALL_WORDS = r"(?:of|the|and|for|on|in|to|de|la|du|da|van|von|der|al|el|bin|&)"
_PROPER = re.compile(rf"[A-ZÀ-Þ]\S*(?: (?:{_SMALL_WORDS} )*(?:al-)?[A-ZÀ-Þ]\S*)*(?<![,:])")
_TITLES = (
    r"President|Vice President|Prime Minister|Deputy Prime Minister|Chancellor|Senator|Governor|Mayor|Chairman|Chair"
    r"|(?:Foreign|Finance|Defen[cs]e|Interior|Health|Justice|Treasury|Press|Home|Energy) (?:Minister|Secretary)"
    r"|Minister|Premier|Secretary of (?:State|Defense)|Secretary[- ]General|Attorney General|Secretary|Speaker|Judge"
    r"|Chief Justice|Ambassador|Representative|Congressman|Congresswoman|CEO|Chief Executive|Professor|Admiral"
    r"|Lieutenant|Colonel|Captain|Sir|Director|(?:Mr|Mrs|Ms|Dr)\.?|(?:Majority|Minority|Supreme) Leader"
)
_NOT_NAMES = re.compile(
    rf"\b(?:(?:{_TITLES})(?!\w)|(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day\b|I\b(?= [a-z])"
    r"|(?:January|February|March|April|May|June|July|August|September|October|November|December)\b(?! [A-Z]))"
)
_SPEAKER = re.compile(r"\bsaid ([A-Z][a-z]+ [A-Z][\w-]+),|(?<=[a-z,”] )([A-Z][a-z]+ [A-Z][\w-]+)(?:, \d\d,| said\b)")
_FIRM = re.compile(r"(?<=[a-z,] )([A-Z][\w-]+(?: [A-Z][\w-]+)*),? (?:Inc|Corp|Ltd|LLC)\b")
_COMMON_GIVEN_NAME = 5  # People in the table of types who have it.


class Example(NamedTuple):
    text: str
    labels: list[tuple[int, int, int]]
    """Offsets, and the types that the name there may have. Where two overlap, the later wins."""
    unlabelled: int = NO_NAME
    """The types of name that may have been left without a label."""


def title_types(data: Path) -> dict[str, int]:
    """The type of each title, from the table of types or, for a work or an event, from its description."""
    works = {title: OTHER for title, sentence in read_table(data, "descriptions-2020") if _WORK.search(sentence)}
    return works | {title: BITS[kind] for title, kind, _ in read_table(data, "types")}


def bare_title(title: str) -> str:
    """A title without its qualifier: "Paris" for "Paris, Texas"."""
    return re.split(r" \(|, ", title)[0]


def as_headline(text: str) -> str:
    """The text with a capital on each word."""
    shortest = 1 + len(text) % 2 * 3  # Some papers leave short words small.
    return re.sub(rf"(?<![\w'’@#])[a-z]{{{shortest},}}\b", lambda word: word[0].capitalize(), text)


def labelled(data: Path, name: str) -> Iterator[Example]:
    """The examples of one of the ``ner`` sets."""
    for row in read_rows(data / train_file(f"ner/{name}")):
        labels = [(label["start"], label["end"], BITS[label["type"]]) for label in row["entities"]]
        if name == "sec-filings":  # It labels "Lender" and "Borrower" as people.
            labels = [label for label in labels if label[2] != PERSON or " " in row["text"][label[0] : label[1]]]
        yield Example(row["text"], labels, NO_NAME if name == "wikigold" else OTHER)


def redocred(data: Path, places: set[str]) -> Iterator[Example]:
    """The typed names of Re-DocRED's documents."""
    for row in read_rows(data / train_file("facts/redocred")):
        text, labels = row["text"], []
        for entity in row["entities"]:
            for start, end in ((mention["start"], mention["end"]) for mention in entity["mentions"]):
                if entity["type"] in BITS and not text[start:end].islower():
                    labels.append((start, end, _unless_adjective(text[start:end], BITS[entity["type"]], places)))
        yield Example(text, labels, OTHER)


def wikipedia(pages: Iterable[Page], types: Mapping[str, int], places: set[str]) -> Iterator[Example]:
    """Label links by their target's type, and repeats of a linked name or surname likewise."""
    for page in pages:
        met: dict[str, int] = {}
        _remember(bare_title(page.title), types.get(page.title, ANY), met)
        for paragraph in page.paragraphs:
            links = list(_typed_links(paragraph, types, places))
            for start, end, kind in links:
                _remember(paragraph.text[start:end], kind, met)
            repeats = [(*run.span(), met[run[0]]) for run in _runs(paragraph.text) if run[0] in met]
            others = [(*word.span(), NO_NAME) for word in _NOT_NAMES.finditer(paragraph.text)]
            yield Example(paragraph.text, [*others, *repeats, *links], ANY)


def news(articles: Iterable[Document], types: Mapping[str, int]) -> Iterator[Example]:
    """Label the names in articles whose type is beyond doubt, and their short forms in the same article likewise."""
    given_names = Counter(title.split()[0] for title, kind in types.items() if kind == PERSON)
    for article in articles:
        text, met = article.text, dict[str, int]()
        for name in (run[0] for run in _runs(text) if " " in run[0] and run[0] in types):
            _remember(name, types[name], met)
        for speaker in _SPEAKER.finditer(text):
            name = speaker[1] or speaker[2]
            if given_names[name.split()[0]] >= _COMMON_GIVEN_NAME and name not in types:
                _remember(name, PERSON, met)
        for firm in _FIRM.finditer(text):
            if types.get(firm[1]) != PLACE:
                met[firm[1]] = ORGANISATION
        for paragraph in filter(None, [article.title, *text.splitlines()]):
            runs = (run for run in _runs(paragraph) if not _FIRM.match(paragraph, run.start()))
            names = [(*run.span(), met[run[0]]) for run in runs if run[0] in met]
            yield Example(
                paragraph, [*((*word.span(), NO_NAME) for word in _NOT_NAMES.finditer(paragraph)), *names], ANY
            )


def parties(documents: Mapping[tuple[str, str], Document], types: Mapping[str, int]) -> Iterator[Example]:
    """The sentences of ``training/reader``, whose labels mark every person and organisation but do not say which."""
    either = PERSON | ORGANISATION
    for label in (label for path in sorted(LABELS.glob("*.tsv")) for label in read_labels(path)):
        document = documents.get((label.source, label.id))
        if document and checksum(text := label.span.of(document)) == label.checksum:
            names = [(party.start, party.end) for party in label.parties if not party.name]
            labels = [(start, end, types.get(text[start:end], either) & either or either) for start, end in names]
            yield Example(text, labels, PLACE | OTHER)


def finance(data: Path, name: str) -> Iterator[Example]:
    """The targets of a set of tone in business news. They are firms, or else products and indices."""
    rows = read_rows(data / train_file(f"sentiment/{name}"))
    everyday = {word for row in rows for word in row["text"].split() if word.islower()}
    labels = defaultdict(list)
    for row in rows:
        start, end = row["target"]["start"], row["target"]["end"]
        if _PROPER.fullmatch(target := row["text"][start:end]) and target.lower() not in everyday:
            labels[row["text"]].append((start, end, ORGANISATION | OTHER))
    return (Example(text, names, ANY) for text, names in labels.items())


def written(file: Path, language: str, types: Mapping[str, int], count: int, rng: random.Random) -> Iterator[Example]:
    """Fill the sentences of a file such as ``sentences.txt`` with names, since the other texts have few like them."""
    lines = file.read_text(encoding="utf-8").splitlines()
    fillers = {
        name: words.split("|") for name, _, words in (line[1:].partition(" ") for line in lines if line[:1] == "=")
    }
    fillers = {name: words.split() for name, words in load_language(language).words.items()} | fillers
    templates = [line for line in lines if line and line[0] not in "=#"]
    pools = {kind: [bare_title(t) for t, bit in types.items() if bit == BITS[kind]] for kind in ("PER", "ORG", "LOC")}
    pools = {
        kind: [name for name in names if _PROPER.fullmatch(name) and " of " not in name]
        for kind, names in pools.items()
    }

    others = {*pools["LOC"], *pools["ORG"]}
    namesakes = [surname for name in pools["PER"] if (surname := name.split()[-1]) in others]

    def fill(slot: str) -> tuple[str, int]:
        first, last = rng.choice(pools["PER"]).split()[0], rng.choice(pools["PER"]).split()[-1]
        if rng.random() < 0.2:
            last = rng.choice(namesakes if rng.random() < 0.7 else [f"{p}{last}" for p in fillers["particle"]])
        brand = rng.choice(pools["ORG"]).split()[0] if rng.random() < 0.7 else last
        made = {"PER": f"{first} {last}", "SURNAME": last, "BRAND": brand}
        made["FIRM"] = f"{brand} {rng.choice(fillers['firm'])}"
        made["LETTERS"] = "".join(rng.choices(string.ascii_uppercase, k=rng.randint(3, 5)))
        made["BODY"] = f"{rng.choice([last, rng.choice(pools['LOC'])])} {rng.choice(fillers['body'])}"
        made["GIVEN"], made["POSSESSIVE"], made["SITE"] = first, f"{last}'s", f"{last} {rng.choice(fillers['site'])}"
        made["INITIALLED"] = "{}.{}. {}".format(*rng.choices(string.ascii_uppercase, k=2), last)
        made["HYPHENATED"] = f"{last}-{rng.choice(pools['PER']).split()[-1]}"
        made["NAMESAKE"] = rng.choice([brand, last, rng.choice(pools["LOC"]).split()[0]])
        made["STARTUP"] = f"{rng.choice([brand, rng.choice(fillers['plain'])])} {rng.choice(fillers['noun'])}"
        if slot == "ORG":
            slot = rng.choice(["ORG", "ORG", "BRAND", "BRAND", "FIRM", "FIRM", "LETTERS", "BODY"])
        if slot in made:
            return made[slot], _MADE_TYPES.get(slot, ORGANISATION)
        if slot in ("NUMBER", "COINED"):
            return str(rng.randint(1, 99)) if slot == "NUMBER" else coined(last, brand), NO_NAME
        words = re.sub(r"{(.+?)}", lambda inner: fill(inner[1])[0], rng.choice(pools.get(slot) or fillers[slot]))
        return words, BITS.get(slot.split(":")[0], NO_NAME)

    for _ in range(count):
        text, labels = "", []
        for place, part in enumerate(re.split(r"[{}]", rng.choice(templates))):
            words, kind = fill(part) if place % 2 else (part, NO_NAME)
            if kind:
                labels.append((len(text), len(text) + len(words), kind))
            text += words
        yield Example(text, labels)


def coined(first: str, second: str) -> str:
    """A name that no table has, from the halves of two others."""
    return first[: len(first) // 2 + 1] + second[len(second) // 2 :].lower()


def _runs(text: str) -> Iterator[re.Match[str]]:
    """Each run of capitalised words."""
    return re.finditer(r"[A-Z][\w-]+(?: [A-Z][\w-]+)*", text)


def _typed_links(paragraph: Paragraph, types: Mapping[str, int], places: set[str]) -> Iterator[tuple[int, int, int]]:
    """The links whose text is a whole proper name, each with the types that it may have."""
    for start, end, target in paragraph.links:
        anchor = paragraph.text[start:end]
        if title := re.match(rf"(?:{_TITLES}) (?=[A-Z])", anchor):
            start, anchor = start + title.end(), anchor[title.end() :]
        if not _PROPER.fullmatch(anchor) or re.search(r", |['’]s$", anchor) or _NOT_NAMES.match(anchor):
            continue
        is_whole = not re.match(r" [A-Z]", paragraph.text[end : end + 2]) or paragraph.text[end:].startswith(" P")
        kind = types.get(target, ANY)
        opens_sentence = start < 2 or paragraph.text[start - 2] == "."
        if anchor in places and kind != PERSON and anchor != bare_title(target):
            continue  # "France" for its football team, or for its history.
        if (kind != ANY or (is_whole and (" " in anchor or not opens_sentence))) and anchor not in ("The", "A"):
            yield start, end, kind if anchor in target.split() else _unless_adjective(anchor, kind, places)


def _unless_adjective(name: str, kind: int, places: set[str]) -> int:
    """The type, or OTHER for a word such as "Italian", which links to a place or a party but does not name one."""
    may_be = (kind == PLACE and name.count(" ") < 2) or (kind != PERSON and " " not in name)
    return OTHER if may_be and name not in places and _ADJECTIVE.search(name) else kind


def _remember(name: str, kind: int, met: dict[str, int]) -> None:
    """Note a name's type for its later mentions in the page, and a person's surname too."""
    if kind != ANY:
        met[name] = kind
    if kind == PERSON and len(name.rpartition(" ")[2]) > 3:
        met[name.rpartition(" ")[2]] = PERSON
