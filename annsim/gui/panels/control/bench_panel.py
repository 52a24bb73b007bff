"""The panel that edits a bench: its plant, its trial and its changes."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from annsim.analysis.families.plant_model import model_warnings
from annsim.bench.bench import Bench
from annsim.bench.model import PlantModel
from annsim.bench.presets import PRESETS
from annsim.errors import InputError
from annsim.formatting import in_seconds, short_number
from annsim.gui.files.benches import BenchCommands
from annsim.gui.panels.control.bench_text import field_text, field_value
from annsim.gui.state.document import Document
from annsim.gui.views.control.changes import (
    PlantChange,
    add_change,
    changes_of,
    edit_change,
    remove_change,
)
from annsim.gui.views.control.loop import draw_reference
from annsim.gui.widgets.basic import (
    ComboBox,
    ShortLabel,
    Slot,
    boxed,
    button,
    column,
    divider,
    heading,
    label,
    new_menu,
    restyle,
    row,
    tip,
    under,
)
from annsim.gui.widgets.form import Form, FormField, form_fields_of
from annsim.i18n import N_, _, paragraph_of
from annsim.project.edits.control import change_bench, with_bench

KIND_TITLES = {
    "transfer": N_("Transfer function"),
    "equation": N_("Difference equation"),
    "model": N_("Identified model…"),
}
OWN_FIELDS = {
    "transfer": ("numerator", "denominator", "dead_time"),
    "equation": ("equation",),
    "model": (),
}
TRIAL_FIELDS, FOLDED_FIELDS = ("steps", "noise"), ("start_output", "start_input")
FIRST_EQUATION = "y(k) = 0.9*y(k-1) + 0.1*u(k-1)"
FIRST_LAG = 10  # samples, in the first transfer function
MOST_CHANGES_LISTED = 30
HELP = {
    "equation": N_("y(k) from earlier y and u, such as y(k) = 0.9*y(k-1) + 0.1*u(k-1)."),
    "numerator": N_("Coefficients, from the highest power of s down."),
    "denominator": N_("Coefficients, from the highest power of s down."),
    "limits": N_("The lowest and the highest input that the controller may give."),
    "reference": N_("Levels that share the trial equally, or a formula of t such as sin(t/20)."),
    "noise": N_("The standard deviation of the noise on each reading of y."),
}


def _fields(*names: str) -> list[FormField]:
    """Form fields that pass their text on as it is typed."""
    entries = []
    for entry in form_fields_of(Bench, names):
        marks = {
            "under_title": entry.name in ("equation", "reference"),
            "wraps": entry.name in ("equation", "reference", "numerator", "denominator"),
            "advanced": entry.name in FOLDED_FIELDS,
        }
        described = _(HELP[entry.name]) if entry.name in HELP else entry.help
        entries.append(replace(entry, kind=str, help=described, marks=marks | {"is_narrow": True}))
    return entries


class ReferenceSketch(QFrame):
    """A small picture of the reference."""

    def __init__(self) -> None:
        super().__init__()
        self.bench: Bench | None = None
        self.setProperty("look", "well")
        self.setFixedHeight(44)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.bench is not None:
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                draw_reference(painter, QRectF(self.rect()).adjusted(10, 7, -10, -7), self.bench)


class BenchPanel(QWidget):
    """The fields of the bench.

    Text that makes no bench stays in its field, above the reason. It is tried again with whatever
    is typed next, since two fields may have to change together.
    """

    def __init__(self, document: Document, commands: BenchCommands) -> None:
        super().__init__()
        self._document, self._commands = document, commands
        self._shown: Bench | None = None
        self._typed: dict[str, str] = {}  # the text that has not been accepted, by field
        self._left: dict[str, dict[str, Any]] = {}  # the plant that each kind was left with
        self.presets = button(_("Presets…"), self._offer_presets, "link")
        self.adder = button(_("Add…"), self._add_change, "link")
        self.kind = ComboBox(_("Kind of plant"))
        self.kind.setProperty("look", "strong")
        for kind, title in KIND_TITLES.items():
            self.kind.addItem(_(title), kind)
        self.kind.activated.connect(self._change_kind)
        self._plant_slot, self.changes, self.sketch = Slot(), Slot(), ReferenceSketch()
        self.reference = Form(_fields("reference"), self._take_text)
        self.trial = Form(_fields(*TRIAL_FIELDS, *FOLDED_FIELDS), self._take_text)
        self.plant_problem, self.trial_problem = (
            label("", "alarm", wrap=True) for _each in range(2)
        )
        self.facts, self.warning = label("", "caption", wrap=True), label("", "warning", wrap=True)
        for text in (self.plant_problem, self.trial_problem, self.facts, self.warning):
            text.setMinimumWidth(1)  # a long word must not widen the panel
        plant = column(
            row(heading(_("Plant")), None, self.presets),
            self.kind,
            self.facts,
            self.warning,
            self._plant_slot,
            self.plant_problem,
        )
        trial = column(
            heading(_("Trial")), self.reference, self.sketch, self.trial, self.trial_problem
        )
        changes = column(row(heading(_("Changes")), None, self.adder), self.changes)
        self.setLayout(column(plant, divider(), trial, divider(), changes, spacing=10))
        document.setup_changed.connect(self._follow)
        self._follow()

    @property
    def editors(self) -> dict[str, QWidget]:
        return self.plant.editors | self.reference.editors | self.trial.editors

    def _follow(self) -> None:
        bench, old = self._document.project.bench, self._shown
        if bench is None or bench is old:
            return
        self._shown = self.sketch.bench = bench
        if old is None or bench.kind != old.kind:
            self.plant = Form(
                _fields(*OWN_FIELDS[bench.kind], "sample_time", "limits"), self._take_text
            )
            self._plant_slot.hold(self.plant)
        self._left[bench.kind] = {name: getattr(bench, name) for name in OWN_FIELDS[bench.kind]}
        self.kind.setCurrentIndex(self.kind.findData(bench.kind))
        self.facts.setText(_model_facts(bench.model) if bench.model else "")
        self.facts.setToolTip(tip(_steady_outputs(bench.model)) if bench.model else "")
        self.facts.setVisible(bench.model is not None)
        warnings = model_warnings(bench.model, bench.limits) if bench.model else []
        self.warning.setText(paragraph_of(warnings))
        self.warning.setVisible(bool(warnings))
        self.sketch.update()
        self.changes.hold(self._list_of_changes(bench))
        self._typed = {}
        self._show_fields()

    def _show_fields(self, problem: str = "", at: str = "") -> None:
        assert self._shown is not None
        texts = {name: field_text(self._shown, name) for name in self.editors} | self._typed
        for form in (self.plant, self.reference, self.trial):
            form.show_values(texts)
        for name, editor in self.editors.items():
            restyle(editor, "alarm" if name in self._typed else "")
        nearest = self.plant_problem if at in self.plant.editors else self.trial_problem
        for line in (self.plant_problem, self.trial_problem):
            line.setText(problem if line is nearest else "")
            line.setVisible(bool(line.text()))

    def _take_text(self, name: str, text: str, _gesture: object) -> None:
        typed = self._typed = self._typed | {name: text}
        try:
            values = {field: field_value(field, each) for field, each in typed.items()}
            change_bench(self._document.project, **values)
        except InputError as error:
            self._show_fields(str(error), name)
            return
        self._typed = {}
        self._document.edit(_("Change the bench"), partial(change_bench, **values))
        self._show_fields()

    def _change_kind(self) -> None:
        assert self._shown is not None
        kind, bench = self.kind.currentData(), self._shown
        self.kind.setCurrentIndex(self.kind.findData(bench.kind))  # until the edit is made
        if kind == "model":
            self._commands.choose_model()
        elif kind != bench.kind:
            lag = {
                "numerator": (1,),
                "denominator": (float(f"{FIRST_LAG * bench.sample_time:g}"), 1),
            }
            first = lag if kind == "transfer" else {"equation": FIRST_EQUATION}
            edit = partial(change_bench, **self._left.get(kind, first))
            self._document.edit(_("Change the plant"), edit)

    def _offer_presets(self) -> None:
        self.menu = menu = new_menu(self)
        menu.setToolTipsVisible(True)
        for preset in PRESETS.values():
            edit = partial(with_bench, bench=preset.bench)
            action = menu.addAction(
                _(preset.title), partial(self._document.edit, _(preset.title), edit)
            )
            action.setToolTip(tip(_(preset.summary)))
        menu.popup(under(self.presets))

    def _add_change(self) -> None:
        assert self._shown is not None
        add = partial(add_change, self.window(), self._document, step=self._shown.steps // 2)
        entries = {
            _("Change the plant's gain…"): partial(add, "gain"),
            _("Add a load…"): partial(add, "load"),
        }
        self.menu = new_menu(self, entries)
        self.menu.popup(under(self.adder))

    def _list_of_changes(self, bench: Bench) -> QWidget:
        changes = changes_of(bench)
        cards = [self._card(bench, change) for change in changes[:MOST_CHANGES_LISTED]]
        remark = (
            _("The controller is not told.")
            if changes
            else _("None. Click on the plot to add one.")
        )
        return boxed(column(*cards, label(remark, "caption", wrap=True), spacing=4))

    def _card(self, bench: Bench, change: PlantChange) -> QWidget:
        title = button(
            change.title, lambda: edit_change(self.window(), self._document, change), "link"
        )
        since = _("from {time}").format(time=in_seconds(change.step * bench.sample_time))
        remove = button("✕", partial(remove_change, self._document, change), "icon")
        remove.setAccessibleName(_("Remove “{change}”").format(change=change.title))
        card = boxed(row(6, title, ShortLabel(since, "caption"), None, remove, spacing=5, margin=3))
        card.setProperty("look", "well")
        card.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        return card


def _model_facts(model: PlantModel) -> str:
    sentence = _("Running free, its RMSE is {own}; a linear model's is {linear}.")
    own, linear = map(short_number, (model.free_run_rmse, model.linear_free_run_rmse))
    return sentence.format(own=own, linear=linear)


def _steady_outputs(model: PlantModel) -> str:
    pairs = zip(model.held_inputs, model.steady_outputs, strict=True)
    lines = [f"u = {short_number(u)}: y = {short_number(y)}" for u, y in pairs]
    return "\n".join([_("Steady output"), *lines])
