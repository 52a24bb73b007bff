"""The dialog in which the parts of a mixture are ticked, for the search for the best inputs."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QWidget

from annsim.data.cells import typed_number
from annsim.data.coding import NumberCoding
from annsim.data.column import number_text
from annsim.gui.widgets.basic import column, label, row
from annsim.gui.widgets.dialogs import Dialog, fit_to_screen
from annsim.i18n import _


def sum_text(names: Sequence[str], total: float) -> str:
    """A sum as it is typed, such as "a+b+c=100"."""
    return "+".join(names) + "=" + number_text(total)


class MixtureDialog(Dialog):
    """A list of inputs to tick, and their total, which starts as their mean total in the data."""

    def __init__(
        self, parent: QWidget, inputs: Sequence[NumberCoding], then: Callable[[str], object]
    ) -> None:
        """`then` gets the sum as text, such as "a+b+c=100"."""
        super().__init__(parent, _("Mixture"), _("OK"))
        self._inputs, self._then = inputs, then
        self.parts, self.total = QListWidget(), QLineEdit()
        self.parts.setAccessibleName(_("Inputs"))
        self.parts.setSpacing(2)
        self.total.setAccessibleName(_("Total"))
        for each in inputs:
            QListWidgetItem(each.name, self.parts).setCheckState(Qt.CheckState.Unchecked)
        self.parts.itemChanged.connect(self._suggest_total)
        advice = label(_("Tick the inputs that must add up to a total."), "muted", wrap=True)
        parts = advice, self.parts, row(label(_("Total")), self.total), self.last_row
        self.setLayout(column(*parts, margin=18, spacing=10))
        fit_to_screen(self, 32, 28)

    def _ticked(self) -> list[NumberCoding]:
        states = (self.parts.item(place).checkState() for place in range(self.parts.count()))
        pairs = zip(self._inputs, states, strict=True)
        return [each for each, state in pairs if state == Qt.CheckState.Checked]

    def _suggest_total(self) -> None:
        if not self.total.isModified():
            usual = sum(each.mean for each in self._ticked())
            self.total.setText(number_text(float(f"{usual:.4g}")))

    def accept(self) -> None:
        ticked, total = self._ticked(), typed_number(self.total.text().strip())
        if len(ticked) < 2 or total is None:
            self.problem.setText(_("Tick at least two inputs, and give their total."))
        else:
            super().accept()
            self._then(sum_text([each.name for each in ticked], total))
