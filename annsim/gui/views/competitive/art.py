"""ART at work: the search for each input's category, under a slider for the vigilance."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QSignalBlocker

from annsim.analysis.families.art import CategorySearch, search_for, telling_search
from annsim.analysis.families.prototypes import next_row
from annsim.data.cells import Cell
from annsim.data.patterns import naming_column
from annsim.gui.jobs.jobs import Job, Queue
from annsim.gui.state.document import Document
from annsim.gui.state.view_updater import training_kernels
from annsim.gui.views.base import View, has_rows
from annsim.gui.views.competitive.art_moments import PHASES, InputSearch, SearchMoment, moments_of
from annsim.gui.views.competitive.art_search import SearchBoard
from annsim.gui.views.view_probe import ViewProbe
from annsim.gui.widgets.basic import Slider, boxed, column, label, row
from annsim.gui.widgets.row_picker import RowPicker, nearest_row
from annsim.gui.widgets.walkthrough import Walkthrough
from annsim.gui.widgets.walkthrough_bar import WalkthroughBar
from annsim.i18n import N_, _
from annsim.job_control import JobControl
from annsim.network.competition import category_layer, is_complement_coded
from annsim.project.edits import setup
from annsim.project.faults import find_faults
from annsim.project.project import Project
from annsim.project.runs.trainer import Trainer

STEPS = 100  # of the slider, from 0 to 1
SLICE_SECONDS = 0.02


@dataclass(frozen=True)
class ResonancePicture:
    """The search for one row's category."""

    project: Project
    row: int
    presented: InputSearch
    ahead: InputSearch | None  # a search to come, which a class is shown first


class ResonanceView(View):
    """Goes through ART's search for one row, and trains again when the vigilance is moved."""

    walkthrough: Walkthrough
    name = "resonance"
    title = N_("Resonance")
    help = N_(
        "The categories are above, each with its template and its choice value, and the input is "
        "below. The highest value wins, and sends down its template as an expectation. If the "
        "match is short of the vigilance, that category is reset and the next is tried. Back and "
        "Next go through the search. During a run the input is the one that will be learned next. "
        "Slide the vigilance to sort all the rows afresh."
    )
    order = 80
    in_report = True

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._row = 0  # the one last picked, which is shown unless another is about to be learned
        self._picked_in: Project | None = None
        self._looks_ahead = False
        self._drag: object = None
        self._probe = ViewProbe(self)
        self._training_job = Job()
        self.vigilance, self._value = Slider(_("Vigilance"), STEPS), label(look="strong")
        self.vigilance.setMinimum(1)
        self.vigilance.setMinimumWidth(50)
        self.vigilance.setMaximumWidth(260)
        self._value.setMinimumWidth(self.fontMetrics().horizontalAdvance("0.000"))
        self.walkthrough = Walkthrough(self, [_(title) for title in PHASES])
        self.picker, self.board = RowPicker(), SearchBoard()
        self.bar = WalkthroughBar(self.walkthrough)
        title = label(_("Vigilance"), "muted")
        top = row(4, title, self.vigilance, self._value, None, self.picker)
        top.setStretchFactor(self.vigilance, 100)
        self._top = boxed(top)
        layout = column(self._top, self.bar, spacing=3)
        layout.insertWidget(1, self.board, 1)
        self.setLayout(layout)
        self.walkthrough.changed.connect(self._show_moment)
        self.picker.picked.connect(self._pick)
        self.vigilance.sliderPressed.connect(lambda: setattr(self, "_drag", object()))
        self.vigilance.valueChanged.connect(self._train_again)
        self.vigilance.sliderReleased.connect(self._train_again)

    @classmethod
    def applies(cls, project: Project) -> bool:
        has_vigilance = "rho" in project.stage.settings()
        return has_vigilance and category_layer(project.network) is not None and has_rows(project)

    def compute(self, project: Project) -> ResonancePicture:
        data, network, coming = project.dataset, project.network, next_row(project)
        if coming is None or self._picked_in is project:
            shown = nearest_row(np.flatnonzero(~data.table.excluded), self._row)
        else:
            shown = coming
        search = search_for(network, project.weights, data.inputs[shown])
        is_new = self._looks_ahead and not (search.tried or project.run or find_faults(project))
        telling = telling_search(project) if is_new else None
        ahead = _input_search(project, *telling) if telling else None
        return ResonancePicture(project, shown, _input_search(project, shown, search), ahead)

    def draw(self, picture: ResonancePicture) -> None:
        data = picture.project.dataset
        moments = moments_of(picture.presented)
        if picture.ahead:
            caption = _("Training begins with no categories, so its first input starts one.")
            moments = [*moments_of(picture.ahead), replace(moments[-1], caption=caption)]
        if tuple(moments) != self.walkthrough.moments:
            self.walkthrough.set_moments(moments)
            self.walkthrough.go_to(len(moments) - 1)
        self._show_moment()
        self.picker.show_row(picture.row, np.flatnonzero(~data.table.excluded))
        self._probe.show(data.inputs[picture.row], picture.row)
        rho = picture.project.stage.settings()["rho"]
        self._value.setText(f"{rho:.3g}")
        if not self.vigilance.isSliderDown():
            with QSignalBlocker(self.vigilance):
                self.vigilance.setValue(round(rho * STEPS))

    def rows(self, picture: ResonancePicture) -> Iterable[Sequence[Cell]]:
        search = picture.presented.search
        weights = [f"w{number}" for number in range(1, search.features.size + 1)]
        yield [_("category"), _("try"), _("match"), *weights]
        for index, unit in enumerate(search.units.tolist()):
            turn = search.tried.index(index) + 1 if index in search.tried else ""
            yield [unit + 1, turn, float(search.matches[index]), *search.templates[index].tolist()]

    def prepare_for_presenting(self) -> None:
        """Before a run there is no category to search, so a search to come is shown first."""
        self._looks_ahead = True
        self._top.hide()
        self.bar.hide()
        self.updater.refresh()

    def _show_moment(self) -> None:
        if self.drawn is not None and isinstance(moment := self.walkthrough.moment, SearchMoment):
            ahead = self.drawn.ahead if moment != self.walkthrough.moments[-1] else None
            self.board.show_moment(ahead or self.drawn.presented, moment)

    def _pick(self, chosen: int) -> None:
        self._picked_in, self._row = self.document.project, chosen
        self.updater.refresh()

    def _train_again(self) -> None:
        """Train again with the slider's vigilance.

        However long a drag is, it leaves one past run.
        """
        document, rho = self.document, self.vigilance.value() / STEPS
        document.training.pause()
        is_held = self.vigilance.isSliderDown()
        start, gesture = document.project, self._drag
        self._drag = gesture if is_held else None

        control = JobControl()

        def job() -> Project:
            trainer = Trainer(setup.with_settings(start.but(run=None), {"rho": rho}))
            while not (trainer.is_finished or control.is_set()):
                trainer.advance_for(SLICE_SECONDS)
            return trainer.snapshot().but(run=None) if is_held else trainer.snapshot()

        def use(trained: Project) -> None:
            if document.project is start:
                is_homework = bool(start.lesson and start.lesson.assignment)
                title = _("Change the vigilance")
                document.edit(title, lambda _old: trained, gesture, is_work=is_homework)

        self._training_job.cancel()
        self._training_job = document.jobs.start(
            job,
            use,
            document.refused.emit,
            queue=Queue.PREVIEWS,
            owner=self,
            needs=training_kernels(start),
            control=control,
        )


def _input_search(project: Project, row: int, search: CategorySearch) -> InputSearch:
    network, names = project.network, naming_column(project.dataset.table)
    has_room = search.units.size < network.order[-1].size
    return InputSearch(
        search,
        name=names.text_at(row) if names else "",
        is_fuzzy=is_complement_coded(network),
        shape=grid.shape if (grid := network.order[0].grid) else None,
        starts_category=bool(has_room and search.features.any() and not search.resonates),
    )
