"""Every export: at the usual size, with ten times the rows and neurons, and of a large GRNN."""

from pathlib import Path
from tempfile import TemporaryDirectory

import annsim
from annsim.errors import InputError
from annsim.export.formats import FORMATS, export
from tests.benchmarks.usual import (
    HIDDEN,
    ROWS,
    command_seconds,
    processor_seconds,
    usual_project,
)


def timed(project, suffix, folder):
    try:
        in_python = processor_seconds(export, project, Path(folder, f"model{suffix}"))
    except InputError:
        return ["refused"] * 2
    as_command = command_seconds(f"export model.annsim -o model{suffix}", folder)
    return [f"{in_python:.2f}", f"{as_command:.2f}"]


def main():
    usual, large = usual_project(), usual_project(10 * ROWS, 10 * HIDDEN, "adam", epochs=5)
    grnn = annsim.fit(large.data.table, rule="grnn", spread=0.3)
    print(f"\n{'Processor seconds':34}", *(f"{suffix:>7}" for suffix in FORMATS))
    with TemporaryDirectory() as folder:
        for suffix in (".xlsx", ".onnx"):  # which loads their libraries
            export(usual, Path(folder, f"model{suffix}"))
        for project in (usual, large, grnn):
            project.save(Path(folder, "model.annsim"))
            by_way = zip(*(timed(project, suffix, folder) for suffix in FORMATS), strict=True)
            for way, cells in zip(("Python", "command"), by_way, strict=True):
                title = f"{project.network.sizes}, {project.data.table.n_rows:,} rows, {way}"
                print(f"  {title:32}", *(f"{cell:>7}" for cell in cells), flush=True)
