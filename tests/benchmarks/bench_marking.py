"""Marking a simulated class of 60 and one of 600, from the files to the gradebook."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import annsim
from tests.homework.classroom import LAB, make_class


def main():
    for size in (60, 600):
        with tempfile.TemporaryDirectory() as name:
            make_class(folder := Path(name), size)
            started = time.perf_counter()
            annsim.mark(LAB, folder, folder / "python.xlsx")
            in_python, started = time.perf_counter() - started, time.perf_counter()
            command = ["-m", "annsim", "mark", LAB, name, "-o", str(folder / "command.xlsx")]
            subprocess.run([sys.executable, *command], check=True, capture_output=True)
            whole = time.perf_counter() - started
        print(f"{size} students: {in_python:.2f} s in Python, {whole:.2f} s as a command")
