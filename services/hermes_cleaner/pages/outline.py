"""A page as its paragraphs in reading order, and the boxes that hold them."""

from dataclasses import dataclass

from turbohtml import Element, Node, Text

from hermes_cleaner.html_text import BLOCKS
from hermes_cleaner.pages.marks import ASIDE, marks_in, marks_of

_BOXES = frozenset({*BLOCKS, "li", "tr", "dt", "dd", "body"})


@dataclass(slots=True, eq=False)
class Box:
    """A block element. It holds the paragraphs from ``start`` up to ``end``."""

    tag: str
    classes: str
    marks: int
    parent: "Box | None"
    start: int
    end: int = 0
    weight: float = 0.0
    """How much prose it holds, that of nested boxes counting less."""
    trust: float = 1.0
    """Lower inside boxes that are marked as asides."""

    def holds(self, other: "Box") -> bool:
        return self.start <= other.start and other.end <= self.end


@dataclass(slots=True, eq=False)
class Paragraph:
    text: str
    linked: int
    """How many of its characters are in links."""
    box: Box
    place: int
    weight: float = 0.0


class Outline:
    """``boxes`` lists a parent before its children, and the root first."""

    def __init__(self, root: Node) -> None:
        self.paragraphs: list[Paragraph] = []
        self.boxes = [Box("", "", 0, None, 0)]
        self._pieces: list[str] = []
        self._linked = 0
        self._walk(root, self.boxes[0], False)
        self._close(self.boxes[0])

    def _walk(self, element: Node, box: Box, in_link: bool) -> None:
        pieces = self._pieces
        for child in element:
            if type(child) is Text:
                text = child.data
                if pieces or not text.isspace():
                    pieces.append(text.replace("\n", "\u2028") if box.tag == "pre" else text)
                    if in_link:
                        self._linked += len(text.strip())
            elif type(child) is Element:
                tag = child.tag
                if tag == "br":
                    pieces.append("\u2028")
                elif not len(child):
                    continue
                elif tag in _BOXES or "-" in tag:
                    self._enter(child, tag, box, in_link)
                elif tag == "a":
                    self._walk(child, box, in_link or child.attr("href") is not None)
                elif tag == "span" and not pieces and marks_in(child.attr("class")) & ASIDE:
                    self._enter(child, tag, box, in_link)
                else:
                    self._walk(child, box, in_link)
                    if tag in ("td", "th"):
                        pieces.append(" ")

    def _enter(self, element: Element, tag: str, parent: Box, in_link: bool) -> None:
        self._close(parent)
        classes = element.attr("class") or ""
        box = Box(tag, classes, marks_of(element, tag, classes), parent, len(self.paragraphs))
        self.boxes.append(box)
        self._walk(element, box, in_link)
        self._close(box)
        if box.end == box.start:
            self.boxes.pop()

    def _close(self, box: Box) -> None:
        if self._pieces:
            lines = [" ".join(line.split()) for line in "".join(self._pieces).split("\u2028")]
            if text := "\n".join(lines).strip():
                self.paragraphs.append(Paragraph(text, self._linked, box, len(self.paragraphs)))
            self._pieces.clear()
            self._linked = 0
        box.end = len(self.paragraphs)
