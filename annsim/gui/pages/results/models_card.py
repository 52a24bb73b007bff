"""The card with the short table of models, and the button that adds more of them."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy

from annsim.analysis.summary import ModelLines
from annsim.gui.files.figures import FigureCommands
from annsim.gui.pages.results.card import Commands, ResultCard
from annsim.gui.pages.results.model_list import ModelList
from annsim.gui.widgets.basic import (
    ShortLabel,
    boxed,
    button,
    column,
    divider,
    label,
    new_menu,
    row,
    under,
)
from annsim.gui.widgets.text_width import text_width
from annsim.i18n import N_, _, ngettext

ADDITIONS = {  # by the kind of study
    "sweep": N_("A sweep of hidden sizes…"),
    "compare": N_("BP, GA-BP, PSO-BP and RBF…"),
}


class ModelsCard(ResultCard):
    """The models that were scored on the same folds, of which one can be picked."""

    study_wanted = Signal(str)  # the kind of study that would add models

    def __init__(self, figures: FigureCommands) -> None:
        self.list, self._figures = ModelList(), figures
        self.adder = button(_("Add…"), self._offer_additions)
        self.adder.setStyleSheet("padding: 4px 14px")
        self.tie = label(look="caption", wrap=True)
        self.tie.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._hint = ShortLabel(_("a sweep of sizes, GA-BP, PSO-BP, RBF"), "caption")
        last_row = row(8, self.adder, 4, self._hint, self.tie, 8)
        last_row.setStretchFactor(self.tie, 1)
        self.footer = boxed(column(divider(), last_row, spacing=8))
        parts = column(self.list, self.footer, spacing=3)
        parts.setStretchFactor(self.list, 1)
        super().__init__(_("Models"), "", boxed(parts), self._menu_commands)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def show_lines(self, table: ModelLines) -> None:
        self.list.show_lines(table)
        self.tie.setText(table.tie)
        self._make_room_for_tie()
        remark = ngettext(
            "all on the same {count} fold, with 90% intervals",
            "all on the same {count} folds, with 90% intervals",
            table.n_folds,
        )
        self.remark.setText(remark.format(count=table.n_folds) if table.n_folds else "")

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._make_room_for_tie()

    def _make_room_for_tie(self) -> None:
        """Hide the hint beside the button, unless the sentence fits on one line beside both."""
        needed = self.adder.sizeHint().width() + self._hint.sizeHint().width() + 60
        self._hint.setVisible(needed + text_width(self.tie, self.tie.text()) <= self.width())

    def height_for(self, n_lines: int) -> int:
        """The height at which so many lines are in sight."""
        below = 0 if self.footer.isHidden() else self.adder.sizeHint().height() + 18
        return self.top_row.sizeHint().height() + self.list.height_for(n_lines) + below + 24

    def _menu_commands(self) -> Commands:
        cells = self.list.table.cells() if self.list.table else []
        return {_("Copy table"): partial(self._figures.copy_rows, cells)}

    def _offer_additions(self) -> None:
        commands = {
            _(text): partial(self.study_wanted.emit, kind) for kind, text in ADDITIONS.items()
        }
        self.menu = new_menu(self, commands)
        self.menu.popup(under(self.adder))
