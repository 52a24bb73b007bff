"""One part of a controller's network, drawn small with its present weights."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from annsim.gui.system import theme
from annsim.gui.widgets.painted_text import write
from annsim.gui.widgets.painting import translucent
from annsim.i18n import N_, _
from annsim.network.layout import Layout
from annsim.project.project import Project
from annsim.rules.control.networks import (
    CONTROLLER,
    IDENTIFIER,
    PID,
    PREDICTOR,
    TUNER,
    PartNames,
)

MOST_DRAWN = 8  # neurons of a hidden layer
LABEL_WIDTH, LABEL_SIZE, NEURON_SIZE = 34, 12, 11
# Each part's title, and the names of its inputs and of its outputs.
WORDS: dict[PartNames, tuple[str, Sequence[str], Sequence[str]]] = {
    PID: (N_("Neuron"), ("Δe", "e", "ΔD"), ("Δu",)),
    TUNER: (N_("Tuner"), ("r", "y", "e"), ("kp", "ki", "kd")),
    IDENTIFIER: (N_("Identifier"), ("u", "y", "Δy"), ("Δŷ",)),
    CONTROLLER: (N_("Controller"), ("r", "y", "u"), ("u",)),
    PREDICTOR: (N_("Model"), ("", "y", "", "", "u", ""), ("ŷ",)),
}


@dataclass(frozen=True)
class PartPicture:
    """A part's layers from left to right, and each link's weights by the places of its ends."""

    names: PartNames
    sizes: tuple[int, ...]
    links: dict[tuple[int, int], np.ndarray]

    @property
    def title(self) -> str:
        return _(WORDS[self.names][0])

    @property
    def shape(self) -> str:
        return "-".join(map(str, self.sizes))


def part_picture(project: Project, names: PartNames) -> PartPicture | None:
    """A part of the project's network, or None if there is no such part with inputs."""
    sizes = {layer.name: layer.size for layer in project.network.layers}
    if names.inputs not in sizes:
        return None
    present = [name for name in names if name in sizes]
    links = {
        (present.index(source), present.index(target)): block.of(project.weights)
        for (source, target), block in Layout(project.network).links.items()
        if source in present and target in present
    }
    return PartPicture(names, tuple(sizes[name] for name in present), links)


def draw_part(painter: QPainter, card: QRectF, part: PartPicture) -> None:
    """Draw a part inside a card. A line's colour is its weight's sign, and its width the size."""
    colours, inner = theme.current(), card.adjusted(LABEL_WIDTH + 4, 5, -LABEL_WIDTH - 4, -5)
    across = np.linspace(inner.left(), inner.right(), len(part.sizes))
    counts = [min(size, MOST_DRAWN) for size in part.sizes]
    neurons = [
        [QPointF(x, inner.top() + inner.height() * (row + 0.5) / count) for row in range(count)]
        for x, count in zip(across.tolist(), counts, strict=True)
    ]
    sides = [min(NEURON_SIZE, inner.height() / count - 2) for count in counts]
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for (source, target), weights in part.links.items():
        strengths = np.tanh(weights[: counts[target], : counts[source]] * 1.5)
        for (to, start), strength in np.ndenumerate(strengths):
            ink = translucent(
                colours.positive if strength >= 0 else colours.negative, 0.2 + 0.8 * abs(strength)
            )
            painter.setPen(QPen(ink, 0.6 + 1.8 * abs(strength)))
            if source != target:
                painter.drawLine(QLineF(neurons[source][start], neurons[target][to]))
            elif to == start:  # a neuron that feeds back to itself
                painter.drawEllipse(neurons[target][to] + QPointF(sides[target] * 0.7, 0), 4, 3)
    painter.setPen(QPen(QColor(colours.muted), 1))
    painter.setBrush(QColor(colours.surface))
    for layer, side in zip(neurons, sides, strict=True):
        for centre in layer:
            painter.drawRoundedRect(
                QRectF(centre.x() - side / 2, centre.y() - side / 2, side, side), 3, 3
            )
    _title, inputs, outputs = WORDS[part.names]
    for layer, names, shift in ((neurons[0], inputs, -LABEL_WIDTH - 2), (neurons[-1], outputs, 6)):
        for centre, name in zip(layer, names, strict=False):
            place = QRectF(centre.x() + shift, centre.y() - 9, LABEL_WIDTH - 4, 18)
            write(painter, place, name, colours.text, LABEL_SIZE)
