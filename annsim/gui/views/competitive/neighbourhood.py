"""How one sample moves a self-organising map: on its lattice, and among the rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from PySide6.QtCore import QLineF
from PySide6.QtGui import QPainter

from annsim.analysis.families.neighbourhood import MapStep, coming_steps
from annsim.analysis.families.prototypes import InputProjection, input_projection
from annsim.data.cells import Cell
from annsim.gui.plots.items import FAR_OFF, PixelItem
from annsim.gui.plots.legend import Legend
from annsim.gui.plots.plot import Plot
from annsim.gui.state.document import Document
from annsim.gui.state.view_updater import training_kernels
from annsim.gui.system import theme
from annsim.gui.views.base import View, has_rows
from annsim.gui.views.competitive.map_tiles import MapImage, MapTiles, shaded
from annsim.gui.views.point_editor import drawn_rows
from annsim.gui.views.view_probe import ViewProbe
from annsim.gui.views.watch import Watch
from annsim.gui.widgets.basic import column, row
from annsim.gui.widgets.painted_arrow import draw_arrow
from annsim.gui.widgets.walkthrough import Moment, Walkthrough
from annsim.gui.widgets.walkthrough_bar import WalkthroughBar
from annsim.i18n import N_, _
from annsim.network.lattice import Lattice, lattice_of
from annsim.notation import symbol
from annsim.project.faults import find_faults
from annsim.project.project import Project
from annsim.rules.competitive.feature_map import OnlineMap

PHASES = (N_("Compete"), N_("Cooperate"), N_("Adapt"), N_("Other steps"))
COMPETE, COOPERATE, ADAPT, OTHER_STEPS = range(4)
FAINTEST_H = 0.01  # a unit with less is not drawn as a neighbour
MOST_ARROWS = 200


@dataclass(frozen=True)
class NeighbourhoodPicture:
    """A map's next step and any later ones, and the plane on which its rows are drawn."""

    lattice: Lattice
    chart: InputProjection
    points: np.ndarray
    steps: list[MapStep]
    is_gaussian: bool


class Pulls(PixelItem):
    """A plot item that draws an arrow for each prototype's move."""

    def __init__(self) -> None:
        super().__init__()
        self.ends = np.zeros((0, 2, 2))
        self.setZValue(50)

    def place(self, ends: np.ndarray) -> None:
        """`ends` has the shape (arrows, tail and tip, 2 coordinates)."""
        self.ends = ends
        self.update()

    def paint(self, painter: QPainter, *_style: Any) -> None:
        to_pixels = painter.transform()
        painter.resetTransform()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for ends in self.ends.reshape(-1, 4).tolist():
            if (shaft := to_pixels.map(QLineF(*ends))).length() < FAR_OFF:
                draw_arrow(painter, shaft, theme.current().validation, 1.4)


class NeighbourhoodView(View):
    """Goes through what the next sample does to a map, and how the neighbourhood then shrinks."""

    walkthrough: Walkthrough
    name = "neighbourhood"
    title = N_("Neighbourhood")
    order = 185
    is_wide = True
    help = N_(
        "What the next sample will do. On the left is the map's lattice, where the winner is "
        "framed and its neighbourhood h is shaded. On the right are the prototypes among the rows: "
        "an arrow is a prototype's move, the share lr · h of the way to the sample. Other "
        "steps looks ahead in the schedule, without changing your run."
    )

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        colours = theme.current()
        self._looks_ahead, self._probe = False, ViewProbe(self)
        self.walkthrough = Walkthrough(self, [_(title) for title in PHASES])
        self.tiles, self.plot, self.bar = (
            MapTiles(),
            Plot(grid=False),
            WalkthroughBar(self.walkthrough),
        )
        self._rows = self.plot.add_points(theme.mixed(colours.faint, colours.surface, 0.5), 3.5)
        self._mesh = self.plot.add_segments(colours.faint, 1)
        self.pulls = self.plot.add(Pulls())
        self.neighbours = self.plot.add_points(colours.accent, 5, colours.accent)
        self.winner = self.plot.add_points(colours.accent, 10, colours.text)
        self.sample = self.plot.add_points(colours.negative, 11, colours.text, "diamond")
        for height, points in enumerate((self.neighbours, self.winner, self.sample), 41):
            points.setZValue(height)
        legend = Legend()
        entries = [
            (colours.negative, _("next sample")),
            (colours.accent, _("neighbours")),
            (colours.validation, "Δw"),
        ]
        legend.show_entries(entries, ["diamond", "dot", "line"])
        beside = column(row(None, legend, 12), spacing=0)
        beside.addWidget(self.plot, 1)
        pair = row(spacing=8)
        pair.addWidget(self.tiles, 4)
        pair.addLayout(beside, 5)
        layout = column(self.bar, spacing=3)
        layout.insertLayout(0, pair, 1)
        self.setLayout(layout)
        self.walkthrough.changed.connect(self._show_moment)
        Watch(self, lambda: document.training.is_running)

    @classmethod
    def applies(cls, project: Project) -> bool:
        is_map = isinstance(project.stage.rule, OnlineMap)
        return is_map and has_rows(project) and not find_faults(project)

    @classmethod
    def needs(cls, project: Project) -> list[str]:
        return training_kernels(project)

    def compute(self, project: Project) -> NeighbourhoodPicture:
        data, lattice = project.dataset, lattice_of(project.network.order[1])
        assert lattice is not None
        rows = drawn_rows(data)
        chart = input_projection(data, rows)
        steps = coming_steps(project, with_later=not self.document.training.is_running)
        if self._looks_ahead and project.run is None:
            steps = [*steps[1:], *steps[:1]]
        return NeighbourhoodPicture(
            lattice,
            chart,
            chart.place(data.inputs[rows], np.full(rows.size, -1)),
            steps,
            is_gaussian=project.stage.settings()["neighbourhood"] == "gaussian",
        )

    def draw(self, picture: NeighbourhoodPicture) -> None:
        chart, (across, up) = picture.chart, picture.chart.ranges
        self._rows.place(*picture.points.T)
        self.plot.left.in_whole_numbers = chart.cloud is None
        self.plot.name_axes(*map(chart.data.table.title_of, chart.names))
        self.plot.show_range(
            across, (-0.5, picture.lattice.size + 1) if chart.cloud is None else up
        )
        self.plot.show_hint("" if picture.steps else _("The run cannot take another step."))
        if (moments := tuple(_moments(picture))) != self.walkthrough.moments:
            at = min(self.walkthrough.at, ADAPT) if self.walkthrough.moments else ADAPT
            self.walkthrough.set_moments(moments)
            is_at_start = self._looks_ahead and not (picture.steps and picture.steps[-1].n_before)
            self.walkthrough.go_to(len(moments) - 1 if is_at_start else at)
        self._show_moment()

    def _show_moment(self) -> None:
        picture, moment = self.drawn, self.walkthrough.moment
        if picture is None or moment is None:
            return
        step, units = (
            picture.steps[max(self.walkthrough.at - ADAPT, 0)],
            np.arange(picture.lattice.size),
        )
        before, after = (picture.chart.place(each, units) for each in (step.before, step.after))
        is_near = (step.h >= FAINTEST_H) & (moment.phase >= COOPERATE)
        strongest = np.argsort(-step.h)[: min(is_near.sum(), MOST_ARROWS) * (moment.phase >= ADAPT)]
        self._mesh.place(before[picture.lattice.neighbours])
        self.neighbours.place(*before[is_near].T)
        self.winner.place(*before[[step.winner]].T)
        sample = picture.chart.place(picture.chart.data.inputs[[step.row]], units[[step.winner]])
        self.sample.place(*sample.T)
        self.pulls.place(np.stack([before, after], axis=1)[strongest])
        self.tiles.show_images(picture.lattice, [_image(step, moment.phase, picture.is_gaussian)])
        self.tiles.light(step.winner)
        # The canvas has the present weights, so it shows the next sample, and never a later one.
        coming = min(picture.steps, key=lambda each: each.n_before)
        self._probe.show(picture.chart.data.inputs[coming.row], coming.row)

    def rows(self, picture: NeighbourhoodPicture) -> Iterator[Sequence[Cell]]:
        yield [_("neuron"), _("distance"), "h", "lr · h", "|Δw|"]
        for step in picture.steps[:1]:
            moved = np.linalg.norm(step.after - step.before, axis=1)
            numbers = np.column_stack([step.distances, step.h, step.rate * step.h, moved])
            yield from ([unit, *each] for unit, each in enumerate(numbers.tolist(), 1))

    def prepare_for_presenting(self) -> None:
        """A new map is a knot that all lies within the radius, so its first step is shown last."""
        self._looks_ahead = True
        self.bar.hide()
        self.updater.refresh()


def _image(step: MapStep, phase: int, is_gaussian: bool) -> MapImage:
    """The lattice, shaded by nearness to the sample while the units compete, and then by h."""
    colours = theme.current()
    if phase == COMPETE:
        fills, title = shaded(-step.distances, colours.negative), _("Nearness to the sample")
        return MapImage(title, title, step.distances.tolist(), fills)
    title = (
        _("σ = {radius:.3g}, lr = {rate:.2g}")
        if is_gaussian
        else _("Radius {radius:.3g}, lr = {rate:.2g}")
    )
    texts = [f"{h:.1f}".removesuffix(".0").removeprefix("0") for h in step.h.tolist()]
    fills = shaded(np.append(step.h, 0), colours.accent)[:-1]  # so that only 0 is blank
    return MapImage(
        "h", title.format(radius=step.radius, rate=step.rate), step.h.tolist(), fills, texts
    )


def _moments(picture: NeighbourhoodPicture) -> Iterator[Moment]:
    if not picture.steps:
        return
    step, *others = picture.steps
    fields = {
        "count": step.n_before + 1,
        "row": step.row + 1,
        "number": step.winner + 1,
        "distance": step.distances[step.winner],
        "radius": step.radius,
        "rate": step.rate,
        "rule": f"Δw = lr · h · ({symbol('p')} − w)",
    }
    sentences = [
        _(
            "Sample {count:,} is row {row:,}. "
            "Neuron {number} is nearest, at {distance:.3g}, and wins."
        ),
        _("On the lattice, h is 1 for the winner and falls off with σ = {radius:.3g} links.")
        if picture.is_gaussian
        else _("On the lattice, h is 1 for the winner, ½ within {radius:.3g} links, and 0 beyond."),
        _("Each prototype moves by {rule}, with lr = {rate:.2g}."),
    ]
    yield from (Moment(phase, each.format(**fields)) for phase, each in enumerate(sentences))
    for step in others:
        sentence = (
            _("After {count:,} samples the radius will be {radius:.3g}, and lr will be {rate:.2g}.")
            if step.n_before
            else _("At the start the radius is {radius:.3g} and lr is {rate:.2g}.")
        )
        yield Moment(
            OTHER_STEPS, sentence.format(count=step.n_before, radius=step.radius, rate=step.rate)
        )
