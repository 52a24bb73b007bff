"""The memory of the window over ten million epochs, and the time to rewind such a run.

It reads the resident size from /proc, so it runs on Linux.
"""

import os
import time

from PySide6.QtWidgets import QApplication

from annsim.gui.application import configure
from annsim.gui.state.training_thread import FULL_SPEED
from annsim.gui.window.main_window import MainWindow
from annsim.project.undo import own_bytes
from tests.benchmarks.bench_window import wait
from tests.benchmarks.first_minute import resident_mebibytes
from tests.support import dataset, project_for

EPOCHS = 10_000_000
READINGS = 10


def main():
    if not os.environ.get("DISPLAY"):
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    configure(QApplication.instance() or QApplication([]))
    xor = dataset([[0, 0], [0, 1], [1, 0], [1, 1]], [[0], [1], [1], [0]])
    window = MainWindow()
    window.resize(1600, 960)
    window.show()
    document = window.document
    # The rate is so small that the error never reaches 0, which would end the run.
    document.open(project_for(xor, [2], "traingd", lr=1e-5, epochs=EPOCHS, min_grad=0))
    document.training.worker.speed = FULL_SPEED
    document.training.start()

    print(f"\nThe window's memory while a 2-2-1 network trains for {EPOCHS:,} epochs")
    for reading in range(1, READINGS + 1):
        while (
            document.training.is_running and document.project.epoch < reading * EPOCHS // READINGS
        ):
            wait(0.05)
        project = document.project
        print(
            f"  epoch {project.epoch:10,}{resident_mebibytes():7.1f} MiB resident"
            f"{own_bytes(project.run, project.data) / 2**20:6.2f} MiB in the run"
        )
    assert document.project.epoch == EPOCHS

    started = time.perf_counter()
    document.rewind.go_to((EPOCHS * 2 // 3, 0))
    while document.rewind.target is not None:
        wait(0.01)
    print(
        f"  trained in {project.run.seconds:.1f} s; "
        f"rewound to epoch {document.project.epoch:,} in {time.perf_counter() - started:.1f} s"
    )
    window.close_without_asking()
