"""The report's figures. They are the window's own views, drawn by a second process.

That keeps Qt out of this package and out of a Python user's program, leaves the window free
meanwhile, and gives figures fit for paper whatever the window's theme.
"""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from threading import Event

from annsim.errors import InputError
from annsim.i18n import _, language
from annsim.project.project import Project

DRAW_COMMAND = "draw-figures"
POLL_SECONDS = 0.05
PROJECT_FILE, FIGURES_FILE = "project.annsim", "pictures.json"


@dataclass(frozen=True)
class ReportFigure:
    """A figure of the report, with its image embedded."""

    title: str
    source: str  # a data: URL, so that the page needs no other file
    is_wide: bool = False
    study: int | None = None  # the index in `Project.studies` of its study, if it has one


def drawn_offscreen(project: Project, stop: Event | None = None) -> list[ReportFigure]:
    """Draw the report's figures in a second process.

    Raises InterruptedError once `stop` is set.
    """
    is_installed_program = getattr(sys, "frozen", False)
    program = [sys.executable, *([] if is_installed_program else ["-P", "-m", "annsim"])]
    with TemporaryDirectory(prefix="annsim-") as folder:
        _as_kept(project).save(Path(folder, PROJECT_FILE))
        _run([*program, DRAW_COMMAND, folder, language()], stop or Event())
        return [
            ReportFigure(**each) for each in json.loads(Path(folder, FIGURES_FILE).read_bytes())
        ]


def _run(command: list[str], stop: Event) -> None:
    with (
        TemporaryFile() as errors,
        subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=errors,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        ) as process,
    ):
        while process.poll() is None:
            if stop.wait(POLL_SECONDS):
                process.kill()
                raise InterruptedError
        if process.returncode != 0:
            errors.seek(0)
            lines = errors.read().decode(errors="replace").strip().splitlines()
            message = _("The report's figures could not be drawn ({reason}).")
            raise InputError(message.format(reason=[process.returncode, *lines][-1]))


def _as_kept(project: Project) -> Project:
    """The project as it is sent to be drawn: showing its kept weights, with no past runs.

    Views show a paused run's latest weights, but the report is about the kept ones.
    """
    run = project.run
    if run is not None and run.best is not None and not run.is_finished:
        run = run.but(stopped_by="finished")
    return project.but(run=run and run.but(checkpoints=()), past_runs=())
