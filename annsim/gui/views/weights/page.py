"""The base class of the Weights tab's pages, and the captions that they share."""

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar

import numpy as np
from PySide6.QtWidgets import QWidget

from annsim.data.cells import Cell
from annsim.gui.state.document import Document
from annsim.gui.widgets.basic import ShortLabel, column, row
from annsim.i18n import _
from annsim.network.model import Link, Network
from annsim.project.edits.weight_table import WeightTable
from annsim.project.project import Project


class WeightPage(QWidget):
    """One way of showing a link's weights.

    `compute`, `draw` and `rows` are those of a view, but also get the chosen link's table.
    """

    title: ClassVar[str]

    def __init__(self, document: Document, content: QWidget) -> None:
        super().__init__()
        self.document, self.caption = document, ShortLabel(look="caption")
        content.setAccessibleName(content.accessibleName() or _(self.title))
        self.footer = row(6, self.caption, None, spacing=0)
        layout = column(self.footer, spacing=1)
        layout.insertWidget(0, content, 1)
        self.setLayout(layout)

    def compute(self, project: Project, table: WeightTable) -> Any:
        """The picture for `draw`, which by default is the matrix of weights."""
        return np.where(table.exists, project.shown_model[0][table.places], 0.0)

    def draw(self, project: Project, table: WeightTable, picture: Any) -> None:
        raise NotImplementedError

    def rows(self, table: WeightTable, picture: Any) -> Iterable[Sequence[Cell]]:
        yield [table.title, *table.column_names]
        for name, numbers in zip(table.row_names, picture.tolist(), strict=True):
            yield [name, *numbers]


def letter_of(network: Network, link: Link) -> str:
    """The prefix "W: " or "V: " for a link of a recurrent network, and otherwise "".

    The letters are those of the textbooks' o(t + 1) = f(W x + V o).
    """
    return ("V: " if link.delay else "W: ") if network.is_recurrent else ""


def epoch_text(project: Project) -> str:
    """Which epoch's weights are on show."""
    epoch = project.shown_model[1]
    text = _("Epoch {epoch:,}") if epoch == project.epoch else _("Kept epoch {epoch:,}")
    return text.format(epoch=epoch)


def relative_sizes(values: np.ndarray) -> np.ndarray:
    """The values divided by the largest magnitude, so that they lie from −1 to 1."""
    return values / (np.abs(values).max() or 1)
