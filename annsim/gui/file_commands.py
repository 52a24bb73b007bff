"""Opening, saving, importing and predicting. Files are read and written off the window's thread."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from threading import Event

from PySide6.QtWidgets import QApplication, QWidget

from annsim.data import tsplib
from annsim.data.dataset import Dataset
from annsim.data.generators import Generator
from annsim.data.reader import read_table
from annsim.data.source import SUFFIXES, Source
from annsim.data.table import Table
from annsim.data.writer import save_csv
from annsim.files import refuse_overwriting, stamp_of
from annsim.gui import dialogs
from annsim.gui.data_changes import prepare_and_use
from annsim.gui.document import Document
from annsim.gui.import_dialog import ImportDialog
from annsim.gui.prediction_dialog import PredictionDialog, predict_source
from annsim.gui.preferences import remember_file
from annsim.gui.reading_dialog import preview
from annsim.i18n import _
from annsim.project import course, file
from annsim.project.centres import rows_in_model
from annsim.project.clusters import cluster_layer
from annsim.project.new_rows import PredictedRows
from annsim.project.project import Project
from annsim.project.templates.base import only_labels_targets
from annsim.project.templates.registry import template_for, untouched_template
from annsim.project.templates.salesman import open_cities, with_cities

Then = Callable[[], object]


def _data_kinds() -> str:
    patterns = " ".join(f"*{suffix}" for suffix in (*SUFFIXES, tsplib.SUFFIX))
    return f"{_('Tables')} ({patterns});;{_('All files')} (*)"


def _project_kinds() -> str:
    return f"{_('annsim projects')} (*{file.SUFFIX})"


class FileCommands:
    def __init__(self, window: QWidget, document: Document) -> None:
        self._window, self._document = window, document
        self._background = document.background
        self._folder = Path.cwd()
        self._data_files: list[Path] = []  # those that have been read, which no export replaces
        self._last_stamp = ""  # of a save that the document may not have heard of yet

    def when_safe(self, then: Then) -> None:
        """Call `then` once nothing unsaved would be lost by it."""
        self._document.stop_all()
        if not self._document.is_modified:
            then()
            return
        answers: dict[str, Then] = {_("Save"): partial(self.save, then), _("Discard"): then}
        dialogs.ask(self._window, _("Save the changes to this project?"), answers)

    def new(self) -> None:
        self.when_safe(lambda: self._document.open(Project()))

    def choose_and_open(self) -> None:
        kinds = f"{_project_kinds()};;{_data_kinds()}"
        dialogs.choose_file(self._window, _("Open"), kinds, self.open, self._folder)

    def open(self, path: Path) -> None:
        """Open a project, or take any other file for data."""
        if path.suffix.lower() not in (file.SUFFIX, ".json"):
            self.open_data(path)
            return

        def load() -> None:
            opening = _("Opening {file}…").format(file=path.name)
            left = self._document.whole
            self._background.run(
                opening, lambda: (stamp_of(path), file.load(path)), partial(arrived, left)
            )

        def arrived(left: Project, read: tuple[str, Project]) -> None:
            stamp, project = read
            if self._document.whole is left:
                remember_file(path)
                self._document.open(project, path, stamp)
            else:  # it was edited while the file was read
                self.when_safe(load)

        # The question comes first, as the answer may be to save over this very file.
        self._folder = path.parent
        self.when_safe(load)

    def open_lesson(self, lesson_id: str) -> None:
        if lesson_id in course.lesson_ids():
            self.when_safe(lambda: self._document.open(course.open_lesson(lesson_id)))

    def save(self, then: Then | None = None) -> None:
        if self._document.path is None:
            self.save_as(then)
        else:
            self._write(self._document.path, then, unless_changed=True)

    def save_as(self, then: Then | None = None) -> None:
        write = partial(self._write, then=then)
        dialogs.choose_file(
            self._window, _("Save"), _project_kinds(), write, self.suggestion(), True
        )

    def export(
        self,
        title: str,
        name: str,
        write: Callable[[Path], object],
        parent: QWidget | None = None,
        then: Then = lambda: None,
        stop: Event | None = None,
    ) -> None:
        """Ask where to put a file, suggesting `name`. It may replace no file in use."""
        suggestion = self._folder / re.sub(r'[\\/:*?"<>|]', "-", name)
        in_use = [path for path in (self._document.path, *self._data_files) if path is not None]

        def saved(path: Path) -> None:
            self._tell_saved(path)
            then()

        def job(path: Path) -> Path:
            refuse_overwriting(path, in_use)
            write(path)
            return path

        def start(path: Path) -> None:
            self._background.run(_("Saving…"), partial(job, path), saved, stop=stop)

        kinds = f"{suggestion.suffix[1:].upper()} (*{suggestion.suffix})"
        dialogs.choose_file(parent or self._window, title, kinds, start, suggestion, saving=True)

    def save_model(self) -> None:
        project = self._document.project
        write = partial(file.save, project, model_only=True)
        export = partial(self.export, _("Save model only"), self.suggestion("-model").name, write)
        if caution := rows_in_model(project):
            dialogs.ask(self._window, caution, {_("Save it with those rows"): export})
        else:
            export()

    def suggestion(self, ending: str = "") -> Path:
        path, data = self._document.path, self._document.project.data
        name = data.table.name if data else ""
        stem = path.stem if path else name if re.fullmatch(r"[\w .-]+", name) else "network"
        return self._folder / f"{stem}{ending}{file.SUFFIX}"

    def _write(self, path: Path, then: Then | None, unless_changed: bool = False) -> None:
        document, project, opening = self._document, self._document.whole, self._document.opening
        known_stamp = document.stamp

        def job() -> str | None:
            if unless_changed and stamp_of(path) not in ("", known_stamp, self._last_stamp):
                return None
            refuse_overwriting(path, self._data_files)
            project.save(path)
            self._last_stamp = stamp_of(path)
            return self._last_stamp

        def saved(stamp: str | None) -> None:
            if stamp is None:
                self._ask_about_conflict(path, then)
                return
            self._folder = path.parent
            remember_file(path)
            if document.opening == opening:  # or another project has been opened meanwhile
                document.mark_saved(project, path, stamp)
            self._tell_saved(path)
            if then is not None:
                self.when_safe(then)  # it may have been edited again meanwhile

        self._background.run(_("Saving…"), job, saved)

    def _ask_about_conflict(self, path: Path, then: Then | None) -> None:
        question = _(
            "{file} has been changed elsewhere since you opened it, perhaps in another window."
        )
        answers: dict[str, Then] = {
            _("Save as…"): partial(self.save_as, then),
            _("Overwrite it"): partial(self._write, path, then),
        }
        dialogs.ask(self._window, question.format(file=path.name), answers)

    def _tell_saved(self, path: Path) -> None:
        self._document.told.emit(_("Saved {file}.").format(file=path.name))

    def choose_data(self) -> None:
        dialogs.choose_file(
            self._window, _("Open data"), _data_kinds(), self.open_data, self._folder
        )

    def open_data(self, path: Path, use: Callable[[Table], object] | None = None) -> None:
        self._folder = path.parent
        reading = _("Reading {file}…").format(file=path.name)
        self._data_files.append(path)
        if path.suffix.lower() == tsplib.SUFFIX:
            self._background.run(reading, partial(open_cities, path), self._visit)
            return
        opened = partial(Source.open, path)
        if use is None:
            self._preview_and_learn(reading, opened)
        else:
            preview(self._window, self._background, reading, opened, use)

    def _preview_and_learn(self, reading: str, opened: Callable[[], Source]) -> None:
        def suited(table: Table) -> Table:
            needs_no_target = only_labels_targets(self._document.project)
            return table.with_labels_only() if needs_no_target else table

        preview(self._window, self._background, reading, opened, self.learn_from, suited)

    def _visit(self, cities: Dataset) -> None:
        self._document.pause()
        if self._document.edit(_("Open data"), partial(with_cities, data=cities)):
            self._document.opened.emit()

    def choose_rows(self, parent: QWidget, title: str, use: Callable[[Table], object]) -> None:
        """A table for a model that has settled the roles of the columns already."""

        def read(path: Path) -> None:
            self._folder = path.parent
            self._data_files.append(path)
            reading = _("Reading {file}…").format(file=path.name)
            self._background.run(reading, partial(read_table, path), use)

        dialogs.choose_file(parent, title, _data_kinds(), read, self._folder)

    def fit(self) -> None:
        from annsim.gui.fit_dialog import FitDialog

        FitDialog(self._window, self._document).open()

    def choose_and_fit(self) -> None:
        """From a file straight to the automatic fit."""

        def begin(data: Dataset) -> None:
            self._document.open(Project())  # so that Save does not put it in the last one's file
            if self._document.edit(_("Open data"), lambda _old: Project(data=data)):
                self._document.opened.emit()
                self.fit()

        def fit(table: Table) -> None:
            self._background.run(
                _("Preparing the data…"),
                partial(Dataset.prepare, table),
                lambda data: self.when_safe(partial(begin, data)),
            )

        then = partial(self.open_data, use=fit)
        dialogs.choose_file(self._window, _("Fit my data"), _data_kinds(), then, self._folder)

    def paste_data(self) -> None:
        pasted = partial(Source, _("Pasted cells"), QApplication.clipboard().text())
        self._preview_and_learn(_("Reading the pasted cells…"), pasted)

    def learn_from(self, table: Table) -> None:
        project = self._document.project
        template = template_for(project.stage.rule.name)
        if (chosen := untouched_template(project)) is not None:  # so it is made anew, to fit
            prepare_and_use(
                self._document,
                _("Open data"),
                lambda: chosen.recode(Dataset.prepare(table)),
                edit=partial(chosen.build, rule=None),
            )
            return

        def prepare() -> Dataset:
            data = Dataset.prepare(table)
            return template.recode(data) if cluster_layer(project) else data  # which is not split

        prepare_and_use(self._document, _("Open data"), prepare)

    def edit_columns(self) -> None:
        if (data := self._document.project.data) is not None:

            def use(table: Table) -> None:
                if table != data.table:
                    prepare_and_use(
                        self._document, _("Change roles"), partial(data.with_table, table)
                    )

            ImportDialog(self._window, data.table, use).open()

    def generate(self, kind: type[Generator]) -> None:
        def use(generator: Generator) -> None:
            prepare_and_use(
                self._document, _(kind.title), generator.generate, partial(ask, generator)
            )

        def ask(generator: Generator, problem: str = "") -> None:
            """After a refusal it asks again, so that a typed formula is not lost."""
            dialog = dialogs.ValueDialog(self._window, _(kind.title), _("Generate"), generator, use)
            dialog.problem.setText(problem)
            dialog.open()

        if kind.model_fields:
            ask(kind())
        else:
            use(kind())

    def choose_and_predict(self) -> None:
        title = _("Choose the rows to predict")
        dialogs.choose_file(self._window, title, _data_kinds(), self._predict, self._folder)

    def _predict(self, source: Path) -> None:
        self._folder = source.parent
        self._data_files.append(source)
        save = partial(self._save_predictions, f"{source.stem}-predicted.csv")
        predict_source(self._window, self._document, partial(Source.open, source), save)

    def predict_typed(self) -> None:
        save = partial(self._save_predictions, "predicted.csv")
        PredictionDialog(self._window, self._background, self._document.project, save).open()

    def _save_predictions(
        self, name: str, parent: QWidget, predicted: PredictedRows, then: Then
    ) -> None:
        def write(path: Path) -> None:
            save_csv(path, predicted.rows(with_remarks=bool(predicted.prediction.doubts)))

        self.export(_("Save predictions"), name, write, parent, then)
