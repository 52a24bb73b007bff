"""The classes that declare a command and its place in the menus."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from annsim.discovery import modules_of
from annsim.gui.state.document import Document
from annsim.i18n import N_
from annsim.project.faults import is_runnable
from annsim.project.suitability import is_on_bench

if TYPE_CHECKING:
    from annsim.gui.window.main_window import MainWindow

MENUS = FILE, EDIT, NETWORK, DATA, STUDY, LESSONS, VIEW, HELP = (
    N_("&File"),
    N_("&Edit"),
    N_("&Network"),
    N_("&Data"),
    N_("&Study"),
    N_("&Lessons"),
    N_("&View"),
    N_("&Help"),
)


@dataclass(frozen=True)
class Action:
    """A command: its name, its text, what it does, its keys, and when it is enabled."""

    name: str
    text: str
    run: Callable[["MainWindow"], object]
    shortcut: str = ""  # several are separated by "; "
    enabled: Callable[[Document], object] = lambda document: True
    checked: Callable[["MainWindow"], bool] | None = None  # for a command that is on or off
    is_local: bool = False  # its keys work only while the canvas has the focus
    network_key: str = ""  # one more key, which works only on the Network page
    keeps_focus: bool = False  # it leaves the focus in a field that is being typed in
    brings_data: bool = False  # it loads data, so on the start page it begins a new project


@dataclass(frozen=True)
class Group:
    """Commands that are listed together in a menu, between two separators."""

    menu: str
    order: int
    actions: Sequence[Action]
    submenu: str = ""  # the title of a menu within the menu, to hold them
    at_start: bool = False  # they can also be given from the start page
    shows_network: bool = False  # given from another page, they first turn to the Network page


def can_train(document: Document) -> bool:
    return not document.faults and document.rewind.target is None


def needs_data(document: Document) -> bool:
    """Whether the project is one of a table, with a network that is drawn on the canvas."""
    return not is_on_bench(document.project)


def has_model(document: Document) -> bool:
    return is_runnable(document.project)


def all_groups() -> list[Group]:
    """The groups of commands from every module of this package, in menu order."""
    modules = modules_of("annsim.gui.actions")
    groups: list[Group] = [group for module in modules for group in getattr(module, "GROUPS", ())]
    return sorted(groups, key=lambda group: group.order)
