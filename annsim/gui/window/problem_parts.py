"""The parts of the window that differ between a project of a table and one of a control bench."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from annsim.gui.dialogs.studies.controller_race import offer_controller_race
from annsim.gui.dialogs.studies.race import offer_race
from annsim.gui.panels.control.bench_panel import BenchPanel
from annsim.gui.panels.control.gains_panel import GainsPanel
from annsim.gui.state.document import Document
from annsim.i18n import N_
from annsim.project.project import Project
from annsim.project.suitability import is_on_bench
from annsim.project.values.study_specs import Race

if TYPE_CHECKING:
    from annsim.gui.window.main_window import MainWindow

Sections = tuple[list[QWidget], list[QWidget]]  # of the left panel, and of the right


@dataclass(frozen=True)
class ProblemParts:
    """What the window offers for one kind of problem."""

    sections: Callable[["MainWindow"], Sections]
    results_page: str  # its name among the window's pages
    offer_race: Callable[[QWidget, Document, Race | None], object]
    race_title: str
    takes_data: bool
    has_canvas: bool


def _table_sections(window: "MainWindow") -> Sections:
    settings = [window.inspector, window.rule_panel, window.stop_panel, window.seed_panel]
    return [window.layer_palette, window.data_panel], settings


def _bench_sections(window: "MainWindow") -> Sections:
    if window.bench_slot.content is None:  # they are built when they are first needed
        window.bench_slot.hold(BenchPanel(window.document, window.benches))
        window.gains_slot.hold(GainsPanel(window.document, window.commands))
    settings = [window.rule_panel, window.gains_slot, window.stop_panel, window.seed_panel]
    return [window.bench_slot], settings


FOR_TABLE = ProblemParts(
    sections=_table_sections,
    results_page="results",
    offer_race=offer_race,
    race_title=N_("Race rules…"),
    takes_data=True,
    has_canvas=True,
)
FOR_BENCH = ProblemParts(
    sections=_bench_sections,
    results_page="control",
    offer_race=offer_controller_race,
    race_title=N_("Race controllers…"),
    takes_data=False,
    has_canvas=False,
)


def parts_for(project: Project) -> ProblemParts:
    return FOR_BENCH if is_on_bench(project) else FOR_TABLE
