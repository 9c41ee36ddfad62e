"""Invented reports with their findings, written as the reader would give them."""

import re
import zlib
from datetime import timedelta

from hermes.messages import Entity, Mention, Risk
from tests.documents import at, tagged

BRIBES = "[Zorvex] was charged with paying bribes to win port contracts in [Nigeria]."
START = at("2024-01-01T09:00Z")
_MARKED = re.compile(r"\[([^\]=]+)(?:=([^\]]+))?\]")


def report(day, text, *risks, title=None, key=None, **fields):
    """Names are in brackets, as ``[Zorvex]`` or ``[Brasilien=Brazil]``, and ``|`` parts the sentences.

    A risk is ``type/stage``, or ``type/stage/sentence`` with ``title`` or a number. Its party is the first name.
    """
    mentions, sentences, body = [], [], ""

    def unmarked(marked, offset, in_title):
        plain = ""
        for before, written, entity in zip(*[iter([*_MARKED.split(marked), None, None])] * 3, strict=True):
            plain += before
            if written:
                start, name = offset + len(plain), entity or written
                kind = "person" if name in ("Ana Brook", "Tom Vale") else "organisation"
                mentions.append(Mention(start, start + len(written), name, None, kind, 1.0, in_title=in_title))
                plain += written
        return plain

    title = title and unmarked(title, 0, True)
    for sentence in text.split(" | "):
        plain = unmarked(sentence, len(body), False)
        sentences.append((len(body), len(body) + len(plain)))
        body += plain + " "
    entities = [Entity(name, None, kind) for name, kind in dict.fromkeys((each.entity, each.type) for each in mentions)]
    parts = [[*risk.split("/"), "0"][:3] for risk in risks]
    found = [Risk(0, 0, kind, stage, None if where == "title" else int(where), 0.95) for kind, stage, where in parts]
    usual = {
        "published": START + timedelta(days=day),
        "versions": {"reader": "careful-1"},
    }
    annotations = {"mentions": mentions, "entities": entities, "sentences": sentences, "risks": found}
    return tagged(
        key or f"{day}-{zlib.crc32(text.encode()):08x}", body.strip(), title=title, **(usual | annotations | fields)
    )
