"""Reading and cleaning as the tests need them."""

from pathlib import Path

from hermes.errors import BadItemError, Unreadable
from hermes.settings import Settings
from hermes_cleaner.cleaning import clean
from hermes_producer.intake import Intake
from hermes_producer.reading import read


def items_in(name, content, **settings):
    """Write a file into the test's own folder, and read it."""
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return list(read(name, Intake(Settings(**settings))))


def cleaned(name, content, **settings):
    results = []
    for item in items_in(name, content, **settings):
        try:
            results += [item] if isinstance(item, Unreadable) else clean(item, Settings(**settings))
        except BadItemError as error:
            results.append(Unreadable(item.origin, str(error)))
    return results


def document(name, content, **settings):
    (only,) = cleaned(name, content, **settings)
    assert not isinstance(only, Unreadable), only
    return only


def refusal(name, content, **settings):
    (only,) = cleaned(name, content, **settings)
    assert only.origin.startswith(name)
    return only.cause


def outline(results):
    """Each result's text, or its origin if it failed."""
    return [f"!{result.origin}" if isinstance(result, Unreadable) else result.text for result in results]
