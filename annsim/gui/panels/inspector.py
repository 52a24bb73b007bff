"""The settings of whatever is selected on the canvas."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyqtgraph
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from annsim.engine.evaluate import activation_curve
from annsim.gui import theme
from annsim.gui.background import Background
from annsim.gui.document import Document, Selection
from annsim.gui.panels.form import Entry, Form, entries_of
from annsim.gui.widgets import ShortLabel, Slot, boxed, column, label
from annsim.i18n import _
from annsim.network.activations import ACTIVATIONS
from annsim.network.model import INITIALISER_TITLES, PATTERN_TITLES, Layer, Link
from annsim.project import wiring
from annsim.project.warm_up import FORWARD

NET_INPUTS = np.linspace(-4, 4, 161)


class ActivationPreview(QWidget):
    """f(n), with its slope dashed."""

    def __init__(self, background: Background) -> None:
        super().__init__()
        self.setFixedHeight(76)
        self._background = background
        self._curve: np.ndarray | None = None

    def show_layer(self, layer: Layer) -> None:
        def work_out() -> np.ndarray:
            self._background.compiler.ensure(FORWARD)
            return activation_curve(layer, NET_INPUTS)

        self._layer = layer
        self._background.picture(self, work_out, self._show_curve)

    def _show_curve(self, curve: np.ndarray) -> None:
        self._curve = curve
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.current()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours.well))
            painter.drawRoundedRect(self.rect(), 8, 8)
            if self._curve is None or not np.isfinite(self._curve).all():
                return
            painter.setFont(theme.font(colours.small))
            painter.setPen(QColor(colours.muted))
            painter.drawText(self.rect().adjusted(8, 4, 0, 0), _(self._layer.function.title))
            curves = [(self._curve, QPen(QColor(colours.accent), 2))]
            if self._layer.function.has_derivative:
                dashed = QPen(QColor(colours.muted), 1, Qt.PenStyle.DashLine)
                curves.insert(0, (np.gradient(self._curve, NET_INPUTS), dashed))
            area = QRectF(self.rect()).adjusted(16, 20, -16, -8)
            everything = np.concatenate([[0], *(values for values, _pen in curves)])
            span, heights = (everything.min(), everything.max() + 1e-9), (area.bottom(), area.top())
            zero = float(np.interp(0, span, heights))
            painter.setPen(QPen(QColor(colours.border), 1))
            painter.drawLine(QLineF(area.left(), zero, area.right(), zero))
            painter.drawLine(
                QLineF(area.center().x(), area.top(), area.center().x(), area.bottom())
            )
            across = np.linspace(area.left(), area.right(), NET_INPUTS.size)
            for values, pen in curves:
                path = pyqtgraph.arrayToQPath(across, np.interp(values, span, heights))
                painter.strokePath(path, pen)


class Inspector(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._title = ShortLabel(look="heading")
        self._slot = Slot()
        self._preview = ActivationPreview(document.background)
        self._shown: object = None  # what the form was built for
        self.setLayout(column(self._title, self._slot, self._preview, spacing=8))
        document.selection_changed.connect(self._follow)
        document.set_up_changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        selection, network = self._document.selection, self._document.project.network
        self._preview.hide()
        if len(selection) == 1 and selection.layers:
            self._show_layer(network.layer(selection.layers[0]))
        elif len(selection) == 1 and (link := network.link(*selection.links[0])):
            self._show_link(link)
        elif self._shown != "hint":
            self._shown = "hint"
            self._title.setText(_("Selection").upper())
            hint = label(_("Click a layer or a link to change it."), "muted", wrap=True)
            self._slot.hold(boxed(column(hint)))

    def _show_layer(self, layer: Layer) -> None:
        self._title.setText(layer.name.upper())
        parameters = layer.function.parameters
        if self._shown != (layer.name, layer.kind, layer.activation):
            self._shown = (layer.name, layer.kind, layer.activation)
            self.form = Form(_layer_entries(layer), partial(self._change_layer, layer.name))
            self._slot.hold(self.form)
        defaults = {name: float(parameter.default) for name, parameter in parameters.items()}
        self.form.show_values(layer.fields() | defaults | layer.parameters)
        if not layer.is_input:
            self._preview.show_layer(layer)
            self._preview.show()

    def _change_layer(self, name: str, field: str, value: Any, gesture: object) -> None:
        document = self._document
        layer = next((each for each in document.project.network.layers if each.name == name), None)
        if layer is None:  # a field lost the focus because its layer has gone
            return
        if field == "name":
            if document.edit(_("Rename"), partial(wiring.rename_layer, name=name, new_name=value)):
                document.select(Selection(layers=(value,)))
            return
        is_parameter = field in layer.function.parameters
        changes = (
            {"parameters": layer.parameters | {field: value}} if is_parameter else {field: value}
        )
        edit = partial(wiring.change_layer, name=name, **changes)
        document.edit(_("Change a layer"), edit, gesture)

    def _show_link(self, link: Link) -> None:
        self._title.setText(f"{link.source} → {link.target}".upper())
        if self._shown != link.ends:
            self._shown = link.ends
            self.form = Form(
                entries_of(Link, pattern=PATTERN_TITLES), partial(self._change_link, link)
            )
            self._slot.hold(self.form)
        self.form.show_values(link.fields())

    def _change_link(self, link: Link, field: str, value: Any, gesture: object) -> None:
        edit = partial(wiring.change_link, ends=link.ends, **{field: value})
        self._document.edit(_("Change a link"), edit, gesture)


def _layer_entries(layer: Layer) -> list[Entry]:
    name = Entry("name", _("Name"), str, marks={"advanced": not layer.is_input})
    if layer.is_input:
        return [name, *entries_of(Layer, ["size"])]
    titles = {name: name for name in ACTIVATIONS}
    size, activation, start, bias = entries_of(
        Layer, ["size", "activation", "start", "bias"], activation=titles, start=INITIALISER_TITLES
    )
    parameters = [
        Entry(key, f"{_(parameter.title)} {key}", float)
        for key, parameter in layer.function.parameters.items()
    ]
    return [size, activation, *parameters, start, replace(bias, marks={"advanced": True}), name]
