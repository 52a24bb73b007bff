"""Choosing two of a network's weights, from lists or by selecting them."""

from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal

from annsim.analysis.model.error_surface import Pair
from annsim.gui.views.base import View
from annsim.gui.widgets.controls import SmallChoice
from annsim.i18n import _
from annsim.network.layout import Layout
from annsim.network.model import Link
from annsim.project.edits.weight_table import weight_table
from annsim.project.project import Project

MOST_LISTED = 300  # of each link; any other weight is listed once it is selected


class WeightChoice(QObject):
    """The two weights that are the axes of the error surface, with a list for each.

    Call `follow` before reading `pair` or `names`. A hidden view can thus put that work off.
    """

    changed = Signal()

    def __init__(self, view: View) -> None:
        super().__init__(view)
        self._document = document = view.document
        self.lists = SmallChoice(_("Weight across")), SmallChoice(_("Weight up"))
        self.pair: Pair = (0, 1)
        self.names: dict[int, str] = {}
        self._listed_for: Project | None = None
        self._next_axis = 0  # selected weights take the two axes in turn
        for axis, choice in enumerate(self.lists):
            choice.activated.connect(partial(self._take_from_list, axis))
        document.selection_changed.connect(self._take_selection)

    def follow(self) -> None:
        """List the weights again if the network or the data has changed."""
        project, old = self._document.project, self._listed_for
        if old is not None and old.network is project.network and old.data is project.data:
            return
        self._listed_for, layout = project, Layout(project.network)
        kept = [self.names.get(place) for place in self.pair]
        self.names, usual = {}, []
        for link in project.network.links:
            table = weight_table(project, link)
            cells = np.argwhere(table.exists)
            is_listed = np.isin(table.places[table.exists], self.pair)
            is_listed[:MOST_LISTED] = True
            is_listed[table.exists[0].sum() - 1] = True  # the first bias
            first = _first_varying_source(project, link)
            for row, column in cells[is_listed]:
                self.names[int(table.places[row, column])] = table.name_of(row, column)
            # A neuron's first weight with its bias is the surface that textbooks draw.
            usual += [p for p in table.places[0, [first, -1]].tolist() if layout.trainable()[p]]
        if kept != [self.names.get(place) for place in self.pair] or None in kept:
            first, second, *_others = dict.fromkeys([*usual, *self.names, 0, 1])
            self.pair = first, second
        self._fill_lists()

    def _fill_lists(self) -> None:
        for choice, chosen in zip(self.lists, self.pair, strict=True):
            choice.clear()
            for place, name in self.names.items():
                choice.addItem(name, place)
            choice.setCurrentIndex(choice.findData(chosen))
            choice.setVisible(len(self.names) > 2)

    def _take_from_list(self, axis: int, index: int) -> None:
        self._take(axis, self.lists[axis].itemData(index))

    def _take_selection(self) -> None:
        project, part = self._document.project, self._document.selection.part
        if part is None:
            return
        self.follow()
        for link in project.network.links:
            table = weight_table(project, link)
            if (cell := table.cell_of(part)) and (
                place := int(table.places[cell])
            ) not in self.pair:
                self.names[place] = table.name_of(*cell)
                self._take(self._next_axis, place)

    def _take(self, axis: int, place: int) -> None:
        """Put a weight on an axis. Choosing the other axis's weight swaps the two."""
        other = self.pair[axis] if place == self.pair[1 - axis] else self.pair[1 - axis]
        self.pair, self._next_axis = ((other, place) if axis else (place, other)), 1 - axis
        self._fill_lists()
        self.changed.emit()


def _first_varying_source(project: Project, link: Link) -> int:
    """The index of an input that varies, to offer its weight by default.

    The error does not depend on the weight of a constant input, which is coded as 0.
    """
    ranges = project.data.input_ranges if project.data else None
    if ranges is None or [layer.name for layer in project.network.inputs] != [link.source]:
        return 0
    size = project.network.layer(link.source).size
    return int(np.ptp(ranges[: min(size, MOST_LISTED)], axis=1).argmax())
