"""The neuron under the mouse and the probed inputs, shared by the canvas and the views."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QObject, Signal

from annsim.project.edits.neurons import Neuron


@dataclass(frozen=True, eq=False)
class Probe:
    """Inputs whose values are shown flowing through the network."""

    inputs: np.ndarray  # coded, one for each input unit
    row: int | None = None  # of the table, if that is where they came from
    past: np.ndarray | None = None  # what delayed links carry: every unit's last output


class HoverState(QObject):
    """The neuron and the probe that the canvas and the views highlight.

    Neither is part of the project, so neither is saved or undone.
    """

    neuron_changed = Signal()
    probe_changed = Signal()
    started_over = Signal()  # tells views to replace inputs set by hand with the first row

    def __init__(self) -> None:
        super().__init__()
        self.neuron: Neuron | None = None  # under the mouse, on the canvas or in a view
        self.probe: Probe | None = None

    def point_at(self, neuron: Neuron | None) -> None:
        if neuron != self.neuron:
            self.neuron = neuron
            self.neuron_changed.emit()

    def show_probe(self, probe: Probe | None) -> None:
        if probe is not self.probe:
            self.probe = probe
            self.probe_changed.emit()
