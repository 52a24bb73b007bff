import subprocess
import sys

import pytest
from PySide6.QtGui import QFontDatabase


def test_self_test_passes_and_leaves_its_figure(qapp, tmp_path):
    if not QFontDatabase.families(QFontDatabase.WritingSystem.SimplifiedChinese):
        pytest.skip("no font here has Chinese")
    command = [sys.executable, "-m", "annsim", "self-test", "--keep", tmp_path]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert done.returncode == 0 and len(done.stdout.splitlines()) == 5, done.stdout + done.stderr
    assert (tmp_path / "误差.png").stat().st_size > 10_000
