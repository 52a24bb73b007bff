"""How many rows of each class the network puts into each class."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from annsim.analysis.metrics import class_scores, compare, confusion
from annsim.data.cells import Cell
from annsim.data.coding import ClassCoding
from annsim.gui import theme
from annsim.gui.document import Document
from annsim.gui.views.base import View, predicts
from annsim.gui.views.matrix_frame import MatrixFrame
from annsim.gui.views.target_choice import SubsetChoice, TargetChoice
from annsim.gui.widgets import ShortLabel, column, row
from annsim.i18n import N_, _
from annsim.project.project import Project

MOST_CLASSES = 200
LARGEST_CELL = (64, 96)


@dataclass(frozen=True)
class Counts:
    classes: tuple[str, ...]
    matrix: np.ndarray
    accuracy: float | None
    rows_title: str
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
        titles = (_("actual"), _("predicted"))
        frame = MatrixFrame(self.size(), (classes, classes), titles, LARGEST_CELL)
        # Blue for right and orange for wrong, by the share of the actual class.
        shares = matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1)
        signed = 0.6 * np.where(np.eye(len(classes), dtype=bool), shares, -np.sqrt(shares))
        with QPainter(self) as painter:
            frame.paint_labels(painter)
            if frame.height < 0.8 * colours.small:
                painter.drawImage(frame.area, theme.signed_image(signed))
                return
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            gap = min(frame.height / 24, 1.5)
            for (actual, predicted), count in np.ndenumerate(matrix):
                cell = frame.cell(actual, predicted)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(theme.signed_colour(signed[actual, predicted]))
                painter.drawRoundedRect(cell.adjusted(gap, gap, -gap, -gap), 3 * gap, 3 * gap)
                if count or len(classes) <= 4:
                    painter.setPen(QColor(colours.text if count else colours.faint))
                    frame.write(painter, cell.adjusted(0, -4, 0, 4), f"{count:,}")


class Confusion(View):
    name = "confusion"
    title = N_("Confusion")
    order = 31
    shows_fit = True

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._caption, self.picture = ShortLabel(look="caption"), MatrixPicture()
        self._target = TargetChoice(self, ClassCoding)
        self.subset = SubsetChoice(self, prefers_held_out=True)
        layout = column(row(6, self._caption, None, self._target, self.subset), spacing=0)
        layout.addWidget(self.picture, 1)
        self.setLayout(layout)

    @classmethod
    def applies(cls, project: Project) -> bool:
        return predicts(project, ClassCoding) and project.network.n_outputs <= MOST_CLASSES

    def work_out(self, project: Project) -> Counts:
        weights, epoch = project.shown_model
        part, title = self.subset.pick(self._target.pick(compare(project, weights)))
        assert isinstance(part.coding, ClassCoding)
        matrix = confusion(part.actual, part.predicted, len(part.coding.classes))
        accuracy = class_scores(part.actual, part.predicted)["accuracy"]
        return Counts(part.coding.classes, matrix, accuracy, title, epoch)

    def draw(self, picture: Counts) -> None:
        self.picture.counts = picture
        self.picture.update()
        caption = _("{rows}: {accuracy:.1%} right, epoch {epoch:,}")
        self._caption.setText(
            caption.format(rows=picture.rows_title, accuracy=picture.accuracy, epoch=picture.epoch)
        )

    def rows(self, picture: Counts) -> Iterable[Sequence[Cell]]:
        yield [_("actual"), *(_("predicted {name}").format(name=name) for name in picture.classes)]
        for name, counts in zip(picture.classes, picture.matrix.tolist(), strict=True):
            yield [name, *counts]
