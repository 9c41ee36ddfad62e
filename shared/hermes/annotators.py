"""How an annotator is declared, and how those of other packages are found. Nothing here loads a model."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from hermes.errors import HermesError

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

ENTRY_POINT_GROUP = "hermes.annotators"
ANNOTATIONS = (
    "mentions",
    "entities",
    "times",
    "validity",
    "sentiment",
    "topics",
    "relations",
    "events",
    "risks",
    "summary",
    "quotations",
    "identifiers",
)
"""The attributes of a tagged document that annotators fill in. Any other product is a key of its ``fields``."""


class AnnotatorSpec(NamedTuple):
    """What an entry point in ``hermes.annotators`` refers to. The entry point's name is the annotator's."""

    factory: str | Callable[[Any], Any]
    """Makes the annotator from the settings. As ``"module:Class"``, it is imported only by processes that annotate."""
    produces: Sequence[str]
    needs: Sequence[str] = ()
    """Products of other annotators. To amend one, both need it and produce it."""
    description: str = ""
    package: str | None = None
    """The package that it came from, which Hermes fills in. None for a built-in annotator."""

    @property
    def fields(self) -> list[str]:
        return [product for product in self.produces if product not in ANNOTATIONS]

    def label(self, name: str) -> str:
        """How errors refer to it."""
        return f"annotator {name} of the package {self.package}" if self.package else f"built-in annotator {name}"


def installed_annotators() -> dict[str, AnnotatorSpec]:
    """The plug-ins, in the order of their names. Raise ``HermesError`` if one cannot be used."""
    found: dict[str, AnnotatorSpec] = {}
    for point in _entry_points():
        spec = _load(point)
        if other := found.get(point.name):
            packages = f"The packages {other.package} and {spec.package}"
            raise HermesError(f"{packages} both have an annotator called {point.name}. Uninstall one of them.")
        found[point.name] = spec
    return found


def installed_fields() -> Iterator[str]:
    """The plug-ins' own fields. A broken plug-in stops annotating, but must not stop a search."""
    for point in _entry_points():
        with suppress(HermesError):
            yield from _load(point).fields


def _entry_points() -> list["EntryPoint"]:
    from importlib.metadata import entry_points  # Slow to import.

    return sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda point: point.name)


def _load(point: "EntryPoint") -> AnnotatorSpec:
    package = point.dist.name if point.dist else point.module
    subject = f"The annotator {point.name} of the package {package}"
    try:
        spec = point.load()
    except Exception as error:
        raise HermesError(f"{subject} cannot be imported: {type(error).__name__}: {error}") from error
    if not isinstance(spec, AnnotatorSpec):
        raise HermesError(f"{subject} must be an AnnotatorSpec, and {point.value} is not one.")
    for names in (spec.produces, spec.needs):
        if not isinstance(names, list | tuple) or not all(isinstance(name, str) for name in names):
            raise HermesError(f"{subject} must give what it needs and produces as lists of names, not as {names!r}.")
    return spec._replace(package=package)
