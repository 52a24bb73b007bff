"""The main window, which lays out the pages and the start page."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget

from annsim.gui.canvas.canvas import Canvas
from annsim.gui.dialogs.data.commands import DataCommands
from annsim.gui.files.benches import BenchCommands
from annsim.gui.files.figures import FigureCommands
from annsim.gui.files.projects import FileCommands
from annsim.gui.pages.base import Page
from annsim.gui.panels.advice import AdviceBanner
from annsim.gui.panels.data_panel import DataPanel
from annsim.gui.panels.inspector import Inspector
from annsim.gui.panels.left_side import LeftSide
from annsim.gui.panels.lesson_panel import LessonPanel
from annsim.gui.panels.palette import Palette
from annsim.gui.panels.rule_panel import RulePanel, SeedPanel, StopPanel
from annsim.gui.panels.side_panel import SidePanel
from annsim.gui.panels.status import StatusLine
from annsim.gui.panels.timeline import RewindBar
from annsim.gui.panels.toolbar import Toolbar
from annsim.gui.state.document import Document
from annsim.gui.state.fitting import FitJobs
from annsim.gui.state.rows_to_predict import RowsToPredict
from annsim.gui.state.studying import Studying
from annsim.gui.system import theme
from annsim.gui.system.language import set_window_language
from annsim.gui.system.preferences import preferences
from annsim.gui.widgets import dialogs
from annsim.gui.widgets.basic import Slot, boxed, column
from annsim.gui.widgets.scrolling import keep_room_for_scroll_bar
from annsim.gui.window.canvas_cover import CanvasCover
from annsim.gui.window.menus import Menus
from annsim.gui.window.page_stack import NetworkPage, PageStack, first_page
from annsim.gui.window.presenting import Presenting
from annsim.gui.window.problem_parts import ProblemParts, parts_for
from annsim.gui.window.start_page import StartPage
from annsim.gui.window.top_bar import TopBar
from annsim.gui.window.view_area import ViewArea
from annsim.gui.window.workspace import Workspace
from annsim.i18n import _
from annsim.notation import set_notation
from annsim.project.faults import find_faults
from annsim.project.lessons.experiments import with_lesson_start
from annsim.project.lessons.in_notation import with_columns_in_notation
from annsim.project.prediction.new_rows import PredictedRows
from annsim.project.values.study_specs import Race, Spec

if TYPE_CHECKING:
    from annsim.gui.pages.data.page import DataPage
    from annsim.gui.pages.results.page import ResultsPage

RIGHT_WIDTH = 23  # in units of the font size


class MainWindow(QMainWindow):
    """The window of one document, with its menus, its three pages and the start page."""

    def __init__(self) -> None:
        super().__init__()
        self.document: Document = Document()
        self.files: FileCommands = FileCommands(self, self.document, self._open_data)
        self.data: DataCommands = DataCommands(self, self.document, self.files)
        self.figures: FigureCommands = FigureCommands(self, self.document, self.files)
        self.benches: BenchCommands = BenchCommands(self, self.document, self.files)
        self.fitting: FitJobs = FitJobs(self.document)
        self.studying: Studying = Studying(self.document)
        self.rows_to_predict: RowsToPredict = RowsToPredict(self.document)
        self.start_page: StartPage | None = None
        self.presenting: Presenting = Presenting(self)
        self._may_close = self.is_closed = False
        self.page_name = "network"
        self.setAcceptDrops(True)
        theme.apply(theme.THEMES.get(str(preferences().value("theme")), theme.LIGHT))
        set_notation(str(preferences().value("notation", "pna")))
        self._build_menus()
        self._build_parts()
        self.document.jobs.refused.connect(partial(dialogs.tell, self))
        self.document.state_changed.connect(self.follow)
        self.document.selection_changed.connect(self.follow)
        self.document.setup_changed.connect(self._follow_setup)
        self.document.model_replaced.connect(self._show_first_page)
        self.document.page_requested.connect(self.show_page)
        self.document.row_requested.connect(self._show_row)
        self.document.experimenting.study_wanted.connect(self.open_study)
        self.document.experimenting.fit_wanted.connect(self.fit)
        self.follow()

    @property
    def data_page(self) -> "DataPage":
        """The Data page, once it has been shown."""
        return cast("DataPage", self.pages.built["data"])

    @property
    def results_page(self) -> "ResultsPage":
        """The Results page, once it has been shown."""
        return cast("ResultsPage", self.pages.built["results"])

    def show_results(self, part: str) -> None:
        """Turn to a tab of the Results page, or to a kind of study there."""
        self.show_page("results")
        self.pages.current.show_part(part)

    def open_study(self, spec: Spec) -> None:
        """Show a study of the open project, and run it at once."""
        if self.presenting.screen is not None:
            self.studying.start(spec)
        elif isinstance(spec, Race):
            self.race(spec)
        else:
            self.show_page("results")
            self.results_page.run_study(spec)

    def race(self, planned: Race | None = None) -> None:
        """Open a race of the rules that suit the project's problem."""
        self.problem_parts.offer_race(self, self.document, planned)

    def predict_file(self) -> None:
        def show(file_stem: str, predicted: PredictedRows) -> None:
            self.rows_to_predict.take_file(file_stem, predicted)
            self.show_results("predict")

        self.data.choose_and_predict(show)

    def fit(self) -> None:
        """Start the automatic fit on the Results page, or ask for a file if there is no data."""
        if self.document.project.data is None:
            self.data.choose_and_fit()
        elif self.presenting.screen is not None:
            self.fitting.fit(adds_lags=False)
        else:
            self.fitting.fit()
            self.show_results("summary")

    def show_page(self, name: str) -> None:
        """Turn to the page "data", "network" or "results"."""
        self.leave_start_page()
        is_new, self.page_name = name != self.page_name, name
        self.pages.turn_to(self.problem_parts.results_page if name == "results" else name)
        self.follow()
        if is_new:
            self._focus_page()

    def _focus_page(self) -> None:
        (self.canvas if self.page_name == "network" else self.pages.current).setFocus()

    def _show_first_page(self) -> None:
        """Turn to the page that suits a new project or model, unless Results has just made it."""
        is_fitted = self.fitting.is_delivering
        if self.presenting.screen is None:
            self.show_page("results" if is_fitted else first_page(self.document.project))

    def _follow_setup(self) -> None:
        if parts_for(self.document.project) is not self.problem_parts:
            self._show_parts_for_problem()
            self._show_first_page()
        elif self.start_page is not None:
            self._show_first_page()

    def _show_parts_for_problem(self) -> None:
        """Show the sections for a table and its network, or else those for a bench."""
        self.problem_parts: ProblemParts = parts_for(self.document.project)
        tools, settings = self.problem_parts.sections(self)
        self._tools.show_only(*tools)
        self._settings.show_only(*settings)
        race = _(self.problem_parts.race_title)
        self.commands["race"].setText(race)
        self.commands["race"].setIconText(race.rstrip("…"))

    def _show_row(self, row: int) -> None:
        self.show_page("data")
        self.pages.current.show_row(row)

    def use_theme(self, name: str) -> None:
        preferences().setValue("theme", name)
        theme.apply(theme.THEMES[name])
        self.build_again(self.page_name, self.start_page is not None)

    def use_notation(self, name: str) -> None:
        preferences().setValue("notation", name)
        set_notation(name)
        self.document.training.pause()
        self.document.show_derived(with_columns_in_notation(self.document.project))
        self.build_again(self.page_name, self.start_page is not None)

    def use_language(self, name: str) -> None:
        preferences().setValue("language", name)
        set_window_language(name)
        document, page, was_at_start = self.document, self.page_name, self.start_page is not None
        if document.project.lesson and not (document.is_modified or document.path):
            # This renames its layers in that language.
            document.open(with_lesson_start(document.project))
        document.faults = find_faults(document.project)
        document.preparing.follow()
        document.history.forget_labels()
        self._build_menus()
        self.build_again(page, was_at_start)

    def build_again(self, page: str, at_start: bool) -> None:
        """Build the window's parts afresh, as for another theme, and turn to a page."""
        self.start_page, self.page_name = None, "network"
        old_workspace, tab = self.workspace, self.view_area.current_tab
        self._build_parts()
        self.workspace.divide_as(old_workspace)
        self.view_area.show_tab(tab)
        self.show_page(page)
        if at_start:
            self.show_start_page()
        self._central.show()  # at once, as a page follows the project only while it is visible
        self.follow()

    def show_start_page(self) -> None:
        """Show the start page, until a project is opened or edited or the user goes back."""
        self.leave_start_page()
        self.document.training.pause()
        self.start_page = StartPage(
            self.document.jobs,
            self.files,
            self.data.choose_and_fit,
            self.commands["paste_data"].trigger,
            self.benches.new,
            None if self.document.is_blank else self.leave_start_page,
        )
        self._central.addWidget(self.start_page)
        self._central.setCurrentWidget(self.start_page)
        self.status.sentence.hide()
        self.follow()
        self.start_page.gallery.search.setFocus()

    def leave_start_page(self) -> None:
        if self.start_page is not None:
            self._central.removeWidget(self.start_page)
            self.start_page.deleteLater()
            self.start_page = None
            self.status.sentence.show()
            self.follow()
            self._focus_page()

    def _build_menus(self) -> None:
        self.menus: Menus = Menus(self)
        self.commands: dict[str, QAction] = self.menus.commands
        self.menuBar().setCornerWidget(None)  # type: ignore[arg-type]  # or Qt moves it to the new
        self.setMenuBar(self.menus)  # which deletes any earlier one, with its actions

    def _open_data(self, path: Path) -> None:
        self.bring_data(partial(self.data.open_data, path))

    def bring_data(self, bring: Callable[[], object]) -> None:
        """Call `bring`, which loads data, after starting a new project if this one cannot take it.

        Data never goes into a project that is hidden behind the start page, or that has a bench.
        """
        if (self.start_page is None and self.problem_parts.takes_data) or self.document.is_blank:
            bring()
        else:
            self.files.new(then=bring)

    def _build_parts(self) -> None:
        """Build the panels, the canvas and the views.

        They only show the document, so they can be built again at any time.
        """
        document = self.document
        self.canvas: Canvas = Canvas(document, self.commands)
        self.canvas_cover = CanvasCover(self.canvas, self.figures)
        self.layer_palette = Palette(document, self.canvas)
        self.data_panel = DataPanel(
            document,
            self.data.choose_data,
            self.commands["fit_data"].trigger,
            self.commands["lags"].trigger,
        )
        self.inspector = Inspector(document)
        self.rule_panel = RulePanel(document)
        self.stop_panel = StopPanel(document, self.rule_panel.stages)
        self.seed_panel = SeedPanel(document)
        self.view_area = ViewArea(document, self.figures)
        self.toolbar = Toolbar(document, self.commands)
        self.advice, self.status = AdviceBanner(document), StatusLine(document)
        self.timeline = RewindBar(document)

        lower = column(self.timeline, spacing=0)
        lower.insertWidget(0, self.view_area, 1)
        self.lesson_panel = LessonPanel(document, self.files.open_lesson)
        self.lesson_panel.command_wanted.connect(lambda name: self.commands[name].trigger())
        self.bench_slot, self.gains_slot = Slot(), Slot()  # filled when they are first needed
        tools = self._tools = SidePanel(self.layer_palette, self.data_panel, self.bench_slot)
        lesson = SidePanel(self.lesson_panel)
        keep_room_for_scroll_bar(lesson)
        left = self.left_side = LeftSide(document, lesson, tools)
        settings = self.inspector, self.rule_panel, self.gains_slot, self.stop_panel
        right = self._settings = SidePanel(*settings, self.seed_panel, least_width=RIGHT_WIDTH)
        right.follow_selection(document)
        self._show_parts_for_problem()
        self.workspace = Workspace(document, left, self.canvas, boxed(lower, "panel"), right)
        self.workspace.hide_canvas(self.view_area.enlarge.isChecked())
        self.view_area.enlarge.toggled.connect(self.workspace.hide_canvas)
        left.width_changed.connect(self.workspace.narrow_the_sides)
        self.top_bar = TopBar(self.commands, self.toolbar)
        network = NetworkPage(document, self.advice)
        makers = {
            "data": self._make_data_page,
            "results": self._make_results_page,
            "control": self._make_control_page,
        }
        self.pages = PageStack(document, self.top_bar, self.status, network, makers)
        self._central = QStackedWidget()
        self._central.addWidget(self.pages)
        self.setCentralWidget(self._central)
        network.hold(self.workspace)
        self.setStatusBar(self.status)
        self.canvas.setFocus()

    # These import late, since the pages would otherwise delay the program's start.

    def _make_data_page(self) -> Page:
        from annsim.gui.pages.data.page import DataPage

        return DataPage(self.document, self.data, self.commands)

    def _make_results_page(self) -> Page:
        from annsim.gui.pages.results.page import ResultsPage

        return ResultsPage(self)

    def _make_control_page(self) -> Page:
        from annsim.gui.pages.control import ControlResultsPage

        return ControlResultsPage(self.document, self.figures)

    def follow(self) -> None:
        """Update the commands' states and the window's title from the document."""
        document = self.document
        self.menus.follow()
        self.setWindowTitle(f"{document.name or _('Untitled')}[*] – annsim")
        is_run_new = document.training.is_running and not document.is_only_run
        self.setWindowModified(document.has_unsaved_work or is_run_new)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if paths:
            self.presenting.stop()
            self.files.open(paths[0])
            event.acceptProposedAction()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.document.stop_all()
        if self._may_close or not self.document.has_unsaved_work:
            self.document.close()
            self.is_closed = True
            return
        event.ignore()
        self.files.when_safe(self.close_without_asking)

    def close_without_asking(self) -> None:
        self._may_close = True
        self.close()
