"""The data panel, which shows each column's role, the split and the scaling."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QPushButton, QWidget

from annsim.data.coding import AUTOMATIC_SCALINGS, SCALING_TITLES
from annsim.data.column import Column
from annsim.data.dataset import Dataset
from annsim.data.split import SUBSET_TITLES, Split, Subset
from annsim.gui.state.data_changes import change_data
from annsim.gui.state.document import Document
from annsim.gui.system import theme
from annsim.gui.widgets.basic import (
    ShortLabel,
    Slot,
    boxed,
    button,
    column,
    heading,
    label,
    new_menu,
    restyle,
    row,
    tip,
    under,
)
from annsim.gui.widgets.form import Form, FormField, form_fields_of
from annsim.i18n import N_, _

COLUMNS_IN_SIGHT = 6  # without scrolling, on a small screen
MOST_COLUMNS_LISTED = 12


def role_text(column: Column) -> str:
    """A column's role in words, with the number of classes if the column holds text."""
    if column.role == "ignored":
        return _("ignored")
    role = _("input") if column.role == "input" else _("target")
    classes = _("{role}, {count} classes").format(role=role, count=len(column.labels))
    return classes if column.is_text else role


def _lags_text(data: Dataset) -> str:
    if not data.is_sequence:
        return _("none…")
    return _("up to {lag:,}…").format(lag=data.table.longest_lag)


ROLE_CHOICES: dict[str, Callable[[Column], Column]] = {
    N_("Input: a number"): lambda column: column.as_number().but(role="input"),
    N_("Input: a category"): lambda column: column.as_category().but(role="input"),
    N_("Target: a number"): lambda column: column.as_target("regression"),
    N_("Target: classes"): lambda column: column.as_target("classification"),
    N_("Ignore"): lambda column: column.but(role="ignored"),
}


def _choice_of(column: Column) -> str:
    """The key in `ROLE_CHOICES` that describes a column."""
    if column.role == "input":
        return "Input: a category" if column.is_text else "Input: a number"
    if column.role == "target":
        return "Target: classes" if column.is_text else "Target: a number"
    return "Ignore"


class SplitBar(QWidget):
    """A bar that shows the shares of training, validation and test rows."""

    def __init__(self, counts: list[int]) -> None:
        super().__init__()
        self._counts = counts
        self.setFixedHeight(9)
        pairs = zip(SUBSET_TITLES.values(), counts, strict=True)
        self.setToolTip(tip("\n".join(f"{_(title)}: {count:,}" for title, count in pairs)))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            left = 0.0
            for count, colour in zip(self._counts, theme.current().subsets, strict=True):
                if count:
                    width = (self.width() + 2) * count / sum(self._counts)
                    painter.setBrush(QColor(colour))
                    painter.drawRoundedRect(QRectF(left, 0, max(width - 2, 1), 9), 3, 3)
                    left += width


class DataPanel(QWidget):
    """A summary of the project's table, with controls for its roles, lags, split and scaling."""

    def __init__(
        self,
        document: Document,
        open_data: Callable[[], None],
        edit_columns: Callable[[], None],
        fit: Callable[[], None],
        choose_lags: Callable[[], object],
    ) -> None:
        super().__init__()
        self._document, self._edit_columns = document, edit_columns
        self._choose_lags = choose_lags
        self._shown: Dataset | None = None
        self._slot = Slot()
        self.form: Form | None = None
        self.role_buttons: dict[str, QPushButton] = {}
        drop = button(
            _("Drop a CSV, Excel or .mat file,\npaste cells, or click to choose"), open_data, "drop"
        )
        self.fit = button(_("Fit my data"), fit)
        self.fit.setToolTip(tip(_("Choose a model for this table and train it, in one go.")))
        self.setLayout(column(heading(_("Data")), self.fit, self._slot, drop))
        document.setup_changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        data = self._document.project.data
        self.fit.setVisible(
            data is not None and bool(data.coding.targets) and data.usable.any().item()
        )
        # Fitting is highlighted as the next step while the project cannot be trained.
        restyle(self.fit, "primary" if self._document.faults else "")
        if data is not self._shown:
            self._shown, self.form = data, self.form if data else None
            self._slot.hold(self._describe(data) if data else QWidget())

    def _describe(self, data: Dataset) -> QWidget:
        """Build the part of the panel that depends on the dataset."""
        table = data.table
        layout = column(ShortLabel(table.name or _("Table"), "strong"), spacing=3)
        layout.addWidget(label("\n".join(data.summary()), "caption", wrap=True))
        layout.addSpacing(3)
        columns = list(table.columns)
        if len(columns) > COLUMNS_IN_SIGHT:  # so the targets go first, where they are seen
            columns.sort(key=lambda each: each.role != "target")
        if len(columns) > MOST_COLUMNS_LISTED:
            del columns[COLUMNS_IN_SIGHT:]
        self.role_buttons = {each.name: self._role_button(each) for each in columns}
        for name, role in self.role_buttons.items():
            layout.addLayout(row(ShortLabel(name), None, role))
        if len(columns) < len(table.columns):
            text = _("All {count:,} columns…").format(count=len(table.columns))
            layout.addWidget(button(text, self._edit_columns, "link"))

        if table.n_rows > 1 and (table.targets or len(table.taps) == 1):
            self.lags = button(_lags_text(data), self._choose_lags, "link")
            self.lags.setStyleSheet(f"font-size: {theme.current().small}px")
            self.lags.setToolTip(
                tip(_("For rows that are time steps: the past values to learn from."))
            )
            layout.addLayout(row(label(_("Lags"), "muted"), None, self.lags))

        counts = [data.rows(subset).size for subset in Subset]
        shares = " / ".join(f"{count:,}" for count in counts)
        caption = shares if any(counts[1:]) else _("nothing held out")
        shares_only = ["validation", "test"] if data.is_sequence else None  # no seed picks the rows
        scalings = {
            name: _(title)
            for name, title in SCALING_TITLES.items()
            if name not in AUTOMATIC_SCALINGS or name == data.scaling
        }
        scaling = FormField(
            "scaling", _("Scaling"), str, choices=scalings, marks={"under_title": True}
        )
        entries = [*form_fields_of(Split, shares_only), scaling]
        was_open = self.form is not None and self.form.more.isChecked()
        self.form = Form([entry.folded() for entry in entries], self._change)
        self.form.show_values(data.split.fields() | {"scaling": data.scaling})
        self.form.more.setChecked(was_open)
        title = _("Split in order") if data.is_sequence else _("Split")
        layout.addSpacing(5)
        layout.addLayout(row(label(title, "muted"), None, label(caption, "caption")))
        layout.addWidget(SplitBar(counts))
        layout.addWidget(self.form)
        return boxed(layout)

    def _role_button(self, each: Column) -> QPushButton:
        def show_menu() -> None:
            choices = {
                _(text): partial(self._change_column, each.name, change)
                for text, change in ROLE_CHOICES.items()
            }
            self.menu = new_menu(self, choices)
            for action, text in zip(self.menu.actions(), ROLE_CHOICES, strict=True):
                action.setCheckable(True)
                action.setChecked(text == _choice_of(each))
            self.menu.popup(under(made))

        made = button(f"{role_text(each)} ▾", show_menu, "link")
        made.setAccessibleName(f"{each.name}: {role_text(each)}")
        colours = theme.current()
        styles = {"ignored": f"color: {colours.muted}", "target": "font-weight: 700", "input": ""}
        made.setStyleSheet(f"font-size: {colours.small}px; {styles[each.role]}")
        return made

    def _change_column(self, name: str, change: Callable[[Column], Column]) -> None:
        def changed(data: Dataset) -> Dataset:
            return data.with_table(data.table.with_columns(map(change, data.table.named([name]))))

        change_data(self._document, _("Change a role"), changed)

    def _change(self, name: str, value: Any, _gesture: object) -> None:
        def changed(data: Dataset) -> Dataset:
            if name == "scaling":
                return data.with_scaling(value)
            return data.with_split(data.split.but(**{name: value}))

        title = _("Change the scaling") if name == "scaling" else _("Split again")
        change_data(self._document, title, changed)
