"""Shows how a table was read, marks the cells that cannot be used, and asks for each role."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np
from PySide6.QtWidgets import QWidget

from annsim.data.cells import Kind, cell_text, is_missing
from annsim.data.column import Column, Role
from annsim.data.parsing import read_column, unusable_rows, with_unit
from annsim.data.readers.read import ReadResult
from annsim.data.table import Table
from annsim.errors import InputError
from annsim.gui.dialogs.data.role_grid import RoleGrid
from annsim.gui.system import theme
from annsim.gui.widgets.basic import boxed, button, column, heading, label, row
from annsim.gui.widgets.dialogs import Dialog, fit_to_screen
from annsim.gui.widgets.notes_box import Notes
from annsim.gui.widgets.tables.model import CellStyle
from annsim.gui.widgets.tables.spreadsheet import CopyableTable
from annsim.i18n import _


def value_text(each: Column, row: int) -> str:
    """A cell's text, with numbers rounded to ten digits to hide binary rounding errors."""
    return each.text_at(row) if each.is_text or each.missing_at(row) else f"{each.values[row]:.10g}"


def cell_look(table: Table, usable: np.ndarray, row: int, place: int) -> CellStyle | None:
    """A data cell's style: targets and missing values are tinted, and unused cells are faint."""
    each, colours = table.columns[place], theme.current()
    if each.role == "ignored":
        return CellStyle(ink=colours.faint)
    if not usable[row]:
        tint = colours.negative if each.role == "target" and each.missing_at(row) else ""
        return CellStyle(tint, colours.faint, _("This row lacks a target, and is left out."))
    if each.missing_at(row):
        return CellStyle(colours.negative, reason=_("Missing, and filled from the training rows."))
    return CellStyle(colours.validation, strength=0.1) if each.role == "target" else None


class ImportDialog(Dialog):
    """A preview of a table, beside the choice of each column's kind and role."""

    def __init__(
        self, parent: QWidget, table: Table | None, then: Callable[[Table], object]
    ) -> None:
        super().__init__(parent, table.name if table else "", _("Use this data"))
        self.table = table
        self.suited: Callable[[Table], Table] = lambda guessed: guessed
        self._read: ReadResult | None = None  # with the cells as they were in the file, if known
        self._roles: dict[str, Role] = {}  # what the user has chosen, by column
        self._kinds: dict[str, Kind] = {}
        self.accepted.connect(lambda: self.table and then(self.table))
        self.roles = RoleGrid()
        self.roles.role_chosen.connect(self._choose_role)
        self.roles.kind_chosen.connect(self._choose_kind)
        self.roles.pointed.connect(self._show_column)
        self.preview = CopyableTable(_("The table as it was read"))
        self.summary, self.gaps, self.notes = label(look="strong"), label(look="muted"), Notes()
        self.next_marked = button(_("Show the next marked cell"), self._go_to_marked, "link")
        self.next_marked.setProperty("small", True)

        hint = label(_("Drag, or Shift+click, to mark many"), "caption")
        titles = heading(_("Roles")), heading(_("As it was read"))
        for title in titles:  # so that the two tables start level, with the link or without
            title.setFixedHeight(2 * theme.current().normal)
        self.role_part = boxed(column(row(titles[0], None, hint), self.roles, spacing=2))
        right = column(row(titles[1], None, self.next_marked), self.preview, spacing=2)
        right.addSpacing(6)
        right.addWidget(self.notes)  # here, they take no room from the roles
        middle = row(self.role_part, spacing=14)
        middle.addLayout(right, 1)
        self.parts = column(row(self.summary, 10, self.gaps, None), margin=18, spacing=10)
        self.parts.addLayout(middle, 1)
        self.parts.addLayout(self.last_row)
        self.setLayout(self.parts)
        fit_to_screen(self, 88, 49)
        self._show_table()
        self.preview.fit_columns()

    def show_read(self, read: ReadResult | None) -> None:
        """Show a new reading, keeping the user's choices for the columns that it still has."""
        self._read, self.table = read, None
        if read is not None:
            guessed = self.suited(read.table)
            self.table = guessed.with_columns(map(self._as_chosen, guessed.columns))
            self.setWindowTitle(read.table.name)
        self._show_table()
        self.preview.fit_columns()

    def _as_chosen(self, each: Column) -> Column:
        """A column with the kind and the role that the user has chosen for it."""
        role = self._roles.get(each.name, each.role)
        if each.name in self._kinds:
            with suppress(InputError):  # in this reading, that kind no longer suits the column
                return self._as_kind(each, self._kinds[each.name]).but(role=role)
        return each.with_role(role)  # which also decides whether numbers are class codes

    def forget_choices(self) -> None:
        """Forget the kinds and roles that the user has chosen."""
        self._roles, self._kinds = {}, {}

    def _as_kind(self, each: Column, kind: Kind) -> Column:
        if self._read is None:
            return each.as_number() if kind == "number" else each.as_category().but(kind=kind)
        cells = self._read.body.cells_of(each.name)
        numbers = read_column(each.name, cells, self._read.reading.decimal or ".", "number")
        numbers = with_unit(numbers, self._read.body.units.get(each.name, ""), cells)
        if kind == "number" and numbers.missing.all():
            message = _("Column {name} holds text, so it can only be read as classes.")
            raise InputError(message.format(name=each.name))
        if kind == "number":
            return numbers
        is_text = bool(unusable_rows(numbers, cells))
        return read_column(each.name, cells, None, kind) if is_text else numbers.as_category()

    def _choose_role(self, places: range, role: Role) -> None:
        if self.table is not None:
            changed = [each for place in places if (each := self.table.columns[place]).role != role]
            self._roles |= {each.name: role for each in changed}
            self.table = self.table.with_columns(map(self._as_chosen, changed))
            self._show_table()

    def _choose_kind(self, name: str, kind: Kind) -> None:
        each = next((c for c in self.table.columns if c.name == name), None) if self.table else None
        if self.table is None or each is None or not self.roles.isEnabled():
            return  # the table was read again while the menu was open
        try:
            self.table = self.table.with_columns([self._as_kind(each, kind).but(role=each.role)])
        except InputError as error:
            self.problem.setText(str(error))
            return
        self._kinds[each.name] = kind
        self._show_table()

    def _show_column(self, place: int) -> None:
        self.preview.scrollTo(self.preview.cells.index(max(self.preview.rowAt(0), 0), place))

    def _original_text(self, each: Column, row: int) -> str:
        """What the file has in a cell that counts as missing."""
        return cell_text(self._read.body.cells_of(each.name)[row]) if self._read else ""

    def _show_table(self) -> None:
        table = self.table
        self.problem.clear()
        self.accept_button.setEnabled(table is not None)
        self.roles.show_columns(table.columns if table else ())
        used = [each for each in table.columns if each.role != "ignored"] if table else []
        self.next_marked.setVisible(any(each.missing.any() for each in used))
        if table is None:
            self.preview.cells.show_cells([], [], lambda row, place: "")
            self.summary.setText(_("This cannot be read yet"))
            self.gaps.clear()
            self.notes.show_notes([])
            return
        usable, colours = table.usable, theme.current()

        def text(row: int, place: int) -> str:
            each = table.columns[place]
            return self._original_text(each, row) if each.missing_at(row) else value_text(each, row)

        def look(row: int, place: int) -> CellStyle | None:
            each = table.columns[place]
            if each.role != "ignored" and each.missing_at(row) and not is_missing(text(row, place)):
                reason = _("This is not a number, and counts as missing.")
                return CellStyle(colours.alarm, colours.alarm, reason)
            return cell_look(table, usable, row, place)

        self.preview.cells.look = look
        rows = self._read.body.row_numbers if self._read else range(1, table.n_rows + 1)
        self.preview.cells.show_cells([each.title[:30] for each in table.columns], rows, text)
        self.summary.setText(table.summary(int(usable.sum())))
        self.gaps.setText("   ·   ".join(table.gaps()))
        self.notes.show_notes(table.notes)

    def _go_to_marked(self) -> None:
        if self.table is None:
            return
        width, here = len(self.table.columns), self.preview.currentIndex()
        used = [(at, each) for at, each in enumerate(self.table.columns) if each.role != "ignored"]
        marked = np.sort(np.concatenate([np.flatnonzero(c.missing) * width + at for at, c in used]))
        following = np.searchsorted(marked, here.row() * width + here.column(), side="right")
        place = self.preview.cells.index(*divmod(int(marked[following % marked.size]), width))
        self.preview.setCurrentIndex(place)
        self.preview.scrollTo(place, self.preview.ScrollHint.PositionAtCenter)
