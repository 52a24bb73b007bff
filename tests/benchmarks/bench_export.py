"""How long each export takes, for a small network, a wide one and a GRNN of many rows."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from annsim.errors import InputError
from annsim.export.formats import FORMATS, export
from annsim.studies.fit import fit


def models():
    inputs = np.random.default_rng(0).normal(size=(5000, 200))
    targets = np.sin(inputs[:, :8]).sum(axis=1)
    yield fit(inputs[:300, :8], targets[:300], hidden=10, rule="trainlm")
    yield fit(inputs, targets, hidden=500, rule="adam", epochs=2)
    yield fit(inputs[:, :8], targets, rule="grnn", spread=0.3)


def main():
    print(f"{'seconds':12}", *(f"{suffix:>8}" for suffix in FORMATS))
    with TemporaryDirectory() as folder:
        for project in models():
            cells = []
            for suffix in FORMATS:
                started = time.perf_counter()
                try:
                    export(project, Path(folder, f"model{suffix}"))
                    cells.append(f"{time.perf_counter() - started:8.2f}")
                except InputError:
                    cells.append(f"{'refused':>8}")
            print(f"{project.network.sizes:12}", *cells)
