"""Starting the window."""

import ctypes
import signal
import sys
from pathlib import Path

from PySide6.QtCore import QSize, QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from annsim.gui import theme
from annsim.gui.autosave import Autosave
from annsim.gui.language import preferred_language, speak
from annsim.gui.mishaps import Mishaps
from annsim.gui.window import MainWindow
from annsim.project.course import names_a_lesson

USUAL_SIZE = QSize(1600, 960)


def configure(application: QApplication) -> None:
    application.setApplicationName("annsim")
    application.setStyle("Fusion")
    application.setWindowIcon(QIcon(str(theme.resource("icons/annsim.svg"))))
    # The worker needs the GIL for a moment between slices, and would wait 5 ms for it each time.
    sys.setswitchinterval(0.0005)


def start() -> QApplication:
    if sys.platform == "win32":  # or the taskbar takes the window for Python's, icon and all
        ctypes.windll.shell32.SetCurrentProcessExplicitAppUserModelID("annsim")
    application = QApplication(sys.argv[:1])
    configure(application)
    speak(preferred_language())
    return application


def run(file: Path | None) -> int:
    application = start()
    window = MainWindow()
    Mishaps(window)
    autosave = Autosave(window, window.document, window.files)
    if file is None:
        window.show_start_page()
    room = application.primaryScreen().availableSize()
    window.resize(USUAL_SIZE.boundedTo(room))
    if window.size() == USUAL_SIZE:
        window.show()
    else:
        window.showMaximized()
    signal.signal(signal.SIGINT, lambda *_signal: QTimer.singleShot(0, window.close))
    document = window.document
    QTimer.singleShot(
        0, lambda: document.background.compile_ahead(document.project.stage.rule.name)
    )
    if file is not None and names_a_lesson(file):
        window.files.open_lesson(str(file))
    elif file is not None:
        window.files.open(file.resolve())
    QTimer.singleShot(0, autosave.offer_recovery)
    status = application.exec()
    if window.is_closed:  # and was not just left behind, as when the system shuts down
        autosave.close()
    return status
