"""Opening a bench file in the window."""

import json

from PySide6.QtWidgets import QMessageBox

from tests.support import wavy_project


def test_a_bench_file_begins_a_project_that_is_not_saved_over_it(start_annsim, tmp_path):
    bench = {"numerator": [2.5], "denominator": [60, 1], "sample_time": 5}
    bench |= {"limits": [0, 100], "steps": 100, "reference": [120]}
    (path := tmp_path / "oven.json").write_text(json.dumps(bench))
    user = start_annsim()
    user.window.files.open(path)
    user.wait_until(lambda: user.project.bench)
    assert user.project.bench.denominator == (60, 1) and user.document.path is None


def test_a_bench_file_with_broken_json_is_told_where(start_annsim, tmp_path):
    (path := tmp_path / "oven.json").write_text('{"steps": 100\n"reference": [1]}', "utf-16")
    user = start_annsim()
    user.window.files.open(path)
    assert "bench file: its JSON is broken at line 2" in user.dialog(QMessageBox).text()


def test_a_project_that_is_named_json_is_a_project_and_parsed_once(
    start_annsim, tmp_path, monkeypatch
):
    wavy_project().save(saved := tmp_path / "wavy.annsim")
    path, user = saved.rename(tmp_path / "wavy.json"), start_annsim()
    loads, parsed = json.loads, []
    monkeypatch.setattr(json, "loads", lambda raw, **how: parsed.append(raw) or loads(raw, **how))
    user.window.files.open(path)
    user.wait_until(lambda: user.document.path == path)
    assert user.project.bench is None and parsed.count(path.read_bytes()) == 1
