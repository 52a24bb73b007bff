"""LaTeX formulas, typeset as SVG and shown in a widget."""

import re
from functools import lru_cache

from PySide6.QtCore import QByteArray, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QShowEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QWidget

from annsim.gui.jobs.jobs import Jobs, Queue
from annsim.gui.system import theme
from annsim.notation import in_notation


@lru_cache(maxsize=256)
def typeset(latex: str, colour: str, size: int) -> bytes:
    """A formula as SVG. It takes tens of milliseconds, so call it off the window's thread."""
    import ziamath

    ziamath.config.svg2 = False  # Qt draws no glyphs from SVG 2
    latex = re.sub(r"=\s*-", "={-}", latex)  # or the sign would be spaced as a subtraction
    return ziamath.Latex(latex, size=size, color=colour).svg().encode()


class FormulaLabel(QWidget):
    """A formula that is centred, and shrinks if it has too little room."""

    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self._jobs = jobs
        self._renderer = QSvgRenderer(self)
        self._latex = self._typeset = ""

    def show_formula(self, latex: str) -> None:
        """Show a formula that is written with p, n and a, in the user's notation."""
        self._latex = in_notation(latex)
        self.setAccessibleName(self._latex)
        if self.isVisible():  # loading the typesetter for a hidden one would delay the start
            self._typeset_latest()

    def showEvent(self, event: QShowEvent) -> None:
        self._typeset_latest()

    def _typeset_latest(self) -> None:
        if (latex := self._latex) != self._typeset:
            self._typeset, colours = latex, theme.current()
            size = colours.normal + 4
            self._jobs.start(
                lambda: typeset(latex, colours.text, size),
                self._load,
                queue=Queue.FORMULAS,
                owner=self,
            )

    def _load(self, svg: bytes) -> None:
        self._renderer.load(QByteArray(svg))
        self.updateGeometry()
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(60, max(2 * theme.current().normal, self._renderer.defaultSize().height()))

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def paintEvent(self, event: QPaintEvent) -> None:
        size = self._renderer.viewBoxF().size()
        if size.width() > self.width() or size.height() > self.height():
            size.scale(QSizeF(self.size()), Qt.AspectRatioMode.KeepAspectRatio)
        place = QRectF(0, 0, size.width(), size.height())
        place.moveCenter(QRectF(self.rect()).center())
        with QPainter(self) as painter:
            self._renderer.render(painter, place)
