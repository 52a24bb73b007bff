"""Beginning a control bench: from a preset, or from a model that was identified from a log."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from annsim.bench.bench import Bench
from annsim.bench.presets import preset_bench
from annsim.gui.files.projects import FileCommands, project_kinds
from annsim.gui.state.document import Document
from annsim.gui.widgets import dialogs
from annsim.i18n import _
from annsim.project.edits.control import control_project, with_bench
from annsim.project.project import Project
from annsim.project.runs.precompile import FORWARD, SEQUENCE
from annsim.studies.bench_sources import bench_from

FIRST_PRESET = "gain_rises"  # on it, a controller that learns has something to show


class BenchCommands:
    """The commands that make a bench. A model's own project is never replaced without asking."""

    def __init__(self, window: QWidget, document: Document, files: FileCommands) -> None:
        self._window, self._document, self._files = window, document, files

    def new(self) -> None:
        self._files.when_safe(lambda: self._open(preset_bench(FIRST_PRESET)))

    def close_loop(self) -> None:
        """Begin a new project whose plant is the open project's model."""
        self._document.training.pause()

        def begin(bench: Bench) -> None:
            self._open(bench)
            self._document.mark_unsaved()  # it may hold the model's only copy

        self._copy_model(
            self._document.project, lambda bench: self._files.when_safe(partial(begin, bench))
        )

    def choose_model(self) -> None:
        """Ask for a saved model, and make it the plant of the open bench."""

        def use(bench: Bench) -> None:
            self._document.edit(_("Change the plant"), partial(with_bench, bench=bench))

        title = _("Choose a project with a plant's model")
        take = partial(self._copy_model, then=use)
        dialogs.choose_file(self._window, title, project_kinds(), take, self._files.folder)

    def _open(self, bench: Bench) -> None:
        self._document.open(control_project(bench))

    def _copy_model(self, model: Project | Path, then: Callable[[Bench], object]) -> None:
        opening = self._document.opening
        self._document.jobs.start(
            partial(bench_from, {"model": model}),
            lambda bench: self._document.opening == opening and then(bench),
            description=_("Making the model into a plant…"),
            needs=[FORWARD, SEQUENCE],
        )
