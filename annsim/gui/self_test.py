"""Checks an installation from end to end, with the real window."""

import os
import tempfile
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from PySide6.QtGui import QFontMetrics, QImage
from PySide6.QtTest import QTest

from annsim.engine.jit import target
from annsim.gui.application import start
from annsim.gui.plots.figure import FigureFormat, render_figure
from annsim.gui.state.document import Document
from annsim.gui.state.training_thread import FULL_SPEED
from annsim.gui.system import theme
from annsim.gui.system.language import set_window_language
from annsim.gui.views.view_figure import figure_of_view
from annsim.gui.window.main_window import MainWindow
from annsim.i18n import _, language
from annsim.project.file import load
from annsim.project.lessons import catalogue

LESSON, EPOCHS = "bp-curve", 454
PATIENCE_SECONDS = 600  # the first run compiles the kernels


def checks(folder: Path) -> Iterator[tuple[str, bool]]:
    """Yield each check's title, and whether it passed.

    The project and the figure that the checks save are left in `folder`.
    """
    if target.processor()[0] != target.SHIPPED_FOR:
        yield from _window_checks(folder, ())
        return
    with tempfile.TemporaryDirectory() as empty_cache:
        os.environ["ANNSIM_CACHE_DIR"] = empty_cache
        yield from _window_checks(folder, catalogue.lessons())
        yield (
            _("Every lesson runs with no wait for compiling"),
            not any(Path(empty_cache).iterdir()),
        )


def _window_checks(folder: Path, more_lessons: Iterable[str]) -> Iterator[tuple[str, bool]]:
    """Yield the checks of the window, and then take a step of each of `more_lessons` in it."""
    start()
    usual = language()
    titles = [
        _("The window opens"),
        _("A lesson trains in the course's 454 epochs"),
        _("The project is saved and reopened"),
        _("A font has Chinese characters"),
        _("A figure with Chinese text is exported"),
    ]
    set_window_language("zh_CN")
    window = MainWindow()
    try:
        yield from zip(titles, _outcomes(window, folder), strict=True)
        for lesson in more_lessons:
            window.document.open(catalogue.open_lesson(lesson))
            window.document.training.step_once()
            _wait_until_idle(window.document)
    finally:
        window.close_without_asking()
        set_window_language(usual)


def _outcomes(window: MainWindow, folder: Path) -> Iterator[bool]:
    document = window.document
    window.resize(1280, 720)
    window.show()
    yield QTest.qWaitForWindowExposed(window)

    document.open(catalogue.open_lesson(LESSON))
    document.training.worker.speed = FULL_SPEED
    window.commands["train"].trigger()
    _wait_until_idle(document)
    yield document.project.epoch == EPOCHS

    document.project.save(folder / "自检.annsim", force=True)
    yield load(folder / "自检.annsim").weights.tolist() == document.project.weights.tolist()

    yield QFontMetrics(theme.font(theme.current().normal)).inFontUcs4(ord("误"))

    figure, chosen = figure_of_view(window.view_area.views["error"]), FigureFormat()
    (folder / "误差.png").write_bytes(render_figure(figure, chosen)())
    picture = QImage(str(folder / "误差.png"))
    drawing = render_figure(figure, chosen.but(kind="svg"))().decode()
    yield picture.size() == chosen.pixels(chosen.dpi) and "误差" in drawing


def _wait_until_idle(document: Document) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while (document.training.is_running or document.jobs.pending) and time.monotonic() < deadline:
        QTest.qWait(20)
        time.sleep(0.005)  # for the other threads, as qWait holds the GIL
