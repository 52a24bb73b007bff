"""The data: each column's role, the split and the scaling."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QPoint, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from annsim.data.coding import SCALING_TITLES
from annsim.data.dataset import SUBSET_TITLES, Dataset, Split, Subset
from annsim.data.table import Column
from annsim.gui import theme
from annsim.gui.document import Document
from annsim.gui.lag_dialog import choose_lags
from annsim.gui.panels.form import Entry, Form, entries_of
from annsim.gui.widgets import (
    ShortLabel,
    Slot,
    boxed,
    button,
    column,
    heading,
    label,
    restyle,
    row,
    tip,
)
from annsim.i18n import _
from annsim.project import edits
from annsim.project.project import Project

MOST_COLUMNS_LISTED = 12


def role_text(column: Column) -> str:
    if column.role == "ignored":
        return _("ignored")
    role = _("input") if column.role == "input" else _("target")
    classes = _("{role}, {count} classes").format(role=role, count=len(column.labels))
    return classes if column.is_text else role


def _lags_text(data: Dataset) -> str:
    if not data.is_sequence:
        return _("none…")
    return _("up to {lag:,}…").format(lag=data.table.longest_lag)


def role_menu(column: Column, on_choice: Callable[[Callable[[], Column]], object]) -> QMenu:
    """The roles that a column can take. `on_choice` gets a function that makes the new column."""
    menu = QMenu()
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    choices: dict[str, Callable[[], Column]] = {
        _("Input: a number"): lambda: column.as_number().but(role="input"),
        _("Input: a category"): lambda: column.as_category().but(role="input"),
        _("Target: a number"): lambda: column.as_target("regression"),
        _("Target: classes"): lambda: column.as_target("classification"),
        _("Ignore"): lambda: column.but(role="ignored"),
    }
    for text, change in choices.items():
        menu.addAction(text, partial(on_choice, change))
    return menu


def prepare_and_use(
    document: Document,
    label: str,
    prepare: Callable[[], Dataset],
    if_refused: Callable[[str], object] | None = None,
    edit: Callable[[Project, Dataset], Project] = edits.with_data,
) -> None:
    """Make a dataset off the window's thread, coded inputs and all, and then learn from it."""

    def job() -> Dataset:
        data = prepare()
        _coded = data.input_ranges  # cached, so the edit that asks for it is quick
        return data

    def use(data: Dataset) -> None:
        document.pause()
        document.edit(label, lambda project: edit(project, data))

    document.background.run(_("Preparing the data…"), job, use, if_refused)


class SplitBar(QWidget):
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
    def __init__(
        self,
        document: Document,
        open_data: Callable[[], None],
        edit_columns: Callable[[], None],
        fit: Callable[[], None],
    ) -> None:
        super().__init__()
        self._document, self._edit_columns = document, edit_columns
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
        document.set_up_changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        data = self._document.project.data
        self.fit.setVisible(
            data is not None and bool(data.coding.targets) and data.usable.any().item()
        )
        # It is the next thing to do for as long as there is no network that Train could train.
        restyle(self.fit, "primary" if self._document.faults else "")
        if data is not self._shown:
            self._shown, self.form = data, self.form if data else None
            self._slot.hold(self._describe(data) if data else QWidget())

    def _describe(self, data: Dataset) -> QWidget:
        table = data.table
        layout = column(ShortLabel(table.name or _("Table"), "strong"), spacing=3)
        layout.addWidget(label("\n".join(data.summary()), "caption", wrap=True))
        layout.addSpacing(3)
        # A long table lists its targets first, so that they are among the few shown.
        columns = list(table.columns)
        if len(columns) > MOST_COLUMNS_LISTED:
            columns = sorted(columns, key=lambda each: each.role != "target")[:6]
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
        entries = [*entries_of(Split, shares_only), Entry("scaling", _("Scaling"), str)]
        entries[-1] = replace(entries[-1], choices={k: _(v) for k, v in SCALING_TITLES.items()})
        was_open = self.form is not None and self.form.more.isChecked()
        self.form = Form([replace(e, marks={"advanced": True}) for e in entries], self._change)
        self.form.show_values(data.split.fields() | {"scaling": data.scaling})
        self.form.more.setChecked(was_open)
        title = _("Split in order") if data.is_sequence else _("Split")
        layout.addSpacing(5)
        layout.addLayout(row(label(title, "muted"), None, label(caption, "caption")))
        layout.addWidget(SplitBar(counts))
        layout.addWidget(self.form)
        return boxed(layout)

    def _choose_lags(self) -> None:
        choose_lags(self.window(), self._document)

    def _role_button(self, each: Column) -> QPushButton:
        def show_menu() -> None:
            self.menu = role_menu(each, self._change_column)
            self.menu.popup(made.mapToGlobal(QPoint(0, made.height())))

        made = button(f"{role_text(each)} ▾", show_menu, "link")
        made.setAccessibleName(f"{each.name}: {role_text(each)}")
        colours = theme.current()
        styles = {"ignored": f"color: {colours.muted}", "target": "font-weight: 700", "input": ""}
        made.setStyleSheet(f"font-size: {colours.small}px; {styles[each.role]}")
        return made

    def _change_column(self, change: Callable[[], Column]) -> None:
        if data := self._shown:
            prepare_and_use(
                self._document,
                _("Change a role"),
                lambda: data.with_table(data.table.with_columns([change()])),
            )

    def _change(self, name: str, value: Any, _gesture: object) -> None:
        if (data := self._shown) is None:
            return
        if name == "scaling":
            prepare = partial(Dataset.prepare, data.table, data.split, value)
            prepare_and_use(self._document, _("Change the scaling"), prepare)
        else:
            prepare_and_use(
                self._document,
                _("Split again"),
                lambda: data.with_split(data.split.but(**{name: value})),
            )
