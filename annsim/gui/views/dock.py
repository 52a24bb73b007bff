"""A view in its place in the window, with the menu that every view has."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QAbstractScrollArea, QMenu, QWidget

from annsim.gui.files.figures import FigureCommands
from annsim.gui.views.base import View
from annsim.gui.views.view_figure import figure_of_view
from annsim.gui.widgets.basic import button, column, new_menu, row, tip, under
from annsim.i18n import _


class Dock(QWidget):
    """Holds a view, and the button of its menu for copying, saving and moving it."""

    def __init__(
        self,
        view: View,
        figures: FigureCommands,
        add_placing: Callable[[QMenu, str], None] | None = None,
    ) -> None:
        """`add_placing` gives the menu its entries for moving the view, if it can be moved."""
        super().__init__()
        self.view, self._figures, self._add_placing = view, figures, add_placing
        for content in view.findChildren(QAbstractScrollArea):  # its plots and tables
            content.setAccessibleName(content.accessibleName() or _(view.title))
        self.more = button("⋮", self._show_menu, "icon")
        purpose = _("Copy, save or move the view {title}").format(title=_(view.title))
        self.more.setAccessibleName(purpose)
        self.more.setToolTip(tip(purpose))
        layout = row(column(self.more, None), spacing=0)
        layout.insertWidget(0, view, 1)
        self.setLayout(layout)

    def _show_menu(self) -> None:
        figure = figure_of_view(self.view)
        self.menu = menu = new_menu(self)
        menu.addAction(_("Copy picture"), partial(self._figures.copy, figure))
        menu.addAction(_("Save picture…"), partial(self._figures.save, figure))
        if (picture := self.view.drawn) is not None:
            rows = partial(self.view.rows, picture)
            menu.addAction(
                _("Save data as CSV…"), partial(self._figures.save_rows, figure.name, rows)
            )
        if self._add_placing is not None:
            menu.addSeparator()
            self._add_placing(menu, self.view.name)
        menu.popup(under(self.more) + QPoint(self.more.width() - menu.sizeHint().width(), 0))
