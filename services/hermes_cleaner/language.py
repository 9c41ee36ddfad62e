"""The language of a text."""

from hermes.settings import Settings


def language_of(title: str | None, text: str, stated: str | None, settings: Settings) -> str | None:
    if stated:
        return stated.lower()[:2]
    import py3langid

    return py3langid.classify(f"{title or ''} {text[:1000]}")[0]
