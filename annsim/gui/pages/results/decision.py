"""The controls of how a classifier turns its probabilities into an answer."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QScrollArea, QWidget

from annsim.errors import InputError
from annsim.gui.state.document import Document
from annsim.gui.widgets.basic import (
    ShortLabel,
    Slider,
    SteadyLabel,
    boxed,
    button,
    column,
    label,
    new_menu,
    row,
    under,
)
from annsim.gui.widgets.dialogs import Dialog, fit_to_screen
from annsim.gui.widgets.form import Form, FormField
from annsim.i18n import _
from annsim.project.edits.class_weights import (
    Weights,
    threshold_of,
    with_class_weights,
    with_threshold,
)

STEPS = 100  # of the slider, so that each is one per cent


class DecisionControls(QWidget):
    """A slider for the threshold, if there are two classes, and a menu of class weights."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._target, self._label = document, "", ""
        self._classes: Sequence[str] = ()
        self._drag: object = None
        self.words, self.value = ShortLabel(), SteadyLabel("strong", "99.9%")
        self.slider = Slider(_("Threshold"), STEPS)
        self.slider.setRange(1, STEPS - 1)
        self.slider.sliderPressed.connect(lambda: setattr(self, "_drag", object()))
        self.slider.valueChanged.connect(self._set_threshold)
        self.weigher = button(_("Class weights") + " ▾", self._offer_weights, "small")
        layout = row(
            6, self.words, self.slider, self.value, None, self.weigher, spacing=8, margin=2
        )
        layout.setStretchFactor(self.slider, 100)
        self.setLayout(layout)

    def show_target(self, target: str, classes: Sequence[str], rarest: str) -> None:
        self._target, self._classes, self._label = target, classes, rarest
        project, has_two = self._document.project, len(classes) == 2
        self.slider.setVisible(has_two)
        self.value.setVisible(has_two)
        if not has_two:
            weighted = _("The answer is the class whose probability times its weight is greatest.")
            plain = _("The answer is the most probable class.")
            self.words.setText(weighted if target in project.class_weights else plain)
            return
        self.words.setText(_("Answer “{label}” above a probability of").format(label=rarest[:24]))
        try:
            threshold = threshold_of(project, target, rarest)
        except InputError:  # the target has just gone, and newer results are on their way
            return
        self.value.setText(f"{100 * threshold:.3g}%")
        if not self.slider.isSliderDown():
            with QSignalBlocker(self.slider):
                self.slider.setValue(round(STEPS * threshold))

    def _set_threshold(self, step: int) -> None:
        edit = partial(
            with_threshold, target=self._target, label=self._label, threshold=step / STEPS
        )
        self.value.setText(f"{step / STEPS:.0%}")
        self._document.edit(
            _("Threshold"), edit, self._drag if self.slider.isSliderDown() else self
        )

    def _offer_weights(self) -> None:
        weigh = partial(_weigh, self._document, self._target)
        commands: dict[str, Callable[[], object]] = {
            _("Every row counts alike"): partial(weigh, None),
            _("Every class counts alike"): partial(weigh, "balanced"),
            _("Type the weights…"): self._ask_for_weights,
        }
        self.menu = new_menu(self, commands)
        self.menu.popup(under(self.weigher))

    def _ask_for_weights(self) -> None:
        ClassWeightsDialog(self.window(), self._document, self._target, self._classes).open()


def _weigh(document: Document, target: str, weights: Weights) -> None:
    document.edit(_("Class weights"), partial(with_class_weights, target=target, weights=weights))


class ClassWeightsDialog(Dialog):
    """A dialog with a field for the weight of each of a target's classes."""

    def __init__(
        self, parent: QWidget, document: Document, target: str, classes: Sequence[str]
    ) -> None:
        super().__init__(parent, _("Class weights"), _("OK"))
        self._document, self._target = document, target
        kept = document.project.class_weights.get(target, {})
        self._weights = {name: float(f"{kept.get(name, 1):.4g}") for name in classes}
        self.form = Form([FormField(name, name, float) for name in classes], self._change)
        self.form.show_values(self._weights)
        fields = QScrollArea(widgetResizable=True)
        fields.setWidget(boxed(column(self.form, None), "panel"))
        meaning = _(
            "A class with a greater weight is missed less often, but has more false alarms."
        )
        self.setLayout(
            column(label(meaning, "muted", wrap=True), fields, self.last_row, margin=18, spacing=10)
        )
        fit_to_screen(self, 30, 11 + 2.5 * min(len(classes), 10))

    def _change(self, name: str, weight: float, _gesture: object) -> None:
        try:
            with_class_weights(self._document.project, self._target, {name: weight})
        except InputError as error:
            self.problem.setText(str(error))
        else:
            self.problem.clear()
            self._weights[name] = weight

    def accept(self) -> None:
        if not self.problem.text():
            super().accept()
            _weigh(self._document, self._target, dict(self._weights.items()))
