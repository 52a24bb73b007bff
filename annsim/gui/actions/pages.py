"""Commands that turn to a page of the window."""

from annsim.gui.actions.base import VIEW, Action, Group, needs_data
from annsim.i18n import N_

PAGE_TITLES = {"data": N_("Data"), "network": N_("Network"), "results": N_("Results")}


def _turning_to(page: str, shortcut: str) -> Action:
    return Action(
        f"{page}_page",
        PAGE_TITLES[page],
        lambda window: window.show_page(page),
        shortcut,
        enabled=lambda document: page != "data" or needs_data(document),
        checked=lambda window: window.page_name == page,
    )


GROUPS = (
    Group(
        VIEW,
        1,
        [
            _turning_to("data", "Ctrl+1; Ctrl+T"),
            _turning_to("network", "Ctrl+2"),
            _turning_to("results", "Ctrl+3"),
        ],
    ),
)
