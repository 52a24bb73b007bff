"""Keeps a recovery copy of unsaved work, and offers it at the next start after a crash.

Each window holds a lock beside its copy. A copy whose lock can be taken was left by a program that
has died.
"""

import shutil
import uuid
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path

import platformdirs
from PySide6.QtCore import QLockFile, QObject, QTimer
from PySide6.QtWidgets import QWidget

from annsim.files import replacing
from annsim.gui.files.projects import FileCommands
from annsim.gui.jobs.jobs import Job, Queue
from annsim.gui.state.document import Document
from annsim.gui.widgets import dialogs
from annsim.i18n import _
from annsim.project import file
from annsim.project.project import Project
from annsim.value import Value

EVERY_MILLISECONDS = 10_000


class Origin(Value):
    """The project file that a recovery copy stands for.

    `stamp` identifies that file's state when it was last read or written.
    """

    path: str | None = None
    stamp: str = ""


def recovery_folder() -> Path:
    return platformdirs.user_data_path("annsim", False) / "recovery"


class RecoveryCopy:
    """A recovery copy on disk: a project, its origin and a lock.

    Each copy has its own folder, so that a half-written file is deleted with the copy.
    """

    def __init__(self, name: str) -> None:
        self._folder = recovery_folder() / name
        self.path, self._origin = self._folder / "project.annsim", self._folder / "origin.json"
        self.lock = QLockFile(f"{self._folder}.lock")
        self.lock.setStaleLockTime(0)  # the lock expires when its owner dies, never by age

    def write(self, project: Project, origin: Origin) -> None:
        with suppress(OSError):  # the save below reports the failure
            recovery_folder().mkdir(parents=True, exist_ok=True)
            if not self.lock.isLocked():
                self.lock.tryLock(0)
            self._folder.mkdir(exist_ok=True)
        # The origin is cleared first, so that a crash cannot leave a project with another's origin.
        if origin != self.origin():
            self._write_origin(Origin())
        file.save(project, self.path)
        if origin != self.origin():
            self._write_origin(origin)

    def _write_origin(self, origin: Origin) -> None:
        with replacing(self._origin) as stream:
            stream.write(origin.model_dump_json().encode())

    def origin(self) -> Origin:
        try:
            return Origin.model_validate_json(self._origin.read_bytes())
        except (OSError, ValueError):
            return Origin()

    def discard(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
        self.lock.unlock()


def latest_orphan() -> RecoveryCopy | None:
    """The newest recovery copy that no running program owns, locked for the caller."""
    orphans = []
    for folder in recovery_folder().glob("*/"):
        if (copy := RecoveryCopy(folder.name)).lock.tryLock(0):
            if copy.path.exists():
                orphans.append(copy)
            else:
                copy.discard()
    orphans.sort(key=lambda copy: copy.path.stat().st_mtime, reverse=True)
    for older in orphans[1:]:
        older.lock.unlock()
    return orphans[0] if orphans else None


class Autosave(QObject):
    """Writes a window's recovery copy at intervals, and deletes it when the work is saved."""

    def __init__(self, window: QWidget, document: Document, files: FileCommands) -> None:
        super().__init__(window)
        self._window, self._document, self._files = window, document, files
        self._copy = RecoveryCopy(uuid.uuid4().hex)
        self._kept: Project | None = None  # what the copy holds
        self._writing = Job()
        self.timer = QTimer(self, interval=EVERY_MILLISECONDS)
        self.timer.timeout.connect(self.keep)
        self.timer.start()
        self._stamp = document.stamp  # of the project's own file, when the copy was made
        document.state_changed.connect(self._forget_if_saved)

    def keep(self) -> None:
        """Write the recovery copy, if there is unsaved work that it does not hold yet."""
        document = self._document
        project = (
            document.pending_result(document.full_project)
            if document.pending_result
            else document.full_project
        )
        is_unsaved = document.has_unsaved_work or project is not document.full_project
        if not is_unsaved or project is self._kept or self._writing.is_running:
            return
        self._kept, self._stamp = project, document.stamp
        origin = Origin(path=document.path and str(document.path), stamp=document.stamp)
        write = partial(self._copy.write, self._kept, origin)
        self._writing = document.jobs.start(write, on_error=self._warn, queue=Queue.AUTOSAVE)

    def keep_and_stop(self) -> None:
        """Bring the recovery copy up to date and wait for it, as the program is about to end."""
        self.timer.stop()
        self._document.stop_all()
        self._writing = Job()  # so that the copy is queued behind any that is being written
        self.keep()
        self._document.jobs.wait_for(Queue.AUTOSAVE)

    def _warn(self, _reason: str) -> None:
        self._kept = None
        sentence = _("No recovery copy can be written in {folder}, so save your work yourself.")
        self._document.refused.emit(sentence.format(folder=recovery_folder()))

    def _forget_if_saved(self) -> None:
        """Delete the recovery copy once the work is saved.

        A save during a run leaves the project modified, but the copy is then older than the file.
        """
        document = self._document
        is_saved = document.stamp != self._stamp or not (
            document.has_unsaved_work or document.pending_result
        )
        if self._kept is not None and is_saved:
            self._kept = None
            document.jobs.start(self._copy.discard, queue=Queue.AUTOSAVE)

    def close(self) -> None:
        """Stop, and delete the copy. The user has saved the work or has chosen to discard it."""
        self.timer.stop()
        self._document.jobs.wait_for(Queue.AUTOSAVE)
        self._copy.discard()

    def offer_recovery(self) -> None:
        """Offer to recover the work that a crashed program left, if there is any.

        On Cancel, the copy is offered again at the next start.
        """
        if (orphan := latest_orphan()) is None:
            return

        def discard() -> None:
            orphan.discard()
            self.offer_recovery()

        def recover() -> None:
            load = partial(file.load, orphan.path)
            self._document.jobs.start(load, when_safe, description=_("Recovering…"))

        def when_safe(project: Project) -> None:
            self._files.when_safe(partial(self._adopt, orphan, project))

        path = orphan.origin().path
        question = _("annsim stopped before {name} was saved. There is a copy from {time}.").format(
            name=Path(path).name if path else _("a new project"),
            time=f"{datetime.fromtimestamp(orphan.path.stat().st_mtime):%Y-%m-%d %H:%M}",
        )
        dialogs.ask(self._window, question, {_("Recover"): recover, _("Discard"): discard})

    def _adopt(self, orphan: RecoveryCopy, project: Project) -> None:
        """Open a recovered project as unsaved work, and take over its recovery copy."""
        origin = orphan.origin()
        self._document.open(project)
        self._document.mark_unsaved(Path(origin.path) if origin.path else None, origin.stamp)
        self._document.jobs.start(self._copy.discard, queue=Queue.AUTOSAVE)
        self._copy, self._kept, self._stamp = orphan, project, origin.stamp
