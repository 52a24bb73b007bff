"""A view as a figure that can be copied or saved."""

from collections.abc import Iterator
from contextlib import contextmanager

import shiboken6
from PySide6.QtCore import QEvent, QPoint, QSize
from PySide6.QtGui import QPainter, QRegion
from PySide6.QtWidgets import QAbstractButton, QAbstractSlider, QApplication, QComboBox, QWidget

from annsim.errors import InputError
from annsim.gui.plots.figure import LEAST_SIZE, Figure
from annsim.gui.plots.plot import Plot
from annsim.gui.views.base import View
from annsim.i18n import _


def figure_of_view(view: View) -> Figure:
    def paint(painter: QPainter, size: QSize) -> None:
        if not shiboken6.isValid(view):  # a project has arrived behind the menu or the dialog
            raise InputError(_("That view has closed, so it gives no picture."))
        with _in_export_mode(view, size):
            view.render(painter, QPoint(), QRegion(), QWidget.RenderFlag.DrawChildren)

    return Figure(_(view.title), view.size().expandedTo(LEAST_SIZE), paint)


@contextmanager
def _in_export_mode(view: View, size: QSize) -> Iterator[None]:
    """Resize the live view and hide its controls, and restore both before it is next painted."""
    kinds = (QAbstractButton, QComboBox, QAbstractSlider)
    # Not only those in sight, since a part that is hidden in a small view may appear at this size.
    controls = [each for kind in kinds for each in view.findChildren(kind) if not each.isHidden()]
    parts: list[View | Plot] = [view, *view.findChildren(Plot)]
    usual, focused = view.geometry(), QApplication.focusWidget()
    holder = view.parentWidget()
    holder_layout = holder.layout() if holder else None
    assert holder_layout is not None
    holder_layout.setEnabled(False)
    for part in parts:
        part.set_export_mode(True)
    for control in controls:
        control.hide()
    for _round in range(3):  # a plot's axes are laid out only after the plot itself
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        view.resize(size)
    try:
        yield
    finally:
        for control in controls:
            control.show()
        for part in parts:
            part.set_export_mode(False)
        holder_layout.setEnabled(True)
        view.setGeometry(usual)
        if focused is not None:
            focused.setFocus()
