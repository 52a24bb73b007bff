"""Opening, saving and exporting. Files are read and written off the window's thread."""

import json
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from annsim.bench.bench import Bench
from annsim.data.readers import tsplib
from annsim.data.readers.source import SUFFIXES
from annsim.errors import InputError
from annsim.files import read_bytes, refuse_overwriting, stamp_of
from annsim.gui.state.document import LESSON_STAMP, Document
from annsim.gui.system.preferences import remember_file, usual_folder
from annsim.gui.widgets import dialogs
from annsim.i18n import _
from annsim.job_control import JobControl
from annsim.project import file
from annsim.project.lessons import catalogue
from annsim.project.lessons.own_folder import open_own_lesson
from annsim.project.project import Project, blank_project
from annsim.project.rows_in_model import rows_in_model
from annsim.project.values.lesson import Lesson

Then = Callable[[], object]
Opened = tuple[Project, Path | None, str]  # with the project's own file, and that file's stamp


def data_kinds() -> str:
    """The file dialog's filter for data files."""
    patterns = " ".join(f"*{suffix}" for suffix in (*SUFFIXES, tsplib.SUFFIX))
    return f"{_('Tables')} ({patterns});;{_('All files')} (*)"


def project_kinds() -> str:
    return f"{_('annsim projects')} (*{file.SUFFIX})"


def _as_file_name(name: str) -> str:
    return re.sub(r'[\\/:*?"<>|]', "-", name)


def _looks_like_bench(path: Path) -> bool:
    """Whether a .json file names a key of a bench, and no format. Its JSON may be broken."""
    raw = read_bytes(path) if path.suffix.lower() == ".json" else b""
    keys = set(re.findall(r'"(\w+)"\s*:', raw.decode(json.detect_encoding(raw), "replace")))
    return "format" not in keys and not keys.isdisjoint(Bench.model_fields)


def _read_project_or_bench(path: Path) -> Opened:
    from annsim.studies.bench_sources import open_bench  # slow to import

    stamp = stamp_of(path)
    try:
        return file.load(path), path, stamp
    except InputError:
        if not _looks_like_bench(path):
            raise
    return open_bench(path), None, ""  # a new project, which Save must not write over the bench


class FileCommands:
    """The commands that open, save and export, with the questions that protect unsaved work."""

    def __init__(
        self, window: QWidget, document: Document, open_data: Callable[[Path], None]
    ) -> None:
        self._window, self._document, self._open_data = window, document, open_data
        self._jobs = document.jobs
        self.folder = usual_folder()  # where the next file dialog begins
        self._data_files: set[Path] = set()  # those read so far, which no export replaces
        self._last_stamp = ""  # of the latest save, which the document may not know of yet

    def when_safe(self, then: Then) -> None:
        """Call `then`, after asking whether to save any unsaved work."""
        self._document.stop_all()
        if not self._document.has_unsaved_work:
            then()
            return
        answers: dict[str, Then] = {_("Save"): partial(self.save, then), _("Don't save"): then}
        question = _("Save the changes to “{name}”?").format(name=self._name or _("Untitled"))
        dialogs.ask(self._window, question, answers)

    def note_as_read(self, data_file: Path) -> None:
        """Record that a data file was read, so that no save or export overwrites it."""
        self.folder = data_file.parent
        self._data_files.add(data_file)

    def new(self, then: Then = lambda: None) -> None:
        def begin() -> None:
            self._document.open(blank_project())
            then()

        self.when_safe(begin)

    def choose_and_open(self) -> None:
        own = f"{_('Projects and MATLAB networks')} (*{file.SUFFIX} *.mat)"
        kinds = f"{own};;{_('Bench files')} (*.json);;{data_kinds()}"
        dialogs.choose_file(self._window, _("Open"), kinds, self.open, self.folder)

    def open(self, path: Path, as_lesson: bool = False) -> None:
        """Open a project or a bench file, or read any other file as data."""
        if path.suffix.lower() not in (file.SUFFIX, ".json"):
            self._open_data(path)
            return

        def read() -> Opened:
            if as_lesson:
                return open_own_lesson(path), path, LESSON_STAMP
            return _read_project_or_bench(path)

        def load() -> None:
            waiting = _("Opening {file}…").format(file=path.name)
            before = self._document.full_project
            self._jobs.start(read, partial(arrived, before), description=waiting)

        def arrived(before: Project, found: Opened) -> None:
            if self._document.full_project is before:
                if not as_lesson:
                    remember_file(path)
                self._document.open(*found)
            else:  # the open project was edited while the file was read
                self.when_safe(load)

        # The question comes first, as the answer may be to save over this very file.
        self.folder = self.folder if as_lesson else path.parent
        self.when_safe(load)

    def open_lesson(self, lesson: str | Path) -> None:
        """Open a lesson of the course by its id, or a lecturer's own by its file."""
        if isinstance(lesson, Path):
            self.open(lesson, as_lesson=True)
        elif lesson in catalogue.lesson_ids():
            self.when_safe(lambda: self._document.open(catalogue.open_lesson(lesson)))

    def save(self, then: Then | None = None) -> None:
        if self._document.path is None:
            self.save_as(then)
        elif not self._document.has_own_file:
            self.save_as(then, _("{name} - copy").format(name=self._name))
        else:
            self._write(self._document.path, then, unless_changed=True)

    def save_as(self, then: Then | None = None, name: str = "") -> None:
        """Ask where to save the project. `name` is suggested in place of the project's own."""
        write = partial(self._write, then=then)
        start = self.folder / _as_file_name(name + file.SUFFIX) if name else self.suggestion()
        dialogs.choose_file(self._window, _("Save"), project_kinds(), write, start, saving=True)

    def save_as_lesson(self, folder: Path, name: str, lesson: Lesson) -> None:
        """Save the project with this lesson, in a file that then counts as opened as a lesson."""

        def write(path: Path) -> None:
            if self._document.edit(title, lambda project: project.but(lesson=lesson)):
                self._write(path, None, as_lesson=True)

        start, title = folder / _as_file_name(name + file.SUFFIX), _("Save to my lessons")
        dialogs.choose_file(self._window, title, project_kinds(), write, start, saving=True)

    def export(
        self,
        title: str,
        name: str,
        write: Callable[[Path], object],
        parent: QWidget | None = None,
        then: Then = lambda: None,
        stop: JobControl | None = None,
    ) -> None:
        """Ask where to put a file, suggesting `name`, and call `write` in a job.

        The project's own file and the data files that have been read cannot be overwritten.
        """
        suggestion = self.folder / _as_file_name(name)
        in_use = [path for path in (self._document.path, *self._data_files) if path is not None]

        def saved(path: Path) -> None:
            self._tell_saved(path)
            then()

        def job(path: Path) -> Path:
            refuse_overwriting(path, in_use)
            write(path)
            return path

        def start(path: Path) -> None:
            self._jobs.start(partial(job, path), saved, description=_("Saving…"), control=stop)

        kinds = f"{suggestion.suffix[1:].upper()} (*{suggestion.suffix})"
        dialogs.choose_file(parent or self._window, title, kinds, start, suggestion, saving=True)

    def save_model(self) -> None:
        """Save only the model, with a warning first if the model contains rows of the data."""
        project = self._document.project
        write = partial(file.save, project, model_only=True)
        export = partial(self.export, _("Save model only"), self.suggestion("-model").name, write)
        if warning := rows_in_model(project):
            dialogs.ask(self._window, warning, {_("Save it with those rows"): export})
        else:
            export()

    def suggestion(self, ending: str = "") -> Path:
        """The path to suggest for saving the project, with `ending` added to its name."""
        return self.folder / _as_file_name(f"{self._name or 'network'}{ending}{file.SUFFIX}")

    @property
    def _name(self) -> str:
        """The document's name, or else its table's name, unless that is a formula."""
        data = self._document.project.data
        table = data.table.name if data and re.fullmatch(r"[\w .-]+", data.table.name) else ""
        return self._document.name or table or ("bench" if self._document.project.bench else "")

    def _write(
        self, path: Path, then: Then | None, unless_changed: bool = False, as_lesson: bool = False
    ) -> None:
        """Save in a job. With `unless_changed`, ask before overwriting changes made elsewhere."""
        document = self._document
        project, opening, known_stamp = document.full_project, document.opening, document.stamp
        data_files = list(self._data_files)

        def job() -> str | None:
            if unless_changed and stamp_of(path) not in ("", known_stamp, self._last_stamp):
                return None
            refuse_overwriting(path, data_files)
            file.save(project, path)
            self._last_stamp = stamp_of(path)
            return self._last_stamp

        def saved(stamp: str | None) -> None:
            if stamp is None:
                self._ask_about_conflict(path, then)
                return
            if not as_lesson:
                self.folder = path.parent
                remember_file(path)
            if document.opening == opening:  # or another project has been opened meanwhile
                document.mark_saved(project, path, LESSON_STAMP if as_lesson else stamp)
            self._tell_saved(path)
            if then is not None:
                self.when_safe(then)  # the project may have been edited again meanwhile

        self._jobs.start(job, saved, description=_("Saving…"))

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
