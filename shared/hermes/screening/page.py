"""A screening as one HTML page, fit to forward and print. It has no script, and asks no server for anything.

The page is built as a tree of elements, so that no text can become markup.
"""

from xml.etree.ElementTree import Element, SubElement, tostring

from hermes.process.progress import counted
from hermes.screening import wording
from hermes.screening.results import Finding, Screened, Screening

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_STYLE = """
body { max-width: 52em; margin: 2em auto; padding: 0 1em; background: #fff; color: #141927;
  font: 15px/1.45 system-ui, sans-serif; overflow-wrap: anywhere }
h1 { margin: 0 0 .2em; font-size: 1.6em }
h2 { margin: 1.8em 0 .2em; padding-top: .8em; border-top: 2px solid #141927; font-size: 1.2em }
h3 { margin: 0; font-size: 1em }
h2, h3, h2 + p, h3 + p { break-after: avoid }
p { margin: .25em 0 }
a { color: #3346cc }
table { width: 100%; margin: 1em 0; border-collapse: collapse; font-size: .92em }
th, td { padding: .35em .7em .35em 0; border-bottom: 1px solid #d5d9e3; text-align: left; vertical-align: top }
td p { margin: 0 }
th:first-child { width: 30% }
article { margin: 1em 0; padding-left: .9em; border-left: 4px solid #b7791f }
article.established { border-color: #b3321c }
article.doubtful { border-color: #d5d9e3 }
article.cleared { border-color: #086b5f }
blockquote { margin: .6em 0 }
blockquote, tr, li { break-inside: avoid }
ul { margin: .2em 0; padding-left: 1.2em }
.small { color: #4d566b; font-size: .87em }
.caution { margin: 1em 0; padding: .6em .9em; border: 1px solid #d5d9e3; font-size: .87em }
.ambiguous { color: #b3321c; font-weight: 600 }
@media print {
  body { max-width: none; margin: 0; font-size: 10.5pt }
  a { color: inherit; text-decoration: none }
  blockquote a::after { content: " " attr(href) }
}
"""


def as_html(screening: Screening, *, only_matters: bool = False) -> str:
    """With ``only_matters``, the parties that have none are only counted."""
    page = Element("html", lang="en")
    head, body = SubElement(page, "head"), SubElement(page, "body")
    SubElement(head, "meta", charset="utf-8")
    SubElement(head, "meta", {"http-equiv": "Content-Security-Policy", "content": _POLICY})
    SubElement(head, "meta", name="viewport", content="width=device-width, initial-scale=1")
    SubElement(head, "meta", name="referrer", content="no-referrer")
    _add(head, "title", wording.title(screening))
    _add(head, "style", _STYLE)
    main = SubElement(body, "main")
    _add(main, "h1", wording.title(screening))
    _add(main, "p", wording.terms(screening), "small")
    _add(main, "p", screening.summary)
    _add(main, "p", wording.CAUTION, "caution")
    parties = wording.by_concern(screening, only_matters=only_matters)
    adverse = [party for party in parties if party.matters]
    if len(adverse) > 1:
        _overview(main, adverse)
    for number, party in enumerate(adverse):
        _party(SubElement(main, "section", id=f"party-{number}"), party)
    if others := parties[len(adverse) :]:
        _without_matters(SubElement(main, "section"), others)
    return f"<!DOCTYPE html>\n{tostring(page, 'unicode', 'html')}\n"


def _overview(parent: Element, parties: list[Screened]) -> None:
    table = _table(parent, "Party", "Matters", "The worst", "Last reported")
    for number, party in enumerate(parties):
        row, worst = SubElement(table, "tr"), party.matters[0]
        _add(SubElement(row, "td"), "a", party.name).set("href", f"#party-{number}")
        _add(row, "td", f"{len(party.matters):,}")
        _add(row, "td", wording.heading(worst))
        _add(row, "td", wording.day(worst.last))


def _party(section: Element, party: Screened) -> None:
    _add(section, "h2", party.name)
    _resolution(section, party)
    _add(section, "p", party.summary)
    for matter in party.matters:
        article = _add(section, "article", "", "doubtful" if matter.doubtful else matter.stage)
        _add(article, "h3", wording.heading(matter))
        _add(article, "p", " · ".join(wording.facts(party, matter)), "small")
        shown, others = wording.quoted(matter)
        for finding in shown:
            quote = SubElement(article, "blockquote")
            _add(quote, "p", wording.in_quotes(finding.evidence))
            _cite(_add(quote, "p", "", "small"), finding)
        if others:
            _add(article, "p", f"And {counted(len(others), 'more document')}:", "small")
            listing = _add(article, "ul", "", "small")
            for finding in others:
                _cite(SubElement(listing, "li"), finding)


def _without_matters(section: Element, parties: list[Screened]) -> None:
    _add(section, "h2", "Parties with no matter to show")
    table = _table(section, "Party", "Result")
    for party in parties:
        row = SubElement(table, "tr")
        _add(row, "td", party.name)
        _add(result := SubElement(row, "td"), "p", party.summary)
        _resolution(result, party)


def _resolution(parent: Element, party: Screened) -> None:
    is_ambiguous = party.resolution.status == "ambiguous"
    _add(parent, "p", wording.taken_for(party.resolution), "ambiguous" if is_ambiguous else "small")


def _cite(parent: Element, finding: Finding) -> None:
    parent.text = " · ".join(filter(None, (wording.when(finding), finding.source))) + " · "
    url, title = wording.link(finding), finding.title or f"document {finding.document}"
    cited = _add(parent, "a" if url else "span", title)
    if url:
        cited.set("href", url)


def _table(parent: Element, *headings: str) -> Element:
    table = SubElement(parent, "table")
    row = SubElement(SubElement(table, "thead"), "tr")
    for heading in headings:
        _add(row, "th", heading)
    return SubElement(table, "tbody")


def _add(parent: Element, tag: str, text: str, style: str | None = None) -> Element:
    element = SubElement(parent, tag, {"class": style} if style else {})
    element.text = text
    return element
