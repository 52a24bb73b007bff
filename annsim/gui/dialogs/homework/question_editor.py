"""The editor of one question. A number is chosen by clicking it in the arithmetic of a step."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QModelIndex, Signal
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from annsim.analysis.scores.titles import SCORE_TITLES
from annsim.analysis.step.weights import WeightStep
from annsim.analysis.unit_numbering import Units
from annsim.engine.unit_numbering import WeightRef
from annsim.errors import InputError
from annsim.gui.jobs.jobs import Job, Jobs, Queue
from annsim.gui.panels.rule_chooser import RuleChooser
from annsim.gui.state.view_updater import training_kernels
from annsim.gui.system import theme
from annsim.gui.views.step.base import in_chosen_notation
from annsim.gui.widgets.basic import button, column, label, row
from annsim.gui.widgets.form import Form, FormField, form_fields_of
from annsim.gui.widgets.tables.numbers import NumberTable
from annsim.homework.goals import scores_on_offer, with_rules_named
from annsim.homework.numbers import NEURON_SYMBOLS, WorkedSteps
from annsim.homework.wording import SUBSET_TITLES, task_text
from annsim.i18n import N_, _
from annsim.project.lessons.variants import EXAMPLE, variant_of
from annsim.project.suitability import refusal_reasons
from annsim.project.values.assignment import (
    AnyQuestion,
    GoalQuestion,
    HomeworkAssignment,
    NumberQuestion,
    Quantity,
)
from annsim.project.values.words import in_current_language, rewritten


class StepNumbers(NamedTuple):
    """The numbers of one step that can be asked for."""

    neurons: dict[str, np.ndarray]
    entries: list[WeightRef]
    weights: dict[str, np.ndarray]  # with a value for each of the entries
    row: int | None  # whose numbers the neurons have, if the step learns from several


class QuestionEditor(QWidget):
    """A question's prompt and fields, over the words that the students will read."""

    edited = Signal(object)  # the question
    refused = Signal(str)

    def __init__(self, jobs: Jobs, assignment: HomeworkAssignment, question: AnyQuestion) -> None:
        super().__init__()
        self._jobs, self._assignment, self.question = jobs, assignment, question
        self._start, self._job = variant_of(assignment, EXAMPLE), Job()
        self._numbers: StepNumbers | None = None
        self.prompt = QPlainTextEdit(in_current_language(question.prompt), tabChangesFocus=True)
        is_written = question.kind == "written"
        self.prompt.setPlaceholderText(
            _("Your question") if is_written else _("Words of your own, if any")
        )
        self.prompt.setAccessibleName(_("Your question"))
        self.prompt.setFixedHeight((9 if is_written else 4) * theme.current().normal)
        self.prompt.textChanged.connect(self._write_prompt)
        self.form, self.wording = (
            Form(self._fields(), self._change),
            label(look="strong", wrap=True),
        )
        self.form.setMaximumWidth(32 * theme.current().normal)  # to keep each field by its name
        layout = column(self.prompt, self.form)
        if isinstance(question, NumberQuestion):
            self.neurons, self.weights = NumberTable(_("Neurons")), NumberTable(_("Weights"))
            for table in (self.neurons, self.weights):
                table.setSelectionBehavior(table.SelectionBehavior.SelectItems)
                table.clicked.connect(partial(self._pick, table))
                table.activated.connect(partial(self._pick, table))
            layout.addWidget(
                label(_("Click the number to ask for. These are one student's numbers."), "caption")
            )
            self._tables = row(self.neurons, self.weights)
            layout.addLayout(self._tables, 1)
            self._work_out(question.quantity)
        elif isinstance(question, GoalQuestion):
            self.allower = button(_("Allow a rule…"), self._offer_rules, "link")
            layout.addLayout(row(self.allower, None))
        layout.addWidget(self.wording)
        layout.addStretch(0)
        self.setLayout(layout)
        self._show()

    def _fields(self) -> list[FormField]:
        if isinstance(self.question, GoalQuestion):
            scores, subsets = scores_on_offer(self._start)
            fields = form_fields_of(
                GoalQuestion,
                score={name: SCORE_TITLES[name] for name in (*scores, self.question.score)},
                subset={name: SUBSET_TITLES[name] for name in (*subsets, self.question.subset)},
            )
            rules = FormField("rules", _("Rules allowed"), str, _("Such as traingd, traingdm."))
            return [*fields, replace(rules, marks={"empty_means": N_("any rule")})]
        fields = form_fields_of(type(self.question))
        if isinstance(self.question, NumberQuestion):
            fields.append(
                FormField("step", _("In step"), int, _("Counted from 1, as Step takes them."))
            )
            fields.append(
                FormField("row", _("For row"), int, _("For a step that learns from several rows."))
            )
        return fields

    def _offer_rules(self) -> None:
        def allow(name: str) -> None:
            self._edit(lambda old: with_rules_named(old, " ".join([*old.rules, name])))

        RuleChooser(self.allower, refusal_reasons(self._start), self._start.stage.rule.name, allow)

    def _show(self) -> None:
        question, values = self.question, self.question.fields()
        if isinstance(question, GoalQuestion):
            values["rules"] = ", ".join(question.rules)
        elif isinstance(question, NumberQuestion):
            quantity = question.quantity
            values |= {"step": quantity.after_steps + 1, "row": (quantity.row or 0) + 1}
            self.form.editors["row"].setEnabled(quantity.row is not None)
        self.form.show_values(values)
        self.wording.setText(task_text(self._assignment, question))

    def _edit(self, edit: Callable[[Any], AnyQuestion]) -> None:
        try:
            self.question = edit(self.question)
        except InputError as error:
            self.refused.emit(str(error))
            return
        self._show()
        self.edited.emit(self.question)

    def _write_prompt(self) -> None:
        self._edit(lambda old: old.but(prompt=rewritten(old.prompt, self.prompt.toPlainText())))

    def _change(self, name: str, value: Any, _gesture: object) -> None:
        if name == "rules":
            self._edit(lambda old: with_rules_named(old, value))
        elif name in ("step", "row") and isinstance(self.question, NumberQuestion):
            if not isinstance(value, float) or value < 1:
                self.refused.emit(_("Steps and rows are counted from 1."))
                return
            change = {"after_steps" if name == "step" else "row": value - 1}
            self._edit(lambda old: old.but(quantity=old.quantity.but(**change)))
            self._work_out(self.question.quantity)
        else:
            self._edit(lambda old: old.but(**{name: value}))

    def _work_out(self, quantity: Quantity) -> None:
        def work() -> StepNumbers:
            steps, k = WorkedSteps(self._start), quantity.after_steps
            entries, step = Units(self._start).entries(), steps.step(k)
            places = [entry.place for entry in entries]
            weights = {symbol: values[places] for symbol, values in steps.at_weights(k).items()}
            rows = step.rows.tolist() if isinstance(step, WeightStep) else []
            row = (quantity.row if quantity.row in rows else min(rows)) if rows[1:] else None
            return StepNumbers(steps.at_neurons(k, row), entries, weights, row)

        self._job.cancel()
        self._job = self._jobs.start(
            work,
            self._show_numbers,
            self.refused.emit,
            queue=Queue.PREVIEWS,
            owner=self,
            needs=training_kernels(self._start),
        )

    def _show_numbers(self, numbers: StepNumbers) -> None:
        assert isinstance(self.question, NumberQuestion)
        self._numbers, units, quantity = numbers, Units(self._start), self.question.quantity
        titled = {_("next") if name == "next" else name: it for name, it in numbers.neurons.items()}
        self.neurons.show_numbers(_("Neuron"), units.name, in_chosen_notation(titled))
        self.weights.show_numbers(
            _("Weight"), lambda index: units.entry_name(numbers.entries[index]), numbers.weights
        )
        for table in (self.neurons, self.weights):
            self._tables.setStretchFactor(table, table.needed_width)
        places = [entry.place for entry in numbers.entries]
        if quantity.symbol in numbers.neurons and quantity.place < units.count:
            at = quantity.place, [*numbers.neurons].index(quantity.symbol) + 1
            self.neurons.setCurrentIndex(self.neurons.cells.index(*at))
            self._ask_for(quantity.symbol, quantity.place)
        elif quantity.symbol in numbers.weights and quantity.place in places:
            at = places.index(quantity.place), [*numbers.weights].index(quantity.symbol) + 1
            self.weights.setCurrentIndex(self.weights.cells.index(*at))

    def _pick(self, table: NumberTable, index: QModelIndex) -> None:
        if self._numbers is None or not index.column() or not index.data():
            return
        if table is self.neurons:
            self.weights.clearSelection()
            self._ask_for([*self._numbers.neurons][index.column() - 1], index.row())
        else:
            self.neurons.clearSelection()
            place = self._numbers.entries[index.row()].place
            self._ask_for([*self._numbers.weights][index.column() - 1], place)

    def _ask_for(self, symbol: str, place: int) -> None:
        assert self._numbers is not None
        row = self._numbers.row if symbol in NEURON_SYMBOLS else None
        self._edit(
            lambda old: old.but(quantity=old.quantity.but(symbol=symbol, place=place, row=row))
        )
