"""A lesson's text in a column of fixed height, a page at a time."""

import re

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from annsim.gui.widgets.basic import label
from annsim.gui.widgets.markdown import MarkdownView

OVERHANG = 3  # pixels kept round the text, since the hook of a J reaches back
_FORMULA_ALONE = re.compile(r"^\$([^$\n]+)\$$", re.MULTILINE)
_BETWEEN_EQUATIONS = re.compile(r",?\s*\\q?quad\s*")


def one_equation_to_a_line(text: str) -> str:
    """Markdown whose rows of equations are broken up, so that none is shrunk to fit a column."""

    def broken(found: re.Match[str]) -> str:
        equations = _BETWEEN_EQUATIONS.split(found[1])
        is_whole = all(each.count("{") == each.count("}") for each in equations)
        return "\n\n".join(f"${each.strip()}$" for each in equations) if is_whole else found[0]

    return _FORMULA_ALONE.sub(broken, text)


class TextPages(QWidget):
    """Shows as many of a text's paragraphs as fit, and turns to the rest on request."""

    def __init__(self) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._window = QWidget(self)  # through which one page of the prose is seen
        self.counter = label(look="caption")  # of the pages, if there are several
        self.counter.setParent(self)
        self.prose: MarkdownView | None = None
        self.page = 0
        self._breaks = [0, 0]  # the top of each page, and the bottom of the last

    def show_prose(self, prose: MarkdownView | None) -> None:
        if self.prose is not None:
            self.prose.hide()
            self.prose.deleteLater()
        self.prose, self.page, self._breaks = prose, 0, [0, 0]
        if prose is not None:
            prose.setParent(self._window)
            prose.document().setDocumentMargin(OVERHANG)
            prose.document().documentLayout().documentSizeChanged.connect(self._lay_out)
            prose.show()
            self._fit_width()

    @property
    def n_pages(self) -> int:
        return len(self._breaks) - 1

    def turn(self, pages: int) -> bool:
        """Go so many pages on, or back. Return whether there is such a page."""
        if not 0 <= self.page + pages < self.n_pages:
            return False
        self.page += pages
        self._lay_out()
        return True

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_width()

    def _fit_width(self) -> None:
        if self.prose is not None:
            self.prose.resize(self.width(), self.prose.height())
            self._lay_out()

    def _lay_out(self) -> None:
        if self.prose is None:
            return
        is_long, line = self.prose.sizeHint().height() > self.height(), self.counter.sizeHint()
        self._breaks = _page_breaks(self.prose, max(self.height() - is_long * line.height(), 1))
        self.page = min(self.page, self.n_pages - 1)
        self.counter.setText(f"{self.page + 1} / {self.n_pages}")
        self.counter.setGeometry(0, self.height() - line.height(), self.width(), line.height())
        self.counter.setVisible(self.n_pages > 1)
        top, bottom = self._breaks[self.page : self.page + 2]
        self._window.resize(self.width(), bottom - top)
        self.prose.setGeometry(0, -top, self.prose.width(), self._breaks[-1])


def _page_breaks(prose: MarkdownView, height: int) -> list[int]:
    """Where pages of this height begin: between paragraphs, or between the lines of a long one."""
    document, breaks = prose.document(), [0]
    block = document.begin()
    while block.isValid():
        area = document.documentLayout().blockBoundingRect(block)
        lines = [block.layout().lineAt(i).rect() for i in range(block.layout().lineCount())]
        pieces = (
            [area] if area.height() <= height else [r.translated(area.topLeft()) for r in lines]
        )
        for piece in pieces:
            if piece.bottom() - breaks[-1] > height and piece.top() > breaks[-1] + 1:
                breaks.append(int(piece.top()))
        block = block.next()
    return [*breaks, prose.sizeHint().height()]
