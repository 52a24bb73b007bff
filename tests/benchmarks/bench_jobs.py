"""Whole jobs through Python, the command line and the window, at two sizes, in processor time.

`python -m tests.benchmarks.bench_jobs series plant` does only those walks. Each is done once on a
small input first, so that importing and loading kernels count only for the command.
"""

import sys
import tempfile
import warnings
from collections.abc import Callable
from contextlib import chdir
from functools import partial
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from PySide6.QtWidgets import QDialog

import annsim
from annsim.gui.pages.results.page import TABS
from annsim.gui.widgets import dialogs
from annsim.project.lessons.catalogue import open_lesson
from tests.benchmarks import job_files
from tests.benchmarks.usual import command_seconds, processor_seconds
from tests.benchmarks.waiting import shown_window, timed
from tests.homework.classroom import LAB, begun, make_class

SIZES = {"warming up": 0.2, "usual": 1, "ten times": 10}


class Step(NamedTuple):
    """One job, and each way in to it."""

    title: str
    python: Callable[[], object] | None = None
    command: str = ""
    window: Callable[[], object] | None = None


def choosing(window, command, name):
    """Trigger a menu command, and answer its file dialog."""

    def choose(_parent, _title, _kinds, then, *_more, **_options):
        then(Path(name).resolve())

    with patch.object(dialogs, "choose_file", choose):
        window.commands[command].trigger()


def fitting(window, **options):
    """Open data.csv, fit it, and go through the Results page. It leaves model.annsim."""
    opening = partial(window.data.open_data, Path("data.csv"))
    yield Step("Read and check", partial(annsim.checks, "data.csv"), "inspect data.csv", opening)
    flags = "".join(f" --{name} {value}" for name, value in options.items())
    yield Step(
        "Automatic fit",
        lambda: annsim.fit("data.csv", **options).save("model.annsim", force=True),
        f"fit data.csv -o model.annsim{flags}",
        lambda: (window.fitting.fit(adds_lags=bool(options)), window.show_results("summary")),
    )
    for tab in TABS[window.results_page.kind][1:]:
        yield Step(f"Results: {tab}", window=partial(window.show_results, tab))


def exporting(window, *suffixes):
    for suffix in suffixes:
        yield Step(
            f"Export {suffix}",
            lambda suffix=suffix: annsim.load("model.annsim").export(f"python{suffix}"),
            f"export model.annsim -o command{suffix}",
            partial(choosing, window, f"export{suffix}", f"window{suffix}"),
        )


def predicting(window, model="model.annsim"):
    yield Step(
        "Predict a file",
        lambda: annsim.load(model).predict_columns("new.csv"),
        f"predict {model} new.csv -o predicted.csv",
        partial(choosing, window, "predict", "new.csv"),
    )
    scoring = f"score {model} new.csv"
    yield Step("Score it", lambda: annsim.score(annsim.load(model), "new.csv"), scoring)


def table(window, size, has_classes=False):
    """1,000 rows of 8 numbers and a category, with blanks and typos, and as many to predict."""
    for seed, name in enumerate(("data.csv", "new.csv")):
        job_files.write_table(name, int(1000 * size), seed, has_classes)
    yield from fitting(window)
    yield from predicting(window)
    yield from exporting(window, ".docx", ".html", ".xlsx", ".py", ".onnx")
    yield Step(
        "Use the small network",
        lambda: annsim.load("model.annsim").with_model("small"),
        window=lambda: (window.show_results("summary"), window.fitting.choose("small")),
    )
    yield Step("Network page", window=partial(window.show_page, "network"))
    window.document.mark_saved(window.document.full_project, None, "")  # so that nothing is asked
    opening = partial(window.files.open, Path("model.annsim"))
    yield Step("Open the project", partial(annsim.load, "model.annsim"), window=opening)


def classes(window, size):
    """The same with four classes as the target."""
    yield from table(window, size, has_classes=True)


def series(window, size):
    """400 days with a trend and a weekly season."""
    job_files.write_series("data.csv", int(400 * size))
    yield from fitting(window, lags="auto")
    yield Step("Forecast", lambda: annsim.load("model.annsim").forecast(), "forecast model.annsim")
    yield from exporting(window, ".docx")


def plant(window, size):
    """1,000 steps of a valve with a rate limit, and a second record."""
    for seed, name in enumerate(("data.csv", "new.csv")):
        job_files.write_plant(name, int(1000 * size), seed)
    yield from fitting(window, lags="auto")
    yield from predicting(window)
    yield from exporting(window, ".docx", ".c")


def control(window, size):
    """A bench of 600 steps, with dead time."""

    def run(name):
        annsim.control("bench.json", name).save("model.annsim", force=True)

    job_files.write_bench("bench.json", int(600 * size))
    yield Step("Open and tune", window=partial(window.files.open, Path("bench.json")))
    for name in ("pid", "bp_pid", "predictive"):
        running = f"control bench.json --controller {name} -o model.annsim"
        yield Step(f"Tune and run {name}", partial(run, name), running)
    yield Step("Run", window=window.commands["train"].trigger)
    yield Step("Results page", window=partial(window.show_page, "results"))
    yield from exporting(window, ".docx")


def homework(window, size):
    """A class of 60."""
    count = max(int(60 * size), 30)
    Path("class").mkdir()
    make_class(Path("class"), count)
    yield Step("Every student's variant", lambda: [begun(str(number)) for number in range(count)])
    window.document.open(open_lesson(LAB))
    window.commands["mark_homework"].trigger()
    (dialog,) = (each for each in window.findChildren(QDialog) if each.isVisible())
    yield Step(
        "Mark",
        partial(annsim.mark, LAB, "class", "python.xlsx"),
        f"mark {LAB} class -o command.xlsx",
        partial(dialog.choose, "work", Path("class").resolve()),
    )
    yield Step("Save the gradebook", window=dialog.accept)


def matlab(window, size):
    """A saved 8-10-1 network with a workspace of 1,000 rows; the neurons grow with the rows."""
    job_files.write_workspace("net.mat", "new.csv", int(1000 * size), int(10 * size))
    yield Step(
        "Look at the file",
        command="inspect net.mat",
        window=partial(window.data.open_data, Path("net.mat")),
    )
    (dialog,) = (each for each in window.findChildren(QDialog) if each.isVisible())
    yield Step(
        "Import",
        lambda: annsim.import_matlab("net.mat", data="P,T").save("model.annsim"),
        "import net.mat --data P,T -o model.annsim",
        dialog.accept,
    )
    yield from predicting(window)


def presenting(window, size):
    """The lesson bp-curve, whose rows are repeated for the larger size."""
    lesson = open_lesson("bp-curve")
    rows = np.tile(np.arange(lesson.data.table.n_rows), max(int(size), 1))
    columns = tuple(each.but(values=each.values[rows]) for each in lesson.data.table.columns)
    window.document.open(
        lesson.but(data=lesson.data.with_table(lesson.data.table.but(columns=columns)))
    )
    yield Step("Start", window=window.presenting.start)
    for click in range(1, 7):
        yield Step(f"Click {click}", window=window.presenting.screen.forward)
    yield Step("Stop", window=window.presenting.stop)


def shapes(_window, size):
    """Unusual tables, in Python. The usual size is a tenth of the one that is named."""
    random, projects = np.random.default_rng(0), {}

    def fit(name, rows, targets, **options):
        projects[name] = annsim.fit(rows, targets, **options)

    wide = random.normal(size=(110, int(106.9 * size)))
    yield Step("Fit 110 × 1,069 inputs", partial(fit, "wide", wide, np.tanh(wide[:, :3].sum(1))))
    x = random.normal(size=(200, 5))
    many = np.sin(x @ random.normal(size=(5, int(30 * size))))
    yield Step("Fit 200 × 300 targets", partial(fit, "many", x, many))
    yield Step("Best inputs of that", partial(annsim.study, projects["many"], "optimise"))
    x = random.normal(size=(int(600 * size), 5))
    kinds = random.permutation(len(x)) % int(265.3 * size)
    parts = {"part": [f"p{kind}" for kind in kinds], "a": x[:, 0], "b": x[:, 1], "c": x[:, 2]}
    y = np.sin(2 * x[:, 0]) + x[:, 1] * x[:, 2] + np.cos(kinds) + x[:, 3] / 5
    yield Step("Fit 6,000, 2,653 categories", partial(fit, "parts", parts, y, inputs="part"))
    kinds %= int(20 * size)
    x = random.normal(size=x.shape)[kinds] + x / 5
    yield Step("Fit 6,000, 200 classes", partial(fit, "classes", x, [f"c{kind}" for kind in kinds]))


WALKS = (shapes, table, classes, series, plant, control, homework, matlab, presenting)


def figures(window, step, runs_command):
    """Python's seconds, the command's, and the window's with its longest pause."""
    seconds, pause = timed(window, step.window) if step.window else (None, None)
    in_python = step.python and processor_seconds(step.python)
    as_command = (
        command_seconds(step.command, str(Path.cwd())) if step.command and runs_command else None
    )
    cells = ("" if each is None else f"{each:.2f}" for each in (in_python, as_command, seconds))
    return "".join(f"{cell:>9}" for cell in cells) + (f"{pause:>7.0f}" if pause else " " * 7)


def main(names=()):
    warnings.simplefilter("ignore")
    print(
        "Processor seconds in Python, as a command and in the window, and its longest pause in ms"
    )
    for walk in (each for each in WALKS if not names or each.__name__ in names):
        lines = {}
        for size in SIZES.values():
            with tempfile.TemporaryDirectory() as folder, chdir(folder), shown_window() as window:
                for step in walk(window, size):
                    found = figures(window, step, runs_command=size >= 1)
                    lines[step.title] = lines.get(step.title, "") + (found if size >= 1 else "")
        print(f"\n{walk.__doc__}\n  {'':28}{'usual':>34}{'ten times':>34}")
        print(*(f"  {title:28}{line}" for title, line in lines.items()), sep="\n", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
