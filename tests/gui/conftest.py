import pytest
from PySide6.QtCore import QEvent, QSettings
from PySide6.QtGui import QCursor

from annsim.gui.application import configure
from annsim.gui.system.preferences import set_lessons_folder
from annsim.gui.window.main_window import MainWindow
from annsim.project.runs.precompile import FORWARD, compile_job
from tests.gui.user import User


@pytest.fixture(scope="session")
def application(qapp):
    configure(qapp)
    for job in (FORWARD, "trainlm", "traingd", "adam"):  # so that no test waits on the compiler
        compile_job(job)
    return qapp


@pytest.fixture
def start_annsim(application, qtbot, tmp_path):
    """Opens a window, with preferences of its own, and returns someone to work it."""
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path))
    set_lessons_folder(tmp_path / "lessons")
    QCursor.setPos(10, 10)  # where it begins, and not where the last test left it
    windows = []

    def start(project=None):
        window = MainWindow()
        windows.append(window)
        window.resize(1600, 960)
        with qtbot.waitActive(window):
            window.show()
        if project is not None:
            window.document.open(project)
        return User(window, qtbot)

    yield start
    for window in windows:
        window.close_without_asking()
        window.deleteLater()
    # No event loop runs between tests, and each window left over slows every change of theme.
    application.sendPostedEvents(None, QEvent.Type.DeferredDelete)
