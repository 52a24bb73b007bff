"""The real program is killed while it trains and saves. ANNSIM_KILLS sets how many times."""

import itertools
import json
import os
import random
import signal
import subprocess
import sys
import time
import traceback
from pathlib import Path

import pytest

N_KILLS = int(os.environ.get("ANNSIM_KILLS", "4"))
MOST_SECONDS_LOST = 30
QUICK_MILLISECONDS = 150  # between autosaves, so that many kills land in one
PLACES = ("network", "data", "results", "presenting")  # what the window shows meanwhile
COMMAND_EVERY = 4  # kills, of which one is of a command that writes its outputs
KEPT_PARTS = ("data", "bench", "lesson", "work", "origin", "notes")


def endless_projects(folder):
    """A project of each kind, set to train until it is killed."""
    import annsim
    from annsim.project.edits import setup
    from annsim.project.edits.control import with_controller
    from annsim.project.runs.preparing import prepared
    from annsim.project.suitability import with_chosen_recipe
    from annsim.studies.bench_sources import open_bench
    from tests.homework.classroom import answered, begun
    from tests.matlab_workspaces import save_study
    from tests.robustness.user_files import BENCHES, own_lesson
    from tests.support import wavy_project

    endless = {"epochs": 10**8, "max_fail": 0, "min_grad": 0, "goal": 0}
    imported = annsim.import_matlab(save_study(folder / "student.mat").path, data="pn,tn")
    projects = [
        wavy_project("traingdm", rows=400),
        answered(begun("0042"), ["1", "2"]),
        with_chosen_recipe(imported, "traingdm"),
        own_lesson(),
    ]
    bench = with_controller(open_bench(BENCHES[1] | {"steps": 2000}), "neuron_pid")
    endless_bench = setup.with_settings(prepared(bench), {"epochs": 10**8})
    return [endless_bench, *(setup.with_settings(each, endless) for each in projects)]


def kill_soon(child, log, seconds):
    """Kill a child some seconds after its first line in the log."""
    try:
        deadline = time.time() + 120
        while not (log.exists() and log.stat().st_size) and time.time() < deadline:
            time.sleep(0.01)
        time.sleep(seconds)
    finally:
        os.kill(child, signal.SIGKILL)
    assert os.waitpid(child, 0)[1] == signal.SIGKILL


def forked(work, *arguments):
    if (child := os.fork()) == 0:
        try:
            work(*arguments)
        except BaseException:
            traceback.print_exc()
        os._exit(1)
    return child


def train_in_window(path, milliseconds, saves, place):
    """The child: it trains, perhaps saves again and again, and logs the epochs that it shows."""
    from PySide6.QtCore import QTimer

    from annsim.gui import application
    from annsim.gui.files import autosave
    from annsim.project.runs.precompile import Compiler

    log = path.with_suffix(".log").open("w", buffering=1)

    def drive(window, document, files):
        def press():
            if document.path and not document.training.is_running:
                window.presenting.start() if place == "presenting" else window.show_page(place)
                document.training.start()
            elif document.project.epoch and saves and not document.jobs.description:
                files.save()
            if document.project.epoch:
                print(time.time(), document.project.epoch, file=log)

        QTimer(window, interval=20, timeout=press).start()
        return autosave.Autosave(window, document, files)

    autosave.EVERY_MILLISECONDS, application.Autosave = milliseconds, drive
    Compiler.compile_ahead = lambda *_jobs: None  # no process is to outlive this one
    application.run(path)


def kill_window(start, place, folder, number):
    """How many seconds of training were lost, and whether a file was being written."""
    from annsim.gui.files import autosave
    from annsim.project.file import load

    dice, usual = random.Random(number), autosave.EVERY_MILLISECONDS
    is_as_shipped = number % 40 == 38  # a few wait for the real timer
    milliseconds = usual if is_as_shipped else QUICK_MILLISECONDS
    folder.mkdir()
    start.save(path := folder / "wavy.annsim")
    log = path.with_suffix(".log")
    child = forked(train_in_window, path, milliseconds, dice.random() < 0.5, place)
    kill_soon(child, log, dice.uniform(31, 40) if is_as_shipped else dice.uniform(0.1, 0.9))
    shown = [tuple(map(float, line.split())) for line in log.read_text().splitlines()]
    was_writing = any(
        next(each.rglob("*.tmp"), None) for each in (folder, autosave.recovery_folder())
    )
    survivors = [load(path)]
    if orphan := autosave.latest_orphan():
        survivors.append(load(orphan.path))
        orphan.discard()
    for survivor in survivors:  # each goes on just as an unbroken run does
        ends = (each.train(epochs=survivor.epoch + 2).weights for each in (survivor, start))
        assert next(ends).tolist() == next(ends).tolist()
        assert all(survivor.fields()[part] == start.fields()[part] for part in KEPT_PARTS)
    kept = max(survivor.epoch for survivor in survivors)
    lost = shown[-1][0] - next((moment for moment, epoch in shown if epoch > kept), shown[-1][0])
    return lost + (usual - milliseconds) / 1000, was_writing


def write_outputs(project, folder, force=False):
    """What commands write, each with its receipt: a project, an export and a gradebook."""
    import annsim

    project.save(folder / "out.annsim", force=force)
    project.export(folder / "out.py", force=force)
    annsim.mark(folder / "homework.annsim", folder / "class", folder / "marks.xlsx", force=force)


def kill_command(project, folder, number):
    """Whether a file was being written. Each output is whole, and can be written again."""
    from annsim.homework.edits import assignment_of
    from annsim.homework.gradebook import gradebook_in
    from annsim.project.file import load

    def write_for_ever():
        log.write_text("begun")
        while True:
            write_outputs(project, folder)

    log, key = folder / f"{number}.log", assignment_of(load(folder / "homework.annsim")).key
    export = (folder / "out.py").read_bytes()
    kill_soon(forked(write_for_ever), log, random.Random(number).uniform(0, 0.3))
    drafts = [draft.unlink() for draft in folder.glob(".annsim-*.tmp")]
    assert load(folder / "out.annsim").weights.tolist() == project.weights.tolist()
    assert (folder / "out.py").read_bytes() == export
    assert all(gradebook_in(path, key) for path in folder.glob("marks*.xlsx"))
    write_outputs(project, folder, force=True)  # which a lock of the dead process would hold up
    return 0, bool(drafts)


def main(folder):
    """Each child is forked from this process, which has loaded everything but started no window."""
    import annsim.gui.application
    import annsim.gui.pages.data.page
    import annsim.gui.pages.results.page
    import annsim.gui.presenting.screen  # noqa: F401
    from annsim.gui.actions.base import all_groups
    from annsim.gui.views.base import all_views
    from annsim.project.runs.precompile import FORWARD, compile_job
    from tests.robustness.user_files import write_class

    all_views(), all_groups(), compile_job(FORWARD)
    starts = endless_projects(folder)
    for start in starts:
        compile_job(start.stage.rule.name)
    write_class(folder)
    write_outputs(trained := starts[1].train(epochs=2), folder)
    results, scenes = [], itertools.cycle(zip(starts * len(PLACES), itertools.cycle(PLACES)))
    for number in range(N_KILLS):
        if (number + 1) % COMMAND_EVERY == 0:
            results.append(kill_command(trained, folder, number))
        else:
            results.append(kill_window(*next(scenes), folder / str(number), number))
    lost, were_writing = zip(*results, strict=True)
    print(json.dumps({"most_lost": max(lost), "in_mid_write": sum(were_writing)}))


@pytest.mark.skipif(sys.platform != "linux", reason="it forks")
def test_a_kill_breaks_no_file_and_loses_little(tmp_path):
    homes = {f"XDG_{kind}_HOME": str(tmp_path / kind) for kind in ("CONFIG", "DATA", "STATE")}
    command = [sys.executable, "-m", "tests.robustness.test_kills", str(tmp_path)]
    said = subprocess.check_output(command, env=os.environ | homes, cwd=Path(__file__).parents[2])
    print(found := json.loads(said))
    assert found["most_lost"] <= MOST_SECONDS_LOST
    assert not list(tmp_path.rglob("errors.log"))  # where a fault would have been logged


if __name__ == "__main__":
    main(Path(sys.argv[1]))
