"""For two inputs: the samples, on a map of the class that the network gives each point."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from annsim.analysis.contours import contour
from annsim.analysis.families.perceptron_updates import (
    is_perceptron,
    latest_correction,
    next_correction,
)
from annsim.analysis.families.single_layer import boundaries, has_straight_axes
from annsim.analysis.model.response import InputGrid, class_leads, free_axes, input_grid
from annsim.data.coding import ClassCoding
from annsim.data.column import Column
from annsim.data.dataset import Dataset
from annsim.data.split import Subset
from annsim.gui.plots.items import NO_ROWS, class_marker, dot, image_of
from annsim.gui.plots.plot import right_margin
from annsim.gui.state.document import Document
from annsim.gui.state.view_updater import model_kernels, training_kernels
from annsim.gui.system import theme
from annsim.gui.views.base import predicts
from annsim.gui.views.plane import MARGIN, AnswerMap, Markers, PlanePicture, PlaneView
from annsim.gui.views.response.neuron_lines import NeuronLines
from annsim.gui.views.response.update_panel import (
    PHASE_TITLES,
    UpdatePanel,
    UpdatePhase,
    WorkedUpdate,
    worked_update,
)
from annsim.gui.widgets.basic import label, tip
from annsim.gui.widgets.controls import stack
from annsim.gui.widgets.walkthrough import Walkthrough
from annsim.i18n import N_, _
from annsim.project.faults import find_faults
from annsim.project.project import Project

FAINTEST, STRONGEST = 0.14, 0.52  # of a class's colour, from a tie to a sure answer
SHADES = 48
MOST_CLASSES = 100
NO_LINES = np.zeros((0, 2, 2))
MARGINS = (MARGIN, 0.4, 1.0, 2.5)  # the frame widens through these until it holds a layer's lines
WIDEST_IN_A_RUN = MARGINS[1]
INSET = 0.06  # of the data's range: how far inside the frame a line must come, to be seen well
MOST_REPLAYED_IN_A_RUN = 5000  # samples, beyond which an update is shown only once the run stops
PANEL_SHARES = 0.44, 0.55  # the least and most of the view's width, for the panel of an update
PANEL_ASPECT, PANEL_WIDTH = 1.4, 40  # the view must be this many heights and font sizes wide for it


@dataclass(frozen=True)
class RegionsPicture(PlanePicture):
    """The regions, with a perceptron's latest or next update and the regions on its other side."""

    is_line_far: bool  # a neuron has weights, but its line is outside the frame
    worked: WorkedUpdate | None = None
    other: PlanePicture | None = None  # None during a run
    former_line: np.ndarray = field(default_factory=lambda: NO_LINES)


def _class_target(data: Dataset) -> tuple[ClassCoding, Column]:
    pairs = zip(data.coding.targets, data.table.targets, strict=True)
    return next((coding, column) for coding, column in pairs if isinstance(coding, ClassCoding))


def class_map(heading: str, labels: Sequence[str], leads: np.ndarray, grid: InputGrid) -> AnswerMap:
    """The map of the winning class at each point, with a line between classes.

    A point has its class's colour, which is stronger the further that class leads.
    """
    across, up = grid.axes
    leads = leads.reshape(-1, up.size, across.size)
    is_pair = len(leads) == 2  # the one output says yes at its threshold, and has one boundary
    winners = (leads[1] >= 0).astype(np.intp) if is_pair else leads.argmax(axis=0)
    shades = (np.minimum(leads.max(axis=0), 1) * (SHADES - 1)).astype(np.intp)
    paper = theme.rgb(theme.current().surface)
    inks = np.array([theme.rgb(colour) for colour in theme.current().classes])
    tints = paper + (inks - paper)[:, None] * np.linspace(FAINTEST, STRONGEST, SHADES)[:, None]
    image = image_of(tints.reshape(-1, 3), winners % len(inks) * SHADES + shades)
    lines = [contour(across, up, lead, 0) for lead in (leads[1:] if is_pair else leads)]
    return AnswerMap(heading, winners, image, np.concatenate(lines), labels)


def _update_to_show(project: Project, is_running: bool) -> WorkedUpdate | None:
    """A perceptron's latest update, or else its next, which a homework does not give away."""
    n_presented = project.epoch * project.dataset.rows(Subset.training).size
    is_slow = is_running and n_presented > MOST_REPLAYED_IN_A_RUN
    if is_slow or not is_perceptron(project) or find_faults(project):
        return None
    if latest := latest_correction(project):
        return worked_update(project, latest, is_made=True)
    is_homework = project.lesson is not None and project.lesson.assignment is not None
    coming = None if is_running or is_homework else next_correction(project)
    return worked_update(project, coming, is_made=False) if coming else None


def _margin_for(project: Project, weights: np.ndarray) -> float | None:
    """The narrowest of `MARGINS` at which every line of a single layer is seen. None if none is."""
    data = project.dataset
    if not (NeuronLines.applies(project) and has_straight_axes(data)):
        return MARGIN

    def n_lines(margin: float) -> int:
        return len(boundaries(project, weights, *input_grid(data, 2, margin).axes))

    in_all = n_lines(1e9)  # a neuron whose weights are all 0 has no line
    return next((margin for margin in MARGINS if n_lines(margin - INSET) == in_all), None)


class DecisionRegions(PlaneView):
    """Draws a classifier's decision regions under the rows, which can be edited."""

    name = "regions"
    title = N_("Regions")
    order = 200
    help = N_(
        "The class that the network gives at every point of the plane. Drag a point to move it, "
        "even during a run. Pick a class and click to add or relabel one. Held-out rows have a "
        "dark outline, and the wheel zooms. A perceptron's wrong points have red rings, and its "
        "former line is dashed. In a wide view, the four numbered buttons go through its latest "
        "update, or the next."
    )

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        colours = theme.current()
        self._coding: ClassCoding | None = None
        self.brushes = QListWidget()  # it is also the legend
        self.brushes.setAccessibleName(_("Class of new points"))
        self.brushes.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.brushes.setMinimumHeight(30)
        self.brushes.setIconSize(QSize(16, 16) * theme.scaled(1))
        self.brushes.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.brushes.setStyleSheet(
            f"QListView {{ border: none; font-size: {colours.small}px }}"
            "QListView::item { padding: 1px; border: 1px solid transparent; border-radius: 6px }"
            f"QListView::item:hover {{ background: {colours.well} }}"
            f"QListView::item:selected {{ background: {colours.well}; color: {colours.text};"
            f" border-color: {colours.accent} }}"
        )
        self.brushes.currentRowChanged.connect(self._take_brush)
        self._hint = label(look="caption", wrap=True)
        self.side.addWidget(self.brushes, 1)
        self.side.addWidget(self._hint)
        self.former_line = self.plot.add_segments(colours.muted, 1.8, dashed=True)
        self.far_line_note = label(_("The line is far outside the frame."), "alarm", wrap=True)
        self.far_line_note.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.far_line_note.setContentsMargins(6 * colours.small, colours.small, right_margin(), 0)
        self.plot.layout().insertWidget(0, self.far_line_note)
        self.far_line_note.hide()
        self.corrected = self.plot.add_rings(30)
        self.walkthrough: Walkthrough = Walkthrough(self, [_(title) for title in PHASE_TITLES])
        self.walkthrough.changed.connect(self._draw_phase)
        self.panel = UpdatePanel(self.walkthrough)
        self.panel.hide()
        stack(self.parts, False)
        self.parts.addWidget(self.panel)
        self._is_presented = self._is_figure = False
        self._project: Project | None = None  # of the picture on show
        self._margin = MARGIN

    @classmethod
    def applies(cls, project: Project) -> bool:
        data = project.data
        if data is None or free_axes(data) != 2 or not predicts(project, ClassCoding):
            return False
        return 2 <= len(_class_target(data)[0].classes) <= MOST_CLASSES

    @classmethod
    def needs(cls, project: Project) -> Iterable[str]:
        return training_kernels(project) if is_perceptron(project) else model_kernels(project)

    def compute(self, project: Project) -> RegionsPicture:
        weights, is_running = project.shown_model[0], self.document.training.is_running
        worked = _update_to_show(project, is_running)
        shown = [weights]
        if worked is not None:
            update = worked.correction.update
            shown.append(update.before if worked.is_made else update.after)
        margins = [_margin_for(project, each) for each in shown]
        needed = max(filter(None, margins), default=MARGIN)
        # During a run the frame only widens, or it would shake, and only so far that the points
        # can still be told apart and dragged.
        self._margin = min(max(needed, self._margin), WIDEST_IN_A_RUN) if is_running else needed
        grid = self.grid_for(project, self._margin)
        plane = self.picture_of(project, weights, grid)
        picture = RegionsPicture(**vars(plane), is_line_far=margins[0] is None)
        if worked is None:
            return picture
        lines = boundaries(project, update.before, *grid.axes)
        own = [line.ends for line in lines if line.output == worked.correction.neuron]
        other = None if is_running else self.picture_of(project, shown[1], grid)
        return replace(picture, worked=worked, other=other, former_line=np.reshape(own, (-1, 2, 2)))

    def draw(self, picture: PlanePicture) -> None:
        """Draw the phase that the walkthrough is at. Any change of the project ends the walk."""
        assert isinstance(picture, RegionsPicture)
        project, worked = picture.project, picture.worked
        was, self._project = self._project, project
        if was is None or self._is_presented or is_perceptron(was) != is_perceptron(project):
            self.keep_in_proportion()
        self.walkthrough.set_moments(worked.moments if worked else [])
        if worked is not None and project is not was:
            self.walkthrough.go_to(worked.present_phase)
        else:
            self._draw_phase()

    def _draw_phase(self) -> None:
        picture: RegionsPicture | None = self.drawn
        if picture is None:
            return
        worked, phase = picture.worked, self.walkthrough.at
        is_after = phase == UpdatePhase.line
        is_other = worked is not None and is_after != worked.is_made
        super().draw(picture.other if is_other and picture.other else picture)
        self.former_line.place(picture.former_line if is_after else NO_LINES)
        rows = worked.correction.rows if worked and worked.correction.rows.size == 1 else NO_ROWS
        inputs = picture.project.dataset.table.inputs
        self.corrected.setData(*(column.values[rows] for column in inputs))
        self.far_line_note.setVisible(picture.is_line_far)
        self.panel.show_update(worked, phase)

    def prepare_for_presenting(self) -> None:
        self._is_presented = True
        self.panel.has_buttons = False
        self._hint.hide()

    def room(self) -> QSize:
        return self.size() - QSize(0 if self.panel.isHidden() else self.panel.width() + 4, 0)

    def keep_in_proportion(self) -> None:
        """Show a perceptron's update beside the plane, if the view is wide enough."""
        needed = max(PANEL_ASPECT * self.height(), PANEL_WIDTH * theme.current().small)
        project = self._project
        is_still = self._is_figure or (self._is_presented and not (project and project.run))
        stays_empty = is_still and not (self.drawn and self.drawn.worked)
        has_updates = project is not None and is_perceptron(project)
        self.panel.setVisible(has_updates and self.width() >= needed and not stays_empty)
        spare = self.width() - self.height() - self.side_width - 2 * theme.current().small
        least, most = (int(share * self.width()) for share in PANEL_SHARES)
        self.panel.take_width(min(max(spare, least), most), most)
        super().keep_in_proportion()

    @staticmethod
    def map_of(project: Project, weights: np.ndarray, grid: InputGrid) -> AnswerMap:
        coding, _column = _class_target(project.dataset)
        leads = class_leads(project, weights, grid.coded)
        return class_map(coding.name, coding.classes, leads, grid)

    @staticmethod
    def point_markers(data: Dataset) -> Markers:
        coding, column = _class_target(data)
        return [*map(class_marker, range(len(coding.classes)))], coding.class_numbers(column)

    def show_data(self, data: Dataset) -> None:
        super().show_data(data)
        coding = _class_target(data)[0]
        if coding is self._coding:
            return
        self._coding = coding
        with QSignalBlocker(self.brushes):
            self.brushes.clear()
            self.brushes.addItem(_("Move only"))
            for number, name in enumerate(coding.classes):
                colour, shape = class_marker(number)
                picture = dot(colour, theme.scaled(10), colour, shape)
                marker = QIcon(picture)
                marker.addPixmap(picture, QIcon.Mode.Selected)
                item = QListWidgetItem(marker, name, self.brushes)
                item.setToolTip(tip(_("Add points of class {name}").format(name=name)))
        self.brushes.setCurrentRow(0)

    def lay_side_flat(self, is_flat: bool) -> None:
        super().lay_side_flat(is_flat)
        flow = QListWidget.Flow
        self.brushes.setFlow(flow.LeftToRight if is_flat else flow.TopToBottom)
        self.brushes.setWrapping(is_flat)
        for words in (self.caption, self._hint):  # which leaves the strip to the classes
            words.setMaximumWidth(0 if is_flat else self.maximumWidth())

    def set_export_mode(self, is_figure: bool) -> None:
        self._hint.setHidden(is_figure or self._is_presented)
        self.brushes.setRowHidden(0, is_figure)
        self._is_figure = is_figure
        self.keep_in_proportion()

    def _take_brush(self, place: int) -> None:
        coding = self._coding
        if coding is None or place < 1:
            self.editor.brush = None
            self._hint.setText(_("Pick a class to add points."))
        else:
            self.editor.brush = {coding.name: coding.classes[place - 1]}
            self._hint.setText(_("Click to add or relabel."))
