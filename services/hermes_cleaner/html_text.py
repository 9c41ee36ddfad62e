"""The text of HTML, with an empty line between paragraphs."""

import re

import turbohtml
from turbohtml import Document, Element, Node, Text

from hermes.errors import BadItemError
from hermes_cleaner.content import tidy

MOST_TAGS = 1_000_000
NEVER_TEXT = "head, script, style, template, svg, iframe, object, select, textarea, video, audio, canvas, rt, rp"
BLOCKS = (
    "p", "div", "h1", "h2", "h3", "h4", "h5", "h6", "ul", "ol", "dl", "blockquote", "pre", "table", "section",
    "article", "header", "footer", "main", "aside", "nav", "figure", "figcaption", "address", "form", "fieldset",
    "details", "summary", "center", "hr", "caption",
)  # fmt: skip
PARAGRAPH_BREAK, _LINE_BREAK = "\x1d", "\x1e"  # To str.splitlines, each ends a line.
_BREAKS = {
    **dict.fromkeys(BLOCKS, PARAGRAPH_BREAK),
    **dict.fromkeys(("li", "tr", "dt", "dd"), _LINE_BREAK),
    **dict.fromkeys(("td", "th"), " "),
}
_LINE_BREAKS = re.compile(rf"{_LINE_BREAK}[ {_LINE_BREAK}]*")


def parse_html(html: str) -> Document:
    if len(html) > MOST_TAGS and html.count("<") > MOST_TAGS:
        raise BadItemError(f"has more than the limit of {MOST_TAGS:,} HTML tags")
    return turbohtml.parse(html, positions=False)


def html_to_text(html: str) -> str:
    return text_of(parse_html(html).remove(NEVER_TEXT))


def text_of(node: Node) -> str:
    """Marks the breaks in the tree itself, so each node can be read only once."""
    for element in list(node.iter_elements(("br", "pre"))):
        _keep_lines(element)
    for element in list(node.iter_elements(_BREAKS)):
        element.insert_before(Text(_BREAKS[element.tag]))
        element.insert_after(Text(_BREAKS[element.tag]))
    text = node.text.replace("\n", " ").replace("\r", " ")
    return tidy(_LINE_BREAKS.sub("\n", text).replace(PARAGRAPH_BREAK, "\n\n"))


def _keep_lines(element: Element) -> None:
    if element.tag == "br":
        element.insert_before(Text("\u2028"))
        return
    for child in element.descendants:
        if isinstance(child, Text):
            child.data = child.data.replace("\n", "\u2028")
