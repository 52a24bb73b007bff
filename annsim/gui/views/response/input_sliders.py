"""A slider or a list for each of a network's inputs."""

import math
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QGridLayout, QLineEdit, QScrollArea, QWidget

from annsim.analysis.model.probe import ProbeInput
from annsim.data.cells import typed_number
from annsim.gui.system import theme
from annsim.gui.widgets.basic import ComboBox, ShortLabel, Slider, boxed, column
from annsim.gui.widgets.controls import page_titles
from annsim.i18n import _

STEPS = 240
PAGE = 16  # inputs at a time, since building hundreds of sliders would hold up the window


class InputSliders(QScrollArea):
    """A scrolling list of controls, one for each input, a page at a time."""

    changed = Signal(int, float)  # an input's number, and its new value

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setAccessibleName(_("Inputs"))
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.pages = ComboBox(_("Inputs on show"))  # for the owner to place
        self.pages.activated.connect(self._build)
        self.sliders: dict[int, Slider] = {}
        self.lines: dict[int, QLineEdit] = {}
        self.choices: dict[int, ComboBox] = {}
        self._inputs: Sequence[ProbeInput] = ()
        self._values: Sequence[float] = ()

    def show_inputs(self, inputs: Sequence[ProbeInput], values: Sequence[float]) -> None:
        self._values = values
        if inputs != self._inputs:
            self._inputs = inputs
            self.pages.clear()
            self.pages.addItems(page_titles(len(inputs), PAGE))
            self.pages.setVisible(len(inputs) > PAGE)
            self._build()
        self._show_values()

    def _build(self) -> None:
        self.sliders, self.lines, self.choices = {}, {}, {}
        grid, letter = QGridLayout(), theme.current().normal
        grid.setVerticalSpacing(3)
        grid.setColumnStretch(1, 1)
        grid.setContentsMargins(0, 0, 4, 0)
        first = PAGE * self.pages.currentIndex()
        for place, each in enumerate(self._inputs[first : first + PAGE]):
            title = ShortLabel(each.name)
            title.setMaximumWidth(7 * letter)
            grid.addWidget(title, place, 0)
            if each.classes:
                grid.addWidget(self._choice(first + place, each), place, 1, 1, 2)
            else:
                grid.addWidget(self._slider(first + place, each), place, 1)
                grid.addWidget(self._line(first + place, each), place, 2)
        self.setWidget(boxed(column(grid, None), "panel"))
        self._show_values()

    def _choice(self, number: int, each: ProbeInput) -> QWidget:
        choice = self.choices[number] = ComboBox(each.name)
        for place, name in enumerate(each.classes):
            choice.addItem(name, place)
        choice.activated.connect(lambda place: self.changed.emit(number, place))
        return choice

    def _slider(self, number: int, each: ProbeInput) -> QWidget:
        slider = self.sliders[number] = Slider(each.name, STEPS)
        slider.setSingleStep(STEPS // 60)
        slider.setPageStep(STEPS // 6)
        slider.setEnabled(each.high > each.low)
        slider.valueChanged.connect(lambda step: self.changed.emit(number, _value_at(each, step)))
        return slider

    def _line(self, number: int, each: ProbeInput) -> QWidget:
        line = self.lines[number] = QLineEdit()
        line.setAccessibleName(_("Value of {name}").format(name=each.name))
        # Room for four significant digits, and for the frame and the padding.
        digits = QFontMetrics(theme.font(theme.current().normal)).horizontalAdvance("-0.01234")
        line.setFixedWidth(digits + 2 * theme.current().normal)
        line.editingFinished.connect(partial(self._take_typed, number, line))
        return line

    def _take_typed(self, number: int, line: QLineEdit) -> None:
        if not line.isModified():
            return
        line.setModified(False)
        value = typed_number(line.text().strip())
        if value is not None and math.isfinite(value):
            self.changed.emit(number, value)
        else:
            self._show_values()

    def _show_values(self) -> None:
        for number, choice in self.choices.items():
            choice.setCurrentIndex(int(self._values[number]))
        for number, line in self.lines.items():
            each, value, slider = self._inputs[number], self._values[number], self.sliders[number]
            if not line.isModified():
                line.setText(f"{value:.0f}" if 1e4 <= abs(value) < 1e7 else f"{value:.4g}")
                line.setCursorPosition(0)
            if each.high > each.low and not slider.isSliderDown():
                along = (min(max(value, each.low), each.high) - each.low) / (each.high - each.low)
                with QSignalBlocker(slider):
                    slider.setValue(round(STEPS * along))


def _value_at(each: ProbeInput, step: int) -> float:
    """The value at a slider's step, rounded to the last decimal that one step changes."""
    width = (each.high - each.low) / STEPS
    return round(each.low + step * width, -math.floor(math.log10(width))) + 0.0
