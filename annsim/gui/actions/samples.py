"""Commands that load the real data sets."""

from functools import partial
from typing import TYPE_CHECKING

from annsim.data.samples import SAMPLES, Sample
from annsim.gui.actions.base import DATA, Action, Group
from annsim.gui.data_changes import prepare_and_use
from annsim.i18n import _

if TYPE_CHECKING:
    from annsim.gui.window import MainWindow


def _use(sample: Sample, window: "MainWindow") -> None:
    prepare_and_use(window.document, _(sample.title), sample.load)


GROUPS = (Group(DATA, 25, [Action(s.name, s.title, partial(_use, s)) for s in SAMPLES.values()]),)
