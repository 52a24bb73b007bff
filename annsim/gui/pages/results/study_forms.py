"""The choices that make up a study, as a form for each kind."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QHeaderView, QLineEdit, QWidget

from annsim.analysis.model.followers import free_places
from annsim.analysis.model.mixtures import mixtures_in
from annsim.analysis.model.what_if import output_names, place_of, shown, typical_row
from annsim.analysis.statistics import present_statistics
from annsim.data.cells import typed_number
from annsim.data.coding import ClassCoding, ColumnCoding, NumberCoding
from annsim.errors import InputError
from annsim.gui.pages.results.mixture import MixtureDialog, sum_text
from annsim.gui.widgets.basic import ComboBox, button, column, heading, row, tip
from annsim.gui.widgets.form import Form, form_fields_of
from annsim.gui.widgets.tables.model import LEFT, CellStyle
from annsim.gui.widgets.tables.view import TextTable
from annsim.gui.widgets.text_width import digits_width
from annsim.i18n import _
from annsim.project.project import Project
from annsim.project.values.study_specs import (
    JUDGE_TITLES,
    METHOD_TITLES,
    Compare,
    Optimise,
    Response,
    Spec,
    Sweep,
)
from annsim.studies.runner.variants import settings_of
from annsim.studies.sweep import spelt_out


class StudyForm(QWidget):
    """A form that edits a study's specification, with a field for each titled setting.

    Subclasses add the parts that depend on the project.
    """

    changed = Signal()
    refused = Signal(str)

    def __init__(self, project: Project, spec: Any) -> None:
        super().__init__()
        self.project, self.coding = project, present_statistics(project.dataset)
        self.free = tuple(self.coding.inputs[at] for at in free_places(project.dataset.table))
        self.spec = self.completed(spec)
        choices = self.choices()
        entries = [
            replace(entry, choices=choices.get(entry.name, entry.choices))
            for entry in form_fields_of(type(spec))
        ]
        self.form = Form(entries, lambda name, value, _drag: self.change(name, value))
        for editor in self.form.editors.values():
            editor.setFixedWidth(digits_width(21))
        self.parts = column(self.form)
        self.setLayout(self.parts)
        self.add_parts()
        self._follow()

    def completed(self, spec: Any) -> Any:
        """The specification, with the defaults that depend on the project filled in."""
        return spec

    def choices(self) -> dict[str, Mapping[str, str]]:
        """The options of the fields that are drop-down lists, as titles by value."""
        return {}

    def add_parts(self) -> None:
        """Add whatever goes below the fields."""
        self.parts.addStretch(1)

    def is_used(self, name: str) -> bool:
        """Whether a field matters, given the others. If not, it is disabled."""
        return True

    def change(self, name: str, value: Any) -> None:
        self.take({name: value})

    def take(self, changes: Mapping[str, Any]) -> None:
        """Apply changes to the specification, or emit the reason why they are refused."""
        try:
            before, self.spec = self.spec, self.completed(self.spec.but(**changes))
        except InputError as error:
            self.refused.emit(str(error))
            return
        self._follow()
        if self.spec != before:
            self.changed.emit()

    def _follow(self) -> None:
        self.form.show_values(self.spec.fields())
        for name, editor in self.form.editors.items():
            editor.setEnabled(self.is_used(name))


class SweepForm(StudyForm):
    """The form for trying several values of one setting."""

    def completed(self, spec: Sweep) -> Sweep:
        offered = settings_of(self.project)
        if not spec.values and spec.setting not in offered:
            spec = spec.but(setting=next(iter(offered)))
        try:
            return spelt_out(self.project, spec)
        except InputError:  # the project cannot be trained, as Run will say
            return spec

    def choices(self) -> dict[str, Mapping[str, str]]:
        titles = settings_of(self.project)
        titles.setdefault(self.spec.setting, self.spec.setting)  # of a rule that has since gone
        judges = {name: _(title) for name, title in JUDGE_TITLES.items()}
        return {"setting": titles, "judge": judges}

    def change(self, name: str, value: Any) -> None:
        resets: dict[str, dict[str, Any]] = {"setting": {"values": ""}, "judge": {"repeats": 0}}
        if value != getattr(self.spec, name):
            self.take({name: value} | resets.get(name, {}))

    def is_used(self, name: str) -> bool:
        return name != "folds" or self.spec.judge == "folds"


class CompareForm(StudyForm):
    """The form for comparing training methods, with a check box for each."""

    def add_parts(self) -> None:
        self.boxes = {name: QCheckBox(_(title)) for name, title in METHOD_TITLES.items()}
        self.parts.addLayout(column(6, heading(_("Methods")), *self.boxes.values(), None))
        for name, box in self.boxes.items():
            box.setChecked(name in self.spec.methods)
            box.clicked.connect(self._take_ticks)
        self.boxes["own"].setToolTip(tip(_("Its own recipe, if that is none of the others.")))
        self.boxes["restarts"].setToolTip(
            tip(_("Plain BP from several random starts, at the cost of the genetic search."))
        )

    def _take_ticks(self) -> None:
        self.change("methods", tuple(name for name, box in self.boxes.items() if box.isChecked()))


class InputsForm(StudyForm):
    """A form with a table of the inputs, in which numbers are typed and classes are chosen."""

    def add_table(self, headings: list[str], any_class: str | None) -> None:
        """Add the table, with a column of numbers for each heading.

        `any_class` is the text of the option that leaves a class free, or None if a class must be
        chosen.
        """
        inputs = self.listed()
        self.table = table = TextTable(_("Inputs"))
        cells, header = table.cells, table.horizontalHeader()
        cells.look = lambda place, index: CellStyle(
            reason="" if index else inputs[place].name, alignment=LEFT
        )
        cells.can_edit = lambda place, index: index > 0 and isinstance(inputs[place], NumberCoding)
        cells.typed.connect(self._take_cell)
        first_heading = (
            _("column") if any(each in inputs for each in self.coding.targets) else _("input")
        )
        cells.show_cells([first_heading, *headings], range(len(inputs)), self._cell_text)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        table.verticalHeader().hide()
        table.setShowGrid(True)
        table.setSelectionMode(table.SelectionMode.NoSelection)
        table.setEditTriggers(table.EditTrigger.AllEditTriggers)
        table.setStyleSheet(
            "QTableView::item { padding: 0 3px } QLineEdit { border-radius: 0; padding: 0 2px }"
        )
        for place, coding in enumerate(inputs):
            if isinstance(coding, ClassCoding):
                table.setIndexWidget(cells.index(place, 1), self._class_choice(coding, any_class))
                if len(headings) > 1:
                    table.setSpan(place, 1, 1, len(headings))
        table.narrowest, table.cell_padding = 16 // len(headings), 14
        table.fit_columns()
        table.verticalScrollBar().valueChanged.connect(table.widen_columns)
        self.parts.addWidget(table, 1)

    def listed(self) -> tuple[ColumnCoding, ...]:
        """The columns of the data that get a row in the table."""
        return self.free

    def numbers_of(self, coding: NumberCoding) -> list[float | None]:
        """The numbers in a column's row of the table. None is an empty cell."""
        raise NotImplementedError

    def take_numbers(self, name: str, numbers: list[float | None]) -> None:
        """Put the edited numbers of a column's row into the specification."""
        raise NotImplementedError

    def completed(self, spec: Any) -> Any:
        inputs, fixed = self.free, {}
        for name, given in spec.fixed.items():
            with suppress(InputError):  # the model has since lost that input or class
                place = place_of([coding.name for coding in inputs], name)
                number = typical_row(inputs, {name: given})[place]
                fixed[inputs[place].name] = shown(inputs[place], number)
        return spec.but(fixed=fixed)

    def input_named(self, name: str) -> str:
        """An input's name as the model spells it, or "" if there is no such input."""
        return _spelling_in([coding.name for coding in self.free], name)

    def _cell_text(self, place: int, index: int) -> str:
        coding = self.listed()[place]
        if index == 0:
            return coding.name
        number = self.numbers_of(coding)[index - 1] if isinstance(coding, NumberCoding) else None
        return "" if number is None else f"{number:.6g}"

    def _take_cell(self, place: int, index: int, text: str) -> None:
        coding = self.listed()[place]
        assert isinstance(coding, NumberCoding)
        typed, numbers = typed_number(text.strip()), self.numbers_of(coding)
        if typed is None and (text.strip() or coding in self.free):
            self.refused.emit(_("{name} must be a number.").format(name=coding.name))
        else:
            numbers[index - 1] = typed
            self.take_numbers(coding.name, numbers)
        self.table.widen_columns()
        self.table.viewport().update()

    def _class_choice(self, coding: ClassCoding, any_class: str | None) -> ComboBox:
        choice = ComboBox(coding.name)
        if any_class is not None:
            choice.addItem(any_class, None)
        for name in coding.classes:
            choice.addItem(name, name)
        usual = None if any_class else coding.classes[coding.fill]
        choice.setCurrentIndex(max(choice.findData(self.spec.fixed.get(coding.name, usual)), 0))

        def take() -> None:
            fixed = self.spec.fixed | {coding.name: choice.currentData()}
            self.change("fixed", {name: each for name, each in fixed.items() if each is not None})

        choice.activated.connect(take)
        return choice


class ResponseForm(InputsForm):
    """The form for varying one or two inputs while the others are held."""

    def completed(self, spec: Response) -> Response:
        across, up = self.input_named(spec.across), self.input_named(spec.up)
        return super().completed(spec).but(across=across, up=up if across not in ("", up) else "")

    def choices(self) -> dict[str, Mapping[str, str]]:
        names = {coding.name: coding.name for coding in self.free}
        return {"across": {"": _("each input")} | names, "up": {"": _("nothing")} | names}

    def is_used(self, name: str) -> bool:
        return name != "up" or bool(self.spec.across)

    def add_parts(self) -> None:
        self.add_table([_("held at")], None)

    def numbers_of(self, coding: NumberCoding) -> list[float | None]:
        given = self.spec.fixed.get(coding.name)
        return [given if isinstance(given, float) else coding.fill]

    def take_numbers(self, name: str, numbers: list[float | None]) -> None:
        self.change("fixed", self.spec.fixed | {name: numbers[0]})


class OptimiseForm(InputsForm):
    """The form for finding the best inputs within bounds."""

    def completed(self, spec: Optimise) -> Optimise:
        outputs = output_names(self.coding.targets)
        target = _spelling_in(outputs, spec.target) or "".join(outputs[:1])
        names = [coding.name for coding in self.listed()]
        bounds = {_spelling_in(names, name): ends for name, ends in spec.bounds.items()}
        bounds.pop("", None)
        return super().completed(spec).but(target=target, bounds=bounds)

    def choices(self) -> dict[str, Mapping[str, str]]:
        return {"target": {name: name for name in output_names(self.coding.targets)}}

    def listed(self) -> tuple[ColumnCoding, ...]:
        """The inputs and, if there are several targets, the numeric targets.

        One target can then be kept within bounds while another is optimised, and so can a derived
        input that follows the others.
        """
        targets = self.coding.targets
        numbers = [each for each in targets if isinstance(each, NumberCoding) and len(targets) > 1]
        inputs = [c for c in self.coding.inputs if isinstance(c, NumberCoding) or c in self.free]
        return *inputs, *numbers

    def is_used(self, name: str) -> bool:
        return name != "value" or self.spec.aim == "value"

    def add_parts(self) -> None:
        inputs, editor = self.coding.inputs, self.form.editors["sum"]
        kept = [
            sum_text([inputs[place].name for place in places], total)
            for places, total in mixtures_in(self.project.dataset)
        ]
        if kept and isinstance(editor, QLineEdit):  # which the search keeps unless told otherwise
            editor.setPlaceholderText("; ".join(kept))
        self.mixer = button(_("Pick the parts of a mixture…"), self._ask_for_mixture, "link")
        self.parts.addLayout(row(None, self.mixer))
        self.add_table([_("from"), _("to")], _("any"))

    def _ask_for_mixture(self) -> None:
        parts = [each for each in self.free if isinstance(each, NumberCoding)]
        MixtureDialog(self, parts, partial(self.change, "sum")).open()

    def numbers_of(self, coding: NumberCoding) -> list[float | None]:
        if isinstance(given := self.spec.fixed.get(coding.name), float):
            return [given, given]
        usual = (coding.lowest, coding.highest) if coding in self.free else (None, None)
        return list(self.spec.bounds.get(coding.name, usual))

    def take_numbers(self, name: str, numbers: list[float | None]) -> None:
        fixed = {other: each for other, each in self.spec.fixed.items() if other != name}
        self.take({"bounds": self.spec.bounds | {name: tuple(numbers)}, "fixed": fixed})


def _spelling_in(names: list[str], name: str) -> str:
    """A name as it is spelt in `names`, or "" if it is not there."""
    try:
        return names[place_of(names, name)]
    except InputError:
        return ""


FORMS: dict[type[Spec], type[StudyForm]] = {
    Sweep: SweepForm,
    Compare: CompareForm,
    Response: ResponseForm,
    Optimise: OptimiseForm,
}


def form_for(project: Project, spec: Spec) -> StudyForm:
    return FORMS.get(type(spec), StudyForm)(project, spec)
