"""The line above the grid that says how its rows are sorted and filtered."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame

from annsim.gui.pages.data.row_order import RowOrder
from annsim.gui.system import theme
from annsim.gui.widgets.basic import ShortLabel, button, row
from annsim.i18n import _


class OrderBar(QFrame):
    """Hidden while the grid shows every row in the table's own order."""

    def __init__(self, exclude: Callable[[], object], clear: Callable[[], object]) -> None:
        super().__init__()
        self.setObjectName("bar")
        self.setStyleSheet(f"#bar {{ background: {theme.current().well} }}")
        self.words = ShortLabel(look="muted")
        self.excluder = button(_("Exclude these rows…"), exclude, "link")
        self.clearer = button("", clear, "link")
        layout = row(self.excluder, self.clearer, spacing=16)
        layout.insertWidget(0, self.words, 1)
        layout.setContentsMargins(14, 3, 14, 4)
        self.setLayout(layout)
        self.hide()

    def show_order(self, order: RowOrder, n_shown: int, n_rows: int) -> None:
        parts = []
        if order.is_filtered:
            shown = _("{count:,} of {total:,} rows").format(count=n_shown, total=n_rows)
            parts.append(_("{name}: {value}").format(name=shown, value=order.filter_text()))
        if order.sorted_by:
            parts.append(_("Sorted by {name}").format(name=order.sorted_by))
        self.words.setText("   ·   ".join(parts))
        self.excluder.setVisible(order.is_filtered and 0 < n_shown < n_rows)
        self.clearer.setText(
            _("Show all rows") if order.is_filtered else _("Back to the table's order")
        )
        self.setVisible(bool(parts))
