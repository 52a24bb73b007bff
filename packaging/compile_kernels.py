"""Compiles every kernel into the program's resources. An installer's own Python runs this file.

It fails if any kernel is left out, since users would then wait for it.
"""

import os
import sys
import zlib
from importlib.resources import files

import numpy as np

import annsim
from annsim.analysis.step.weights import next_step
from annsim.discovery import modules_of
from annsim.engine.jit import target
from annsim.engine.jit.cache import cache_folder
from annsim.engine.jit.compiler import Kernel
from annsim.project.edits import setup
from annsim.project.lessons import catalogue, experiments
from annsim.project.runs.precompile import EVERY_JOB, compile_job
from annsim.project.runs.trainer import Trainer
from annsim.project.templates.registry import example_for
from annsim.rules.stochastic.boltzmann_base import MOST_ENUMERATED
from annsim.studies.fitting.automatic import automatic_fit


def run_the_lessons() -> None:
    """Begin every lesson and every experiment, for the kernels that only some settings call."""
    for lesson_id in catalogue.lessons():
        start = catalogue.open_lesson(lesson_id)
        Trainer(start).advance(1)
        for experiment in start.lesson.experiments:
            project = experiments.with_experiment_setup(start, experiment)
            if experiment.then == "fit":
                automatic_fit(project)
            else:
                Trainer(project).advance(1)


def run_the_rest() -> None:
    """Call the kernels that no job and no lesson's training calls."""
    annsim.fit(str(files("annsim.resources") / "samples/iris.csv"), "species")
    next_step(example_for("traingd"))
    Trainer(setup.with_settings(example_for("gauss_newton"), {"decay": 0.1})).advance(1)

    hopfield = example_for("hopfield_continuous")
    outputs = np.zeros((1, hopfield.network.n_units))
    hopfield.stage.rule.energies(hopfield.network, hopfield.weights, outputs)

    patterns = np.array([[0, 1], [1, 0]])
    sampled = annsim.fit(patterns, rule="boltzmann", hidden=MOST_ENUMERATED, epochs=1)
    sampled.predict(np.array([[1, np.nan]]))


def kernels_left_out() -> list[str]:
    """The kernels that have no file. One that is merged into its callers needs none."""
    modules = [*modules_of("annsim.engine"), *modules_of("annsim.rules")]
    found = [each for module in modules for each in vars(module).values()]
    return sorted(
        f"{kernel.__module__}.{kernel.__name__}"
        for kernel in {each for each in found if isinstance(each, Kernel)}
        if kernel.targetoptions["cache"]
        and "inline" not in kernel.targetoptions
        and not _has_file(kernel)
    )


def _has_file(kernel: Kernel) -> bool:
    module = kernel.__module__.rpartition(".")[2]
    return any(cache_folder(kernel.__module__).glob(f"{module}.{kernel.__name__}-*.kernel"))


def store_uncompressed() -> None:
    """Undo each file's own compression, since an installer packs them far tighter together."""
    for path in target.SHIPPED.glob("*/*.kernel"):
        path.write_bytes(zlib.compress(zlib.decompress(path.read_bytes()), 0))


def main() -> None:
    target.SHIPPED.mkdir(exist_ok=True)
    os.environ["ANNSIM_CACHE_DIR"] = str(target.SHIPPED.parent)
    if not (target.processor()[0] == target.SHIPPED_FOR and target.is_patched()):
        sys.exit(f"Build on an {target.SHIPPED_FOR} processor, with numba {target.TESTED_NUMBA}.")
    for job in EVERY_JOB:
        compile_job(job)
    run_the_lessons()
    run_the_rest()
    if missing := kernels_left_out():
        sys.exit(f"Nothing in compile_kernels.py calls {', '.join(missing)}.")
    store_uncompressed()


if __name__ == "__main__":
    main()
