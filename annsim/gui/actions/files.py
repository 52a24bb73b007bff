"""Commands on files and data."""

from functools import partial
from typing import TYPE_CHECKING

from annsim.data.generators import GENERATORS
from annsim.gui.actions.base import DATA, FILE, Action, Group
from annsim.gui.document import Document
from annsim.i18n import N_
from annsim.project.faults import is_runnable

if TYPE_CHECKING:
    from annsim.gui.window import MainWindow


def _generate(name: str, window: "MainWindow") -> None:
    window.files.generate(GENERATORS[name])


def _can_predict(document: Document) -> bool:
    return is_runnable(document.project)


GROUPS = (
    Group(
        FILE,
        10,
        [
            Action("new", N_("New"), lambda w: w.files.new(), "Ctrl+N"),
            Action("open", N_("Open…"), lambda w: w.files.choose_and_open(), "Ctrl+O"),
            Action("start_page", N_("Start page"), lambda w: w.show_start_page()),
        ],
    ),
    Group(
        FILE,
        20,
        [
            Action("save", N_("Save"), lambda w: w.files.save(), "Ctrl+S"),
            Action("save_as", N_("Save as…"), lambda w: w.files.save_as(), "Ctrl+Shift+S"),
            Action(
                "save_model",
                N_("Save model only…"),
                lambda w: w.files.save_model(),
                "",
                _can_predict,
            ),
        ],
    ),
    Group(FILE, 90, [Action("quit", N_("Quit"), lambda w: w.close(), "Ctrl+Q")]),
    Group(
        DATA,
        10,
        [
            Action("open_data", N_("Open data…"), lambda w: w.files.choose_data(), "Ctrl+I"),
            Action(
                "paste_data",
                N_("Paste cells as data"),
                lambda w: w.files.paste_data(),
                "Ctrl+Shift+V",
            ),
            Action(
                "columns",
                N_("Columns and roles…"),
                lambda w: w.files.edit_columns(),
                "",
                lambda d: d.project.data,
            ),
        ],
    ),
    Group(
        DATA,
        20,
        [Action(name, kind.title, partial(_generate, name)) for name, kind in GENERATORS.items()],
        submenu=N_("Generate"),
    ),
    Group(
        DATA,
        30,
        [
            Action(
                "predict",
                N_("Predict a file…"),
                lambda w: w.files.choose_and_predict(),
                "Ctrl+P",
                _can_predict,
            ),
            Action(
                "predict_typed",
                N_("Predict typed or pasted rows…"),
                lambda w: w.files.predict_typed(),
                "Ctrl+Shift+P",
                _can_predict,
            ),
        ],
    ),
)
