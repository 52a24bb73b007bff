"""ROC curves: how many of a class's rows pass a threshold, against how many other rows do."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from annsim.analysis.scores.classes import Roc, roc_curve
from annsim.analysis.scores.formulas import ActualVsPredicted
from annsim.data.cells import Cell
from annsim.gui.plots.legend import Legend
from annsim.gui.plots.plot import Plot, some_rows
from annsim.gui.system import theme
from annsim.gui.widgets.basic import column, label, row
from annsim.i18n import _

MOST_CURVES = 10


def curves_of(part: ActualVsPredicted, classes: Sequence[str], of_two: int = 1) -> dict[str, Roc]:
    """The ROC curve of each class, or of the worst MOST_CURVES classes.

    Two classes give one curve, that of class number `of_two`, since the other would only mirror it.
    """
    curves = {
        name: roc_curve(part.actual == number, part.strengths[:, number])
        for number, name in enumerate(classes)
        if number == of_two or len(classes) > 2
    }
    drawable = [name for name, curve in curves.items() if curve.true_rate.size]
    worst = sorted(drawable, key=lambda name: curves[name].area)[:MOST_CURVES]
    return {name: curves[name] for name in drawable if name in worst}


def roc_rows(curves: Mapping[str, Roc]) -> Iterator[Sequence[Cell]]:
    """The curves' points as rows of a table, for saving."""
    yield [_("class"), _("false positive rate"), _("true positive rate")]
    for name, curve in curves.items():
        yield from ([name, *point] for point in np.column_stack(curve).tolist())


class RocPage(QWidget):
    """A plot of ROC curves, with the area under each in its legend."""

    def __init__(self) -> None:
        super().__init__()
        colours = theme.current()
        self.plot, self._legend = Plot(), Legend()
        self.plot.add_curve(colours.muted, 1, dashed=True).setData([0, 1], [0, 1])
        self._colours = colours.classes[:MOST_CURVES]
        self.lines = [self.plot.add_curve(colour) for colour in self._colours]
        self.plot.name_axes(_("false positive rate"), _("true positive rate"))
        self.plot.show_range((0, 1), (0, 1), padding=0.02)
        self._title = label("AUC", "caption")
        across = row(
            None, self.plot, column(None, self._title, self._legend, None, spacing=0), None
        )
        across.setStretchFactor(self.plot, 1000)
        self.setLayout(across)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._share_room()

    def _share_room(self) -> None:
        self._legend.setFixedWidth(
            self._legend.width_for(self.height() - self._title.sizeHint().height())
        )
        self.plot.keep_in_proportion(self.width() - self._legend.width() - 18, self.height())

    def show_curves(self, curves: Mapping[str, Roc]) -> None:
        for line in self.lines:
            line.setData([], [])
        for line, curve in zip(self.lines, curves.values(), strict=False):
            shown = np.append(some_rows(curve.true_rate.size), -1)
            line.setData(curve.false_rate[shown], curve.true_rate[shown])
        entry = _("{name}: {area:.3f}")
        entries = [entry.format(name=name, area=curve.area) for name, curve in curves.items()]
        self._legend.show_entries(zip(self._colours, entries, strict=False))
        self._share_room()
        self.plot.show_hint("" if curves else _("These rows are all of one class."))
