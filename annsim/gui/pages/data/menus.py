"""The menus of the Data page: of the selected columns, of the selected rows, and of new steps."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QMenu

from annsim.data import column_edits
from annsim.data.column import Column, Role, number_text
from annsim.data.steps.apply import corrected, with_rows_included, with_step, with_steps
from annsim.data.steps.kinds import Correction, ExcludedRows
from annsim.data.steps.transforms import TransformName
from annsim.data.table import Table
from annsim.errors import InputError
from annsim.gui.pages.data import step_dialogs as asking
from annsim.gui.pages.data.series_dialog import SeriesDialog
from annsim.gui.pages.data.series_plot import series_targets
from annsim.gui.widgets.basic import literal, new_menu
from annsim.gui.widgets.flow import shortened
from annsim.gui.widgets.text_width import digits_width
from annsim.i18n import N_, _, ngettext

if TYPE_CHECKING:
    from annsim.gui.pages.data.page import DataPage

ROLE_CHOICES: dict[Role, str] = {
    "input": N_("Input"),
    "target": N_("Target"),
    "ignored": N_("Ignored"),
    "group": N_("Group: its rows are held out together"),
    "split": N_("Test rows: it says which they are"),
}
TRANSFORM_CHOICES: dict[TransformName | None, str] = {
    None: N_("No transform"),
    "log": N_("Log"),
    "log1p": N_("Log of 1 + x"),
    "sqrt": N_("Square root"),
}
MOST_CLASSES_LISTED = 30
LONGEST_ITEM = 50  # digits


def _add(menu: QMenu, text: str, command: Callable[[], object], is_on: bool | None = None) -> None:
    action = menu.addAction(literal(shortened(text, digits_width(LONGEST_ITEM))), command)
    action.setCheckable(is_on is not None)
    action.setChecked(bool(is_on))


class TableMenus:
    """Builds each menu for the grid's present selection, and carries out its commands."""

    def __init__(self, page: "DataPage") -> None:
        self._page, self._grid, self._editor = page, page.grid, page.data.editor
        self._jobs = page.document.jobs

    @property
    def _table(self) -> Table:
        return self._grid.shown.table

    def _selected_names(self) -> list[str]:
        return [self._grid.names[place] for place in self._grid.selected_places()]

    def _open(self, dialog: asking.TableDialog) -> None:
        def apply() -> None:
            if change := dialog.change():
                self._editor.change(dialog.windowTitle(), change)

        dialog.accepted.connect(apply)
        dialog.open()

    # Columns

    def offer_for_columns(self, place: int, at: QPoint) -> None:
        menu = new_menu(self._page)
        self._fill_for_columns(menu, place)
        menu.popup(at)

    def _fill_for_columns(self, menu: QMenu, place: int) -> None:
        places = self._grid.selected_places()
        places = places if place in places else [place]
        columns = [self._table.columns[each] for each in places]
        names = [each.name for each in columns]
        if len(names) > 1:
            menu.addAction(_("{count:,} columns selected").format(count=len(names))).setEnabled(
                False
            )
        for role, text in ROLE_CHOICES.items():
            is_on = all(each.role == role for each in columns)
            _add(menu, _(text), partial(self._give_role, names, role), is_on)
        menu.addSeparator()
        are_text = {each.is_text for each in columns}
        _add(menu, _("Numbers"), partial(self._read_as_numbers, columns), are_text == {False})
        as_classes = partial(self._change_kind, names, Column.as_category)
        _add(menu, _("Classes"), as_classes, are_text == {True})
        menu.addSeparator()
        transforms = menu.addMenu(_("Transform"))
        transforms.setEnabled(are_text == {False})
        for function, text in TRANSFORM_CHOICES.items():
            change = partial(column_edits.with_transform, names=names, function=function)
            is_on = all(each.transform == function for each in columns)
            _add(transforms, _(text), partial(self._editor.change, _("Transform"), change), is_on)
        if any(c.holds_numbers and c.name not in self._table.derivations for c in columns):
            _add(menu, _("A value that means missing…"), partial(self.ask_for_missing_code, names))
        menu.addSeparator()
        self._add_ordering(menu, self._table.columns[place])
        _add(menu, _("Scatter plot"), partial(self._page.show_scatter, names))
        if series_targets(self._table):
            _add(menu, _("Plot over time"), self._page.show_series_plot)
        menu.addSeparator()
        _add(menu, _("Name and unit…"), partial(self.ask_for_name, place))
        if self._grid.shown.is_typed:
            _add(menu, _("Insert a column on the left"), partial(self.insert_column, place))
            _add(menu, _("Insert a column on the right"), partial(self.insert_column, place + 1))
        if self._grid.shown.is_typed or self._table.derivations.keys() >= set(names):
            text = ngettext("Delete the column", "Delete the columns", len(names))
            delete = partial(column_edits.without_columns, names=names)
            _add(menu, text, partial(self._editor.change, text, delete))

    def _change_kind(self, names: list[str], as_kind: Callable[[Column], Column]) -> None:
        change = partial(column_edits.with_changed_columns, names=names, change=as_kind)
        self._editor.change(_("Change a kind"), change)

    def _give_role(self, names: list[str], role: Role) -> None:
        def with_role(column: Column) -> Column:
            if column.transform:  # it is a quantity, however few values it takes
                return column.but(role=role)
            return column if column.role == role else column.with_role(role)

        change = partial(column_edits.with_changed_columns, names=names, change=with_role)
        self._editor.change(_("Change a role"), change, is_slow=role == "group")  # loads SciPy
        self._grid.clearSelection()  # or the next chip would change all of them again

    def _read_as_numbers(self, columns: list[Column]) -> None:
        """Take classes as numbers. Columns that hold words too are read from the file again."""
        names, data = [each.name for each in columns], self._page.data
        if (reading := data.reading_at_hand()) and not all(c.holds_numbers for c in columns):
            options = reading.options
            classes = tuple(name for name in options.categories if name not in names)
            data.read_again({"numbers": (*options.numbers, *names), "categories": classes})
        else:
            self._change_kind(names, Column.as_number)

    def _add_ordering(self, menu: QMenu, column: Column) -> None:
        order, name, arrange = self._grid.order, column.name, self._page.arrange
        for text, is_descending in (_("Sort ascending"), False), (_("Sort descending"), True):
            is_on = (order.sorted_by, order.is_descending) == (name, is_descending)
            wanted = replace(order, sorted_by="" if is_on else name, is_descending=is_descending)
            _add(menu, text, partial(arrange, wanted), is_on)
        filters = menu.addMenu(_("Filter"))
        begun = order.condition or asking.ConditionDialog.beginning_for(name)
        _add(filters, _("By a condition…"), partial(self._ask_for_filter, begun))
        if column.missing.any() or order.missing_in == name:
            wanted = replace(order, missing_in="" if order.missing_in == name else name)
            _add(filters, _("Missing cells"), partial(arrange, wanted), order.missing_in == name)
        filters.addSeparator()
        if np.unique(column.values[:10_000]).size <= MOST_CLASSES_LISTED:
            for text in column.as_category().labels[:MOST_CLASSES_LISTED]:
                toggle = partial(arrange, order.with_class_toggled(name, text))
                _add(filters, text, toggle, text in order.classes.get(name, ()))

    def _ask_for_filter(self, begun: str) -> None:
        dialog = asking.ConditionDialog(self._page, self._jobs, self._table, begun, excludes=False)
        dialog.accepted.connect(
            lambda: self._page.arrange(
                replace(self._grid.order, condition=dialog.formula.text().strip())
            )
        )
        dialog.open()

    def ask_for_name(self, place: int) -> None:
        table = self._table
        column = table.columns[place]
        # A file's names must stay, since new rows are matched to the model by them.
        can_rename = self._grid.shown.is_typed or not table.has_names
        can_rename |= column.name in table.derivations
        self._open(asking.NameDialog(self._page, self._jobs, table, column, can_rename))

    def insert_column(self, place: int) -> None:
        insert = partial(column_edits.with_column_inserted, place=place)
        self._editor.change(_("Add a column"), insert)

    # Rows and cells

    def offer_for_cells(self, at: QPoint) -> None:
        grid, table, edits = self._grid, self._table, self._page.cell_edits
        menu, rows, here = new_menu(self._page), grid.selected_rows(), grid.currentIndex()
        if (included := np.sort(rows[~table.excluded[rows]])).size:
            step = ExcludedRows(rows=tuple(included.tolist()))
            exclude = partial(self._editor.change, _("Exclude"), partial(with_step, step=step))
            _add(menu, step.sentence, exclude)
            _add(menu, _("Exclude with a reason…"), partial(self._ask_for_reason, step))
        if excluded := rows[table.excluded[rows]].tolist():
            text = ngettext("Include the row again", "Include the rows again", len(excluded))
            _add(menu, text, partial(self._editor.change, text, partial(_included, rows=excluded)))
        if grid.order.is_filtered:
            _add(menu, _("Exclude the filtered rows…"), self.exclude_filtered)
        menu.addSeparator()
        if rows.size == len(grid.selected_places()) == 1:
            self._add_for_one_cell(menu, int(rows[0]), grid.selected_places()[0])
        for text, command in (_("Copy"), edits.copy), (_("Paste"), edits.paste):
            _add(menu, text, command)
        if rows.size:
            _add(menu, _("Clear the cells"), edits.clear)
        if rows.size and not (table.is_read(rows.min()) and table.is_read(rows.max())):
            _add(menu, _("Delete rows"), edits.delete_rows)
        _add(menu, _("Add a row"), grid.add_row)
        if here.isValid():
            menu.addSeparator()
            self._fill_for_columns(menu.addMenu(_("Column")), here.column())
        menu.popup(at)

    def _add_for_one_cell(self, menu: QMenu, row: int, place: int) -> None:
        column = self._table.columns[place]
        corrections = (s for s in self._table.steps if isinstance(s, Correction))
        if any(step.column == column.name and row in step.rows for step in corrections):
            former = self._grid.shown.originals[column.name].text_at(row)
            text = _("Put back {cell}").format(cell=former) if former else _("Clear it again")
            restore = partial(_as_read, name=column.name, row=row)
            _add(menu, text, partial(self._editor.change, _("Edit cells"), restore))
        elif not (
            column.is_text or column.missing_at(row) or column.name in self._table.derivations
        ):
            code = float(column.values[row])
            text = _("Take {code} in {name} as missing").format(
                code=number_text(code), name=column.name
            )
            change = partial(asking.with_missing_code, names=[column.name], code=code)
            _add(menu, text, partial(self._editor.change, _("A value that means missing"), change))
        menu.addSeparator()

    def _ask_for_reason(self, step: ExcludedRows) -> None:
        self._open(asking.ReasonDialog(self._page, self._jobs, self._table, step))

    def exclude_filtered(self) -> None:
        order, rows = self._grid.order, self._grid.rows
        if order.condition and not (order.classes or order.missing_in):
            self.ask_for_condition(order.condition)
        elif rows.size:
            self._ask_for_reason(ExcludedRows(rows=tuple(np.sort(rows).tolist())))

    # Steps

    def offer_steps(self, at: QPoint) -> None:
        page, table, names = self._page, self._table, self._selected_names()
        first = next(iter(names), "")
        commands: dict[str, Callable[[], object]] = {
            _("Take a log or a square root…"): lambda: self._open(
                asking.TransformDialog(page, self._jobs, table, first)
            ),
            _("Derive a column…"): lambda: self._open(asking.DeriveDialog(page, self._jobs, table)),
            _("A value that means missing…"): partial(self.ask_for_missing_code, [first]),
            _("Exclude rows by a condition…"): partial(self.ask_for_condition, ""),
        }
        if series_targets(table):
            commands[_("Season, scale and horizon…")] = self.ask_for_series_steps
        menu = new_menu(page, commands)
        if 0 < (rows := self._grid.selected_rows()).size < table.n_rows:
            step = ExcludedRows(rows=tuple(np.sort(rows).tolist()))
            _add(menu, f"{step.sentence}…", partial(self._ask_for_reason, step))
        else:
            menu.addAction(_("Exclude the selected rows…")).setEnabled(False)
        menu.addSeparator()
        _add(menu, _("Add test rows from a file…"), page.data.choose_test_rows)
        menu.popup(at - QPoint(menu.sizeHint().width(), 0))

    def ask_for_series_steps(self) -> None:
        self._open(SeriesDialog(self._page, self._jobs, self._grid.shown.data))

    def ask_for_missing_code(self, names: list[str]) -> None:
        self._open(asking.MissingCodeDialog(self._page, self._jobs, self._table, names))

    def ask_for_condition(self, begun: str) -> None:
        self._open(
            asking.ConditionDialog(self._page, self._jobs, self._table, begun, excludes=True)
        )


def _included(table: Table, rows: list[int]) -> Table:
    """The table with some excluded rows in use again. Refused if a condition excludes them all."""
    changed = with_rows_included(table, rows)
    if changed.excluded[rows].all():
        message = _("Row {row} is excluded by a condition; remove that step to include it.")
        raise InputError(message.format(row=rows[0] + 1))
    return changed


def _as_read(table: Table, name: str, row: int) -> Table:
    """The table without the correction of one cell."""
    original = next(column for column in table.columns_as_read() if column.name == name)
    return with_steps(table, corrected(table.steps, original, {row: original.text_at(row)}))
