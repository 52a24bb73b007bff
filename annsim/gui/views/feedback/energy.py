"""The energy at each epoch. It can be negative, so its axis is not logarithmic like an error's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from annsim.data.cells import Cell
from annsim.formatting import short_number
from annsim.gui.plots.error_plot import thinned
from annsim.gui.plots.plot import epoch_range
from annsim.gui.state.document import Document
from annsim.gui.system import theme
from annsim.gui.views.plot_view import PlotView
from annsim.i18n import N_, _
from annsim.project.project import Project
from annsim.rules.clocks import CoolingSteps
from annsim.rules.measures import ENERGY


@dataclass(frozen=True)
class EnergyPicture:
    """The energy at each epoch, and the epoch and energy that are on show."""

    epochs: np.ndarray  # of the whole run, however far it is rewound
    values: np.ndarray
    now: tuple[int, float] | None


class Energy(PlotView):
    """Plots a feedback network's energy against time."""

    name = "energy"
    needs_run = True
    title = N_("Energy")
    help = N_(
        "The network's energy after each step, with a dot at the step on show. With symmetric "
        "weights and one unit changing at a time it never rises, so the network comes to rest in "
        "a valley. Units that all change at once may swing between two states instead."
    )
    order = 110
    shows_fit = True

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        colours = theme.current()
        self.plot.bottom.in_whole_numbers = True
        self.curve = self.plot.add_curve(colours.accent)
        self.now = self.plot.add_points(colours.accent, 9, colours.surface)

    @classmethod
    def applies(cls, project: Project) -> bool:
        rule = project.stage.rule
        return rule.measure == ENERGY and not isinstance(rule.clock, CoolingSteps)

    def compute(self, project: Project) -> EnergyPicture:
        whole = (self.document.full_project if self.document.rewind.is_rewound else project).run
        if whole is None or project.run is None:
            return EnergyPicture(np.zeros(0), np.zeros(0), None)
        return EnergyPicture(*whole.history.curve("training"), (project.epoch, project.run.error))

    def draw(self, picture: EnergyPicture) -> None:
        self.plot.name_axes(_(self.document.project.stage.rule.clock.words.unit))
        self.curve.setData(*thinned(picture.epochs, picture.values))
        self.now.place(*np.reshape(picture.now or (), (-1, 2)).T)
        if picture.now is None:
            self.caption.setText(_("Energy"))
            self.plot.show_hint(_("Not run yet."))
            self.plot.show_range(epoch_range(0), (-1, 0), padding=0.03)
            return
        self.caption.setText(_("Energy, now {value}").format(value=short_number(picture.now[1])))
        self.plot.show_hint("")
        low, high = picture.values.min(), picture.values.max()
        room = 0.05 * (high - low) or 1.0
        across = epoch_range(int(picture.epochs[-1]))
        self.plot.show_range(across, (low - room, high + room), padding=0.02)

    def rows(self, picture: EnergyPicture) -> Iterator[Sequence[Cell]]:
        yield [_("Epoch"), _("Energy")]
        yield from zip(picture.epochs.tolist(), picture.values.tolist(), strict=True)
