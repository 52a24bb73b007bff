"""How often the window's threads take turns."""

from types import SimpleNamespace
from unittest.mock import Mock

from annsim.gui import application as starting


def test_on_windows_threads_wait_a_whole_millisecond(application, monkeypatch):
    asked = []
    windows = SimpleNamespace(platform="win32", setswitchinterval=asked.append)
    monkeypatch.setattr(starting, "sys", windows)
    monkeypatch.setattr(starting, "heap", Mock())
    starting.configure(Mock())
    assert int(asked[0] * 1000) == 1  # as Python rounds it there
