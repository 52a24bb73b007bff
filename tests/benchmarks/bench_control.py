"""A closed-loop step of each controller, and the tuning of each preset, in processor time."""

import time

import control
import numpy as np

from annsim.analysis.scores.control import trace_of
from annsim.bench.presets import PRESETS
from annsim.project.edits.control import control_project
from annsim.project.runs.preparing import prepared
from annsim.project.runs.trainer import Trainer
from annsim.project.templates.control import CONTROLLERS
from tests.benchmarks.timing import side_by_side
from tests.rules.control.benches import ready
from tests.rules.control.plain import plain_trial

BENCH = PRESETS["gain_falls"].bench
MOST_MICROSECONDS = {"pid": 0.5, "predictive": 15}  # for a step; a learner may take 5


def with_annsim(project):
    def trials(count):
        trainer = Trainer(project.but(recipe=(project.stage.with_settings({"epochs": count}),)))
        trainer.advance()
        assert trainer.epoch == count

    return trials


def with_python_control(project):
    """The same PID, limits and plant as one nonlinear system, the quickest way to join them."""
    transition, newer, _older, readout = BENCH.system  # the dead time is a whole two samples
    gains, of_y, of_u = (
        np.array(project.preparation.tests.gains),
        BENCH.output_scale,
        BENCH.input_scale,
    )
    a = gains[2] / (gains[2] + 10 * gains[0])

    def update(_time, state, given, _parameters):
        x, (newest, oldest, u, e, m, derivative), (r, noise, gain) = state[:2], state[2:], given
        reading = of_y.scaled(readout @ x + noise)
        error, filtered = of_y.scaled(r) - reading, a * derivative + (1 - a) * (m - reading)
        u = np.clip(u + gains @ [error - e, error, filtered - derivative], -1, 1)
        return [
            *transition @ x + newer * oldest,
            gain * of_u.raw(u),
            newest,
            u,
            error,
            reading,
            filtered,
        ]

    loop = control.nlsys(
        update, lambda _t, x, _u, _p: readout @ x[:2], inputs=3, outputs=1, states=8, dt=1
    )
    noise = BENCH.noise * np.random.default_rng([project.seed, 0]).standard_normal(BENCH.steps)
    given = [BENCH.references, noise, BENCH.plant_gains]

    def trials(count):
        return [control.input_output_response(loop, BENCH.times, given) for _ in range(count)]

    assert np.allclose(trials(1)[0].outputs, trace_of(project.train()).y, atol=1e-9)
    return trials


def main():
    for name in CONTROLLERS:
        # drnn_control takes no dead time, and needs a plant that answers at once.
        fast = BENCH.but(dead_time=0, denominator=(1, 1)) if name == "drnn_control" else BENCH
        project = ready(fast, name)
        peer = {
            "numpy": lambda count, project=project: [plain_trial(project) for _ in range(count)]
        }
        if name == "pid":
            peer = {"python-control": with_python_control(project)}
        title = f"{name}: a trial of {BENCH.steps:,} steps"
        goal = 100 if name == "pid" else 20
        contenders = {"annsim": with_annsim(project), **peer}
        times = side_by_side(title, contenders, goal=goal, clock=time.process_time)
        step, most = 1e6 * times["annsim"] / BENCH.steps, MOST_MICROSECONDS.get(name, 5)
        print(f"  A step takes {step:.3f} µs, goal {most} µs{'' if step <= most else '  MISSED'}")
    print("\nSeconds to prepare a preset: both PIDs (goal 1 s), and all that predictive needs")
    for name, preset in PRESETS.items():
        seconds = []
        for controller in ("pid", "predictive"):
            started = time.process_time()
            prepared(control_project(preset.bench, controller))
            seconds.append(time.process_time() - started)
        print(
            f"  {name:28}{seconds[0]:8.3f}{seconds[1]:8.3f}{'' if seconds[0] < 1 else '  MISSED'}"
        )
