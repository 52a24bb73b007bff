"""A project's notes, from Markdown to the blocks of a report. HTML stays text."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from annsim.export.report.blocks import (
    Block,
    Paragraph,
    ParagraphLook,
    ReportTable,
    SectionHeading,
    Span,
)
from annsim.project.notes import JOINER, with_sure_bold, without_formulas

# While the Markdown is parsed, a formula's number stands for it, between two private characters.
_OPEN, _CLOSE = "\ue000", "\ue001"
_PLACEHOLDER = re.compile(f"{_OPEN}(\\d+){_CLOSE}")


def note_blocks(notes: str) -> list[Block]:
    """The blocks of some notes. Their headings are at levels 2 and 3."""
    return list(_NotesReader(notes).blocks())


class _NotesReader:
    """The tree of a Markdown text, with the formulas that were taken out of it."""

    def __init__(self, notes: str) -> None:
        text = notes.replace(_OPEN, "").replace(_CLOSE, "")
        text, self._formulas = without_formulas(text, lambda number: f"{_OPEN}{number}{_CLOSE}")
        parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
        self._tree = SyntaxTreeNode(parser.parse(with_sure_bold(text)))
        headings = [node.tag for node in self._tree.walk() if node.type == "heading"]
        self._top_heading = min(headings, default="")

    def blocks(self) -> Iterator[Block]:
        return self._inside(self._tree, "body", 0)

    def _inside(self, parent: SyntaxTreeNode, look: ParagraphLook, indent: int) -> Iterator[Block]:
        for node in parent.children:
            match node.type:
                case "heading":
                    yield SectionHeading(self._text(node), 2 + (node.tag != self._top_heading))
                case "paragraph":
                    yield from self._paragraphs(node, look, indent)
                case "blockquote":
                    yield from self._inside(node, "quote", indent + 1)
                case "bullet_list" | "ordered_list":
                    yield from self._items(node, indent + 1)
                case "fence" | "code_block":
                    yield Paragraph(self._as_typed(node.content).rstrip("\n"), "code", "", indent)
                case "table":
                    rows = [row for part in node.children for row in part.children]
                    headings, *cells = [list(map(self._text, row.children)) for row in rows]
                    yield ReportTable("", headings, cells, n_text_columns=len(headings))

    def _items(self, node: SyntaxTreeNode, indent: int) -> Iterator[Block]:
        for number, item in enumerate(node.children, int(node.attrs.get("start", 1))):
            marker = f"{number}." if node.type == "ordered_list" else "•"
            blocks = list(self._inside(item, "item", indent))
            first = blocks[0] if blocks else None
            if isinstance(first, Paragraph) and first.look == "item" and not first.marker:
                blocks[0] = replace(first, marker=marker)
            else:
                blocks.insert(0, Paragraph("", "item", marker, indent))
            yield from blocks

    def _paragraphs(
        self, node: SyntaxTreeNode, look: ParagraphLook, indent: int
    ) -> Iterator[Paragraph]:
        """A paragraph, which is cut wherever a formula stands between double dollars."""
        for is_displayed, run in groupby(self._spans(node, Span("")), key=lambda pair: pair[1]):
            spans = [span for span, _is_displayed in run]
            if is_displayed:
                yield from (Paragraph((span,), "formula") for span in spans)
                continue
            while spans and not spans[0].text.strip():
                del spans[0]
            while spans and not spans[-1].text.strip():
                del spans[-1]
            if spans:
                is_alone = len(spans) == 1 and spans[0].is_formula and look == "body"
                yield Paragraph(tuple(spans), "formula" if is_alone else look, indent=indent)

    def _text(self, node: SyntaxTreeNode) -> tuple[Span, ...]:
        return tuple(span for span, _is_displayed in self._spans(node, Span("")))

    def _spans(self, node: SyntaxTreeNode, style: Span) -> Iterator[tuple[Span, bool]]:
        """The spans of a node, each with whether it is a formula for a line of its own."""
        if node.type == "text":
            for place, piece in enumerate(_PLACEHOLDER.split(node.content.replace(JOINER, ""))):
                if place % 2 and int(piece) < len(self._formulas):
                    found = self._formulas[int(piece)]
                    latex = found["displayed"] or found["inline"]
                    yield Span(latex.strip(), is_formula=True), bool(found["displayed"])
                elif piece:
                    yield replace(style, text=piece), False
        elif node.type == "code_inline":
            yield replace(style, text=self._as_typed(node.content), is_code=True), False
        elif node.type in ("softbreak", "hardbreak"):
            yield Span("\n"), False
        style = replace(
            style,
            is_bold=style.is_bold or node.type == "strong",
            is_italic=style.is_italic or node.type == "em",
            is_struck=style.is_struck or node.type == "s",
        )
        for child in node.children:  # an image's are its description, so nothing is fetched
            yield from self._spans(child, style)
        if node.type == "link" and node.markup != "autolink":
            address = str(node.attrs["href"])
            if address.startswith(("http://", "https://")):  # on paper it must be spelled out
                yield Span(f" ({address})"), False

    def _as_typed(self, code: str) -> str:
        typed = _PLACEHOLDER.sub(lambda number: self._formulas[int(number[1])][0], code)
        return typed.replace(JOINER, "")
