"""The list beside the error curve: the present run, and the past ones to overlay or restore."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QEvent, QObject, QPoint, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QFontMetrics, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QTreeWidget, QWidget

from annsim.formatting import short_number
from annsim.gui.plots.error_plot import Curve, Line, log_curve
from annsim.gui.state.document import Document
from annsim.gui.system import theme
from annsim.gui.views.training.run_comparison import CompareDialog, restore
from annsim.gui.views.training.run_table import RunTable, run_colour
from annsim.gui.widgets.basic import ShortLabel, button, column, heading, new_menu, row
from annsim.i18n import _
from annsim.project.project import Project
from annsim.project.runs import past_runs
from annsim.project.values.run_state import PastRun

MOST_DRAWN_UNASKED = 8
FIGURE_AND_DOT = 7.8  # the rest of a row, in units of the type size


@dataclass(frozen=True)
class RunRow:
    past: PastRun
    name: str
    obstacle: str  # why it cannot be compared with the present run
    curve: Curve


@dataclass(frozen=True)
class Listing:
    project: Project | None = None
    own_name: str = ""
    entries: tuple[RunRow, ...] = ()  # newest first
    short_names: tuple[str, ...] = ()  # of the present run and the entries, for a narrow list


def _what_is_listed(project: Project) -> tuple[object, ...]:
    set_up = project.data, project.network, project.recipe, project.seed, project.stage_index
    return *set_up, project.past_runs, project.run and project.run.checkpoints


def listing_of(project: Project, last: Listing) -> Listing:
    """What the list shows. Training changes none of it, so the last one usually serves again."""
    if last.project and _what_is_listed(last.project) == _what_is_listed(project):
        return last
    newest_first = project.past_runs[::-1]
    own_name, *names = past_runs.names_of([project, *newest_first])
    entries = [
        RunRow(p, name, past_runs.why_not_comparable(project, p), log_curve(p.run, "training"))
        for p, name in zip(newest_first, names, strict=True)
    ]
    short_names = past_runs.names_of([project, *newest_first], short=True)
    return Listing(project, own_name, tuple(entries), tuple(short_names))


class RunList(QWidget):
    lines_changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self.listing = document, Listing()
        self.lines: list[Line] = []
        self.key: list[tuple[str, str]] = []  # the colour and short name of each line
        self._is_drawn: dict[int, bool] = {}  # by run number, where the user has chosen
        self._measure = ShortLabel(look="caption")
        self.table = RunTable(2)
        self.table.setProperty("look", "bare")
        self.table.setHeaderHidden(True)
        self.table.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.table.customContextMenuRequested.connect(self._show_menu)
        self.table.itemSelectionChanged.connect(self._follow_choices)
        self.table.itemDoubleClicked.connect(self._restore)
        self.table.installEventFilter(self)
        self._restorer = button(_("Restore"), self._restore, "link")
        self._deleter = button(_("Delete"), self._delete, "link")
        links = row(button(_("Compare…"), self._compare, "link"), self._restorer, spacing=12)
        links.addWidget(self._deleter)
        links.addStretch(1)
        top_row = row(heading(_("Runs")), None, self._measure)
        for layout in (top_row, links):
            layout.setContentsMargins(4, 0, 4, 0)
        self.setLayout(column(top_row, self.table, links, spacing=2))
        self.setMaximumWidth(24 * theme.current().normal)
        self.setMinimumWidth(16 * theme.current().normal)
        self.hide()

    def show_runs(self, listing: Listing, project: Project) -> None:
        if listing is not self.listing:
            picked = [entry.past.number for entry in self._picked()]
            self.listing = listing
            numbers = [None, *(entry.past.number for entry in listing.entries)]
            self._is_drawn = {n: drawn for n, drawn in self._is_drawn.items() if n in numbers}
            with QSignalBlocker(self.table):
                self.table.set_row_count(len(numbers))
                for item, number in zip(self.table.items_in_order, numbers, strict=True):
                    item.setSelected(number in picked)
            self.table.show_row(0, theme.current().accent, [listing.own_name, ""], _("This run"))
            self.table.items_in_order[0].setFont(0, theme.font(theme.current().normal, bold=True))
            measure = project.stage.rule.measure.title
            self._measure.setText(_("training {measure}").format(measure=measure))
            self._show_entries()
        self.table.items_in_order[0].setText(
            1, short_number(project.run.error if project.run else None)
        )

    def _show_entries(self) -> None:
        picked, self.lines, self.key = self.table.picked_rows(), [], []
        for place, entry in enumerate(self.listing.entries, 1):
            past = entry.past
            is_wanted = self._is_drawn.get(past.number, len(self.lines) < MOST_DRAWN_UNASKED)
            is_drawn = not entry.obstacle and (is_wanted or place in picked)
            colour = run_colour(past.number) if is_drawn else None
            if colour:
                self.lines.append(Line(entry.curve, colour, place in picked))
                self.key.append((colour, self.listing.short_names[place]))
            cells = [entry.name, entry.obstacle or short_number(past.run.error)]
            self.table.show_row(place, colour, cells, past_runs.description(past))
        self._fit_names()
        self._restorer.setEnabled(len(self._picked()) == 1)
        self._deleter.setEnabled(bool(self._picked()))

    def _fit_names(self) -> None:
        """Where a rule's title would be cut short, all of them give way to the rules' names."""
        listing, size = self.listing, theme.current().normal
        names = [listing.own_name, *(entry.name for entry in listing.entries)]
        widest = max(map(QFontMetrics(theme.font(size, bold=True)).horizontalAdvance, names))
        fits = widest <= self.width() - FIGURE_AND_DOT * size
        for item, name, short in zip(
            self.table.items_in_order, names, listing.short_names, strict=False
        ):
            item.setText(0, name if fits else short)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_names()

    def _follow_choices(self) -> None:
        self._show_entries()
        self.lines_changed.emit()

    def _picked(self) -> list[RunRow]:
        return [self.listing.entries[place - 1] for place in self.table.picked_rows() if place]

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        commands = {Qt.Key.Key_Delete: self._delete, Qt.Key.Key_Return: self._restore}
        if not isinstance(event, QKeyEvent) or Qt.Key(event.key()) not in commands:
            return False
        event.accept()  # which also keeps Delete from the window's own shortcut
        if event.type() == QEvent.Type.KeyPress:
            commands[Qt.Key(event.key())]()
        return True

    def _show_menu(self, at: QPoint) -> None:
        self.menu = menu = new_menu(self)
        picked = self._picked()
        menu.addAction(_("Restore"), self._restore).setEnabled(len(picked) == 1)
        for text, is_drawn in ((_("Show its curve"), True), (_("Hide its curve"), False)):
            action = menu.addAction(text, partial(self._draw_picked, is_drawn))
            action.setEnabled(any(not entry.obstacle for entry in picked))
        menu.addAction(_("Compare…"), self._compare)
        menu.addSeparator()
        menu.addAction(_("Delete"), self._delete).setEnabled(bool(picked))
        menu.addAction(_("Delete all past runs"), self._delete_all)
        menu.popup(self.table.viewport().mapToGlobal(at))

    def _draw_picked(self, is_drawn: bool) -> None:
        self._is_drawn |= {entry.past.number: is_drawn for entry in self._picked()}
        self.table.clearSelection()

    def _compare(self) -> None:
        CompareDialog(self.window(), self._document).open()

    def _restore(self) -> None:
        if len(picked := self._picked()) == 1:
            restore(self._document, picked[0].past)

    def _delete(self) -> None:
        numbers = [entry.past.number for entry in self._picked()]
        self._document.edit(_("Delete past runs"), partial(past_runs.delete, numbers=numbers))

    def _delete_all(self) -> None:
        self._document.edit(_("Delete past runs"), lambda project: project.but(past_runs=()))
