"""How many rows of each class the network puts into each class."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from annsim.analysis.metrics import compare, confusion
from annsim.data.coding import ClassCoding
from annsim.data.dataset import SUBSET_TITLES, Subset
from annsim.gui import theme
from annsim.gui.document import Document
from annsim.gui.views.base import View, predicts
from annsim.gui.views.target_choice import TargetChoice
from annsim.gui.widgets import ShortLabel, column, row
from annsim.i18n import N_, _
from annsim.project.project import Project

MOST_CLASSES = 200


@dataclass(frozen=True)
class Counts:
    classes: tuple[str, ...]
    matrix: np.ndarray
    subset: Subset
    epoch: int


class MatrixPicture(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.counts: Counts | None = None
        self.setMinimumSize(150, 110)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.counts is None:
            return
        colours, classes, matrix = theme.current(), self.counts.classes, self.counts.matrix
        with QPainter(self) as painter:
            painter.setFont(theme.font(colours.small))
            metrics, line = painter.fontMetrics(), colours.small + 7
            names = min(max(map(metrics.horizontalAdvance, classes)) + 8, self.width() // 4)
            height = min((self.height() - 2 * line - 6) / len(classes), 70)
            width = min((self.width() - names - line - 14) / len(classes), max(90, height))
            left = (self.width() + names + line - width * len(classes)) / 2
            grid = QRectF(left, 4, width * len(classes), height * len(classes))
            # Blue for right and orange for wrong, by the share of the actual class.
            shares = matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1)
            signed = np.where(np.eye(len(classes), dtype=bool), 0.8 * shares, -np.sqrt(shares))
            painter.drawImage(grid, theme.signed_image(signed))

            def write(place: QRectF, text: str, align: Qt.AlignmentFlag) -> None:
                shown = metrics.elidedText(text, Qt.TextElideMode.ElideRight, int(place.width()))
                painter.drawText(place, align | Qt.AlignmentFlag.AlignVCenter, shown)

            centred = Qt.AlignmentFlag.AlignHCenter
            if height >= colours.small:
                painter.setPen(QColor(colours.text))
                for actual, predicted in np.argwhere(matrix):
                    cell = QRectF(left + predicted * width, 4 + actual * height, width, height)
                    write(cell, f"{matrix[actual, predicted]:,}", centred)
                painter.setPen(QColor(colours.muted))
                for i, name in enumerate(classes):
                    beside = QRectF(left - names, 4 + i * height, names - 6, height)
                    write(beside, name, Qt.AlignmentFlag.AlignRight)
                    write(QRectF(left + i * width, grid.bottom(), width, line), name, centred)
            painter.setPen(QColor(colours.muted))
            write(QRectF(left, grid.bottom() + line, grid.width(), line), _("predicted"), centred)
            painter.rotate(-90)
            write(
                QRectF(-grid.bottom(), left - names - line, grid.height(), line),
                _("actual"),
                centred,
            )


class Confusion(View):
    name = "confusion"
    title = N_("Confusion")
    order = 31
    shows_fit = True

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._caption, self.picture = ShortLabel(look="caption"), MatrixPicture()
        self._target = TargetChoice(self, ClassCoding)
        layout = column(row(6, self._caption, None, self._target), spacing=0)
        layout.addWidget(self.picture, 1)
        self.setLayout(layout)

    @classmethod
    def applies(cls, project: Project) -> bool:
        return predicts(project, ClassCoding) and project.network.n_outputs <= MOST_CLASSES

    def work_out(self, project: Project) -> Counts:
        weights, epoch = project.shown_model
        comparison = self._target.pick(compare(project, weights))
        assert isinstance(comparison.coding, ClassCoding)
        classes = comparison.coding.classes
        subset = Subset(comparison.subsets.max())  # the most honest rows that there are
        rows = comparison.subsets == subset
        matrix = confusion(comparison.actual[rows], comparison.predicted[rows], len(classes))
        return Counts(classes, matrix, subset, epoch)

    def draw(self, picture: Counts) -> None:
        self.picture.counts = picture
        self.picture.update()
        caption = _("The {subset} rows at epoch {epoch:,}")
        subset = _(SUBSET_TITLES[picture.subset.name])
        self._caption.setText(caption.format(subset=subset, epoch=picture.epoch))
