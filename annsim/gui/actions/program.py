"""Commands about the program itself."""

from typing import TYPE_CHECKING

from annsim import __version__
from annsim.gui import dialogs, theme
from annsim.gui.actions.base import HELP, VIEW, Action, Group
from annsim.i18n import N_, _

if TYPE_CHECKING:
    from annsim.gui.window import MainWindow


def _about(window: "MainWindow") -> None:
    about = _("annsim {version}\nA workbench for classical neural networks.\nMIT licence.")
    dialogs.tell(window, about.format(version=__version__))


def _theme_action(name: str) -> Action:
    offered = theme.THEMES[name]
    return Action(
        name,
        offered.title,
        lambda w: w.use_theme(name),
        checked=lambda _w: theme.current() is offered,
    )


GROUPS = (
    Group(VIEW, 90, [_theme_action(name) for name in theme.THEMES]),
    Group(HELP, 90, [Action("about", N_("About annsim"), _about)]),
)
