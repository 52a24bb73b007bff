"""What the canvas's gestures cost the window's thread, painting included. A frame has 33 ms."""

import time

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from annsim.gui.window.main_window import MainWindow
from annsim.project.edits.neurons import Neuron
from tests.benchmarks.bench_window import start_application, wait, workloads


def milliseconds(steps):
    """The median and the longest processor time, which other programs do not lengthen."""
    times = []
    for step in steps:
        started = time.thread_time()
        step()
        QApplication.processEvents()
        QApplication.processEvents()  # the scene asks for its repaint in the first round
        times.append(1000 * (time.thread_time() - started))
    return f"{np.median(times):7.1f} /{max(times):4.0f}"


def measure(window, project):
    window.document.open(project)
    wait(1)
    canvas, hidden = window.canvas, project.network.order[1]

    def moves(points):
        return [lambda at=at: QTest.mouseMove(canvas.viewport(), at) for at in points]

    neurons = [Neuron(hidden.name, unit % hidden.size) for unit in range(0, 120, 3)]
    on_neurons = [canvas.mapFromScene(canvas.drawing.place_of(each).center()) for each in neurons]
    over_neurons = milliseconds(moves(on_neurons))
    over_weights = milliseconds(moves(at - QPoint(110, 0) for at in on_neurons))
    card = canvas.drawing.layers[hidden.name]
    title = canvas.mapFromScene(card.mapToScene(card.title.center()))
    QTest.mousePress(canvas.viewport(), Qt.MouseButton.LeftButton, pos=title)
    dragging = milliseconds(moves(title + QPoint(0, 30 * (step % 3)) for step in range(1, 31)))
    QTest.mouseRelease(canvas.viewport(), Qt.MouseButton.LeftButton, pos=title)
    print(f"  {project.network.sizes:12}{over_neurons}{over_weights}{dragging}")


def main():
    application = start_application()
    window = MainWindow()
    window.resize(1600, 960)
    window.show()
    print(f"\nThe canvas ({application.platformName()}), in ms for each move: median / longest")
    print(f"  {'':12}{'on neurons':>13}{'on weights':>13}{'dragging':>13}")
    for project in workloads():
        measure(window, project)
    window.close_without_asking()
