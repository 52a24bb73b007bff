"""Takes the Data page through all its states, for the tests that look at every text."""

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication

from annsim.data.column_edits import with_transform
from annsim.data.steps.apply import derivation, exclusion_where, with_step
from annsim.data.steps.kinds import Correction, ExcludedRows, MissingCode
from annsim.gui.pages.data.row_order import RowOrder
from tests.gui.pages.test_data_page import write_cubes


def with_every_step(table):
    table = with_step(with_transform(table, ["龄期"], "log"), derivation(table, "比", "水 / 水泥"))
    table = with_step(table, Correction(column="水", rows=(1,), cells=(None,)))
    table = with_step(table, MissingCode(column="水泥", code=table.column("水泥").values[9]))
    table = with_step(table, ExcludedRows(rows=(4,), reason="开裂", seen_test_rows=(4,)))
    return with_step(table, exclusion_where(table, "水 > 245"))


def parts_of_the_page(user, folder):
    """Yield the window with no data and with a table, and then each menu and dialog."""
    window = user.window
    user.show_data()
    yield window
    user.drop_file(write_cubes(folder / "试验.xlsx"))
    user.settle()
    page = window.data_page
    window.data.editor.change("", with_every_step)
    page.arrange(RowOrder("水", condition="水泥 > 310"))
    user.settle()
    page.show_scatter()
    page.grid.go_to(0, 1)
    yield window
    page.menus.offer_for_cells(QPoint())
    yield (menu := QApplication.activePopupWidget())
    menu.close()
    page.menus.ask_for_name(1)
    for step in range(6):
        dialog = user.dialog()
        user.settle()
        yield dialog
        dialog.reject()
        if step < 5:
            user.click(page.side.steps.add)
            menu = QApplication.activePopupWidget()
            yield menu
            user.pick(menu, menu.actions()[step].text())
    window.commands["new_table"].trigger()
    user.settle()
    yield window
