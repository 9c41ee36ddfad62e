"""Markdown, reStructuredText, Creole, MediaWiki and XML, with their markup removed."""

import re
from collections.abc import Callable
from html import unescape
from typing import Any

from hermes.dates import date_or_none
from hermes.errors import BadItemError
from hermes_cleaner.content import Content, tidy
from hermes_cleaner.documents.properties import real_authors
from hermes_cleaner.html_text import NEVER_TEXT, parse_html, text_of

_FRONT_MATTER = re.compile(r"(---|\+\+\+) *\n(\w+ *[:=].*\n(?:.*\n){0,200}?)(?:\1|\.\.\.) *\n")
_WIKI_HEADING = re.compile(r"^ *=+ *([^\n]*[^=\s])[= ]*$", re.MULTILINE)
_ROLE = re.compile(r":[\w:-]{1,40}:`~?([^`<]*)(?:<[^`]*>)?`")
_CREOLE = re.compile(
    r"""\{\{\{(?P<verbatim>(?:(?!\{\{\{).)*?\}*)\}\}\}
    | ~(?P<escaped>\S)
    | \[\[(?:[^\[\]|]*\|)?(?P<label>[^\[\]]*)\]\]
    | (?P<address>(?:https?|ftp)://(?:(?!//|\*\*)[^\s|])+)
    | \{\{[^{}]*\}\} | ^[ ]*(?:-{4,}[ ]*$|[*\#]+[ ]|[*\#](?!\*)|\|=?) | \*\* | // | \|[ ]*$
    | (?P<cell>\|=?) | (?P<newline>\\\\)""",
    re.VERBOSE | re.MULTILINE | re.DOTALL,
)
_UNSHOWN_LINK = re.compile(r":?\s*(file|image|category)\s*:", re.IGNORECASE)


def _markdown(source: str) -> Content:
    from markdown_it import MarkdownIt

    front = _FRONT_MATTER.match(source)
    stated = dict(re.findall(r"""^(\w+) *[:=] *["'\[]*(.*[^"'\]\s])""", front[2], re.MULTILINE)) if front else {}
    html = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
    tree = parse_html(html.render(source[front.end() if front else 0 :])).remove(NEVER_TEXT)
    heading = tree.select_one("body > :is(h1, h2):first-child")
    title = stated.get("title") or (heading.text if heading else None)
    return Content(text_of(tree), title, real_authors(stated.get("author")), date_or_none(stated.get("date")))


def _rst(source: str) -> Content:
    from docutils import core, nodes

    # A document must not reach files or addresses, and no configuration file may allow it to.
    safe = {"file_insertion_enabled": False, "raw_enabled": False, "_disable_config": True}
    quiet = {"report_level": 5, "halt_level": 5, "syntax_highlight": "none", "line_length_limit": len(source) + 1}
    try:
        tree = core.publish_doctree(_ROLE.sub(r"\1", source), settings_overrides=safe | quiet)
    except RecursionError:
        raise BadItemError("is nested too deeply to be read as reStructuredText") from None
    paragraphs, waiting = [], [tree]
    while waiting:
        node: Any = waiting.pop()
        if isinstance(node, nodes.system_message):  # What an unknown directive holds is still text.
            paragraphs += [block.astext().partition("\n")[2] for block in node.findall(nodes.literal_block)]
        elif not isinstance(node, nodes.TextElement):
            waiting += reversed(node.children)
        elif not isinstance(node, nodes.Invisible):
            paragraphs.append(node.astext())
    author, date = (next((node.astext() for node in tree.findall(kind)), None) for kind in (nodes.author, nodes.date))
    return Content(tidy("\n\n".join(paragraphs)), tree.get("title"), real_authors(author), date_or_none(date))


def _creole(source: str) -> Content:
    def shown(found: re.Match[str]) -> str:
        kind = found.lastgroup
        return {"cell": " | ", "newline": "\n"}.get(kind, found[kind]) if kind else ""

    return Content(tidy(_CREOLE.sub(shown, _WIKI_HEADING.sub("\n\\1\n", source))), _first_heading(source))


def _mediawiki(source: str) -> Content:
    import mwparserfromhell
    from mwparserfromhell.nodes import Tag, Wikilink

    code = mwparserfromhell.parse(re.sub(r"<br */?>", "\n", _WIKI_HEADING.sub("\n\\1\n", source)), skip_style_tags=True)
    for node in code.filter():
        if isinstance(node, Wikilink):
            node.text = " " if _UNSHOWN_LINK.match(str(node.title)) else node.text
        elif isinstance(node, Tag) and node.tag == "ref":
            node.contents = ""
        elif isinstance(node, Tag) and node.tag in ("td", "th", "dd") and not node.self_closing:
            node.contents.append(" ")
    return Content(
        tidy(re.sub(r"'{2,5}|__[A-Z]+__|(?m:^\{\|.*|^\|[-}].*)", "", code.strip_code())), _first_heading(source)
    )


def _first_heading(source: str) -> str | None:
    heading = _WIKI_HEADING.match(source.lstrip())
    return heading[1] if heading else None


def _xml(source: str) -> Content:
    source = re.sub(r"<!--.*?(?:-->|\Z)|<!\[CDATA\[|\]\]>", "", source, flags=re.DOTALL)
    return Content(tidy(unescape(re.sub(r"(?:<[^<>]*>)+", " ", source))))


READERS: dict[str, Callable[[str], Content]] = {
    "markdown": _markdown,
    "rst": _rst,
    "creole": _creole,
    "mediawiki": _mediawiki,
    "xml": _xml,
}
