"""Every command of the window, declared once. Menus, buttons and shortcuts all come from here."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from annsim import __version__
from annsim.data.generators import GENERATORS
from annsim.gui import dialogs, theme
from annsim.gui.document import Document, Selection
from annsim.i18n import N_, _
from annsim.project import edits, wiring
from annsim.project.faults import is_runnable

if TYPE_CHECKING:
    from annsim.gui.window import MainWindow


@dataclass(frozen=True)
class Action:
    name: str
    text: str
    run: Callable[["MainWindow"], object]
    shortcut: str = ""  # several are separated by "; "
    enabled: Callable[[Document], object] = lambda document: True


def _train_or_pause(window: "MainWindow") -> None:
    if window.document.is_training:
        window.document.pause()
    else:
        window.document.train()


def _delete(window: "MainWindow") -> None:
    chosen = window.document.selection
    window.document.edit(
        _("Delete"), partial(wiring.remove, names=chosen.layers, ends=chosen.links)
    )


def _select_all(window: "MainWindow") -> None:
    layers = window.document.project.network.layers
    window.document.select(Selection(layers=tuple(layer.name for layer in layers)))


def _new_weights(window: "MainWindow") -> None:
    window.document.pause()
    window.document.edit(_("New start weights"), lambda old: edits.with_seed(old, old.seed + 1))


def _about(window: "MainWindow") -> None:
    about = _("annsim {version}\nA workbench for classical neural networks.\nMIT licence.")
    dialogs.tell(window, about.format(version=__version__))


def _generate(name: str, window: "MainWindow") -> None:
    window.files.generate(GENERATORS[name])


def _use_theme(name: str, window: "MainWindow") -> None:
    window.use_theme(name)


def _can_predict(document: Document) -> bool:
    return is_runnable(document.project)


# Each menu is a list of groups, which are drawn with a line between them.
MENUS: dict[str, list[list[Action]]] = {
    N_("&File"): [
        [
            Action("new", N_("New"), lambda w: w.files.new(), "Ctrl+N"),
            Action("open", N_("Open…"), lambda w: w.files.choose_and_open(), "Ctrl+O"),
        ],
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
        [Action("quit", N_("Quit"), lambda w: w.close(), "Ctrl+Q")],
    ],
    N_("&Edit"): [
        [
            Action(
                "undo",
                N_("Undo"),
                lambda w: w.document.undo(),
                "Ctrl+Z",
                lambda d: d.history.past or d.is_training,
            ),
            Action(
                "redo",
                N_("Redo"),
                lambda w: w.document.redo(),
                "Ctrl+Y; Ctrl+Shift+Z",
                lambda d: d.history.future,
            ),
        ],
        [
            Action("select_all", N_("Select all"), _select_all, "Ctrl+A"),
            Action("delete", N_("Delete"), _delete, "Del; Backspace", lambda d: d.selection),
        ],
    ],
    N_("&Network"): [
        [
            Action(
                "train", N_("Train or pause"), _train_or_pause, "Space; F5", lambda d: not d.faults
            ),
            Action("step", N_("Step"), lambda w: w.document.step(), "F10", lambda d: not d.faults),
            Action(
                "reset",
                N_("Reset"),
                lambda w: w.document.reset(),
                "Ctrl+R",
                lambda d: d.project.network.links,
            ),
            Action("new_weights", N_("New start weights"), _new_weights, "Ctrl+Shift+R"),
        ],
    ],
    N_("&Data"): [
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
        [Action(name, kind.title, partial(_generate, name)) for name, kind in GENERATORS.items()],
        [
            Action(
                "predict",
                N_("Predict a file…"),
                lambda w: w.files.choose_and_predict(),
                "Ctrl+P",
                _can_predict,
            )
        ],
    ],
    N_("&View"): [
        [
            Action("zoom_in", N_("Zoom in"), lambda w: w.canvas.zoom_by(1.25), "Ctrl++; Ctrl+="),
            Action("zoom_out", N_("Zoom out"), lambda w: w.canvas.zoom_by(0.8), "Ctrl+-"),
            Action("fit", N_("Fit the network"), lambda w: w.canvas.fit(), "Ctrl+0"),
        ],
        [
            Action(name, each.title, partial(_use_theme, name))
            for name, each in theme.THEMES.items()
        ],
    ],
    N_("&Help"): [[Action("about", N_("About annsim"), _about)]],
}
