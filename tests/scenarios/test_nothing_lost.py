"""Crashes, conflicts, faults and full disks, none of which may cost any work."""

import errno
import os
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from PySide6.QtWidgets import QApplication, QMessageBox

from annsim import error_log
from annsim.bench.presets import preset_bench
from annsim.gui.dialogs import unexpected_error
from annsim.gui.dialogs.studies.race import RaceDialog
from annsim.gui.files import autosave
from annsim.gui.state.training_thread import TrainingWorker
from annsim.gui.views.training.error_curve import ErrorCurve
from annsim.project.edits.control import control_project
from annsim.project.file import load
from annsim.project.values.study_specs import CrossValidation, Race, Sweep
from annsim.studies import race
from annsim.studies.run import run_study
from annsim.studies.runner.pool import StudyPlan
from annsim.studies.runner.study_run import StudyRun
from tests.gui.dialogs.test_tables import type_cells
from tests.support import wavy_project


@pytest.fixture
def start_keeping(start_annsim, tmp_path, monkeypatch):
    monkeypatch.setattr(autosave, "recovery_folder", lambda: tmp_path / "recovery")

    def start(project=None):
        user = start_annsim(project)
        user.autosave = autosave.Autosave(user.window, user.document, user.window.files)
        return user

    return start


def write_notes(user, text):
    user.document.edit("notes", lambda project: project.but(notes=text))


def open_file(user, path):
    user.drop_file(path)
    user.wait_until(lambda: user.document.path == path)
    return user


def answer(user, text):
    user.click_button(user.dialog(QMessageBox), text)
    user.settle()


def recovered_after_death(first, start_keeping):
    """A second window, which has recovered the first one's autosave."""
    first.autosave.keep()
    first.settle()
    first.autosave._copy.lock.unlock()  # as its death would
    second = start_keeping()
    second.autosave.offer_recovery()
    answer(second, "Recover")
    return second


def test_a_run_in_progress_is_recovered_and_goes_on_as_if_unbroken(start_keeping, tmp_path):
    start = wavy_project("traingd", epochs=10**6, max_fail=0)
    start.save(path := tmp_path / "wavy.annsim")
    first = open_file(start_keeping(), path)
    first.document.training.start()
    first.wait_until(lambda: first.project.epoch)
    first.autosave.timer.setInterval(30)
    first.wait_until(lambda: first.autosave._copy.origin().path)
    assert autosave.latest_orphan() is None  # its owner is alive
    first.autosave.timer.stop()
    first.document.training.pause()
    first.settle()
    first.autosave._copy.lock.unlock()  # as its death would

    second = start_keeping()
    second.autosave.offer_recovery()
    answer(second, "Recover")
    recovered = second.project
    assert recovered.epoch > 0 and second.document.is_modified and second.document.path == path
    more = recovered.epoch + 5
    assert (
        recovered.train(epochs=more).weights.tolist() == start.train(epochs=more).weights.tolist()
    )
    second.press("Ctrl+S")
    second.wait_until(lambda: not list(autosave.recovery_folder().iterdir()))
    assert load(path).epoch == recovered.epoch


def test_two_windows_do_not_overwrite_each_other_unasked(start_annsim, tmp_path):
    wavy_project().save(path := tmp_path / "shared.annsim")
    first, second = open_file(start_annsim(), path), open_file(start_annsim(), path)
    for user, text in ((first, "first"), (first, "first again"), (second, "second")):
        write_notes(user, text)
        user.press("Ctrl+S")
        user.settle()
    assert load(path).notes == "first again" and second.document.is_modified
    answer(second, "Overwrite it")
    assert load(path).notes == "second"


def test_reopening_a_file_after_saving_over_it_shows_what_was_saved(start_annsim, tmp_path):
    wavy_project().save(path := tmp_path / "wavy.annsim")
    user = open_file(start_annsim(), path)
    write_notes(user, "new")
    user.drop_file(path)
    answer(user, "Save")
    assert user.project.notes == load(path).notes == "new"


@pytest.mark.parametrize("failure", ["full", "read-only"])
def test_a_save_that_fails_says_so_and_keeps_both_versions(
    start_annsim, tmp_path, monkeypatch, failure
):
    def full(_descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    (folder := tmp_path / "projects").mkdir()
    wavy_project().save(path := folder / "wavy.annsim")
    user, before = open_file(start_annsim(), path), path.read_bytes()
    write_notes(user, "new")
    # Tests may run as root, whom no permission stops.
    patch = ("fsync", full) if failure == "full" else ("access", lambda *_asked: False)
    monkeypatch.setattr(os, *patch)
    user.press("Ctrl+S")
    assert "wavy.annsim was not saved" in user.dialog(QMessageBox).text()
    assert path.read_bytes() == before and list(folder.iterdir()) == [path]
    assert user.document.is_modified


@pytest.mark.qt_no_exception_capture
@pytest.mark.parametrize("part", [(TrainingWorker, "_carry_out"), (ErrorCurve, "compute")])
def test_a_fault_is_shown_and_logged_and_the_work_goes_on(
    start_annsim, tmp_path, monkeypatch, part
):
    monkeypatch.setattr(error_log, "log_file", lambda: tmp_path / "logs" / "errors.log")
    for module in (sys, threading):
        monkeypatch.setattr(module, "excepthook", module.excepthook)
    user = start_annsim(wavy_project(epochs=3))
    user.settle()
    unexpected_error.UnexpectedErrors(user.window)
    with monkeypatch.context() as broken:
        broken.setattr(*part, lambda *_arguments: 1 / 0)
        user.press("F5")
        dialog = user.dialog(unexpected_error.UnexpectedErrorDialog)
        user.settle()
    user.click_button(dialog, "Copy details")
    for details in (QApplication.clipboard().text(), error_log.log_file().read_text()):
        assert details.count("ZeroDivisionError") == 1
    user.click_button(dialog, "Close")
    view = user.window.view_area.views["error"]
    shown = view.drawn
    user.press("F5")
    user.settle()
    assert user.project.epoch >= 3 and view.drawn is not shown


def test_a_slow_save_does_not_give_its_file_to_the_next_project(start_annsim, tmp_path):
    wavy_project().save(path := tmp_path / "wavy.annsim")
    user, disk = open_file(start_annsim(), path), threading.Event()
    write_notes(user, "new")
    user.document.jobs.start(disk.wait, description="a slow disk")
    user.press("Ctrl+S")
    user.press("Ctrl+N")
    user.click_button(user.dialog(QMessageBox), "Don't save")
    user.wait_until(lambda: user.project.data is None)
    disk.set()
    user.settle()
    assert user.document.path is None and load(path).notes == "new"


def test_a_save_during_a_run_leaves_no_older_copy_to_recover(start_keeping, tmp_path):
    wavy_project("traingd", epochs=10**6, max_fail=0).save(path := tmp_path / "wavy.annsim")
    user = open_file(start_keeping(), path)
    user.press("F5")
    user.wait_until(lambda: user.project.epoch)
    user.autosave.keep()
    user.wait_until(lambda: user.autosave._copy.origin().path)
    user.document.jobs.start(lambda: time.sleep(0.3), description="a slow disk")
    user.press("Ctrl+S")
    user.wait_until(lambda: not user.autosave._copy.path.exists())
    assert user.document.training.is_running and load(path).epoch


def test_typed_cells_are_recovered_after_a_crash(start_keeping):
    first = start_keeping()
    first.window.commands["new_table"].trigger()
    first.settle()
    type_cells(first, first.grid, "1.5", "soft", "3")
    second = recovered_after_death(first, start_keeping)
    assert [each.text_at(0) for each in second.project.data.table.columns] == ["1.5", "soft", "3"]


def test_a_bench_is_recovered_in_the_middle_of_its_trial(start_keeping):
    start = control_project(preset_bench("gain_rises"))
    first = start_keeping(start)
    first.press("F10")
    first.settle()
    second = recovered_after_death(first, start_keeping)
    assert second.project.position == (0, 1) and second.window.bench_slot.isVisible()
    assert second.project.train().weights.tolist() == start.train().weights.tolist()


def close(user, _folder):
    user.window.close()


def open_another(user, folder):
    wavy_project().save(folder / "other.annsim")
    user.drop_file(folder / "other.annsim")


def open_a_lesson(user, _folder):
    user.window.files.open_lesson("bp-curve")


def fit_a_file(user, folder):
    (folder / "rows.csv").write_text("x,y\n1,2.5\n2,4.5\n3,6.5\n")
    user.window.data.choose_and_fit()
    user.give_file(folder / "rows.csv")


@pytest.mark.parametrize("leave", [close, open_another, open_a_lesson, fit_a_file])
def test_leaving_a_run_asks_first_and_cancel_keeps_it(start_annsim, tmp_path, leave):
    user = start_annsim(wavy_project("traingd", epochs=10**6, max_fail=0))
    user.press("F5")
    user.wait_until(lambda: user.project.epoch)
    leave(user, tmp_path)
    answer(user, "Cancel")
    assert user.window.isVisible() and user.project.epoch and user.document.is_modified


@pytest.mark.parametrize(
    "spec",
    [
        CrossValidation(folds=20, repeats=50),
        Race(rules=("traingd", "trainlm"), settings={"epochs": 10**9, "max_fail": 0, "goal": 0.01}),
    ],
    ids=["study", "race"],
)
def test_a_study_under_way_is_autosaved_and_closing_asks_about_it(start_keeping, spec):
    user = start_keeping(wavy_project(epochs=20).train("traingd", epochs=1, lr=1e-12))
    user.window.open_study(spec)
    user.wait_until(
        lambda: user.document.pending_result and user.document.pending_result(user.project).studies
    )
    user.autosave.keep()
    user.wait_until(user.autosave._copy.path.exists)
    assert not load(user.autosave._copy.path).studies[0].is_complete
    user.window.close()
    answer(user, "Cancel")
    assert user.window.isVisible() and user.project.studies[0].finished


@pytest.mark.parametrize(
    ("spec", "true_words"),
    [
        (CrossValidation(folds=2, repeats=4), ["mean of 2 repeats", "only 3 of 8 folds"]),
        (Sweep(values="2", judge="validation", repeats=8), ["(repeats: 3)"]),
    ],
    ids=["folds", "repeats"],
)
def test_a_recovered_study_says_what_was_run_and_goes_on_from_there(
    start_keeping, monkeypatch, spec, true_words
):
    make, made, room = StudyRun.__call__, [], threading.Semaphore(3)

    def counted(study_run, control):
        if not room.acquire(blocking=False):
            control.wait()
        control.check()
        made.append(study_run)
        return make(study_run, control)

    monkeypatch.setattr(StudyRun, "__call__", counted)
    monkeypatch.setattr(StudyPlan, "default_executor", lambda _plan: ThreadPoolExecutor(1))
    first = start_keeping(wavy_project(epochs=5).train())
    first.window.open_study(spec)
    first.wait_until(lambda: (so_far := first.window.studying.so_far) and so_far.finished == 3)
    first.autosave.keep_and_stop()
    first.autosave._copy.lock.unlock()  # as its death would
    second = start_keeping()
    second.autosave.offer_recovery()
    answer(second, "Recover")
    assert all(words in second.project.studies[0].results.method for words in true_words)

    room.release(100)
    second.window.commands[spec.kind].trigger()
    second.settle()
    second.click_button(second.window.results_page, "Resume")
    second.wait_until(lambda: second.project.studies[0].is_complete)
    assert len(made) == 8 and "stopped" not in second.project.studies[0].results.method


def test_a_recovered_race_makes_only_the_runs_that_had_not_finished(start_keeping, monkeypatch):
    run_leg, legs, is_held = race._run_leg, [], True

    def counted(entrant, control):
        if is_held and entrant.stage.rule.name == "traingd":
            control.wait(0.01)
            return entrant
        legs.append(entrant.stage.rule.name)
        return run_leg(entrant, control)

    monkeypatch.setattr(race, "_run_leg", counted)
    spec = Race(rules=("trainlm", "traingd"), settings={"epochs": "7"})
    first = start_keeping(wavy_project())
    first.window.open_study(spec)
    dialog = first.dialog(RaceDialog)
    first.wait_until(lambda: any(map(race.has_finished, dialog.entrants)))
    first.autosave.keep_and_stop()
    first.autosave._copy.lock.unlock()  # as its death would
    second = start_keeping()
    second.autosave.offer_recovery()
    answer(second, "Recover")

    legs, is_held = [], False
    second.window.commands["race"].trigger()
    dialog = second.dialog(RaceDialog)
    second.click_button(dialog, "Resume")
    second.wait_until(lambda: second.project.studies[0].is_complete)
    assert set(legs) == {"traingd"} and len(second.project.past_runs) == 2
    assert dialog.starter.text() == "Start the race"
    resumed, unbroken = second.project.studies[0], run_study(wavy_project(), spec)
    assert resumed.results.charts == unbroken.results.charts


def test_a_command_that_runs_out_of_memory_says_so(start_annsim):
    user = start_annsim(wavy_project())
    user.document.jobs.start(lambda: bytearray(2**60))
    user.settle()
    assert "not enough memory" in user.dialog(QMessageBox).text()
