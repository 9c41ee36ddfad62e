"""The fictional sample that ``hermes demo`` pushes."""

import re
import tomllib
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from pathlib import Path

from hermes.messages import RawItem
from hermes_producer.intake import Intake


def sample_items(intake: Intake, today: date) -> Iterator[RawItem]:
    def spelt_out(found: re.Match[str]) -> str:
        day = today + timedelta(days=int(found[1]))
        return f"{day:%B} {day.day}"

    documents = tomllib.loads(Path(__file__).with_name("documents.toml").read_text(encoding="utf-8"))["document"]
    for number, fields in enumerate(documents):
        published = datetime.combine(today - timedelta(days=fields.pop("days_ago")), time()).astimezone()
        text = re.sub(r"\{date([+-][0-9]+)\}", spelt_out, fields.pop("text"))
        kind = fields.pop("kind", "article")
        yield intake.item(kind, ("sample", str(number)), text=text, published=published, **fields)
