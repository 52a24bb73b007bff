"""Draws the lessons' thumbnails and the manual's screenshots. Run with `./dev pictures [ID...]`."""

import os
import sys
import tempfile
from pathlib import Path

from PySide6.QtCore import QSettings, QSize
from PySide6.QtGui import QImage

from annsim.gui.figure import as_image, figure_of_view
from annsim.gui.window import MainWindow
from annsim.project import course
from annsim.project.study_specs import Spec
from tests.benchmarks.bench_window import start_application, wait
from tests.lessons.student import Student

THUMBNAIL, DRAWN_AT = QSize(440, 228), QSize(480, 249)
DOCS = Path(__file__).parents[1] / "docs"


def settle(window):
    for _ in range(3):
        wait(0.1)
        while window.document.background.pending or window.document.is_training:
            wait(0.05)


def save(image, path):
    image.convertToFormat(QImage.Format.Format_RGB32).save(str(path), quality=0)


def draw_thumbnail(window, lesson_id):
    """The lesson's most telling view, once its first button has been pressed."""
    student = Student(course.open_lesson(lesson_id))
    lesson = student.project.lesson
    if isinstance(lesson.experiments[0].then, Spec):
        project = student.project.train()
    else:
        project = student.press(0)
    window.document.open(project)
    settle(window)
    shown = [dock.view for dock in window.view_area.docks.values() if dock.isVisible()]
    view = window.stand_in.view or max(shown, key=lambda view: (view.name != "arithmetic", view.parentWidget().x()))
    image = as_image(figure_of_view(view), DRAWN_AT, THUMBNAIL)
    save(image, course.folder() / "thumbnails" / f"{lesson_id}.png")


def main(wanted):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    start_application()
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, tempfile.mkdtemp())
    window = MainWindow()
    window.resize(1366, 740)
    window.show()
    for lesson_id in wanted or course.lessons():
        draw_thumbnail(window, lesson_id)
    window.close_without_asking()


if __name__ == "__main__":
    main(sys.argv[1:])
