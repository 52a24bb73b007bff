"""Damages files and then uses them: `python -m tests.robustness.fuzz_files CASES FIRST`.

Each case is seeded by its number. It prints each different exception, and then one line of JSON.
"""

import contextlib
import faulthandler
import json
import os
import random
import sys
import tempfile
import time
import traceback
import warnings
from collections import Counter
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEvent, QSettings
from PySide6.QtWidgets import QApplication

from annsim import outputs
from annsim.analysis.diagnosis.checks import diagnose
from annsim.analysis.diagnosis.run_status import stop_summary
from annsim.analysis.scores.metrics import metrics
from annsim.errors import InputError
from annsim.export.formats import export
from annsim.gui import application
from annsim.gui.pages.results.page import STUDY_TABS, TAB_TITLES
from annsim.gui.system.preferences import set_lessons_folder
from annsim.gui.window.main_window import MainWindow
from annsim.project.edits import setup
from annsim.project.faults import find_faults
from annsim.project.lessons import experiments
from annsim.project.runs import rewind
from annsim.project.runs.trainer import Trainer
from annsim.project.templates.registry import TEMPLATES
from tests.robustness.damaged_files import DamagedFiles
from tests.robustness.families import BUILDERS, FAMILIES, HANDED_IN, ON_A_BENCH

PATIENCE = 600  # seconds for a case and its compiling, after which every thread's stack is printed
SHARE_DRAWN = 0.2  # of the files that open, as the window takes most of the time


class FileFuzzer:
    def __init__(self, folder, names):
        self.folder, self.files, self.case = folder, DamagedFiles(folder, names), ""
        self.faults, self.outcomes = Counter(), Counter()
        self.opened, self.refused = Counter(), Counter()  # by the kind of file
        self.window = MainWindow()
        self.window.resize(1100, 640)
        self.window.show()

    @property
    def harm(self):
        return f"{self.case} {self.files.harm}"

    def record(self, kind, error, trace):
        place = (kind, *(frame[:2] for frame in traceback.extract_tb(trace)[-1:]))
        self.faults[place] += 1
        if self.faults[place] == 1:
            print("FAULT", ascii(self.harm))
            traceback.print_exception(kind, error, trace, limit=-4, file=sys.stdout, chain=False)

    def try_case(self, number):
        dice, kind = random.Random(number), self.files.kinds[number % len(self.files.kinds)]
        self.case = f"case {number}, {kind.__name__}:"
        if os.environ.get("ANNSIM_MONKEY_SAYS"):
            print(self.case, file=sys.stderr)
        try:
            project = kind(dice)
        except InputError:
            self.refused[kind.__name__] += 1
            return
        self.opened[kind.__name__] += 1
        if project is None:
            return
        for use in (self.train, self.predict, self.judge, self.go_back, self.pass_on, self.draw):
            try:
                use(project, dice)
            except InputError:
                continue
            except Exception:
                self.record(*sys.exc_info())

    def train(self, project, dice):
        if project.starts_from_matlab:
            project = project.with_rows(np.eye(9, len(project.dataset.table.columns)))
        trainer = Trainer(setup.with_settings(project, setup.settings_past_stop(project)))
        trainer.advance(2)
        trainer.snapshot()
        self.outcomes["trained"] += 1

    def predict(self, project, dice):
        project.predict(np.ones((3, len(project.data.table.sources) if project.data else 1)))

    def judge(self, project, dice):
        if not find_faults(project):
            for question in (metrics, stop_summary, diagnose):
                question(project)

    def go_back(self, project, dice):
        if project.run and project.epoch < 1000:
            rewind.preview_epoch(project, 1)
            position = rewind.nearest_exact(project, (dice.randint(0, project.epoch), 0))
            rewind.replay(project, position, lambda _epoch: True)
        if project.lesson and project.lesson.experiments:
            experiments.with_experiment_setup(project, dice.choice(project.lesson.experiments))
        setup.reset(project)

    def pass_on(self, project, dice):
        project.save(self.folder / "again.annsim")
        if dice.random() < 0.3:
            export(project, self.folder / f"model.{dice.choice(['py', 'txt'])}")

    def draw(self, project, dice):
        if dice.random() > SHARE_DRAWN:
            return
        self.outcomes["drawn"] += 1
        document, tabs = self.window.document, self.window.view_area.tabs
        document.open(project)
        self.settle()
        for tab in dice.sample(range(tabs.count()), min(tabs.count(), 2)):
            tabs.setCurrentIndex(tab)
            self.settle()
        document.rewind.step_back()
        self.settle()
        shown = ["data_page", "results_page", "present", "edit_lesson", "set_homework"]
        for command in ["compare_runs"] * bool(project.past_runs) + [dice.choice(shown)]:
            if self.window.commands[command].isEnabled():
                self.outcomes[command] += 1
                self.window.commands[command].trigger()
                self.look_through(dice)

    def look_through(self, dice):
        """Turn a few tabs or slides of whatever is on show, and leave it."""
        window = self.window
        for _turn in range(3):
            self.settle()
            if dialog := QApplication.activeModalWidget():
                dialog.done(0)
            elif window.presenting.screen:
                window.presenting.screen.forward()
            elif window.page_name == "results":
                window.show_results(dice.choice([*TAB_TITLES, *STUDY_TABS]))
        window.document.stop_all()
        self.settle()
        window.presenting.stop()
        window.show_page("network")

    def settle(self):
        QApplication.processEvents()
        while self.window.document.jobs.pending:
            time.sleep(0.002)
            QApplication.processEvents()
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def main(cases, folder):
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(folder))
    set_lessons_folder(folder / "lessons")
    outputs.receipts_folder = lambda: folder / "receipts"
    warnings.simplefilter("ignore")  # such as an overflow, where a number has been made 1e300
    application.start()
    is_quick = len(cases) < 1000
    names = [*FAMILIES, *ON_A_BENCH, *HANDED_IN]
    fuzzer = FileFuzzer(folder, names if is_quick else [*names, *BUILDERS, *TEMPLATES])
    sys.excepthook = fuzzer.record
    sys.unraisablehook = lambda failed: fuzzer.record(*failed[:3])
    for number in cases:
        faulthandler.dump_traceback_later(PATIENCE, exit=True)
        started = time.process_time()
        try:
            fuzzer.try_case(number)
        except Exception:
            fuzzer.record(*sys.exc_info())
        if (seconds := time.process_time() - started) > 5:
            print(f"SLOW {seconds:.0f} s:", ascii(fuzzer.harm))
    fuzzer.window.close_without_asking()
    counts = {"faults": fuzzer.faults.total(), "opened": fuzzer.opened, "refused": fuzzer.refused}
    print(json.dumps(counts | fuzzer.outcomes))


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    faulthandler.enable()
    with contextlib.suppress(ImportError, ValueError):  # so that a huge array is a MemoryError
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (2 * 2**30, 2 * 2**30))
    n_cases, first = map(int, sys.argv[1:])
    with tempfile.TemporaryDirectory() as temporary:
        main(range(first, first + n_cases), Path(temporary))
